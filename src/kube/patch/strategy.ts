import { childOf, isList, isObject, type Json, type Path } from '../../base/json';
import { refusal, RefusalError } from '../refusal';
import { elementTypeOf, fieldTypeOf, isListType } from '../types';

export const DIRECTIVE = '$patch';
export const RETAIN_KEYS = '$retainKeys';
export const SET_ORDER = '$setElementOrder/';
export const DELETE_FROM_LIST = '$deleteFromPrimitiveList/';

/** In a longer list, Go's sort leaves items with the same merge key in an order that is not modelled. */
export const MAX_STABLY_SORTED = 12;

/** How a strategic merge patch treats one field of a built-in kind. */
export interface PatchStrategy {
  readonly path: Path;
  /** The Go struct of the field, or for a list, of its items. */
  readonly struct: string;
  readonly mergeKey?: string | undefined;
  /** Whether a list is merged item by item instead of being replaced whole. */
  readonly merges?: boolean;
  /** Whether a map is replaced whole instead of being merged. */
  readonly replaces?: boolean;
  /** Whether keys that the new manifest lacks are dropped, even those that the server set. */
  readonly retainsKeys?: boolean;
}

/** The strategy for a map or a list under `key`. Kubernetes's patch code fails where its types have no such field. */
export function strategyAt(parent: PatchStrategy, key: string, value: Json): PatchStrategy {
  const [field, path] = [fieldTypeOf(parent.struct, key), [...parent.path, key]];
  if (!field) {
    throw new RefusalError(refusal('patch', path, 'is not a field of this kind, so a change to it cannot be patched'));
  }
  if (isList(value) && !isListType(field.type)) throw new RefusalError(refusal('type', path, 'must not be a list'));
  const strategies = field.strategy?.split(',') ?? [];
  return {
    path,
    struct: isList(value) ? elementTypeOf(field.type) : field.type,
    mergeKey: field.mergeKey,
    merges: strategies.includes('merge'),
    replaces: strategies.includes('replace'),
    retainsKeys: strategies.includes('retainKeys'),
  };
}

/** What identifies an item of a merged list: its merge key, or the item itself in a list of scalars. */
export function identityOf(item: Json, { mergeKey, path }: PatchStrategy): Json {
  if (mergeKey === undefined) return item;
  const identity = childOf(item, mergeKey);
  if (isList(identity) || isObject(identity)) {
    throw new RefusalError(
      refusal('patch', [...path, mergeKey], 'is a list or a map in an item, and patches merge by it'),
    );
  }
  if (identity !== undefined) return identity;
  throw new RefusalError(refusal('patch', [...path, mergeKey], 'is missing from an item, and patches merge by it'));
}

export function isDeletion(item: Json): boolean {
  return isObject(item) && item[DIRECTIVE] === 'delete';
}

export function positionIn(list: readonly Json[], item: Json, strategy: PatchStrategy): number {
  const identity = identityOf(item, strategy);
  return list.findIndex(other => identityOf(other, strategy) === identity);
}

/** Sorts items by their positions in `order`, with deletions last. */
export function inOrderOf(order: readonly Json[], items: readonly Json[], strategy: PatchStrategy): Json[] {
  const kept = items.filter(item => !isDeletion(item));
  const positions = new Map(kept.map(item => [item, positionIn(order, item, strategy)]));
  kept.sort((left, right) => (positions.get(left) ?? 0) - (positions.get(right) ?? 0));
  return [...kept, ...items.filter(isDeletion)];
}
