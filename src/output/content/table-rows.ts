import { groupBy } from '../../base/collections';
import type { Severity } from '../../rules/severity';
import { withoutKeys } from '../../terraform/plan/address';
import type { Finding, ReleaseRow } from '../report';
import { chartChange } from './release-lines';
import { severityCounts, severityRank, worstSeverity } from './severities';

export const TABLE_HEAD = ['Release', 'Action', 'Chart', 'Values', 'Findings'] as const;

export interface TableRow {
  readonly cells: readonly [release: string, action: string, chart: string, values: string, findings: string];
  /** How many releases the row stands for. */
  readonly count: number;
  /** The severity of the row's worst finding. */
  readonly severity: Severity | undefined;
}

/** If more instances of a resource than this have equal rows, they share one row. */
const MAX_EQUAL_ROWS = 3;

/** The rows, worst first. Only installs and upgrades may share a row, and only without `details`. */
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
  const equalRows = groupBy(entries, ({ release: { action, address }, row }) =>
    !details && (action === 'update' || action === 'create') ? row.cells.with(0, withoutKeys(address)).join('\n') : row,
  );
  return [...equalRows.values()]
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
