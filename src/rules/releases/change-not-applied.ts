import type { Analysis } from '../../analysis/analysis';
import { childOf, listOf, stringOf, valueAt } from '../../base/json';
import type { UnappliedChart } from '../../chart/chart-analysis';
import { sameVersion } from '../../chart/load/identity';
import { isArchivePath, localChartPath } from '../../chart/load/local-path';
import { renderView } from '../../disclosure/objects/view';
import { listShown, quoteShown, say } from '../../disclosure/shown';
import { valuesView } from '../../disclosure/values/view';
import { diffTrees, type Difference } from '../../helm/diff/diff';
import type { Release, ReleaseState } from '../../helm/release';
import { mergedValues } from '../../helm/values/merge';
import { isEmpty } from '../../helm/values/tree';
import { storedValues, valuesInHelm } from '../../helm/values/values';
import { objectLabel } from '../objects/wording';
import type { Rule, RuleResult } from '../rule';
import { helmReleaseArguments } from './helm-target';
import { mergedPortsResult } from './merged-ports';
import page from '../../../docs/rules/change-not-applied.md';

export const changeNotApplied: Rule = {
  meta: {
    id: 'change-not-applied',
    summary: 'A change that is not live, and that no plan will apply',
    severities: ['error', 'warning'],
    needs: ['plan'],
    findsMoreWith: ['objects'],
    page,
  },
  *check(analysis) {
    for (const release of analysis.releases) {
      const { before, resource } = release;
      if (resource.action !== 'no-op' || resource.unlisted || !before) continue;
      const unappliedChart = analysis.charts?.get(release)?.unappliedChart;
      if (unappliedChart) yield editedChartResult(analysis, release, before, unappliedChart);
      const differences = mayDifferFromLive(analysis, release, before) ? differencesFromLive(before) : [];
      if (differences.length > 0) yield unappliedValuesResult(analysis, release, differences);
    }
    for (const { upgrade, mergedPorts } of analysis.forecasts ?? []) {
      for (const ports of mergedPorts) yield mergedPortsResult(analysis, upgrade, ports);
    }
  },
};

/**
 * A quick test that saves parsing the YAML of every release that does not change. Values can differ for two reasons: a
 * change outside Terraform, which the plan lists as drift, or a failed upgrade that saved its `set` entries.
 */
function mayDifferFromLive({ plan }: Analysis, { address, resource }: Release, before: ReleaseState): boolean {
  if (plan.drift.has(address)) return true;
  const entries = [...listOf(childOf(resource.before, 'set')), ...listOf(childOf(resource.before, 'set_list'))];
  if (entries.length === 0) return false;
  const live = storedValues(before);
  return (
    listOf(childOf(resource.before, 'values')).length === 0 ||
    entries.some(entry => {
      const value = valueAt(live, (stringOf(childOf(entry, 'name')) ?? '').split('.'));
      return typeof value === 'object' || String(value) !== childOf(entry, 'value');
    })
  );
}

/** The differences that lead from the configured values to the live ones. */
function differencesFromLive(before: ReleaseState): Difference[] {
  const [live, configured] = [valuesInHelm(before), mergedValues(before)];
  if (live.isFromOldInputs || configured.refusals.length > 0 || before.writeOnlyRevision > 0) return [];
  // With reuse_values, or with no values at all, Helm keeps those of earlier upgrades, and a null removes a kept key.
  const keepsOldValues = before.reuseValues || isEmpty(configured.tree);
  return diffTrees(configured.tree, live.tree).filter(
    ({ kind, path }) => !keepsOldValues || (kind !== 'added' && valueAt(configured.tree, path) !== null),
  );
}

function unappliedValuesResult(analysis: Analysis, release: Release, differences: readonly Difference[]): RuleResult {
  const { gate, plan } = analysis;
  const view = valuesView(analysis, release);
  const paths = listShown([...new Set(differences.map(({ path }) => view.path(path)))]);
  return {
    severity: 'warning',
    address: release.address,
    message: say`${gate.address(release.address)} plans no change, but its live release differs from its configuration in ${paths}`,
    details: [
      plan.drift.has(release.address)
        ? say`the release was changed outside Terraform, and the provider does not compare the live values`
        : say`the provider does not compare the live values, and provider 2 saves set blocks in the state even when the upgrade fails`,
      say`the next upgrade will apply the configured values along with whatever it is for; "helm get values ${helmReleaseArguments(release, gate)}" shows the live ones`,
    ],
    fix: say`if the configuration is right, change the release's description, which makes the provider upgrade it; otherwise copy the live values into the configuration`,
  };
}

function editedChartResult(
  analysis: Analysis,
  release: Release,
  before: ReleaseState,
  { chart, objects }: UnappliedChart,
): RuleResult {
  const { gate } = analysis;
  const view = renderView(analysis, release, analysis.charts?.get(release)?.publicRender);
  const installedVersion = stringOf(childOf(before.metadata, 'version')) ?? chart.version;
  const path = localChartPath(before);
  const isFolder =
    path !== undefined && !isArchivePath(path) && gate.attribute(release.resource, 'before', ['chart']) !== undefined;
  const folder = isFolder && quoteShown(gate.file(path));
  return {
    severity: 'warning',
    address: release.address,
    argument: ['chart'],
    message: say`${gate.address(release.address)} plans no change, but its local chart differs from the installed one`,
    details: [
      ...(objects.length > 0
        ? [say`an upgrade would change ${listShown(objects.map(object => objectLabel({ view }, object)))}`]
        : []),
      ...(sameVersion(installedVersion, chart.version)
        ? []
        : [say`version ${gate.name(installedVersion)} is installed, and the chart has ${gate.name(chart.version)}`]),
      say`Terraform does not read the chart's files, so the edit will ship with the next unrelated change`,
    ],
    fix: say`put a checksum of the chart in the release's description, so that every edit plans an upgrade`,
    ...(folder && {
      snippet: say`description = sha1(join("", [for name in fileset(${folder}, "**") : filesha1(format("%s/%s", ${folder}, name))]))`,
    }),
  };
}
