import { childOf, childrenOf, isList, isObject, sameValue, valueAt, type Json, type Path } from '../../base/json';
import { encodeJson } from '../../terraform/eval/functions/encoders';
import { hasMark, marksAt, type Marks } from '../../terraform/plan/marks';
import type { Resource } from '../../terraform/plan/plan';

/** An unknown part of a resource, and its old value. */
export interface UnknownLeaf {
  readonly path: Path;
  readonly old: Json | undefined;
}

/** The unknown parts under a path, or `undefined` if a known part changes. */
export function unknownLeavesAt({ before, after, unknown }: Resource, path: Path): UnknownLeaf[] | undefined {
  const leaves: UnknownLeaf[] = [];
  const [planned, marks] = [valueAt(after, path), marksAt(unknown, path)];
  // A data source that is read late has no old value: its known parts are compared with themselves.
  return matches(before === undefined ? planned : valueAt(before, path), planned, marks, path, leaves)
    ? leaves
    : undefined;
}

/** Whether two values are equal if each list that has an unknown member is taken as a set. */
export function sameAsSets(old: Json | undefined, predicted: Json | undefined, marks: Marks): boolean {
  if (hasMark(marks) && isList(old) && isList(predicted)) {
    const [before, after] = [old, predicted].map(list => [...new Set(list.map(encodeJson))].sort());
    return sameValue(before, after);
  }
  if (!isObject(marks) || !isObject(old) || !isObject(predicted)) return sameValue(old, predicted);
  return Object.keys({ ...old, ...predicted }).every(key => sameAsSets(old[key], predicted[key], marks[key]));
}

/** Providers built on the old SDK turn null into an empty value and back. */
function isEmpty(json: Json | undefined): boolean {
  return typeof json === 'object' ? childrenOf(json).length === 0 : !json;
}

/** Whether the known parts of a planned value equal the old value. Adds the unknown parts to `leaves`. */
function matches(
  old: Json | undefined,
  planned: Json | undefined,
  marks: Marks,
  path: Path,
  leaves: UnknownLeaf[],
): boolean {
  if (marks === true) return leaves.push({ path, old: old ?? undefined }) > 0;
  if (old === planned && !hasMark(marks)) return true;
  if (isEmpty(old) && isEmpty(planned) && !hasMark(marks)) {
    return old == null || planned == null || typeof old === typeof planned;
  }
  if (typeof planned !== 'object' || planned === null || typeof old !== 'object' || old === null) return false;
  if (isList(planned)) {
    return isList(old) && old.length === planned.length && listMatches(old, planned, marks, path, leaves);
  }
  const keys = new Set([old, planned, marks].flatMap(json => childrenOf(json).map(([key]) => key)));
  return [...keys].every(key =>
    matches(childOf(old, key), childOf(planned, key), childOf(marks, key), [...path, key], leaves),
  );
}

/** An unknown part changes an element's place in a set, so such lists are matched in any order. */
function listMatches(
  old: readonly Json[],
  planned: readonly Json[],
  marks: Marks,
  path: Path,
  leaves: UnknownLeaf[],
): boolean {
  const attempt = (oldIndex: number, index: number): boolean => {
    const found: UnknownLeaf[] = [];
    const holds = matches(old[oldIndex], planned[index], childOf(marks, index), [...path, index], found);
    if (holds) for (const leaf of found) leaves.push(leaf);
    return holds;
  };
  if (!hasMark(marks)) return planned.every((_, index) => attempt(index, index));
  const free = new Set(old.keys());
  const unknownsLast = [...planned.keys()].sort(
    (left, right) => Number(childOf(marks, left) === true) - Number(childOf(marks, right) === true),
  );
  return unknownsLast.every(index => {
    if (free.has(index) && attempt(index, index)) return free.delete(index);
    for (const oldIndex of free) if (attempt(oldIndex, index)) return free.delete(oldIndex);
    return false;
  });
}
