// Without a plan, each resource block gets stand-in instances, so that code written for plans works on source alone.
import { cached, once, perObject } from '../../../base/collections';
import { childOf, isList, isObject, objectOf, type Json, type Step } from '../../../base/json';
import type { Body } from '../../../hcl/syntax';
import { META_ARGUMENTS } from '../../../hcl/terraform-schema';
import type { Source } from '../../config/source';
import { formatKey, toAddress } from '../../plan/address';
import { hasMark, type Marks } from '../../plan/marks';
import type { Output, Plan, Resource } from '../../plan/plan';
import { attributeValue, nestedBlocks, type ScopedBlock } from './argument';
import { evaluate, outputValue } from '../evaluate';
import { ModuleTree, type InstanceSupplier, type ModuleInstance } from '../modules';
import { instanceKeys } from '../named-values';
import { holdsSensitive } from '../provenance/reads';
import { plannedValue } from '../resolve';
import type { EvaluatorOptions, ResourceSchema } from '../schema';
import { select, shapeOf } from '../select';
import { type Value } from '../value';

export interface StandInOptions extends EvaluatorOptions {
  readonly schemaOf: (mode: string, type: string, body: Body) => ResourceSchema;
  /** Values for the root module's variables. Any other is unknown, whatever its default, since a caller can set it. */
  readonly variables?: ReadonlyMap<string, Json> | undefined;
  /** A block with more instances than this gets one stand-in for all of them. */
  readonly maxInstances?: number;
}

/** A value in the form that plan JSON gives it. */
interface MarkedJson {
  readonly json: Json | undefined;
  readonly unknown: Marks;
  readonly sensitive: Marks;
}

const DEFAULT_MAX_INSTANCES = 100;
/**
 * Parts below this depth get one mark as a whole. Marking each leaf would take exponential time for a chain of locals
 * that each use the previous local twice.
 */
const MAX_MARK_DEPTH = 5;

/** The modules of a configuration, with a plan that creates everything in it. Attributes are evaluated when read. */
export function standInTree(source: Source, options: StandInOptions): ModuleTree {
  const resources = once(() =>
    tree.root.withDescendants().flatMap(module => {
      const blocks = options.leavesOut?.(module.address) ? [] : (module.definition.source()?.names('resource') ?? []);
      return blocks.flatMap(block => module.instances(block));
    }),
  );
  const byAddress = once(() => new Map(resources().map(resource => [resource.address, resource])));
  const outputs = once(() => tree.root.definition.names('output').map(name => standInOutput(tree.root, name)));
  const plan: Plan = {
    standIn: true,
    byTerraform: true,
    minorVersion: undefined,
    get resources() {
      return resources();
    },
    get byAddress() {
      return byAddress();
    },
    get outputs() {
      return outputs();
    },
    drift: new Map(),
    invocations: [],
    variables: options.variables ?? new Map(),
    configuration: {},
    relevantAttributes: [],
    limits: [],
  };
  const tree: ModuleTree = new ModuleTree(plan, source, options, standInInstances(options));
  return tree;
}

function standInInstances({
  schemaOf,
  ignoresConditions,
  maxInstances = DEFAULT_MAX_INSTANCES,
}: StandInOptions): InstanceSupplier {
  const keysByModule = perObject<ModuleInstance, Map<Body, readonly (Step | undefined)[]>>(() => new Map());
  const resourcesByModule = perObject<ModuleInstance, Map<string, readonly Resource[]>>(() => new Map());
  const keysOf = (module: ModuleInstance, body: Body): readonly (Step | undefined)[] =>
    cached(keysByModule(module), body, () => {
      // This ends the recursion if a `count` refers to its own block. Terraform refuses that, but the source may do it.
      keysByModule(module).set(body, [undefined]);
      const keys = instanceKeys(body, expression => evaluate(expression, { module }));
      if (ignoresConditions && keys?.length === 0) return [undefined];
      return keys && keys.length <= maxInstances ? keys : [undefined];
    });
  return {
    callKeys(module, name) {
      const body = module.definition.body('call', name);
      return body ? keysOf(module, body) : [];
    },
    resources: (module, block) =>
      cached(resourcesByModule(module), block, () => {
        const body = module.definition.body('resource', block);
        if (!body) return [];
        return keysOf(module, body).map(key =>
          standInResource(block, { body, scope: { module, repetition: { body, key } } }, schemaOf),
        );
      }),
  };
}

