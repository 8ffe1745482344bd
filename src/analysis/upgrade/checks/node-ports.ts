import { childOf, listOf, valueAt, type JsonObject } from '../../../base/json';
import type { KubeObject } from '../../../kube/objects';
import { isCreating, isUnordered, type OrderedEffect, type WholePlan } from '../plan/whole-plan';
import { sendsObject, type ObjectOperation, type ReleaseUpgrade } from '../upgrade';

/** A Service asks for a node port that another Service of the plan has at that moment. */
export interface NodePortClash {
  readonly object: KubeObject;
  readonly other: OrderedEffect;
  /** Whether the other Service gives the port up during the apply, though too late or in a race. */
  readonly isGivenUp: boolean;
}

export function nodePortClashesOf(upgrade: ReleaseUpgrade, plan: WholePlan): NodePortClash[] {
  return upgrade.operations.flatMap(operation => {
    const clash = servicesWithSamePort(upgrade, operation, plan).find(({ other, holdsNow, holdsAfter }) => {
      if (!other.isSameCluster) return false;
      if (other.order === 'before') return holdsAfter;
      // Of two Services that both newly ask for the port, only the second is reported.
      return holdsNow || (isUnordered(other) && !plan.isReportedForOther(other.effect, operation));
    });
    return clash ? { object: operation.object, other: clash.other, isGivenUp: !clash.holdsAfter } : [];
  });
}

/**
 * The other Services of the plan that use a node port which the operation newly asks for. `holdsNow` and `holdsAfter`
 * say whether each has the port before and after its own step.
 */
export function servicesWithSamePort(
  upgrade: ReleaseUpgrade,
  operation: ObjectOperation,
  plan: WholePlan,
): { other: OrderedEffect; holdsNow: boolean; holdsAfter: boolean }[] {
  const { object, before, live } = operation;
  const arePortsKnown = upgrade.before !== undefined || live !== undefined;
  if (!isService(object) || !sendsObject(operation) || !arePortsKnown) return [];
  const heldPorts = live === null ? [] : nodePortsOf(live ?? before?.body);
  const wantedPorts = nodePortsOf(object.body).filter(
    port => !heldPorts.includes(port) || operation.action === 'create',
  );
  if (wantedPorts.length === 0) return [];
  const services = plan.effects.filter(effect => isService(effect.object) && effect.object.id !== object.id);
  return plan.relativeTo(operation, services).flatMap(other => {
    const { action, object: otherService, before: oldService, operation: otherOperation } = other.effect;
    const hasWantedPort = (body: JsonObject): boolean => nodePortsOf(body).some(port => wantedPorts.includes(port));
    const exists = !isCreating(other) && otherOperation?.live !== null;
    const holdsNow = exists && hasWantedPort(otherOperation?.live ?? (oldService ?? otherService).body);
    const holdsAfter = action === 'leave' ? holdsNow : action !== 'delete' && hasWantedPort(otherService.body);
    return holdsNow || holdsAfter ? { other, holdsNow, holdsAfter } : [];
  });
}

function isService({ apiVersion, kind }: KubeObject): boolean {
  return kind === 'Service' && apiVersion === 'v1';
}

function nodePortsOf(body: JsonObject | undefined): number[] {
  const ports = listOf(valueAt(body, ['spec', 'ports'])).map(port => childOf(port, 'nodePort'));
  return [...ports, valueAt(body, ['spec', 'healthCheckNodePort'])].filter(
    (port): port is number => typeof port === 'number' && port > 0,
  );
}
