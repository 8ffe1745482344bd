import { valuesWithSource } from '../../disclosure/values/source-documents';
import { sendsWriteOnly } from '../../helm/values/write-only';
import { hasWriteOnlyEntries, omitsWriteOnly } from '../../rules/values/write-only';
import type { Release, Side } from '../../helm/release';
import { MAX_RELEASES_WITHOUT_TABLE, type ChartVersion, type ReleaseRow } from '../../output/report';
import type { Analysis } from '../../analysis/analysis';
import { shownValueChanges } from '../../disclosure/changes';
import { valueSummary } from './value-summary';

/** A row for each release that the plan changes, moves or imports. */
export async function releaseRows(analysis: Analysis, withDiffs = false): Promise<ReleaseRow[]> {
  const rows = await rowsByRelease(analysis, analysis.releases, { withDiffs });
  return [...rows].map(([release, row]) => {
    // Deciding which values may be shown is slow, so it is skipped for the rows of the table, which only counts them.
    const isSummarized = row.changedValues !== 0 && (rows.size <= MAX_RELEASES_WITHOUT_TABLE || row.effects);
    const summary = isSummarized && release.after ? valueSummary(analysis, release) : [];
    return summary.length > 0 ? { ...row, valueSummary: summary } : row;
  });
}

/** Like `releaseRows`, but for the given releases only, and without `valueSummary`. */
export async function rowsByRelease(
  analysis: Analysis,
  releases: readonly Release[],
  { withDiffs }: { readonly withDiffs: boolean },
): Promise<Map<Release, ReleaseRow>> {
  const withChartFacts = analysis.upgrades && (await import('./chart-facts')).withChartFacts;
  const rows = new Map<Release, ReleaseRow>();
  for (const release of releases) {
    const action = actionOf(release);
    const row = action && rowFromPlan(analysis, release, action, withDiffs);
    if (row) rows.set(release, withChartFacts?.(analysis, release, row, withDiffs) ?? row);
  }
  return rows;
}

function rowFromPlan(
  analysis: Analysis,
  release: Release,
  action: ReleaseRow['action'],
  withDiffs: boolean,
): ReleaseRow {
  const differences = valuesWithSource(analysis, release).changes();
  // A difference without a path stands for an unknown input that may set anything, so the changes cannot be counted.
  const hasUnknownInput = differences?.some(({ path }) => path.length === 0);
  // No plan shows the values of `set_wo`, so a count of 0 would wrongly say that nothing changes.
  const mayChangeUnseen = differences?.length === 0 && mayChangeWriteOnly(analysis, release);
  return {
    address: analysis.gate.address(release.address),
    action,
    ...(release.before && { before: chartVersion(analysis, release, 'before') }),
    ...(release.after && { after: chartVersion(analysis, release, 'after') }),
    ...(differences && !hasUnknownInput && !mayChangeUnseen && { changedValues: differences.length }),
    ...(withDiffs && differences && { changes: shownValueChanges(analysis, release) }),
  };
}

function mayChangeWriteOnly(analysis: Analysis, release: Release): boolean {
  return (sendsWriteOnly(release) || omitsWriteOnly(release)) && hasWriteOnlyEntries(analysis, release) !== false;
}

function actionOf({ resource }: Release): ReleaseRow['action'] | undefined {
  if (resource.action !== 'no-op') return resource.action;
  if (resource.importing) return 'import';
  return resource.previousAddress === undefined ? undefined : 'move';
}

function chartVersion({ gate }: Analysis, release: Release, side: Side): ChartVersion {
  const shownField = (argument: 'chart' | 'version'): ChartVersion => {
    const text =
      release[side]?.[argument] === undefined ? undefined : gate.attribute(release.resource, side, [argument]);
    return text === undefined ? {} : { [argument]: text };
  };
  return { ...shownField('chart'), ...shownField('version') };
}
