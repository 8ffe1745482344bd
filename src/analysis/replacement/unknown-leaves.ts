import { childOf, childrenOf, isList, isObject, sameValue, valueAt, type Json, type Path } from '../../base/json';
import { encodeJson } from '../../terraform/eval/functions/encoders';
import { hasMark, marksAt, type Marks } from '../../terraform/plan/marks';
import type { Resource } from '../../terraform/plan/plan';

/** An unknown part of a resource, and its old value. */
export interface UnknownLeaf {
  readonly path: Path;
  readonly old: Json | undefined;
}

/** The unknown parts of a value. `undefined` if a known part changes too. */
type UnknownLeaves = UnknownLeaf[] | undefined;

export function unknownLeavesAt({ before, after, unknown }: Resource, path: Path): UnknownLeaves {
  const planned = valueAt(after, path);
  // A data source that is read late has no old value: its known parts are compared with themselves.
  return leavesIn(before === undefined ? planned : valueAt(before, path), planned, marksAt(unknown, path), path);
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

function leavesIn(old: Json | undefined, planned: Json | undefined, marks: Marks, path: Path): UnknownLeaves {
  if (marks === true) return [{ path, old: old ?? undefined }];
  const bothEmpty =
    isEmpty(old) && isEmpty(planned) && (old == null || planned == null || typeof old === typeof planned);
  if (!hasMark(marks) && (old === planned || bothEmpty)) return [];
  if (isList(planned)) return isList(old) ? leavesInList(old, planned, marks, path) : undefined;
  if (!isObject(planned) || !isObject(old)) return undefined;
  const keys = new Set([old, planned, marks].flatMap(json => childrenOf(json).map(([key]) => key)));
  const parts = [...keys].map(key =>
    leavesIn(childOf(old, key), childOf(planned, key), childOf(marks, key), [...path, key]),
  );
  return parts.every(part => part !== undefined) ? parts.flat() : undefined;
}

/** An unknown part can change an element's place in a set, so a list with unknown parts is matched in any order. */
function leavesInList(old: readonly Json[], planned: readonly Json[], marks: Marks, path: Path): UnknownLeaves {
  const leaves: UnknownLeaf[][] = [];
  const unpairedOldIndexes = new Set(old.keys());
  const tryPair = (oldIndex: number, index: number): boolean => {
    const found =
      unpairedOldIndexes.has(oldIndex) &&
      leavesIn(old[oldIndex], planned[index], childOf(marks, index), [...path, index]);
    if (found) leaves.push(found);
    return !!found && unpairedOldIndexes.delete(oldIndex);
  };
  const unknownRank = (index: number): number => Number(childOf(marks, index) === true);
  const indexesWithUnknownsLast = [...planned.keys()].sort((left, right) => unknownRank(left) - unknownRank(right));
  const findsPartner = (index: number): boolean =>
    tryPair(index, index) || (hasMark(marks) && [...unpairedOldIndexes].some(oldIndex => tryPair(oldIndex, index)));
  return old.length === planned.length && indexesWithUnknownsLast.every(findsPartner) ? leaves.flat() : undefined;
}
