// Which secrets `metadata.values` holds unmasked, before and after the apply.
import { uniqueBy } from '../../base/collections';
import { valueAt, type JsonObject, type Path } from '../../base/json';
import type { DisclosureContext } from '../../disclosure/values/inputs';
import { pathKey } from '../../disclosure/values/provenance';
import { releaseOf, type Release, type ReleaseState } from '../../helm/release';
import { maskSetSensitive, PROVIDER_MASK } from '../../helm/values/mask-set-sensitive';
import { mergedValues } from '../../helm/values/merge';
import { UNKNOWN } from '../../helm/values/tree';
import { plannedValues, storedValues, withholdsValues } from '../../helm/values/values';
import type { Plan } from '../../terraform/plan/plan';
import { isLocated, type InputSecrets, type SecretLeaf } from './secret-leaf';
import { pathSetBy, writeOnlyEntries } from '../../helm/values/write-only';

/**
 * The old state that has `metadata.values`. The first refresh by provider 3 blanks them, and the plan's drift then has
 * the state from before that refresh.
 */
export function stateWithValues({ address, before }: Release, plan: Plan): ReleaseState | undefined {
  const drift = before && withholdsValues(before) ? plan.drift.get(address) : undefined;
  return drift ? releaseOf(drift).before : before;
}

/** Whether the live release may hold values that no old input set, as after an import or an upgrade by hand. */
export function mayDifferFromInputs({ resource, before }: Release, plan: Plan): boolean {
  return (
    resource.importing ||
    plan.drift.has(resource.address) ||
    !before ||
    before.reuseValues ||
    before.inputs.length === 0
  );
}

/** The secrets that are unmasked in `metadata.values` before the apply. */
export function secretsStoredNow(release: Release, inputs: InputSecrets, context: DisclosureContext): SecretLeaf[] {
  const { before } = release;
  const state = stateWithValues(release, context.plan);
  if (!before || !state) return [];
  const mayDiffer = mayDifferFromInputs(release, context.plan);
  const candidates = inputs.before.filter(mayStayUnmasked);
  const hasFailed = before.status === 'failed';
  const stored = hasFailed || candidates.length + inputs.after.length > 0 ? storedValues(state) : undefined;
  if (!stored) return [];

  const atPathsOfOldSecrets = candidates
    .filter(leaf => !leaf.input || mergedValues(before).inputAt(leaf.path) === leaf.input)
    .flatMap(leaf => withStoredValue(stored, leaf));
  // Where a new input puts a secret, the stored value may be one too, though no old input marks it: a failed apply
  // drops the old marks.
  const newSecrets = [...inputs.after.filter(isLocated), ...(hasFailed ? writeOnlyLeaves(release, context) : [])];
  const atPathsOfNewSecrets = newSecrets.flatMap(leaf =>
    withStoredValue(stored, { ...leaf, input: undefined }).filter(
      ({ path, value }) =>
        value === leaf.value || hasFailed || (mayDiffer && valueAt(mergedValues(before).tree, path) !== value),
    ),
  );
  return oneForEachPath([...atPathsOfOldSecrets, ...atPathsOfNewSecrets]);
}

/** The secrets that are unmasked in `metadata.values` after the apply. With `set_wo_revision`, there are none. */
export function secretsStoredLater(
  release: Release,
  inputs: InputSecrets,
  now: readonly SecretLeaf[],
): readonly SecretLeaf[] {
  const { after, resource } = release;
  if (!after || after.writeOnlyRevision > 0) return [];
  if (resource.action === 'no-op') return now;
  const candidates = inputs.after.filter(mayStayUnmasked);
  const oldSecrets = [...now, ...inputs.before];
  const mayKeepOld =
    oldSecrets.length > 0 && (after.reuseValues || after.inputs.every(input => input.argument === 'values'));
  const planned = candidates.length > 0 || mayKeepOld ? plannedValues(release) : undefined;
  if (!planned) return [];
  const stored = maskSetSensitive(planned.tree, after);
  const isStored = ({ path, value }: SecretLeaf): boolean => valueAt(stored, path) === value;
  const takesEffect = (leaf: SecretLeaf): boolean => {
    const { input, path } = leaf;
    if (!input || !planned.opaque.includes(input)) return isStored(leaf) && planned.inputAt(path) === input;
    // The planned values lack an unknown document, so its secret counts unless a later input sets the path.
    const winningInput =
      path.length > 0 && valueAt(planned.tree, path) !== undefined ? planned.inputAt(path) : undefined;
    return !winningInput || after.inputs.indexOf(winningInput) < after.inputs.indexOf(input);
  };
  const keptSecrets = planned.whyLiveValuesStay
    ? oldSecrets.filter(leaf => isStored(leaf) && !planned.inputAt(leaf.path))
    : [];
  return oneForEachPath([
    ...candidates.filter(takesEffect),
    ...keptSecrets.map(leaf => ({ ...leaf, input: undefined })),
  ]);
}

/** Keeps one leaf for each path, preferring one that `isLocated`. An unknown input has no path, and keeps one leaf. */
function oneForEachPath(leaves: readonly SecretLeaf[]): SecretLeaf[] {
  return uniqueBy([...leaves.filter(isLocated), ...leaves], leaf =>
    leaf.path.length > 0 ? pathKey(leaf) : leaf.input,
  );
}

/** Whether a secret stays in `metadata.values` although the new inputs no longer mark it sensitive. */
export function losesOnlyItsMark(release: Release, now: readonly SecretLeaf[]): boolean {
  const { after } = release;
  const planned = after?.writeOnlyRevision === 0 ? plannedValues(release) : undefined;
  const stored = after && planned && maskSetSensitive(planned.tree, after);
  return now.some(leaf => isLocated(leaf) && valueAt(stored, leaf.path) === leaf.value);
}

/** False if `set_sensitive` masks the leaf, as it does under a plain dotted name. An unknown name counts as plain. */
function mayStayUnmasked({ path, input }: SecretLeaf): boolean {
  if (input?.argument !== 'set_sensitive') return true;
  return input.name !== undefined && (path.join('.') !== input.name || !isMaskable(path));
}

/** Whether `set_sensitive` can mask a path. To mask, the provider splits a name at every dot and follows no index. */
export function isMaskable(path: Path): boolean {
  return path.every(step => typeof step === 'string' && !step.includes('.'));
}

/** The paths that `set_wo` sets. They are only in the configuration, not in the planned values. */
function writeOnlyLeaves(release: Release, { evaluator }: DisclosureContext): SecretLeaf[] {
  return (writeOnlyEntries(evaluator, release) ?? [])
    .filter(({ name }) => name !== undefined)
    .map(pathSetBy)
    .filter(path => path.length > 0)
    .map(path => ({ path, value: UNKNOWN, input: undefined, origins: [], evidence: 'traced' }));
}

/** The leaf with the value that is stored at its path, unless that is masked, empty or missing. */
function withStoredValue(stored: JsonObject, leaf: SecretLeaf): SecretLeaf[] {
  const value = valueAt(stored, leaf.path);
  const isUnmasked =
    typeof value === 'number' || (typeof value === 'string' && value !== PROVIDER_MASK && value !== '');
  return isUnmasked || (value !== undefined && value === leaf.value) ? [{ ...leaf, value }] : [];
}
