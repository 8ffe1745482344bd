import type { Analysis } from '../../analysis/analysis';
import type { ReleaseForecast } from '../../analysis/upgrade/forecast';
import type { MissingApi } from '../../analysis/upgrade/checks/missing-apis';
import { isDestroying } from '../../analysis/upgrade/plan/order';
import { revisionOf } from '../../chart/applied';
import { shellWord } from '../../disclosure/objects/commands';
import { say, word, type Shown } from '../../disclosure/shown';
import { builtInKind, capabilityOf, definesKind, servedApiVersion } from '../../kube/kinds';
import { objectLabel, objectReference } from '../objects/wording';
import { applyCrdsCommands } from '../releases/crd-commands';
import type { Rule } from '../rule';
import { orderAdvice, releaseArgument, SKIP_DELETE_HOOKS, type ExplainedAdvice } from './advice';
import { errorUnlessUnsure } from './certainty';
import page from '../../../docs/rules/api-missing.md';

/** Where the cluster's version is not known, it is assumed to be at least this minor version. */
const OLDEST_MINOR_IN_USE = 26;

export const apiMissing: Rule = {
  meta: {
    id: 'api-missing',
    summary: 'An object has a kind that the cluster does not serve',
    severities: ['error', 'warning'],
    needs: ['plan', 'objects'],
    page,
  },
  *check(analysis) {
    const { gate } = analysis;
    for (const forecast of analysis.forecasts ?? []) {
      const { upgrade } = forecast;
      const address = gate.address(upgrade.release.address);
      for (const missing of forecast.missingApis) {
        const { object, step, isInOldManifest, unpredictableResource } = missing;
        const isDeleteHook = isDestroying(step) && !isInOldManifest;
        const api = say`${upgrade.view.name(object.kind)} in ${upgrade.view.name(object.apiVersion)}`;
        if (unpredictableResource) {
          yield {
            subject: address,
            reason: say`it needs ${api}, which the cluster does not serve yet and ${gate.address(unpredictableResource.address)} may add first`,
            remedy: say`apply that first, and check again`,
          };
          continue;
        }
        const { reason, ...advice } = explain(analysis, forecast, missing);
        const isUnsure = upgrade.kubeVersion === undefined && mayBeOlderCluster(forecast, missing);
        const details = [
          reason,
          ...(isUnsure ? [say`--kube-version or --cluster tells whether yours still does`] : []),
        ];
        const verb = isDeleteHook ? say`has the delete hook` : isInOldManifest ? say`was installed with` : say`renders`;
        const outcome = { kind: 'fails', summary: say`${api} is not served` } as const;
        yield {
          ...errorUnlessUnsure(upgrade, object, isUnsure ? 'possible' : missing.certainty, details, outcome),
          address: upgrade.release.address,
          object: objectReference(upgrade, object),
          message: say`${address} ${verb} ${objectLabel(upgrade, object)} in ${upgrade.view.name(object.apiVersion)}, which the cluster does not serve`,
          ...(isDeleteHook ? { fix: SKIP_DELETE_HOOKS } : advice),
        };
      }
    }
  },
};

/** Whether the cluster may be old enough to still serve a built-in kind that has been removed. */
function mayBeOlderCluster({ upgrade }: ReleaseForecast, { object }: MissingApi): boolean {
  const removedInMinor = builtInKind(object)?.removed;
  const wasInstalled = upgrade.before?.some(old => capabilityOf(old) === capabilityOf(object)) === true;
  return removedInMinor !== undefined && (wasInstalled || removedInMinor > OLDEST_MINOR_IN_USE);
}

