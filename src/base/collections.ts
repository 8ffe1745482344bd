/** Computes a value on first use. */
export function once<Value>(compute: () => Value): () => Value {
  let cell: { readonly value: Value } | undefined;
  return () => (cell ??= { value: compute() }).value;
}

/** Computes a value once per object, and keeps it no longer than the object. */
export function perObject<Key extends object, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const cache = new WeakMap<Key, Value>();
  return key => cached(cache, key, () => compute(key));
}

interface Store<Key, Value> {
  has(key: Key): boolean;
  get(key: Key): Value | undefined;
  set(key: Key, value: Value): unknown;
}

/** Gives the value that is stored under a key, after computing and storing it if the key is new. */
export function cached<Key, Value>(store: Store<Key, Value>, key: Key, compute: () => Value): Value {
  const stored = store.get(key);
  if (stored !== undefined || store.has(key)) return stored as Value;
  const value = compute();
  store.set(key, value);
  return value;
}

export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) cached(groups, keyOf(item), () => []).push(item);
  return groups;
}

/** Keeps the first item that has each key, in the original order. */
export function uniqueBy<Item>(items: Iterable<Item>, keyOf: (item: Item) => unknown): Item[] {
  const firsts = new Map<unknown, Item>();
  for (const item of items) cached(firsts, keyOf(item), () => item);
  return [...firsts.values()];
}

/** Compares by UTF-16 code units, so that the order is the same in every locale. */
export function compareText(left: string, right: string): number {
  return Number(left > right) - Number(left < right);
}

/** Counts the items that pass a test, by binary search. All of them must come before the items that fail it. */
export function countLeading<Item>(sorted: readonly Item[], test: (item: Item) => boolean): number {
  let low = 0;
  for (let high = sorted.length; low < high;) {
    const middle = (low + high) >>> 1;
    if (test(sorted[middle] as Item)) low = middle + 1;
    else high = middle;
  }
  return low;
}
