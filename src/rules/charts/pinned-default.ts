import type { Path } from '../../base/json';
import { defaultAt, type ChartChange } from '../../chart/compare/chart-change';
import type { Gate } from '../../disclosure/gate';
import { briefDefault } from '../../disclosure/objects/defaults';
import { listShown, say, type Shown } from '../../disclosure/shown';
import type { Rule } from '../rule';
import { argumentThatSets, truncatedDetails, isReusedDefault, releasesWithIssues } from './value-issues';
import page from '../../../docs/rules/pinned-default.md';

export const pinnedDefault: Rule = {
  meta: {
    id: 'pinned-default',
    summary: "A copy of the old chart's default holds back the new one",
    severities: ['warning'],
    needs: ['plan', 'charts'],
    page,
  },
  *check(analysis) {
    for (const { release, address, change, issues, view, chart } of releasesWithIssues(analysis, 'pinned')) {
      const isReused = issues.some(({ path }) => isReusedDefault(analysis, release, path));
      yield {
        severity: 'warning',
        address: release.address,
        message: say`${address} keeps the old chart's default for ${listShown(issues.map(({ path }) => view.path(path)))}, and holds back the one of ${chart}`,
        details: truncatedDetails(
          issues.map(({ path }) => say`${view.path(path)} ${describeNewDefault(change, path, analysis.gate)}`),
        ),
        fix: isReused
          ? say`turn off reuse_values, which keeps every default of the old chart; first put all values that you need in the configuration`
          : say`remove what you did not mean to pin; "tfhelm values --overrides" prints a release's values without the defaults`,
        argument: isReused ? ['reuse_values'] : argumentThatSets(analysis, release, issues[0].path),
      };
    }
  },
};

/** Describes only the new default, since the old one equals the user's value, which may be hidden. */
function describeNewDefault({ after }: ChartChange, path: Path, gate: Gate): Shown {
  const newDefault = defaultAt(after, path);
  if (newDefault === undefined) return say`is no longer among the chart's defaults`;
  if (newDefault === null || newDefault === '') return say`is left to the templates, which now give another value`;
  return typeof newDefault === 'object'
    ? say`has a new default list, which "tfhelm diff" shows`
    : say`now defaults to ${briefDefault(gate, newDefault, path)}`;
}
