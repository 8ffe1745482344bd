import { compareText } from '../../base/collections';
import { childOf, isList, isObject, sameValue, type Json, type JsonObject, type Path } from '../../base/json';
import { UNKNOWN } from '../values/tree';
import { pairItems } from './pairing';

/** One difference between two trees. Nothing is masked. */
export interface Difference {
  readonly kind: 'added' | 'removed' | 'changed' | 'moved' | 'unknown';
  /** The path in the new tree. For a removed list item, the last step is the item's index in the old list. */
  readonly path: Path;
  /** The path of the same place in the old tree. Absent if the old tree had nothing there. */
  readonly oldPath?: Path;
  readonly before?: Json;
  readonly after?: Json;
}

/**
 * The differences between two trees, in the order of keys and new indexes. List items are paired by identity or
 * content, so an item that only shifts does not count as changed. An item that both moves and changes is listed twice.
 */
export function diffTrees(before: Json | undefined, after: Json | undefined): Difference[] {
  const found: Difference[] = [];
  compare(before, after, [], [], found);
  return found;
}

function compare(
  before: Json | undefined,
  after: Json | undefined,
  oldPath: Path,
  path: Path,
  found: Difference[],
): void {
  if (isObject(before) && isObject(after)) compareMaps(before, after, oldPath, path, found);
  else if (isList(before) && isList(after)) compareLists(before, after, oldPath, path, found);
  else if (before === after) return;
  else if (before === undefined) found.push({ kind: after === UNKNOWN ? 'unknown' : 'added', path, after });
  else if (after === undefined) found.push({ kind: 'removed', path, oldPath, before });
  else found.push({ kind: after === UNKNOWN ? 'unknown' : 'changed', path, oldPath, before, after });
}

function compareMaps(before: JsonObject, after: JsonObject, oldPath: Path, path: Path, found: Difference[]): void {
  const keys = [
    ...Object.keys(before).filter(key => !sameValue(before[key], childOf(after, key))),
    ...Object.keys(after).filter(key => !Object.hasOwn(before, key)),
  ];
  for (const key of keys.sort(compareText)) {
    compare(childOf(before, key), childOf(after, key), [...oldPath, key], [...path, key], found);
  }
}

function compareLists(
  before: readonly Json[],
  after: readonly Json[],
  oldPath: Path,
  path: Path,
  found: Difference[],
): void {
  const { partners, unmovedIndexes } = pairItems(before, after);
  const pairedOldIndexes = new Set(partners);
  let nextOldIndex = 0;
  const removeUpTo = (end: number): void => {
    for (; nextOldIndex < end; nextOldIndex++) {
      if (!pairedOldIndexes.has(nextOldIndex)) {
        compare(before[nextOldIndex], undefined, [...oldPath, nextOldIndex], [...path, nextOldIndex], found);
      }
    }
  };
  for (const [index, item] of after.entries()) {
    const partner = partners[index];
    if (partner === undefined) {
      while (nextOldIndex < before.length && !pairedOldIndexes.has(nextOldIndex)) removeUpTo(nextOldIndex + 1);
      compare(undefined, item, oldPath, [...path, index], found);
      continue;
    }
    if (unmovedIndexes.has(index)) removeUpTo(partner + 1);
    else found.push({ kind: 'moved', path: [...path, index], oldPath: [...oldPath, partner] });
    if (!sameValue(before[partner], item)) {
      compare(before[partner], item, [...oldPath, partner], [...path, index], found);
    }
  }
  removeUpTo(before.length);
}

/** Whether a difference removes a key of a map that lies in no list. */
export function isKeyRemoved({ kind, path }: Difference): boolean {
  return kind === 'removed' && path.every(step => typeof step === 'string');
}
