import { startsWith, valueAt, type Json, type JsonObject, type Path } from '../../base/json';
import { isFirstPlanAfterProvider2, type Release } from '../../helm/release';
import { mergedValues } from '../../helm/values/merge';
import { plannedValues } from '../../helm/values/values';
import { pathSetBy, sendsWriteOnly, writeOnlyEntries } from '../../helm/values/write-only';
import { settingsOf } from '../compare/chart-change';
import { treeWith } from '../values/layers';
import type { RevisionContext } from './revision-context';

/** Whether the old revision may have been given `set_wo` values. */
export function mayHoldWriteOnlyValues(release: Release): boolean {
  return (release.before?.writeOnlyRevision ?? 0) > 0 && !isFirstPlanAfterProvider2(release);
}

/** Whether the apply sends `set_wo` values, or Helm keeps those of an earlier revision whose record was not read. */
export function lacksWriteOnlyValues({ release, cluster }: RevisionContext): boolean {
  const keepsOldValues = mayHoldWriteOnlyValues(release) && plannedValues(release)?.whyLiveValuesStay !== undefined;
  return sendsWriteOnly(release) || (keepsOldValues && !cluster?.deployed);
}

/** The old values that `set_wo` sends again. A new render without them would seem to delete what they switch on. */
export interface ResentValues {
  /** These stand in for the `set_wo` values in the new render. */
  readonly certain: JsonObject;
  /** These may be sent again, or be dropped. Only the names in `set_wo` would tell. */
  readonly possible: JsonObject;
}

export function resentValues(
  { release, cluster, disclosure }: RevisionContext,
  oldValues: JsonObject,
  newValues: JsonObject,
): ResentValues {
  const { before } = release;
  if (!before || !sendsWriteOnly(release)) return { certain: {}, possible: {} };
  const entries = writeOnlyEntries(disclosure.evaluator, release);
  if (entries?.every(({ name }) => name !== undefined)) {
    const isNamed = (path: Path): boolean => entries.some(entry => startsWith(path, pathSetBy(entry)));
    return { certain: valuesWhere(oldValues, isNamed), possible: {} };
  }
  // A string that the provider sent, and that no input sets, came from set_wo. This does not hold for a revision
  // that was made by hand, or that reused earlier values.
  const sentByProvider = before.reuseValues ? undefined : cluster?.appliedByProvider?.config;
  const isOldInput = (path: Path): boolean => valueAt(mergedValues(before).tree, path) !== undefined;
  const isDropped = (path: Path): boolean => valueAt(newValues, path) === undefined;
  const certain = valuesWhere(
    sentByProvider ?? {},
    (path, value) => typeof value === 'string' && isDropped(path) && !isOldInput(path),
  );
  const mayBeResent = (path: Path, value: Json): boolean =>
    // This plan may move a secret from another input to set_wo.
    isOldInput(path)
      ? typeof value === 'string'
      : mayHoldWriteOnlyValues(release) && valueAt(sentByProvider ?? oldValues, path) !== undefined;
  const possible = valuesWhere(
    oldValues,
    (path, value) => isDropped(path) && valueAt(certain, path) === undefined && mayBeResent(path, value),
  );
  return { certain, possible };
}

/** The scalars and lists that pass a test. */
function valuesWhere(values: JsonObject, test: (path: Path, value: Json) => boolean): JsonObject {
  return treeWith(settingsOf(values).filter(([path, value]) => test(path, value)));
}
