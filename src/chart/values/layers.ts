// Lays values over the defaults of a chart and its subcharts. It copies them and then works in place, as Helm does,
// since some of Helm's results depend on two keys sharing one map.
import { childOf, isList, isObject, objectOf, type Json, type JsonObject, type Path } from '../../base/json';
import { entriesOf, put, type MutableObject } from '../../helm/values/tree';
import type { ChartContent } from '../load/chart';

/** What a null does to the default under it: removes it, or stays for a later layer to act on. */
type NullHandling = 'remove' | 'stay';

/** A copy of the values, laid over the defaults of the chart and of all its subcharts. */
export function withDefaults(chart: ChartContent, values: JsonObject, nulls: NullHandling = 'remove'): JsonObject {
  return addChartDefaults(copyOf(values), chart, nulls);
}

/** Maps are merged, and any other value replaces its default. Nulls are kept. */
export function mergeOver(values: JsonObject, defaults: JsonObject): JsonObject {
  return addDefaults(copyOf(values), copyOf(defaults), 'stay');
}

/** A tree with each value at its path. Maps are not copied: of two at one path, the first gains the other's keys. */
export function treeWith(entries: readonly (readonly [Path, Json])[]): JsonObject {
  const tree: MutableObject = {};
  for (const [path, value] of entries) {
    addDefaults(tree, objectOf(path.reduceRight<Json>((inner, key) => ({ [key]: inner }), value)), 'stay');
  }
  return tree;
}

function addChartDefaults(values: MutableObject, chart: ChartContent, nulls: NullHandling): JsonObject {
  addDefaults(values, copyOf(chart.values), nulls, new Set(chart.subcharts.map(({ key }) => key)));
  for (const { key, chart: inner } of chart.subcharts) {
    const subchartValues = { ...objectOf(childOf(values, key)) } as MutableObject;
    handDownGlobals(values, subchartValues);
    put(values, key, addChartDefaults(subchartValues, inner, nulls));
  }
  return values;
}

/** Adds the defaults in place, and shares their maps. Under a subchart's key, nulls stay for the subchart to act on. */
export function addDefaults(
  values: MutableObject,
  defaults: JsonObject,
  nulls: NullHandling,
  subchartKeys?: ReadonlySet<string>,
): JsonObject {
  for (const [key, fallback] of entriesOf(defaults)) {
    const value = childOf(values, key);
    if (value === undefined) put(values, key, fallback);
    else if (value === null && nulls === 'remove') Reflect.deleteProperty(values, key);
    else if (isObject(value) && isObject(fallback)) {
      addDefaults(value as MutableObject, fallback, subchartKeys?.has(key) ? 'stay' : nulls);
    }
  }
  return values;
}

/**
 * The parent's globals win, unless just one of the two is a map. Helm copies only the first level of each, so what a
 * subchart adds further down shows in its parent too.
 */
function handDownGlobals(parent: JsonObject, child: MutableObject): void {
  const [{ global: parentGlobals = {} }, { global: childGlobals = {} }] = [parent, child];
  if (!isObject(parentGlobals) || !isObject(childGlobals)) return;
  const globals = { ...childGlobals } as MutableObject;
  for (const [key, value] of entriesOf(parentGlobals)) {
    const childValue = childOf(childGlobals, key);
    if (childValue !== undefined && isObject(childValue) !== isObject(value)) continue;
    put(
      globals,
      key,
      isObject(value) ? addDefaults({ ...value } as MutableObject, objectOf(childValue), 'stay') : value,
    );
  }
  child['global'] = globals;
}

/** Unlike `structuredClone`, this separates the maps that YAML aliases share. */
export function copyOf(values: JsonObject): MutableObject {
  const copy: MutableObject = {};
  const copyValue = (value: Json): Json =>
    isList(value) ? value.map(copyValue) : isObject(value) ? copyOf(value) : value;
  for (const [key, value] of Object.entries(values)) if (value !== undefined) put(copy, key, copyValue(value));
  return copy;
}