function explain(analysis: Analysis, forecast: ReleaseForecast, missing: MissingApi): ExplainedAdvice {
  const { release, view, kubeVersion, helmCommand } = forecast.upgrade;
  const { object, other, isInOldManifest } = missing;
  if (other && other.effect.resource !== release.resource) {
    const { effect, order } = other;
    if (order !== 'before') {
      return orderAdvice(analysis, [effect.resource, release.resource], say`adds it`, order === 'after');
    }
    return {
      reason: say`${analysis.gate.address(effect.resource.address)} removes it first`,
      fix: say`move ${analysis.gate.address(release.address)} off that API first, in a plan of its own`,
    };
  }
  if (isInOldManifest) {
    return {
      reason: say`Helm resolves every kind in the stored manifest before it can ${helmCommand === 'upgrade' ? say`upgrade` : say`uninstall`} the release`,
      fix: say`take those objects out of Helm's record, which leaves them in the cluster for an upgrade to adopt`,
      snippet: recordEditCommand(analysis, forecast, missing),
    };
  }
  if (other?.order === 'before') {
    return {
      reason: say`Helm first ${other.effect.action === 'delete' ? say`deletes` : say`updates`} the chart's own CustomResourceDefinition, which ends that version`,
      fix: say`use values or a chart version that render it in a version that is still served, or that leave it out`,
    };
  }
  if (other) {
    return {
      reason: say`the chart templates its CustomResourceDefinition too, but Helm resolves every kind before it sends any object`,
      fix: say`apply the chart once without the objects of that kind, or move the definition to crds/`,
    };
  }
  const servedIn = servedApiVersion(object, kubeVersion);
  const { removed: removedInMinor, added: addedInMinor } = builtInKind(object) ?? {};
  if (removedInMinor !== undefined || addedInMinor !== undefined || servedIn !== undefined) {
    return {
      reason:
        removedInMinor === undefined
          ? say`this version of Kubernetes has no such API`
          : say`Kubernetes 1.${removedInMinor} removed that API`,
      fix:
        servedIn === undefined
          ? say`use values or a chart version that leave it out`
          : say`use values or a chart version that render it in ${view.name(servedIn)}`,
    };
  }
  const { newChart, after, isLocal = false } = analysis.charts?.get(release) ?? {};
  const chartCrds = after?.crds() ?? [];
  if (!newChart || !chartCrds.some(crd => definesKind(crd.body, object))) {
    return {
      reason: say`no CustomResourceDefinition in the cluster serves it, and nothing earlier in the plan adds one`,
      fix: say`install its CustomResourceDefinition first, or use values that leave it out`,
    };
  }
  return {
    reason: say`the chart has its definition in crds/, which Helm never upgrades, and installs only on an install without skip_crds`,
    fix: say`apply the chart's definitions first`,
    snippet: applyCrdsCommands(
      release,
      newChart,
      isLocal,
      chartCrds.flatMap(({ template }) => template ?? []),
      analysis.gate,
    ),
  };
}

/** A command that takes a kind's objects out of Helm's record. It patches nothing if an earlier step fails. */
function recordEditCommand(analysis: Analysis, { upgrade, oldRecord }: ReleaseForecast, { object }: MissingApi): Shown {
  const { release, view } = upgrade;
  const argument = (name: 'name' | 'namespace'): Shown =>
    releaseArgument(analysis, release.resource, release.before ? 'before' : 'after', name);
  const kind = oldRecord?.storedIn ?? 'Secret';
  const revision = oldRecord?.revision ?? (release.before ? revisionOf(release.before) : 1);
  const kubectl = say`kubectl ${shellWord(say`--namespace=${argument('namespace')}`)}`;
  const record = shellWord(say`${word(kind)}/sh.helm.release.v1.${argument('name')}.v${revision}`);
  const [decode, encode] = kind === 'Secret' ? [say`base64 -d | base64 -d`, say`@base64`] : [say`base64 -d`, say`.`];
  return say`record=$(${kubectl} get ${record} --output='jsonpath={.data.release}' | ${decode} | gunzip |
  jq -c --arg api ${shellWord(view.name(object.apiVersion))} --arg kind ${shellWord(view.name(object.kind))} '.manifest |= (split("\\n---") |
    map(select(test("\\napiVersion: .?" + $api + "\\\\b") and test("\\nkind: .?" + $kind + "\\\\b") | not)) | join("\\n---"))') &&
[ -n "$record" ] && printf %s "$record" | gzip | base64 | tr -d '\\n' | jq -Rs '{data: {release: ${encode}}}' |
  ${kubectl} patch ${record} --patch-file=/dev/stdin`;
}
