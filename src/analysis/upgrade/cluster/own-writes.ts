import { childOf, type JsonObject } from '../../../base/json';
import type { ReleaseCluster } from '../../../chart/cluster/api-server';
import { namedObject, objectsIn } from '../../../kube/objects';
import { createdNamespace } from '../plan/object-effects';
import type { ObjectOperation, ReleaseUpgrade } from '../upgrade';
import type { LiveObjects } from './live-objects';

/**
 * The requests that change none of the chart's objects, but that fail the apply if they are refused. Helm creates and
 * deletes its records, and sends the namespace of `create_namespace` and the CRDs of `crds/` even if they exist.
 */
export function helmsOwnWrites(upgrade: ReleaseUpgrade, liveObjects: LiveObjects): ObjectOperation[] {
  const { release, newCrds, operations } = upgrade;
  const existingCrds = newCrds
    .filter(crd => !operations.some(({ object }) => object === crd))
    .map((object): ObjectOperation => ({
      action: 'create',
      resource: release.resource,
      stage: 'crds',
      object,
      before: undefined,
      live: liveObjects.of(object),
    }));
  return [
    ...deletionOfRecord(upgrade, liveObjects.cluster),
    ...existingCrds,
    ...ownCreations(upgrade, liveObjects.cluster),
  ];
}

/** An uninstall ends by deleting every record. The latest stands for them all. */
function deletionOfRecord(upgrade: ReleaseUpgrade, { recordKind, latest }: ReleaseCluster): ObjectOperation[] {
  const { resource, before } = upgrade.release;
  if (!resource.actions.includes('delete') || !recordKind || !latest || before?.name === undefined) return [];
  const name = recordName(before.name, latest.revision);
  const object = namedObject({ apiVersion: 'v1', kind: recordKind }, name, before.namespace);
  const position = upgrade.operations.length;
  return [{ action: 'delete', resource, stage: 'post-delete', position, object, before: object, live: object.body }];
}

function recordName(release: string, revision: number): string {
  return `sh.helm.release.v1.${release}.v${revision}`;
}

function ownCreations(upgrade: ReleaseUpgrade, { recordKind, latest }: ReleaseCluster): ObjectOperation[] {
  const { release, helmCommand } = upgrade;
  const { resource } = release;
  const { name, namespace } = release.after ?? {};
  if (name === undefined || namespace === undefined) return [];
  const creation = (stage: 'namespace' | 'record', body: JsonObject): ObjectOperation[] =>
    objectsIn({ apiVersion: 'v1', ...body }, namespace).map(object => ({
      action: 'create',
      resource,
      stage,
      object,
      before: undefined,
      live: null,
    }));

  const newNamespace = { kind: 'Namespace', metadata: { name: namespace, labels: { name: namespace } } };
  const revision = (latest?.revision ?? 0) + 1;
  const labels = {
    name,
    owner: 'helm',
    status: helmCommand === 'upgrade' ? 'pending-upgrade' : 'pending-install',
    version: String(revision),
  };
  const record = {
    kind: recordKind,
    metadata: { name: recordName(name, revision), labels },
    data: { release: '' },
    ...(recordKind === 'Secret' && { type: 'helm.sh/release.v1' }),
  };
  // A reinstall, and an upgrade with max_history, may first delete old records, which makes room in a quota.
  const deletesRecords =
    helmCommand === 'reinstall' || (helmCommand === 'upgrade' && childOf(resource.after, 'max_history'));
  return [
    ...(createdNamespace(upgrade) ? creation('namespace', newNamespace) : []),
    ...(recordKind && !deletesRecords ? creation('record', record) : []),
  ];
}
