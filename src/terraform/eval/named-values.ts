import { cached, perObject } from '../../base/collections';
import { isList, type Path, type Step } from '../../base/json';
import type { Body, Expression } from '../../hcl/syntax';
import { isRepeated, lifecycleArgument } from '../../hcl/walk';
import { textOf } from './functions/builtins';
import { convert, orDefault } from './functions/convert';
import { pathValue } from './functions/files';
import { anyMemberOf } from './members';
import type { ModuleInstance } from './modules';
import { plannedShape, plannedValue } from './resolve';
import type { Scope } from './scope';
import { select } from './select';
import { ANY_KEY, known, lazyMap, mapOptions, MISSING, unknownValue, untraced, via, type Value } from './value';

/** The value that the start of a reference stands for, such as `var.a` in `var.a.b[0]`. */
interface NamedValue {
  readonly value: Value;
  /** How many steps of the reference make up the name: 2 for `var.a`, and 3 for `data.type.name`. */
  readonly stepCount: number;
  /** The address to list in a trace. */
  readonly target?: string;
}

type InstanceKey = Step | undefined;

const MAX_COUNT = 100_000;

const namedValues = perObject<ModuleInstance, Map<string, Value>>(() => new Map());
const forEachValues = perObject<ModuleInstance, Map<Body, Value>>(() => new Map());

/** What `var`, `local`, `module`, `each` and resources stand for. `evaluate` is passed in to avoid an import cycle. */
export class NamedValues {
  constructor(private readonly evaluate: (expression: Expression, scope: Scope) => Value) {}

  lookUp([root, second, third]: Path, scope: Scope): NamedValue {
    const { module } = scope;
    const name = String(second);
    const address = `${root}.${name}`;
    switch (root) {
      case 'var':
      case 'local': {
        const compute = (): Value => (root === 'var' ? this.variable(module, name) : this.local(module, name));
        return { value: evaluatedOnce(module, address, compute), stepCount: 2, target: module.qualify(address) };
      }
      case 'module':
        return { value: evaluatedOnce(module, address, () => this.moduleCall(module, name)), stepCount: 2 };
      case 'each':
      case 'count':
        return { value: this.eachOrCount(scope, name), stepCount: 2 };
      case 'path':
        return { value: pathValue(module, name), stepCount: 2 };
      case 'terraform':
      case 'tofu':
      case 'self':
        return { value: unknownValue(), stepCount: 2 };
      case 'data':
      case 'ephemeral':
        return { value: resourceValue(module, `${address}.${third}`), stepCount: 3 };
      case 'resource':
        return { value: resourceValue(module, `${name}.${third}`), stepCount: 3 };
      default:
        return { value: resourceValue(module, address), stepCount: 2 };
    }
  }

  output(module: ModuleInstance, name: string): Value {
    return evaluatedOnce(module, `output.${name}`, () => {
      const expression = module.definition.body('output', name)?.attributes.get('value');
      if (!expression) return MISSING;
      const sensitive = module.definition.isSensitive('output', name);
      const address = module.qualify(`output.${name}`);
      return via({ kind: 'output', name, address, module, sensitive }, this.evaluate(expression, { module }));
    });
  }

  private local(module: ModuleInstance, name: string): Value {
    const expression = module.definition.source()?.local(name);
    return expression ? this.evaluate(expression, { module }) : untraced(module, `local.${name}`);
  }

  private variable(module: ModuleInstance, name: string): Value {
    const { call, definition } = module;
    const sensitive = definition.isSensitive('variable', name);
    const declaration = definition.source()?.variable(name)?.attributes;
    const nullable = declaration?.get('nullable');
    const evaluate = (expression: Expression): Value => this.evaluate(expression, { module });
    const defaultValue = (): Value => evaluate(definition.defaultOf(name));
    const given = this.givenValue(module, name) ?? defaultValue();
    const refusesNull = nullable?.kind === 'literal' && nullable.value === false;
    const value = convert(refusesNull ? orDefault(given, defaultValue) : given, declaration?.get('type'), evaluate);
    return sensitive || !call
      ? via({ kind: 'variable', address: module.qualify(`var.${name}`), sensitive }, value)
      : value;
  }

  private givenValue(module: ModuleInstance, name: string): Value | undefined {
    const { call, tree } = module;
    if (!call) {
      const json = tree.plan.variables.get(name);
      if (json !== undefined) return known(json);
      return tree.plan.standIn ? unknownValue() : untraced(module, `var.${name}`);
    }
    const body = call.parent.definition.body('call', call.name);
    const argument = body?.attributes.get(name);
    return body && argument && this.evaluate(argument, { module: call.parent, repetition: { body, key: call.key } });
  }

