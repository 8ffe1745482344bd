import { withoutKeys } from '../../../terraform/plan/address';
import type { Resource } from '../../../terraform/plan/plan';
import type { DependencyGraph } from './dependency-graph';

/**
 * The stages of an install or an upgrade, in order. `namespace` is `create_namespace`, `record` stores the new
 * revision, and the stages of hooks are named after their events. A resource that is not a release has only `objects`.
 */
const APPLY_STAGES = [
  'crds',
  'namespace',
  'record',
  'pre-install',
  'pre-upgrade',
  'objects',
  'deletions',
  'post-install',
  'post-upgrade',
] as const;

/** The stages of an uninstall, in order. A resource that is not a release has only `uninstall`. */
const DESTROY_STAGES = ['pre-delete', 'uninstall', 'post-delete'] as const;

/** A moment of the apply. */
export interface ApplyStep {
  readonly resource: Resource;
  readonly stage: (typeof APPLY_STAGES | typeof DESTROY_STAGES)[number];
  /** The step's index among the release's operations. Without an index, the step is the start of its stage. */
  readonly position?: number | undefined;
}

/** `parallel` steps race. `unknown` means that a local may order the steps, and there is no source to tell. */
export type Order = 'before' | 'after' | 'parallel' | 'unknown';

/** Whether `step` happens before or after `other`. */
export function orderOf(graph: DependencyGraph, step: ApplyStep, other: ApplyStep): Order {
  if (step.resource === other.resource) {
    const difference = stageNumber(step) - stageNumber(other) || (step.position ?? -1) - (other.position ?? -1);
    return difference === 0 ? 'parallel' : orderIf(difference < 0);
  }
  const [destroys, otherDestroys] = [isDestroying(step), isDestroying(other)];
  const [dependencies, otherDependencies] = [graph.of(step.resource), graph.of(other.resource)];
  const [block, otherBlock] = [withoutKeys(step.resource.address), withoutKeys(other.resource.address)];
  // Terraform orders a destruction by the dependencies in the state, which the configuration may no longer have.
  const usesStateOrder = destroys || otherDestroys;
  const isNeededByOther =
    otherDependencies.blocks.has(block) || (usesStateOrder && other.resource.dependsOn.includes(block));
  const needsOther =
    dependencies.blocks.has(otherBlock) || (usesStateOrder && step.resource.dependsOn.includes(otherBlock));
  if (!isNeededByOther && !needsOther) {
    if (dependencies.isComplete && otherDependencies.isComplete) return 'parallel';
    if (other.resource.dependsOn.includes(block)) return 'before';
    return step.resource.dependsOn.includes(otherBlock) ? 'after' : 'unknown';
  }
  // Terraform creates a dependency first, and destroys it last.
  if (destroys === otherDestroys) return orderIf(destroys ? needsOther : isNeededByOther);
  // Whichever of the two depends on the other, the destruction comes first, unless create_before_destroy delays it.
  return orderIf(destroys !== isDestroyedLast(destroys ? step.resource : other.resource));
}

function orderIf(isBefore: boolean): Order {
  return isBefore ? 'before' : 'after';
}

function stageNumber({ resource, stage }: ApplyStep): number {
  const stages = isDestroyedLast(resource) ? [APPLY_STAGES, DESTROY_STAGES] : [DESTROY_STAGES, APPLY_STAGES];
  return stages.flat().indexOf(stage);
}

/** Whether the step is part of destroying the resource, which for a release is the uninstall of the old revision. */
export function isDestroying({ stage }: ApplyStep): boolean {
  return DESTROY_STAGES.some(other => other === stage);
}

/** Whether the old object is destroyed after the new one is created, as with `create_before_destroy`. */
export function isDestroyedLast({ actions, deposed }: Resource): boolean {
  return deposed || actions[0] === 'create';
}
