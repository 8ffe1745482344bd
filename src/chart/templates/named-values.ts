// Whether template code names a value. Unlike `reads/`, this goes by names alone, so it suits any part of a template.
import type { Path } from '../../base/json';
import type { ChartContent } from '../load/chart';
import { callsIn, partsOf, readsVariable, stringIn, type TemplateAction } from './actions';
import type { CodeSearch } from './call-graph';
import type { TemplateExpression } from './syntax';

const COMPARISON = /^(?:eq|ne|[lg][te]|has\w*|contains|semverCompare|(?:mustR|r)egexMatch|kindIs|typeIs)$/;
/** These treat any text that is not a number, such as a placeholder, as 0. */
const ARITHMETIC = /^(?:int|int64|float64|atoi|add1?|sub|mul|div|max|min)$/;
const TESTS_EMPTINESS = /^(?:and|or|not|empty)$/;
const READS_ONE_KEY = /^(?:hasKey|index|get)$/;
/** These print a value, or test whether it is empty, whatever its keys and items are. */
const TAKES_WHOLE_VALUE =
  /^(?:to(?:Yaml|\w*Json|String)|join|print|printf|tpl|n?indent|s?quote|trim|b64enc|sha256sum|or|default)$/;

/** Whether the expressions name one of the values, a map above one, or all the values. */
export function mayRead(parts: readonly TemplateExpression[], paths: readonly Path[]): boolean {
  // `hasKey .Values.a "b"` reads only `a.b`, and not the rest of `a`.
  const keyReadFrom = new Map(callsIn(parts, READS_ONE_KEY).map(({ args: [map, key] }) => [map, stringIn(key)]));
  const chainsOf = (part: TemplateExpression): (readonly string[])[] => {
    const key = part.kind === 'field' ? keyReadFrom.get(part) : undefined;
    return namesIn(part).map(names => (key === undefined ? names : [...names, key]));
  };
  return (
    (paths.length > 0 && passesAllValuesOn(parts)) ||
    parts.flatMap(chainsOf).some(names => paths.some(path => namesFrom(names, path).length > 0))
  );
}

/** Whether the actions do more with one of the values than test, in an `if`, whether it is empty. */
export function usesContentOf(actions: readonly TemplateAction[], paths: readonly Path[]): boolean {
  const untestedParts = (condition: TemplateExpression): TemplateExpression[] => {
    if (condition.kind === 'call' && TESTS_EMPTINESS.test(condition.name)) return condition.args.flatMap(untestedParts);
    return condition.kind === 'field' ? partsOf(condition.receiver) : partsOf(condition);
  };
  return mayRead(
    actions.flatMap(({ keyword, expression, parts }) => (keyword === 'if' ? untestedParts(expression) : parts)),
    paths,
  );
}

/** Each path as the top chart's templates name it, and as those of a subchart do, without the subchart's key. */
export function pathsInTemplates(paths: readonly Path[], { subcharts }: ChartContent): Path[] {
  const inSubcharts = subcharts.flatMap(({ key, chart }) =>
    pathsInTemplates(
      paths.flatMap(([first, ...rest]) => (first === key ? [rest] : [])),
      chart,
    ),
  );
  return [...paths, ...inSubcharts];
}

export function readsAnyOf(paths: readonly Path[]): CodeSearch {
  return {
    hasHint: code =>
      (paths.length > 0 && /Values(?!\.\w)|AsMap/.test(code)) ||
      paths.some(([first = '']) => code.includes(String(first))),
    matches: actions => actions.some(({ parts }) => mayRead(parts, paths)),
  };
}

/**
 * Searches for code that compares one of the values, counts with it, or uses it as a key. Such code treats all
 * placeholders alike. If an operand is a variable, all that the code assigns counts as an operand.
 */
