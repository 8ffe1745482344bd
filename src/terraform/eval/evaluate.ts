import { cached, groupBy, once, perObject } from '../../base/collections';
import type { Json, Step } from '../../base/json';
import type { Expression, Selector } from '../../hcl/syntax';
import { referencesIn, staticSteps } from '../../hcl/references';
import { booleanOf, textOf } from './functions/builtins';
import { operatorValue } from './functions/operators';
import { concatenated, merged } from './functions/collections';
import { conversionToSharedType } from './functions/convert';
import { templateOf } from './functions/files';
import { callValue } from './functions/calls';
import type { ModuleInstance } from './modules';
import { anyKeyOf, anyMemberOf, isMadeOfCollections, keyValue, unknownLoop } from './members';
import { NamedValues } from './named-values';
import { elementsOf, plannedKey, plannedShape, plannedValue } from './resolve';
import { bind, boundValue, type Scope } from './scope';
import { joinedText } from './text';
import { select } from './select';
import {
  ANY_KEY,
  unwrap,
  decidedBy,
  pickedBy,
  derived,
  choiceBy,
  mapOptions,
  unknownValue,
  known,
  listOfValues,
  lazyList,
  lazyMap,
  MISSING,
  unknownPartOf,
  via,
  type Computation,
  type Value,
} from './value';

type Node<Kind> = Extract<Expression, { kind: Kind }>;

const NO_FILTER = known(true);
const NO_KEY = known(null);
const NAMED_VALUES = new NamedValues(evaluate);

/** Works out what an expression is made of, in one instance of its module. */
export function evaluate(expression: Expression, scope: Scope): Value {
  const evaluateAll = (parts: readonly Expression[]): Value[] => parts.map(part => evaluate(part, scope));
  switch (expression.kind) {
    case 'literal':
      return mayBeRounded(expression.value) ? unknownValue() : known(expression.value);
    case 'name':
      return boundValue(scope, expression.name) ?? unknownValue();
    case 'traversal':
      return traverse(expression, scope);
    case 'template':
      return joinedText(evaluateAll(expression.parts));
    case 'tuple':
      return asWrittenOut(lazyList(expression.items.map(item => () => evaluate(item, scope))));
    case 'object':
      return asWrittenOut(
        objectFrom(expression.entries.map(({ key, value }) => [evaluate(key, scope), () => evaluate(value, scope)])),
      );
    case 'call':
      return call(expression, evaluateAll(expression.arguments), scope);
    case 'conditional':
      return conditionalValue(expression, scope);
    case 'operation':
      return operatorValue(expression.operator, evaluateAll(expression.operands));
    case 'for':
      return forValue(expression, scope);
    case 'opaque':
      return { kind: 'opaque', inputs: valuesOfListedReferences(expression.references, scope), partial: false };
  }
}

/** Terraform keeps every digit of a long number, such as an id, and JavaScript does not. */
function mayBeRounded(json: Json): boolean {
  return typeof json === 'number' && Math.abs(json) > Number.MAX_SAFE_INTEGER;
}

function asWrittenOut(value: Value): Value {
  return value.kind === 'collection' ? Object.assign(value, { isWrittenOut: true }) : value;
}

export function outputValue(module: ModuleInstance, name: string): Value {
  return NAMED_VALUES.output(module, name);
}

export function variableValue(module: ModuleInstance, name: string): Value {
  return NAMED_VALUES.lookUp(['var', name], { module }).value;
}

function call(expression: Node<'call'>, inputs: readonly Value[], scope: Scope): Value {
  const template = templateOf(expression.name, inputs, scope);
  return template ? evaluate(template.expression, template.scope) : callValue(expression, inputs, scope);
}

function traverse(expression: Node<'traversal'>, scope: Scope): Value {
  const { from, selectors } = expression;
  const steps = staticSteps(expression);
  if (from.kind !== 'name' || !steps || boundValue(scope, from.name)) {
    return applySelectors(evaluate(from, scope), selectors, scope);
  }
  const { value, stepCount, target } = NAMED_VALUES.lookUp(steps, scope);
  const result = applySelectors(value, selectors.slice(stepCount - 1), scope);
  return via({ kind: 'reference', target, expression, module: scope.module, result }, result);
}

function applySelectors(start: Value, selectors: readonly Selector[], scope: Scope): Value {
  let value = start;
  for (const [position, selector] of selectors.entries()) {
    if (selector.kind === 'splat') {
      const rest = selectors.slice(position + 1);
      return mapOptions(value, option => splat(option, element => applySelectors(element, rest, scope)));
    }
    value =
      selector.kind === 'key' ? select(value, selector.key) : selectByIndex(value, evaluate(selector.index, scope));
  }
  return value;
}

