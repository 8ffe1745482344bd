import { uniqueBy } from '../../../base/collections';
import { childOf, listOf, objectOf, stringOf, valueAt, type Json } from '../../../base/json';
import type { ReleaseCluster } from '../../../chart/cluster/api-server';
import { isPathSegment } from '../../../kube/client/api';
import { groupOf, type ApiResource } from '../../../kube/kinds';
import { isDeletedOn, isHook, type KubeObject } from '../../../kube/objects';
import { amountOf, STORAGE_REQUEST } from '../../../kube/quantity';
import { refusal, type Refusal } from '../../../kube/refusal';
import type { ObjectOperation } from '../upgrade';

/**
 * Finds the operation at which each ResourceQuota runs out. A dry run judges each object alone, so this adds up the
 * number of new objects and the storage of new claims.
 */
export async function quotasExceeded(
  operations: readonly ObjectOperation[],
  { server, discovery }: ReleaseCluster,
): Promise<Map<ObjectOperation, Refusal>> {
  const creations = uniqueBy(operations, ({ object }) => object.id).filter(
    ({ action, object, live }) =>
      live === null && (action === 'create' || (action === 'hook' && !isDeletedOn(object, 'hook-succeeded'))),
  );
  const refusals = new Map<ObjectOperation, Refusal>();
  for (const namespace of new Set(creations.flatMap(({ object }) => object.namespace ?? []).filter(isPathSegment))) {
    const { body } = await server.api.get(`/api/v1/namespaces/${encodeURIComponent(namespace)}/resourcequotas`);
    for (const quota of listOf(childOf(body, 'items')).filter(hasNoScope)) {
      const remaining = remainingIn(quota);
      const firstOverQuota = creations.find(({ object }) => {
        const resource = object.namespace === namespace && discovery.resourceOf(object);
        if (!resource || !resource.namespaced) return false;
        const fits = deduct(usageOf(object, resource), remaining);
        // Helm waits for a hook's Pod to finish. From then on it counts against `count/pods`, but not against `pods`.
        if (object.kind === 'Pod' && isHook(object)) deduct({ pods: -1 }, remaining);
        return !fits;
      });
      const quotaName = stringOf(valueAt(quota, ['metadata', 'name'])) ?? '';
      if (firstOverQuota) {
        refusals.set(firstOverQuota, { ...refusal('quota', [], 'exceeds a ResourceQuota'), by: quotaName });
      }
    }
  }
  return refusals;
}

function hasNoScope(quota: Json): boolean {
  return ['scopes', 'scopeSelector'].every(field => valueAt(quota, ['spec', field]) == null);
}

function remainingIn(quota: Json): Map<string, number> {
  const amount = (field: string, name: string): number | undefined => amountOf(valueAt(quota, ['status', field, name]));
  const names = Object.keys(objectOf(valueAt(quota, ['status', 'hard'])));
  return new Map(names.map(name => [name, (amount('hard', name) ?? Infinity) - (amount('used', name) ?? 0)]));
}

/** Subtracts an object's usage from what is left of a quota, and says whether that was enough. */
function deduct(usage: Readonly<Record<string, number>>, remaining: Map<string, number>): boolean {
  return Object.entries(usage).every(([name, amount]) => {
    const amountLeft = (remaining.get(name) ?? Infinity) - amount;
    remaining.set(name, amountLeft);
    return amount === 0 || amountLeft >= 0;
  });
}

function usageOf({ apiVersion, kind, body }: KubeObject, { resource }: ApiResource): Record<string, number> {
  const group = groupOf(apiVersion);
  if (group !== '') return { [`count/${resource}.${group}`]: 1 };
  const spec = objectOf(body['spec']);
  const usage = { [resource]: 1, [`count/${resource}`]: 1 };
  if (kind === 'Service') {
    const isBalancer = spec['type'] === 'LoadBalancer';
    const hasNodePorts = spec['type'] === 'NodePort' || (isBalancer && spec['allocateLoadBalancerNodePorts'] !== false);
    const nodePorts = hasNodePorts ? listOf(spec['ports']).length : 0;
    return { ...usage, 'services.loadbalancers': Number(isBalancer), 'services.nodeports': nodePorts };
  }
  if (kind !== 'PersistentVolumeClaim') return usage;
  const storage = amountOf(valueAt(body, STORAGE_REQUEST)) ?? 0;
  const classPrefix = `${stringOf(spec['storageClassName']) ?? ''}.storageclass.storage.k8s.io`;
  return {
    ...usage,
    'requests.storage': storage,
    [`${classPrefix}/requests.storage`]: storage,
    [`${classPrefix}/${resource}`]: 1,
  };
}
