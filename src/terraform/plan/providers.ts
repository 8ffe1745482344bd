import { perObject } from '../../base/collections';
import { childOf, leavesOf, listOf, objectOf, stringOf, valueAt, type Json } from '../../base/json';
import { parseModulePath } from './address';
import { blockAddress, type Plan, type Resource } from './plan';

/** The configuration's module that the calls lead to. */
export function plannedModule(plan: Plan, calls: readonly string[]): Json | undefined {
  return valueAt(plan.configuration, ['root_module', ...calls.flatMap(name => ['module_calls', name, 'module'])]);
}

const blocksByAddress = perObject(
  (blocks: readonly Json[]) => new Map(blocks.map(block => [childOf(block, 'address'), block])),
);

/** A resource's block in one of the configuration's modules. */
export function plannedBlock(module: Json | undefined, address: string): Json | undefined {
  return blocksByAddress(listOf(childOf(module, 'resources'))).get(address);
}

/** Older plans have an entry in `provider_config` even for a module that only inherits its provider. */
function isInherited(config: Json | undefined): boolean {
  return childOf(config, 'module_address') !== undefined && childOf(config, 'expressions') === undefined;
}

/** The keys in `provider_config` of the configurations of one type of provider, such as `helm`. */
export function providerKeysOf(plan: Plan, type: string): string[] {
  return Object.entries(objectOf(plan.configuration['provider_config']))
    .filter(
      ([, config]) =>
        stringOf(childOf(config, 'full_name') ?? childOf(config, 'name'))
          ?.split('/')
          .at(-1) === type,
    )
    .filter(([, config]) => !isInherited(config))
    .map(([key]) => key);
}

/**
 * The key of the provider configuration that manages a resource. `undefined` if the resource's block is gone and
 * there are several configurations.
 */
export function providerKeyOf(plan: Plan, resource: Resource): string | undefined {
  const calls = parseModulePath(resource.moduleAddress).map(({ name }) => name);
  const key = stringOf(
    childOf(plannedBlock(plannedModule(plan, calls), blockAddress(resource)), 'provider_config_key'),
  );
  const [type = ''] = resource.type.split('_');
  const keys = providerKeysOf(plan, type);
  if (key !== undefined && keys.includes(key)) return key;
  // Before Terraform 1.2, the key of an inherited provider names the module that inherits it.
  return keys.length > 1 ? undefined : (keys[0] ?? type);
}

/** Whether a provider's settings differ between the instances of its `for_each`, which only OpenTofu allows. */
export function usesForEach(plan: Plan, key: string): boolean {
  const expressions = valueAt(plan.configuration, ['provider_config', key, 'expressions']);
  return leavesOf(expressions).some(
    ([path, text]) => path.at(-2) === 'references' && stringOf(text)?.startsWith('each.'),
  );
}
