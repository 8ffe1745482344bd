// Selecting from a choice, or converting it, copies its options. Locals that each choose between two such copies of the
// previous one, as `try(previous.a, previous.b, previous)` does, would take exponential time without a limit.
import { perObject } from '../../base/collections';
import { unwrap, type Choice, type Value } from './value';

const MAX_DOUBLINGS = 8;

/**
 * How often a choice doubles: once more than its options do, if two of them tie for the most. So a choice between many
 * plain options doubles once, and so does a long chain of `a ? 1 : b ? 2 : 3`.
 */
const doublingsOf = perObject(({ options }: Choice): number => {
  const [most = 0, secondMost] = [...new Set(options.map(unwrap))]
    .map(option => (option.kind === 'choice' ? doublingsOf(option) : 0))
    .sort((left, right) => right - left);
  return most === secondMost ? most + 1 : most;
});

/** Whether a value is a choice that must be used as a whole, because it has too many options to copy. */
export function isTooBranched(value: Value): boolean {
  const inner = unwrap(value);
  return inner.kind === 'choice' && doublingsOf(inner) > MAX_DOUBLINGS;
}
