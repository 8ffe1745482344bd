import { uniqueBy } from '../../../base/collections';
import { childOf, listOf, valueAt, type JsonObject } from '../../../base/json';
import { isCrd } from '../../../kube/kinds';
import { isDeletedOn, type KubeObject } from '../../../kube/objects';
import { commandText, leftoverHooks, podOf } from '../hooks';
import { isDestroyedLast, isDestroying } from '../plan/order';
import type { ObjectOperation, ReleaseUpgrade } from '../upgrade';

/** An operation that deletes data. */
export interface DataLoss {
  readonly operation: ObjectOperation;
  /**
   * - `deletion`: an upgrade or an uninstall deletes the object.
   * - `hook`: the object is a hook, which Helm deletes before it creates it again.
   * - `scale-down`: a StatefulSet deletes the claims of the pods that it loses.
   * - `command`: a delete hook has a command that deletes claims, volumes, CRDs or Namespaces.
   */
  readonly cause: 'deletion' | 'hook' | 'scale-down' | 'command';
  /** How many live objects are deleted along with a CRD or a Namespace, if the cluster was asked. */
  readonly objectsInside?: number | undefined;
  /** Whether the live volume of a deleted claim has the reclaim policy Retain. */
  readonly isVolumeRetained?: boolean | undefined;
}

const KINDS_WITH_DATA = new Set(['PersistentVolumeClaim', 'PersistentVolume', 'Namespace']);
/** A flag, with the next word too if that is the value of one of kubectl's common flags. */
const FLAG = /\s(?:(?:-[nl]|--(?:namespace|(?:field-)?selector|context|kubeconfig|timeout|grace-period))\s+|-)\S+/g;
const DELETE_COMMAND =
  /\bdelete[\s\\]+(?:[\w.]+,)*(?:pvc?|crd|ns|persistentvolume(?:claim)?|customresourcedefinition|namespace)s?(?![\w-])/;

export function dataLossesOf(upgrade: ReleaseUpgrade): DataLoss[] {
  if (failsOnOwnName(upgrade)) return [];
  const leftoverHookIds = new Set(leftoverHooks(upgrade).map(({ id }) => id));
  const losses = upgrade.operations.flatMap((operation): DataLoss | [] => {
    const { action, object, before, live } = operation;
    const currentBody = live ?? (before ?? object).body;
    if (action === 'hook' && isDestroying(operation) && hasDeleteCommand(object)) {
      return { operation, cause: 'command' };
    }
    // The release's own namespace always exists when a hook runs, since Helm has stored its record there by then.
    const isOwnNamespace = object.kind === 'Namespace' && object.name === upgrade.release.after?.namespace;
    if (live === null && !(isOwnNamespace && action === 'hook')) return [];
    if (isScaledDown(operation, currentBody)) return { operation, cause: 'scale-down' };
    if (!holdsData(object, currentBody)) return [];
    if (action === 'delete') return { operation, cause: 'deletion' };
    const exists = live !== undefined || isOwnNamespace || leftoverHookIds.has(object.id);
    return action === 'hook' && exists && isDeletedOn(object, 'before-hook-creation')
      ? { operation, cause: 'hook' }
      : [];
  });
  return uniqueBy(losses, ({ operation }) => operation.object.id);
}

function hasDeleteCommand(hook: KubeObject): boolean {
  return DELETE_COMMAND.test(commandText(podOf(hook)?.spec).replace(FLAG, ''));
}

/** With `create_before_destroy`, the install fails on the old release's name, so the uninstall never runs. */
function failsOnOwnName({ release: { resource, before, after } }: ReleaseUpgrade): boolean {
  const keepsName = after !== undefined && before?.name === after.name && before?.namespace === after.namespace;
  return keepsName && isDestroyedLast(resource) && childOf(resource.after, 'upgrade_install') !== true;
}

export function holdsData(object: KubeObject, currentBody: JsonObject): boolean {
  if (object.apiVersion === 'v1') return KINDS_WITH_DATA.has(object.kind);
  return isCrd(object) || deletesClaims(object, currentBody, 'whenDeleted');
}

function deletesClaims({ kind }: KubeObject, body: JsonObject, policy: 'whenDeleted' | 'whenScaled'): boolean {
  return (
    kind === 'StatefulSet' &&
    listOf(valueAt(body, ['spec', 'volumeClaimTemplates'])).length > 0 &&
    valueAt(body, ['spec', 'persistentVolumeClaimRetentionPolicy', policy]) === 'Delete'
  );
}

function isScaledDown({ action, object, before, live }: ObjectOperation, currentBody: JsonObject): boolean {
  if ((action !== 'patch' && action !== 'replace') || (!before && !live)) return false;
  const [from, inOldManifest, inNewManifest] = [currentBody, before?.body, object.body].map(body =>
    valueAt(body, ['spec', 'replicas']),
  );
  // When a chart stops setting `replicas`, as for an autoscaler, the API server resets the field to 1.
  const to = inNewManifest ?? (inOldManifest != null || action === 'replace' ? 1 : from);
  return (
    typeof from === 'number' && typeof to === 'number' && to < from && deletesClaims(object, object.body, 'whenScaled')
  );
}
