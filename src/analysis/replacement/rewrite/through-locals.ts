// If a data source's block refers to a changing resource, Terraform postpones the read until the apply, whichever
// attribute the block uses. A reference through a local does not have that effect.
import { addLocal } from '../../../hcl/edit/add-local';
import type { Edit } from '../../../hcl/edit/edit';
import { textIn } from '../../../hcl/edit/layout';
import { staticSteps } from '../../../hcl/references';
import type { Expression, WrittenBlock } from '../../../hcl/syntax';
import { expressionsWithin, isRepeated, lifecycleArgument } from '../../../hcl/walk';
import type { ModuleSource } from '../../../terraform/config/source';
import { formatKey } from '../../../terraform/plan/address';
import { COMPUTED_ATTRIBUTES, matchingArgument } from '../release-fields';
import { containsRange, editsOf } from './edits';
import type { ReleaseSelection } from './find-selections';

/**
 * Rewrites the selections that a data source reads, and moves its block's references to releases into locals.
 * `undefined` if the block names no release, or is meant to wait: it has `depends_on`, or reads an attribute that only
 * the apply gives.
 */
export function editsThroughLocals(
  dataBlock: WrittenBlock,
  source: ModuleSource,
  selections: readonly ReleaseSelection[],
): Edit[] | undefined {
  const expressions = [...expressionsWithin(dataBlock)];
  const references = expressions.filter(node => node.kind === 'traversal').filter(namesRelease);
  const directSelections = selections.filter(
    ({ base, range }) => namesRelease(base) && expressions.some(node => node.range === range),
  );
  const otherReferences = references.filter(
    ({ range }) => !directSelections.some(selection => containsRange(selection.range, range)),
  );
  const readsComputed = otherReferences.some(({ selectors }) =>
    selectors.slice(1).some(selector => selector.kind === 'key' && COMPUTED_ATTRIBUTES.includes(selector.key)),
  );
  if (
    readsComputed ||
    dataBlock.attributes.has('depends_on') ||
    directSelections.length + otherReferences.length === 0
  ) {
    return undefined;
  }

  const moveReference = (reference: (typeof references)[number], argument?: unknown): Edit[] => {
    const { range, selectors } = reference;
    const { text, holdsArgument, declaration } = localFor(source, reference, argument);
    const end = selectors[holdsArgument ? 1 : 0]?.range?.end;
    return range && end ? [{ range: { ...range, end }, replacement: text }, ...declaration] : [];
  };
  const moveSelection = (selection: ReleaseSelection): Edit[] => {
    const { base, behindLocal, field, range } = selection;
    const argument = matchingArgument(field) ?? field;
    const hasNoIndex = base.kind === 'traversal' && base.selectors.length === 1;
    const { text, holdsArgument, declaration } = localFor(source, base, hasNoIndex && argument);
    if (holdsArgument) return [...editsOf(selection, text), ...declaration];
    if (behindLocal) return [...editsOf(selection, `${text}${formatKey(behindLocal.key)}.${argument}`), ...declaration];
    const innerReferences = references.filter(reference => containsRange(range, reference.range));
    return [...innerReferences.flatMap(reference => moveReference(reference)), ...editsOf(selection)];
  };
  return [
    ...selections.flatMap(selection =>
      directSelections.includes(selection) ? moveSelection(selection) : editsOf(selection),
    ),
    ...otherReferences.flatMap(reference => moveReference(reference, staticSteps(reference)?.[2])),
  ];
}

function namesRelease(expression: Expression): boolean {
  return staticSteps(expression)?.[0] === 'helm_release';
}

/**
 * Finds or declares the local that replaces a reference. The local holds just the argument if the release always has
 * exactly one instance, and otherwise the whole resource.
 */
function localFor(
  source: ModuleSource,
  reference: Expression,
  argument: unknown,
): { text: string; holdsArgument: boolean; declaration: Edit[] } {
  const label = String(staticSteps(reference)?.[1]);
  const release = source.resource(`helm_release.${label}`);
  const holdsArgument =
    typeof argument === 'string' &&
    release !== undefined &&
    !isRepeated(release) &&
    !lifecycleArgument(release, 'enabled');
  const value = holdsArgument ? `helm_release.${label}.${argument}` : `helm_release.${label}`;
  const textOfLocal = (name: string): string | undefined => {
    const range = source.local(name)?.range;
    return range && textIn(range);
  };
  const preferredName = `${label}_${holdsArgument ? argument : 'release'}`;
  let name = preferredName;
  for (let count = 2; (textOfLocal(name) ?? value) !== value; count++) name = `${preferredName}_${count}`;
  const declaration = release && textOfLocal(name) === undefined ? [addLocal(release.range, name, value)] : [];
  return { text: `local.${name}`, holdsArgument, declaration };
}
