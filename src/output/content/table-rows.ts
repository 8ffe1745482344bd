import { groupBy } from '../../base/collections';
import type { Severity } from '../../rules/severity';
import { withoutKeys } from '../../terraform/plan/address';
import type { Finding, ReleaseRow } from '../report';
import { chartChange } from './release-lines';
import { severityCounts, severityRank, worstSeverity } from './severities';

export const TABLE_HEAD = ['Release', 'Action', 'Chart', 'Values', 'Findings'] as const;

export interface TableRow {
  readonly cells: readonly [release: string, action: string, chart: string, values: string, findings: string];
  /** How many releases it stands for. */
  readonly count: number;
  /** Of its worst finding. */
  readonly severity: Severity | undefined;
}

/** More instances of a block than this share a row, if it is the same for each. */
const MAX_EQUAL_ROWS = 3;

/** Worst first. With `details`, each release has its own row. So has one that is replaced or leaves. */
export function tableRows(
  releases: readonly ReleaseRow[],
  findingsOf: (release: ReleaseRow) => readonly Finding[],
  details: boolean,
): TableRow[] {
  const rowOf = (release: ReleaseRow, name: string, findings: readonly Finding[], count = 1): TableRow => ({
    cells: [name, release.action, chartChange(release), changedValues(release), severityCounts(findings) || '-'],
    count,
    severity: worstSeverity(findings),
  });
  const entries = releases.map(release => ({ release, row: rowOf(release, release.address, findingsOf(release)) }));
  const alike = groupBy(entries, ({ release: { action, address }, row }) =>
    !details && (action === 'update' || action === 'create') ? row.cells.with(0, withoutKeys(address)).join('\n') : row,
  );
  return [...alike.values()]
    .flatMap(group => {
      const first = group[0]?.release;
      if (!first || group.length <= MAX_EQUAL_ROWS) return group.map(({ row }) => row);
      const findings = group.flatMap(({ release }) => findingsOf(release));
      return rowOf(first, `${withoutKeys(first.address, '[*]')} (${group.length})`, findings, group.length);
    })
    .sort((left, right) => severityRank(left.severity) - severityRank(right.severity));
}

function changedValues({ action, changedValues: count }: ReleaseRow): string {
  if (action === 'delete' || action === 'forget') return '-';
  if (count === undefined) return '?';
  if (action === 'create') return `${count} set`;
  return count === 0 ? 'same' : `${count} changed`;
}
