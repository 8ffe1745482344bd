import { isObject, valueAt, type Json, type JsonObject, type Path } from '../../base/json';
import { entriesOf } from '../../helm/values/tree';
import type { ChartContent } from '../load/chart';
import type { ValueReads } from '../templates/reads/value-reads';
import { defaultsOf } from '../values/coalesce';

/** A release's chart and user-supplied values, before and after the apply. */
export interface ChartChange {
  /** Absent for a new release, and when the old chart was not found. */
  readonly before: ChartContent | undefined;
  readonly after: ChartContent;
  /** Under `reuse_values`, `after` without its defaults. Otherwise `after` itself. */
  readonly afterAsRendered: ChartContent;
  readonly oldValues: JsonObject;
  readonly values: JsonObject;
}

/** What each chart reads of the new values, worked out on first use. */
export interface ChartReads {
  readonly after: () => ValueReads;
  /** Absent unless the chart changes. */
  readonly before: (() => ValueReads) | undefined;
}

/** A user-supplied value that does not fit the new chart. Nothing here is masked. */
export type ValueIssue =
  /** The value equals the old default, and the new default differs. */
  | { readonly kind: 'pinned'; readonly path: Path }
  /** The value replaces a default list, and lacks these items of the default. */
  | { readonly kind: 'list'; readonly path: Path; readonly items: readonly Json[] }
  /** The value replaces a default text, and lacks these lines that the new default adds. */
  | { readonly kind: 'text'; readonly path: Path; readonly lines: readonly string[] }
  /** The value overrides a default that changes. */
  | { readonly kind: 'overridden'; readonly path: Path }
  /** Only the old chart reads the value. */
  | { readonly kind: 'orphaned'; readonly path: Path; readonly renamedTo: Path | undefined }
  /** The plan adds or changes the value, and the chart does not read it. */
  | { readonly kind: 'unused'; readonly path: Path; readonly nearest: Path | undefined };

/** The values that replace their defaults whole: every scalar and list that is not inside a list. */
export function settingsOf(values: JsonObject, path: Path = []): [Path, Json][] {
  return entriesOf(values).flatMap(([key, value]): [Path, Json][] =>
    isObject(value) ? settingsOf(value, [...path, key]) : [[[...path, key], value]],
  );
}

export function defaultAt(chart: ChartContent | undefined, path: Path): Json | undefined {
  return chart && valueAt(defaultsOf(chart), path);
}

/** The paths of all keys in a tree of maps. */
export function keyPathsOf(map: JsonObject, path: Path = []): Path[] {
  return entriesOf(map).flatMap(([key, value]) => [
    [...path, key],
    ...(isObject(value) ? keyPathsOf(value, [...path, key]) : []),
  ]);
}
