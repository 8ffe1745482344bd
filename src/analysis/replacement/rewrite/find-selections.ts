// Finds the field selections in an expression and in all that it refers to. Unlike evaluation, this enters every
// branch of a condition, so that a fix still holds when the condition changes.
import { cached, groupBy, once, perObject } from '../../../base/collections';
import type { Path } from '../../../base/json';
import type { Body, Expression } from '../../../hcl/syntax';
import { argumentsOf, triggersOf, type Argument, type ScopedBlock } from '../../../terraform/eval/blocks/argument';
import { evaluate, iterationScopes } from '../../../terraform/eval/evaluate';
import type { Evaluator } from '../../../terraform/eval/evaluator';
import { existsAfterApply, type ModuleInstance } from '../../../terraform/eval/modules';
import { readsAttribute, readsOf, referencesOf } from '../../../terraform/eval/provenance/reads';
import { partsOf, staticSteps } from '../../../hcl/references';
import { boundValue, type Scope } from '../../../terraform/eval/scope';
import { alternativesOf, MISSING, type Value } from '../../../terraform/eval/value';
import { withoutKeys } from '../../../terraform/plan/address';
import { isRelease, type Resource } from '../../../terraform/plan/plan';
import { isWholeRelease } from '../release-fields';
import { passesTryAsWholeRelease } from '../try-unknown';
import { fieldSelectionOf, type FieldSelection } from './field-selection';

/** A selection whose base is a whole release, in every instance of its block and module. */
export interface ReleaseSelection extends FieldSelection {
  readonly module: ModuleInstance;
  /** Empty where the release has no instance. */
  readonly releases: readonly Resource[];
  /** What `base` evaluates to, in each instance of its block and module. */
  readonly bases: readonly Value[];
  /** The release is an input of the module, so another caller may pass something else. */
  readonly isModuleInput: boolean;
  /** The selection's base is a name that `for` or `dynamic` binds. */
  readonly isInLoop: boolean;
  /** The selection is in `replace_triggered_by`, which takes only plain references. */
  readonly isTrigger: boolean;
}

/** Where an expression is written. */
interface TextContext {
  /** Any one instance of the module that holds the expression. */
  readonly module: ModuleInstance;
  /** The block whose `for_each` gives `each`. */
  readonly repeatedBlock?: Body | undefined;
  readonly isTrigger?: boolean;
  /** Every scope in which the expression is evaluated: one for each instance and loop iteration. */
  readonly scopes: () => readonly Scope[];
}

const instancesByBlock = perObject(({ plan }: Evaluator) =>
  groupBy(plan.resources.filter(existsAfterApply), ({ address }) => withoutKeys(address)),
);
const instancesByDefinition = perObject((root: ModuleInstance) =>
  groupBy(root.withDescendants(), ({ definition }) => definition),
);
const selectionsByBlock = perObject<readonly Resource[], Map<unknown, ReleaseSelection[]>>(() => new Map());
const selectionsByDefinition = perObject<object, Map<Expression, ReleaseSelection[]>>(() => new Map());

/** The selections that an argument or nested block of a resource leads to. An empty path stands for all arguments. */
export function selectionsInArgument(evaluator: Evaluator, reader: Resource, [name]: Path): ReleaseSelection[] {
  const instances = instancesByBlock(evaluator).get(withoutKeys(reader.address)) ?? [];
  return cached(selectionsByBlock(instances), name, () => {
    const evaluations = instances
      .flatMap(instance => evaluator.scopedBlock(instance) ?? [])
      .flatMap(scoped => [...argumentsOf(scoped), ...triggersOf(scoped), ...dynamicCollections(scoped)])
      .filter(({ names }) => name === undefined || names[0] === name);
    return [...groupBy(evaluations, ({ expression }) => expression)].flatMap(([expression, ofExpression]) => {
      const scopes = ofExpression.map(({ scope }) => scope);
      const { module, repetition } = scopes[0] ?? {};
      const context = { repeatedBlock: repetition?.body, isTrigger: name === 'lifecycle', scopes: () => scopes };
      return module ? search(expression, { ...context, module }) : [];
    });
  });
}

/** The `for_each` of each dynamic block, under the name of the outermost block. */
function dynamicCollections({ body, scope }: ScopedBlock, outermostName?: string): Argument[] {
  return body.blocks.flatMap(block => {
    const name = outermostName ?? block.labels[0] ?? block.type;
    const expression = block.type === 'dynamic' ? block.attributes.get('for_each') : undefined;
    return [
      ...(expression ? [{ names: [name], expression, scope }] : []),
      ...dynamicCollections({ body: block, scope }, name),
    ];
  });
}

export function selectionsInOutput(module: ModuleInstance, name: string, steps: Path = []): ReleaseSelection[] {
  return searchDefinition(module.definition.body('output', name)?.attributes.get('value'), steps, contextOf(module));
}

