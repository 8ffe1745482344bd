import type * as JsonDiff from 'json-diff';
import { isList, isObject, leavesOf, type Json } from '../../base/json';

interface HasValue {
  readonly value: Json;
}
type Fields = Record<string, Json>;

/** json-diff compares every item with every other, so it is not used for more than this many pairs of fields. */
const MAX_WORK = 20_000;

/** Pairs the items that were removed at one place of a list with the added items that are edits of them, in order. */
export function editedPairs<Item extends HasValue>(removed: readonly Item[], added: readonly Item[]): [Item, Item][] {
  const fields = new Map([...removed, ...added].map(item => [item, fieldsOf(item.value)]));
  const sizeOf = (items: readonly Item[]): number =>
    items.reduce((sum, item) => sum + 1 + Object.keys(fields.get(item) ?? {}).length, 0);
  const structured = [removed, added].every(items => items.some(({ value }) => isObject(value) || isList(value)));
  const worthSearching = structured && removed.length + added.length > 2 && sizeOf(removed) * sizeOf(added) <= MAX_WORK;
  const candidates = worthSearching ? byStructure(removed, added, fields) : byPlace(removed, added);
  return candidates.filter(([old, fresh]) =>
    Object.keys(fields.get(old) ?? {}).some(path => fields.get(fresh)?.[path] !== undefined),
  );
}

function byPlace<Item>(removed: readonly Item[], added: readonly Item[]): [Item, Item][] {
  return removed.length === added.length ? removed.map((old, position) => [old, added[position] as Item]) : [];
}

function byStructure<Item>(
  removed: readonly Item[],
  added: readonly Item[],
  fields: ReadonlyMap<Item, Fields>,
): [Item, Item][] {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- Few diffs get here, and loading it would slow every start.
  const { diff } = require('json-diff') as typeof JsonDiff;
  const script = diff(
    removed.map(item => fields.get(item)),
    added.map(item => fields.get(item)),
  ) as [' ' | '~' | '-' | '+'][] | undefined;
  if (!script) return byPlace(removed, added);
  const pairs: [Item, Item][] = [];
  let [oldAt, newAt] = [0, 0];
  for (const [operation] of script) {
    const old = operation === '+' ? undefined : removed[oldAt++];
    const fresh = operation === '-' ? undefined : added[newAt++];
    if (old && fresh) pairs.push([old, fresh]);
  }
  return pairs;
}

/** Flattens an item into its scalars by path, since json-diff is slow on nested lists and misreads `__proto__`. */
function fieldsOf(value: Json): Fields {
  return Object.fromEntries(leavesOf(value).map(([path, leaf]) => [JSON.stringify(path), leaf]));
}