function selectByIndex(value: Value, index: Value): Value {
  const key = plannedKey(index);
  if (key !== undefined) return pickedBy(index, select(value, key));
  const shape = plannedShape(value);
  const memberAt = (json: Json): Value => select(value, textOf(json) ?? '');
  const options = shape?.keys.map(option => select(value, option));
  if (options) return choiceBy(index, options, memberAt);
  return isMadeOfCollections(value) ? choiceBy(index, [anyMemberOf(value)], memberAt) : unknownPartOf(value, index);
}

/** A splat takes null as an empty list, and any other value that is not a list as a list of one. */
function splat(value: Value, apply: (element: Value) => Value): Value {
  const shapeOrScalar = plannedShape(value) ?? plannedValue(value);
  const elements =
    shapeOrScalar === undefined ? undefined : (elementsOf(value) ?? (shapeOrScalar === null ? [] : [value]));
  if (!elements) return derived([apply(isMadeOfCollections(value) ? anyMemberOf(value) : value)]);
  const results = elements.map(apply);
  return results.includes(MISSING) ? MISSING : listOfValues(results);
}

function conditionalValue(expression: Node<'conditional'>, scope: Scope): Value {
  const decider = evaluate(expression.condition, scope);
  const decision = scope.module.tree.options.ignoresConditions ? undefined : booleanOf(plannedValue(decider));
  const { whenTrue, whenFalse, convert } = branchesOf(expression, scope);
  if (decision !== undefined) return decidedBy(decider, convert(decision ? whenTrue() : whenFalse()));
  return convert(eitherOf(decider, whenTrue(), whenFalse()));
}

/** The two results of a conditional, and the conversion to the type that they share. */
interface Branches {
  readonly whenTrue: () => Value;
  readonly whenFalse: () => Value;
  readonly convert: (value: Value) => Value;
}

const sharedBranches = perObject<ModuleInstance, Map<Expression, Branches>>(() => new Map());

const rootNamesInBranches = perObject(({ ifTrue, ifFalse }: Node<'conditional'>): string[] =>
  [ifTrue, ifFalse].flatMap(referencesIn).map(([root]) => String(root)),
);

/**
 * The conversion reads all of both branches. So instances and iterations share branches that do not depend on them, or
 * `(on ? var.apps : {})[each.key]` would read the whole map once for each key.
 */
function branchesOf(expression: Node<'conditional'>, scope: Scope): Branches {
  const create = (): Branches => {
    const whenTrue = once(() => evaluate(expression.ifTrue, scope));
    const whenFalse = once(() => evaluate(expression.ifFalse, scope));
    return { whenTrue, whenFalse, convert: conversionToSharedType(() => [whenTrue(), whenFalse()]) };
  };
  const varies = (name: string): boolean => name === 'each' || name === 'count' || !!boundValue(scope, name);
  const canShare = (scope.repetition ?? scope.binding) && !rootNamesInBranches(expression).some(varies);
  return canShare ? cached(sharedBranches(scope.module), expression, create) : create();
}

function eitherOf(condition: Value, ifTrue: Value, ifFalse: Value): Value {
  return choiceBy(condition, [ifTrue, ifFalse], json => (json === null ? MISSING : booleanOf(json) ? ifTrue : ifFalse));
}

type EvaluatedEntry = readonly [key: Value, value: () => Value];

function objectFrom(entries: readonly EvaluatedEntry[]): Value {
  const members = new Map<Step, () => Value>();
  let computedKeys: Map<Step, Value> | undefined;
  for (const [key, value] of entries) {
    const name = plannedKey(key);
    if (name === undefined) return objectWithUnknownKeys(entries);
    members.set(String(name), value);
    if (key.kind !== 'known') (computedKeys ??= new Map()).set(String(name), key);
  }
  return lazyMap(members, key => computedKeys?.get(key));
}

function objectWithUnknownKeys(entries: readonly EvaluatedEntry[]): Value {
  const compute: Computation = parts =>
    Object.fromEntries(entries.map((_, position) => [textOf(parts[2 * position]) ?? '', parts[2 * position + 1]]));
  const keysAndValues = entries.flatMap(([key, value]) => [key, value()]);
  return derived(keysAndValues, { compute, withPlaceholders: compute });
}

