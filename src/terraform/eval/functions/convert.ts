import { listOf } from '../../../base/json';
import type { Expression } from '../../../hcl/syntax';
import { textOf } from './builtins';
import { elementsOf, inSetOrder, plannedKey, plannedShape, plannedValue } from '../resolve';
import { derived, keyValue, known, listOfValues, lazyCollection, MISSING, select, via, type Value } from '../value';

type Evaluate = (expression: Expression) => Value;

/**
 * Converts a variable's value to its declared type. This is needed because the plan holds `-var` values as text, and
 * leaves out the defaults of `optional()`.
 */
export function convert(value: Value, type: Expression | undefined, evaluate: Evaluate): Value {
  if (value.kind === 'via') return via(value.step, convert(value.value, type, evaluate));
  if (type?.kind === 'name') return value.kind === 'known' ? convertPrimitive(value, type.name) : value;
  if (type?.kind !== 'call') return value;
  const [innerType] = type.arguments;
  const shape = plannedShape(value);
  if (type.name === 'object' && innerType?.kind === 'object' && (shape ?? value.kind === 'attribute')) {
    const types = innerType.entries.map(entry => [plannedKey(evaluate(entry.key)) ?? '', entry.value] as const);
    return lazyCollection(
      new Map(
        types.map(([key, attributeType]) => [key, () => convertAttribute(select(value, key), attributeType, evaluate)]),
      ),
    );
  }
  if (!shape || !['list', 'map', 'set'].includes(type.name)) return value;
  const members = lazyCollection(
    new Map(shape.keys.map(key => [key, () => convert(select(value, key), innerType, evaluate)])),
    shape.list,
    key => keyValue(value, key),
  );
  return type.name === 'set' ? asSet(members) : members;
}

function convertAttribute(given: Value, type: Expression, evaluate: Evaluate): Value {
  if (type.kind !== 'call' || type.name !== 'optional') return convert(given, type, evaluate);
  const [innerType, fallback] = type.arguments;
  const isAbsent = given === MISSING || plannedValue(given) === null;
  return convert(isAbsent ? (fallback ? evaluate(fallback) : known(null)) : given, innerType, evaluate);
}

function convertPrimitive(value: Extract<Value, { kind: 'known' }>, type: string): Value {
  const text = textOf(value.json);
  if (text === undefined) return value;
  if (type === 'bool') return known(text === 'true' || text === '1');
  if (type === 'number') return known(Number(text));
  return type === 'string' ? known(text) : value;
}

export function asSet(list: Value): Value {
  const elements = elementsOf(list);
  return elements
    ? listOfValues(inSetOrder(elements, plannedValue) ?? elements, true)
    : derived([list], { compute: ([json = null]) => plannedValue(asSet(known(listOf(json)))) });
}
