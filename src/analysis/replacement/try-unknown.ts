import { provenanceOf, readsAttribute, readsOf, referencesOf, type Read } from '../../terraform/eval/reads';
import { isRelease } from '../../terraform/plan/plan';
import { equalArgument, fieldPath, isWholeRelease, matchingArgument, unstableFieldAt } from './release-fields';

/**
 * try(release).namespace is unknown whenever metadata is, because try() needs its whole argument to be known. Such a
 * read is treated as a read of the metadata field that equals the argument.
 */
export function accountForTry(read: Read): Read {
  if (!readsAttribute(read) || !isRelease(read.value.resource)) return read;
  const { resource, path } = read.value;
  if (unstableFieldAt(resource, path)) return passesTryAsWholeRelease(read) ? { ...read, throughTry: true } : read;
  const field = matchingArgument(path[0]);
  const neighbourReads = field && equalArgument(resource, field) ? readsInSameTry(read) : [];
  const takesMetadata = neighbourReads
    .filter(readsAttribute)
    .some(({ value }) => unstableFieldAt(value.resource, value.path));
  if (!field || !(takesMetadata || (neighbourReads.length > 0 && takesAllInstances(read)))) return read;
  return { ...read, value: { ...read.value, path: fieldPath(resource, field) }, throughTry: true };
}

/** If the whole release goes through try(), its arguments are unknown too, so reading one of them is no fix. */
export function passesTryAsWholeRelease(read: Read): boolean {
  const release = readsAttribute(read) ? read.value.resource : undefined;
  return readsInSameTry(read).some(({ value }) => isWholeRelease(value) && value.resource === release);
}

/** For each `try()` that a read passes through, everything that the same argument of that call reads. */
function readsInSameTry(read: Read): Read[] {
  return provenanceOf(read).flatMap(step => (step.kind === 'try' ? readsOf(step.whole) : []));
}

/** Before Terraform 1.6, `try(r[each.key].name)` and `try(r[*].name)` are unknown if any part of `r` is. */
function takesAllInstances(read: Read): boolean {
  const { expression, module } = referencesOf(read)[0] ?? {};
  const hasIndexOrSplat = expression?.kind === 'traversal' && expression.selectors.some(({ kind }) => kind !== 'key');
  return hasIndexOrSplat && (module?.tree.plan.minorVersion ?? Infinity) < 6;
}
