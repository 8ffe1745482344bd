import type { Path } from '../../base/json';
import { defaultAt, type ChartChange } from '../../chart/compare/chart-change';
import type { Gate } from '../../disclosure/gate';
import { briefDefault } from '../../disclosure/objects/defaults';
import { listShown, say, type Shown } from '../../disclosure/shown';
import type { Rule } from '../rule';
import { argumentSetting, firstDetails, isReusedDefault, releasesWithIssues } from './value-issues';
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
      const reused = issues.some(({ path }) => isReusedDefault(release, path));
      yield {
        severity: 'warning',
        address: release.address,
        message: say`${address} keeps the old chart's default for ${listShown(issues.map(({ path }) => view.path(path)))}, and holds back the one of ${chart}`,
        details: firstDetails(
          issues.map(({ path }) => say`${view.path(path)} ${heldBack(change, path, analysis.gate)}`),
        ),
        fix: reused
          ? say`turn off reuse_values, which keeps every default of the old chart; first put all values that you need in the configuration`
          : say`remove what you did not mean to pin; "tfhelm values --overrides" prints a release's values without the defaults`,
        argument: reused ? ['reuse_values'] : argumentSetting(release, issues[0].path),
      };
    }
  },
};

/** Describes only the new default, since the old one equals the user's value, which may be hidden. */
function heldBack({ after }: ChartChange, path: Path, gate: Gate): Shown {
  const fresh = defaultAt(after, path);
  if (fresh === undefined) return say`is no longer among the chart's defaults`;
  if (fresh === null || fresh === '') return say`is left to the templates, which now give another value`;
  return typeof fresh === 'object'
    ? say`has a new default list, which "tfhelm diff" shows`
    : say`now defaults to ${briefDefault(gate, fresh, path)}`;
}
