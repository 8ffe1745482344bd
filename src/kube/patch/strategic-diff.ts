import { compareText, groupBy } from '../../base/collections';
import { childOf, isList, isObject, objectOf, sameValue, type Json, type JsonObject } from '../../base/json';
import { fieldTypeOf } from '../types';
import {
  DELETE_FROM_LIST,
  DIRECTIVE,
  identityOf,
  inOrderOf,
  RETAIN_KEYS,
  SET_ORDER,
  strategyAt,
  type PatchStrategy,
} from './strategy';

/** A three-way patch takes its deletions from the old manifest, and its changes from the live object. */
type DiffPart = 'deletions' | 'changes';

type PatchEntry = [key: string, value: Json];

/** One half of a three-way strategic merge patch. */
export function strategicDiff(from: JsonObject, to: JsonObject, strategy: PatchStrategy, part: DiffPart): JsonObject {
  const removed = Object.keys(from).filter(key => !Object.hasOwn(to, key));
  const entries = Object.entries(to).flatMap(([key, value = null]): PatchEntry[] => {
    const old = childOf(from, key);
    if (!fieldTypeOf(strategy.struct, key) && sameValue(old, value)) return [];
    const replacement: PatchEntry[] = part === 'changes' ? [[key, value]] : [];
    if (isObject(old) && isObject(value)) {
      const inner = strategyAt(strategy, key, value);
      if (inner.replaces) return replacement;
      const patch = strategicDiff(old, value, inner, part);
      return Object.keys(patch).length > 0 ? [[key, patch]] : [];
    }
    if (isList(old) && isList(value)) {
      const inner = strategyAt(strategy, key, value);
      if (inner.merges && old.length > 0) return listDiff(key, old, value, inner, part);
    }
    return sameValue(old, value) ? [] : replacement;
  });
  if (part === 'deletions') entries.push(...removed.map((key): PatchEntry => [key, null]));
  const retained = strategy.retainsKeys ? Object.keys(to).filter(key => to[key] !== null) : [];
  if (retained.length > 0 && (entries.length > 0 || removed.some(key => from[key] !== null))) {
    entries.push([RETAIN_KEYS, retained.sort(compareText)]);
  }
  return Object.fromEntries(entries);
}

function listDiff(
  key: string,
  from: readonly Json[],
  to: readonly Json[],
  strategy: PatchStrategy,
  part: DiffPart,
): PatchEntry[] {
  const { mergeKey } = strategy;
  const keyOnly = (item: Json): Json => (mergeKey === undefined ? item : { [mergeKey]: identityOf(item, strategy) });
  const [changed, deleted]: [Json[], Json[]] = [[], []];
  for (const [old, item] of pairedByMergeKey(from, to, strategy)) {
    if (old === undefined) {
      if (part === 'changes' && item !== undefined) changed.push(item);
    } else if (item === undefined) {
      if (part === 'deletions') deleted.push(keyOnly(old));
    } else if (isObject(old) && isObject(item)) {
      const patch = strategicDiff(old, item, strategy, part);
      if (Object.keys(patch).length > 0) changed.push({ ...patch, ...objectOf(keyOnly(item)) });
    }
  }
  const order = to.map(keyOnly);
  const items = inOrderOf(to, changed, strategy);
  const isReordered = part === 'changes' && !sameValue(from.map(keyOnly), order);
  const lists: [string, Json[]][] = [
    [SET_ORDER + key, items.length + deleted.length > 0 || isReordered ? order : []],
    [key, mergeKey ? [...items, ...deleted.map(item => ({ ...objectOf(item), [DIRECTIVE]: 'delete' }))] : items],
    [DELETE_FROM_LIST + key, mergeKey ? [] : [...new Set(deleted)]],
  ];
  return lists.filter(([, list]) => list.length > 0);
}

/**
 * Pairs the items of two lists by merge key, in sorted order. Kubernetes's sort reverses items that share a key, so
 * those are paired starting from the last.
 */
function pairedByMergeKey(
  from: readonly Json[],
  to: readonly Json[],
  strategy: PatchStrategy,
): [Json | undefined, Json | undefined][] {
  const identityText = (item: Json): string => {
    const identity = identityOf(item, strategy);
    return typeof identity === 'string' ? identity : JSON.stringify(identity);
  };
  const [oldGroups, newGroups] = [groupBy(from.toReversed(), identityText), groupBy(to.toReversed(), identityText)];
  return [...new Set([...oldGroups.keys(), ...newGroups.keys()])].sort(compareText).flatMap(identity => {
    const [left, right] = [oldGroups.get(identity) ?? [], newGroups.get(identity) ?? []];
    const length = Math.max(left.length, right.length);
    return Array.from({ length }, (_, index): [Json | undefined, Json | undefined] => [left[index], right[index]]);
  });
}