function standInResource(block: string, scoped: ScopedBlock, schemaOf: StandInOptions['schemaOf']): Resource {
  const { module, repetition } = scoped.scope;
  const [name = '', type = '', mode = 'managed'] = block.split('.').reverse();
  const action = mode === 'managed' ? 'create' : 'read';
  let markedAttributes: MarkedJson | undefined;
  const attributes = (): MarkedJson => {
    if (markedAttributes) return markedAttributes;
    // This ends the recursion if arguments refer to each other in a cycle, which Terraform would refuse.
    markedAttributes = { json: {}, unknown: true, sensitive: {} };
    return (markedAttributes = withSchema(markedBlock(scoped), schemaOf(mode, type, scoped.body)));
  };
  return {
    standIn: true,
    address: toAddress(module.qualify(block) + formatKey(repetition?.key)),
    moduleAddress: module.address,
    mode,
    type,
    name,
    key: repetition?.key,
    action,
    actions: [action],
    before: undefined,
    beforeSensitive: undefined,
    get after() {
      return attributes().json;
    },
    get unknown() {
      return attributes().unknown;
    },
    get afterSensitive() {
      return attributes().sensitive;
    },
    reason: undefined,
    replacePaths: [],
    previousAddress: undefined,
    importing: false,
    deposed: false,
    deferred: false,
    dependsOn: [],
  };
}

function standInOutput(root: ModuleInstance, name: string): Output {
  const { json, unknown } = markedValue(outputValue(root, name));
  const afterSensitive = root.definition.isSensitive('output', name);
  return { name, action: 'create', before: undefined, beforeSensitive: false, after: json, unknown, afterSensitive };
}

function markedBlock(scoped: ScopedBlock): MarkedJson {
  const members: [Step, MarkedJson][] = [];
  for (const [type, blocks] of scoped.body.blocks.length > 0 ? nestedBlocks(scoped) : []) {
    if (!META_ARGUMENTS.has(type)) members.push([type, markedCollection([...blocks.map(markedBlock).entries()], true)]);
  }
  for (const name of scoped.body.attributes.keys()) {
    const value = META_ARGUMENTS.has(name) ? undefined : attributeValue(scoped, name);
    if (value) members.push([name, markedValue(value)]);
  }
  return markedCollection(members, false);
}

function markedValue(value: Value, depth = 0): MarkedJson {
  const json = plannedValue(value);
  const sensitive = holdsSensitive(value);
  const shape = (json === undefined || sensitive) && depth < MAX_MARK_DEPTH ? shapeOf(value) : undefined;
  if (!shape) return { json, unknown: json === undefined, sensitive };
  return markedCollection(
    shape.keys.map(key => [key, markedValue(select(value, key), depth + 1)]),
    shape.list,
  );
}

function markedCollection(members: readonly (readonly [Step, MarkedJson])[], list: boolean): MarkedJson {
  const gather = (part: keyof MarkedJson): Json =>
    list
      ? members.map(([, member]) => member[part] ?? null)
      : Object.fromEntries(
          members.filter(([, member]) => member[part] !== undefined).map(([key, member]) => [key, member[part]]),
        );
  return { json: gather('json'), unknown: gather('unknown'), sensitive: gather('sensitive') };
}

function withSchema({ json, unknown, sensitive }: MarkedJson, schema: ResourceSchema): MarkedJson {
  const isUnset = (name: string): boolean => childOf(json, name) == null && !hasMark(unknown, [name]);
  const defaults = Object.entries(schema.defaults).filter(([name]) => isUnset(name));
  const computedNames = [...schema.computed, ...schema.sensitive.flatMap(path => path.slice(0, 1))].filter(
    name => isUnset(name) && !Object.hasOwn(schema.defaults, name),
  );
  return {
    json: { ...objectOf(json), ...Object.fromEntries(defaults) },
    unknown: { ...objectOf(unknown), ...Object.fromEntries(computedNames.map(name => [name, true])) },
    sensitive: schema.sensitive.reduce<Marks>((marks, path) => withMark(marks, json, path), sensitive),
  };
}

function withMark(marks: Marks, json: Json | undefined, path: readonly string[]): Json {
  const [name, ...rest] = path;
  if (name === undefined || marks === true) return true;
  if (isList(json)) return json.map((item, index) => withMark(childOf(marks, index), item, path));
  const objectMarks = { ...objectOf(marks), [name]: withMark(childOf(marks, name), childOf(json, name), rest) };
  // A block that the provider computes may be an object or a list of one object, so both forms are marked.
  return isObject(json) ? objectMarks : { ...objectMarks, 0: objectMarks };
}
