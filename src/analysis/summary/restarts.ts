import { uniqueBy } from '../../base/collections';
import { isList, isObject, leavesOf, objectOf, sameValue, valueAt, type Json, type Path } from '../../base/json';
import { diffTrees } from '../../helm/diff/diff';
import { isEmpty } from '../../helm/values/tree';
import { newestMinor } from '../../../data/kubernetes/kinds.mjs';
import { decode } from '../../kube/decode';
import { withDefaults } from '../../kube/server/defaults';
import type { KubeObject } from '../../kube/objects';
import { selectsLabels } from '../../kube/selectors';
import type { ObjectOperation, ReleaseUpgrade } from '../upgrade/upgrade';
import type { Restart } from './release-effects';
import { objectName, pathsAt, qualifiedKind, scalarsAt, type ObjectVersions } from './fields';
import { workloadOf } from './workloads';

const POD_TEMPLATE_TYPE = 'core.v1.PodTemplateSpec';

/** The API server stores these in the same way whether they are empty or absent. */
const SAME_WHEN_EMPTY = new Set([
  'metadata',
  'annotations',
  'labels',
  'nodeSelector',
  'resources',
  'limits',
  'requests',
]);

/** Helm finds pods by the selectors of these kinds and of Services. A Job is left out, since its pods have mostly ended. */
const RECREATED_KINDS = new Set([
  'Deployment.apps',
  'StatefulSet.apps',
  'DaemonSet.apps',
  'ReplicaSet.apps',
  'ReplicationController',
]);

/** The workloads whose pods are replaced. Those that restart at once come first. */
export function restartsOf(upgrade: ReleaseUpgrade, objects: readonly ObjectVersions[]): Restart[] {
  const recreatedPodOwners = upgrade.release.after?.recreatePods ? objectsWithRecreatedPods(upgrade) : [];
  const restarts = objects
    .filter(({ after }) => !recreatedPodOwners.some(({ id }) => id === after.id))
    .flatMap(({ before, after }): Restart | [] => {
      const restart = before && hasPods(before) && hasPods(after) && restartOf(upgrade, before, after);
      return restart ? { ...objectName(upgrade.view, after), ...restart } : [];
    });
  return [
    ...recreatedPodOwners.map((object): Restart => ({
      ...objectName(upgrade.view, object),
      cause: 'recreate_pods',
      when: 'now',
    })),
    ...restarts.sort((left, right) => Number(left.when !== 'now') - Number(right.when !== 'now')),
  ];
}

/**
 * With `recreate_pods`, an upgrade deletes the pods of every object that exists already, whether it changes or not. A
 * Service is named only if its pods belong to none of the workloads.
 */
function objectsWithRecreatedPods({ helmCommand, operations }: ReleaseUpgrade): KubeObject[] {
  if (helmCommand !== 'upgrade') return [];
  const existing = operations.filter(({ action }) => action === 'patch' || action === 'replace' || action === 'adopt');
  const workloads = existing.filter(({ object }) => RECREATED_KINDS.has(qualifiedKind(object)));
  const selectsOtherPods = ({ body }: KubeObject): boolean => {
    const matchLabels = objectOf(valueAt(body, ['spec', 'selector']));
    const selects = ({ object }: ObjectOperation): boolean =>
      selectsLabels({ matchLabels }, valueAt(object.body, ['spec', 'template', 'metadata', 'labels']));
    return !isEmpty(matchLabels) && !workloads.some(selects);
  };
  return [
    ...workloads.filter(({ object, before = object }) => hasPods(before) && hasPods(object)),
    ...existing.filter(({ object }) => qualifiedKind(object) === 'Service' && selectsOtherPods(object)),
  ].map(({ object }) => object);
}

function hasPods({ body }: KubeObject): boolean {
  return valueAt(body, ['spec', 'replicas']) !== 0;
}

