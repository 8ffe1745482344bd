import { cached } from '../../base/collections';
import { childOf, isObject, type Json, type JsonObject } from '../../base/json';
import type { ReleaseState } from '../release';
import { entriesOf, put, type MutableObject } from './tree';

/** What the provider writes into `metadata.values` in place of a `set_sensitive` value. */
export const PROVIDER_MASK = '(sensitive value)';

/** The names of `set_sensitive`, split at every dot as the provider splits them. */
interface NameTree {
  endsName: boolean;
  readonly children: Map<string, NameTree>;
}

/**
 * Masks values as the provider does for `metadata.values`. The provider descends only through maps, and understands
 * neither escapes nor indexes. So it misses some secrets, and for `a[0]` it adds a key of that name.
 */
export function maskSetSensitive(values: JsonObject, state: ReleaseState): JsonObject {
  const visit = (map: JsonObject, names: NameTree): JsonObject => {
    const result = { ...map } as MutableObject;
    for (const [key, innerNames] of names.children) {
      const child = childOf(map, key);
      if (innerNames.endsName) put(result, key, PROVIDER_MASK);
      else if (isObject(child)) put(result, key, visit(child, innerNames));
    }
    return result;
  };
  return visit(values, namesOf(state));
}

/** Undoes the provider's masking: restores the values that the inputs set, and removes the keys that masking added. */
export function unmaskSetSensitive(
  stored: JsonObject,
  state: ReleaseState,
  configuredValues: () => JsonObject,
): JsonObject {
  const visit = (map: JsonObject, names: NameTree, original: Json | undefined): JsonObject => {
    const result: MutableObject = {};
    for (const [key, child] of entriesOf(map)) {
      const innerNames = names.children.get(key);
      const visitedChild = innerNames && isObject(child) ? visit(child, innerNames, childOf(original, key)) : child;
      const restored = innerNames?.endsName && child === PROVIDER_MASK ? childOf(original, key) : visitedChild;
      if (restored !== undefined) put(result, key, restored);
    }
    return result;
  };
  const names = namesOf(state);
  return names.children.size === 0 ? stored : visit(stored, names, configuredValues());
}

function namesOf(state: ReleaseState): NameTree {
  const root: NameTree = { endsName: false, children: new Map() };
  for (const input of state.inputs) {
    if (input.argument !== 'set_sensitive' || input.name === undefined) continue;
    let names = root;
    for (const key of input.name.split('.')) {
      names = cached(names.children, key, () => ({ endsName: false, children: new Map() }));
    }
    names.endsName = true;
  }
  return root;
}
