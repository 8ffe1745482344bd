import { childOf, isObject, objectOf, sameValue, type Json, type JsonObject } from '../../base/json';

/** The JSON merge patch (RFC 7386) that turns one object into another. */
export function jsonMergePatch(from: JsonObject, to: JsonObject): JsonObject {
  const patch = new Map<string, Json | undefined>();
  for (const [key, value] of Object.entries(to)) {
    const old = childOf(from, key);
    if (sameValue(old, value)) continue;
    patch.set(key, isObject(old) && isObject(value) ? jsonMergePatch(old, value) : value);
  }
  for (const key of Object.keys(from)) if (!Object.hasOwn(to, key)) patch.set(key, null);
  return Object.fromEntries(patch);
}

export function applyJsonMergePatch(target: JsonObject, patch: JsonObject): JsonObject {
  const result = new Map(Object.entries(target));
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) result.delete(key);
    else result.set(key, isObject(value) ? applyJsonMergePatch(objectOf(result.get(key)), value) : value);
  }
  return Object.fromEntries(result);
}
