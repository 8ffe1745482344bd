import { perObject } from '../base/collections';
import { childOf, listOf, isObject } from '../base/json';
import { isApplied, type Release, type ReleaseState, type Side } from '../helm/release';
import { objectsInManifest, type KubeObject } from '../kube/objects';

/** The new objects that the provider's manifest experiment put in the plan. */
export const plannedObjects = perObject((release: Release): readonly KubeObject[] | undefined => {
  const { before, after } = release;
  // Provider 3 renders an unknown element of `values` as if it were empty.
  if (!isApplied(release) || after?.manifest === undefined || after.inputs.some(input => input.unknown)) {
    return undefined;
  }
  return objectsInManifest(after.manifest, after.namespace ?? before?.namespace ?? 'default');
});

/** After a failed upgrade the plan describes the failed revision, but Helm upgrades from an earlier one. */
export function lastUpgradeFailed({ resource, before }: Release): boolean {
  return resource.action === 'update' && before?.status === 'failed' && revisionOf(before) > 1;
}

/** Gives 2 if the state has no revision: the release is then taken to have been upgraded once. */
export function revisionOf({ metadata }: ReleaseState): number {
  const stored = metadata?.['revision'];
  return typeof stored === 'number' && Number.isSafeInteger(stored) ? stored : 2;
}

/** `disable_webhooks` is the provider's name for `--no-hooks`. An uninstall uses the value in the state. */
export function runsHooks({ resource }: Release, side: Side): boolean {
  return childOf(resource[side], 'disable_webhooks') !== true;
}

export function hasPostRenderer({ resource }: Release, side: Side): boolean {
  const postrender = childOf(resource[side], 'postrender');
  return isObject(postrender) || listOf(postrender).length > 0;
}
