import type { ChartAnalysis, MissingInput, RenderRefusal } from '../../chart/chart-analysis';
import { chartLabel } from '../../chart/load/identity';
import { listShown, say, type Shown } from '../../disclosure/shown';
import type { Release } from '../../helm/release';
import { plannedValues } from '../../helm/values/values';
import type { Rule, RuleResult } from '../rule';
import page from '../../../docs/rules/render-refused.md';

const MISSING_INPUT_NAMES: Record<MissingInput, Shown> = {
  'unknown-values': say`values that are known only after the apply`,
  'write-only-values': say`the set_wo values`,
  'resent-values': say`the old values that set_wo may send again`,
  lookup: say`the objects that the chart will look up`,
  capabilities: say`the version and the APIs that the cluster will have`,
  postrender: say`the postrender command`,
  'old-chart': say`the old chart`,
};

export const renderRefused: Rule = {
  meta: {
    id: 'render-refused',
    summary: 'A chart that Helm will refuse to render with these values',
    severities: ['error', 'warning'],
    needs: ['plan', 'charts'],
    page,
  },
  *check({ charts, gate }) {
    for (const [release, chartAnalysis] of charts ?? []) {
      const { refusal, newChart, mode } = chartAnalysis;
      if (!refusal || !newChart) continue;
      // With the manifest experiment, the provider has rendered the chart itself.
      const providerRendered =
        release.after?.manifest !== undefined && !release.after.inputs.some(input => input.unknown);
      const isCertain = refusal.missing.length === 0 && !providerRendered;
      const verb = mode === 'upgrade' ? say`upgrade` : say`install`;
      const chart = chartLabel(newChart, gate);
      const missingInputs = listShown(refusal.missing.map(input => MISSING_INPUT_NAMES[input]));
      const advice = adviceFor(refusal, release, chartAnalysis);
      yield {
        severity: isCertain ? 'error' : 'warning',
        confidence: isCertain ? 'certain' : 'likely',
        address: release.address,
        message: say`${gate.address(release.address)} ${isCertain ? say`will` : say`may`} fail to ${verb}, since Helm refuses ${chart}: ${refusal.reason}`,
        ...(isCertain && { outcome: { kind: 'fails', summary: say`Helm refuses ${chart}: ${refusal.reason}` } }),
        details: [
          ...(refusal.missing.length > 0
            ? [say`the chart was rendered without ${missingInputs}, which may be the cause`]
            : []),
          ...(providerRendered ? [say`the provider rendered the chart while it planned, with its own Helm`] : []),
          ...(release.resource.actions[0] === 'delete'
            ? [say`the old release is uninstalled first, so nothing will be left running`]
            : []),
        ],
        ...advice,
        fix: refusal.missing.length > 0 ? say`if that is not the cause, ${advice.fix}` : advice.fix,
      };
    }
  },
};

function adviceFor(
  { cause, paths }: RenderRefusal,
  release: Release,
  { oldChart, newChart }: ChartAnalysis,
): Pick<RuleResult, 'argument'> & { readonly fix: Shown } {
  if (cause === 'release-name') return { fix: say`give the release a name of that form`, argument: ['name'] };
  if (cause === 'library') return { fix: say`install a chart that depends on the library`, argument: ['chart'] };
  if (cause === 'kube-version') {
    return {
      fix: say`keep to a chart version that supports the cluster, or upgrade the cluster first`,
      argument: ['version'],
    };
  }
  const planned = plannedValues(release);
  if (planned?.whyLiveValuesStay === 'reused' && oldChart !== newChart) {
    return {
      fix: say`reuse_values hides the new chart's defaults: move the values that should stay into the configuration, and drop reuse_values`,
      argument: ['reuse_values'],
    };
  }
  if (cause === 'schema') {
    const input = paths.map(path => planned?.inputAt(path)).find(Boolean);
    return {
      fix: say`change the values as the chart's values.schema.json asks`,
      ...(input && { argument: input.path }),
    };
  }
  const howToSeeMessage = say`for Helm's own message, which can hold secrets, pipe "tfhelm values PLAN ADDRESS --show-sensitive" into "helm template NAME CHART -f -"`;
  return {
    fix:
      cause === 'fail'
        ? say`set the values that the chart asks for there; ${howToSeeMessage}`
        : say`correct the values that the template reads, or the template; ${howToSeeMessage}`,
  };
}
