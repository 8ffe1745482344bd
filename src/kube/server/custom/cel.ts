import { Environment } from '@marcbachmann/cel-js';
import { compareText, once } from '../../../base/collections';
import { childOf, isList, isObject, listOf, objectOf, stringOf } from '../../../base/json';
import type { Json, JsonObject, Path } from '../../../base/json';
import { refusal, type Refusal } from '../../refusal';
import { mapKeyOf, propertySchema } from './schema';

const RESERVED_WORDS = new Set(
  'true false null in as break const continue else for function if import let loop package namespace return var void while'.split(
    ' ',
  ),
);
const ESCAPES: Readonly<Record<string, string>> = { __: 'underscores', '.': 'dot', '-': 'dash', '/': 'slash' };

const BROKEN_RULE = 'breaks a rule of its CRD';
const BROKEN_TRANSITION = 'cannot change in this way, by a rule of its CRD';

const environment = once(() => new Environment({ unlistedVariablesAreDyn: true, enableOptionalTypes: true }));

/**
 * A refusal for each rule in a schema's `x-kubernetes-validations` that is false. A rule that cannot be evaluated here,
 * such as one that calls Kubernetes's own CEL functions, is skipped.
 */
export function celRefusals(value: Json, old: Json | undefined, schema: JsonObject, path: Path): Refusal[] {
  return listOf(schema['x-kubernetes-validations']).flatMap(validation => {
    const rule = stringOf(childOf(validation, 'rule')) ?? '';
    const isTransition = /\boldSelf\b/.test(rule);
    if (isTransition && (old == null || childOf(validation, 'optionalOldSelf'))) return [];
    // This model sorts sets to compare them, so a rule that indexes a list could get the wrong item.
    if (/\[\d+\]/.test(rule) && hasUnorderedList(schema)) return [];
    if (!isFalse(rule, value, old, schema)) return [];
    return isTransition ? refusal('immutable', path, BROKEN_TRANSITION) : refusal('invalid', path, BROKEN_RULE);
  });
}

export function isCelRefusal({ reason }: Refusal): boolean {
  return reason === BROKEN_RULE || reason === BROKEN_TRANSITION;
}

function isFalse(rule: string, value: Json, old: Json | undefined, schema: JsonObject): boolean {
  try {
    return (
      environment().evaluate(rule, { self: celValue(value, schema), oldSelf: celValue(old ?? null, schema) }) === false
    );
  } catch {
    return false;
  }
}

/** A value as Kubernetes hands it to CEL. It throws for times, durations and bytes, which are not modelled. */
function celValue(value: Json, schema: JsonObject): unknown {
  if (typeof value === 'number') return schema['type'] !== 'number' && Number.isInteger(value) ? BigInt(value) : value;
  if (typeof value === 'string' && /^(date|date-time|duration|byte)$/.test(stringOf(schema['format']) ?? '')) {
    throw new RangeError('a string that CEL sees as another type');
  }
  if (isList(value)) return inComparableOrder(value, schema).map(item => celValue(item, objectOf(schema['items'])));
  if (!isObject(value)) return value;
  const entries = Object.entries(value).flatMap(([name, child]): [string, unknown][] => {
    if (child == null) return [];
    const converted = celValue(child, propertySchema(schema, name) ?? {});
    return (childOf(schema['properties'], name) ? celNames(name) : [name]).map(key => [key, converted]);
  });
  return new Map(entries);
}

/** Sorts a list of type `set` or `map`, since CEL in Kubernetes ignores their order when it compares them. */
function inComparableOrder(items: readonly Json[], schema: JsonObject): readonly Json[] {
  const listType = schema['x-kubernetes-list-type'];
  const keyOf = (item: Json): string => JSON.stringify(listType === 'map' ? mapKeyOf(item, schema) : item);
  return listType === 'map' || listType === 'set' ? items.toSorted((a, b) => compareText(keyOf(a), keyOf(b))) : items;
}

function hasUnorderedList(schema: JsonObject): boolean {
  return /"x-kubernetes-list-type":"(set|map)"/.test(JSON.stringify(schema));
}

/** The names under which a rule can read a property: Kubernetes escapes reserved words and punctuation. */
function celNames(property: string): string[] {
  if (RESERVED_WORDS.has(property)) return [`__${property}__`, property];
  return [property.replace(/__|[-./]/g, symbol => `__${ESCAPES[symbol] ?? ''}__`)];
}
