// Text that a template joins from parts.
import { matchesWithGaps } from '../../base/glob';
import type { Json } from '../../base/json';
import { textOf } from './functions/builtins';
import { unwrap, derived, type Operation, type Value } from './value';

/** For comparing the source's text with the plan's, which may come from a checkout with other line ends. */
export function withUnixLineEnds(text: string): string {
  return text.replaceAll('\r\n', '\n');
}

const JOIN: Operation = { compute: join, copy: join };

export function joinedText(parts: readonly Value[]): Value {
  return derived(parts, JOIN);
}

/** A `%{for}` directive arrives as a list of its repetitions. */
function join(parts: readonly Json[]): string | undefined {
  const texts = parts.flat().map(textOf);
  return texts.includes(undefined) ? undefined : texts.join('');
}

/** A value as text: each part that `resolve` works out is a string, and any other stays a value. */
export function textPartsOf(value: Value, resolve: (part: Value) => Json | undefined): (string | Value)[] {
  const seen = new Set<Value>();
  const split = (part: Value): (string | Value)[] => {
    const text = textOf(resolve(part));
    if (text !== undefined) return [text];
    // A part is taken apart only once, since locals that each join the last one twice would take exponential time.
    const inner = seen.has(unwrap(part)) ? undefined : partsOf(unwrap(part));
    seen.add(unwrap(part));
    return inner?.flatMap(split) ?? [part];
  };
  return split(value);
}

/** Whether the parts can make up this text, ignoring line ends. A part that is not a string matches anything. */
export function mayMakeUp(parts: readonly (string | Value)[], wanted: string): boolean {
  const text = withUnixLineEnds(wanted);
  const knownRuns = [''];
  for (const part of parts) {
    if (typeof part !== 'string') knownRuns.push('');
    else knownRuns.push(`${knownRuns.pop()}${withUnixLineEnds(part)}`.slice(0, text.length + 1));
  }
  return matchesWithGaps(text, knownRuns);
}

/** What a call of `yamlencode` or `jsonencode` is given. */
export function encodedIn(value: Value): Value | undefined {
  const inner = unwrap(value);
  return inner.kind === 'derived' && inner.operation.encodes ? inner.inputs[0] : undefined;
}

/** The value is a text that is not empty, whatever its unknown parts are. */
export function hasText(value: Value): boolean {
  return (
    encodedIn(value) !== undefined ||
    partsOf(unwrap(value))?.some(part => part.kind === 'known' && part.json !== '') === true
  );
}

function partsOf(value: Value): Value[] | undefined {
  return value.kind === 'derived' && value.operation === JOIN
    ? value.inputs.flatMap(part => (part.kind === 'collection' ? part.keys.map(part.at) : part))
    : undefined;
}
