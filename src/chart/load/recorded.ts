import { perObject } from '../../base/collections';
import { childOf, listOf, objectOf, stringOf } from '../../base/json';
import type { ReleaseRecord } from '../cluster/records';
import { metadataIn, type ChartContent, type ChartWithValues } from './chart';

/**
 * The chart in Helm's record of a release. Helm stores no subcharts. The defaults are left out, since `reuse_values`
 * mixes the user's values into them.
 */
export const recordedChart = perObject(({ chart }: ReleaseRecord): ChartContent => {
  const files = [...listOf(chart['templates']), ...listOf(chart['files'])].map(
    file =>
      [stringOf(childOf(file, 'name')) ?? '', Buffer.from(stringOf(childOf(file, 'data')) ?? '', 'base64')] as const,
  );
  const metadata = metadataIn(objectOf(chart['metadata']));
  return { ...metadata, values: {}, files: new Map(files), subcharts: [], missingDependencies: [] };
});

/** What `reuse_values` keeps of a revision. Its defaults may be those of a much older chart, and may hold secrets. */
export function recordedValues(record: ReleaseRecord): ChartWithValues {
  return { chart: { ...recordedChart(record), values: objectOf(record.chart['values']) }, values: record.config };
}

/** The manifest and the hooks, as `helm template` prints them. */
export function recordedManifest({ manifest, hooks }: ReleaseRecord): string {
  return [manifest, ...hooks.map(hook => `# Source: ${hook.path}\n${hook.manifest}`)].join('\n---\n');
}
