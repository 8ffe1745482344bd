// Text that a template joins from parts.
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

/** Whether a value can give this text, ignoring line ends. A part that `resolve` cannot work out matches anything. */
export function mayEvaluateTo(value: Value, wanted: string, resolve: (part: Value) => Json | undefined): boolean {
  const text = withUnixLineEnds(wanted);
  const knownRuns = [''];
  const seen = new Set<Value>();
  const add = (part: Value): void => {
    const known = textOf(resolve(part));
    // A part is taken apart only once, since locals that each join the last one twice would take exponential time.
    const inner = known === undefined && !seen.has(unwrap(part)) ? partsOf(unwrap(part)) : undefined;
    seen.add(unwrap(part));
    if (inner) inner.forEach(add);
    else if (known === undefined) knownRuns.push('');
    else knownRuns.push(`${knownRuns.pop()}${withUnixLineEnds(known)}`.slice(0, text.length + 1));
  };
  add(value);

  const [first = '', ...middle] = knownRuns;
  const last = middle.pop();
  if (last === undefined) return text === first;
  let position = first.length;
  for (const run of middle) {
    const found = text.indexOf(run, position);
    if (found < 0) return false;
    position = found + run.length;
  }
  return text.startsWith(first) && text.slice(position).endsWith(last);
}

/** The value is a text that is not empty, whatever its unknown parts are. */
export function hasText(value: Value): boolean {
  const inner = unwrap(value);
  if (inner.kind === 'derived' && inner.operation.encodes) return true;
  return partsOf(inner)?.some(part => part.kind === 'known' && part.json !== '') === true;
}

function partsOf(value: Value): Value[] | undefined {
  return value.kind === 'derived' && value.operation === JOIN
    ? value.inputs.flatMap(part => (part.kind === 'collection' ? part.keys.map(part.at) : part))
    : undefined;
}
