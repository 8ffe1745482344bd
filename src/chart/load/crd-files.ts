import type { JsonObject } from '../../base/json';
import { withEnabledSubcharts } from '../values/dependencies';
import type { ChartContent } from './chart';

export interface CrdFile {
  /** The path inside the packaged chart, such as `crds/backup.yaml` or `charts/db/crds/backup.yaml`. */
  readonly path: string;
  readonly bytes: Buffer;
}

/** The CRD files that Helm applies before an install: those in `crds/` of the chart and of its enabled subcharts. */
export function crdFiles(chart: ChartContent, values: JsonObject): CrdFile[] {
  const collect = ({ files, subcharts }: ChartContent, folder: string): CrdFile[] => [
    ...[...files]
      .filter(([path]) => /^crds\/.*\.(?:ya?ml|json)$/i.test(path))
      .map(([path, bytes]) => ({ path: `${folder}${path}`, bytes })),
    ...subcharts.flatMap(subchart => collect(subchart.chart, `${folder}charts/${subchart.chart.name}/`)),
  ];
  return collect(withEnabledSubcharts(chart, values), '');
}