  private eachOrCount({ module, repetition }: Scope, name: string): Value {
    if (!repetition) return unknownValue();
    const { body, key } = repetition;
    if (name !== 'value') return key === undefined ? unknownValue() : known(key);
    const collection = body.attributes.get('for_each');
    if (!collection) return unknownValue();
    const forEachValue = cached(forEachValues(module), body, () => this.evaluate(collection, { module }));
    if (key === undefined) return anyMemberOf(forEachValue);
    return mapOptions(forEachValue, option => (plannedShape(option)?.list ? known(key) : select(option, key)));
  }

  private moduleCall(module: ModuleInstance, name: string): Value {
    const body = module.definition.body('call', name);
    if (!body || !module.definition.child(name)) return untraced(module, `module.${name}`);
    const outputsOf = (key: InstanceKey): Value => {
      const child = module.child(name, key);
      const names = child?.definition.names('output') ?? [];
      return child ? lazyMap(new Map(names.map(output => [output, () => this.output(child, output)]))) : MISSING;
    };
    // A plan does not show a module instance that has no resources, so `count` or `for_each` may give more keys.
    const plannedKeys = module.childKeys(name);
    const writtenKeys = instanceKeys(body, expression => this.evaluate(expression, { module }));
    const hasMoreKeys = writtenKeys && writtenKeys.length > plannedKeys.length && !plannedKeys.includes(undefined);
    const keys = hasMoreKeys || plannedKeys.length === 0 ? writtenKeys : plannedKeys;
    return instancesValue(body, new Map((keys ?? [undefined]).map(key => [key, () => outputsOf(key)])));
  }
}

/** Evaluates each name once per module instance. A name that depends on itself is left untraced. */
function evaluatedOnce(module: ModuleInstance, name: string, compute: () => Value): Value {
  const values = namedValues(module);
  return cached(values, name, () => {
    values.set(name, untraced(module, name));
    return compute();
  });
}

/** The keys that a block's `count` or `for_each` gives it. `[undefined]` without either; `undefined` if unknown. */
export function instanceKeys(
  { attributes }: Body,
  evaluate: (expression: Expression) => Value,
): readonly InstanceKey[] | undefined {
  const expression = attributes.get('count') ?? attributes.get('for_each');
  if (!expression) return [undefined];
  const value = evaluate(expression);
  const json = plannedValue(value);
  if (typeof json === 'number') {
    return json <= MAX_COUNT ? Array.from({ length: json }, (_, index) => index) : undefined;
  }
  const shape = plannedShape(value);
  return shape?.list ? (isList(json) ? json.flatMap(item => textOf(item) ?? []) : undefined) : shape?.keys;
}

function resourceValue(module: ModuleInstance, block: string): Value {
  return evaluatedOnce(module, block, () => {
    const { fixedShape } = module.tree.options;
    const resources = module.instances(block);
    const instances = new Map(
      resources.map(resource => [resource.key, (): Value => ({ kind: 'attribute', resource, path: [], fixedShape })]),
    );
    // A plan's instances show how the block repeats, so its source need not be read.
    if (resources[0] && !resources[0].standIn) return instancesValue(undefined, instances);
    const body = module.definition.body('resource', block);
    if (instances.size > 0 || isRepeated(body)) return instancesValue(body, instances);
    return lifecycleArgument(body, 'enabled') ? known(null) : untraced(module, block);
  });
}

/** The value of a whole block: a list under `count`, a map under `for_each`, and otherwise its only instance. */
function instancesValue(body: Body | undefined, instances: ReadonlyMap<InstanceKey, () => Value>): Value {
  const keys = [...instances.keys()].filter(key => key !== undefined);
  const list = keys.length > 0 ? typeof keys[0] === 'number' : body?.attributes.has('count') === true;
  const keylessInstance = instances.get(undefined)?.();
  if (keylessInstance) {
    // Where the keys are not known, every key selects the same stand-in.
    return isRepeated(body)
      ? { kind: 'collection', list, keys: [list ? 0 : ANY_KEY], at: () => keylessInstance, keyAt: unknownValue }
      : keylessInstance;
  }
  if (list) keys.sort((left, right) => Number(left) - Number(right));
  return { ...lazyMap(new Map(keys.map(key => [key, () => instances.get(key)?.() ?? MISSING]))), list };
}
