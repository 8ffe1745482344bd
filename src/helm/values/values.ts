import {
  childOf,
  isObject,
  nestsDeeperThan,
  parseJson,
  stringOf,
  valueAt,
  type JsonObject,
  type Path,
} from '../../base/json';
import { unmaskSetSensitive } from './mask-set-sensitive';
import type { Input } from '../inputs';
import { perRelease } from '../memo';
import { mergedValues, withWriteOnly, type MergedValues, type RefusedInput } from './merge';
import { isApplied, type Release, type ReleaseState } from '../release';
import { entriesOf, isEmpty, MAX_DEPTH, put, type MutableObject } from './tree';
import { sendsWriteOnly, writeOnlyListEntries } from './write-only';

/** The user-supplied values that Helm holds now. Nothing is masked. */
export interface LiveValues {
  readonly tree: JsonObject;
  /** The provider stored no `metadata.values`, as with `set_wo`, so `tree` is computed from the old inputs. */
  readonly isFromOldInputs: boolean;
}

/**
 * The user-supplied values that Helm will hold after the apply. Nothing is masked. `set_wo` entries are left out,
 * except those with a list index, since they replace lists that other inputs set.
 */
export interface PlannedValues {
  /** Holds `UNKNOWN` where a `set` value is unknown. */
  readonly tree: JsonObject;
  /**
   * Why Helm keeps the live values, if it does. `untouched`: no upgrade runs. `reused`: `reuse_values` is on.
   * `carried-over`: the new values are empty.
   */
  readonly whyLiveValuesStay: 'untouched' | 'reused' | 'carried-over' | undefined;
  /** Inputs with unknown keys. They may add anything, and override what comes before them. */
  readonly opaque: readonly Input[];
  /** If any input is refused, the apply fails and the tree is incomplete. */
  readonly refusals: readonly RefusedInput[];
  /** The input that set the value at a path. `undefined` if it comes from the live release or from `set_wo`. */
  inputAt(path: Path): Input | undefined;
}

/**
 * Whether the provider stored no values, as it does when `set_wo_revision` is set. A state that was upgraded from
 * provider 2 has a revision too, but keeps its values until a refresh.
 */
export function withholdsValues(state: ReleaseState): boolean {
  return state.writeOnlyRevision > 0 && childOf(state.metadata, 'values') === '{}';
}

/** `metadata.values` as the provider stored it, with its masks. `undefined` if absent, withheld or unreadable. */
export const storedValues = perRelease((state: ReleaseState): JsonObject | undefined => {
  const text = stringOf(childOf(state.metadata, 'values'));
  const values = text === undefined || withholdsValues(state) ? undefined : parseJson(text);
  if (values === null) return {};
  return isObject(values) && !nestsDeeperThan(values, MAX_DEPTH) ? values : undefined;
});

/** The values that Helm held when the state was read. A masked `set_sensitive` value is assumed to be as configured. */
export const valuesInHelm = perRelease((state: ReleaseState): LiveValues => {
  const stored = storedValues(state);
  const configuredValues = (): JsonObject => mergedValues(state).tree;
  return stored
    ? { tree: unmaskSetSensitive(stored, state, configuredValues), isFromOldInputs: false }
    : { tree: configuredValues(), isFromOldInputs: true };
});

/** `undefined` for a release that the plan creates. */
export function liveValues({ before }: Release): LiveValues | undefined {
  return before && valuesInHelm(before);
}

/** `undefined` for a release that the plan deletes or forgets. */
export const plannedValues = perRelease((release: Release): PlannedValues | undefined =>
  plannedValuesFrom(release, mergedValues),
);

/** What Helm makes of the merged new inputs, which are computed only if an install or an upgrade runs. */
export function plannedValuesFrom(
  release: Release,
  mergeNewInputs: (after: ReleaseState) => MergedValues,
): PlannedValues | undefined {
  const { before, after, resource } = release;
  if (!after) return undefined;
  if (before && !isApplied(release) && resource.action !== 'other') {
    return {
      tree: valuesInHelm(before).tree,
      whyLiveValuesStay: 'untouched',
      opaque: [],
      refusals: [],
      inputAt: () => undefined,
    };
  }
  const merged = withWriteOnly(mergeNewInputs(after), writeOnlyListEntries(release));
  if (!before || resource.action !== 'update' || after.resetValues) return { ...merged, whyLiveValuesStay: undefined };
  if (after.reuseValues) {
    const tree = mergeOverOld(merged.tree, valuesInHelm(before).tree);
    return {
      ...merged,
      tree,
      whyLiveValuesStay: 'reused',
      inputAt: path => (valueAt(merged.tree, path) === undefined ? undefined : merged.inputAt(path)),
    };
  }
  const sendsNothing =
    isEmpty(merged.tree) && merged.opaque.length === 0 && merged.refusals.length === 0 && !sendsWriteOnly(release);
  return sendsNothing
    ? { ...merged, tree: valuesInHelm(before).tree, whyLiveValuesStay: 'carried-over' }
    : { ...merged, whyLiveValuesStay: undefined };
}

/** Merges new values over old ones, as `reuse_values` does. A null removes an old key, and is kept if there is none. */
function mergeOverOld(newValues: JsonObject, oldValues: JsonObject): JsonObject {
  const result: MutableObject = {};
  for (const [key, oldValue] of entriesOf(oldValues)) if (!Object.hasOwn(newValues, key)) put(result, key, oldValue);
  for (const [key, value] of entriesOf(newValues)) {
    const oldValue = childOf(oldValues, key);
    if (value === null && oldValue !== undefined) continue;
    put(result, key, isObject(value) && isObject(oldValue) ? mergeOverOld(value, oldValue) : value);
  }
  return result;
}
