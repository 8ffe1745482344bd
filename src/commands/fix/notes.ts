import type { Analysis } from '../../analysis/analysis';
import { compareText, groupBy, uniqueBy } from '../../base/collections';
import { listShown, say, type Shown } from '../../disclosure/shown';
import type { RuleResult } from '../../rules/rule';
import { locationOf } from '../report/findings';
import { notCheckedOf } from '../report/not-checked';

/**
 * Notes on the references that must be fixed by hand: one line for each place, with the first address that it affects.
 */
export function unfixedNotes(results: readonly RuleResult[], analysis: Analysis): Shown[] {
  const entries = results.flatMap(({ address, unfixed = [] }) =>
    unfixed.map(({ range, fix }) => ({ address, fix, location: locationOf(range, analysis) })),
  );
  return uniqueBy(entries, ({ location, fix }) =>
    location ? `${location.file}:${location.line}:${location.column}` : fix,
  )
    .sort(
      ({ location: left }, { location: right }) =>
        compareText(left?.file ?? '', right?.file ?? '') || (left?.line ?? 0) - (right?.line ?? 0),
    )
    .map(
      ({ location, address, fix }) =>
        say`${location ? say`${location.file}:${location.line}: ` : say``}${analysis.gate.address(address)}: ${fix}`,
    );
}

/**
 * Notes on what was not checked. They are grouped by reason, because after a first `fix` every edited block disagrees
 * with the old plan.
 */
export function notCheckedNotes(analysis: Analysis): Shown[] {
  const byReason = groupBy(notCheckedOf(analysis), ({ reason, remedy }) => say`${reason}; ${remedy}.`);
  return [...byReason].map(
    ([why, entries]) => say`Not checked: ${listShown(entries.map(({ subject }) => subject))}: ${why}`,
  );
}
