import { cached, groupBy, perObject } from '../../../base/collections';
import { childOf, isList, listOf, valueAt, type Json, type Path } from '../../../base/json';
import { parseSegments } from '../../plan/address';
import { blockAddress, type Resource } from '../../plan/plan';
import type { Block, Body, Expression } from '../../../hcl/syntax';
import { staticSteps } from '../../../hcl/references';
import { META_ARGUMENTS } from '../../../hcl/terraform-schema';
import { generatedType, iteratorOf, lifecycleArgument } from '../../../hcl/walk';
import { textOf } from '../functions/builtins';
import { evaluate, iterations } from '../evaluate';
import type { ModuleTree } from '../modules';
import { plannedValue } from '../resolve';
import { bind, type Scope } from '../scope';
import { select } from '../select';
import { derived, known, lazyMap, MISSING, untraced, type Value } from '../value';

/** A resource instance's block, or one of its nested blocks, with the scope of its expressions. */
export interface ScopedBlock {
  readonly body: Body;
  readonly scope: Scope;
}

export interface Argument {
  /** The names of the enclosing blocks, followed by the argument's own name. */
  readonly names: readonly string[];
  readonly expression: Expression;
  readonly scope: Scope;
}

export function scopedBlockOf(tree: ModuleTree, resource: Resource): ScopedBlock | undefined {
  const module = tree.instance(resource.moduleAddress);
  const body = module?.definition.body('resource', blockAddress(resource));
  return module && body && { body, scope: { module, repetition: { body, key: resource.key } } };
}

/** The blocks that Terraform sees, with dynamic ones expanded, by type. */
export const nestedBlocks = perObject(({ body, scope }: ScopedBlock): ReadonlyMap<string, readonly ScopedBlock[]> => {
  const blocks = groupBy(body.blocks, generatedType);
  return new Map(
    [...blocks].map(([type, blocksOfType]) => [
      type,
      blocksOfType.flatMap(block => (block.type === 'dynamic' ? expand(block, scope) : [{ body: block, scope }])),
    ]),
  );
});

function expand(dynamic: Block, scope: Scope): ScopedBlock[] {
  const collection = dynamic.attributes.get('for_each');
  const body = dynamic.blocks.find(block => block.type === 'content');
  if (!collection || !body) return [];
  const name = iteratorOf(dynamic);
  return iterations(evaluate(collection, scope)).pairs.map(([key, value]) => ({
    body,
    scope: bind(scope, name, lazyMap(new Map(Object.entries({ key: () => key, value: () => value })))),
  }));
}

/** The arguments of a block and of its nested blocks, except meta-arguments and literals, which read nothing. */
export function argumentsOf(scoped: ScopedBlock, names: readonly string[] = []): Argument[] {
  const isMeta = (name: string): boolean => names.length === 0 && META_ARGUMENTS.has(name);
  const found: Argument[] = [];
  for (const [name, expression] of scoped.body.attributes) {
    if (expression.kind !== 'literal' && !isMeta(name)) {
      found.push({ names: [...names, name], expression, scope: scoped.scope });
    }
  }
  if (scoped.body.blocks.length === 0) return found;
  const nestedByType = [...nestedBlocks(scoped)].filter(([type]) => !isMeta(type));
  return found.concat(
    nestedByType.flatMap(([type, blocks]) => blocks.flatMap(block => argumentsOf(block, [...names, type]))),
  );
}

/** The items of `replace_triggered_by`. Plan JSON omits them, so this needs the source. */
export function triggersOf({ body, scope }: ScopedBlock): Argument[] {
  const list = lifecycleArgument(body, 'replace_triggered_by');
  return (list?.kind === 'tuple' ? list.items : []).map(expression => ({
    names: ['lifecycle', 'replace_triggered_by'],
    expression,
    scope,
  }));
}

/** Whether `ignore_changes` names an argument, or a part of it. Plan JSON omits it, so this needs the source. */
export function ignoresChanges(scoped: ScopedBlock | undefined, argument: string): boolean {
  const setting = lifecycleArgument(scoped?.body, 'ignore_changes');
  const items = setting?.kind === 'tuple' ? setting.items : setting ? [setting] : [];
  return items.some(item => {
    // Terraform still accepts a reference in quotes here, as 0.11 wrote it.
    const name = item.kind === 'literal' ? parseSegments(textOf(item.value) ?? '')?.[0]?.step : staticSteps(item)?.[0];
    return name === 'all' || name === argument;
  });
}

/**
 * `terraform_data` and `null_data_source` give their input back as their output, so this turns a path in the output
 * into the same path in the input. Any other path stays as it is.
 */
export function argumentBehind({ type }: Resource, path: Path): Path {
  const [first, ...rest] = path;
  if (type === 'terraform_data' && first === 'output') return ['input', ...rest];
  return type === 'null_data_source' && first === 'outputs' ? ['inputs', ...rest] : path;
}

