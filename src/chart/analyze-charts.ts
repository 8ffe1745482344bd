import { availableParallelism } from 'node:os';
import pLimit from 'p-limit';
import type { DisclosureContext } from '../disclosure/values/inputs';
import { isApplied, releasesOf, type Release } from '../helm/release';
import type { Source } from '../terraform/config/source';
import { analyzeChart } from './analyze-chart';
import type { ChartAnalysis } from './chart-analysis';
import type { Clusters } from './cluster/clusters';
import type { ChartContext } from './chart-context';
import { ChartFinder } from './load/finder';
import { Puller } from './pull/pull';
import type { ChartOptions } from './options';
import { Helm } from './render/helm';
import { analyzeUnchanged } from './analyze-unchanged';

interface ChartInputs extends DisclosureContext {
  readonly source: Source | undefined;
  readonly clusters?: Clusters | undefined;
}

/** More releases are analysed at once than are rendered at once, since some wait for a download or for the cluster. */
const RELEASES_AT_ONCE = 12;
/** Each release that is being rendered runs two to six helm processes. */
const MAX_RENDERING_RELEASES = 8;

/**
 * Analyses the releases that the plan installs, upgrades or deletes, and the local charts of the others.
 * @throws InputError if `helm` is missing or too old.
 */
export function analyzeCharts(inputs: ChartInputs, options: ChartOptions): Promise<Map<Release, ChartAnalysis>> {
  const releases = releasesOf(inputs.plan);
  const changingReleases = new Set(
    releases.filter(release => isApplied(release) || release.resource.action === 'delete'),
  );
  return withChartContext(inputs, options, changingReleases.size, async (context, finishOne) => {
    const analyze = async (release: Release): Promise<[Release, ChartAnalysis][]> => {
      if (changingReleases.has(release)) return [[release, await analyzeChart(context, release).finally(finishOne)]];
      const analysis = release.after && (await analyzeUnchanged(context, release));
      return analysis ? [[release, analysis]] : [];
    };
    const entries = await pLimit(RELEASES_AT_ONCE).map(releases, analyze);
    await context.helm.requireSupported();
    return new Map(entries.flat());
  });
}

/** Runs `work`, which calls `finishOne` after each of `total` releases. No helm or scratch folder outlives it. */
export async function withChartContext<Result>(
  inputs: ChartInputs,
  options: ChartOptions,
  total: number,
  work: (context: ChartContext, finishOne: () => void) => Promise<Result>,
): Promise<Result> {
  const { gate, source, clusters } = inputs;
  const helm = new Helm(options);
  let [done, pulling] = [0, 0];
  const reportProgress = (): void => options.onProgress?.({ done: Math.min(done, total), total, pulling });
  const puller = new Puller(helm, options, change => {
    pulling += change;
    reportProgress();
  });
  try {
    const finder = new ChartFinder(options, puller, gate, source?.workingDirectory);
    const withRenderSlot = pLimit(Math.min(availableParallelism(), MAX_RENDERING_RELEASES));
    reportProgress();
    return await work({ helm, finder, clusters, options, disclosure: inputs, withRenderSlot }, () => {
      done++;
      reportProgress();
    });
  } finally {
    helm.close();
    done = total;
    reportProgress();
  }
}
