import type { Analysis } from '../../analysis/analysis';
import { listOf, sameValue, valueAt, type Json, type Path } from '../../base/json';
import { defaultAt, type ChartChange, type ValueIssue } from '../../chart/compare/chart-change';
import { chartLabel } from '../../chart/load/identity';
import { say, type Shown } from '../../disclosure/shown';
import { valuesWithSource } from '../../disclosure/values/source-documents';
import { valuesView, type ValuesView } from '../../disclosure/values/view';
import type { Release } from '../../helm/release';
import { groupBy } from '../../base/collections';

type IssueOfKind<Kind> = Extract<ValueIssue, { kind: Kind }>;

/** One release's issues of some kinds, with what a finding about them needs. */
interface ReleaseIssues<Kind> {
  readonly release: Release;
  readonly address: Shown;
  readonly change: ChartChange;
  readonly issues: readonly [IssueOfKind<Kind>, ...IssueOfKind<Kind>[]];
  readonly view: ValuesView;
  /** The new chart's name and version, such as `app 2.0.0`. */
  readonly chart: Shown;
}

const MAX_DETAILS = 12;

export function releasesWithIssues<Kind extends ValueIssue['kind']>(
  analysis: Analysis,
  ...kinds: Kind[]
): ReleaseIssues<Kind>[] {
  const { gate } = analysis;
  return [...(analysis.charts ?? [])].flatMap(([release, { change, valueIssues }]) => {
    if (!change) return [];
    const [first, ...rest] = onePerPath(analysis, release, change, valueIssues).filter(
      (issue): issue is IssueOfKind<Kind> => kinds.some(kind => kind === issue.kind),
    );
    if (!first) return [];
    const [address, chart] = [gate.address(release.address), chartLabel(change.after, gate)];
    return [{ release, address, change, issues: [first, ...rest], view: valuesView(analysis, release), chart }];
  });
}

/**
 * Keeps one issue for each path. A copy of an old default list or text has two: it pins the default, and hides what the
 * chart adds. list-replaced reports it, or pinned-default if the chart changed an item or `reuse_values` made the copy.
 */
function onePerPath(
  analysis: Analysis,
  release: Release,
  change: ChartChange,
  issues: readonly ValueIssue[],
): ValueIssue[] {
  const belongsToPinnedDefault = (path: Path): boolean => {
    const newItems = listOf(defaultAt(change.after, path));
    const isChanged = (item: Json): boolean => !newItems.some(other => sameValue(item, other));
    return isReusedDefault(analysis, release, path) || listOf(valueAt(change.values, path)).some(isChanged);
  };
  return [...groupBy(issues, ({ path }) => JSON.stringify(path)).values()].flatMap(issuesAtPath =>
    issuesAtPath.length === 1
      ? issuesAtPath
      : issuesAtPath.filter(({ kind, path }) => (kind === 'pinned') === belongsToPinnedDefault(path)),
  );
}

/** Whether no input sets the value, which is there because `reuse_values` keeps the old chart's defaults. */
export function isReusedDefault(analysis: Analysis, release: Release, path: Path): boolean {
  const planned = valuesWithSource(analysis, release).planned();
  return planned?.whyLiveValuesStay === 'reused' && valueAt(planned.tree, path) === undefined;
}

/** The argument that sets a value, for a finding to point at. */
export function argumentThatSets(analysis: Analysis, release: Release, path: Path): Path | undefined {
  return valuesWithSource(analysis, release).planned()?.inputAt(path)?.path;
}

export function truncatedDetails(details: readonly Shown[]): readonly Shown[] {
  return details.length > MAX_DETAILS + 1
    ? [...details.slice(0, MAX_DETAILS), say`and ${details.length - MAX_DETAILS} more`]
    : details;
}
