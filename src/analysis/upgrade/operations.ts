import { compareText } from '../../base/collections';
import { childOf, valueAt, type JsonObject } from '../../base/json';
import type { Release } from '../../helm/release';
import { byId, isHook, RESOURCE_POLICY, type KubeObject } from '../../kube/objects';
import { hooksOn } from './hooks';
import { adopts, isOwnedBy, newOwner } from './ownership';
import { isDestroyedLast, type ApplyStep } from './plan/order';
import type { ReleaseObjects } from './release-objects';
import type { ObjectOperation } from './upgrade';

/** What the cluster holds for an object: `null` if nothing, and `undefined` if that is not known. */
type LiveLookup = (object: KubeObject) => JsonObject | null | undefined;

/** An operation before `operationsOf` adds its resource, its position and the live object. */
type PartialOperation = Pick<ObjectOperation, 'action' | 'stage' | 'object'> & { readonly before?: KubeObject };

/** The order in which Helm sends objects. Other kinds come last, in alphabetical order. */
const INSTALL_ORDER = `PriorityClass Namespace NetworkPolicy ResourceQuota LimitRange PodSecurityPolicy
  PodDisruptionBudget ServiceAccount Secret ConfigMap StorageClass PersistentVolume PersistentVolumeClaim
  CustomResourceDefinition ClusterRole ClusterRoleBinding Role RoleBinding Service DaemonSet Pod ReplicationController
  ReplicaSet Deployment HorizontalPodAutoscaler StatefulSet Job CronJob IngressClass Ingress APIService`.split(/\s+/);

/** What Helm 3 does to each object, in its order. `idsMarkedKeep`: those that an earlier step annotates `keep`. */
export function operationsOf(
  sides: ReleaseObjects,
  liveOf: LiveLookup = () => undefined,
  idsMarkedKeep: ReadonlySet<string> = new Set(),
): ObjectOperation[] {
  const { resource } = sides.release;
  const sorted = { ...sides, before: inInstallOrder(sides.before), after: inInstallOrder(sides.after) };
  const operations =
    sides.helmCommand === 'upgrade'
      ? upgradeOperations(sorted, liveOf, idsMarkedKeep)
      : uninstallAndInstall(sorted, liveOf);
  return operations.map(({ before, ...operation }, position) => ({
    ...operation,
    resource,
    position,
    before,
    live: liveOf(operation.object),
  }));
}

/** An upgrade creates and patches before it deletes. */
function upgradeOperations(
  sides: ReleaseObjects,
  liveOf: LiveLookup,
  idsMarkedKeep: ReadonlySet<string>,
): PartialOperation[] {
  const { release, before, after } = sides;
  if (!after) return [];
  const [oldManifest, newManifest] = [byId(manifestOf(before)), byId(manifestOf(after))];
  const writes = manifestOf(after).map((object): PartialOperation => {
    const [old, live] = [oldManifest.get(object.id), liveOf(object)];
    // Where the old manifest is not known, an object that may exist is assumed to be in it.
    const isInRelease = before ? old !== undefined : !live || isOwnedBy(live, newOwner(release));
    const update = forcesUpdate(release) ? 'replace' : 'patch';
    const action = isInRelease && live !== null ? update : creationOrAdoption(sides, live);
    return { action, stage: 'objects', object, before: old };
  });
  const removals = [...oldManifest.values()]
    .filter(({ id }) => !newManifest.has(id))
    // An upgrade reads helm.sh/resource-policy from the live object, and keeps it only if the value is exactly `keep`.
    .map(object => {
      const policy = valueAt(liveOf(object) ?? object.body, RESOURCE_POLICY);
      return removal(policy === 'keep' || idsMarkedKeep.has(object.id) ? 'keep' : 'delete', 'deletions', object);
    });
  return [...hookRuns('pre-upgrade', after), ...writes, ...removals, ...hookRuns('post-upgrade', after)];
}

/** A release that is only created has no uninstall, and one that is only destroyed has no install. */
function uninstallAndInstall(sides: ReleaseObjects, liveOf: LiveLookup): PartialOperation[] {
  const removals = uninstallOperations(sides);
  if (isDestroyedLast(sides.release.resource)) return [...installOperations(sides, liveOf), ...removals];
  const deletedIds = new Set(removals.flatMap(({ action, object }) => (action === 'delete' ? object.id : [])));
  return [...removals, ...installOperations(sides, object => (deletedIds.has(object.id) ? null : liveOf(object)))];
}

function uninstallOperations({ helmCommand, before }: ReleaseObjects): PartialOperation[] {
  const objects = [...byId(manifestOf(before)).values()];
  // An install has old objects only if Terraform forgets the old release, which leaves them all in the cluster.
  if (helmCommand === 'install') return objects.map(object => removal('keep', 'uninstall', object));
  return [
    ...hookRuns('pre-delete', before),
    // An uninstall reads the policy from the stored manifest, and keeps an object that has any policy at all.
    ...objects.map(object =>
      removal(valueAt(object.body, RESOURCE_POLICY) === undefined ? 'delete' : 'keep', 'uninstall', object),
    ),
    ...hookRuns('post-delete', before),
  ];
}

function installOperations(sides: ReleaseObjects, liveOf: LiveLookup): PartialOperation[] {
  const { newCrds, after } = sides;
  return [
    ...newCrds.filter(crd => !liveOf(crd)).map(object => ({ action: 'create', stage: 'crds', object }) as const),
    ...hookRuns('pre-install', after),
    ...manifestOf(after).map(
      object => ({ action: creationOrAdoption(sides, liveOf(object)), stage: 'objects', object }) as const,
    ),
    ...hookRuns('post-install', after),
  ];
}

function creationOrAdoption(sides: ReleaseObjects, live: ReturnType<LiveLookup>): 'create' | 'adopt' {
  return live && adopts(sides, live) ? 'adopt' : 'create';
}

function removal(action: 'keep' | 'delete', stage: ApplyStep['stage'], object: KubeObject): PartialOperation {
  return { action, stage, object, before: object };
}

function hookRuns(event: ApplyStep['stage'], objects: readonly KubeObject[] = []): PartialOperation[] {
  return hooksOn(event, objects).map(object => ({ action: 'hook', stage: event, object }));
}

function manifestOf(objects: readonly KubeObject[] = []): KubeObject[] {
  return objects.filter(object => !isHook(object));
}

function inInstallOrder(objects: readonly KubeObject[] | undefined): KubeObject[] | undefined {
  const rank = ({ kind }: KubeObject): number =>
    INSTALL_ORDER.includes(kind) ? INSTALL_ORDER.indexOf(kind) : INSTALL_ORDER.length;
  return objects?.toSorted((left, right) => rank(left) - rank(right) || compareText(left.kind, right.kind));
}

/** The provider passes `force_update` to Helm for an update only. */
export function forcesUpdate({ resource }: Release): boolean {
  return resource.action === 'update' && childOf(resource.after, 'force_update') === true;
}
