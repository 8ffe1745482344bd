import { cached, groupBy, perObject } from '../../base/collections';
import { listOf } from '../../base/json';
import { referencesIn } from '../../hcl/references';
import type { Evaluator } from '../../terraform/eval/evaluator';
import type { ModuleInstance } from '../../terraform/eval/modules';
import { readsAttribute, readsOf } from '../../terraform/eval/provenance/reads';
import { toAddress, withoutKeys, type Address } from '../../terraform/plan/address';
import { blockAddress, isRelease, type Plan, type Resource } from '../../terraform/plan/plan';

/** A pending change that keeps a data source from being read while planning. */
export interface AwaitedChange {
  readonly resource: Resource;
  /** The block whose `depends_on` causes the wait, and the entry in it. Absent if a reference causes the wait. */
  readonly dependsOn?: { readonly block: Address; readonly entry: Address };
}

function isPending({ action, mode }: Resource): boolean {
  return action !== 'no-op' && mode === 'managed';
}

/** Changing resources by the address of their block, and of each module around it. */
const pendingByBlock = perObject((plan: Plan): ReadonlyMap<string, readonly Resource[]> => {
  const pending = plan.resources.filter(isPending);
  const index = groupBy(pending, (resource): string => withoutKeys(resource.address));
  for (const resource of pending) {
    const steps = withoutKeys(resource.moduleAddress).split('.');
    // Each module adds two steps, `module` and its name.
    for (let length = 2; length <= steps.length; length += 2) {
      cached(index, steps.slice(0, length).join('.'), () => []).push(resource);
    }
  }
  return index;
});

/**
 * The pending change that a data source waits for. The data source reads that resource, or names it in `depends_on`, or
 * lies in a module whose `depends_on` names it.
 */
export function awaitedBy(evaluator: Evaluator, data: Resource): AwaitedChange | undefined {
  const awaitedChanges: AwaitedChange[] = readsOf(evaluator.value(data, []))
    .filter(readsAttribute)
    .flatMap(({ value: { resource } }) => (isPending(resource) ? { resource } : []));
  const addDependencies = (block: string, module: ModuleInstance, entries: readonly string[]): void => {
    for (const entry of entries) {
      const pending = pendingByBlock(evaluator.plan).get(withoutKeys(module.qualify(entry))) ?? [];
      const resource = pending.find(isRelease) ?? pending[0];
      const dependsOn = { block: toAddress(withoutKeys(block)), entry: toAddress(entry) };
      if (resource) awaitedChanges.push({ resource, dependsOn });
    }
  };
  let module = evaluator.modules.instance(data.moduleAddress);
  if (module) addDependencies(data.address, module, dependsOnEntries(module, 'resource', blockAddress(data)));
  for (; module?.call; module = module.call.parent) {
    const { parent, name } = module.call;
    addDependencies(module.address, parent, dependsOnEntries(parent, 'call', name));
  }
  // A `depends_on` is reported first, because changing a reference does not help until it is removed.
  const dependsOnFirst = [...awaitedChanges.filter(({ dependsOn }) => dependsOn), ...awaitedChanges];
  return dependsOnFirst.find(({ resource }) => isRelease(resource)) ?? dependsOnFirst[0];
}

/** A block's `depends_on`, from the plan, or from the source if there is no plan. */
function dependsOnEntries({ definition }: ModuleInstance, kind: 'resource' | 'call', name: string): string[] {
  const plannedBlock = definition.planned(kind, name);
  if (plannedBlock) return listOf(plannedBlock['depends_on']).filter(entry => typeof entry === 'string');
  const expression = definition.body(kind, name)?.attributes.get('depends_on');
  return (expression ? referencesIn(expression) : []).map(steps => steps.slice(0, 2).join('.'));
}
