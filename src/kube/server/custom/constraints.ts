import { childOf, isList, isObject, listOf, objectOf, sameValue, stringOf } from '../../../base/json';
import type { Json, JsonObject, Path } from '../../../base/json';
import { reason, refusal, type Refusal, type RefusalReason } from '../../refusal';
import { celRefusals } from './cel';
import { mapKeyOf, oldItemOf, propertySchema } from './schema';

const TYPES = new Map<unknown, readonly [(value: Json) => boolean, RefusalReason]>([
  ['string', [value => typeof value === 'string', reason`must be a string`]],
  ['boolean', [value => typeof value === 'boolean', reason`must be true or false, without quotes`]],
  ['integer', [Number.isInteger, reason`must be a whole number, without quotes`]],
  ['number', [value => typeof value === 'number', reason`must be a number`]],
  ['array', [isList, reason`must be a list`]],
  ['object', [isObject, reason`must be a map`]],
]);

/**
 * Validates a pruned value against a CRD's schema and CEL rules. Like the server, this skips the fields that an update
 * leaves unchanged.
 */
export function schemaRefusals(value: Json, old: Json | undefined, schema: JsonObject, path: Path): Refusal[] {
  if (sameValue(value, old) || (value === null && schema['nullable'])) return [];
  const [hasType, requirement] = TYPES.get(schema['type']) ?? [];
  if (requirement && !hasType?.(value)) return [refusal('type', path, requirement)];
  if (schema['x-kubernetes-int-or-string'] && typeof value !== 'string' && !Number.isInteger(value)) {
    return [refusal('type', path, 'must be a whole number or a string')];
  }
  const refusals = [
    ...brokenConstraints(value, schema).map(broken => refusal('invalid', path, broken)),
    ...(isObject(value) ? propertyRefusals(value, old, schema, path) : []),
    ...(isList(value) ? itemRefusals(value, old, schema, path) : []),
    ...listOf(schema['allOf']).flatMap(part => schemaRefusals(value, undefined, objectOf(part), path)),
  ];
  return refusals.length > 0 ? refusals : celRefusals(value, old, schema, path);
}

function propertyRefusals(value: JsonObject, old: Json | undefined, schema: JsonObject, path: Path): Refusal[] {
  const missingNames = listOf(schema['required']).flatMap(name =>
    typeof name === 'string' && childOf(value, name) === undefined ? name : [],
  );
  return [
    ...missingNames.map(name => refusal('invalid', [...path, name], 'is required')),
    ...Object.entries(value).flatMap(([name, child]) => {
      const childSchema = propertySchema(schema, name);
      return childSchema && child !== undefined
        ? schemaRefusals(child, childOf(old, name), childSchema, [...path, name])
        : [];
    }),
  ];
}

function itemRefusals(items: readonly Json[], old: Json | undefined, schema: JsonObject, path: Path): Refusal[] {
  const listType = schema['x-kubernetes-list-type'];
  const seen = new Set<string>();
  return items.flatMap((item, index) => {
    if (listType === 'set' || listType === 'map') {
      const key = JSON.stringify(listType === 'map' ? mapKeyOf(item, schema) : item);
      if (seen.has(key)) return [refusal('invalid', [...path, index], 'repeats an earlier item')];
      seen.add(key);
    }
    return schemaRefusals(item, oldItemOf(item, old, schema), objectOf(schema['items']), [...path, index]);
  });
}

function brokenConstraints(value: Json, schema: JsonObject): RefusalReason[] {
  const mayMatch = (part: Json): boolean => schemaRefusals(value, undefined, objectOf(part), []).length === 0;
  // The model does not check `format`, so it cannot be sure that a value has a form which names one.
  const surelyMatches = (part: Json): boolean => mayMatch(part) && !JSON.stringify(part).includes('"format":"');
  const [anyOf, oneOf] = [listOf(schema['anyOf']), listOf(schema['oneOf'])];
  const allowed = listOf(schema['enum']);
  const pattern = typeof value === 'string' ? compileGoPattern(stringOf(schema['pattern'])) : undefined;
  const tests: [isBroken: unknown, RefusalReason][] = [
    [allowed.length > 0 && !allowed.some(one => sameValue(one, value)), reason`is not a value that the CRD allows`],
    [typeof value === 'string' && pattern?.test(value) === false, reason`does not match the CRD's pattern`],
    [anyOf.length > 0 && !anyOf.some(mayMatch), reason`has none of the forms that the CRD allows`],
    [
      oneOf.length > 0 && (!oneOf.some(mayMatch) || oneOf.filter(surelyMatches).length > 1),
      reason`must have exactly one of the forms that the CRD allows`,
    ],
    [isObject(schema['not']) && surelyMatches(schema['not']), reason`has a form that the CRD forbids`],
  ];
  return [...tests.flatMap(([isBroken, text]) => (isBroken ? text : [])), ...brokenBounds(value, schema)];
}

function brokenBounds(value: Json, schema: JsonObject): RefusalReason[] {
  if (typeof value === 'number') {
    const [min, max] = [Number(schema['minimum'] ?? -Infinity), Number(schema['maximum'] ?? Infinity)];
    if (schema['exclusiveMinimum'] && value <= min) return [reason`must be more than ${min}`];
    if (schema['exclusiveMaximum'] && value >= max) return [reason`must be less than ${max}`];
    return value < min ? [reason`must be at least ${min}`] : value > max ? [reason`must be at most ${max}`] : [];
  }
  if (value === null || typeof value === 'boolean') return [];
  const [keyword, size] =
    typeof value === 'string'
      ? ['Length', Array.from(value).length]
      : [isList(value) ? 'Items' : 'Properties', Object.keys(value).length];
  const [min, max] = [Number(schema[`min${keyword}`] ?? 0), Number(schema[`max${keyword}`] ?? Infinity)];
  if (size < min) return [reason`must have a length of at least ${min}`];
  return size > max ? [reason`must have a length of at most ${max}`] : [];
}

/**
 * Compiles a Go pattern, or gives `undefined` if it has syntax that only Go knows. The `u` flag makes JavaScript reject
 * such syntax instead of misreading it.
 */
function compileGoPattern(pattern: string | undefined): RegExp | undefined {
  if (pattern === undefined) return undefined;
  const source = pattern
    .replace(/^\(\?i\)/, '')
    .replace(/\\([^a-zA-Z0-9])/g, (_, symbol: string) => `\\u{${symbol.charCodeAt(0).toString(16)}}`);
  try {
    return new RegExp(source, pattern.startsWith('(?i)') ? 'iu' : 'u');
  } catch {
    return undefined;
  }
}
