import { isList, isObject, startsWith, valueAt, type Json, type JsonObject, type Path } from '../../base/json';
import { mergedValues } from '../../helm/values/merge';
import { entriesOf, isEmpty } from '../../helm/values/tree';
import { plannedValues } from '../../helm/values/values';
import { pathSetBy, sendsWriteOnly, writeOnlyEntries } from '../../helm/values/write-only';
import { mergeOver } from '../values/layers';
import type { RevisionContext } from './revision-context';

/** Whether the apply sends `set_wo` values, or Helm keeps those of an earlier revision whose record was not read. */
export function lacksWriteOnlyValues({ release, cluster }: RevisionContext): boolean {
  const keepsOld = (release.before?.writeOnlyRevision ?? 0) > 0 && plannedValues(release)?.keeps !== undefined;
  return sendsWriteOnly(release) || (keepsOld && !cluster?.deployed);
}

/**
 * Adds the `set_wo` values that Helm holds, in place of those that the apply will send. The objects in Helm's record
 * were rendered with them, so a new render without them would seem to delete whatever they switch on.
 */
export function withStoredWriteOnlyValues(
  values: JsonObject,
  { release, cluster, disclosure }: RevisionContext,
): JsonObject {
  const { before, after } = release;
  if (!cluster || !after || !before?.writeOnlyRevision || !sendsWriteOnly(release)) return values;
  const entries = writeOnlyEntries(disclosure.evaluator, release);
  if (entries?.every(({ name }) => name !== undefined)) {
    const isNamed = (path: Path): boolean => entries.some(entry => startsWith(path, pathSetBy(entry)));
    return mergeOver(valuesWhere(cluster.deployed?.config ?? {}, isNamed), values);
  }
  // If the names of the set_wo entries are not known, their values are the strings that the provider sent and that no
  // other input sets. That cannot be told from a revision that was made by hand, or that reused earlier values.
  const sentByProvider = before.reuseValues ? undefined : cluster.appliedByProvider?.config;
  const otherInputs = [before, after].map(state => mergedValues(state).tree);
  const isUnexplained = (path: Path, value: Json): boolean =>
    typeof value === 'string' && otherInputs.every(tree => valueAt(tree, path) === undefined);
  return mergeOver(valuesWhere(sentByProvider ?? {}, isUnexplained), values);
}

/** The scalars that pass the test `keeps`. Lists are left out, since a `set_wo` entry replaces a list whole. */
function valuesWhere(values: JsonObject, keeps: (path: Path, value: Json) => boolean, parent: Path = []): JsonObject {
  return Object.fromEntries(
    entriesOf(values).flatMap(([key, value]) => {
      const path = [...parent, key];
      const kept = isObject(value) ? valuesWhere(value, keeps, path) : value;
      return (isObject(kept) ? !isEmpty(kept) : !isList(kept) && keeps(path, kept)) ? [[key, kept]] : [];
    }),
  );
}
