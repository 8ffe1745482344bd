import { childOf, listOf, valueAt } from '../../../base/json';
import type { ReleaseCluster } from '../../../chart/cluster/api-server';
import { refusal, type Refusal } from '../../../kube/refusal';
import { allocationsOf, newAllocations } from '../checks/allocations';
import type { ObjectOperation, ReleaseUpgrade } from '../upgrade';

/**
 * Refuses each operation that asks for a cluster IP which another live Service has. A dry run does not check that.
 * `uncheckedOperations` are those that ask for one, if the account may not list the cluster's Services.
 */
export async function takenClusterIps(
  upgrade: ReleaseUpgrade,
  { server }: ReleaseCluster,
): Promise<{ refusals: Map<ObjectOperation, Refusal>; uncheckedOperations: ObjectOperation[] }> {
  const refusals = new Map<ObjectOperation, Refusal>();
  const operationsWithNewIp = upgrade.operations.filter(one => newAllocations(upgrade, one, 'clusterIP').length > 0);
  const response = operationsWithNewIp.length > 0 ? await server.api.get('/api/v1/services') : undefined;
  if (response?.status !== 200) return { refusals, uncheckedOperations: operationsWithNewIp };
  for (const operation of operationsWithNewIp) {
    const { name, namespace } = operation.object;
    const wantedIps = newAllocations(upgrade, operation, 'clusterIP');
    const isTaken = listOf(childOf(response.body, 'items')).some(
      service =>
        (valueAt(service, ['metadata', 'name']) !== name ||
          valueAt(service, ['metadata', 'namespace']) !== namespace) &&
        allocationsOf(service, 'clusterIP').some(ip => wantedIps.includes(ip)),
    );
    if (isTaken) refusals.set(operation, refusal('allocated', ['spec', 'clusterIP'], 'is already allocated'));
  }
  return { refusals, uncheckedOperations: [] };
}
