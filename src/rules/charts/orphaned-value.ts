import { valueAt, type Path } from '../../base/json';
import { listShown, say, type Shown } from '../../disclosure/shown';
import type { Rule } from '../rule';
import { argumentThatSets, releasesWithIssues, truncatedDetails } from './value-issues';
import page from '../../../docs/rules/orphaned-value.md';

export const orphanedValue: Rule = {
  meta: {
    id: 'orphaned-value',
    summary: 'The new chart no longer reads a value that you set',
    severities: ['warning'],
    needs: ['plan', 'charts'],
    page,
  },
  *check(analysis) {
    for (const { release, address, change, issues, view, chart } of releasesWithIssues(analysis, 'orphaned')) {
      const describe = (renamedTo: Path | undefined): Shown => {
        if (!renamedTo) return say`has no effect any more; no new path resembles it`;
        const alreadySetHint = valueAt(change.values, renamedTo) === undefined ? say`` : say`, which you already set`;
        return say`has no effect any more; the chart likely reads ${view.path(renamedTo)} instead${alreadySetHint}`;
      };
      const [{ path: firstPath, renamedTo }] = issues;
      const hint = issues.length === 1 && renamedTo ? say`; it is likely ${view.path(renamedTo)} now` : say``;
      yield {
        severity: 'warning',
        address: release.address,
        message: say`${address} sets ${listShown(issues.map(({ path }) => view.path(path)))}, which ${chart} no longer reads${hint}`,
        details: truncatedDetails(issues.map(orphan => say`${view.path(orphan.path)} ${describe(orphan.renamedTo)}`)),
        fix: say`move each value to its new path, as the chart's upgrade notes give it, or remove it`,
        argument: argumentThatSets(analysis, release, firstPath),
      };
    }
  },
};
