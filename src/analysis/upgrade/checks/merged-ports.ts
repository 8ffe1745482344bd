// Helm's patch merges ports by their number alone, so it mixes up two that differ only in their protocol.
import {
  childOf,
  listOf,
  objectOf,
  stringOf,
  valueAt,
  type Json,
  type JsonObject,
  type Path,
} from '../../../base/json';
import { containersOf } from '../../../kube/env';
import { builtInKind } from '../../../kube/kinds';
import type { KubeObject } from '../../../kube/objects';
import { patchOutcome } from '../../../kube/server/verdict';
import type { RefusedObject } from '../refusals/refused-object';
import { requestOf } from '../request';
import type { ObjectOperation, ReleaseUpgrade } from '../upgrade';

/** A list of ports that an accepted patch leaves otherwise than the new manifest has it. */
export interface MergedPorts {
  readonly operation: ObjectOperation;
  /** The list's path in the new manifest. */
  readonly path: Path;
  /** Absent for a Service. */
  readonly container: string | undefined;
  /** Never empty. */
  readonly ports: readonly WrongPort[];
}

export interface WrongPort {
  readonly numberPath: Path;
  readonly protocol: string;
  /** `removed`: the old object has the port. `not-added`: it does not. `differs`: the port has other settings. */
  readonly outcome: 'removed' | 'not-added' | 'differs';
}

export function mergedPortsOf(upgrade: ReleaseUpgrade, refusedObjects: readonly RefusedObject[]): MergedPorts[] {
  return upgrade.operations
    .filter(({ action }) => action === 'patch' || action === 'adopt')
    .filter(operation => !refusedObjects.some(refused => refused.operation === operation))
    .flatMap(operation => mergedPortsIn(upgrade, operation));
}

function mergedPortsIn(upgrade: ReleaseUpgrade, operation: ObjectOperation): MergedPorts[] {
  const { object, before, live } = operation;
  return portListsOf(object).flatMap(({ path, container }) => {
    const key = container === undefined ? 'port' : 'containerPort';
    const portsIn = (body: JsonObject | null | undefined): readonly Json[] => {
      // A container may have another position in the old object.
      const siblings = container === undefined ? undefined : listOf(valueAt(body, path.slice(0, -2)));
      const holder = siblings ? siblings.find(other => childOf(other, 'name') === container) : childOf(body, 'spec');
      return listOf(childOf(holder, 'ports'));
    };
    const isShared = (port: Json): boolean =>
      [before?.body, object.body, live].some(
        body => portsIn(body).filter(other => childOf(other, key) === childOf(port, key)).length > 1,
      );
    const result = portsIn(object.body).some(isShared) && patchOutcome(requestOf(upgrade, operation));
    if (!result) return [];
    const ports = portsIn(object.body).flatMap((port, index): WrongPort | [] => {
      const counterpartsIn = (body: JsonObject): Json[] =>
        portsIn(body).filter(
          other => childOf(other, key) === childOf(port, key) && protocolOf(other) === protocolOf(port),
        );
      const patchedPorts = counterpartsIn(result.patched);
      if (!isShared(port) || patchedPorts.some(other => hasSettingsOf(port, other))) return [];
      const absence = counterpartsIn(result.old).length > 0 ? 'removed' : 'not-added';
      const outcome = patchedPorts.length > 0 ? 'differs' : absence;
      return { numberPath: [...path, index, key], protocol: protocolOf(port), outcome };
    });
    return ports.length > 0 ? { operation, path, container, ports } : [];
  });
}

function portListsOf(object: KubeObject): Pick<MergedPorts, 'path' | 'container'>[] {
  // A custom resource's lists are replaced whole.
  if (!builtInKind(object)) return [];
  if (object.kind === 'Service') return [{ path: ['spec', 'ports'], container: undefined }];
  return containersOf(object).map(({ path, name }) => ({ path: [...path, 'ports'], container: name }));
}

function protocolOf(port: Json): string {
  return stringOf(childOf(port, 'protocol')) || 'TCP';
}

/** The API server fills in a setting that the manifest leaves empty. */
function hasSettingsOf(wanted: Json, port: Json): boolean {
  return Object.entries(objectOf(wanted)).every(([name, value]) => !value || value === childOf(port, name));
}
