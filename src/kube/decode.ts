import { isList, isObject, stringOf, type Json, type JsonObject, type Path, type Step } from '../base/json';
import { reason, refusal, type Refusal, type RefusalReason } from './refusal';
import { elementTypeOf, fieldTypeOf, isListType, isMapType, isStruct } from './types';
import { amountOf } from './quantity';

export interface DecodedObject {
  /**
   * The object as the API server holds it: without nulls, unknown fields, empty lists and empty strings, and with each
   * quantity as a number.
   */
  readonly body: JsonObject;
  /** The fields that do not fit their types. */
  readonly refusals: readonly Refusal[];
  readonly unknownFields: readonly Path[];
}

/** Optional fields for which an empty string differs from an absent value. */
const KEEPS_EMPTY_STRING = new Set([
  'storageClassName',
  'volumeMode',
  'runtimeClassName',
  'ingressClassName',
  'loadBalancerClass',
  'timeZone',
  'mountPropagation',
  'fsGroupChangePolicy',
  'reclaimPolicy',
  'volumeBindingMode',
  'preemptionPolicy',
  'internalTrafficPolicy',
  'ipFamilyPolicy',
  'trafficDistribution',
  'appProtocol',
  'unhealthyPodEvictionPolicy',
  'completionMode',
  'failurePolicy',
  'matchPolicy',
  'procMount',
]);
const TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d([.,]\d+)?(Z|[+-]\d\d:\d\d)$/;

interface ScalarType {
  /** `undefined` for a value that does not fit. */
  readonly read: (value: Json) => Json | undefined;
  readonly requirement: RefusalReason;
}

const scalarType = (fits: (value: Json) => boolean, requirement: RefusalReason): ScalarType => ({
  read: value => (fits(value) ? value : undefined),
  requirement,
});

const WHOLE_NUMBER = scalarType(Number.isInteger, reason`must be a whole number, without quotes`);
const SCALAR_TYPES = new Map<string, ScalarType>([
  ['string', scalarType(value => typeof value === 'string', reason`must be a string`)],
  ['boolean', scalarType(value => typeof value === 'boolean', reason`must be true or false, without quotes`)],
  ['number', scalarType(value => typeof value === 'number', reason`must be a number`)],
  ['int32', WHOLE_NUMBER],
  ['int64', WHOLE_NUMBER],
  [
    'int-or-string',
    scalarType(
      value => typeof value === 'string' || fitsIn(value, 'int32'),
      reason`must be a whole number or a string`,
    ),
  ],
  ['time', scalarType(value => TIME.test(stringOf(value) ?? ''), reason`must be an RFC 3339 time`)],
  ['quantity', { read: amountOf, requirement: reason`must be a quantity, such as 500m, 256Mi or 2G` }],
  ['byte', { read: canonicalBase64, requirement: reason`must be base64` }],
]);

/** Reads an object into its Go type, as the API server of the given minor version does. */
export function decode(body: JsonObject, struct: string, minor: number): DecodedObject {
  const refusals: Refusal[] = [];
  const unknownFields: Path[] = [];
  const path: Step[] = [];

  const decodeStruct = (value: JsonObject, type: string): JsonObject => {
    // A CRD's schema is large and recursive, so it is passed on as it is.
    if (type.endsWith('.CustomResourceValidation')) return { openAPIV3Schema: value['openAPIV3Schema'] ?? undefined };
    const fields: Record<string, Json> = {};
    for (const name in value) {
      const [child, field] = [value[name], fieldTypeOf(type, name)];
      if (child == null) continue;
      if (!field) unknownFields.push([...path, name]);
      if (!field || minor < (field.added ?? 0) || minor >= (field.removed ?? Infinity)) continue;
      const decoded = decodeAt(name, child, field.type);
      const isEmpty =
        decoded === ''
          ? field.type !== 'int-or-string' && !KEEPS_EMPTY_STRING.has(name)
          : (isListType(field.type) || isMapType(field.type)) && Object.keys(decoded ?? {}).length === 0;
      if (decoded !== null && (!isEmpty || field.required)) fields[name] = decoded;
    }
    return fields;
  };

  const decodeAt = (step: Step, value: Json, type: string): Json => {
    path.push(step);
    const decoded = decodeValue(value, type);
    if (decoded === undefined) refusals.push(refusal('type', [...path], requirementOf(type)));
    else if ((type === 'int32' || type === 'int64') && !fitsIn(decoded, type)) {
      refusals.push(refusal('too-large', [...path], 'is too large a number'));
    }
    path.pop();
    return decoded ?? null;
  };

  const decodeValue = (value: Json, type: string): Json | undefined => {
    const scalar = SCALAR_TYPES.get(type);
    if (scalar) return scalar.read(value);
    if (type === 'any') return value;
    const element = (child: Json | undefined, step: Step): Json =>
      decodeAt(step, child ?? zeroOf(elementTypeOf(type)), elementTypeOf(type));
    if (isListType(type)) return isList(value) ? value.map(element) : undefined;
    if (!isObject(value)) return undefined;
    if (!isMapType(type)) return decodeStruct(value, type);
    return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, element(child, key)]));
  };

  return { body: decodeStruct(body, struct), refusals, unknownFields };
}

function requirementOf(type: string): RefusalReason {
  return SCALAR_TYPES.get(type)?.requirement ?? (isListType(type) ? reason`must be a list` : reason`must be a map`);
}

/** Go's zero value, which a null in a list or a map becomes. */
function zeroOf(type: string): Json {
  if (isListType(type)) return [];
  if (isStruct(type)) return {};
  return type === 'string' || type === 'byte' ? '' : 0;
}

function fitsIn(value: Json, type: 'int32' | 'int64'): boolean {
  // The largest int64 rounds up to 2 ** 63 as a double.
  const largest = 2 ** (type === 'int32' ? 31 : 63) - 1;
  return typeof value === 'number' && Number.isInteger(value) && value >= -largest - 1 && value <= largest;
}

/** Go's decoder demands the padding, skips line breaks, and also accepts a list of bytes. */
function canonicalBase64(value: Json): string | undefined {
  if (isList(value) && value.every(item => typeof item === 'number')) return Buffer.from(value).toString('base64');
  const text = stringOf(value)?.replace(/[\r\n]/g, '');
  const isValid = text !== undefined && text.length % 4 === 0 && /^[A-Za-z0-9+/]*={0,2}$/.test(text);
  return isValid ? Buffer.from(text, 'base64').toString('base64') : undefined;
}
