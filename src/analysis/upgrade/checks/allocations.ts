// Node ports and cluster IPs, each of which only one Service in a cluster can have.
import { childOf, listOf, objectOf, type Json } from '../../../base/json';
import type { KubeObject } from '../../../kube/objects';
import { isCreating, isUnordered, type OrderedEffect, type WholePlan } from '../plan/whole-plan';
import { sendsObject, type ObjectOperation, type ReleaseUpgrade } from '../upgrade';

/** A Service asks for a node port or a cluster IP that another Service of the plan has at that moment. */
export interface AllocationClash {
  readonly object: KubeObject;
  readonly field: 'nodePort' | 'clusterIP';
  readonly other: OrderedEffect;
  /** Whether the other Service gives it up during the apply, though too late or in a race. */
  readonly isGivenUp: boolean;
}

/** Another Service of the plan, and whether it has what is asked for before and after its own step. */
interface RivalService extends Pick<AllocationClash, 'field' | 'other'> {
  readonly holdsNow: boolean;
  readonly holdsAfter: boolean;
}

/** Leaves out `None`, and the placeholder of an unknown value. */
const IP_ADDRESS = /^(?:[\d.]+|[\da-f]*:[\da-f:]+)$/i;

export function allocationClashesOf(upgrade: ReleaseUpgrade, plan: WholePlan): AllocationClash[] {
  return upgrade.operations.flatMap(operation => {
    const clash = rivalServices(upgrade, operation, plan).find(({ other, holdsNow, holdsAfter }) => {
      if (!other.isSameCluster) return false;
      if (other.order === 'before') return holdsAfter;
      // Of two Services that both newly ask for it, only the second is reported.
      return holdsNow || (isUnordered(other) && !plan.otherReleaseReportsRace(other.effect, operation));
    });
    if (!clash) return [];
    return { object: operation.object, field: clash.field, other: clash.other, isGivenUp: !clash.holdsAfter };
  });
}

/** The other Services of the plan that use a node port or a cluster IP which the operation newly asks for. */
export function rivalServices(upgrade: ReleaseUpgrade, operation: ObjectOperation, plan: WholePlan): RivalService[] {
  return (['nodePort', 'clusterIP'] as const).flatMap(field => {
    const wantedAllocations = newAllocations(upgrade, operation, field);
    if (wantedAllocations.length === 0) return [];
    const hasWanted = (body: Json | undefined): boolean =>
      allocationsOf(body, field).some(one => wantedAllocations.includes(one));
    const services = plan.effects.filter(({ object }) => isService(object) && object.id !== operation.object.id);
    return plan.relativeTo(operation, services).flatMap(other => {
      const { action, object, before, operation: otherOperation } = other.effect;
      const exists = !isCreating(other) && otherOperation?.live !== null;
      const currentBody = otherOperation?.live ?? (before ?? object).body;
      const holdsNow = exists && hasWanted(currentBody);
      const keepsWanted = holdsNow && hasWanted(keptByUpdate(currentBody, object.body));
      const holdsAfter = action === 'leave' ? holdsNow : action !== 'delete' && (keepsWanted || hasWanted(object.body));
      return holdsNow || holdsAfter ? { field, other, holdsNow, holdsAfter } : [];
    });
  });
}

/** The part of a Service that the API server keeps in an update, even if the new manifest leaves it out. */
function keptByUpdate(current: Json, updated: Json): Json {
  const [old, spec] = [objectOf(childOf(current, 'spec')), objectOf(childOf(updated, 'spec'))];
  if (spec['type'] === 'ExternalName') return {};
  const isBalancer = spec['type'] === 'LoadBalancer';
  const needsNodePorts = spec['type'] === 'NodePort' || (isBalancer && spec['allocateLoadBalancerNodePorts'] !== false);
  const needsHealthCheck = isBalancer && spec['externalTrafficPolicy'] === 'Local';
  // A port without a node port gets that of the old port with the same name.
  const nameOf = (port: Json): Json => childOf(port, 'name') ?? '';
  const namesWithoutNodePort = listOf(spec['ports'])
    .filter(port => !childOf(port, 'nodePort'))
    .map(nameOf);
  return {
    spec: {
      ...old,
      ports: listOf(old['ports']).filter(port => needsNodePorts && namesWithoutNodePort.includes(nameOf(port))),
      healthCheckNodePort: needsHealthCheck ? old['healthCheckNodePort'] : undefined,
    },
  };
}

/** The node ports or the cluster IPs that an operation asks for, and that its Service does not have yet. */
export function newAllocations(
  upgrade: ReleaseUpgrade,
  operation: ObjectOperation,
  field: AllocationClash['field'],
): Json[] {
  const { action, object, before, live } = operation;
  const isOldServiceKnown = upgrade.before !== undefined || live !== undefined;
  if (!isService(object) || !sendsObject(operation) || !isOldServiceKnown) return [];
  const heldAllocations = live === null || action === 'create' ? [] : allocationsOf(live ?? before?.body, field);
  return allocationsOf(object.body, field).filter(one => !heldAllocations.includes(one));
}

export function allocationsOf(service: Json | undefined, field: AllocationClash['field']): Json[] {
  const spec = childOf(service, 'spec');
  if (field === 'clusterIP') {
    const ips = [childOf(spec, 'clusterIP'), ...listOf(childOf(spec, 'clusterIPs'))];
    return ips.filter((ip): ip is string => typeof ip === 'string' && IP_ADDRESS.test(ip));
  }
  const ports = listOf(childOf(spec, 'ports')).map(port => childOf(port, 'nodePort'));
  return [...ports, childOf(spec, 'healthCheckNodePort')].filter(
    (port): port is number => typeof port === 'number' && port > 0,
  );
}

function isService({ apiVersion, kind }: KubeObject): boolean {
  return kind === 'Service' && apiVersion === 'v1';
}