const argumentValues = perObject<Scope, Map<Expression, Value>>(() => new Map());

export function argumentValue({ expression, scope }: Omit<Argument, 'names'>): Value {
  return cached(argumentValues(scope), expression, () => evaluate(expression, scope));
}

export function attributeValue({ body, scope }: ScopedBlock, name: string): Value | undefined {
  const expression = body.attributes.get(name);
  return expression && argumentValue({ expression, scope });
}

/** The value that the configuration gives to a path of `planned`. `MISSING` where the provider computes it. */
export function valueAtPath(scoped: ScopedBlock, planned: Json | undefined, path: Path): Value {
  const [name, ...rest] = path;
  if (name === undefined) return derivedFromAll(argumentsOf(scoped).map(argumentValue));
  const attribute = attributeValue(scoped, String(name));
  if (attribute) return selectLoosely(attribute, rest);
  const siblings = nestedBlocks(scoped).get(String(name)) ?? [];
  const plannedBlocks = childOf(planned, name);
  const [index, ...innerPath] = rest;
  const values =
    typeof index === 'number'
      ? matchingBlocks(siblings, plannedBlocks, index).map(block =>
          valueAtPath(block, childOf(plannedBlocks, index), innerPath),
        )
      : siblings.map(block => valueAtPath(block, plannedBlocks, rest));
  // Plan JSON leaves dynamic blocks out, so a resource can have more blocks than its configuration lists.
  const isFromPlanJson = !scoped.body.range;
  const hasDynamicBlocks =
    isFromPlanJson &&
    isList(plannedBlocks) &&
    plannedBlocks.length > siblings.length &&
    plannedBlocks.some(block => typeof block === 'object');
  const options = [
    ...values.filter(value => value !== MISSING),
    ...(hasDynamicBlocks ? [untraced(scoped.scope.module, `dynamic.${name}`)] : []),
  ];
  if (options.length <= 1) return options[0] ?? MISSING;
  return typeof index === 'number' ? { kind: 'choice', deciders: [], options } : derivedFromAll(options);
}

function derivedFromAll(inputs: readonly Value[]): Value {
  return derived(inputs.filter(input => input !== MISSING));
}

/**
 * Selects by a path of the plan, which may not fit the value as it is written: the provider can wrap an object in a
 * list of one, or reorder a list. Where an index does not fit, the result may be any part of the list.
 */
function selectLoosely(whole: Value, path: Path): Value {
  let value = whole;
  for (const step of path) {
    const part = select(value, step);
    if (part !== MISSING) value = part;
    else if (step !== 0) return typeof step === 'number' ? { kind: 'opaque', inputs: [value], partial: true } : MISSING;
  }
  return value;
}

/**
 * The written blocks that may be the planned block at an index. The plan does not keep a set of blocks in written
 * order, so they are matched by their known arguments.
 */
function matchingBlocks(
  siblings: readonly ScopedBlock[],
  plannedBlocks: Json | undefined,
  index: number,
): readonly ScopedBlock[] {
  const fits = (block: ScopedBlock): boolean =>
    [...block.body.attributes.keys()].every(name => {
      const writtenText = textOf(plannedValue(attributeValue(block, name) ?? known(null)));
      return writtenText === undefined || writtenText === textOf(valueAt(plannedBlocks, [index, name]));
    });
  const blockAtIndex = siblings[index];
  if (
    blockAtIndex &&
    siblings.length === listOf(plannedBlocks).length &&
    (siblings.length === 1 || fits(blockAtIndex))
  ) {
    return [blockAtIndex];
  }
  const fittingBlocks = siblings.filter(fits);
  return fittingBlocks.length > 0 || siblings.length < listOf(plannedBlocks).length ? fittingBlocks : siblings;
}

/** The expression that sets a path, or else the nearest one that can be found, for a finding to point at. */
export function expressionAtPath(
  scoped: ScopedBlock,
  planned: Json | undefined,
  [name, index, ...rest]: Path,
): Expression | undefined {
  if (name === undefined) return undefined;
  const attribute = scoped.body.attributes.get(String(name));
  if (attribute) {
    return attribute.kind === 'tuple' && typeof index === 'number' ? (attribute.items[index] ?? attribute) : attribute;
  }
  const siblings = nestedBlocks(scoped).get(String(name)) ?? [];
  const [block] = typeof index === 'number' ? matchingBlocks(siblings, childOf(planned, name), index) : siblings;
  if (!block) return undefined;
  const innerPath = typeof index === 'number' || index === undefined ? rest : [index, ...rest];
  return (
    expressionAtPath(block, valueAt(planned, [name, index ?? 0]), innerPath) ??
    block.body.attributes.get('value') ??
    [...block.body.attributes.values()][0]
  );
}
