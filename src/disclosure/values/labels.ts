import { type Input, type SetEntry } from '../../helm/inputs';
import type { RefusedInput } from '../../helm/values/merge';
import { formatPath } from '../../terraform/plan/address';
import { type Gate, withSecretsMasked } from '../gate';
import { HIDDEN, say, word, type Shown, quoteShown } from '../shown';
import { escapeDottedKey } from '../../helm/values/set-mistakes';

/** Such as `values[1]` or `set "image.tag"`. Entries go by name, since provider 2 does not keep their written order. */
export function inputLabel(input: Input, gate: Gate): Shown {
  if (input.argument === 'values' || input.name === undefined) return formatPath(input.path) as Shown;
  const name = gate.showsEntryName(input) ? `"${withSecretsMasked(gate, input.name)}"` : HIDDEN;
  return `${input.argument} ${name}` as Shown;
}

/** The name of an entry as HCL, with the dots of an annotation's or a label's key escaped. */
export function escapedName(entry: SetEntry, gate: Gate): Shown {
  return quoteShown(
    gate.showsEntryName(entry) ? (escapeDottedKey(withSecretsMasked(gate, entry.name ?? '')) as Shown) : HIDDEN,
  );
}

/** Says where and why Helm refuses an input, without quoting the input. */
export function refusalText({ input, problem, position }: RefusedInput, gate: Gate): Shown {
  const place = position ? say` at line ${position.line}, column ${position.column}` : say``;
  return say`${inputLabel(input, gate)}${place}: ${word(problem)}`;
}
