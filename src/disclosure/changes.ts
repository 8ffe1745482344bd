import { valueAt, type Json, type Path } from '../base/json';
import type { Difference } from '../helm/diff/diff';
import { identityField } from '../helm/diff/identity';
import { invisibleDifference } from '../helm/diff/invisible';
import type { Release } from '../helm/release';
import { UNKNOWN } from '../helm/values/tree';
import { HIDDEN, type Shown } from './shown';
import type { ShownChange, ShownValue } from './shown-change';
import { valuesWithSource } from './values/source-documents';
import { valuesView, type ValuesView } from './values/view';
import type { DisclosureContext } from './values/inputs';

/** The changes that the apply makes to a release's values, as they may be printed. `undefined` if not known. */
export function shownValueChanges(disclosure: DisclosureContext, release: Release): ShownChange[] | undefined {
  const view = valuesView(disclosure, release);
  const { changes, planned } = valuesWithSource(disclosure, release);
  return changes()?.map(difference => shownChange(difference, view, planned()?.tree));
}

/** A difference with only what `view` lets be shown. `newTree` is the tree that the difference's path refers to. */
export function shownChange(
  difference: Difference,
  view: Pick<ValuesView, 'live' | 'planned' | 'steps'>,
  newTree: Json | undefined,
): ShownChange {
  const { kind, path, oldPath = path } = difference;
  const before = difference.before === undefined ? undefined : view.live(difference.before, oldPath, path);
  const after = difference.after === undefined ? undefined : view.planned(difference.after, path);
  const oldIndex = oldPath.at(-1);
  const item = itemLabel(kind === 'added' || kind === 'removed' ? path.slice(0, -1) : path, view, newTree);
  const invisible = before === HIDDEN || after === HIDDEN ? undefined : invisibleDifference(before, after);
  return {
    path: view.steps(path),
    kind,
    ...(kind === 'moved' && typeof oldIndex === 'number' && { from: oldIndex }),
    ...(item !== undefined && { item }),
    ...(before !== undefined && { before }),
    ...(after !== undefined && { after }),
    ...(invisible !== undefined && { invisible: invisible as Shown }),
  };
}

/** A scalar as text, for a sentence. */
export function valueText(value: ShownValue): Shown {
  return (value === HIDDEN || value === UNKNOWN ? value : JSON.stringify(value)) as Shown;
}

/** Names the innermost list item on a path that has an identifying field, as in `name=DEBUG`. */
function itemLabel(path: Path, view: Pick<ValuesView, 'planned'>, tree: Json | undefined): Shown | undefined {
  for (let depth = path.length; depth > 0; depth--) {
    const itemPath = path.slice(0, depth);
    const field = typeof itemPath.at(-1) === 'number' ? identityField(valueAt(tree, itemPath)) : undefined;
    if (!field) continue;
    const name = view.planned(valueAt(tree, [...itemPath, ...field]) ?? null, [...itemPath, ...field]);
    return name === HIDDEN || typeof name === 'object' ? undefined : (`${field.join('.')}=${String(name)}` as Shown);
  }
  return undefined;
}
