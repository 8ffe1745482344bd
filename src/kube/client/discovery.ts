import { uniqueBy } from '../../base/collections';
import { InputError } from '../../base/errors';
import { childOf, listOf, stringOf, type Json } from '../../base/json';
import { capabilityOf, groupOf, type ApiResource, type Kind } from '../kinds';
import { apiVersionPath, type KubeApi } from './api';

/** What an API server serves. */
export interface Discovery {
  /** Such as `v1.34.3`. */
  readonly kubeVersion: string;
  /** The entries of `.Capabilities.APIVersions`, such as `apps/v1` and `apps/v1/Deployment`. */
  readonly apiVersions: readonly string[];
  /** Each kind that can be listed and deleted, in one of its versions. */
  readonly listableKinds: readonly ApiResource[];
  /** `null` for a kind that is not served, and `undefined` if its API version does not answer. */
  resourceOf(kind: Kind): ApiResource | null | undefined;
}

/** @throws InputError if the server does not answer as a Kubernetes API server does. */
export async function discover(api: KubeApi): Promise<Discovery> {
  const [version, groups] = await Promise.all([api.get('/version'), api.get('/apis')]);
  const kubeVersion = stringOf(childOf(version.body, 'gitVersion'));
  if (kubeVersion === undefined || groups.status !== 200) {
    const status = Math.max(version.status, groups.status);
    throw new InputError(
      status === 403
        ? 'the cluster does not let this account list its APIs. The credentials may be missing'
        : `the cluster cannot be reached: its server does not answer as Kubernetes does (HTTP ${status})`,
    );
  }
  const apiVersions = [
    'v1',
    ...listOf(childOf(groups.body, 'groups'))
      .flatMap(group => listOf(childOf(group, 'versions')))
      .flatMap(entry => stringOf(childOf(entry, 'groupVersion')) ?? []),
  ];
  const byVersion = new Map(
    await Promise.all(
      apiVersions.map(async apiVersion => {
        const { status, body } = await api.get(apiVersionPath(apiVersion));
        return [apiVersion, status === 200 ? resourcesIn(body, apiVersion) : undefined] as const;
      }),
    ),
  );
  return {
    kubeVersion,
    apiVersions: [
      ...new Set([...apiVersions, ...[...byVersion.values()].flatMap(resources => resources?.map(capabilityOf) ?? [])]),
    ],
    listableKinds: uniqueBy(
      [...byVersion.values()].flatMap(resources => resources?.filter(({ isListable }) => isListable) ?? []),
      ({ apiVersion, kind }) => `${groupOf(apiVersion)}/${kind}`,
    ),
    resourceOf({ apiVersion, kind }) {
      if (!byVersion.has(apiVersion)) return null;
      const resources = byVersion.get(apiVersion);
      // A name with a slash is a subresource, such as deployments/status.
      return resources && (resources.find(other => other.kind === kind && !other.resource.includes('/')) ?? null);
    },
  };
}

function resourcesIn(list: Json | undefined, apiVersion: string): (ApiResource & { isListable: boolean })[] {
  return listOf(childOf(list, 'resources')).map(entry => ({
    apiVersion,
    kind: stringOf(childOf(entry, 'kind')) ?? '',
    resource: stringOf(childOf(entry, 'name')) ?? '',
    namespaced: childOf(entry, 'namespaced') === true,
    isListable: ['list', 'delete'].every(verb => listOf(childOf(entry, 'verbs')).includes(verb)),
  }));
}