function search(expression: Expression, context: TextContext): ReleaseSelection[] {
  const { module, scopes } = context;
  const fieldSelection = fieldSelectionOf(expression, name => module.definition.source()?.local(name));
  const selection = fieldSelection && asReleaseSelection(fieldSelection, context);
  if (selection) return [selection];
  const loopContext = expression.kind === 'for' && {
    ...context,
    scopes: once(() =>
      scopes().flatMap(scope => iterationScopes(expression, evaluate(expression.collection, scope), scope).scopes),
    ),
  };
  const found = [
    ...(expression.kind === 'for' ? search(expression.collection, context) : []),
    ...partsOf(expression).flatMap(part => (part ? search(part, loopContext || context) : [])),
    ...searchReferenced(expression, context),
  ];
  return [...new Set(found)];
}

function searchReferenced(reference: Expression, { module, repeatedBlock, scopes }: TextContext): ReleaseSelection[] {
  if (reference.kind !== 'traversal') return [];
  const [root, second, ...steps] = staticSteps(reference) ?? [];
  const name = String(second);
  if (root === 'local') return searchDefinition(module.definition.source()?.local(name), steps, contextOf(module));
  if (root === 'each') return searchDefinition(repeatedBlock?.attributes.get('for_each'), [], { module, scopes });
  if (root === 'var' && module.call) {
    const { parent } = module.call;
    const body = parent.definition.body('call', module.call.name);
    const callScopes = (): Scope[] =>
      allInstances(module).flatMap(({ call }) =>
        call && body ? { module: call.parent, repetition: { body, key: call.key } } : [],
      );
    return searchDefinition(body?.attributes.get(name), steps, {
      module: parent,
      repeatedBlock: body,
      scopes: callScopes,
    });
  }
  const child = root === 'module' ? module.child(name, module.childKeys(name)[0]) : undefined;
  if (!child) return [];
  const outputs = child.definition.names('output');
  const keys = reference.selectors.slice(1).flatMap(selector => (selector.kind === 'key' ? selector.key : []));
  const namedOutputs = outputs.filter(output => keys.includes(output));
  return (namedOutputs.length > 0 ? namedOutputs : outputs).flatMap(output =>
    selectionsInOutput(child, output, steps[0] === output ? steps.slice(1) : []),
  );
}

/** Searches a local, module input or output once. `steps` narrow an object down to the entry that is read. */
function searchDefinition(value: Expression | undefined, steps: Path, context: TextContext): ReleaseSelection[] {
  if (!value) return [];
  const entry =
    value.kind === 'object' && value.entries.find(({ key }) => key.kind === 'literal' && key.value === steps[0]);
  if (entry) return searchDefinition(entry.value, steps.slice(1), context);
  const cache = selectionsByDefinition(context.module.definition);
  return cached(cache, value, () => {
    // This ends the recursion if locals refer to each other in a cycle.
    cache.set(value, []);
    return search(value, context);
  });
}

function contextOf(module: ModuleInstance): TextContext {
  return { module, scopes: () => allInstances(module).map(instance => ({ module: instance })) };
}

/** The instances of the same `module` block. */
function allInstances(module: ModuleInstance): ModuleInstance[] {
  return instancesByDefinition(module.tree.root).get(module.definition) ?? [module];
}

/** `undefined` unless the selection's base turns out to be a release. */
function asReleaseSelection(
  selection: FieldSelection,
  { module, scopes, isTrigger = false }: TextContext,
): ReleaseSelection | undefined {
  const allScopes = scopes();
  const bases = allScopes.map(scope => evaluate(selection.base, scope)).filter(base => base !== MISSING);
  const reads = bases.flatMap(readsOf).filter(readsAttribute);
  const releases = [...new Set(reads.map(({ value }) => value.resource))].filter(isRelease);
  const [root] = staticSteps(selection.base) ?? [];
  if (root !== 'helm_release' && !(releases.length > 0 && bases.every(givesReleases))) return undefined;
  const isModuleInput = reads
    .flatMap(referencesOf)
    .some(step => step.module.call && step.target?.startsWith(step.module.qualify('var.')));
  const isInLoop = allScopes.some(scope => boundValue(scope, String(root)));
  return { ...selection, module, releases, bases, isModuleInput, isInLoop, isTrigger };
}

/** Whether a value is a release, a list of releases or null, and its arguments stay known when its metadata is not. */
function givesReleases(base: Value): boolean {
  const holdsOnlyReleases = alternativesOf(base, 1).every(({ value, depth }) =>
    value.kind === 'collection'
      ? value.list && depth === 0
      : isWholeRelease(value) || (value.kind === 'known' && value.json === null),
  );
  return holdsOnlyReleases && !readsOf(base).some(passesTryAsWholeRelease);
}
