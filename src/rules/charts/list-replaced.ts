import { briefDefault, defaultItemName } from '../../disclosure/objects/defaults';
import { listShown, say } from '../../disclosure/shown';
import type { Rule } from '../rule';
import { argumentThatSets, releasesWithIssues } from './value-issues';
import { ENV_AS_MAP } from '../objects/env-advice';
import { sameValue } from '../../base/json';
import page from '../../../docs/rules/list-replaced.md';

const MAX_LISTED_ITEMS = 8;

export const listReplaced: Rule = {
  meta: {
    id: 'list-replaced',
    summary: "Your list hides items of the chart's default list",
    severities: ['warning'],
    needs: ['plan', 'charts'],
    page,
  },
  *check(analysis) {
    const { gate } = analysis;
    for (const { release, address, issues, view, chart } of releasesWithIssues(analysis, 'list', 'text')) {
      for (const issue of issues) {
        const argument = argumentThatSets(analysis, release, issue.path);
        const sharedFields = { severity: 'warning', address: release.address, argument } as const;
        const path = view.path(issue.path);
        const isCopyOfOldDefault = analysis.charts
          ?.get(release)
          ?.valueIssues.some(other => other.kind === 'pinned' && sameValue(other.path, issue.path));
        const adviceForCopy = isCopyOfOldDefault
          ? { fix: say`remove it, since it is only a copy of the old chart's default`, snippet: undefined }
          : {};
        if (issue.kind === 'text') {
          yield {
            ...sharedFields,
            message: say`${address} replaces the text of ${path}, and so hides lines that ${chart} adds to it`,
            details: [
              say`the new default adds ${listShown(
                issue.lines.map(line => briefDefault(gate, line)),
                MAX_LISTED_ITEMS,
              )}`,
            ],
            fix: say`merge the new lines into your text; "tfhelm diff" shows them in place`,
            ...adviceForCopy,
          };
          continue;
        }
        const isEnv = /env/i.test(String(issue.path.at(-1)));
        yield {
          ...sharedFields,
          message: say`${address} replaces the list ${path} of ${chart}, and so hides ${listShown(
            issue.items.map(item => defaultItemName(gate, item)),
            MAX_LISTED_ITEMS,
          )}`,
          details: [
            argument?.[0] === 'values'
              ? say`Helm merges maps, but replaces a list whole`
              : say`Helm replaces a list whole, even when only one index is set`,
          ],
          fix: say`copy the items that you need into your list, or use a value of the chart's that adds to it${isEnv ? say`; in your own chart, make it a map` : say``}`,
          snippet: isEnv ? ENV_AS_MAP : undefined,
          ...adviceForCopy,
        };
      }
    }
  },
};
