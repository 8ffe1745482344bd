import { perObject } from '../../../base/collections';
import type { Edit } from '../../../hcl/edit/edit';
import type { Range } from '../../../hcl/syntax';
import { providerOf } from '../../../helm/provider';
import { isRelease, type Plan } from '../../../terraform/plan/plan';
import { addsSensitiveMark, argumentEqualTo, matchingArgument, staysKnownOnUpdate } from '../release-fields';
import { rewriteSelection } from './field-selection';
import type { ReleaseSelection } from './find-selections';

const releasesIn = perObject((plan: Plan) => plan.resources.filter(isRelease));

/** The edits that make a selection read the release's argument, whether or not they are safe to make. */
export function editsOf(selection: ReleaseSelection, reference?: string): Edit[] {
  // If the selected release has no instance, any other release of the plan shows which provider is in use.
  const [release] = [...selection.releases.slice(0, 1), ...releasesIn(selection.module.tree.plan).slice(0, 1)];
  const argument = matchingArgument(selection.field);
  if (!release || !argument) return [];
  const { metadataIsList } = providerOf(release);
  const dropsMark = !selection.isTrigger && addsSensitiveMark(selection.releases, argument, () => selection.bases);
  return rewriteSelection(selection, argument, { metadataIsList, dropsMark, reference });
}

/** Whether a selection's edits are in the user's own code, delete no comment, and change no value in any instance. */
export const isSafeToEdit = perObject((selection: ReleaseSelection): boolean => {
  const { range, field, releases, module, isModuleInput } = selection;
  const deletesComment = editsOf(selection).some(({ range: { start, end } }) =>
    /#|\/[/*]/.test(range.file.text.slice(start, end).replace(/"[^"]*"/g, '')),
  );
  if (range.file.downloaded || isModuleInput || deletesComment) return false;
  if (alwaysEqualsArgument(selection)) return true;
  const allReleases = releasesIn(module.tree.plan);
  if (field === 'id') {
    // With provider 2 an update leaves `id` known, so reading it does harm only when the release is replaced.
    const isReplaced = releases.some(({ action }) => action === 'replace');
    return isReplaced || ![...releases, ...allReleases].some(release => staysKnownOnUpdate(release, field));
  }
  // An edit also affects other calls of the same module, whose releases may get `chart` or `version` in another form.
  const directoryOf = (address: string): unknown => module.tree.instance(address)?.definition.source()?.directory;
  const releasesOfSameBlock = allReleases.filter(
    ({ name, moduleAddress, action }) =>
      action !== 'delete' &&
      releases.some(other => other.name === name && directoryOf(other.moduleAddress) === directoryOf(moduleAddress)),
  );
  return releases.length > 0 && releasesOfSameBlock.every(release => argumentEqualTo(release, field));
});

/** Sets `dependsOnValues` on the edits, unless every field that they rewrite always equals its argument. */
export function markedIfValueDependent(edits: Edit[], selections: readonly ReleaseSelection[]): Edit[] {
  return selections.every(alwaysEqualsArgument) ? edits : edits.map(edit => ({ ...edit, dependsOnValues: true }));
}

function alwaysEqualsArgument({ field }: ReleaseSelection): boolean {
  return field === 'name' || field === 'namespace';
}

export function containsRange(outer: Range, inner: Range | undefined): boolean {
  return outer.file === inner?.file && outer.start <= inner.start && inner.end <= outer.end;
}
