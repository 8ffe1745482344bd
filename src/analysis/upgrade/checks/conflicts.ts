import { uniqueBy } from '../../../base/collections';
import { valueAt, type JsonObject } from '../../../base/json';
import { releaseOf, type Release } from '../../../helm/release';
import { isDeletedOn, isHook, type KubeObject } from '../../../kube/objects';
import { isRelease, type Resource } from '../../../terraform/plan/plan';
import { adopts, hasUnknownName, isOwnedBy, isTakenOver } from '../ownership';
import type { Certainty } from '../plan/absence';
import type { ObjectEffect } from '../plan/object-effects';
import { isCreating, isUnordered, type OrderedEffect, type WholePlan } from '../plan/whole-plan';
import { callsHelm } from '../release-objects';
import type { ObjectOperation, ReleaseUpgrade } from '../upgrade';
import { holdsData } from './data-loss';

/** An object of a release that something else owns or creates too. */
export interface Conflict {
  readonly object: KubeObject;
  /**
   * - `exists`: the object is already there when Helm creates it.
   * - `created-twice`: another step creates the object before Helm does, or at the same time.
   * - `created-again`: a resource of another provider fails to create the object, because the release has it.
   * - `deleted-by-old-owner`: the release takes the object over from another resource, which then deletes it.
   * - `taken-over`: the release deletes the object, which another release has taken over in an earlier apply.
   */
  readonly cause: 'exists' | 'created-twice' | 'created-again' | 'deleted-by-old-owner' | 'taken-over';
  /** The release that has taken the object over, if the plan has it. */
  readonly owner?: Release | undefined;
  /** The other step that touches the object. Absent if the object is in the cluster but not in the plan. */
  readonly other?: OrderedEffect | undefined;
  readonly live?: JsonObject | undefined;
  /** An earlier resource that may delete the object or hand it over, although the plan does not show that. */
  readonly unpredictableResource?: Resource | undefined;
  /** Whether the object's template queries the cluster, and so may skip an object that the other resource created. */
  readonly mayBeLeftOut?: boolean;
  readonly certainty: Certainty;
}

export function conflictsOf(upgrade: ReleaseUpgrade, plan: WholePlan): Conflict[] {
  // A name that the API server generates cannot be taken.
  const namedOperations = upgrade.operations.filter(
    ({ object }) => valueAt(object.body, ['metadata', 'name']) != null && !hasUnknownName(object),
  );
  const conflicts = namedOperations.flatMap(operation => {
    const others = plan
      .effectsOn(operation.object, operation)
      .filter(({ effect }) => effect.operation !== operation && !isSameRelease(upgrade, effect));
    return (
      conflictOnCreation(upgrade, operation, others, plan) ??
      conflictOnDeletion(upgrade, operation, others, plan) ??
      conflictForOtherProvider(upgrade, operation, others) ??
      []
    );
  });
  const namespaceConflicts = plan.effects
    .filter(({ resource, stage }) => resource === upgrade.release.resource && stage === 'namespace')
    .flatMap(effect => createdAgainConflict(effect.object, plan.effectsOn(effect.object, effect), 'after') ?? []);
  return uniqueBy([...conflicts, ...namespaceConflicts], ({ object }) => object.id);
}

/** Two resources with one release name are reported once, by name-in-use, and not for each of their objects. */
function isSameRelease({ release }: ReleaseUpgrade, { resource }: ObjectEffect): boolean {
  if (resource === release.resource || !isRelease(resource)) return false;
  const { before, after } = releaseOf(resource);
  return [before, after].some(
    state => state && state.name === release.after?.name && state.namespace === release.after?.namespace,
  );
}

function conflictOnCreation(
  upgrade: ReleaseUpgrade,
  operation: ObjectOperation,
  others: readonly OrderedEffect[],
  plan: WholePlan,
): Conflict | undefined {
  const { action, stage, object, before, live } = operation;
  const isNew = (action === 'create' || action === 'adopt') && !before && stage !== 'crds';
  if (isHook(object) ? isDeletedOn(object, 'before-hook-creation') : !isNew) return undefined;
  const isDeletedFirst = others.some(({ effect, order }) => effect.action === 'delete' && order === 'before');
  const stepWithObject = others.find(other => other.isSameCluster && !isCreating(other));
  const existingBody = isDeletedFirst || live === null ? undefined : (live ?? stepWithObject?.effect.bodyWithOwner());
  if (!existingBody) return createdTwiceConflict(upgrade, operation, others, plan);

  const oldOwner = others.find(({ effect }) => effect.action === 'delete');
  if (!isHook(object) && adopts(upgrade, existingBody)) {
    if (!oldOwner?.isSameCluster || oldOwner.effect.resource === operation.resource) return undefined;
    return { object, cause: 'deleted-by-old-owner', other: oldOwner, certainty: 'possible' };
  }
  // If the old manifest is not known, assume that the uninstall deletes every object that the old release owns.
  if (upgrade.helmCommand === 'reinstall' && !upgrade.before && isOwnedBy(existingBody, upgrade.release.before)) {
    return undefined;
  }
  const unpredictableResource = stepWithObject ? undefined : plan.unpredictableResourceBefore(operation);
  const conflict = {
    object,
    cause: 'exists',
    other: oldOwner ?? stepWithObject,
    live: live ?? undefined,
    unpredictableResource,
  } as const;
  if (unpredictableResource || (oldOwner && isUnordered(oldOwner))) return { ...conflict, certainty: 'possible' };
  // Without the cluster, it is only a guess that an old hook is still there.
  return {
    ...conflict,
    certainty: !live && stepWithObject && isHook(stepWithObject.effect.object) ? 'likely' : 'certain',
  };
}

