import { uniqueBy } from '../../../base/collections';
import { valueAt, type Json } from '../../../base/json';
import type { KubeObject } from '../../../kube/objects';
import { DNS_LABEL } from '../../../kube/server/validation/text-formats';
import { isRelease, type Resource } from '../../../terraform/plan/plan';
import type { LiveObjects } from '../cluster/live-objects';
import { hasUnknownName, newOwner } from '../ownership';
import { absenceOf, type Absence } from '../plan/absence';
import { namespaceObject } from '../plan/object-effects';
import { isDestroying, type ApplyStep } from '../plan/order';
import type { OrderedEffect, WholePlan } from '../plan/whole-plan';
import type { ReleaseUpgrade } from '../upgrade';

/** A namespace in which Helm creates something at some step. */
interface NamespaceUse {
  readonly name: string;
  /** The first object that goes there. Absent for the release's own namespace, where Helm stores its record. */
  readonly object: KubeObject | undefined;
  readonly step: ApplyStep;
}

/** A namespace that takes no new object when Helm needs it. */
export interface MissingNamespace extends NamespaceUse, Absence {
  readonly state: 'absent' | 'terminating' | 'invalid-name';
  /** An earlier resource that may create the namespace, although the plan does not show that. */
  readonly unpredictableResource?: Resource | undefined;
}

export function missingNamespacesOf(
  upgrade: ReleaseUpgrade,
  plan: WholePlan,
  liveObjects: LiveObjects | undefined,
): MissingNamespace[] {
  const missing = namespaceUsesOf(upgrade, liveObjects).flatMap((use): MissingNamespace | [] => {
    const { name, object, step } = use;
    const live = liveObjects?.of(namespaceObject(name));
    const certainFailure = { ...use, other: undefined, certainty: 'certain' } as const;
    if (!object && !DNS_LABEL.accepts(name)) return { ...certainFailure, state: 'invalid-name' };
    if (isTerminating(live)) return { ...certainFailure, state: 'terminating' };
    const effects = plan.effectsOn(namespaceObject(name), step);
    // If another provider deletes the namespace that the release stays in, data-deleted reports that.
    const staysInNamespace = upgrade.release.before?.namespace === name && upgrade.release.after?.namespace === name;
    if (staysInNamespace && effects.some(isDeletionByOtherProvider)) return [];
    const absence = absenceOf(effects, live === undefined ? undefined : live !== null);
    // If the chart renders its release's namespace, object-conflict reports that, unless it is known to be absent.
    const isConflict = !object && live !== null && absence?.other?.effect.resource === step.resource;
    if (!absence || isConflict) return [];
    return {
      ...use,
      ...absence,
      state: 'absent',
      unpredictableResource: plan.unpredictableResourceBefore(step, 'namespaces'),
    };
  });
  return uniqueBy(missing, ({ name }) => name);
}

function isDeletionByOtherProvider({ effect, isSameCluster }: OrderedEffect): boolean {
  return isSameCluster && effect.action === 'delete' && !isRelease(effect.resource);
}

function namespaceUsesOf(
  { release, operations }: ReleaseUpgrade,
  liveObjects: LiveObjects | undefined,
): NamespaceUse[] {
  const uses = operations.flatMap((step): NamespaceUse | [] => {
    const { action, object } = step;
    const name = liveObjects?.cluster.discovery.resourceOf(object)?.namespaced === false ? undefined : object.namespace;
    const isCreated = (action === 'create' || action === 'hook') && !hasUnknownName(object);
    const isReleaseNamespace = name === newOwner(release).namespace && !isDestroying(step);
    return name !== undefined && isCreated && !isReleaseNamespace ? { name, object, step } : [];
  });
  const name = release.after?.namespace;
  if (name) uses.unshift({ name, object: undefined, step: { resource: release.resource, stage: 'record' } });
  return uniqueBy(uses, use => `${use.step.stage} ${use.name}`);
}

export function isTerminating(namespace: Json | undefined): boolean {
  return valueAt(namespace, ['status', 'phase']) === 'Terminating';
}
