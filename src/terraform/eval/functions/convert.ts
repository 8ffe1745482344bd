// Terraform's type conversions: to a variable's declared type, and to the one type that several values must share.
import { cached, once, perObject } from '../../../base/collections';
import { listOf, type Json, type Step } from '../../../base/json';
import type { Expression } from '../../../hcl/syntax';
import { isTooBranched } from '../branching';
import { keyValue } from '../members';
import { elementsOf, inSetOrder, plannedKey, plannedOutcome, plannedShape, plannedValue } from '../resolve';
import { isBuiltText } from '../text';
import { select, shapeOf } from '../select';
import {
  alternativesOf,
  changedPick,
  derived,
  FAILS,
  known,
  listOfValues,
  lazyMap,
  mapOptions,
  stepsAround,
  unwrap,
  withSteps,
  type Collection,
  type Computation,
  type Value,
} from '../value';
import { booleanOf, textOf } from './builtins';

type Evaluate = (expression: Expression) => Value;
type Conversion = (value: Value) => Value;

/** Converts a variable's value to its declared type, which also fills in the defaults of `optional()`. */
export function convert(value: Value, type: Expression | undefined, evaluate: Evaluate): Value {
  if (type?.kind === 'name') return convertPrimitive(value, type.name);
  if (type?.kind !== 'call') return value;
  const [innerType] = type.arguments;
  const toMemberType: Conversion = member => convert(member, innerType, evaluate);
  return convertOptions(value, option => {
    if (type.name === 'object' && innerType?.kind === 'object') return convertObject(option, innerType, evaluate);
    if (innerType?.kind === 'tuple') {
      return mapMembers(option, (item, key) => convert(item, innerType.items[Number(key)], evaluate));
    }
    const isAny = innerType?.kind === 'name' && innerType.name === 'any';
    const members = isAny
      ? withOneMemberType(option)
      : mapMembers(option, toMemberType, { hasOneMemberType: true, toMemberType });
    return type.name === 'set' && plannedShape(members) ? asSet(members) : asList(members);
  });
}

function convertObject(value: Value, type: Extract<Expression, { kind: 'object' }>, evaluate: Evaluate): Value {
  if (!plannedShape(value) && (value.kind !== 'attribute' || plannedValue(value) === null)) return value;
  const convertAttribute = (member: Value, attributeType: Expression): Value => {
    if (attributeType.kind !== 'call' || attributeType.name !== 'optional') {
      return convert(member, attributeType, evaluate);
    }
    const [innerType, fallback] = attributeType.arguments;
    return convert(
      orDefault(member, () => (fallback ? evaluate(fallback) : known(null))),
      innerType,
      evaluate,
    );
  };
  const attributes = type.entries.map(entry => {
    const key = plannedKey(evaluate(entry.key)) ?? '';
    return [key, () => convertAttribute(select(value, key), entry.value)] as const;
  });
  return { ...lazyMap(new Map(attributes)), isWrittenOut: value.kind === 'collection' && value.isWrittenOut };
}

/** Puts a default in the place of a value that is null or absent. */
export function orDefault(value: Value, fallback: () => Value): Value {
  return mapOptions(value, option => {
    const outcome = plannedOutcome(option);
    return outcome === null || outcome === FAILS ? fallback() : option;
  });
}

const PRIMITIVE_TYPES = new Map<string, (text: string) => Json>([
  ['string', text => text],
  ['number', Number],
  ['bool', text => booleanOf(text) ?? false],
]);

/** A value that is unknown while planning stays as it is, since that shows best where it comes from. */
function convertPrimitive(value: Value, type: string): Value {
  const fromText = PRIMITIVE_TYPES.get(type);
  if (!fromText || (type === 'string' && isBuiltText(value))) return value;
  return convertOptions(value, option => {
    const text = textOf(plannedValue(option));
    if (text === undefined || fromText(text) === plannedValue(option)) return option;
    const compute: Computation = ([json]) => fromText(textOf(json) ?? '');
    return option.kind === 'known'
      ? known(fromText(text))
      : derived([option], { compute, withPlaceholders: ([json]) => json });
  });
}

/** Converts each value that `value` may turn out to be, and keeps the provenance steps around it. */
function convertOptions(value: Value, conversion: Conversion): Value {
  return mapOptions(value, option => {
    const result = conversion(unwrap(option));
    return result === unwrap(option) ? option : withSteps(stepsAround(option), result);
  });
}

