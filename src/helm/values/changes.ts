import { diffTrees, type Difference } from '../diff/diff';
import { perRelease } from '../memo';
import { mergedValues } from './merge';
import { isApplied, type Release } from '../release';
import { UNKNOWN } from './tree';
import { liveValues, plannedValues, type PlannedValues } from './values';

/** How the apply changes the values that Helm holds. `undefined` if an input is refused or the action is `other`. */
export const valueChanges = perRelease((release: Release) => changesTo(release, plannedValues));

/** Like `valueChanges`, with the values from `plannedValuesOf`, which is called only if the release changes. */
export function changesTo(
  release: Release,
  plannedValuesOf: (release: Release) => PlannedValues | undefined,
): readonly Difference[] | undefined {
  if (!isApplied(release) && release.resource.action !== 'delete') {
    return release.resource.action === 'other' ? undefined : [];
  }
  const planned = plannedValuesOf(release);
  if (planned && planned.refusals.length > 0) return undefined;
  const differences = diffTrees(liveValues(release)?.tree ?? {}, planned?.tree ?? {});
  return planned && planned.opaque.length > 0 ? withOpaqueInput(differences, release, planned) : differences;
}

/**
 * Adjusts the differences for an opaque input, which may set any key and may have set any old value. So no key is sure
 * to be removed. A change is sure only if a later input makes it, if it adds a key, or if one input that is not opaque
 * set both the old and the new value.
 */
function withOpaqueInput(
  differences: readonly Difference[],
  { before, after }: Release,
  planned: PlannedValues,
): Difference[] {
  const inputs = after ? mergedValues(after).inputs : [];
  const lastOpaque = planned.opaque.at(-1);
  const laterInputs = new Set(inputs.slice(inputs.findIndex(input => input === lastOpaque) + 1));
  const adjustedDifferences = differences.flatMap((difference): Difference[] => {
    const { kind, path, oldPath } = difference;
    const input = planned.inputAt(kind === 'removed' ? path.slice(0, -1) : path);
    const inList = path.some(step => typeof step === 'number');
    if (kind === 'removed' && !inList) return [];
    const oldInput = before && mergedValues(before).inputAt(oldPath ?? path.slice(0, -1));
    const isSure =
      (input !== undefined && laterInputs.has(input)) ||
      (!oldPath && !inList) ||
      (oldInput?.path.join() === input?.path.join() && !planned.opaque.some(other => other === input));
    if (isSure) return [difference];
    return inList ? [] : [{ ...difference, kind: 'unknown', after: UNKNOWN }];
  });
  return [{ kind: 'unknown', path: [], after: UNKNOWN }, ...adjustedDifferences];
}
