import { kindsJson, newestMinor } from '../../data/kubernetes/kinds.mjs';
import { once } from '../base/collections';
import { childOf, listOf, stringOf, valueAt, type JsonObject } from '../base/json';

export const RBAC_GROUP = 'rbac.authorization.k8s.io';

export interface Kind {
  readonly apiVersion: string;
  readonly kind: string;
}

export interface ApiResource extends Kind {
  /** The plural name in URLs, such as `deployments`. */
  readonly resource: string;
  readonly namespaced: boolean;
}

/** A kind that some version of Kubernetes serves by default. */
export interface BuiltInKind extends ApiResource {
  /** The name of its Go struct, as `types.ts` knows it. */
  readonly type?: string;
  /** The first minor version that serves the kind. Absent if the oldest version in the data already does. */
  readonly added?: number;
  /** The first minor version that no longer serves it. */
  readonly removed?: number;
}

const builtIns = once((): ReadonlyMap<string, BuiltInKind> => {
  const table = JSON.parse(kindsJson) as Record<string, Omit<BuiltInKind, keyof Kind>>;
  return new Map(
    Object.entries(table).map(([key, entry]) => {
      const [apiVersion = '', kind = ''] = key.split(' ');
      return [key, { apiVersion, kind, ...entry }];
    }),
  );
});

export function builtInKind({ apiVersion, kind }: Kind): BuiltInKind | undefined {
  return builtIns().get(`${apiVersion} ${kind}`);
}

/** The kinds that a version of Kubernetes serves by default. Without a version, those of the newest known one. */
export function builtInKinds(kubeVersion?: string): BuiltInKind[] {
  const minor = minorOf(kubeVersion) ?? newestMinor;
  return [...builtIns().values()].filter(kind => isServedIn(kind, minor));
}

/**
 * Whether a version of Kubernetes, by default the newest known, serves a built-in kind. `undefined` for a custom kind,
 * and for an API that may be newer than the data or that a cluster can switch on.
 */
export function isServed(kind: Kind, kubeVersion?: string): boolean | undefined {
  const minor = minorOf(kubeVersion) ?? newestMinor;
  const known = builtInKind(kind);
  if (known) return isServedIn(known, minor);
  const group = groupOf(kind.apiVersion);
  const all = [...builtIns().values()];
  if (!all.some(other => groupOf(other.apiVersion) === group)) return undefined;
  // An old kind gets no new alpha or beta version, so such a version that the data lacks was removed long ago.
  if (/v1(alpha|beta)/.test(kind.apiVersion)) {
    return all.some(other => other.kind === kind.kind && other.added === undefined) ? false : undefined;
  }
  return minor > newestMinor || /alpha|beta/.test(kind.apiVersion) ? undefined : false;
}

/** The API version to use instead of one that is not served. A stable version is preferred. */
export function servedApiVersion({ apiVersion, kind }: Kind, kubeVersion?: string): string | undefined {
  const served = builtInKinds(kubeVersion).filter(other => other.kind === kind);
  const inGroup = served.filter(other => groupOf(other.apiVersion) === groupOf(apiVersion));
  const candidates = (inGroup.length > 0 ? inGroup : served).map(other => other.apiVersion);
  return candidates.findLast(candidate => !candidate.includes('beta')) ?? candidates.at(-1);
}

/** The kinds that a CustomResourceDefinition makes the cluster serve, one for each served version. */
export function kindsDefinedBy(crd: JsonObject): ApiResource[] {
  const text = (...path: string[]): string => stringOf(valueAt(crd, ['spec', ...path])) ?? '';
  const listed = listOf(valueAt(crd, ['spec', 'versions']));
  const versions =
    listed.length > 0
      ? listed.flatMap(version => (childOf(version, 'served') ? (stringOf(childOf(version, 'name')) ?? []) : []))
      : [text('version')];
  return versions.map(version => ({
    apiVersion: `${text('group')}/${version}`,
    kind: text('names', 'kind'),
    resource: text('names', 'plural'),
    namespaced: text('scope') !== 'Cluster',
  }));
}

/** Whether a CustomResourceDefinition makes the cluster serve the kind in its API version. */
export function definesKind(crd: JsonObject, { apiVersion, kind }: Kind): boolean {
  return kindsDefinedBy(crd).some(other => other.apiVersion === apiVersion && other.kind === kind);
}

/** A custom kind is taken to be namespaced. */
export function isNamespaced(kind: Kind): boolean {
  return builtInKind(kind)?.namespaced ?? true;
}

export function isCrd({ apiVersion, kind }: Kind): boolean {
  return kind === 'CustomResourceDefinition' && groupOf(apiVersion) === 'apiextensions.k8s.io';
}

export function kindOf(body: JsonObject): Kind {
  return { apiVersion: stringOf(body['apiVersion']) ?? '', kind: stringOf(body['kind']) ?? '' };
}

/** A kind as `.Capabilities.APIVersions` lists it: `apps/v1/Deployment`. */
export function capabilityOf({ apiVersion, kind }: Kind): string {
  return `${apiVersion}/${kind}`;
}

/** The API group, which is empty for the core group. */
export function groupOf(apiVersion: string): string {
  return apiVersion.slice(0, Math.max(0, apiVersion.indexOf('/')));
}

/** 31 for `v1.31.4-eks-2d5f260`. */
export function minorOf(kubeVersion: string | undefined): number | undefined {
  const minor = /^v?1\.(\d+)/.exec(kubeVersion ?? '')?.[1];
  return minor === undefined ? undefined : Number(minor);
}

function isServedIn({ added = 0, removed = Infinity }: BuiltInKind, minor: number): boolean {
  return added <= minor && minor < removed;
}
