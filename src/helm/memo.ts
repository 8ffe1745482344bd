import { cached } from '../base/collections';

/**
 * An object that caches the results that are computed from it. `perObject` is not used for these, because V8 frees the
 * values of a `WeakMap` late, and the parsed values of many releases are large.
 */
export interface HasCache {
  readonly results: Map<unknown, unknown>;
}

/** Computes a value once per `Release` or `ReleaseState`. */
export function perRelease<Owner extends HasCache, Value>(compute: (owner: Owner) => Value): (owner: Owner) => Value {
  return owner => cached(owner.results, compute, () => compute(owner)) as Value;
}
