import { cached, perObject } from '../../../base/collections';
import { childOf, isObject, listOf, objectOf, stringOf, valueAt, type Json, type Path } from '../../../base/json';
import { referencesIn } from '../../../hcl/references';
import type { Body } from '../../../hcl/syntax';
import type { Source } from '../../../terraform/config/source';
import { bodyOf } from '../../../terraform/infer/configuration';
import { parseModulePath, parseSegments } from '../../../terraform/plan/address';
import { blockAddress, type Plan, type Resource } from '../../../terraform/plan/plan';
import { plannedBlock, plannedModule } from '../../../terraform/plan/providers';

/** The blocks that Terraform applies before a given resource, by their addresses without instance keys. */
export interface Dependencies {
  readonly blocks: ReadonlySet<string>;
  /** False if a reference leads to a local, and there is no source to say what the local refers to. */
  readonly isComplete: boolean;
}

/** A reference, and the module calls that lead to the module in which it is written. */
type Reference = readonly [calls: readonly string[], steps: Path];

/** Terraform's graph of the configuration, from the plan and, for locals and dynamic blocks, from the source. */
export class DependencyGraph {
  readonly #cache = new Map<string, Dependencies>();

  constructor(
    private readonly plan: Plan,
    private readonly source: Source | undefined,
  ) {}

  /** A resource's direct and indirect dependencies. The instances of a block share one result. */
  readonly of = perObject((resource: Resource): Dependencies => {
    const calls = parseModulePath(resource.moduleAddress).map(({ name }) => name);
    const start: Reference = [calls, stepsOf(blockAddress(resource))];
    return cached(this.#cache, nodeOf(start), () => {
      const nodes = new Map([[nodeOf(start), start]]);
      let isComplete = true;
      for (const reference of nodes.values()) {
        const next = this.#referencesOf(reference);
        isComplete &&= next !== undefined;
        for (const other of next ?? []) cached(nodes, nodeOf(other), () => other);
      }
      nodes.delete(nodeOf(start));
      return { blocks: new Set(nodes.keys()), isComplete };
    });
  });

  /** What a block, local, variable or output refers to. `undefined` for a local without source. */
  #referencesOf([calls, steps]: Reference): Reference[] | undefined {
    const [first, name = '', output] = namesOf(steps);
    const [module, source] = [plannedModule(this.plan, calls), this.source?.module(calls)];
    const inThisModule = (paths: readonly Path[]): Reference[] => paths.map(path => [calls, path]);
    if (first === 'local') {
      const expression = source?.local(name);
      return expression && inThisModule(referencesIn(expression));
    }
    if (first === 'var') return this.#referencesOfCall(calls, [name]);
    if (first === 'module') {
      const childCalls = [...calls, name];
      const child = plannedModule(this.plan, childCalls);
      // With `for_each`, the step after the call's name is an instance's key, even if an output has the same name.
      const hasKeys = valueAt(module, ['module_calls', name, 'for_each_expression']) !== undefined;
      const declaration = hasKeys ? undefined : valueAt(child, ['outputs', output ?? '']);
      return (declaration ? referencesInDeclaration(declaration) : everythingIn(child)).map(path => [childCalls, path]);
    }
    const address = namesOf(steps).join('.');
    const block = plannedBlock(module, address);
    if (!block) return [];
    return [
      ...inThisModule([...referencesInDeclaration(block), ...referencesInBlock(source?.resource(address))]),
      ...calls.flatMap((_, last) =>
        this.#referencesOfCall(calls.slice(0, last + 1), ['count', 'for_each', 'depends_on']),
      ),
    ];
  }

  #referencesOfCall(calls: readonly string[], argumentNames: readonly string[]): Reference[] {
    const parent = calls.slice(0, -1);
    const call = valueAt(plannedModule(this.plan, parent), ['module_calls', calls.at(-1) ?? '']);
    if (!isObject(call)) return [];
    const paths = argumentNames.flatMap(name => {
      const expression = bodyOf(call).attributes.get(name);
      return name === 'depends_on' ? dependsOn(call) : expression ? referencesIn(expression) : [];
    });
    return paths.map(path => [parent, path]);
  }
}

/** The names that say which block, local, variable or output a reference means. */
function namesOf(steps: Path): string[] {
  return steps.slice(0, ['module', 'data', 'ephemeral'].includes(String(steps[0])) ? 3 : 2).map(String);
}

function nodeOf([calls, steps]: Reference): string {
  return [...calls.map(call => `module.${call}`), ...namesOf(steps)].join('.');
}

function stepsOf(address: string): Path {
  return parseSegments(address)?.map(({ step }) => step) ?? [];
}

function dependsOn(declaration: Json): Path[] {
  return listOf(childOf(declaration, 'depends_on')).map(address => stepsOf(stringOf(address) ?? ''));
}

function referencesInDeclaration(declaration: Json): Path[] {
  return [...referencesInBlock(bodyOf(objectOf(declaration))), ...dependsOn(declaration)];
}

function referencesInBlock(body: Body | undefined): Path[] {
  if (!body) return [];
  return [
    ...[...body.attributes.values()].flatMap(one => referencesIn(one)),
    ...body.blocks.flatMap(referencesInBlock),
  ];
}

/** A reference to a whole module depends on all of its resources, calls and outputs. */
function everythingIn(module: Json | undefined): Path[] {
  return [
    ...listOf(childOf(module, 'resources')).map(block => stepsOf(stringOf(childOf(block, 'address')) ?? '')),
    ...Object.keys(objectOf(childOf(module, 'module_calls'))).map(name => ['module', name]),
    ...Object.values(objectOf(childOf(module, 'outputs'))).flatMap(output => referencesInDeclaration(output ?? null)),
  ];
}
