import { posix } from 'node:path';
import type { ReleaseState } from '../../helm/release';

/**
 * The path at which the provider looks for a release's chart before it asks a repository. It looks there even if
 * `repository` is a URL. Any other `repository` may be the folder that holds the chart.
 */
export function localChartPath({
  repository = '',
  chart,
}: Pick<ReleaseState, 'repository' | 'chart'>): string | undefined {
  if (chart === undefined || chart.includes('://') || repository.startsWith('oci://')) return undefined;
  return chart.includes('/') || repository.includes('://') ? chart : posix.join(repository, chart);
}

export function isArchivePath(path: string): boolean {
  return /\.(?:tgz|tar\.gz)$/.test(path);
}

/** Whether `repository` and `chart` can only name a local path. */
export function looksLocal({ repository, chart = '' }: ReleaseState): boolean {
  const path = repository ?? chart;
  return !path.includes('://') && (/^[./]|\\|\/.*\//.test(path) || (repository === undefined && !path.includes('/')));
}
