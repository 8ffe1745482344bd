import { groupBy } from '../../base/collections';
import type { NotChecked } from '../../base/not-checked';
import { listed } from '../../base/wording';
import { coveredSeverity, type StaleIgnore } from '../../config/apply';
import type { Run, Unit } from '../run';
import { arrangeFindings, type CauseGroup, type FoldedEntry } from './findings';
import { arrangeReleases, type ReleaseSummary } from './releases';
import { severityRank, worstSeverity } from './severities';
import type { TableRow } from './table-rows';

/** What the report says of one plan or module, in order. It is plain text, which each format escapes in its own way. */
export interface UnitContent extends Pick<Unit, 'label' | 'report'> {
  readonly summaries: readonly ReleaseSummary[];
  readonly table: readonly TableRow[];
  readonly causes: readonly CauseGroup[];
  readonly notChecked: readonly NotCheckedGroup[];
  readonly folded: readonly FoldedEntry[];
}

/** The items that were not checked for the same reason. `subject` lists them. */
export interface NotCheckedGroup extends NotChecked {
  readonly count: number;
}

export const MAX_LISTED_NAMES = 10;

/**
 * The content for each unit. Units with the worst findings come first, then those that change a release. With
 * `details`, everything is given in full. `folderField` chooses the folder that is put before file names.
 */
export function unitContents(run: Run, details: boolean, folderField: 'folder' | 'folderInRepository'): UnitContent[] {
  const rank = ({ report: { findings, releases } }: Unit): number =>
    2 * severityRank(worstSeverity(findings)) + Number(releases.length === 0);
  return run.units
    .toSorted((left, right) => rank(left) - rank(right))
    .map(({ label, report, moduleLocation }) => ({
      label,
      report,
      ...arrangeReleases(report, details),
      ...arrangeFindings(report, { folder: moduleLocation[folderField], failOn: run.failOn, details }),
      notChecked: groupByReason(report.notChecked, details ? Infinity : MAX_LISTED_NAMES),
    }));
}

export function groupByReason(notChecked: readonly NotChecked[], maxSubjects = Infinity): NotCheckedGroup[] {
  return [...groupBy(notChecked, ({ reason, remedy }) => JSON.stringify([reason, remedy])).values()].flatMap(items => {
    const subjects = items.map(({ subject }) => subject);
    const subject = listed(subjects, maxSubjects);
    return items.slice(0, 1).map(first => ({ ...first, subject, count: items.length }));
  });
}

export function describeStaleIgnore(entry: StaleIgnore): string {
  const problem = {
    expired: `expired after ${entry.until ?? ''}`,
    unused: 'is unused: it covers no finding',
    outgrown: `covers a ${coveredSeverity(entry)} at most, and the finding is worse; raise its severity to accept that too`,
  }[entry.state];
  return `${entry.place}: the ignore of ${entry.rule} at ${entry.address} ${problem}`;
}
