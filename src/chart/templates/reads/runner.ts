import { compareText, once, perObject } from '../../../base/collections';
import { isObject, valueAt, type JsonObject } from '../../../base/json';
import type { ChartContent } from '../../load/chart';
import type { ScopedChart } from '../../values/dependencies';
import type { ParsedTemplate } from '../syntax';
import { isNotes, mayDefineTemplates, syntaxOf, templatesOf, type Template } from '../templates';
import { TemplateInterpreter } from './interpreter';
import { TooComplex, type Execution } from './execution';
import { Reach, type KeyNode } from './key-tree';
import { COMPUTED, computedValue, literalValue, templateValue, type TemplateValue } from './template-value';

function requireSyntax(template: Template): ParsedTemplate {
  const syntax = syntaxOf(template);
  if (!syntax) throw new TooComplex();
  return syntax;
}

/** Helm renders the deepest file first, and those of one depth from z to a. */
export function inHelmOrder(templates: readonly Template[]): Template[] {
  const depthOf = perObject(({ path }: Template): number => path.split('/').length);
  return templates.toSorted((left, right) => depthOf(right) - depthOf(left) || compareText(right.path, left.path));
}

/** Makes a function that runs one template of the release, and marks in the tree `root` the keys that it reads. */
export function templateRunner(
  topChart: ChartContent,
  charts: readonly ScopedChart[],
  root: KeyNode,
  values: JsonObject,
): (template: Template) => void {
  const files = new Map(templatesOf(topChart).map(template => [template.path, template]));
  const bodyOf = (path: string): ParsedTemplate['body'] | undefined => {
    const template = files.get(path);
    return template && requireSyntax(template).body;
  };
  const interpreter = new TemplateInterpreter(
    bodyOf,
    charts.some(({ chart }) => chart.missingDependencies.length > 0),
  );
  const { execution } = interpreter;
  const disabledScopes = new Set(charts.filter(({ enabled }) => !enabled).map(({ scope }) => scope.join('/')));
  const isEnabled = ({ scope }: Template): boolean => !disabledScopes.has(scope.join('/'));

  const contexts = new Map<string, TemplateValue>();
  const contextOf = (scope: readonly string[]): TemplateValue => contexts.get(scope.join('/')) ?? COMPUTED;
  for (const { chart, scope } of charts.toReversed()) {
    const actual = valueAt(values, scope);
    const context = execution.newDict([
      ['Values', templateValue({ keys: [root.at(scope)], actual: isObject(actual) ? actual : undefined })],
      ['Subcharts', execution.newDict(chart.subcharts.map(({ key }) => [key, contextOf([...scope, key])]))],
      ...Object.entries(builtInObjects(chart, [topChart.name, ...scope], execution)),
    ]);
    contexts.set(scope.join('/'), context);
  }

  const loadDefinitions = once(() => {
    const definingTemplates = inHelmOrder(templatesOf(topChart).filter(mayDefineTemplates));
    // The last definition wins, and those of a disabled subchart count only for itself.
    for (const template of definingTemplates.toSorted(
      (left, right) => Number(isEnabled(left)) - Number(isEnabled(right)),
    )) {
      interpreter.define(requireSyntax(template));
    }
  });
  return template => {
    if (root.readWhole >= Reach.possible) return;
    try {
      loadDefinitions();
      // The notes render no object, so the keys that they read count as switched off.
      execution.branch(isEnabled(template) && !isNotes(template), () =>
        interpreter.include(literalValue(template.path), contextOf(template.scope)),
      );
    } catch (error) {
      // Branches nested in includes can also fill the stack.
      if (!(error instanceof TooComplex || error instanceof RangeError)) throw error;
      root.mark('readWhole', Reach.possible);
    }
  };
}

/** `names` are those of the charts from the top one down, with aliases applied. */
function builtInObjects(
  chart: ChartContent,
  names: readonly string[],
  execution: Execution,
): Record<string, TemplateValue> {
  const partlyKnown = (fields: Record<string, TemplateValue>): TemplateValue =>
    execution.newDict(Object.entries(fields), COMPUTED);
  return {
    Chart: partlyKnown({
      Name: literalValue(names.at(-1) ?? chart.name),
      Version: computedValue(chart.version),
      AppVersion: computedValue(chart.appVersion),
    }),
    Template: partlyKnown({ BasePath: literalValue(`${names.join('/charts/')}/templates`) }),
    Files: computedValue(undefined, [chart]),
    Release: COMPUTED,
    Capabilities: COMPUTED,
  };
}