/**
 * The key and value of each iteration of a `for` or a dynamic block. One iteration stands for all when the collection
 * is not known.
 */
export function iterations(collection: Value): {
  readonly areKeysKnown: boolean;
  readonly pairs: readonly (readonly [Value, Value])[];
} {
  const shape = plannedShape(collection);
  if (!shape) {
    const member: Value = isMadeOfCollections(collection)
      ? anyMemberOf(collection)
      : { kind: 'opaque', inputs: [collection], partial: true };
    return { areKeysKnown: false, pairs: [[anyKeyOf(collection), member]] };
  }
  const keys = shape.list ? shape.keys : shape.keys.toSorted();
  return {
    areKeysKnown: true,
    pairs: keys.map(key => [shape.set ? select(collection, key) : keyValue(collection, key), select(collection, key)]),
  };
}

/** The scope of each iteration of a `for`. */
export function iterationScopes(
  { keyName, valueName }: Node<'for'>,
  collection: Value,
  outer: Scope,
): { readonly areKeysKnown: boolean; readonly scopes: readonly Scope[] } {
  const { areKeysKnown, pairs } = iterations(collection);
  return { areKeysKnown, scopes: pairs.map(([key, value]) => bind(bind(outer, keyName, key), valueName, value)) };
}

function forValue(expression: Node<'for'>, outer: Scope): Value {
  const { collection, key, value, condition, groups } = expression;
  const collectionValue = evaluate(collection, outer);
  if (collectionValue === MISSING || plannedValue(collectionValue) === null) return MISSING;
  const { areKeysKnown, scopes } = iterationScopes(expression, collectionValue, outer);
  const keptIterations = scopes
    .map(scope => ({ scope, filter: condition ? evaluate(condition, scope) : NO_FILTER }))
    .filter(({ filter }) => booleanOf(plannedValue(filter)) !== false)
    .map(({ scope, filter }) => ({
      filter,
      isSurelyKept: plannedValue(filter) !== undefined,
      result: evaluate(value, scope),
      name: key ? evaluate(key, scope) : NO_KEY,
    }));
  const hasUnknownGroups =
    groups && keptIterations.some(({ isSurelyKept, name }) => !isSurelyKept || plannedKey(name) === undefined);
  if (!areKeysKnown || hasUnknownGroups) {
    const samples = keptIterations.map(({ name, result }) => {
      const member = groups ? unknownLoop([listOfValues([result])]) : result;
      return key ? lazyMap(new Map([[ANY_KEY, () => member]]), () => name) : listOfValues([member]);
    });
    return unknownLoop(samples, [
      anyKeyOf(collectionValue),
      ...keptIterations.flatMap(({ filter, name }) => [filter, name]),
    ]);
  }
  const collect = (selection: typeof keptIterations): Value => {
    const resultsOf = (group: typeof selection = []): Value => listOfValues(group.map(({ result }) => result));
    if (!key) return resultsOf(selection);
    const byKey = groups ? groupBy(selection, ({ name }) => plannedKey(name)) : undefined;
    return objectFrom(
      selection.map(({ name, result }) => [name, () => (byKey ? resultsOf(byKey.get(plannedKey(name))) : result)]),
    );
  };
  if (keptIterations.every(({ isSurelyKept }) => isSurelyKept)) return collect(keptIterations);
  // Each iteration with an unknown filter adds its result or nothing.
  const parts = keptIterations.map(iteration =>
    iteration.isSurelyKept ? collect([iteration]) : eitherOf(iteration.filter, collect([iteration]), collect([])),
  );
  return key ? merged(parts) : concatenated(parts);
}

/**
 * The values of the references that plan JSON lists for an expression. It lists `r[each.key].a` as `r` and `each.key`,
 * in that order. So where a reference is followed by the key of one of its instances, that instance is taken.
 */
function valuesOfListedReferences(references: readonly Expression[], scope: Scope): Value[] {
  const values = references.map(reference => evaluate(reference, scope));
  return values.map((value, position) => {
    const [index, indexValue] = [references[position + 1], values[position + 1]];
    if (!index || !indexValue || unwrap(value).kind !== 'collection') return value;
    const eachKey = staticSteps(index)?.join('.') === 'each.value' ? scope.repetition?.key : undefined;
    const key = plannedKey(indexValue) ?? eachKey;
    const instance = key === undefined ? MISSING : select(value, key);
    return instance === MISSING ? value : via({ kind: 'inference', index }, instance);
  });
}
