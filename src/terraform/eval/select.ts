// A value's keys, and selection by key, without computing any function.
import { cached, perObject } from '../../base/collections';
import { childOf, childrenOf, isList, isObject, sameValue, valueAt, type Json, type Step } from '../../base/json';
import { isMarked, marksAt } from '../plan/marks';
import { isTooBranched } from './branching';
import type { Shape } from './schema';
import {
  FAILS,
  known,
  marksSensitive,
  MISSING,
  unwrap,
  via,
  withChangedOptions,
  type Choice,
  type Computation,
  type Value,
} from './value';

/** Cached, since every instance of a block asks for the shape of its `for_each` map. */
const shapeOfContainer = perObject((json: Extract<Json, object>): Shape => ({
  list: isList(json),
  keys: childrenOf(json).map(([key]) => key),
}));

function shapeOfJson(json: Json | undefined): Shape | undefined {
  return isList(json) || isObject(json) ? shapeOfContainer(json) : undefined;
}

/** A choice has the keys that all of its options have, if they agree. */
const shapeOfChoice = perObject((choice: Choice): Shape | undefined => {
  if (isTooBranched(choice)) return undefined;
  const [first, ...others] = choice.options.map(option => (hasLiteralKeys(option) ? shapeOf(option) : undefined));
  const hasSameKeys = (shape: Shape | undefined): boolean =>
    shape?.list === first?.list && !shape?.set && sameValue(shape?.keys.toSorted(), first?.keys.toSorted());
  return first?.keys.length && [first, ...others].every(hasSameKeys)
    ? { list: first.list, keys: first.keys }
    : undefined;
});

/** Whether no key of a value can hold a secret, so that its keys need no provenance. */
function hasLiteralKeys(value: Value): boolean {
  if (value.kind === 'via') return !marksSensitive(value.step) && hasLiteralKeys(value.value);
  if (value.kind === 'attribute') return value.path.length === 0;
  return value.kind !== 'collection' || value.keys.every(key => (value.keyAt?.(key)?.kind ?? 'known') === 'known');
}

export function shapeOf(value: Value): Shape | undefined {
  const inner = unwrap(value);
  if (inner.kind === 'collection') return inner;
  if (inner.kind === 'known') return shapeOfJson(inner.json);
  if (inner.kind === 'choice') return shapeOfChoice(inner);
  if (inner.kind !== 'attribute') return undefined;
  const { resource, path, fixedShape } = inner;
  const providerShape = fixedShape?.(resource, path);
  if (providerShape || isMarked(resource.unknown, path)) return providerShape;
  const afterShape = shapeOfJson(valueAt(resource.after, path));
  if (!afterShape || afterShape.list) return afterShape;
  return {
    list: false,
    keys: [...new Set([...afterShape.keys, ...(shapeOfJson(marksAt(resource.unknown, path))?.keys ?? [])])],
  };
}

const selectionCache = perObject<Value, Map<Step, Value>>(() => new Map());

/** Evaluates `value[key]`. */
export function select(value: Value, key: Step): Value {
  // Only these kinds recurse into values that may be shared, so only they are worth caching.
  const isWorthCaching =
    value.kind === 'via' || value.kind === 'choice' || value.kind === 'opaque' || value.kind === 'derived';
  return isWorthCaching
    ? cached(selectionCache(value), key, () => selectUncached(value, key))
    : selectUncached(value, key);
}

function selectUncached(value: Value, key: Step): Value {
  switch (value.kind) {
    case 'missing':
    case 'untraced':
      return value;
    case 'via':
      return via(value.step, select(value.value, key));
    case 'known': {
      const json = memberOf(value.json, key);
      return json === undefined ? MISSING : known(json);
    }
    case 'collection':
      return value.at(keyFor(value.list, key));
    case 'attribute':
      return selectAttribute(value, key);
    case 'choice':
      return isTooBranched(value)
        ? computedMember(value, key)
        : withChangedOptions(value, option => select(option, key));
    case 'derived': {
      const member = computedMember(value, key);
      return value.operation.select?.(value, key, member) ?? member;
    }
    case 'opaque':
      // The expression may be just one of its references, so the key is selected from each input that has it.
      return {
        kind: 'opaque',
        inputs: value.inputs.map(input => (hasKey(input, key) ? select(input, key) : input)),
        partial: value.partial || value.inputs.length > 1,
      };
  }
}

/** `result[key]` for a function's result. It can be computed only once the whole result can. */
export function computedMember(result: Value, key: Step): Value {
  const compute: Computation = ([json]) => {
    const member = memberOf(json, key);
    return member === undefined ? FAILS : member;
  };
  return { kind: 'derived', inputs: [result], operation: { compute, withPlaceholders: compute }, partial: true };
}

function selectAttribute(value: Extract<Value, { kind: 'attribute' }>, step: Step): Value {
  const { resource, path, fixedShape } = value;
  // Terraform has checked the name of a top-level attribute.
  if (path.length === 0) return { ...value, path: [step] };
  const shape = shapeOf(value);
  const isNull = !shape && valueAt(resource.after, path) === null && !isMarked(resource.unknown, path);
  if (isNull && !resource.standIn) return MISSING;
  const key = shape ? keyFor(shape.list, step) : step;
  // A stand-in lacks the keys that the provider would add.
  const hasAllKeys = shape !== undefined && (!resource.standIn || shape.list || fixedShape?.(resource, path));
  return hasAllKeys && !shape.keys.includes(key) ? MISSING : { ...value, path: [...path, key] };
}

function hasKey(value: Value, key: Step): boolean {
  const inner = unwrap(value);
  if (inner.kind === 'collection' || inner.kind === 'known') return select(inner, key) !== MISSING;
  if (inner.kind !== 'attribute') return inner.kind === 'opaque';
  return shapeOf(inner)?.keys.includes(key) ?? valueAt(inner.resource.before, [...inner.path, key]) !== undefined;
}

function memberOf(json: Json | undefined, key: Step): Json | undefined {
  return childOf(json, keyFor(isList(json), key));
}

/** Terraform takes `"0"` as an index of a list, and `0` as a key of a map. */
function keyFor(list: boolean, key: Step): Step {
  return list ? Number(key) : String(key);
}
