import { cached, once } from '../../base/collections';
import { childOf, isObject, type Json, type Path } from '../../base/json';
import { blockAddress, type Plan, type Resource } from '../plan/plan';
import type { Expression, Range } from '../../hcl/syntax';
import { expressionAtPath, scopedBlockOf, valueAtPath, type ScopedBlock } from './blocks/argument';
import { withInferredReads } from '../infer/inferred-reads';
import { referencesUnder } from '../infer/configuration';
import { ModuleTree, type ModuleInstance } from './modules';
import { providerInstanceOf, providerSetting } from './blocks/provider-settings';
import { plannedValue } from './resolve';
import { evaluate, outputValue, variableValue } from './evaluate';
import { originOf, plannedOrAssumedValue, type Origin } from './provenance/origin';
import { readsOf, type Read } from './provenance/reads';
import { MISSING, type Value } from './value';

/** Says where values come from, going by the source if there is any, and otherwise by the plan's `configuration`. */
export class Evaluator {
  private readonly scopedBlocks = new Map<Resource, ScopedBlock | undefined>();
  readonly plan: Plan;
  /** An evaluator of the same plan that ignores the source, and so parses nothing. Without a plan, it is `this`. */
  readonly planOnly = once((): Evaluator => {
    const { plan, source, options } = this.modules;
    return source && 'root_module' in plan.configuration
      ? new Evaluator(new ModuleTree(plan, undefined, options))
      : this;
  });

  constructor(readonly modules: ModuleTree) {
    this.plan = modules.plan;
  }

  scopedBlock(resource: Resource): ScopedBlock | undefined {
    return cached(this.scopedBlocks, resource, () => scopedBlockOf(this.modules, resource));
  }

  /** The value that the configuration gives to a path of a resource, or `MISSING` if it sets nothing there. */
  value(resource: Resource, path: Path): Value {
    const scoped = this.scopedBlock(resource);
    return scoped ? valueAtPath(scoped, resource.after, path) : MISSING;
  }

  /** The origins of an argument's value. The search stops at variables and at other resources' attributes. */
  origins(resource: Resource, path: Path): readonly Origin[] {
    return originsOf(readsOf(this.value(resource, path)), resource);
  }

  /**
   * The attributes of resources that an argument reads. Most arguments read none. Where the references that the plan
   * lists show this, the argument's source is not evaluated.
   */
  attributeOrigins(resource: Resource, argument: string): readonly Origin[] {
    const planOnly = this.planOnly();
    const mayBeAttribute = (origin: Origin): boolean => origin.kind === 'attribute' || origin.kind === 'untraced';
    const references = this.listedReferences(resource, argument);
    if (references?.every(reference => resource.moduleAddress === '' && reference.startsWith('var.'))) return [];
    return references && planOnly !== this && !planOnly.origins(resource, [argument]).some(mayBeAttribute)
      ? []
      : this.origins(resource, [argument]).filter(mayBeAttribute);
  }

  /**
   * The references that plan JSON lists for one argument, or for all. `undefined` without a real plan, and for an
   * argument that a dynamic block may set.
   */
  listedReferences(resource: Resource, argument?: string): readonly string[] | undefined {
    if (this.plan.standIn) return undefined;
    const expressions = this.modules
      .instance(resource.moduleAddress)
      ?.definition.planned('resource', blockAddress(resource))?.['expressions'];
    const json = argument === undefined ? expressions : childOf(expressions, argument);
    return argument === undefined || isObject(json) ? referencesUnder(json) : undefined;
  }

  outputOrigins(name: string): readonly Origin[] {
    return originsOf(readsOf(outputValue(this.modules.root, name)), undefined);
  }

  providerInstanceOf(resource: Resource): string | undefined {
    return providerInstanceOf(this.modules, resource);
  }

  providerSetting(key: string, path: Path): Json | undefined {
    return providerSetting(this.modules, key, path);
  }

  /** The values and defaults of the variables that are declared sensitive. With a plan, this parses no source. */
  sensitiveVariables(): { readonly address: string; readonly value: Json | undefined }[] {
    return this.planOnly()
      .modules.root.withDescendants({ includeEmptyCalls: true })
      .flatMap(module => {
        const { definition } = module;
        const names = definition.names('variable').filter(name => definition.isSensitive('variable', name));
        return names.flatMap(name =>
          [
            plannedOrAssumedValue(variableValue(module, name)),
            plannedValue(evaluate(definition.defaultOf(name), { module })),
          ].map(value => ({ address: module.qualify(`var.${name}`), value })),
        );
      });
  }

  expression(resource: Resource, path: Path): Expression | undefined {
    const scoped = this.scopedBlock(resource);
    return scoped && expressionAtPath(scoped, resource.after, path);
  }

  /**
   * Where a finding should point: at a resource's argument, or else at its block, or at an output. The user cannot edit
   * a downloaded module or a file that Terragrunt fetched or generated, so for those the finding points at the block
   * that brings in the module or the file.
   */
  locate(address: string, path: Path = []): Range | undefined {
    const range = this.locateInModule(address, path);
    return range?.file.downloaded ? (this.modules.source?.unit?.declarationOf(range.file.path) ?? range) : range;
  }

  private locateInModule(address: string, path: Path): Range | undefined {
    if (!this.modules.source) return undefined;
    const resource = this.plan.byAddress.get(address);
    const module = this.modules.instance(resource?.moduleAddress ?? address);
    if (!module) return undefined;
    if (module.definition.downloaded) return callerRange(module);
    const source = module.definition.source();
    if (resource) return this.expression(resource, path)?.range ?? source?.resource(blockAddress(resource))?.range;
    const output = source?.output(address.slice(address.lastIndexOf('.') + 1));
    return output?.attributes.get('value')?.range ?? output?.range;
  }
}

/** The nearest `module` block that the user can edit. */
function callerRange({ call }: ModuleInstance): Range | undefined {
  if (!call) return undefined;
  const { definition } = call.parent;
  return definition.downloaded ? callerRange(call.parent) : definition.source()?.call(call.name)?.range;
}

export function originsOf(reads: readonly Read[], reader: Resource | undefined): Origin[] {
  return withInferredReads(reads, reader).flatMap(read => originOf(read) ?? []);
}
