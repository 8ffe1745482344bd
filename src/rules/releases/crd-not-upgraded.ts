import { childOf, listOf, stringOf, valueAt, type Json } from '../../base/json';
import type { StaleCrd } from '../../chart/chart-analysis';
import type { Analysis } from '../../analysis/analysis';
import { listShown, say, type Shown } from '../../disclosure/shown';
import type { Release } from '../../helm/release';
import { definesKind, isCrd } from '../../kube/kinds';
import type { KubeObject } from '../../kube/objects';
import type { Rule } from '../rule';
import { applyCrdsCommands } from './crd-commands';
import page from '../../../docs/rules/crd-not-upgraded.md';

const MANIFEST_RESOURCES = /^(?:kubernetes_manifest|kubectl_manifest)$/;

export const crdNotUpgraded: Rule = {
  meta: {
    id: 'crd-not-upgraded',
    summary: "A change in a chart's crds folder, which Helm never applies",
    severities: ['warning'],
    needs: ['plan', 'charts'],
    page,
  },
  *check(analysis) {
    const { gate } = analysis;
    for (const [release, chartAnalysis] of analysis.charts ?? []) {
      const { newChart, mode, after, staleCrds = [] } = chartAnalysis;
      if (!newChart || childOf(release.resource.after, 'skip_crds') === true || after?.objects.some(isCrdUpgradeHook)) {
        continue;
      }
      // The rule api-missing gives the same command, in an error.
      if (isReportedAsMissingApi(staleCrds, release, analysis)) continue;
      // An install does create the CRDs that do not exist.
      const crdsToReport = staleCrds.filter(
        ({ crd, isNew }) => (mode === 'upgrade' || !isNew) && !isAppliedElsewhere(crd, analysis),
      );
      if (crdsToReport.length === 0) continue;
      const crdNames = (crds: readonly StaleCrd[]): Shown =>
        listShown(
          crds.map(({ crd }) => gate.name(crd.name)),
          2,
        );
      const [added, changed] = [crdsToReport.filter(({ isNew }) => isNew), crdsToReport.filter(({ isNew }) => !isNew)];
      yield {
        severity: 'warning',
        address: release.address,
        argument: ['version'],
        message: say`${gate.address(release.address)} leaves ${crdsToReport.length === 1 ? say`the CRD ${crdNames(crdsToReport)}` : say`${crdsToReport.length} CRDs`} behind its new chart, since Helm does not upgrade what is in crds/`,
        details: [
          ...(changed.length > 0
            ? [
                say`the chart changes ${crdNames(changed)}; the API server will go on using the old schema, and drop fields that it lacks`,
              ]
            : []),
          ...(added.length > 0
            ? [
                say`the chart adds ${crdNames(added)}, which only a first install creates${after?.objects.some(object => definesKindOf(added, object)) ? say`; the apply fails on the chart's own objects of that kind if the cluster lacks it` : say``}`,
              ]
            : []),
        ],
        fix: say`apply the new CRDs before this plan`,
        snippet: applyCrdsCommands(
          release,
          newChart,
          chartAnalysis.isLocal === true,
          crdsToReport.map(({ file }) => file),
          gate,
        ),
      };
    }
  },
};

/** Some charts bring a hook that applies their CRDs, with a role that lets it. */
function isCrdUpgradeHook({ kind, hooks, body }: KubeObject): boolean {
  const listsAny = (rule: Json, key: string, ...wanted: string[]): boolean =>
    listOf(childOf(rule, key)).some(item => wanted.includes(stringOf(item) ?? ''));
  return (
    kind === 'ClusterRole' &&
    hooks.some(event => event.endsWith('upgrade')) &&
    listOf(body['rules']).some(
      rule =>
        listsAny(rule, 'resources', 'customresourcedefinitions') &&
        listsAny(rule, 'verbs', 'create', '*') &&
        listsAny(rule, 'verbs', 'patch', 'update', '*'),
    )
  );
}

/** Another release's templates or a manifest resource may manage the CRD. */
function isAppliedElsewhere({ name }: KubeObject, { charts, plan }: Analysis): boolean {
  return (
    [...(charts?.values() ?? [])].some(({ after }) =>
      after?.objects.some(object => isCrd(object) && object.name === name),
    ) ||
    plan.resources.some(
      ({ type, after }) =>
        MANIFEST_RESOURCES.test(type) &&
        (childOf(after, 'name') === name || valueAt(after, ['manifest', 'metadata', 'name']) === name),
    )
  );
}

function isReportedAsMissingApi(stale: readonly StaleCrd[], release: Release, { forecasts }: Analysis): boolean {
  const missing = forecasts?.find(({ upgrade }) => upgrade.release === release)?.missingApis ?? [];

  return missing.some(
    ({ object, other, unpredictableResource }) => !other && !unpredictableResource && definesKindOf(stale, object),
  );
}

function definesKindOf(crds: readonly StaleCrd[], object: KubeObject): boolean {
  return crds.some(({ crd }) => definesKind(crd.body, object));
}
