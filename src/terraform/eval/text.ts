// Text that a template joins from parts.
import { matchesWithGaps } from '../../base/glob';
import type { Json } from '../../base/json';
import { textOf } from './functions/builtins';
import { unwrap, derived, FAILS, type Operation, type Outcome, type Value } from './value';

/** Lets the source's text be compared with the plan's, which may come from a checkout with other line ends. */
export function withUnixLineEnds(text: string): string {
  return text.replaceAll('\r\n', '\n');
}

const JOIN: Operation = { compute: join, withPlaceholders: join, givesNoList: true };

export function joinedText(parts: readonly Value[]): Value {
  return derived(parts, JOIN);
}

/** A `%{for}` directive arrives as a list of its repetitions. */
function join(parts: readonly Json[]): Outcome {
  const texts = parts.flat().map(textOf);
  return texts.includes(undefined) ? FAILS : texts.join('');
}

/** Splits a template into parts: a string for each that `resolve` can compute, and a `Value` for any other. */
export function textPartsOf(value: Value, resolve: (part: Value) => Json | undefined): (string | Value)[] {
  const splitParts = new Set<Value>();
  const split = (part: Value): (string | Value)[] => {
    const text = textOf(resolve(part));
    if (text !== undefined) return [text];
    // Each part is split only once, or locals that each use the previous one twice would take exponential time.
    const subparts = splitParts.has(unwrap(part)) ? undefined : joinedParts(unwrap(part));
    splitParts.add(unwrap(part));
    return subparts?.flatMap(split) ?? [part];
  };
  return split(value);
}

/** Whether joining the parts could give this text, ignoring line ends. A part that is not a string matches anything. */
export function mayJoinTo(parts: readonly (string | Value)[], wanted: string): boolean {
  const text = withUnixLineEnds(wanted);
  const knownFragments = [''];
  for (const part of parts) {
    if (typeof part !== 'string') knownFragments.push('');
    else knownFragments.push(`${knownFragments.pop()}${withUnixLineEnds(part)}`.slice(0, text.length + 1));
  }
  return matchesWithGaps(text, knownFragments);
}

/** If a value is a call of `yamlencode` or `jsonencode`, the argument of that call. */
export function encodedIn(value: Value): Value | undefined {
  const inner = unwrap(value);
  return inner.kind === 'derived' && inner.operation.encodes ? inner.inputs[0] : undefined;
}

/** Whether a value is a template or the result of an encoder, and so is a string even while it is unknown. */
export function isBuiltText(value: Value): boolean {
  const inner = unwrap(value);
  return inner.kind === 'derived' && (inner.operation === JOIN || inner.operation.encodes === true);
}

/** Whether a value is sure to be a non-empty string, whatever its unknown parts turn out to be. */
export function isNonEmptyText(value: Value): boolean {
  return (
    encodedIn(value) !== undefined ||
    joinedParts(unwrap(value))?.some(part => part.kind === 'known' && part.json !== '') === true
  );
}

function joinedParts(value: Value): Value[] | undefined {
  return value.kind === 'derived' && value.operation === JOIN
    ? value.inputs.flatMap(part => (part.kind === 'collection' ? part.keys.map(part.at) : part))
    : undefined;
}
