import { childOf } from '../base/json';
import { say } from '../disclosure/shown';
import type { Release } from '../helm/release';
import type { InstallOrUpgrade } from '../kube/objects';
import { lastUpgradeFailed } from './applied';
import type { ReleaseRecord } from './cluster/records';
import type { ReleaseCluster } from './cluster/api-server';
import type { ChartContext } from './chart-context';
import { EXAMINED_AS_INSTALL } from './reasons';
import type { Chart } from './load/chart';
import { recordedChart } from './load/recorded';
import { catchNotChecked, failedReleaseReason, supplyChart, useCluster, type NotCheckedReason } from './not-checked';

/** What is known of a release before anything is rendered. */
export interface ReleaseFacts {
  /** Whether Helm installs the new chart or upgrades to it. */
  readonly mode: InstallOrUpgrade;
  readonly cluster: ReleaseCluster | undefined;
  /** The revision that Helm upgrades from or uninstalls. */
  readonly record: ReleaseRecord | undefined;
  readonly oldChart: Chart | undefined;
  readonly newChart: Chart | undefined;
  /** Whether the local chart is used as the old chart too, although it may have been edited since the last apply. */
  readonly sharesWorkingCopy: boolean;
}

export async function gatherFacts(
  { clusters, finder, options }: ChartContext,
  release: Release,
  reasons: NotCheckedReason[],
): Promise<ReleaseFacts> {
  const { before, after, resource } = release;
  const cluster = await catchNotChecked(() => clusters?.of(release), reasons);
  reasons.push(...(cluster?.notChecked ?? []));
  const mayUpgrade = resource.action === 'update' || (!before && childOf(resource.after, 'upgrade_install') === true);
  const candidateRecord = mayUpgrade ? cluster?.deployed : before && cluster?.latest;
  const record = !before && candidateRecord?.status === 'uninstalled' ? undefined : candidateRecord;
  const isFailed = lastUpgradeFailed(release);
  if (isFailed && !record) reasons.push(failedReleaseReason(options));
  if (mayUpgrade && !before && !options.cluster) reasons.push(EXAMINED_AS_INSTALL);

  // Both charts are looked for at once, since either may have to be pulled.
  const [oldReasons, newReasons]: [NotCheckedReason[], NotCheckedReason[]] = [[], []];
  const [oldChart, newChart] = await Promise.all([
    (before ?? record) &&
      catchNotChecked(() => finder.installedChart(release, record && recordedChart(record)), oldReasons),
    after && catchNotChecked(() => finder.plannedChart(release, after), newReasons),
  ]);
  // If Helm's record gives the old objects, the old chart is needed only to compare the defaults of two versions.
  const needsOldChart = record ? before && newChart && newChart.version !== recordedChart(record).version : !isFailed;
  reasons.push(...newReasons, ...(needsOldChart && (newChart ?? !after) ? oldReasons : []));
  const sharesWorkingCopy =
    !record &&
    !isFailed &&
    after !== undefined &&
    newChart !== undefined &&
    oldChart === newChart &&
    finder.isWorkingCopy(newChart, after);
  if (sharesWorkingCopy) {
    reasons.push({
      reason: say`its local chart has the installed version, so it stood in for the old chart; edits made in place were not compared`,
      remedy: say`${useCluster(options)}, or ${supplyChart(options, say`a copy of the old chart`)}`,
    });
  }
  return {
    mode: mayUpgrade && (before ?? record) ? 'upgrade' : 'install',
    cluster,
    record,
    oldChart,
    newChart,
    sharesWorkingCopy,
  };
}
