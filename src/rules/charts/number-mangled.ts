import { upgradesOf } from '../../analysis/analysis';
import { uniqueBy } from '../../base/collections';
import {
  findMangledNumbers,
  sharesTextWithAnotherNumber,
  isDistinctive,
  type MangledNumber,
} from '../../chart/compare/mangled-numbers';
import { HIDDEN, listShown, say, type Shown } from '../../disclosure/shown';
import { valuesWithSource } from '../../disclosure/values/source-documents';
import { valuesView } from '../../disclosure/values/view';
import { floatValues } from '../../helm/values/floats';
import { objectLabel, objectReference } from '../objects/wording';
import type { Rule } from '../rule';
import { argumentThatSets, truncatedDetails } from './value-issues';
import page from '../../../docs/rules/number-mangled.md';

/** Go prints `%!d(float64=8)` for a float where it expects an integer. The text is the part in parentheses. */
const isPrintfError = (text: string): boolean => text.startsWith('(');

export const numberMangled: Rule = {
  meta: {
    id: 'number-mangled',
    summary: 'A number reaches an object as other text',
    severities: ['warning'],
    needs: ['plan', 'objects'],
    page,
  },
  *check(analysis) {
    const { gate } = analysis;
    for (const upgrade of upgradesOf(analysis)) {
      const { release } = upgrade;
      const { planned, detailsAt } = valuesWithSource(analysis, release);
      const confirmedByChart = analysis.charts?.get(release)?.mangledNumbers;
      // Without the chart nothing can be confirmed, and a whole number such as 8 is found in too many places.
      const found =
        confirmedByChart ??
        findMangledNumbers(floatValues(planned(), detailsAt), upgrade.after).filter(
          one => isDistinctive(one) || one.text.includes('.'),
        );
      const mangled = uniqueBy(found, ({ number }) => number);
      const [first] = mangled;
      if (!first) continue;
      const view = valuesView(analysis, release);
      const describe = ({ number: { path, value, written }, text, field }: MangledNumber): Shown => {
        const place = say`${upgrade.view.path(field.path)} of ${objectLabel(upgrade, field.object)}`;
        if (view.planned(value, path) === HIDDEN) return say`${view.path(path)} becomes other text in ${place}`;
        const renderedText = isPrintfError(text) ? say`an error text of printf` : gate.name(text);
        return say`${view.path(path)} is ${gate.name(written)}, and becomes ${renderedText} in ${place}`;
      };
      yield {
        severity: 'warning',
        address: release.address,
        object: objectReference(upgrade, first.field.object),
        confidence:
          confirmedByChart || mangled.every(one => isDistinctive(one) && !sharesTextWithAnotherNumber(one, found))
            ? 'certain'
            : 'likely',
        message: say`${gate.address(release.address)} will not get ${listShown(mangled.map(({ number }) => view.path(number.path)))} as written`,
        details: [
          ...truncatedDetails(mangled.map(describe)),
          say`Helm reads every number in values as a float, and prints that`,
        ],
        fix: mangled.some(({ text }) => isPrintfError(text))
          ? say`pass the number with set, which keeps it an integer; quote it instead if the chart wants text`
          : say`quote the number, or use tostring(); if the chart needs a number, pass a whole one with set`,
        argument: argumentThatSets(analysis, release, first.number.path),
      };
    }
  },
};
