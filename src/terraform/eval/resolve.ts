import { cached, compareText, perObject } from '../../base/collections';
import { childrenOf, isList, valueAt, type Json, type Path, type Step } from '../../base/json';
import { hasMark } from '../plan/marks';
import type { Resource } from '../plan/plan';
import type { Shape } from './schema';
import { select, shapeOf } from './select';
import { FAILS, isFromReference, known, MISSING, unwrap, type Computation, type Outcome, type Value } from './value';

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

/** The JSON of an outcome. `undefined` if it is a failure, or too large. */
export function jsonOf(outcome: Outcome): Json | undefined {
  return outcome === FAILS || sizeOf(outcome) > MAX_SIZE ? undefined : outcome;
}

/**
 * Makes a function that computes a value's JSON, taking resources' attributes from `lookUp`. The function gives
 * `undefined` if an input is not known, if a Terraform function is not evaluated, or if evaluation fails.
 */
export function createResolver(lookUp: AttributeLookup): (value: Value) => Json | undefined {
  return ignoringFailure(createOutcomeResolver(lookUp));
}

function ignoringFailure(outcomeOf: (value: Value) => Outcome): (value: Value) => Json | undefined {
  return value => {
    const outcome = outcomeOf(value);
    return outcome === FAILS ? undefined : outcome;
  };
}

function createOutcomeResolver(lookUp: AttributeLookup): (value: Value) => Outcome {
  const outcomes = new WeakMap<Value, Outcome>();

  const apply = (inputs: readonly Value[], compute: Computation | undefined): Outcome => {
    if (inputs.includes(MISSING)) return FAILS;
    if (!compute) return undefined;
    const resolvedInputs: Json[] = [];
    for (const input of inputs) {
      const outcome = outcomeOf(input);
      if (outcome === undefined || outcome === FAILS) return outcome;
      resolvedInputs.push(outcome);
    }
    const outcome = compute(resolvedInputs);
    return outcome === FAILS ? outcome : jsonOf(outcome);
  };

  const outcomeOf = (wrappedValue: Value): Outcome => {
    const value = unwrap(wrappedValue);
    switch (value.kind) {
      case 'missing':
        return FAILS;
      case 'known':
        return value.json;
      case 'attribute':
        return lookUp(value.resource, value.path);
      case 'derived':
        return value.operation.compute && cached(outcomes, value, () => apply(value.inputs, value.operation.compute));
      case 'choice':
        return cached(outcomes, value, () => {
          const option = value.pick?.(outcomeOf);
          return option && outcomeOf(option);
        });
      case 'collection': {
        const { keys, at, list, set } = value;
        const combine: Computation = members => {
          if (list) return (set ? inSetOrder(members, member => member) : undefined) ?? members;
          return Object.fromEntries(keys.map((key, position) => [key, members[position]]));
        };
        const outcome = cached(outcomes, value, () => apply(keys.map(at), combine));
        // Terraform has already evaluated what a reference names, so a member that fails here is merely unknown.
        return outcome === FAILS && isFromReference(wrappedValue) ? undefined : outcome;
      }
      default:
        return undefined;
    }
  };
  return outcomeOf;
}

/** Sorts items and removes duplicates, as Terraform does for a set. `undefined` unless all of them are known. */
export function inSetOrder<Item>(
  items: readonly Item[],
  valueOf: (item: Item) => Json | undefined,
): Item[] | undefined {
  const values = items.map(valueOf);
  if (values.includes(undefined)) return undefined;
  const keys = values.map(json => (typeof json === 'object' ? setOrderText(json) : String(json)));
  const compare = values.every(json => typeof json === 'number') ? compareNumbers : compareText;
  return [...new Map(items.map((item, position) => [keys[position] ?? '', item]))]
    .sort(([left], [right]) => compare(left, right))
    .map(([, item]) => item);
}

function compareNumbers(left: string, right: string): number {
  return Number(left) - Number(right);
}

/** Terraform orders a set of collections by a text like this one, which it also uses to hash them. */
function setOrderText(json: Json | undefined): string {
  if (json === null) return '~';
  if (typeof json !== 'object') return typeof json === 'boolean' ? (json ? 'T' : 'F') : JSON.stringify(json);
  const entries = isList(json)
    ? childrenOf(json)
    : Object.entries(json).sort(([left], [right]) => compareText(left, right));
  return `[${entries.map(([key, member]) => `${key}:${setOrderText(member)};`).join('')}~`;
}

export function plannedAttribute(resource: Resource, path: Path): Json | undefined {
  return hasMark(resource.unknown, path) ? undefined : valueAt(resource.after, path);
}

/** A value as Terraform knows it while planning. */
export const plannedOutcome = createOutcomeResolver(plannedAttribute);
export const plannedValue = ignoringFailure(plannedOutcome);

export function plannedKey(value: Value): Step | undefined {
  const json = plannedValue(value);
  return typeof json === 'boolean' ? String(json) : typeof json === 'object' ? undefined : json;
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
