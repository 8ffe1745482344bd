import {
  childOf,
  childrenOf,
  isList,
  isObject,
  listOf,
  objectOf,
  stringOf,
  valueAt,
  type Json,
  type JsonObject,
  type Path,
} from '../base/json';
import { groupOf } from './kinds';
import type { KubeObject } from './objects';

export interface EnvEntry {
  readonly name: string;
  readonly index: number;
  /** The entry's path from the root of the object. */
  readonly path: Path;
  readonly fields: JsonObject;
}

export interface Container {
  readonly object: KubeObject;
  /** Identifies the container across renders. */
  readonly id: string;
  readonly name: string;
  readonly path: Path;
  readonly isInit: boolean;
  readonly env: readonly EnvEntry[];
}

const CONTAINER_LISTS = new Set<unknown>(['containers', 'initContainers', 'ephemeralContainers']);
const BUILT_IN_GROUPS = new Set(['', 'apps', 'batch', 'extensions']);
/** Custom kinds that are known to pass their pod template on to Kubernetes unchanged. */
const CUSTOM_WORKLOADS = new Set([
  'argoproj.io Rollout',
  'apps.openshift.io DeploymentConfig',
  'serving.knative.dev Service',
  'keda.sh ScaledJob',
]);

/** Containers are found by their shape, so those of custom resources count too. */
export function containersOf(object: KubeObject): Container[] {
  const found: Container[] = [];
  const visit = (value: Json | undefined, path: Path): void => {
    if (!CONTAINER_LISTS.has(path.at(-1)) || !isList(value)) {
      for (const [step, child] of childrenOf(value)) if (typeof child === 'object') visit(child, [...path, step]);
      return;
    }
    for (const [index, container] of value.entries()) {
      const name = stringOf(childOf(container, 'name')) ?? '';
      const [id, isInit] = [JSON.stringify([object.id, path, name]), path.at(-1) === 'initContainers'];
      found.push({
        object,
        id,
        name,
        isInit,
        path: [...path, index],
        env: envEntriesIn(container, [...path, index, 'env']),
      });
    }
  };
  if (object.kind !== 'CustomResourceDefinition') {
    for (const key of ['spec', 'template']) visit(object.body[key], [key]);
  }
  return found;
}

/** Helm merges the `env` of built-in kinds by name. A custom resource's list is replaced whole. */
export function isMergedByName({ apiVersion }: KubeObject): boolean {
  return BUILT_IN_GROUPS.has(groupOf(apiVersion));
}

/** Whether the object's containers are sure to reach a pod unchanged. An unknown operator may rewrite them. */
export function isKnownWorkload(object: KubeObject): boolean {
  return isMergedByName(object) || CUSTOM_WORKLOADS.has(`${groupOf(object.apiVersion)} ${object.kind}`);
}

/** Whether the entry has a `value`, and not a `valueFrom`. */
export function hasLiteralValue({ fields }: EnvEntry): boolean {
  return fields['valueFrom'] == null;
}

/** The names that Kubernetes would expand in an entry's value. `$$` escapes a dollar sign. */
export function referencesIn({ fields }: EnvEntry): string[] {
  return [...(stringOf(fields['value']) ?? '').matchAll(/\$\$|\$\(([^()$]+)\)/g)].flatMap(([, name]) => name ?? []);
}

/** The names that `envFrom` defines, and whether it also reads objects from outside the release. */
export function inheritedNames(
  { object, path }: Container,
  objects: readonly KubeObject[],
): { names: Set<string>; mayHaveMore: boolean } {
  const sources = listOf(valueAt(object.body, [...path, 'envFrom'])).map(source => {
    const [kind, reference] = childOf(source, 'secretRef') ? ['Secret', 'secretRef'] : ['ConfigMap', 'configMapRef'];
    const name = valueAt(source, [reference, 'name']);
    const body = objects.find(
      other => other.kind === kind && other.name === name && other.namespace === object.namespace,
    )?.body;
    const keys = body && Object.keys({ ...objectOf(body['data']), ...objectOf(body['stringData']) });
    return keys?.map(key => `${stringOf(childOf(source, 'prefix')) ?? ''}${key}`);
  });
  return { names: new Set(sources.flatMap(keys => keys ?? [])), mayHaveMore: sources.includes(undefined) };
}

function envEntriesIn(container: Json, path: Path): EnvEntry[] {
  return listOf(childOf(container, 'env')).flatMap((fields, index) => {
    const name = stringOf(childOf(fields, 'name'));
    return name !== undefined && isObject(fields) ? [{ name, index, path: [...path, index], fields }] : [];
  });
}
