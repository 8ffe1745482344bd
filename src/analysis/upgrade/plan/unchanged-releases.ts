import type { ChartOptions } from '../../../chart/options';
import { releaseOf, type Release } from '../../../helm/release';
import type { KubeObject } from '../../../kube/objects';
import type { Analysis } from '../../analysis';
import { callsHelm, storedObjects } from '../release-objects';
import type { ReleaseUpgrade } from '../upgrade';
import { effectsOfUnchanged, type ObjectEffect } from './object-effects';

const MAX_RENDERED_RELEASES = 8;

/**
 * The objects of the releases that the plan leaves as they are, for finding conflicts without the cluster.
 * The plan's `manifest` costs nothing. A render is slow, so it is made only for a release that may own a new object.
 */
export async function effectsOfUnchangedReleases(
  analysis: Analysis,
  upgrades: readonly ReleaseUpgrade[],
  options: ChartOptions | undefined,
): Promise<ObjectEffect[]> {
  const newObjects = upgrades.flatMap(({ release, operations }) =>
    operations
      .filter(({ action, live, stage }) => action === 'create' && live === undefined && stage === 'objects')
      .map(({ object }) => ({ release, object })),
  );
  if (newObjects.length === 0) return [];
  const unchangedReleases = analysis.releases.filter(release => !callsHelm(release) && release.before);
  const releasesToRender = unchangedReleases
    .filter(
      other => other.before?.manifest === undefined && newObjects.some(one => mayOwn(other, one.release, one.object)),
    )
    .slice(0, MAX_RENDERED_RELEASES);
  const rendered =
    options && releasesToRender.length > 0 ? await renderInstalled(analysis, releasesToRender, options) : undefined;
  return unchangedReleases.flatMap(release => {
    const objects = storedObjects(release) ?? rendered?.get(release) ?? [];
    return release.before ? effectsOfUnchanged(release.resource, release.before, objects) : [];
  });
}

/** Whether an unchanged release may own a new object. An object named after the release that adds it is ruled out. */
function mayOwn({ before }: Release, { after }: Release, { name, namespace }: KubeObject): boolean {
  if (!before || !after || (name.includes(after.name ?? '') && before.name !== after.name)) return false;
  return namespace === undefined ? before.chart === after.chart : before.namespace === namespace;
}

/** Renders unchanged releases. They are passed as deletions, for which the chart analysis renders only the old side. */
async function renderInstalled(
  analysis: Analysis,
  releases: readonly Release[],
  options: ChartOptions,
): Promise<Map<Release, KubeObject[]>> {
  const { analyzeCharts } = await import('../../../chart/analyze-charts');
  const resources = releases.map(({ resource }) => ({
    ...resource,
    action: 'delete' as const,
    actions: ['delete'],
    after: undefined,
  }));
  const charts = await analyzeCharts(
    { ...analysis, plan: { ...analysis.plan, resources } },
    { ...options, onProgress: undefined },
  );
  return new Map(
    releases.map((release, position) => {
      const resource = resources[position];
      const { objects = [], missingAt } = (resource && charts.get(releaseOf(resource))?.before) ?? {};
      return [release, objects.filter(object => missingAt?.(object, ['kind']).length === 0)];
    }),
  );
}
