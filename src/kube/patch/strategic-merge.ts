import { isList, isObject, listOf, objectOf, sameValue, type Json, type JsonObject } from '../../base/json';
import { refusal, RefusalError } from '../refusal';
import {
  DELETE_FROM_LIST,
  DIRECTIVE,
  identityOf,
  inOrderOf,
  isDeletion,
  MAX_STABLY_SORTED,
  positionIn,
  RETAIN_KEYS,
  SET_ORDER,
  strategyAt,
  type PatchStrategy,
} from './strategy';

/** Merging a patch into an `object` applies it. Merging it into another `patch` keeps its nulls and directives. */
type MergeTarget = 'object' | 'patch';

export function strategicMerge(
  target: JsonObject,
  patch: JsonObject,
  strategy: PatchStrategy,
  into: MergeTarget,
): JsonObject {
  const result = new Map(Object.entries(target));
  const retainedKeys = patch[RETAIN_KEYS];
  if (into === 'object' && isList(retainedKeys)) {
    const isDropped = (key: string): boolean =>
      patch[key] !== null && !key.startsWith('$') && !retainedKeys.includes(key);
    if (Object.keys(patch).some(isDropped)) throw new RefusalError(refusal('patch', strategy.path, 'repeats a name'));
    for (const key of result.keys()) if (!retainedKeys.includes(key)) result.delete(key);
  }
  for (const [key, value = null] of Object.entries(patch)) {
    if (key.startsWith(SET_ORDER)) {
      const name = key.slice(SET_ORDER.length);
      const inner = strategyAt(strategy, name, value);
      const list = orderedMerge(result.get(name), patch[name], listOf(value), inner, into);
      if (list) result.set(name, list);
      if (into === 'patch') result.set(key, value);
    } else if (key === RETAIN_KEYS || key.startsWith(DELETE_FROM_LIST)) {
      if (into === 'patch') result.set(key, value);
    } else if (value === null && into === 'object') result.delete(key);
    else if (!Object.hasOwn(patch, SET_ORDER + key)) {
      result.set(
        key,
        mergedValue(result.get(key), value, () => strategyAt(strategy, key, value), into),
      );
    }
  }
  for (const [key, list] of into === 'object' ? result : []) {
    const deleted = patch[DELETE_FROM_LIST + key];
    if (isList(deleted) && isList(list)) {
      result.set(
        key,
        list.filter(item => !deleted.includes(item)),
      );
    }
  }
  return Object.fromEntries(result);
}

function mergedValue(old: Json | undefined, value: Json, getStrategy: () => PatchStrategy, into: MergeTarget): Json {
  if (isObject(old) && isObject(value)) {
    const strategy = getStrategy();
    return strategy.replaces ? value : strategicMerge(old, value, strategy, into);
  }
  if (isList(old) && isList(value)) {
    const strategy = getStrategy();
    return strategy.merges ? mergedList(old, value, strategy, into) : value;
  }
  return into === 'object' ? withoutNullsAndDeletions(value) : value;
}

/** Merges a list for which the patch has a `$setElementOrder` directive. */
function orderedMerge(
  old: Json | undefined,
  patch: Json | undefined,
  order: readonly Json[],
  strategy: PatchStrategy,
  into: MergeTarget,
): Json[] | undefined {
  if (old === undefined && patch === undefined) return undefined;
  const changes = listOf(patch).filter(item => !isDeletion(item));
  if (order.length > 0 && !isSubsequence(changes, order, strategy)) {
    const broken = refusal('patch', strategy.path, 'has items with the same merge key, which breaks the patch');
    throw new RefusalError(order.length > MAX_STABLY_SORTED ? { ...broken, isUnproven: true } : broken);
  }
  const merged =
    old === undefined
      ? changes
      : patch === undefined
        ? listOf(old)
        : mergedList(listOf(old), listOf(patch), strategy, into);
  return reordered(merged, order, listOf(old), strategy);
}

function isSubsequence(items: readonly Json[], order: readonly Json[], strategy: PatchStrategy): boolean {
  const unmatchedIdentities = items.map(item => identityOf(item, strategy));
  for (const item of order) {
    if (sameValue(unmatchedIdentities[0], identityOf(item, strategy))) unmatchedIdentities.shift();
  }
  return unmatchedIdentities.length === 0;
}

function mergedList(old: readonly Json[], patch: readonly Json[], strategy: PatchStrategy, into: MergeTarget): Json[] {
  if (strategy.mergeKey === undefined) return reordered([...new Set([...old, ...patch])], patch, old, strategy);
  const [deletions, changes] = [patch.filter(isDeletion), patch.filter(item => !isDeletion(item))];
  const kept = old.filter(item => positionIn(deletions, item, strategy) < 0);
  const merged = [...kept];
  for (const item of changes) {
    const position = positionIn(merged, item, strategy);
    if (position < 0) merged.push(item);
    else merged[position] = strategicMerge(objectOf(merged[position]), objectOf(item), strategy, into);
  }
  return reordered(merged, changes, kept, strategy);
}

/** Sorts the items that are in `order` by it. Any other item stays ahead of the items that followed it in `old`. */
function reordered(
  items: readonly Json[],
  order: readonly Json[],
  old: readonly Json[],
  strategy: PatchStrategy,
): Json[] {
  const isInOrder = (item: Json): boolean => positionIn(order, item, strategy) >= 0;
  const others = inOrderOf(
    old,
    items.filter(item => !isInOrder(item)),
    strategy,
  );
  const result: Json[] = [];
  for (const item of inOrderOf(order, items.filter(isInOrder), strategy)) {
    const position = positionIn(old, item, strategy);
    const firstAfter = others.findIndex(other => positionIn(old, other, strategy) >= position);
    result.push(...others.splice(0, firstAfter < 0 ? others.length : firstAfter), item);
  }
  return [...result, ...others];
}

function withoutNullsAndDeletions(value: Json): Json {
  if (isList(value)) return value.filter(item => !isDeletion(item)).map(withoutNullsAndDeletions);
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, child]) =>
      child == null || key === DIRECTIVE ? [] : [[key, withoutNullsAndDeletions(child)]],
    ),
  );
}
