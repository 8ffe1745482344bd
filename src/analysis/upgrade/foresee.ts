import type { Clusters } from '../../chart/cluster/clusters';
import { catchNotChecked } from '../../chart/not-checked';
import { requireEnv, type ChartOptions } from '../../chart/options';
import { renderView } from '../../disclosure/objects/view';
import type { Release } from '../../helm/release';
import { capabilityOf } from '../../kube/kinds';
import type { Analysis } from '../analysis';
import type { LiveObjects } from './cluster/live-objects';
import type { ReleaseForecast } from './forecast';
import { conflictsOf } from './checks/conflicts';
import { dataLossesOf } from './checks/data-loss';
import { missingApisOf } from './checks/missing-apis';
import { missingNamespacesOf } from './checks/missing-namespaces';
import { allocationClashesOf } from './checks/allocations';
import { operationsOf } from './operations';
import { DependencyGraph } from './plan/dependency-graph';
import { namespaceObject } from './plan/object-effects';
import { orderOf } from './plan/order';
import { objectMarkedKeepBy } from './plan/other-resources';
import { isSameCluster } from './plan/same-cluster';
import { effectsOfUnchangedReleases } from './plan/unchanged-releases';
import { WholePlan } from './plan/whole-plan';
import { crdsInForce } from './refusals/crds-in-force';
import { callsHelm, releaseObjectsOf } from './release-objects';
import { sendsObject, type ReleaseUpgrade } from './upgrade';

/** A release before the rest of the plan is taken into account. */
interface PreparedRelease {
  readonly upgrade: ReleaseUpgrade;
  readonly liveObjects: LiveObjects | undefined;
}

/** Extends the analysis with each release's charts and with a forecast of what the apply does to its objects. */
export async function foreseeApply(base: Analysis, options: ChartOptions | undefined): Promise<Analysis> {
  if (options) requireEnv(options);
  const clusters = options?.cluster
    ? new (await import('../../chart/cluster/clusters')).Clusters(
        base.evaluator,
        base.source?.workingDirectory,
        options,
      )
    : undefined;
  try {
    const subject = { ...base, clusters };
    const charts = options && (await (await import('../../chart/analyze-charts')).analyzeCharts(subject, options));
    const analysis = { ...base, charts };
    const releases = await Promise.all(
      analysis.releases.filter(callsHelm).map(release => prepareRelease(analysis, release, clusters, options)),
    );
    const plan = await wholePlanOf(analysis, releases, options);
    const forecasts = await Promise.all(releases.map(release => forecastOf(analysis, release, plan, options)));
    const completeUpgrades = forecasts.map(({ upgrade }) => upgrade).filter(({ isComplete }) => isComplete);
    return {
      ...analysis,
      forecasts,
      upgrades: new Map(completeUpgrades.map(upgrade => [upgrade.release, upgrade])),
      takenObjects:
        clusters && (await (await import('./cluster/taken-objects')).takenObjectsOf(analysis, plan, clusters)),
    };
  } finally {
    clusters?.close();
  }
}

async function prepareRelease(
  analysis: Analysis,
  release: Release,
  clusters: Clusters | undefined,
  options: ChartOptions | undefined,
): Promise<PreparedRelease> {
  const chartAnalysis = analysis.charts?.get(release);
  const sides = releaseObjectsOf(release, chartAnalysis);
  // If the release's cluster cannot be identified, the chart analysis has already listed that as not checked.
  const cluster = clusters && (await catchNotChecked(() => clusters.of(release)));
  const liveObjects = cluster && new (await import('./cluster/live-objects')).LiveObjects(cluster);
  if (liveObjects) {
    const touchedObjects = operationsOf(sides).map(({ object }) => object);
    const namespaces = [release.after?.namespace, ...touchedObjects.map(({ namespace }) => namespace)];
    await liveObjects.load([...touchedObjects, ...namespaces.filter(name => name !== undefined).map(namespaceObject)]);
  }
  const upgrade = {
    ...sides,
    isComplete: (release.after ? sides.after : sides.before) !== undefined,
    after: sides.after ?? [],
    operations: operationsOf(sides, liveObjects?.of, idsMarkedKeepBefore(analysis, release, liveObjects)),
    kubeVersion: options?.kubeVersion ?? cluster?.discovery.kubeVersion,
    view: renderView(analysis, release, chartAnalysis?.publicRender),
  };
  return { upgrade, liveObjects };
}

