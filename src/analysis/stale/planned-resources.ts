// With the manifest experiment, provider 3.1 plans `resources` from a server-side dry run, and fills it in after the
// apply from the live objects. Terraform fails the apply wherever the two differ.
import {
  childOf,
  childrenOf,
  isList,
  isObject,
  listOf,
  objectOf,
  parseJson,
  sameValue,
  stringOf,
  valueAt,
  type Json,
  type Path,
} from '../../base/json';
import type { Release } from '../../helm/release';
import { byId, isSecret, objectsIn, objectsInManifest, type KubeObject } from '../../kube/objects';
import { hasMark } from '../../terraform/plan/marks';

export interface ResourcesMismatch {
  /**
   * - `left-out`: the dry run found no namespace for the object.
   * - `label`: Helm adds `app.kubernetes.io/managed-by`, and the dry run does not.
   * - `allocated`: the API server picks a node port or a Job's selector anew each time.
   * - `removed`: Helm's patch removes a field that the dry run keeps.
   */
  readonly cause: 'left-out' | 'label' | 'allocated' | 'removed';
  readonly object: KubeObject;
}

/** The maps from which a removed key stays removed. Elsewhere the API server may put a default in its place. */
const FREE_FORM_MAPS = new Set<unknown>(['data', 'binaryData', 'labels', 'annotations']);

/** The first object whose entry in the planned `resources` will differ from the live object, and why. */
export function resourcesMismatch({ resource, before, after }: Release): ResourcesMismatch | undefined {
  const resources = childOf(resource.after, 'resources');
  if (!isObject(resources) || hasMark(resource.unknown, ['resources']) || after?.manifest === undefined) {
    return undefined;
  }
  const namespace = after.namespace ?? '';
  const dryRuns = byId(Object.values(resources).flatMap(text => objectsIn(parseJson(stringOf(text) ?? ''), namespace)));
  const objects = byId(objectsInManifest(after.manifest, namespace) ?? []);
  const oldManifest = resource.action === 'update' ? before?.manifest : undefined;
  const oldObjects = byId(oldManifest === undefined ? [] : (objectsInManifest(oldManifest, namespace) ?? []));
  // The dry run of an existing object keeps its allocated fields. Without the old manifest, any object may exist.
  const isNew = (id: string): boolean =>
    resource.action !== 'update' || (oldManifest !== undefined && !oldObjects.has(id));
  // The provider masks each set_sensitive name in the manifest, so a change to those names looks like a removed key.
  const hasSameMasks = sameValue(before?.sensitiveNames, after.sensitiveNames);

  for (const [id, object] of objects) {
    const dryRun = dryRuns.get(id)?.body;
    if (!dryRun) {
      if (dryRuns.size < objects.size) return { cause: 'left-out', object };
      continue;
    }
    // The dry run of a replacement still sees the old object, which is deleted before the install.
    const expected = resource.action === 'replace' ? object.body : dryRun;
    if (!isSecret(object) && valueAt(expected, ['metadata', 'labels', 'app.kubernetes.io/managed-by']) !== 'Helm') {
      return { cause: 'label', object };
    }
    if (isNew(id) && hasAllocatedField(object, dryRun)) return { cause: 'allocated', object };
    if (hasSameMasks && keepsRemovedField(oldObjects.get(id)?.body, withStringDataInData(object), dryRun, [])) {
      return { cause: 'removed', object };
    }
  }
  return undefined;
}

/** The API server moves a Secret's `stringData` into `data`. */
function withStringDataInData({ body }: KubeObject): Json {
  return { ...body, data: { ...objectOf(body['data']), ...objectOf(body['stringData']) } };
}

function hasAllocatedField({ kind, apiVersion, body }: KubeObject, dryRun: Json): boolean {
  if (kind === 'Job' && apiVersion === 'batch/v1') return valueAt(body, ['spec', 'manualSelector']) !== true;
  const nodePortsIn = (service: Json): number =>
    listOf(valueAt(service, ['spec', 'ports'])).filter(port => childOf(port, 'nodePort')).length;
  return kind === 'Service' && apiVersion === 'v1' && nodePortsIn(dryRun) > nodePortsIn(body);
}

/** Whether the dry run still has a map key or a named list item that the new manifest drops from the old one. */
function keepsRemovedField(
  old: Json | undefined,
  updated: Json | undefined,
  dryRun: Json | undefined,
  path: Path,
): boolean {
  if (dryRun === undefined) return false;
  if (isList(old)) {
    return old.some(item => {
      const name = childOf(item, 'name');
      const [inUpdated, inDryRun] = [updated, dryRun].map(list =>
        listOf(list).find(other => childOf(other, 'name') === name),
      );
      if (name === undefined || inDryRun === undefined) return false;
      return inUpdated === undefined || keepsRemovedField(item, inUpdated, inDryRun, path);
    });
  }
  return childrenOf(old).some(([key, child]) => {
    const [inUpdated, inDryRun] = [childOf(updated, key), childOf(dryRun, key)];
    if (!FREE_FORM_MAPS.has(path.at(-1))) return keepsRemovedField(child, inUpdated, inDryRun, [...path, key]);
    return inUpdated === undefined && inDryRun !== undefined && key !== 'app.kubernetes.io/managed-by';
  });
}
