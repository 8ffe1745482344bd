// Finds the objects that another provider's resource is to create, and that an installed release has already.
import type { NotChecked } from '../../../base/not-checked';
import type { Clusters } from '../../../chart/cluster/clusters';
import { catchNotChecked, NotCheckedError, type NotCheckedReason } from '../../../chart/not-checked';
import { say, type Shown } from '../../../disclosure/shown';
import type { Release } from '../../../helm/release';
import type { KubeObject } from '../../../kube/objects';
import { isRelease, type Resource } from '../../../terraform/plan/plan';
import type { Analysis } from '../../analysis';
import { ownerOf } from '../ownership';
import type { ObjectEffect } from '../plan/object-effects';
import { isSameCluster } from '../plan/same-cluster';
import type { WholePlan } from '../plan/whole-plan';
import { callsHelm } from '../release-objects';
import { LiveObjects } from './live-objects';

export interface TakenObject {
  readonly creator: Resource;
  readonly object: KubeObject;
  /** Absent if the object's annotations name a release that the plan does not have. */
  readonly owner: Release | undefined;
  /** A resource that may delete the object first, although the plan does not show that. */
  readonly unpredictableResource: Resource | undefined;
}

/** One request for each new object. Its annotations name its release, so the releases' manifests are not needed. */
export async function takenObjectsOf(
  { releases, evaluator, gate }: Analysis,
  plan: WholePlan,
  clusters: Clusters,
): Promise<(TakenObject | NotChecked<Shown>)[]> {
  // Only a release leads to a cluster, and that of a changing release has been read already.
  const candidates = [...releases.filter(callsHelm), ...releases.filter(({ before }) => before)];
  const check = async (creation: ObjectEffect): Promise<(TakenObject | NotChecked<Shown>)[]> => {
    const release = candidates.find(({ resource }) => isSameCluster(evaluator, creation.resource, resource));
    if (!release) return [];
    const reasons: NotCheckedReason[] = [];
    const cluster = await catchNotChecked(() => clusters.of(release), callsHelm(release) ? [] : reasons);
    const taken =
      cluster && (await catchNotChecked(() => takenObject(creation, plan, new LiveObjects(cluster)), reasons));
    return taken
      ? [taken]
      : reasons.map(reason => ({
          ...reason,
          subject: gate.address(cluster ? creation.resource.address : release.address),
        }));
  };
  const creations = plan.effects.filter(
    effect => effect.action === 'create' && !isRelease(effect.resource) && !meetsOtherStep(effect, plan),
  );
  return (await Promise.all(creations.map(check))).flat();
}

/** Whether the plan deletes the object, or a changing release has it. That release's own conflicts then cover it. */
function meetsOtherStep(creation: ObjectEffect, plan: WholePlan): boolean {
  return plan.effectsOn(creation.object, creation).some(({ effect }) => effect.action === 'delete' || effect.operation);
}

async function takenObject(
  creation: ObjectEffect,
  plan: WholePlan,
  liveObjects: LiveObjects,
): Promise<TakenObject | undefined> {
  const { resource: creator, object } = creation;
  await liveObjects.load([object]);
  const live = liveObjects.of(object);
  if (live === undefined) {
    throw new NotCheckedError(
      say`the cluster did not show whether a release has its object already`,
      say`use an account that may read it`,
    );
  }
  if (!live || !ownerOf(live)) return undefined;
  const owner = plan.releaseOwning(live, creation);
  const unpredictableResource = owner && callsHelm(owner) ? owner.resource : plan.unpredictableResourceBefore(creation);
  return { creator, object, owner, unpredictableResource };
}
