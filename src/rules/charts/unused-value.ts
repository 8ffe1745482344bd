import type { Analysis } from '../../analysis/analysis';
import { leavesOf, startsWith, valueAt, type Path } from '../../base/json';
import { HIDDEN, listShown, say, type Shown } from '../../disclosure/shown';
import { valuesWithSource } from '../../disclosure/values/source-documents';
import type { Release } from '../../helm/release';
import { setMistakeOf } from '../../helm/values/set-mistakes';
import type { Rule } from '../rule';
import { argumentThatSets, truncatedDetails, releasesWithIssues } from './value-issues';
import page from '../../../docs/rules/unused-value.md';

export const unusedValue: Rule = {
  meta: {
    id: 'unused-value',
    summary: 'A key that nothing in the chart reads',
    severities: ['warning'],
    needs: ['plan', 'charts'],
    page,
  },
  *check(analysis) {
    for (const { release, address, issues, view, chart } of releasesWithIssues(analysis, 'unused')) {
      const refusal = analysis.charts?.get(release)?.refusal;
      const refusedPaths = refusal?.cause === 'schema' ? refusal.paths : [];
      const unused = issues.filter(
        ({ path }) => isMeantForChart(analysis, release, path) && !refusedPaths.some(other => startsWith(path, other)),
      );
      const [first] = unused;
      if (!first) continue;
      // To name a key that resembles a hidden one would give the hidden one away.
      const nearestKeyOf = ({ path, nearest }: typeof first): Shown | undefined =>
        nearest && !view.steps(path).includes(HIDDEN) ? view.path(nearest) : undefined;
      const hint = unused.length === 1 ? nearestKeyOf(first) : undefined;
      const details = unused.map(issue => {
        const nearest = nearestKeyOf(issue);
        return say`${view.path(issue.path)}: ${nearest ? say`the nearest key that is read is ${nearest}` : say`no key that is read resembles it`}`;
      });
      yield {
        severity: 'warning',
        address: release.address,
        message: say`${address} sets ${listShown(unused.map(({ path }) => view.path(path)))}, which nothing in ${chart} reads${hint ? say`; did you mean ${hint}?` : say``}`,
        details: [
          ...(unused.length > 1 ? truncatedDetails(details) : []),
          say`Helm ignores such a key, and says nothing`,
        ],
        fix: say`correct each key, or remove it`,
        argument: argumentThatSets(analysis, release, first.path),
      };
    }
  },
};

/** False for a key that Helm only keeps from the live release, that a YAML alias uses, or that set-syntax reports. */
function isMeantForChart(analysis: Analysis, release: Release, path: Path): boolean {
  const values = valuesWithSource(analysis, release);
  const planned = values.planned();
  const leaves = leavesOf(valueAt(planned?.tree, path), path).map(([leaf]) => leaf);
  const settings = (leaves.length > 0 ? leaves : [path]).flatMap(leaf => {
    const input = planned?.inputAt(leaf);
    return input ? { leaf, input } : [];
  });
  const isAliasedOrSetMistake = ({ leaf, input }: (typeof settings)[number]): boolean =>
    input.argument === 'values'
      ? (values.detailsAt(leaf)?.aliasedPaths ?? []).some(anchor => startsWith(leaf, anchor))
      : setMistakeOf(input) !== undefined;
  return settings.length > 0 && !settings.some(isAliasedOrSetMistake);
}
