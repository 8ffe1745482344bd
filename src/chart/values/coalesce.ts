import { perObject } from '../../base/collections';
import { childOf, isObject, leavesOf, objectOf, sameValue, valueAt, type JsonObject, type Path } from '../../base/json';
import { entriesOf, isEmpty, put, type MutableObject } from '../../helm/values/tree';
import type { ChartContent, ChartWithValues } from '../load/chart';
import { declaresSubcharts, importedValues, withEnabledSubcharts } from './dependencies';
import { copyOf, addDefaults, withDefaults, mergeOver, treeWith } from './layers';

/**
 * What templates see as `.Values`: the user's values over the defaults of the chart and its enabled subcharts. The
 * values in `switches` decide which subcharts are enabled.
 */
export function coalesce(chart: ChartContent, values: JsonObject, switches = values): JsonObject {
  return withDefaults(withImports(withEnabledSubcharts(chart, switches)), values);
}

/** Every default, those of disabled subcharts included. */
export const defaultsOf = perObject((chart: ChartContent): JsonObject => withDefaults(withImports(chart), {}));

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
function storedDefaults({ chart, values }: ChartWithValues): JsonObject {
  const withoutGlobalCopies = (defaults: JsonObject, { subcharts }: ChartContent): JsonObject => {
    const result = { ...defaults } as MutableObject;
    for (const { key, chart: inner } of subcharts) {
      const subchartDefaults = childOf(defaults, key);
      if (!isObject(subchartDefaults)) continue;
      const withoutGlobal = Object.fromEntries(entriesOf(subchartDefaults).filter(([name]) => name !== 'global'));
      put(result, key, withoutGlobalCopies(withoutGlobal, inner));
    }
    return result;
  };
  const installedChart = withImports(withEnabledSubcharts(chart, values));
  return withoutGlobalCopies(installedChart.values, installedChart);
}

/**
 * With `reuse_values`, Helm ignores the chart's values.yaml, and puts in its place the old revision's values over the
 * old defaults. This gives a chart and user-supplied values that have the same effect.
 */
export function withReusedValues<Content extends ChartContent>(
  { chart, values }: ChartWithValues<Content>,
  old: ChartWithValues,
): ChartWithValues<Content> {
  const reusedValues = addDefaults(copyOf(old.values), storedDefaults(old), 'remove');
  const subchartKeys = new Set(chart.subcharts.map(({ key }) => key));
  return {
    chart: { ...chart, values: {}, ignoresValuesFile: true },
    values: addDefaults(copyOf(values), reusedValues, 'remove', subchartKeys),
  };
}

/**
 * Helm 4.2 drops a null by which a chart removes a default of its subchart, and the provider's Helm does not. Both
 * honour it among the user's values, so it is repeated there.
 */
export function withChartNulls(chart: ChartContent, values: JsonObject): JsonObject {
  const nullPaths = nullsForSubcharts(chart);
  if (nullPaths.length === 0) return values;
  const coalesced = coalesce(chart, values);
  const removedPaths = nullPaths.filter(
    path => isObject(valueAt(coalesced, path.slice(0, -1))) && valueAt(coalesced, path) === undefined,
  );
  return mergeOver(values, treeWith(removedPaths.map(path => [path, null])));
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
  const defaults = withDefaults(chart, {}, 'stay');
  // Helm shares an imported map and does not copy it. So where two imports have one target, the first subchart gains
  // the second one's keys.
  const importedTree = treeWith(
    chart.subcharts
      .flatMap(subchart => importedValues(subchart))
      .map(({ from, to }) => [to, valueAt(defaults, from) ?? null] as const)
      .filter(([, table]) => isObject(table)),
  );
  return { ...chart, values: mergeOver(defaults, importedTree) };
}
