// Finds the actions that decide whether a failing action runs, and what it is given.
import type { ChartWithValues } from '../load/chart';
import { writesIn, type TemplateAction } from './actions';
import { callGraphOf } from './call-graph';
import { valuesWrittenBy } from './conditions';
import { hasCode, searchFor } from './features';
import type { TemplateExpression } from './syntax';
import type { Template } from './templates';
import { fragmentsIn, type CodeFragment } from './fragments';

const WRITES_VALUES = searchFor(/set|[mM]erge/, action => valuesWrittenBy(action).length > 0);

/** A place that an error of Helm's names. */
export interface TemplatePlace {
  readonly template: Template;
  readonly line?: number;
  readonly column?: number;
}

export function actionAt({ template, line, column = 0 }: TemplatePlace): TemplateAction | undefined {
  if (line === undefined) return undefined;
  const lines = template.text.split('\n', line);
  const start = lines.slice(0, -1).reduce((sum, { length }) => sum + length + 1, 0);
  // Go counts columns in bytes.
  const offset = start + Buffer.from(lines.at(-1) ?? '').toString('utf8', 0, column).length;
  return actionsInFile(template)
    .sort((left, right) => left.end - right.end)
    .find(({ end }) => end > offset);
}

export function actionsInFile(template: Template): TemplateAction[] {
  return fragmentsIn(template).flatMap(fragment => fragment.actions());
}

/**
 * The actions that decide whether a render fails. `place` is the outermost place that Helm's error names.
 * `failingActions` are the candidates for the failure, in the same template or an included one. If there are none,
 * every action that `place` can run is a candidate.
 */
export function decidingActions(
  input: ChartWithValues,
  place: TemplatePlace | undefined,
  failingActions: readonly TemplateAction[],
): TemplateAction[] {
  const graph = callGraphOf(input);
  if (!place) return graph.fragments().flatMap(fragment => fragment.actions());
  const outermostAction = actionAt(place);
  const startFragment =
    outermostAction && fragmentsIn(place.template).find(fragment => fragment.actions().includes(outermostAction));
  if (!outermostAction || !startFragment) return graph.withIncludedActions(actionsInFile(place.template));

  const targets =
    failingActions.length === 0 && startFragment.kind === 'definition' ? [outermostAction] : failingActions;
  const leadsToFailure = (actions: readonly TemplateAction[]): boolean =>
    targets.length === 0 || graph.withIncludedActions(actions).some(action => targets.includes(action));
  const waysToFailure = (fragment: CodeFragment): TemplateAction[] =>
    leadsToFailure(fragment.actions()) ? fragment.actions().filter(action => leadsToFailure([action])) : [];

  const deciders = new Set<TemplateAction>();
  const visited = new Set<CodeFragment>();
  const visit = (fragment: CodeFragment, actions: readonly TemplateAction[]): void => {
    const ownActions = withGuardsAndAssignments(fragment, actions);
    for (const action of ownActions) deciders.add(action);
    for (const callee of graph.calleesOf(ownActions)) {
      if (visited.has(callee)) continue;
      visited.add(callee);
      const ways = waysToFailure(callee);
      // If an included template does not fail itself, all its actions count, since its output may decide a condition.
      if (ways.length > 0) visit(callee, ways);
      else for (const action of graph.withIncludedActions(callee.actions())) deciders.add(action);
    }
  };
  visit(startFragment, [outermostAction]);
  // Helm names no caller of a definition that is run by `template`.
  if (startFragment.kind === 'definition') {
    for (const fragment of graph.fragments()) if (fragment.kind === 'file') visit(fragment, waysToFailure(fragment));
  }
  return [...deciders];
}

/**
 * The actions that decide whether a template prints its text at an offset: the conditions and loops before that, with
 * what they read. `undefined` if the text may be in a definition, or if some template writes to `.Values`.
 */
export function actionsDecidingText(
  input: ChartWithValues,
  template: Template,
  offset: number,
): TemplateAction[] | undefined {
  const [body, ...definitions] = fragmentsIn(template);
  if (!body || definitions.length > 0 || hasCode(input, WRITES_VALUES)) return undefined;
  const branches = body.actions().filter(({ keyword, end }) => keyword !== undefined && end <= offset);
  // In a loop, a later action can end it or set a variable for the next round.
  const inLoops = body
    .actions()
    .filter(({ guards }) => guards.some(({ subject }) => subject.keyword === 'range' && subject.end <= offset));
  return callGraphOf(input).withIncludedActions(withGuardsAndAssignments(body, [...branches, ...inLoops]));
}

/** The actions, the conditions around them, and the earlier actions that write a variable which those read. */
function withGuardsAndAssignments(fragment: CodeFragment, actions: readonly TemplateAction[]): TemplateAction[] {
  const lastEnd = Math.max(...actions.map(({ end }) => end));
  const earlierActions = fragment.actions().filter(({ end }) => end <= lastEnd);
  const deciders = new Set(actions);
  for (const { guards, parts } of deciders) {
    for (const { subject } of guards) deciders.add(subject);
    const variablesRead = new Set(['.', '$', ...parts.flatMap(part => (part.kind === 'variable' ? [part.name] : []))]);
    for (const other of earlierActions) {
      if (variablesWrittenBy(other).some(name => variablesRead.has(name))) deciders.add(other);
    }
  }
  return [...deciders];
}

/** The variables that an action assigns, or whose maps it changes in place. */
function variablesWrittenBy({ parts }: TemplateAction): string[] {
  const rootOf = (target: TemplateExpression | undefined): string[] => {
    if (target?.kind === 'field') return rootOf(target.receiver);
    return target?.kind === 'variable' ? [target.name] : [];
  };
  return [
    ...parts.flatMap(part => (part.kind === 'assignment' ? part.names : [])),
    ...writesIn(parts).flatMap(({ args }) => rootOf(args[0])),
  ];
}
