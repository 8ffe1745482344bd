import type * as JsonDiff from 'json-diff';
import { isList, isObject, leavesOf, type Json } from '../../base/json';

interface HasValue {
  readonly value: Json;
}
type Fields = Record<string, Json>;

/** json-diff compares every item with every other, so it is not used for more than this many pairs of fields. */
const MAX_FIELD_PAIRS = 20_000;

/** Pairs the items that were removed at one place of a list with the added items that are edits of them, in order. */
export function editedPairs<Item extends HasValue>(removed: readonly Item[], added: readonly Item[]): [Item, Item][] {
  const fields = new Map([...removed, ...added].map(item => [item, fieldsOf(item.value)]));
  const sizeOf = (items: readonly Item[]): number =>
    items.reduce((sum, item) => sum + 1 + Object.keys(fields.get(item) ?? {}).length, 0);
  const bothHoldCollections = [removed, added].every(items =>
    items.some(({ value }) => isObject(value) || isList(value)),
  );
  const worthSearching =
    bothHoldCollections && removed.length + added.length > 2 && sizeOf(removed) * sizeOf(added) <= MAX_FIELD_PAIRS;
  const candidates = worthSearching ? pairByStructure(removed, added, fields) : pairByPosition(removed, added);
  return candidates.filter(([oldItem, newItem]) =>
    Object.keys(fields.get(oldItem) ?? {}).some(path => fields.get(newItem)?.[path] !== undefined),
  );
}

function pairByPosition<Item>(removed: readonly Item[], added: readonly Item[]): [Item, Item][] {
  return removed.length === added.length ? removed.map((oldItem, position) => [oldItem, added[position] as Item]) : [];
}

function pairByStructure<Item>(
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
  if (!script) return pairByPosition(removed, added);
  const pairs: [Item, Item][] = [];
  let [oldPosition, newPosition] = [0, 0];
  for (const [operation] of script) {
    const oldItem = operation === '+' ? undefined : removed[oldPosition++];
    const newItem = operation === '-' ? undefined : added[newPosition++];
    if (oldItem && newItem) pairs.push([oldItem, newItem]);
  }
  return pairs;
}

/** Flattens an item into its scalars by path, since json-diff is slow on nested lists and misreads `__proto__`. */
function fieldsOf(value: Json): Fields {
  return Object.fromEntries(leavesOf(value).map(([path, leaf]) => [JSON.stringify(path), leaf]));
}
