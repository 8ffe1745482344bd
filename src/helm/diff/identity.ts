import { childOf, isObject, valueAt, type Json } from '../../base/json';
import { UNKNOWN } from '../values/tree';

/** Fields that say which item of a list this is, the most specific first. */
const IDENTITY_FIELDS = [
  'name',
  'metadata.name',
  'configMapRef.name',
  'secretRef.name',
  'job_name',
  'jobName',
  'id',
  'uid',
  'alert',
  'record',
  'key',
  'mountPath',
  'devicePath',
  'host',
  'hostname',
  'secretName',
  'path',
  'containerPort',
  'port',
  'topologyKey',
  'target_label',
  'targetLabel',
  'ip',
  'url',
  'username',
].map(field => field.split('.'));

const DISTINGUISHING_FIELDS = [...IDENTITY_FIELDS, ['metadata', 'namespace'], ['kind'], ['protocol'], ['effect']];

/** The path, inside an item, of the field that identifies it. */
export function identityField(item: Json | undefined): readonly string[] | undefined {
  return isObject(item) ? IDENTITY_FIELDS.find(field => fieldOf(item, field) !== undefined) : undefined;
}

/** A key that is equal for two versions of the same list item. `undefined` if the item has no identifying field. */
export function identityOf(item: Json | undefined): string | undefined {
  const field = identityField(item);
  return field && JSON.stringify([field, fieldOf(item, field), field[0] === 'metadata' ? childOf(item, 'kind') : null]);
}

/** A finer key, which tells apart items that have the same `identityOf`, such as two mounts of one volume. */
export function fullIdentityOf(item: Json | undefined): string {
  return JSON.stringify(DISTINGUISHING_FIELDS.map(field => fieldOf(item, field)));
}

function fieldOf(item: Json | undefined, field: readonly string[]): string | number | undefined {
  const value = valueAt(item, field);
  return (typeof value === 'string' && value !== UNKNOWN) || typeof value === 'number' ? value : undefined;
}
