import { provenanceOf, readsAttribute, readsOf, type AttributeRead, type Read } from '../../terraform/eval/reads';
import { isRelease } from '../../terraform/plan/plan';
import { equalArgument, fieldPath, matchingArgument, unstableFieldAt } from './release-fields';
import type { ReferenceStep, Value } from '../../terraform/eval/value';

/**
 * try(release).namespace is unknown whenever metadata is, because try() needs its whole argument to be known. Such a
 * read is treated as a read of the metadata field that equals the argument.
 */
export function asTryUnknown(read: Read): Read {
  if (!readsAttribute(read)) return read;
  if (unstableFieldAt(read.value.resource, read.value.path) && passesTryAsWholeRelease(read)) {
    return { ...read, throughTry: true };
  }
  const { resource, path } = read.value;
  const field = matchingArgument(path[0]);
  if (!isRelease(resource) || !field || field !== path[0] || !equalArgument(resource, field)) return read;
  if (!passesTryWithMetadata(read)) return read;
  return { ...read, value: { ...read.value, path: fieldPath(resource, field) }, throughTry: true };
}

/** If the whole release goes through try(), its arguments are unknown too, so reading one of them is no fix. */
function passesTryAsWholeRelease(read: AttributeRead): boolean {
  const isWhole = ({ value }: AttributeRead): boolean =>
    value.resource === read.value.resource && value.path.length === 0;
  return provenanceOf(read).some(
    step => step.kind === 'try' && readsOf(step.whole).filter(readsAttribute).some(isWhole),
  );
}

function passesTryWithMetadata(read: AttributeRead): boolean {
  const steps = provenanceOf(read);
  const reference = steps.find(step => step.kind === 'reference');
  return steps.some(
    step => step.kind === 'try' && (includesUnstableField(step.whole) || (reference && takesAllInstances(reference))),
  );
}

function includesUnstableField(whole: Value): boolean {
  return readsOf(whole)
    .filter(readsAttribute)
    .some(({ value }) => unstableFieldAt(value.resource, value.path));
}

/** Before Terraform 1.6, `try(r[each.key].name)` and `try(r[*].name)` take all of `r`. */
function takesAllInstances({ expression, module }: ReferenceStep): boolean {
  const isComputed = expression.kind === 'traversal' && expression.selectors.some(({ kind }) => kind !== 'key');
  const { minorVersion } = module.tree.plan;
  return isComputed && minorVersion !== undefined && minorVersion < 6;
}
