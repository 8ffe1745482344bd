import {
  childOf,
  childrenOf,
  isList,
  isObject,
  listOf,
  nestsDeeperThan,
  objectOf,
  parseJson,
  stringOf,
  valueAt,
  type Json,
  type JsonObject,
  type Path,
} from '../base/json';
import { MAX_DEPTH } from '../helm/values/tree';
import { groupOf, isCrd, isNamespaced, kindOf, type Kind } from './kinds';

/** The path of the annotation that tells Helm not to delete an object. */
export const RESOURCE_POLICY = ['metadata', 'annotations', 'helm.sh/resource-policy'];

export type InstallOrUpgrade = 'install' | 'upgrade';

/** A Kubernetes object of a release. Nothing here is masked. */
export interface KubeObject extends Kind {
  /** Identifies the object across renders and API versions. */
  readonly id: string;
  readonly name: string;
  readonly namespace: string | undefined;
  readonly body: JsonObject;
  /** The path of the template that rendered it, where that is known. */
  readonly template: string | undefined;
  /** The events on which Helm creates it as a hook. Empty for an ordinary object. */
  readonly hooks: readonly string[];
}

export interface Field {
  readonly object: KubeObject;
  readonly path: Path;
}

/**
 * The objects of one YAML document: several for a `List`, none for a test hook. A rendered document without a kind or
 * an API version counts as an object too, since Helm fails on it.
 */
export function objectsIn(document: Json | undefined, releaseNamespace: string, template?: string): KubeObject[] {
  if (!isObject(document)) return [];
  const { apiVersion, kind } = kindOf(document);
  if (template === undefined && (apiVersion === '' || kind === '')) return [];
  if (kind.endsWith('List') && 'items' in document) {
    return listOf(document['items']).flatMap(item => objectsIn(item, releaseNamespace, template));
  }
  const object = objectFrom(document, releaseNamespace, template);
  return isHook(object) && object.hooks.every(event => event.startsWith('test')) ? [] : [object];
}

/** An object of which only the name is known. It has the same `id` as the real one. */
export function namedObject(kind: Kind, name: string, namespace = ''): KubeObject {
  return objectFrom({ ...kind, metadata: { name } }, namespace, undefined);
}

function objectFrom(body: JsonObject, releaseNamespace: string, template: string | undefined): KubeObject {
  const { apiVersion, kind } = kindOf(body);
  const metadata = objectOf(body['metadata']);
  const name = stringOf(metadata['name'] ?? metadata['generateName']) ?? '';
  const namespace = isNamespaced({ apiVersion, kind })
    ? stringOf(metadata['namespace']) || releaseNamespace
    : undefined;
  const id = JSON.stringify([kind, name, namespace, groupOf(apiVersion)]);
  return { id, apiVersion, kind, name, namespace, body, template, hooks: annotationList(body, 'helm.sh/hook') ?? [] };
}

/** Reads the provider's `manifest` attribute. `undefined` when its masking has broken the JSON. */
export function objectsInManifest(manifest: string, releaseNamespace: string): KubeObject[] | undefined {
  const documents = parseJson(manifest);
  if (!isObject(documents) || nestsDeeperThan(documents, MAX_DEPTH)) return undefined;
  return Object.values(documents).flatMap(document => objectsIn(document, releaseNamespace));
}

export function byId(objects: readonly KubeObject[]): Map<string, KubeObject> {
  return new Map(objects.map(object => [object.id, object]));
}

export function isHook(object: KubeObject): boolean {
  return object.hooks.length > 0;
}

/** Whether a hook has the delete policy. The default is `before-hook-creation`, and Helm never deletes a CRD. */
export function isDeletedOn(hook: KubeObject, policy: 'before-hook-creation' | 'hook-succeeded'): boolean {
  const policies = annotationList(hook.body, 'helm.sh/hook-delete-policy') ?? ['before-hook-creation'];
  return !isCrd(hook) && policies.includes(policy);
}

export function isSecret({ kind, apiVersion }: Kind): boolean {
  return kind === 'Secret' && apiVersion === 'v1';
}

/** Whether an install or an upgrade sends the object to the cluster. A hook of another event is only stored. */
export function isSentOn(mode: InstallOrUpgrade, object: KubeObject): boolean {
  return !isHook(object) || object.hooks.some(event => event.endsWith(mode));
}

/** What the cluster holds once a render is applied. Hooks outlive the revision that made them. */
export function afterApplying(
  objects: readonly KubeObject[],
  mode: InstallOrUpgrade,
  live: readonly KubeObject[] = [],
): KubeObject[] {
  const staying = objects.filter(
    object => isSentOn(mode, object) && !(isHook(object) && isDeletedOn(object, 'hook-succeeded')),
  );
  const kept = live.filter(object => isHook(object) || valueAt(object.body, RESOURCE_POLICY) === 'keep');
  return [...byId([...kept, ...staying]).values()];
}

/** The fields of `right` that differ in `left`, for two renders of one chart. An empty path means the whole object. */
export function differingFields(left: readonly KubeObject[], right: readonly KubeObject[]): Field[] {
  const [earlier, later] = [byId(left), byId(right)];
  const fields: Field[] = [];
  const visit = (object: KubeObject, path: Path, one: Json | undefined, other: Json | undefined): void => {
    if (one === other) return;
    if ((isObject(one) && isObject(other)) || (isList(one) && isList(other))) {
      for (const step of new Set([...childrenOf(one), ...childrenOf(other)].map(([step]) => step))) {
        visit(object, [...path, step], childOf(one, step), childOf(other, step));
      }
    } else fields.push({ object, path });
  };
  for (const object of later.values()) visit(object, [], earlier.get(object.id)?.body, object.body);
  return fields;
}

/** A key that identifies a field across renders. An object whose own name changes is identified by its template. */
export function fieldKey({ object, path }: Field): string {
  return JSON.stringify(path.length === 0 ? [object.kind, object.template] : [object.id, path]);
}

/** Helm reads its annotations as lists with commas, and ignores case. */
function annotationList(body: JsonObject, annotation: string): string[] | undefined {
  return stringOf(valueAt(body, ['metadata', 'annotations', annotation]))
    ?.split(',')
    .map(item => item.trim().toLowerCase())
    .filter(Boolean);
}
