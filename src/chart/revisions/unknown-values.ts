// What a render gets in place of the values that are known only after the apply.
import {
  isList,
  leavesOf,
  objectOf,
  sameValue,
  startsWith,
  valueAt,
  type Json,
  type JsonObject,
  type Path,
  type Step,
} from '../../base/json';
import { valuesWithSource } from '../../disclosure/values/source-documents';
import { entriesOf, holdsUnknown, UNKNOWN, withLeaves } from '../../helm/values/tree';
import type { ChartWithValues } from '../load/chart';
import { defaultsOf } from '../values/coalesce';
import { UNKNOWN_TEXT } from './render-inputs';
import type { RevisionContext } from './revision-context';

/** The inputs of a render that are known only after the apply. */
export interface UnknownValues {
  readonly paths: readonly Path[];
  /** Those that the chart has refused once, and for which the old revision has no value to try instead. */
  readonly guessedPaths: readonly Path[];
  /** An unknown that may change any field: the keys of an input, the namespace, or what `reuse_values` keeps. */
  readonly affectingAllFields: 'keys' | 'namespace' | 'reused-values' | undefined;
}

export function unknownPathsIn(values: JsonObject): Path[] {
  return leavesOf(values).flatMap(([path, value]) => (value === UNKNOWN ? [path] : []));
}

/**
 * Gives each unknown value something that a chart will take: its earlier value unless that is text, or else text.
 * At `refusedPaths`, where the chart may have refused that text, it gives the earlier text too.
 */
export function withPlaceholders(
  { release, disclosure }: RevisionContext,
  values: JsonObject,
  earlierValueAt: (path: Path) => Json | undefined,
  refusedPaths: readonly Path[],
): JsonObject {
  if (!holdsUnknown(values)) return values;
  const { planned, knownTextsAt } = valuesWithSource(disclosure, release);
  return withLeaves(values, (value, path) => {
    if (value !== UNKNOWN) return value;
    const [argument, earlierValue] = [planned()?.inputAt(path)?.argument, earlierValueAt(path)];
    if (argument === 'set_list') return [UNKNOWN_TEXT];
    if (argument === 'values' && typeof earlierValue === 'object' && earlierValue !== null) return earlierValue;
    if (typeof earlierValue === 'number' || typeof earlierValue === 'boolean') return earlierValue;
    const wasRefused = refusedPaths.some(other => sameValue(other, path));
    if (wasRefused && typeof earlierValue === 'string' && earlierValue !== '') return earlierValue;
    return knownTextsAt(path)?.join(UNKNOWN_TEXT) ?? UNKNOWN_TEXT;
  });
}

/** Whether `withPlaceholders` gave an unknown map or list its earlier value. */
export function isEarlierMapOrList(value: Json | undefined): boolean {
  return typeof value === 'object' && !sameValue(value, [UNKNOWN_TEXT]);
}

/** The values with other placeholders at the unknown paths. An empty `text` makes a list empty too. */
export function withOtherPlaceholders(values: JsonObject, unknownPaths: readonly Path[], text: string): JsonObject {
  return withLeaves(values, (value, path) => {
    const unknownPath = unknownPaths.find(other => startsWith(path, other));
    if (!unknownPath) return value;
    if (path.length > unknownPath.length) return text || undefined;
    if (typeof value === 'string') return value.includes(UNKNOWN_TEXT) ? value.replaceAll(UNKNOWN_TEXT, text) : text;
    return typeof value === 'number' ? Number(!value) : !value;
  });
}

/** Two variants of the values: one with the maps and lists at `paths` emptied, one with an entry added to each. */
export function withOtherEntries({ chart, values }: ChartWithValues, paths: readonly Path[]): JsonObject[] {
  type Change = (value: Json, path: Path) => Json;
  const withEach = (change: Change, value: Json, path: Path): Json => {
    if (paths.some(other => sameValue(other, path))) return change(value, path);
    if (!paths.some(other => startsWith(other, path))) return value;
    const changeChild = (child: Json, step: Step): Json => withEach(change, child, [...path, step]);
    if (isList(value)) return value.map(changeChild);
    return Object.fromEntries(entriesOf(objectOf(value)).map(([key, child]) => [key, changeChild(child, key)]));
  };
  // Only a null removes a default from a map.
  const defaultKeysAt = (path: Path): string[] => Object.keys(objectOf(valueAt(defaultsOf(chart), path)));
  const removeEntries: Change = (value, path) =>
    isList(value) ? [] : Object.fromEntries(defaultKeysAt(path).map(key => [key, null]));
  const addPlaceholder: Change = value =>
    isList(value) ? [...value, UNKNOWN_TEXT] : { ...objectOf(value), [UNKNOWN_TEXT]: UNKNOWN_TEXT };
  return [removeEntries, addPlaceholder].map(change => objectOf(withEach(change, values, [])));
}
