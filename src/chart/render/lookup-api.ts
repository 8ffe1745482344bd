import { groupBy, uniqueBy } from '../../base/collections';
import { objectOf, type Json, type JsonObject } from '../../base/json';
import type { ApiResponse } from '../../kube/client/api';
import { builtInKind, capabilityOf, groupOf, isNamespaced, type Kind } from '../../kube/kinds';
import { isHook, type KubeObject } from '../../kube/objects';
import { storedSecret } from '../../kube/secret-keys';
import { withAssignedFields } from '../../kube/server/assigned';
import { failure, serveOnLoopback } from '../cluster/loopback';
import { withHelmMetadata } from '../../kube/patch/helm-patch';

/** The name and the namespace of a release. Neither is secret. */
export interface ReleaseName {
  readonly name: string;
  readonly namespace: string;
}

/** A `lookup` whose answer only the cluster has. Without a name, it asks for a list. */
export interface MissedLookup {
  readonly kind: string | undefined;
  readonly name: string | undefined;
  readonly namespace?: string | undefined;
}

/** The contents of the fake API that answers `lookup` when there is no cluster. */
export interface LookupContents {
  readonly release: ReleaseName;
  readonly objects: readonly KubeObject[];
  readonly kinds: readonly Kind[];
  /** The API versions that are served, including those of which no kind is known. */
  readonly apiVersions: readonly string[];
  readonly kubeVersion: string;
}

const RESOURCE_PATH =
  /^\/(?:api\/(v1)|apis\/([^/]+\/[^/]+))(?:\/namespaces\/([^/]+)(?=\/))?(?:\/([^/]+)(?:\/([^/]+))?)?$/;

/** Serves objects to helm for as long as `use` runs. `contents` is called only if helm asks for something. */
export async function withLookupApi<Result>(
  contents: () => Promise<LookupContents>,
  use: (url: string) => Promise<Result>,
): Promise<[Result, MissedLookup[]]> {
  const misses: MissedLookup[] = [];
  const api = await serveOnLoopback(async path => answerRequest(await contents(), path.replace(/\?.*/s, ''), misses));
  try {
    return [await use(api.url), misses];
  } finally {
    api.close();
  }
}

function success(body: Json): ApiResponse {
  return { status: 200, body };
}

function answerRequest(contents: LookupContents, path: string, misses: MissedLookup[]): ApiResponse {
  if (path === '/version') {
    const [major, minor] = contents.kubeVersion.match(/\d+/g) ?? [];
    return success({ major, minor, gitVersion: contents.kubeVersion });
  }
  if (path === '/api') return success({ kind: 'APIVersions', versions: ['v1'] });
  if (path === '/apis') return success(groupList(contents));
  const [, coreVersion, groupVersion, namespace, resource, name] = RESOURCE_PATH.exec(path) ?? [];
  const apiVersion = coreVersion ?? groupVersion;
  if (apiVersion === undefined) {
    // For a kind that its group's resource list lacks, Helm asks by the name alone.
    if (path.startsWith('/api/')) misses.push({ kind: undefined, name: path.slice(path.lastIndexOf('/') + 1) });
    return failure(404, 'NotFound');
  }
  const kinds = uniqueBy(
    contents.kinds.filter(kind => kind.apiVersion === apiVersion),
    capabilityOf,
  );
  if (kinds.length === 0 && !contents.apiVersions.includes(apiVersion)) return failure(404, 'NotFound');
  if (resource === undefined) return success(resourceList(apiVersion, kinds));
  const kind = kinds.find(candidate => resourceName(candidate) === resource)?.kind;
  if (kind === undefined) return failure(404, 'NotFound');
  const matches = contents.objects.filter(
    object =>
      object.kind === kind &&
      groupOf(object.apiVersion) === groupOf(apiVersion) &&
      (namespace === undefined || object.namespace === namespace) &&
      (name === undefined || object.name === name),
  );
  // A list is never complete: the cluster holds more than this release.
  if (name === undefined || matches.length === 0) misses.push({ kind, name, namespace });
  const items = matches.map(object => asStored(object, contents.release));
  if (name === undefined) return success({ apiVersion, kind: `${kind}List`, metadata: {}, items });
  return items[0] ? success(items[0]) : failure(404, 'NotFound');
}

/** Clients take the name from the resource list, so it need not be Kubernetes' own plural. */
function resourceName({ kind }: Kind): string {
  return `${kind.toLowerCase()}s`;
}

function groupList({ kinds, apiVersions }: LookupContents): Json {
  const groupVersions = new Set([...kinds.map(kind => kind.apiVersion), ...apiVersions].filter(groupOf));
  const groups = [...groupBy(groupVersions, groupOf)].map(([name, members]) => {
    const versions = members.map(groupVersion => ({ groupVersion, version: groupVersion.slice(name.length + 1) }));
    return { name, versions, preferredVersion: versions[0] };
  });
  return { kind: 'APIGroupList', apiVersion: 'v1', groups };
}

function resourceList(groupVersion: string, kinds: readonly Kind[]): Json {
  // Helm 4 takes a version without resources for a broken one.
  const listedKinds = kinds.length > 0 ? kinds : [{ apiVersion: groupVersion, kind: 'Unlisted' }];
  const resources = listedKinds.map(kind => ({
    name: resourceName(kind),
    kind: kind.kind,
    namespaced: isNamespaced(kind),
    verbs: ['get', 'list'],
  }));
  return { kind: 'APIResourceList', apiVersion: 'v1', groupVersion, resources };
}

/**
 * The object as the API server would give it back: with `stringData` folded into `data`, and with placeholders for
 * what the cluster assigns, since charts copy a claim's `volumeName` or a Service's `clusterIP` in order to keep it.
 */
function asStored(object: KubeObject, owner: ReleaseName): JsonObject {
  const { body, kind } = object;
  const stored = { ...body, metadata: storedMetadata(object, owner) };
  return kind === 'Secret' ? storedSecret(stored) : withAssignedFields(stored, builtInKind(object)?.type ?? '');
}

/** Helm labels and annotates a release's objects, and some charts check that before they trust a lookup's result. */
function storedMetadata(object: KubeObject, owner: ReleaseName): JsonObject {
  const body = isHook(object) ? object.body : withHelmMetadata(object.body, owner.name, owner.namespace);
  return { ...objectOf(body['metadata']), namespace: object.namespace };
}
