// Leaves out the branches of a template that the values plainly switch off. It decides only conditions that name values
// directly, which is several times quicker than running the template as `reads/` does.
import { perObject } from '../../base/collections';
import { childOf, isObject, startsWith, valueAt, type Json, type JsonObject, type Path } from '../../base/json';
import { partsOf, stringIn, writesIn, type TemplateAction } from './actions';
import { isTruthy } from './reads/template-value';
import type { TemplateExpression } from './syntax';

/** What a template sees as `.Values`, and the paths in it that templates write to. */
export interface KnownValues {
  readonly tree: JsonObject;
  readonly writtenPaths: readonly Path[];
}

type ValueLookup = (expression: TemplateExpression | undefined) => Json | undefined;

/** The actions that can run. Of a condition that the values decide, only the parts that decide it are kept. */
export function reachableActions(actions: readonly TemplateAction[], values: KnownValues): TemplateAction[] {
  const lookupIn = ({ guards }: TemplateAction): ValueLookup => {
    const dotIsRoot = guards.every(({ subject, isElse }) => subject.keyword === 'if' || isElse);
    return expression => valueOf(expression, values, dotIsRoot);
  };
  const truthIn = perObject((action: TemplateAction) => truthOf(action.expression, lookupIn(action)));
  return actions
    .filter(({ guards }) => guards.every(({ subject, isElse }) => truthIn(subject) !== isElse))
    .map(action => {
      const isDecided = action.keyword === 'if' && truthIn(action) !== undefined;
      return isDecided ? { ...action, parts: decidingParts(action.expression, lookupIn(action)) } : action;
    });
}

/** The paths in `.Values` that an action sets, or merges something into. */
export function valuesWrittenBy({ parts }: TemplateAction): Path[] {
  return writesIn(parts).flatMap(({ args: [target, key] }) => {
    if (target?.kind !== 'field' || !target.names.includes('Values')) return [];
    const [path, name] = [target.names.slice(target.names.indexOf('Values') + 1), stringIn(key)];
    return [name === undefined ? path : [...path, name]];
  });
}

/** Whether a condition holds. `undefined` if it depends on anything but the values. */
function truthOf(expression: TemplateExpression, lookUp: ValueLookup): boolean | undefined {
  if (expression.kind === 'assignment') return truthOf(expression.value, lookUp);
  if (expression.kind !== 'call') {
    const value = lookUp(expression);
    return value === undefined ? undefined : isTruthy(value);
  }
  const { name, args } = expression;
  if (name === 'eq' || name === 'ne') {
    const [left, right] = args.map(lookUp);
    const isText = args.length === 2 && typeof left === 'string' && typeof right === 'string';
    return isText ? (left === right) === (name === 'eq') : undefined;
  }
  if (name === 'not' || name === 'empty') {
    const truth = args[0] && truthOf(args[0], lookUp);
    return truth === undefined ? undefined : !truth;
  }
  if (name !== 'and' && name !== 'or') return undefined;
  const [truths, decisive] = [args.map(arg => truthOf(arg, lookUp)), name === 'or'];
  if (truths.includes(decisive)) return decisive;
  return truths.includes(undefined) ? undefined : !decisive;
}

/** Where some operands of `and` or `or` decide a condition, the others do not matter. */
function decidingParts(expression: TemplateExpression, lookUp: ValueLookup): TemplateExpression[] {
  if (expression.kind !== 'call' || !['and', 'or', 'not'].includes(expression.name)) return partsOf(expression);
  return expression.args.flatMap(arg => (truthOf(arg, lookUp) === undefined ? [] : decidingParts(arg, lookUp)));
}

function valueOf(
  expression: TemplateExpression | undefined,
  { tree, writtenPaths }: KnownValues,
  dotIsRoot: boolean,
): Json | undefined {
  if (expression?.kind === 'literal') return expression.value;
  if (expression?.kind !== 'field' || expression.args.length > 0 || expression.of.kind !== 'variable') return undefined;
  const isRoot = expression.of.name === '$' || (expression.of.name === '.' && dotIsRoot);
  if (!isRoot || expression.names[0] !== 'Values') return undefined;
  const path = expression.names.slice(1);
  if (writtenPaths.some(other => startsWith(path, other) || startsWith(other, path))) return undefined;
  const parent = valueAt(tree, path.slice(0, -1));
  return isObject(parent) && path.length > 0 ? (childOf(parent, path.at(-1) ?? '') ?? null) : undefined;
}
