// Which subcharts a release has, and under which keys, as Helm 3 decides it.
import { cached, perObject, uniqueBy } from '../../base/collections';
import { childOf, listOf, objectOf, stringOf, valueAt, type Json, type JsonObject, type Path } from '../../base/json';
import { isEmpty } from '../../helm/values/tree';
import type { ChartContent, Dependency, Subchart } from '../load/chart';
import { withDefaults } from './layers';

/** The top chart, or a subchart at any depth. */
export interface ScopedChart {
  readonly chart: ChartContent;
  /** The path of the chart's values within the top chart's values. Empty for the top chart. */
  readonly scope: readonly string[];
  readonly enabled: boolean;
}

/** A chart and all its subcharts, parents first. */
export function chartsIn(topChart: ChartContent, userValues: JsonObject): ScopedChart[] {
  const visit = (
    chart: ChartContent,
    enabledPart: ChartContent | undefined,
    scope: readonly string[],
  ): ScopedChart[] => [
    { chart, scope, enabled: enabledPart !== undefined },
    ...chart.subcharts.flatMap(({ key, chart: inner }) =>
      visit(inner, enabledPart?.subcharts.find(subchart => subchart.key === key)?.chart, [...scope, key]),
    ),
  ];
  return visit(topChart, withEnabledSubcharts(topChart, userValues), []);
}

/** The chart without the subcharts that these values disable. */
export function withEnabledSubcharts(topChart: ChartContent, userValues: JsonObject): ChartContent {
  return cached(enabledChartsByValues(userValues), topChart, () => enableSubcharts(topChart, userValues));
}

const enabledChartsByValues = perObject<JsonObject, WeakMap<ChartContent, ChartContent>>(() => new WeakMap());

function enableSubcharts(topChart: ChartContent, userValues: JsonObject): ChartContent {
  const appliedDeclarations = new Set<JsonObject>();
  const visit = (chart: ChartContent, outerValues: JsonObject, scope: readonly string[]): ChartContent => {
    if (!declaresSubcharts(chart)) return withoutAliases(chart);
    const subcharts = subchartsHelmSees(chart.subcharts, appliedDeclarations);
    for (const { declaration } of chart.subcharts.filter(isDeclared)) appliedDeclarations.add(declaration);
    // At this point Helm has not applied the aliases of deeper charts. At every depth, it lays the top chart's values
    // over the defaults of the current chart.
    const values = withDefaults(
      { ...chart, subcharts: subcharts.map(subchart => ({ ...subchart, chart: withoutAliases(subchart.chart) })) },
      outerValues,
    );
    return {
      ...chart,
      subcharts: subcharts
        .filter(subchart => isEnabled(subchart, values, scope))
        .map(subchart => ({ ...subchart, chart: visit(subchart.chart, values, [...scope, subchart.key]) })),
    };
  };
  return visit(topChart, userValues, []);
}

export function declaresSubcharts({ subcharts }: ChartContent): boolean {
  return subcharts.some(isDeclared);
}

function isDeclared({ declaration }: Subchart): boolean {
  return !isEmpty(declaration);
}

/** The paths of the values that can switch a subchart on or off. `scope` is the path of the parent's values. */
export function switchesOf(dependency: Dependency, scope: readonly string[]): string[][] {
  return [
    ...conditionsOf(dependency).map(path => [...scope, ...path]),
    ...tagsOf(dependency).map(tag => ['tags', tag]),
  ];
}

/** The paths of a subchart's `condition`, in the parent's values. */
function conditionsOf({ declaration }: Dependency): string[][] {
  return (stringOf(declaration['condition']) ?? '')
    .split(',')
    .filter(Boolean)
    .map(condition => condition.trim().split('.'));
}

function tagsOf({ declaration }: Dependency): string[] {
  return listOf(declaration['tags']).flatMap(tag => stringOf(tag) ?? []);
}

/** What a subchart's `import-values` copies. `scope` is the path of the parent's values. */
export function importedValues({ key, declaration }: Subchart, scope: Path = []): { from: Path; to: Path }[] {
  const stepsOf = (dotted: Json | undefined): string[] => (stringOf(dotted) ?? '').split('.').filter(Boolean);
  return listOf(declaration['import-values']).map(entry => ({
    from: [...scope, key, ...stepsOf(typeof entry === 'string' ? `exports.${entry}` : childOf(entry, 'child'))],
    to: [...scope, ...stepsOf(childOf(entry, 'parent'))],
  }));
}

/**
 * Helm rewrites an entry of `dependencies` when it applies it, and a chart with several aliases has only one such list.
 * So under every alias but the first, that chart's own aliased dependencies are back under their real names and always
 * enabled, and none of its dependencies imports values.
 */
function subchartsHelmSees(subcharts: readonly Subchart[], appliedDeclarations: ReadonlySet<JsonObject>): Subchart[] {
  const losesAlias = ({ key, chart, declaration }: Subchart): boolean =>
    appliedDeclarations.has(declaration) && key !== chart.name;
  const keptSubcharts = subcharts
    .filter(subchart => !losesAlias(subchart))
    .map(subchart => (appliedDeclarations.has(subchart.declaration) ? withoutImports(subchart) : subchart));
  const underRealNames = subcharts
    .filter(losesAlias)
    .map(({ chart }) => ({ key: chart.name, chart, declaration: { name: chart.name } }));
  return uniqueBy([...keptSubcharts, ...underRealNames], ({ key }) => key);
}

function withoutImports(subchart: Subchart): Subchart {
  return { ...subchart, declaration: { ...subchart.declaration, 'import-values': [] } };
}

/** A chart as it is loaded, before any alias applies. */
function withoutAliases(chart: ChartContent): ChartContent {
  const loadedSubcharts = uniqueBy(chart.subcharts, subchart => subchart.chart.name);
  return {
    ...chart,
    subcharts: loadedSubcharts.map(subchart => ({
      ...subchart,
      key: subchart.chart.name,
      chart: withoutAliases(subchart.chart),
    })),
  };
}

/** The first condition that is a boolean decides. Without one, any true tag enables, and only false ones disable. */
function isEnabled(subchart: Subchart, values: JsonObject, scope: readonly string[]): boolean {
  const condition = conditionsOf(subchart)
    .map(path => valueAt(values, [...scope, ...path]))
    .find(value => typeof value === 'boolean');
  const tags = objectOf(values['tags']);
  const switches = tagsOf(subchart).map(tag => childOf(tags, tag));
  return condition ?? (switches.includes(true) || !switches.includes(false));
}