function mapMembers(value: Value, change: (member: Value, key: Step) => Value, flags?: Partial<Collection>): Value {
  const shape = plannedShape(value);
  if (!shape) return value;
  const members = new Map<Step, Value>();
  const at = (key: Step): Value => cached(members, key, () => change(select(value, key), key));
  return { keyAt: key => keyValue(value, key), ...shape, kind: 'collection', at, ...flags };
}

/**
 * Makes the conversion to the type that some values share, as the two results of a conditional must. A number or a
 * boolean beside a string becomes a string. Objects or tuples that differ in their keys become maps or lists, so then
 * all of their members share one type: `on ? { port = 80, host = "a" } : {}` has the port `"80"`.
 */
export function conversionToSharedType(computeValues: () => readonly Value[]): Conversion {
  const values = once(computeValues);
  // The peers are all that the values may turn out to be. Each is listed once, or they would multiply at every level.
  const peers = once(() => alternativesOf({ kind: 'choice', deciders: [], options: values() }).map(peer => peer.value));
  const someIsText = once(() => peers().some(peer => isBuiltText(peer) || typeof plannedValue(peer) === 'string'));
  // If all the values are the same one, it needs no converted copy. Nested conditionals would double such copies.
  const collections = once(() => (new Set(values().map(unwrap)).size > 1 ? peers().filter(peer => shapeOf(peer)) : []));
  const keysDiffer = once(
    () => new Set(collections().map(peer => String(plannedShape(peer)?.keys.toSorted()))).size > 1,
  );
  const memberConversion = once(() => conversionToSharedType(() => collections().flatMap(membersOf)));
  const byKey = new Map<Step, Conversion>();
  const conversionAt = (key: Step): Conversion =>
    keysDiffer()
      ? memberConversion()
      : cached(byKey, key, () => conversionToSharedType(() => collections().map(peer => select(peer, key))));
  // A value that is reached in several ways gets one converted copy, so that it stays shared.
  const convertOption = perObject((option: Value): Value => {
    if (option.kind === 'attribute' || !shapeOf(option)) {
      const asText = convertPrimitive(option, 'string');
      return asText !== option && someIsText() ? asText : option;
    }
    if (collections().length < 2) return option;
    const result = mapMembers(
      option,
      (member, key) => conversionAt(key)(member),
      keysDiffer() ? { hasOneMemberType: true, toMemberType: memberConversion() } : undefined,
    );
    return collections().some(peer => shapeOf(peer)?.set) ? asSet(result) : result;
  });
  return function convertValue(value: Value): Value {
    const inner = unwrap(value);
    if (inner.kind !== 'choice' || !isTooBranched(inner)) return convertOptions(value, convertOption);
    // A conversion does not change what is read, so it can wait until an option is picked.
    return withSteps(stepsAround(value), { ...inner, pick: changedPick(inner, convertValue) });
  };
}

function membersOf(collection: Value): Value[] {
  return plannedShape(collection)?.keys.map(key => select(collection, key)) ?? [];
}

/** A tuple as a list, or an object as a map. */
export function withOneMemberType(collection: Value): Value {
  return convertOptions(collection, option => {
    const toMemberType = conversionToSharedType(() => membersOf(option));
    return option.kind === 'attribute'
      ? option
      : mapMembers(option, toMemberType, { hasOneMemberType: true, toMemberType });
  });
}

/** A set as a list. Anything else stays as it is. */
export function asList(value: Value): Value {
  if (!plannedShape(value)?.set) return value;
  return mayShrink(value) ? derived([value], { compute: ([json]) => json }) : typedList(membersOf(value));
}

/** A Terraform list, as opposed to a tuple. */
export function typedList(elements: readonly Value[]): Collection {
  return { ...listOfValues(elements), hasOneMemberType: true };
}

export function asSet(list: Value): Value {
  const elements = elementsOf(list);
  return elements
    ? { ...typedList(inSetOrder(elements, plannedValue) ?? elements), set: true }
    : derived([list], { compute: ([json = null]) => plannedValue(asSet(known(listOf(json)))) });
}

/** Whether a value is a set with an unknown member, which may turn out to equal another member. */
export function mayShrink(value: Value): boolean {
  const members = plannedShape(value)?.set ? membersOf(value) : [];
  return members.length > 1 && members.some(member => plannedValue(member) === undefined && !plannedShape(member));
}