/** For an object that does not exist yet: whether another step creates it first, or at the same time. */
function createdTwiceConflict(
  upgrade: ReleaseUpgrade,
  operation: ObjectOperation,
  others: readonly OrderedEffect[],
  plan: WholePlan,
): Conflict | undefined {
  const { object, live } = operation;
  const conflict = { object, cause: 'created-twice' } as const;
  for (const other of others.filter(one => one.isSameCluster && isCreating(one) && one.order !== 'after')) {
    const { effect } = other;
    const isSameResource = effect.resource === operation.resource;
    // Helm decides what to adopt after it has sent crds/, and before it sends anything else.
    const isSeenByHelm = !isSameResource || effect.stage === 'crds';
    if (!isHook(object) && isSeenByHelm && adopts(upgrade, effect.bodyWithOwner())) continue;
    // In a race, the apply passes if the step that comes second accepts an existing object.
    const mayPass = isUnordered(other) && effect.action === 'ensure';
    if (isUnordered(other) && !mayPass && plan.otherReleaseReportsRace(effect, operation)) continue;
    const mayBeLeftOut = !isSameResource && upgrade.asksCluster(object);
    return { ...conflict, other, mayBeLeftOut, certainty: mayPass || mayBeLeftOut ? 'possible' : 'certain' };
  }
  // The release's own namespace has to exist before the install, and then seldom has Helm's label and annotations.
  const isOwnNamespace = object.kind === 'Namespace' && object.name === upgrade.release.after?.namespace;
  const isAdopted = !isHook(object) && adopts(upgrade, object.body);
  if (!isOwnNamespace || live !== undefined || others.length > 0 || isAdopted) return undefined;
  const unpredictableResource = plan.unpredictableResourceBefore(operation);
  return { ...conflict, unpredictableResource, certainty: unpredictableResource ? 'possible' : 'likely' };
}

/** Helm deletes what its old manifest has, whoever owns it by now. An object with data is left to data-deleted. */
function conflictOnDeletion(
  { release }: ReleaseUpgrade,
  operation: ObjectOperation,
  others: readonly OrderedEffect[],
  plan: WholePlan,
): Conflict | undefined {
  const { action, object, live } = operation;
  if (action !== 'delete' || !isTakenOver(release, live) || holdsData(object, live)) return undefined;
  const owner = plan.releaseOwning(live, operation);
  const conflict = { object, cause: 'taken-over', owner, live } as const;
  // A release that the plan does not have may be long gone.
  if (!owner) return { ...conflict, certainty: 'possible' };
  if (!callsHelm(owner)) return { ...conflict, certainty: 'certain' };
  // An upgrade that comes after the deletion creates the object again.
  const update = others.find(({ effect }) => effect.resource === owner.resource && effect.action === 'update');
  if (!update?.effect.before || update.order === 'after') return undefined;
  return { ...conflict, certainty: isUnordered(update) ? 'possible' : 'certain' };
}

/** A conflict on which another provider's resource fails. It is reported for the release, as all findings are. */
function conflictForOtherProvider(
  { helmCommand }: ReleaseUpgrade,
  { action, object, live }: ObjectOperation,
  others: readonly OrderedEffect[],
): Conflict | undefined {
  const leavesRelease = action === 'delete' || action === 'keep';
  if (action === 'hook' || (leavesRelease && (live === null || helmCommand === 'reinstall'))) return undefined;
  if (action === 'delete') return createdAgainConflict(object, others, 'before');
  return createdAgainConflict(object, others, action === 'create' ? 'after' : 'always');
}

/**
 * Finds another provider's resource that fails to create the object. `failsWhen` says when: if it runs `before` the
 * release's step, `after` that step, or `always`.
 */
function createdAgainConflict(
  object: KubeObject,
  others: readonly OrderedEffect[],
  failsWhen: 'before' | 'after' | 'always',
): Conflict | undefined {
  // A resource that is replaced does not count, since it deletes the object before it creates it.
  const other = others.find(
    ({ effect: { action, resource }, isSameCluster }) =>
      isSameCluster && action === 'create' && resource.action === 'create' && !isRelease(resource),
  );
  if (!other) return undefined;
  if (failsWhen === 'always' || other.order === failsWhen) {
    return { object, cause: 'created-again', other, certainty: 'certain' };
  }
  return isUnordered(other) ? { object, cause: 'created-again', other, certainty: 'possible' } : undefined;
}
