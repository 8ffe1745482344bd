import { isList, isObject, objectOf, type Json, type JsonObject, type Path } from '../../base/json';

/** Stands in a tree of values for a part that is known only after the apply. */
export const UNKNOWN = '(known after apply)';

/** Stands for a map's entries whose keys are known only after the apply. */
export const UNKNOWN_KEYS: JsonObject = { [UNKNOWN]: UNKNOWN };

/** How deep values may nest. There is a limit because all the code that walks them recurses. */
export const MAX_DEPTH = 100;

export type MutableObject = Record<string, Json>;

/** Sets a key, even `__proto__`. */
export function put(object: MutableObject, key: string, value: Json): void {
  if (key === '__proto__') {
    Object.defineProperty(object, key, { value, enumerable: true, writable: true, configurable: true });
  } else object[key] = value;
}

export function entriesOf(object: JsonObject): [string, Json][] {
  return Object.entries(object) as [string, Json][];
}

export function isEmpty(object: JsonObject): boolean {
  return Object.keys(object).length === 0;
}

export function holdsUnknown(value: Json | undefined): boolean {
  return typeof value === 'object' && value !== null ? Object.values(value).some(holdsUnknown) : value === UNKNOWN;
}

/** Copies values with each scalar replaced. A scalar is removed if `replace` gives `undefined`. */
export function withLeaves(values: JsonObject, replace: (value: Json, path: Path) => Json | undefined): JsonObject {
  const visit = (value: Json, path: Path): Json | undefined => {
    if (isList(value)) {
      return value.map((item, index) => visit(item, [...path, index])).filter(item => item !== undefined);
    }
    if (!isObject(value)) return replace(value, path);
    const entries = entriesOf(value).map(([key, child]) => [key, visit(child, [...path, key])] as const);
    return Object.fromEntries(entries.filter(([, child]) => child !== undefined));
  };
  return objectOf(visit(values, []));
}
