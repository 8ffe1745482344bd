// The keys and members of a collection, also where it is not known which of them it has.
import { perObject } from '../../base/collections';
import type { Step } from '../../base/json';
import { select, shapeOf } from './select';
import {
  derived,
  known,
  marksSensitive,
  stepsAround,
  unknownPartOf,
  unwrap,
  via,
  withSteps,
  type Operation,
  type Value,
} from './value';

/** One key of a map, as a value. The keys of a sensitive map are sensitive too. */
export function keyValue(map: Value, key: Step): Value {
  if (typeof key === 'number') return known(key);
  const inner = unwrap(map);
  const plainKey = (inner.kind === 'collection' ? inner.keyAt?.(key) : undefined) ?? known(key);
  const hasOwnKeys =
    inner.kind === 'collection' || inner.kind === 'known' || (inner.kind === 'choice' && shapeOf(inner));
  const value = hasOwnKeys ? plainKey : via({ kind: 'key', of: inner }, plainKey);
  const steps = stepsAround(map);
  return steps.some(marksSensitive) ? withSteps(steps, value) : value;
}

/** Whether a value is put together from other collections, so that its possible members can be told apart. */
export function isMadeOfCollections(value: Value): boolean {
  const inner = unwrap(value);
  return inner.kind === 'choice' || (inner.kind === 'derived' && inner.operation.passesMembersOn === true);
}

/** Makes a function that gives a choice between all the keys, or all the members, that a collection may have. */
function anyPart(partAt: (collection: Value, key: Step) => Value): (collection: Value) => Value {
  const anyPartOf = perObject((collection: Value): Value => {
    const keys = shapeOf(collection)?.keys;
    const inner = unwrap(collection);
    if (keys && inner.kind !== 'choice') {
      return { kind: 'choice', deciders: [], options: keys.map(key => partAt(collection, key)) };
    }
    if (!isMadeOfCollections(inner)) return unknownPartOf(collection);
    const deciders = inner.kind === 'choice' ? inner.deciders : [];
    const sources = inner.kind === 'choice' ? inner.options : inner.kind === 'derived' ? inner.inputs : [];
    return withSteps(stepsAround(collection), { kind: 'choice', deciders, options: sources.map(anyPartOf) });
  });
  return anyPartOf;
}

export const anyMemberOf = anyPart(select);

/** The key of an iteration over a collection. The members of a set are its keys. */
export const anyKeyOf = anyPart((collection, key) =>
  shapeOf(collection)?.set ? select(collection, key) : keyValue(collection, key),
);

/** A value that is computed as `result`, but whose reads are those of `provenance` and `deciders`. */
export function withProvenanceOf(result: Value, provenance: Value, ...deciders: Value[]): Value {
  return { kind: 'choice', deciders, options: [provenance], pick: () => result };
}

/** For a function whose result holds some of its arguments' members, in an order that is not known. */
export const PASSES_MEMBERS_ON: Operation = {
  passesMembersOn: true,
  select: (result, _, member) => withProvenanceOf(member, anyMemberOf(result)),
};

export const UNKNOWN_LOOP: Operation = { ...PASSES_MEMBERS_ON, mayIgnoreInputs: true };

/** The result of a loop that runs an unknown number of times. A sample is the collection that one run would give. */
export function unknownLoop(samples: readonly Value[], deciders: readonly Value[] = []): Value {
  return derived([{ kind: 'choice', deciders, options: samples }], UNKNOWN_LOOP);
}
