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

/** The maps in which the API server does not put a default in place of a removed key. */
const FREE_FORM_MAPS = new Set<unknown>(['data', 'binaryData', 'labels', 'annotations']);

export function resourcesMismatch({ resource, before, after }: Release): ResourcesMismatch | undefined {
  const resources = childOf(resource.after, 'resources');
  if (!isObject(resources) || hasMark(resource.unknown, ['resources']) || after?.manifest === undefined) {
    return undefined;
  }
  const namespace = after.namespace ?? '';
  const planned = byId(Object.values(resources).flatMap(text => objectsIn(parseJson(stringOf(text) ?? ''), namespace)));
  const objects = byId(objectsInManifest(after.manifest, namespace) ?? []);
  const upgraded = resource.action === 'update' ? before?.manifest : undefined;
  const old = byId(upgraded === undefined ? [] : (objectsInManifest(upgraded, namespace) ?? []));
  // The dry run of an existing object keeps its allocated fields. Without the old manifest, any object may exist.
  const isNew = (id: string): boolean => resource.action !== 'update' || (upgraded !== undefined && !old.has(id));
  // The provider masks each set_sensitive name in the manifest, so a change to those names looks like a removed key.
  const masksAlike = sameValue(before?.sensitiveNames, after.sensitiveNames);

  for (const [id, object] of objects) {
    const dryRun = planned.get(id)?.body;
    if (!dryRun) {
      if (planned.size < objects.size) return { cause: 'left-out', object };
      continue;
    }
    // The dry run of a replacement still sees the old object, which is deleted before the install.
    const labelled = resource.action === 'replace' ? object.body : dryRun;
    if (!isSecret(object) && valueAt(labelled, ['metadata', 'labels', 'app.kubernetes.io/managed-by']) !== 'Helm') {
      return { cause: 'label', object };
    }
    if (isNew(id) && hasAllocatedField(object, dryRun)) return { cause: 'allocated', object };
    if (masksAlike && keepsRemovedField(old.get(id)?.body, withStringData(object), dryRun, [])) {
      return { cause: 'removed', object };
    }
  }
  return undefined;
}

/** The API server moves a Secret's `stringData` into `data`. */
function withStringData({ body }: KubeObject): Json {
  return { ...body, data: { ...objectOf(body['data']), ...objectOf(body['stringData']) } };
}

function hasAllocatedField({ kind, apiVersion, body }: KubeObject, dryRun: Json): boolean {
  if (kind === 'Job' && apiVersion === 'batch/v1') return valueAt(body, ['spec', 'manualSelector']) !== true;
  const nodePortsIn = (service: Json): number =>
    listOf(valueAt(service, ['spec', 'ports'])).filter(port => childOf(port, 'nodePort')).length;
  return kind === 'Service' && apiVersion === 'v1' && nodePortsIn(dryRun) > nodePortsIn(body);
}

function keepsRemovedField(
  old: Json | undefined,
  fresh: Json | undefined,
  dryRun: Json | undefined,
  path: Path,
): boolean {
  if (dryRun === undefined) return false;
  if (isList(old)) {
    return old.some(item => {
      const name = childOf(item, 'name');
      const [inFresh, inDryRun] = [fresh, dryRun].map(list =>
        listOf(list).find(other => childOf(other, 'name') === name),
      );
      if (name === undefined || inDryRun === undefined) return false;
      return inFresh === undefined || keepsRemovedField(item, inFresh, inDryRun, path);
    });
  }
  return childrenOf(old).some(([key, child]) => {
    const [inFresh, inDryRun] = [childOf(fresh, key), childOf(dryRun, key)];
    if (!FREE_FORM_MAPS.has(path.at(-1))) return keepsRemovedField(child, inFresh, inDryRun, [...path, key]);
    return inFresh === undefined && inDryRun !== undefined && key !== 'app.kubernetes.io/managed-by';
  });
}
