import { provenanceOf, readsAttribute, readsOf, referencesOf, type Read } from '../../terraform/eval/provenance/reads';
import { isNonEmptyText } from '../../terraform/eval/text';
import type { ReferenceStep, Value } from '../../terraform/eval/value';
import { isRelease } from '../../terraform/plan/plan';
import { argumentEqualTo, fieldPath, isWholeRelease, matchingArgument, unstableFieldAt } from './release-fields';

/**
 * try(release).namespace is unknown whenever metadata is, because try() needs its whole argument to be known. Such a
 * read is treated as a read of the metadata field that equals the argument.
 */
export function accountForTry(read: Read): Read {
  if (!readsAttribute(read) || !isRelease(read.value.resource)) return read;
  const { resource, path } = read.value;
  const readsUnstableField = unstableFieldAt(resource, path) !== undefined;
  const field = matchingArgument(path[0]);
  const triedValues = readsUnstableField || (field && argumentEqualTo(resource, field)) ? triedValuesOf(read) : [];
  // A string is left out: its reader depends on all that it is made from, with or without try().
  const unstableFieldsInTry = triedValues
    .filter(value => !isNonEmptyText(value))
    .flatMap(readsOf)
    .filter(readsAttribute)
    .flatMap(({ value }) => unstableFieldAt(value.resource, value.path) ?? []);
  const triesAllInstances = triedValues.length > 0 && takesAllInstances(read);
  if (readsUnstableField) {
    // Reading the argument instead would be no fix, since something else that try() takes would stay unknown.
    const staysUnknown = triesAllInstances || unstableFieldsInTry.some(other => !matchingArgument(other));
    return staysUnknown ? { ...read, throughTry: true } : read;
  }
  if (!field || !(triesAllInstances || unstableFieldsInTry.length > 0)) return read;
  return { ...read, value: { ...read.value, path: fieldPath(resource, field) }, throughTry: true };
}

/** The last reference on the way into the read's outermost `try()`, which is written inside that call. */
export function referenceInTry(read: Read): ReferenceStep | undefined {
  const steps = provenanceOf(read);
  const tryPosition = steps.findLastIndex(step => step.kind === 'try');
  return steps.slice(0, tryPosition + 1).findLast(step => step.kind === 'reference');
}

/** If the whole release goes through try(), its arguments are unknown too, so reading one of them is no fix. */
export function passesTryAsWholeRelease(read: Read): boolean {
  const release = readsAttribute(read) ? read.value.resource : undefined;
  return triedValuesOf(read)
    .flatMap(readsOf)
    .some(({ value }) => isWholeRelease(value) && value.resource === release);
}

/** For each `try()` that a read passes through, the whole argument that holds it. */
function triedValuesOf(read: Read): Value[] {
  return provenanceOf(read).flatMap(step => (step.kind === 'try' ? step.whole : []));
}

/** Before Terraform 1.6, `try(r[each.key].name)` and `try(r[*].name)` are unknown if any part of `r` is. */
function takesAllInstances(read: Read): boolean {
  const { expression, module } = referencesOf(read)[0] ?? {};
  const hasIndexOrSplat = expression?.kind === 'traversal' && expression.selectors.some(({ kind }) => kind !== 'key');
  return hasIndexOrSplat && (module?.tree.plan.minorVersion ?? Infinity) < 6;
}
