// The values of a release, split into those that may be shown and those that may not.
import { leavesOf, objectOf, valueAt, type Json, type JsonObject, type Path } from '../../base/json';
import type { Release, Side } from '../../helm/release';
import { liveValues, plannedValues } from '../../helm/values/values';
import { isNamedCredential, withoutCredentials } from '../credentials';
import { leafText } from '../secrets/ordinary';
import type { DisclosureContext } from './inputs';
import { valuesWithSource } from './source-documents';
import { valuesView } from './view';

/** A leaf whose value, or a key in whose path, may not be shown. */
export interface HiddenLeaf {
  readonly side: Side;
  readonly tree: Json;
  readonly path: Path;
  readonly value: Json;
  readonly hiddenKeys: readonly string[];
}

/** The values before or after the apply as they may be shown, with a placeholder for each hidden value. */
export function visibleValues(
  disclosure: DisclosureContext,
  release: Release,
  side: Side,
  tree = treeOf(release, side),
): JsonObject {
  const view = valuesView(disclosure, release);
  return objectOf(side === 'before' ? view.live(tree, []) : view.planned(tree, []));
}

/** The hidden leaves of both the old and the new values. */
export function hiddenLeaves(disclosure: DisclosureContext, release: Release): HiddenLeaf[] {
  // A chart is rendered from either of the new trees, and each may hold a secret that the other lacks.
  const newTrees = new Set([treeOf(release, 'after'), valuesWithSource(disclosure, release).planned()?.tree]);
  return [
    ...hiddenLeavesOn(disclosure, release, 'before'),
    ...[...newTrees].flatMap(tree => (tree ? hiddenLeavesOn(disclosure, release, 'after', tree) : [])),
  ];
}

export function hiddenLeavesOn(
  disclosure: DisclosureContext,
  release: Release,
  side: Side,
  tree = treeOf(release, side),
): HiddenLeaf[] {
  const visible = visibleValues(disclosure, release, side, tree);
  return leavesOf(tree).flatMap(([path, value]) => {
    const shown = valueAt(visible, path);
    if (shown === value) return [];
    const steps = shown === undefined ? valuesView(disclosure, release).steps(path) : path;
    const hiddenKeys = path.flatMap((step, depth) => (typeof step === 'string' && steps[depth] !== step ? step : []));
    return { side, tree, path, value, hiddenKeys };
  });
}

export function isCredentialLeaf({ tree, path, value }: Pick<HiddenLeaf, 'tree' | 'path' | 'value'>): boolean {
  return isNamedCredential(tree, path, value) || (typeof value === 'string' && withoutCredentials(value) !== value);
}

/** Whether a planned value is a hidden secret or credential, so that saying what it equals would reveal it. */
export function isSecretValue(disclosure: DisclosureContext, release: Release, base: Path): boolean {
  const { secrets } = disclosure.gate;
  const tree = valuesWithSource(disclosure, release).planned()?.tree ?? {};
  return leavesOf(valueAt(tree, base), base).some(([path, value]) => {
    const text = leafText(value);
    const isSecret =
      secrets.equalTo(text).length + secrets.within(text).length > 0 || isCredentialLeaf({ tree, path, value });
    return isSecret && valuesView(disclosure, release).planned(value, path) !== value;
  });
}

function treeOf(release: Release, side: Side): JsonObject {
  return (side === 'before' ? liveValues(release) : plannedValues(release))?.tree ?? {};
}
