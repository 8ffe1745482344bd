import { cached, perObject } from '../../base/collections';
import { valueAt, type Json, type Path, type Step } from '../../base/json';
import { hasMark } from '../plan/marks';
import type { Resource } from '../plan/plan';
import type { Shape } from './schema';
import { known, select, shapeOf, unwrap, type Computation, type Value } from './value';

export type AttributeLookup = (resource: Resource, path: Path) => Json | undefined;

/** The largest value that is computed. Locals that each double a string or a list would otherwise fill the memory. */
const MAX_SIZE = 2 ** 20;

const sizeOfParts = perObject((json: Extract<Json, object>): number =>
  Object.values(json).reduce((sum: number, part) => sum + sizeOf(part), 1),
);

/** Roughly the length of a value as text. A part that is shared counts each time that it appears. */
function sizeOf(json: Json | undefined): number {
  if (typeof json === 'string') return json.length;
  return typeof json === 'object' && json !== null ? sizeOfParts(json) : 1;
}

export function withinSizeLimit(json: Json | undefined): Json | undefined {
  return sizeOf(json) > MAX_SIZE ? undefined : json;
}

/**
 * Makes a function that computes a value's JSON, taking resources' attributes from `lookUp`. The function gives
 * `undefined` if an input is not known, or if a Terraform function is not evaluated.
 */
export function createResolver(lookUp: AttributeLookup): (value: Value) => Json | undefined {
  const results = new WeakMap<Value, Json | undefined>();

  const apply = (inputs: readonly Value[], compute: Computation | undefined): Json | undefined => {
    if (!compute) return undefined;
    const resolved: Json[] = [];
    for (const input of inputs) {
      const json = resolve(input);
      if (json === undefined) return undefined;
      resolved.push(json);
    }
    return withinSizeLimit(compute(resolved));
  };

  const resolve = (wrapped: Value): Json | undefined => {
    const value = unwrap(wrapped);
    switch (value.kind) {
      case 'known':
        return value.json;
      case 'attribute':
        return lookUp(value.resource, value.path);
      case 'derived':
        return value.operation.compute && cached(results, value, () => apply(value.inputs, value.operation.compute));
      case 'choice':
        return cached(results, value, () => apply([...value.deciders, ...value.options], value.compute));
      case 'collection': {
        const { keys, at, list, set } = value;
        const combine: Computation = members => {
          if (list) return (set ? inSetOrder(members, member => member) : undefined) ?? members;
          return Object.fromEntries(keys.map((key, position) => [key, members[position]]));
        };
        return cached(results, value, () => apply(keys.map(at), combine));
      }
      default:
        return undefined;
    }
  };
  return resolve;
}

/**
 * Sorts items and removes duplicates, as Terraform does for a set of strings or numbers. `undefined` for any other set,
 * whose order is not documented.
 */
export function inSetOrder<Item>(
  items: readonly Item[],
  valueOf: (item: Item) => Json | undefined,
): Item[] | undefined {
  const byValue = new Map(items.map(item => [valueOf(item), item]));
  const values = [...byValue.keys()];
  if (values.every(json => typeof json === 'number')) values.sort((left, right) => left - right);
  else if (values.every(json => typeof json === 'string' || typeof json === 'number')) values.sort();
  else return undefined;
  return values.map(json => byValue.get(json) as Item);
}

export function plannedAttribute(resource: Resource, path: Path): Json | undefined {
  return hasMark(resource.unknown, path) ? undefined : valueAt(resource.after, path);
}

/** A value as Terraform knows it while planning. */
export const plannedValue = createResolver(plannedAttribute);

export function plannedKey(value: Value): Step | undefined {
  const json = plannedValue(value);
  return typeof json === 'string' || typeof json === 'number' ? json : undefined;
}

/** The keys of a list or map, where they are known while planning. Unlike `shapeOf`, this computes functions. */
export function plannedShape(value: Value): Shape | undefined {
  const shape = shapeOf(value);
  if (shape) return shape;
  const json = plannedValue(value);
  return json === undefined ? undefined : shapeOf(known(json));
}

/** A list's elements, where its length is known. */
export function elementsOf(value: Value): Value[] | undefined {
  const shape = plannedShape(value);
  return shape?.list ? shape.keys.map(key => select(value, key)) : undefined;
}