export function dependsOnExactValue(paths: readonly Path[]): CodeSearch {
  return {
    hasHint: readsAnyOf(paths).hasHint,
    matches: actions => {
      const parts = actions.flatMap(action => action.parts);
      const keys = callsIn(parts, /^(?:index|get)$/).flatMap(({ args }) => args.slice(1));
      const operands = [
        ...callsIn(parts, COMPARISON),
        ...callsIn(parts, ARITHMETIC),
        ...keys.filter(key => key.kind !== 'literal'),
      ].flatMap(part => partsOf(part));
      const assignedParts = readsVariable(operands)
        ? parts.flatMap(part => (part.kind === 'assignment' ? partsOf(part) : []))
        : [];
      return mayRead([...operands, ...assignedParts], paths);
    },
  };
}

/**
 * Searches for code that does more with a map or list than print it, loop over it, or test whether it is empty. What
 * such code gives may depend on one particular key or item.
 */
export function looksInside(paths: readonly Path[]): CodeSearch {
  const namesKeyInside = (part: TemplateExpression): boolean =>
    namesIn(part).some(names => paths.some(path => namesFrom(names, path).length > path.length));
  const takesApart = ({ keyword, expression }: TemplateAction): boolean =>
    partsOf(expression).some(part => {
      if (part.kind === 'call') return !TAKES_WHOLE_VALUE.test(part.name);
      if (part.kind === 'assignment') return !part.declares || (keyword !== 'range' && keyword !== 'with');
      return part.kind === 'field' && (part.receiver.kind !== 'variable' || namesKeyInside(part));
    });
  const isLocalVariable = (part: TemplateExpression): boolean => part.kind === 'variable' && part.name !== '$';
  // In the body of `with` and `range`, the dot and the variables stand for the value or for its items.
  const bodyTakesApart = (action: TemplateAction): boolean =>
    action.guards.some(({ subject, isElse }) => subject.keyword !== 'if' && !isElse && mayRead(subject.parts, paths)) &&
    action.parts.some(isLocalVariable) &&
    (takesApart(action) || action.parts.some(part => part.kind === 'field' && isLocalVariable(part.receiver)));
  return {
    hasHint: readsAnyOf(paths).hasHint,
    matches: actions =>
      actions.some(action => (mayRead(action.parts, paths) && takesApart(action)) || bodyTakesApart(action)),
  };
}

/** The names from where they spell the path or its start: `Values.a.b` gives `a.b` for the path `a`. Else empty. */
function namesFrom(names: readonly string[], path: Path): readonly string[] {
  const start = names.findIndex((_, from) =>
    names.slice(from, from + path.length).every((name, index) => name === String(path[index])),
  );
  return start < 0 ? [] : names.slice(start);
}

/** The chains of keys that an expression spells: `.a.b`, `"a.b"`, or `$a.b` (variables are often named after keys). */
function namesIn(part: TemplateExpression): (readonly string[])[] {
  if (part.kind === 'field') {
    return [[...(part.receiver.kind === 'variable' ? [part.receiver.name.slice(1)] : []), ...part.names]];
  }
  const text = stringIn(part);
  return text === undefined ? [] : [[text], text.split('.')];
}

/**
 * Whether `.Values` is passed on whole. `index .Values "a"` and `dict "Values" .Values` do not count, since the keys
 * that are read through them are named too.
 */
function passesAllValuesOn(parts: readonly TemplateExpression[]): boolean {
  const hasNamedKeys = (args: readonly TemplateExpression[], position: number): boolean =>
    stringIn(args[position - 1]) === 'Values' || stringIn(args[position + 1]) !== undefined;
  const keyedArgs = new Set(
    parts.flatMap(part =>
      part.kind === 'call' ? part.args.filter((_, position) => hasNamedKeys(part.args, position)) : [],
    ),
  );
  return parts.some(
    part => part.kind === 'field' && part.names.findLast(name => name !== 'AsMap') === 'Values' && !keyedArgs.has(part),
  );
}
