import { cached, groupBy, once } from '../../base/collections';
import { isObject, objectOf, stringOf, valueAt, type JsonObject, type Step } from '../../base/json';
import { formatKey, parseModulePath } from '../plan/address';
import { blockAddress, type Plan, type Resource } from '../plan/plan';
import { plannedBlock } from '../plan/providers';
import { isLocalSource } from '../config/files';
import type { Body, Expression } from '../../hcl/syntax';
import type { ModuleSource, Source } from '../config/source';
import { matchesPlan } from '../infer/agreement';
import { bodyOf } from '../infer/configuration';
import type { EvaluatorOptions } from './schema';

type DeclarationKind = 'resource' | 'call' | 'output' | 'variable';

const PLAN_SECTIONS = { call: 'module_calls', output: 'outputs', variable: 'variables' } as const;

/**
 * A module's configuration, which all of its instances share. Each block comes from the source. Where there is no
 * source, or a block's source disagrees with the plan, the block is rebuilt from the plan's `configuration`.
 */
class ModuleDefinition {
  private readonly children = new Map<string, ModuleDefinition | undefined>();
  private readonly bodies = new Map<string, Body | undefined>();

  readonly source = once((): ModuleSource | undefined => this.tree.source?.module(this.calls));

  constructor(
    private readonly tree: ModuleTree,
    /** The module in the plan's `configuration`. */
    private readonly json: JsonObject | undefined,
    /** The names of the calls that lead to the module. */
    readonly calls: readonly string[],
    /** `terraform init` installed the module, so the user cannot edit it. */
    readonly downloaded: boolean,
    private readonly parent?: ModuleDefinition,
  ) {}

  child(name: string): ModuleDefinition | undefined {
    return cached(this.children, name, () => {
      const calls = [...this.calls, name];
      if (this.json) {
        const call = this.planned('call', name);
        const downloaded = this.downloaded || !isLocalSource(stringOf(call?.['source']) ?? './');
        return call && new ModuleDefinition(this.tree, objectOf(call['module']), calls, downloaded, this);
      }
      const source = this.source()?.call(name) && this.tree.source?.module(calls);
      return source && !this.isSelfOrCaller(source)
        ? new ModuleDefinition(this.tree, undefined, calls, source.downloaded, this)
        : undefined;
    });
  }

  /** Whether this module or one of its callers is `source`. A call of `source` would then recurse without end. */
  private isSelfOrCaller(source: ModuleSource): boolean {
    return this.source()?.directory === source.directory || this.parent?.isSelfOrCaller(source) === true;
  }

  /** A declaration as plan JSON has it. */
  planned(kind: DeclarationKind, name: string): JsonObject | undefined {
    const json = kind === 'resource' ? plannedBlock(this.json, name) : valueAt(this.json, [PLAN_SECTIONS[kind], name]);
    return isObject(json) ? json : undefined;
  }

  /** The names come from the plan if there is one, so that the source need not be parsed. */
  names(kind: keyof typeof PLAN_SECTIONS): readonly string[] {
    return this.json ? Object.keys(objectOf(this.json[PLAN_SECTIONS[kind]])) : (this.source()?.names(kind) ?? []);
  }

  isSensitive(kind: 'variable' | 'output', name: string): boolean {
    if (this.json) return this.planned(kind, name)?.['sensitive'] === true;
    const sensitive = this.source()?.[kind](name)?.attributes.get('sensitive');
    return sensitive?.kind === 'literal' && (sensitive.value === true || sensitive.value === 'true');
  }

  defaultOf(variable: string): Expression {
    const writtenDefault = this.json ? undefined : this.source()?.variable(variable)?.attributes.get('default');
    return writtenDefault ?? { kind: 'literal', value: this.planned('variable', variable)?.['default'] ?? null };
  }

  /** A declaration's block. It has a range only if it comes from the source. */
  body(kind: Exclude<DeclarationKind, 'variable'>, name: string): Body | undefined {
    return cached(this.bodies, `${kind} ${name}`, () => {
      if (!this.json) return this.source()?.[kind](name);
      const json = this.planned(kind, name);
      if (!json) return undefined;
      const source = this.source();
      const writtenBody = source?.[kind](name);
      if (writtenBody && matchesPlan(writtenBody, bodyOf(json), kind)) return writtenBody;
      if (source) this.recordDisagreement(kind === 'resource' ? name : `${kind === 'call' ? 'module' : kind}.${name}`);
      return bodyOf(json);
    });
  }

