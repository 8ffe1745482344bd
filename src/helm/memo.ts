import { cached } from '../base/collections';

/**
 * An object that holds what is computed from it. `perObject` would do, but V8 frees the values of a `WeakMap` late, and
 * the parsed values of many releases are large.
 */
export interface HasCache {
  readonly results: Map<unknown, unknown>;
}

/** Computes a value once per release, or side of one. */
export function perRelease<Owner extends HasCache, Value>(compute: (owner: Owner) => Value): (owner: Owner) => Value {
  return owner => cached(owner.results, compute, () => compute(owner)) as Value;
}