/** The ids of the objects that other resources annotate with `keep` before the release is upgraded. */
function idsMarkedKeepBefore(
  { plan, source, evaluator }: Analysis,
  release: Release,
  liveObjects: LiveObjects | undefined,
): Set<string> {
  const graph = new DependencyGraph(plan, source);
  const ids = plan.resources.flatMap(resource => {
    const object = objectMarkedKeepBy(resource, 'after');
    if (!object || isSameCluster(evaluator, resource, release.resource) === false) return [];
    const staysMarked =
      !resource.actions.includes('delete') && objectMarkedKeepBy(resource, 'before')?.id === object.id;
    // A live object shows for itself whether an earlier apply has marked it.
    if (staysMarked && !liveObjects?.of(object)) return object.id;
    if (resource.action === 'no-op') return [];
    const order = orderOf(graph, { resource, stage: 'objects' }, { resource: release.resource, stage: 'deletions' });
    return order === 'before' ? object.id : [];
  });
  return new Set(ids);
}

async function wholePlanOf(
  analysis: Analysis,
  releases: readonly PreparedRelease[],
  options: ChartOptions | undefined,
): Promise<WholePlan> {
  const upgrades = releases.map(({ upgrade }) => upgrade);
  const clusterScopedObjects = releases.flatMap(({ upgrade, liveObjects }) =>
    upgrade.operations
      .map(({ object }) => object)
      .filter(object => liveObjects?.cluster.discovery.resourceOf(object)?.namespaced === false),
  );
  const unchangedEffects = await effectsOfUnchangedReleases(analysis, upgrades, options);
  return new WholePlan(analysis, upgrades, unchangedEffects, new Set(clusterScopedObjects.map(capabilityOf)));
}

async function forecastOf(
  analysis: Analysis,
  { upgrade, liveObjects }: PreparedRelease,
  plan: WholePlan,
  options: ChartOptions | undefined,
): Promise<ReleaseForecast> {
  const cluster = liveObjects?.cluster;
  const chartAnalysis = analysis.charts?.get(upgrade.release);
  const { operations, notChecked } = liveObjects
    ? await (await import('./cluster/ask-server')).askServer(upgrade, liveObjects, plan)
    : { operations: upgrade.operations, notChecked: [] };
  const upgradeWithDryRuns = { ...upgrade, operations };
  const crds = await crdsInForce(upgradeWithDryRuns, chartAnalysis, plan, liveObjects);
  // The model of the API server is large, so it is loaded only when there is an object to check.
  const needsModel = operations.some(one => sendsObject(one) || one.dryRun?.verdict === 'refused');
  const refusedObjects = needsModel
    ? (await import('./refusals/foresee-refusals')).refusedObjectsOf(analysis, upgradeWithDryRuns, crds, plan)
    : [];
  return {
    upgrade: upgradeWithDryRuns,
    history: cluster?.underNewName,
    oldRecord: upgrade.helmCommand === 'upgrade' ? cluster?.deployed : cluster?.latest,
    newRecord:
      chartAnalysis?.after && storesRecordsInCluster(analysis, upgrade.release, options)
        ? (await import('./checks/record-size')).recordSizeOf(chartAnalysis)
        : undefined,
    crds,
    refusedObjects,
    mergedPorts: needsModel
      ? (await import('./checks/merged-ports')).mergedPortsOf(upgradeWithDryRuns, refusedObjects)
      : [],
    conflicts: conflictsOf(upgrade, plan),
    allocationClashes: allocationClashesOf(upgrade, plan),
    missingApis: missingApisOf(upgrade, plan, cluster?.discovery),
    missingNamespaces: missingNamespacesOf(upgrade, plan, liveObjects),
    dataLosses: await Promise.all(
      dataLossesOf(upgrade).map(async loss => ({
        ...loss,
        objectsInside: await liveObjects?.countObjectsInside(loss.operation.object),
        isVolumeRetained: await liveObjects?.hasRetainedVolume(loss.operation.object),
      })),
    ),
    notChecked,
  };
}

function storesRecordsInCluster(
  { evaluator }: Analysis,
  { resource }: Release,
  options: ChartOptions | undefined,
): boolean {
  const driver =
    evaluator.providerSetting(evaluator.providerInstanceOf(resource) ?? '', ['helm_driver']) ??
    options?.env['HELM_DRIVER'];
  return driver !== 'sql' && driver !== 'memory';
}
