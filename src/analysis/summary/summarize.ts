import { sameValue } from '../../base/json';
import { byId, isHook, type KubeObject } from '../../kube/objects';
import type { HelmAction, ReleaseUpgrade } from '../upgrade/upgrade';
import { accessChanges } from './access';
import { comparableBody } from './comparable';
import type { ReleaseEffects } from './release-effects';
import { exposureChanges } from './exposure';
import { objectName } from './fields';
import { imageChanges } from './images';
import { restartsOf } from './restarts';

/** The kinds whose deletion matters most, and is named first. */
const KINDS_NAMED_FIRST = [
  'Namespace',
  'CustomResourceDefinition',
  'PersistentVolume',
  'PersistentVolumeClaim',
  'StatefulSet',
  'Deployment',
  'DaemonSet',
  'Ingress',
  'Service',
  'Secret',
];

/** `undefined` when the old objects are not known, so that nothing can be compared. */
export function effectsOf(upgrade: ReleaseUpgrade): ReleaseEffects | undefined {
  const { before, after, operations, helmCommand, view } = upgrade;
  if (!before) return undefined;
  const objectsWithAction = (...actions: HelmAction[]): KubeObject[] =>
    operations.filter(({ action }) => actions.includes(action)).map(({ object }) => object);
  const [oldObjects, newObjects] = [byId(before), byId(after)];
  const versions = after.map(object => ({ before: oldObjects.get(object.id), after: object }));
  const addedOrChanged = versions.filter(
    ({ before: oldObject, after: newObject }) =>
      !oldObject || !sameValue(comparableBody(oldObject), comparableBody(newObject)),
  );
  const deleted = objectsWithAction('delete');
  const deletedForGood = deleted.filter(({ id }) => !newObjects.has(id));
  const deletedIds = new Set(deleted.map(({ id }) => id));
  const reinstalled = versions.filter(({ after: { id } }) => deletedIds.has(id));
  const updated = addedOrChanged.filter(({ before: oldObject, after: newObject }) => oldObject && !isHook(newObject));
  return {
    deletes: deleted
      .toSorted((left, right) => deletionRank(left) - deletionRank(right))
      .map(object => objectName(view, object)),
    restarts: restartsOf(upgrade, helmCommand === 'reinstall' ? reinstalled : updated),
    images: imageChanges(view, before, after),
    access: accessChanges(view, addedOrChanged),
    exposure: helmCommand === 'uninstall' ? [] : exposureChanges(view, addedOrChanged, deletedForGood),
    objects: {
      added: objectsWithAction('create', 'adopt').length,
      changed: helmCommand === 'upgrade' ? updated.length : 0,
      deleted: deleted.length,
      kept: objectsWithAction('keep').length,
      hooks: new Set(objectsWithAction('hook')).size,
    },
    ...(upgrade.missing.length > 0 && { approximate: true }),
  };
}

function deletionRank({ kind }: KubeObject): number {
  return KINDS_NAMED_FIRST.includes(kind) ? KINDS_NAMED_FIRST.indexOf(kind) : KINDS_NAMED_FIRST.length;
}