  /** Records that a block's source is not what was planned. */
  recordDisagreement(name: string): void {
    this.tree.disagreements.add([...this.calls.map(call => `module.${call}`), name].join('.'));
  }
}

export class ModuleInstance {
  private readonly children = new Map<string, ModuleInstance | undefined>();

  constructor(
    readonly tree: ModuleTree,
    readonly definition: ModuleDefinition,
    /** The instance's address, which is empty for the root module. */
    readonly address: string,
    readonly call?: { readonly parent: ModuleInstance; readonly name: string; readonly key: Step | undefined },
  ) {}

  /** Puts this instance's address before a name. */
  qualify(name: string): string {
    return this.address ? `${this.address}.${name}` : name;
  }

  child(name: string, key: Step | undefined): ModuleInstance | undefined {
    const step = `module.${name}${formatKey(key)}`;
    return cached(this.children, step, () => {
      const definition = this.definition.child(name);
      return definition && new ModuleInstance(this.tree, definition, this.qualify(step), { parent: this, name, key });
    });
  }

  /** The keys of a call's instances. A plan shows only the instances that hold resources. */
  childKeys(name: string): readonly (Step | undefined)[] {
    return this.tree.instances.callKeys(this, name);
  }

  /** The instances of a resource block that exist after the apply. */
  instances(block: string): readonly Resource[] {
    return this.tree.instances.resources(this, block);
  }

  /** This instance and all below it. With `includeEmptyCalls`, a call that has no instance counts as having one. */
  withDescendants({ includeEmptyCalls = false } = {}): ModuleInstance[] {
    const keysOf = (name: string): readonly (Step | undefined)[] =>
      includeEmptyCalls && this.childKeys(name).length === 0 ? [undefined] : this.childKeys(name);
    const children = this.definition.names('call').flatMap(name => keysOf(name).map(key => this.child(name, key)));
    return [this, ...children.flatMap(child => child?.withDescendants({ includeEmptyCalls }) ?? [])];
  }
}

/** Says which instances the blocks of a module have. */
export interface InstanceSupplier {
  resources(module: ModuleInstance, block: string): readonly Resource[];
  callKeys(module: ModuleInstance, name: string): readonly (Step | undefined)[];
}

export function existsAfterApply(resource: Resource): boolean {
  return !resource.deposed && resource.action !== 'delete' && resource.action !== 'forget';
}

function plannedInstances(tree: ModuleTree): InstanceSupplier {
  const { plan } = tree;
  const keyedInstances = once(() =>
    groupBy(
      plan.resources.filter(resource => resource.key !== undefined && existsAfterApply(resource)),
      resource => `${resource.moduleAddress}${resource.moduleAddress && '.'}${blockAddress(resource)}`,
    ),
  );
  const callKeys = once(() => {
    const keys = new Map<string, Set<Step | undefined>>();
    for (const address of new Set(plan.resources.filter(existsAfterApply).map(resource => resource.moduleAddress))) {
      for (let call = tree.instance(address)?.call; call; call = call.parent.call) {
        cached(keys, call.parent.qualify(`module.${call.name}`), () => new Set()).add(call.key);
      }
    }
    return keys;
  });
  return {
    resources(module, block) {
      const keylessInstance = plan.byAddress.get(module.qualify(block));
      return keylessInstance && existsAfterApply(keylessInstance)
        ? [keylessInstance]
        : (keyedInstances().get(module.qualify(block)) ?? []);
    },
    callKeys: (module, name) => [...(callKeys().get(module.qualify(`module.${name}`)) ?? [])],
  };
}

/** The modules of one configuration. */
export class ModuleTree {
  private readonly byAddress = new Map<string, ModuleInstance | undefined>();
  readonly root: ModuleInstance;
  readonly instances: InstanceSupplier;
  /** The addresses of the blocks whose source differs from the plan's configuration. */
  readonly disagreements = new Set<string>();

  constructor(
    readonly plan: Plan,
    readonly source: Source | undefined,
    readonly options: EvaluatorOptions,
    instances?: InstanceSupplier,
  ) {
    const json = plan.configuration['root_module'];
    this.root = new ModuleInstance(this, new ModuleDefinition(this, isObject(json) ? json : undefined, [], false), '');
    this.instances = instances ?? plannedInstances(this);
  }

  /** The module that an address names or lies in; `undefined` once its call has left the configuration. */
  instance(address: string): ModuleInstance | undefined {
    return cached(this.byAddress, address, () =>
      parseModulePath(address).reduce<ModuleInstance | undefined>(
        (module, { name, key }) => module?.child(name, key),
        this.root,
      ),
    );
  }
}
