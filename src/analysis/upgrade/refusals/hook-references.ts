import { childOf, leavesOf, listOf, valueAt, type Json, type Path } from '../../../base/json';
import { namedObject } from '../../../kube/objects';
import { refusal, type Refusal } from '../../../kube/refusal';
import { podOf } from '../hooks';
import { hasUnknownName } from '../ownership';
import { absenceOf } from '../plan/absence';
import type { WholePlan } from '../plan/whole-plan';
import type { ObjectOperation, ReleaseUpgrade } from '../upgrade';

/** The kinds without which a pod does not start, by the last two steps of the field that names one. */
const REFERENCED_KINDS = new Map([
  ['serviceAccountName', 'ServiceAccount'],
  ['secretKeyRef.name', 'Secret'],
  ['secretRef.name', 'Secret'],
  ['secret.secretName', 'Secret'],
  ['secret.name', 'Secret'],
  ['configMapKeyRef.name', 'ConfigMap'],
  ['configMapRef.name', 'ConfigMap'],
  ['configMap.name', 'ConfigMap'],
  ['persistentVolumeClaim.claimName', 'PersistentVolumeClaim'],
]);

/**
 * Helm waits for a hook's pod, so the hook fails if the pod needs an object that the apply creates only afterwards, or
 * has deleted. An object that the plan does not touch is not blamed, since an earlier hook's pod may create it.
 */
export function missingReferences(upgrade: ReleaseUpgrade, operation: ObjectOperation, plan: WholePlan): Refusal[] {
  const pod = operation.action === 'hook' ? podOf(operation.object) : undefined;
  if (!pod) return [];
  return leavesOf(pod.spec).flatMap(([path, name]) => {
    const kind = REFERENCED_KINDS.get(path.slice(-2).join('.'));
    if (kind === undefined || typeof name !== 'string' || !isNeeded(pod.spec, path)) return [];
    const neededObject = namedObject({ apiVersion: 'v1', kind }, name, operation.object.namespace);
    const effects = hasUnknownName(neededObject) ? [] : plan.effectsOn(neededObject, operation);
    const live = effects.map(({ effect }) => effect.operation?.live).find(body => body !== undefined);
    const { other, certainty } = absenceOf(effects, live === undefined ? undefined : live !== null) ?? {};
    // If the object is created in parallel, the pod just waits for it.
    if (!other || certainty === 'possible') return [];
    const hookRefusal =
      other.order === 'before'
        ? refusal('hook-order', [...pod.path, ...path], 'names an object that is deleted before this hook runs')
        : refusal('hook-order', [...pod.path, ...path], 'names an object that is created only after this hook');
    // Some charts render an object only if a lookup does not find it.
    const mayExist = upgrade.asksCluster(other.effect.object) || upgrade.missingAt(neededObject, ['kind']).length > 0;
    return { ...hookRefusal, isUnproven: certainty === 'likely' && mayExist };
  });
}

/** The kubelet skips an optional reference, and a volume that no container mounts. */
function isNeeded(spec: Json | undefined, path: Path): boolean {
  if (valueAt(spec, [...path.slice(0, -1), 'optional']) === true) return false;
  if (path[0] !== 'volumes') return true;
  const volume = valueAt(spec, [...path.slice(0, 2), 'name']);
  return ['containers', 'initContainers']
    .flatMap(list => listOf(childOf(spec, list)))
    .some(container => listOf(childOf(container, 'volumeMounts')).some(mount => childOf(mount, 'name') === volume));
}
