export type Json = null | boolean | number | string | readonly Json[] | JsonObject;
export interface JsonObject {
  readonly [key: string]: Json | undefined;
}

/** A key of an object or an index of a list. */
export type Step = string | number;
export type Path = readonly Step[];

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export const isList: (value: unknown) => value is readonly Json[] = Array.isArray;

export function objectOf(value: Json | undefined): JsonObject {
  return isObject(value) ? value : {};
}

export function listOf(value: Json | undefined): readonly Json[] {
  return isList(value) ? value : [];
}

export function stringOf(value: Json | undefined): string | undefined {
  return typeof value === 'string' ? value : undefined;
}

/** The member at a key or an index. Inherited keys are ignored, so `__proto__` and `constructor` are not special. */
export function childOf(value: Json | undefined, step: Step): Json | undefined {
  if (typeof value !== 'object' || value === null) return undefined;
  if (isList(value)) return typeof step === 'number' ? value[step] : undefined;
  return Object.hasOwn(value, step) ? value[step] : undefined;
}

export function valueAt(value: Json | undefined, path: Path): Json | undefined {
  return path.reduce(childOf, value);
}

export function childrenOf(value: Json | undefined): [Step, Json | undefined][] {
  if (isList(value)) return [...value.entries()];
  return isObject(value) ? Object.entries(value) : [];
}

/** Every scalar under a value, with its path. */
export function leavesOf(value: Json | undefined, path: Path = [], found: [Path, Json][] = []): [Path, Json][] {
  if (typeof value === 'object' && value !== null) {
    for (const [step, child] of childrenOf(value)) leavesOf(child, [...path, step], found);
  } else if (value !== undefined) found.push([path, value]);
  return found;
}

/** Deep equality, in which the order of keys does not count. */
export function sameValue(left: Json | undefined, right: Json | undefined): boolean {
  if (left === right) return true;
  if (isList(left)) {
    return isList(right) && left.length === right.length && left.every((item, index) => sameValue(item, right[index]));
  }
  if (!isObject(left) || !isObject(right)) return false;
  let unmatchedKeyCount = Object.keys(right).length;
  for (const key in left) {
    const value = left[key];
    if (value !== right[key] && !sameValue(value, childOf(right, key))) return false;
    unmatchedKeyCount--;
  }
  return unmatchedKeyCount === 0;
}

export function nestsDeeperThan(value: Json | undefined, depth: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  if (depth === 0) return true;
  for (const child of isList(value) ? value : Object.values(value)) {
    if (typeof child === 'object' && nestsDeeperThan(child, depth - 1)) return true;
  }
  return false;
}

export function startsWith(path: Path, prefix: Path): boolean {
  return prefix.length <= path.length && prefix.every((step, position) => step === path[position]);
}

/** `undefined` for text that is not JSON: the parser's own message would quote the text. */
export function parseJson(text: string): Json | undefined {
  try {
    return JSON.parse(text) as Json;
  } catch {
    return undefined;
  }
}

/** Escapes `<`, `>`, `&` and the Unicode line separators in JSON text, as Go does, and so Terraform and Helm. */
export function withGoEscapes(json: string): string {
  return json.replace(/[<>&\u2028\u2029]/g, character => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}
