// Which template code can run which other code, through `include` and `tpl`. In doubt, a call is assumed.
import { cached, once, perObject } from '../../base/collections';
import { objectOf, valueAt, type JsonObject } from '../../base/json';
import type { ChartContent, ChartWithValues } from '../load/chart';
import { coalesce } from '../values/coalesce';
import { chartsIn } from '../values/dependencies';
import { callsIn, namesField, partsOf, readsVariable, stringIn, stringsIn, type TemplateAction } from './actions';
import { conditionTest, reachableActions, valuesWrittenBy, type ConditionTest } from './conditions';
import { isPartial, type Template } from './templates';
import { codeInValues, codeInChart, fragmentsIn, type CodeHolder, type CodeFragment } from './fragments';

export type ActionTest = (action: TemplateAction) => boolean;

export interface CodeSearch {
  /** Whether the actions of one fragment match. */
  readonly matches: (actions: readonly TemplateAction[]) => boolean;
  /** A quick test of a file's text, which spares parsing it. It must pass wherever `matches` could. */
  readonly hasHint: (code: string) => boolean;
}

/** What some actions show about the fragments that they can run through `include` or `tpl`. */
interface Inclusions {
  /** A name may also reach `include` through a variable or a dict, so every string counts. */
  readonly strings: ReadonlySet<string>;
  /** Whether an `include` computes its template's name, and so may run any definition. */
  readonly computesName: boolean;
  readonly callsTpl: boolean;
}

interface ValuesOfChart {
  readonly truthOf: ConditionTest;
  /** Whether the chart's named templates see the same `.Values` as its files. */
  readonly isSeenByDefinitions: boolean;
}