function restartOf(
  upgrade: ReleaseUpgrade,
  before: KubeObject,
  after: KubeObject,
): Pick<Restart, 'cause' | 'when' | 'likely'> | undefined {
  const workload = workloadOf(after);
  const isPod = qualifiedKind(after) === 'Pod';
  if (!workload && !isPod) return undefined;
  const when = workload?.when?.(after.body) ?? 'now';
  if (upgrade.helmCommand === 'reinstall') return when === 'next-run' ? undefined : { cause: 'reinstall', when: 'now' };
  if (!workload) return sameValue(podImages(before), podImages(after)) ? undefined : { cause: 'spec', when };

  const changedInTemplates = changedPaths(before, after, workload.templates, templateChanges);
  const changed = [...changedInTemplates, ...changedPaths(before, after, workload.operatorFields, leafChanges)];
  if (changed.length === 0) return undefined;
  const isCertain = changedInTemplates.some(path => upgrade.missingAt(after, path).length === 0);
  return { cause: causeOf(changed), when, ...(!isCertain && { likely: true }) };
}

/** The image is the one field of a bare Pod whose change restarts it. */
function podImages(pod: KubeObject): string[] {
  return scalarsAt(pod, 'spec.containers.*.image').map(({ text }) => text);
}

function changedPaths(
  before: KubeObject,
  after: KubeObject,
  patterns: readonly string[] | undefined,
  compare: (before: Json | undefined, after: Json | undefined) => Path[],
): Path[] {
  const roots = patterns?.flatMap(pattern => [...pathsAt(after.body, pattern), ...pathsAt(before.body, pattern)]) ?? [];
  return uniqueBy(roots, root => root.join('.')).flatMap(root => {
    const [oldValue, newValue] = [valueAt(before.body, root), valueAt(after.body, root)];
    return sameValue(oldValue, newValue) ? [] : compare(oldValue, newValue).map(path => [...root, ...path]);
  });
}

/** The paths at which two pod templates differ for the API server. A default or `1024Mi` for `1Gi` is no change. */
function templateChanges(before: Json | undefined, after: Json | undefined): Path[] {
  const sides = [before, after].map(template => decode(objectOf(template), POD_TEMPLATE_TYPE, newestMinor));
  const [oldTemplate, newTemplate] = sides.map(({ body }) => withDefaults(body, POD_TEMPLATE_TYPE));
  // Decoding drops a hidden number and a field that is newer than tfhelm, so those are compared as they are written.
  const droppedPaths = sides.flatMap(({ refusals, unknownFields }) => [
    ...refusals.map(({ path }) => path),
    ...unknownFields,
  ]);
  return [
    ...leafChanges(oldTemplate, newTemplate),
    ...droppedPaths.filter(path => !sameValue(valueAt(before, path), valueAt(after, path))),
  ];
}

function leafChanges(before: Json | undefined, after: Json | undefined): Path[] {
  return diffTrees(withoutEmptyFields(before, []), withoutEmptyFields(after, [])).flatMap(difference => {
    const leaves = leavesOf(difference.after ?? difference.before, difference.path);
    return leaves.length > 0 ? leaves.map(([path]) => path) : [difference.path];
  });
}

/** A value without the nulls and empty collections that the API server drops. */
function withoutEmptyFields(value: Json | undefined, path: Path): Json | undefined {
  if (isList(value)) {
    return value.length === 0
      ? undefined
      : value.map((item, index) => withoutEmptyFields(item, [...path, index]) ?? null);
  }
  if (!isObject(value)) return value ?? undefined;
  const entries = Object.entries(value)
    .map(([key, child]) => [key, withoutEmptyFields(child, [...path, key])] as const)
    .filter(([, child]) => child !== undefined);
  const isDroppedWhenEmpty =
    path.length === 0 ||
    SAME_WHEN_EMPTY.has(String(path.at(-1))) ||
    path.slice(-2).join('.') === 'spec.securityContext';
  return entries.length === 0 && isDroppedWhenEmpty ? undefined : Object.fromEntries(entries);
}

function causeOf(changed: readonly Path[]): Restart['cause'] {
  const metadataFields = changed.map(
    path => path[path.findIndex(step => step === 'metadata' || step === 'podMetadata') + 1],
  );
  if (metadataFields.every(field => field === 'labels')) return 'labels';
  return metadataFields.every(field => field === 'labels' || field === 'annotations') ? 'annotations' : 'spec';
}
