import { cached, uniqueBy } from '../../../base/collections';
import { childOf, isObject, listOf, stringOf, valueAt, type Json, type JsonObject } from '../../../base/json';
import type { ReleaseCluster } from '../../../chart/cluster/api-server';
import { isPathSegment, METADATA_ONLY, resourcePath, type ApiResponse } from '../../../kube/client/api';
import { groupOf, isCrd, kindsDefinedBy, type ApiResource, type Kind } from '../../../kube/kinds';
import type { KubeObject } from '../../../kube/objects';

const CRD_RESOURCE: ApiResource = {
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  resource: 'customresourcedefinitions',
  namespaced: false,
};
const PAGE_SIZE = 500;
/** Objects that are no loss: those that Kubernetes puts in every namespace, and those that only describe others. */
const NOT_COUNTED = /^(?:ServiceAccount default|ConfigMap kube-root-ca\.crt|Event .*|PodMetrics .*)$/;

/** Reads a release's objects from its cluster. */
export class LiveObjects {
  /** The objects that the account may not read, or for which the cluster gave no answer. */
  readonly unreadableObjects: KubeObject[] = [];
  readonly #bodies = new Map<string, JsonObject | null | undefined>();
  readonly #definitions = new Map<string, Promise<ApiResponse>>();

  constructor(readonly cluster: ReleaseCluster) {}

  /** The live object: `null` if the cluster has none, and `undefined` if it was not loaded or may not be read. */
  readonly of = (object: KubeObject): JsonObject | null | undefined => this.#bodies.get(keyOf(object));

  async load(objects: readonly KubeObject[]): Promise<void> {
    const loadOne = async (object: KubeObject): Promise<unknown> =>
      this.#bodies.set(keyOf(object), await this.#read(object));
    await Promise.all(uniqueBy(objects, keyOf).map(loadOne));
  }

  /** The definition of a custom kind that the cluster serves. */
  async definitionOf(kind: Kind): Promise<JsonObject | undefined> {
    const resource = this.cluster.discovery.resourceOf(kind);
    if (!resource) return undefined;
    const name = `${resource.resource}.${groupOf(kind.apiVersion)}`;
    const path = resourcePath(CRD_RESOURCE, undefined, name);
    const { status, body } = await cached(this.#definitions, name, () => this.cluster.server.api.get(path));
    return status === 200 && isObject(body) ? body : undefined;
  }

  /** How many objects are deleted along with a CRD or a Namespace. `undefined` if the account cannot list them all. */
  async countObjectsInside(object: KubeObject): Promise<number | undefined> {
    const body = this.of(object);
    if (!body) return undefined;
    // Every version of a custom kind lists the same objects, so one is enough.
    const definedKinds = isCrd(object) ? kindsDefinedBy(body).slice(0, 1) : [];
    const counts = await Promise.all(
      object.kind === 'Namespace'
        ? this.cluster.discovery.listableKinds.flatMap(kind => (kind.namespaced ? this.#count(kind, object.name) : []))
        : definedKinds.map(kind => this.#count(kind)),
    );
    if (counts.length === 0 || counts.includes(undefined)) return undefined;
    return counts.reduce((sum: number, count = 0) => sum + count, 0);
  }

  /** Whether the volume of a PersistentVolumeClaim outlives it. */
  async hasRetainedVolume(object: KubeObject): Promise<boolean> {
    const name = stringOf(valueAt(this.of(object), ['spec', 'volumeName'])) ?? '';
    if (object.kind !== 'PersistentVolumeClaim' || !isPathSegment(name)) return false;
    const { body } = await this.cluster.server.api.get(`/api/v1/persistentvolumes/${encodeURIComponent(name)}`);
    return valueAt(body, ['spec', 'persistentVolumeReclaimPolicy']) === 'Retain';
  }

  async #read(object: KubeObject): Promise<JsonObject | null | undefined> {
    const resource = this.cluster.discovery.resourceOf(object);
    const name = stringOf(valueAt(object.body, ['metadata', 'name'])) ?? '';
    if (resource === null || ![name, object.namespace ?? name].every(isPathSegment)) return null;
    const response = resource && (await this.cluster.server.api.get(resourcePath(resource, object.namespace, name)));
    if (response?.status === 404) return null;
    if (response?.status === 200 && isObject(response.body)) return response.body;
    this.unreadableObjects.push(object);
    return undefined;
  }

  async #count(resource: ApiResource, namespace?: string): Promise<number | undefined> {
    const isCounted = (item: Json): boolean =>
      !NOT_COUNTED.test(`${resource.kind} ${stringOf(valueAt(item, ['metadata', 'name'])) ?? ''}`);
    const path = `${resourcePath(resource, namespace)}?limit=${PAGE_SIZE}`;
    const { status, body } = await this.cluster.server.api.get(path, METADATA_ONLY);
    if (status !== 200) return undefined;
    const onPage = listOf(childOf(body, 'items')).filter(isCounted).length;
    const remaining = valueAt(body, ['metadata', 'remainingItemCount']);
    return onPage + (onPage > 0 && typeof remaining === 'number' ? remaining : 0);
  }
}

/** The key includes the API version, since the server converts an object to the version that a request names. */
function keyOf({ id, apiVersion }: KubeObject): string {
  return `${apiVersion}${id}`;
}
