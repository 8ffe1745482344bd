// Leaves out the branches of a template that the values switch off. The interpreter in `reads/` evaluates each condition
// on its own, without variables and includes, which is several times quicker than running the template.
import { perObject } from '../../base/collections';
import type { JsonObject } from '../../base/json';
import { partsOf, stringIn, writesIn, type TemplateAction } from './actions';
import { Execution } from './reads/execution';
import { KeyNode } from './reads/key-tree';
import { TemplateRun } from './reads/template-run';
import { COMPUTED, templateValue } from './reads/template-value';
import type { TemplateExpression } from './syntax';

/** Whether a condition that is part of an action holds. `undefined` if it depends on anything but the values. */
export type ConditionTest = (condition: TemplateExpression, action: TemplateAction) => boolean | undefined;

/** `values` is what templates see as `.Values`. Nothing is assumed about the paths in it that they write to. */
export function conditionTest(values: JsonObject, writtenPaths: readonly (readonly string[])[]): ConditionTest {
  const [execution, root] = [new Execution(), new KeyNode(undefined, undefined, [])];
  for (const path of writtenPaths) root.at(path).isOverwritten = true;
  const host = { execution, include: () => COMPUTED, tpl: () => COMPUTED, file: () => COMPUTED };
  const context = execution.newDict([['Values', templateValue({ keys: [root], actual: values })]], COMPUTED);
  return (condition, { guards }) => {
    const isDotContext = guards.every(({ subject, isElse }) => subject.keyword === 'if' || isElse);
    return new TemplateRun(host, context).truthOf(condition, isDotContext ? context : COMPUTED);
  };
}

/** The actions that can run. Of a condition that the values decide, only the parts that decide it are kept. */
export function reachableActions(actions: readonly TemplateAction[], holds: ConditionTest): TemplateAction[] {
  const truthOf = perObject((action: TemplateAction) => holds(action.expression, action));
  const decidingParts = (condition: TemplateExpression, action: TemplateAction): TemplateExpression[] =>
    condition.kind === 'call' && ['and', 'or', 'not'].includes(condition.name)
      ? condition.args.flatMap(arg => (holds(arg, action) === undefined ? [] : decidingParts(arg, action)))
      : partsOf(condition);
  return actions
    .filter(({ guards }) => guards.every(({ subject, isElse }) => truthOf(subject) !== isElse))
    .map(action => {
      const isDecided = action.keyword === 'if' && truthOf(action) !== undefined;
      return isDecided ? { ...action, parts: decidingParts(action.expression, action) } : action;
    });
}

/** The paths in `.Values` that an action sets, or merges something into. */
export function valuesWrittenBy({ parts }: TemplateAction): string[][] {
  return writesIn(parts).flatMap(({ args: [target, key] }) => {
    if (target?.kind !== 'field' || !target.names.includes('Values')) return [];
    const [path, name] = [target.names.slice(target.names.indexOf('Values') + 1), stringIn(key)];
    return [name === undefined ? path : [...path, name]];
  });
}
