import { perObject } from '../../base/collections';
import {
  childOf,
  isObject,
  leavesOf,
  objectOf,
  sameValue,
  valueAt,
  type Json,
  type JsonObject,
  type Path,
} from '../../base/json';
import { entriesOf, isEmpty, put, type MutableObject } from '../../helm/values/tree';
import type { ChartContent } from '../load/chart';
import { declaresSubcharts, importedValues, withEnabledSubcharts } from './dependencies';
import { fill, layered, mergeOver } from './layers';

/**
 * What templates see as `.Values`: the user's values over the defaults of the chart and its enabled subcharts. The
 * values in `switches` decide which subcharts are enabled.
 */
export function coalesce(chart: ChartContent, values: JsonObject, switches = values): JsonObject {
  return layered(withImports(withEnabledSubcharts(chart, switches)), values);
}

/** Every default, those of disabled subcharts included. */
export const defaultsOf = perObject((chart: ChartContent): JsonObject => layered(withImports(chart), {}));

/** The values that differ from the defaults. They coalesce to the same result. */
export function overridesOf(values: JsonObject, defaults: JsonObject): JsonObject {
  const overrides: MutableObject = {};
  for (const [key, value] of entriesOf(values)) {
    const fallback = childOf(defaults, key);
    if (isObject(value) && isObject(fallback)) {
      const inner = overridesOf(value, fallback);
      if (!isEmpty(inner)) put(overrides, key, inner);
    } else if (value === null || !sameValue(value, fallback)) put(overrides, key, value);
  }
  return overrides;
}

/**
 * The defaults that Helm stores with a release, which include those of the subcharts that its values enable. The
 * subcharts' copies of `global` are left out, so that each global has one path.
 */
export function storedDefaults(chart: ChartContent, values: JsonObject): JsonObject {
  const withoutGlobalCopies = (defaults: JsonObject, { subcharts }: ChartContent): JsonObject => {
    const result = { ...defaults } as MutableObject;
    for (const { key, chart: inner } of subcharts) {
      const subchartDefaults = childOf(defaults, key);
      if (!isObject(subchartDefaults)) continue;
      const own = Object.fromEntries(entriesOf(subchartDefaults).filter(([name]) => name !== 'global'));
      put(result, key, withoutGlobalCopies(own, inner));
    }
    return result;
  };
  const installed = withImports(withEnabledSubcharts(chart, values));
  return withoutGlobalCopies(installed.values, installed);
}

/**
 * With `reuse_values`, the new chart sees the old chart's defaults in place of its own. This gives the user-supplied
 * values that have the same effect.
 */
export function withOldDefaults(values: JsonObject, oldDefaults: JsonObject, after: ChartContent): JsonObject {
  const withNewKeysNulled = (oldValues: JsonObject, newDefaults: JsonObject): JsonObject => {
    const result = { ...oldValues } as MutableObject;
    for (const [key, value] of entriesOf(newDefaults)) {
      const oldValue = childOf(oldValues, key);
      if (oldValue === undefined) put(result, key, null);
      else if (isObject(oldValue) && isObject(value)) put(result, key, withNewKeysNulled(oldValue, value));
    }
    return result;
  };
  const subchartKeys = new Set(after.subcharts.map(({ key }) => key));
  const ownDefaults = Object.fromEntries(entriesOf(after.values).filter(([key]) => !subchartKeys.has(key)));
  // What the new chart sets for a subchart is dropped too, which uncovers the subchart's own defaults.
  const uncovered: MutableObject = {};
  for (const { key, chart } of after.subcharts) {
    const defaults = overriddenDefaults(objectOf(childOf(after.values, key)), defaultsOf(chart));
    if (!isEmpty(defaults)) put(uncovered, key, defaults);
  }
  return mergeOver(withNewKeysNulled(mergeOver(values, oldDefaults), ownDefaults), uncovered);
}

/**
 * The defaults that the overrides replace. An override of a key without a default cannot be undone, since Helm would
 * hand a null for it to the subchart, whose schema may refuse that.
 */
function overriddenDefaults(overrides: JsonObject, defaults: JsonObject): JsonObject {
  const replaced: MutableObject = {};
  for (const [key, override] of entriesOf(overrides)) {
    const fallback = childOf(defaults, key);
    if (fallback === undefined) continue;
    put(replaced, key, isObject(override) && isObject(fallback) ? overriddenDefaults(override, fallback) : fallback);
  }
  return replaced;
}

/**
 * Helm 4.2 drops a null by which a chart removes a default of its subchart, and the provider's Helm does not. Both
 * honour it among the user's values, so it is repeated there.
 */
export function withChartNulls(chart: ChartContent, values: JsonObject): JsonObject {
  const nulls = nullsForSubcharts(chart);
  if (nulls.length === 0) return values;
  const coalesced = coalesce(chart, values);
  const removals: MutableObject = {};
  for (const path of nulls) {
    if (isObject(valueAt(coalesced, path.slice(0, -1))) && valueAt(coalesced, path) === undefined) {
      fill(removals, nestedAt(path, null), 'stay');
    }
  }
  return mergeOver(values, removals);
}

const nullsForSubcharts = perObject((chart: ChartContent): Path[] =>
  chart.subcharts.flatMap(({ key, chart: inner }) => [
    ...leavesOf(objectOf(childOf(chart.values, key)), [key])
      .filter(([path, value]) => value === null && path.every(step => typeof step === 'string'))
      .map(([path]) => path),
    ...nullsForSubcharts(inner).map(path => [key, ...path]),
  ]),
);

/**
 * Helm adds the defaults of a chart's declared dependencies to the chart's own, and fills the gaps from
 * `import-values`. That happens before the user's values apply, so a null that removes a global from the parent leaves
 * it in subcharts.
 */
function withImports(original: ChartContent): ChartContent {
  const chart = {
    ...original,
    subcharts: original.subcharts.map(subchart => ({ ...subchart, chart: withImports(subchart.chart) })),
  };
  if (!declaresSubcharts(chart)) return chart;
  const defaults = layered(chart, {}, 'stay');
  const imported: MutableObject = {};
  for (const { from, to } of chart.subcharts.flatMap(subchart => importedValues(subchart))) {
    const table = valueAt(defaults, from);
    // Helm shares the map and does not copy it. So where two imports have one target, the first subchart gains the
    // second one's keys.
    if (isObject(table)) fill(imported, nestedAt(to, table), 'stay');
  }
  return { ...chart, values: mergeOver(defaults, imported) };
}

function nestedAt(path: Path, value: Json): JsonObject {
  return objectOf(path.reduceRight<Json>((inner, key) => ({ [key]: inner }), value));
}