const COMPUTED_INCLUDE_HINT = /\binclude\s+(?!["\s]|\(print \$?\.Template\.BasePath)/;
const VALUES_WRITE_HINT = /(?:set|[mM]erge\w*)\s+\(?[$\w.]*\.Values/;

const graphs = perObject<JsonObject, Map<ChartContent, CallGraph>>(() => new Map());

export function callGraphOf(input: ChartWithValues): CallGraph {
  return cached(graphs(input.values), input.chart, () => new CallGraph(input));
}

/** The code of a chart, of the subcharts that its values enable, and in the values themselves. */
class CallGraph {
  readonly #holders: readonly CodeHolder[];
  readonly #valuesByScope = new Map<string, ValuesOfChart>();
  readonly #coalescedValues: () => JsonObject;

  constructor({ chart, values }: ChartWithValues) {
    const scopes = new Set(chartsIn(chart, values).flatMap(({ scope, enabled }) => (enabled ? [scope.join()] : [])));
    const isEnabled = ({ file }: CodeHolder): boolean => !file || scopes.has(file.scope.join());
    this.#holders = [...codeInChart(chart).filter(isEnabled), codeInValues(values)];
    this.#coalescedValues = once(() => coalesce(chart, values));
  }

  /**
   * The template files that render objects and that can run matching code with these values. An action that `ignores`
   * matches is neither searched nor followed.
   */
  templatesWhere(search: CodeSearch, ignores?: ActionTest): Template[] {
    // Deciding conditions is slow, so it is done only in the fragments that match when conditions are ignored.
    const fragmentsWhere = ({ matches, hasHint }: CodeSearch): CodeFragment[] =>
      this.fragments(hasHint).filter(
        fragment => matches(fragment.actions()) && matches(this.#reachableExcept(fragment, ignores)),
      );
    const matchingFragments = fragmentsWhere(search);
    const foundFragments = new Set(matchingFragments);
    for (let callees = matchingFragments; callees.length > 0;) {
      callees = fragmentsWhere(callersOf(callees)).filter(fragment => !foundFragments.has(fragment));
      for (const fragment of callees) foundFragments.add(fragment);
    }
    // All templates share `.Values`, so a result that one of them stores there can reach any other.
    const storesResult = (action: TemplateAction): boolean =>
      valuesWrittenBy(action).length > 0 &&
      (readsVariable(action.parts) || search.matches([action, ...action.guards.map(({ subject }) => subject)]));
    const isStoredInValues = matchingFragments.some(fragment => this.#reachableIn(fragment).some(storesResult));
    return (isStoredInValues ? this.fragments() : [...foundFragments]).flatMap(({ kind, file }) =>
      kind === 'file' && file && !/\/templates\/(?:NOTES\.txt|tests\/.*)$/.test(file.path) ? [file] : [],
    );
  }

  /** The actions that some templates can run with these values, themselves or through `include` and `tpl`. */
  actionsRunBy(templates: readonly Template[], ignores?: ActionTest): TemplateAction[] {
    const actionsOf = (fragment: CodeFragment): readonly TemplateAction[] => this.#reachableExcept(fragment, ignores);
    const fragments = templates.flatMap(fragmentsIn).filter(({ kind }) => kind === 'file');
    return this.withIncludedActions(fragments.flatMap(actionsOf), actionsOf);
  }

  /** The actions, and those of every fragment that they can run. By default, conditions are ignored. */
  withIncludedActions(
    actions: readonly TemplateAction[],
    actionsOf = (fragment: CodeFragment) => fragment.actions(),
  ): TemplateAction[] {
    const seen = new Set<CodeFragment>();
    const levels = [actions];
    for (const level of levels) {
      const callees = this.calleesOf(level).filter(fragment => !seen.has(fragment));
      for (const fragment of callees) seen.add(fragment);
      if (callees.length > 0) levels.push(callees.flatMap(actionsOf));
    }
    return levels.flat();
  }

  /** The fragments that the actions can run directly, through `include` or `tpl`. */
  calleesOf(actions: readonly TemplateAction[]): CodeFragment[] {
    const inclusions = inclusionsOf(actions);
    return actions.length === 0 ? [] : this.fragments().filter(fragment => mayRun(inclusions, fragment));
  }

  fragments(hasHint?: (code: string) => boolean): CodeFragment[] {
    return this.#holders.filter(({ code }) => hasHint?.(code) ?? true).flatMap(holder => holder.fragments());
  }

  #reachableExcept(fragment: CodeFragment, ignores: ActionTest | undefined): readonly TemplateAction[] {
    return ignores ? this.#reachableIn(fragment).filter(action => !ignores(action)) : this.#reachableIn(fragment);
  }

  readonly #reachableIn = perObject(({ kind, file, actions }: CodeFragment): readonly TemplateAction[] => {
    if (!file) return actions();
    const values = cached(this.#valuesByScope, file.scope.join(), () => this.#valuesIn(file.scope));
    return kind === 'file' || values.isSeenByDefinitions ? reachableActions(actions(), values.truthOf) : actions();
  });

  /** What the templates of one chart see as `.Values`. */
  #valuesIn(scope: readonly string[]): ValuesOfChart {
    const ownHolders = this.#holders.filter(({ file }) => file?.scope.join() === scope.join());
    const writers = ownHolders.filter(({ code }) => VALUES_WRITE_HINT.test(code)).flatMap(holder => holder.fragments());
    const isLibrary = ownHolders.every(({ file }) => file && isPartial(file));
    const writtenPaths = writers.flatMap(fragment => fragment.actions().flatMap(valuesWrittenBy));
    return {
      truthOf: conditionTest(objectOf(valueAt(this.#coalescedValues(), scope)), writtenPaths),
      // A library's definitions see their caller's values, and any definition may be given a `dict "Values" ...`.
      isSeenByDefinitions: !isLibrary && !ownHolders.some(({ code }) => code.includes('"Values"')),
    };
  }
}

const inclusionsOf = perObject((actions: readonly TemplateAction[]): Inclusions => {
  const parts = actions.flatMap(action => action.parts);
  const calls = callsIn(parts, /^(?:include|tpl)$/);
  const computedNames = calls.flatMap(({ name, args: [first] }) =>
    name === 'include' && first && stringIn(first) === undefined ? [partsOf(first)] : [],
  );
  return {
    strings: new Set([...stringsIn(parts), ...computedNames.map(name => stringsIn(name).join(''))]),
    // A name that starts from `.Template.BasePath` is that of a file, and its strings spell the rest of it.
    computesName: computedNames.some(name => !namesField(name, 'BasePath')),
    callsTpl: calls.some(({ name }) => name === 'tpl'),
  };
});

function mayRun({ strings, computesName, callsTpl }: Inclusions, { kind, names }: CodeFragment): boolean {
  if (kind === 'text') return callsTpl;
  return (kind === 'definition' && computesName) || names.some(name => strings.has(name));
}

function callersOf(callees: readonly CodeFragment[]): CodeSearch {
  const words = callees.map(({ names: [name = 'tpl'] }) => name.slice(name.lastIndexOf('/') + 1));
  const hasDefinition = callees.some(({ kind }) => kind === 'definition');
  return {
    matches: actions => callees.some(callee => mayRun(inclusionsOf(actions), callee)),
    hasHint: code => words.some(word => code.includes(word)) || (hasDefinition && COMPUTED_INCLUDE_HINT.test(code)),
  };
}
