import type { Analysis } from '../../analysis/analysis';
import { effectsOf } from '../../analysis/summary/summarize';
import type { Shown } from '../../disclosure/shown';
import type { Release } from '../../helm/release';
import type { ChartVersion, ReleaseRow } from '../../output/report';
import { chartDiff } from './chart-diff';

/** Adds to a release's row what its charts, or else the plan's `manifest`, tell. */
export function withChartFacts(analysis: Analysis, release: Release, row: ReleaseRow, withDiffs: boolean): ReleaseRow {
  const upgrade = analysis.upgrades?.get(release);
  const effects = upgrade && effectsOf(upgrade);
  const diff = withDiffs ? chartDiff(analysis, release) : undefined;
  return {
    ...row,
    ...withAppVersions(analysis, release, row),
    ...(effects && { effects }),
    ...(diff && { chartDiff: diff }),
  };
}

function withAppVersions(
  { charts, gate }: Analysis,
  release: Release,
  { before, after }: ReleaseRow,
): Pick<ReleaseRow, 'before' | 'after'> {
  const { oldChart, newChart } = charts?.get(release) ?? {};
  if (!newChart || !after) return {};
  const withAppVersion = (side: ChartVersion, appVersion: Shown): ChartVersion =>
    appVersion ? { ...side, appVersion } : side;
  // The installed app version is taken from the state if possible, since a local chart may have been edited since.
  const installedVersion =
    gate.attribute(release.resource, 'before', [...release.provider.metadataPath, 'app_version']) ??
    gate.name(oldChart?.appVersion ?? '');
  return {
    ...(before && { before: withAppVersion(before, installedVersion) }),
    after: withAppVersion(after, gate.name(newChart.appVersion)),
  };
}
