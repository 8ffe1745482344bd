import type { JsonObject } from '../../base/json';
import type { Refusal } from '../refusal';
import type { DecodedObject } from '../decode';

/** How the API server treats the objects of one kind. */
export interface KindModel {
  /** Checks the types, drops unknown fields and fills in the defaults. */
  decode(body: JsonObject): DecodedObject;
  /** A decoded object as the cluster holds it some time after its creation. */
  stored(body: JsonObject): JsonObject;
  /** Validates a decoded object. `old` is the stored one, `'none'` for a creation, or else `'unknown'`. */
  validate(body: JsonObject, old: JsonObject | 'none' | 'unknown'): Refusal[];
}

/** The faults that the old object does not have too. The server stored the old object, so it tolerates its faults. */
export function newFaults(faults: readonly Refusal[], oldFaults: () => readonly Refusal[]): Refusal[] {
  const keyOf = ({ path, reason }: Refusal): string => JSON.stringify([path, reason]);
  const known = new Set(faults.length > 0 ? oldFaults().map(keyOf) : []);
  return faults.filter(fault => !known.has(keyOf(fault)));
}
