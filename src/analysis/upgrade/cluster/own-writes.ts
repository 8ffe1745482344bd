import { childOf, type JsonObject } from '../../../base/json';
import type { ReleaseCluster } from '../../../chart/cluster/api-server';
import { objectsIn } from '../../../kube/objects';
import { createdNamespace } from '../plan/object-effects';
import type { ObjectOperation, ReleaseUpgrade } from '../upgrade';

/**
 * The two objects that Helm creates beside the chart's, and that a policy or a quota can refuse too: the record of the
 * new revision, and the namespace of `create_namespace`, which Helm sends even if it exists.
 */
export function helmsOwnWrites(upgrade: ReleaseUpgrade, { recordKind, latest }: ReleaseCluster): ObjectOperation[] {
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
  const version = String((latest?.revision ?? 0) + 1);
  const labels = {
    name,
    owner: 'helm',
    status: helmCommand === 'upgrade' ? 'pending-upgrade' : 'pending-install',
    version,
  };
  const record = {
    kind: recordKind,
    metadata: { name: `sh.helm.release.v1.${name}.v${version}`, labels },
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
