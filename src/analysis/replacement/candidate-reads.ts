import { perObject } from '../../base/collections';
import { valueAt, type Json, type Path } from '../../base/json';
import { isRelease, type Resource } from '../../terraform/plan/plan';
import { textOf } from '../../terraform/eval/functions/builtins';
import type { AttributeRead } from '../../terraform/eval/provenance/reads';
import { fieldPath, matchingArgument, unstableFieldAt, type UnstableField } from './release-fields';
import { METADATA_FIELDS } from '../../helm/provider';

/** An attribute that an argument reads, or may read. */
export interface CandidateRead {
  readonly read: AttributeRead;
  readonly resource: Resource;
  readonly path: Path;
  readonly field: UnstableField | undefined;
  /** Plan JSON omits the field's name, and this is one of the fields that it may be. */
  readonly guessed: boolean;
  readonly certain: boolean;
  readonly old: Json | undefined;
}

/**
 * The attributes behind a read. A read of a whole release, or of all its metadata, gives one for each field, unless it
 * only tests the value, as `can()` and `length()` do.
 */
export const candidateReadsOf = perObject((read: AttributeRead): readonly CandidateRead[] => {
  const { resource, path } = read.value;
  const candidate = (candidatePath: Path, field: UnstableField | undefined, guessed: boolean): CandidateRead => ({
    read,
    resource,
    path: candidatePath,
    field,
    guessed,
    certain: read.certain && !guessed,
    old: valueAt(resource.before, candidatePath) ?? undefined,
  });
  const field = unstableFieldAt(resource, path);
  if (field !== 'several') return [candidate(path, field, false)];
  if (read.use === 'decides') return [candidate(path, undefined, false)];
  return [...METADATA_FIELDS, ...(path.length === 0 ? ['id' as const] : [])].map(possibleField =>
    candidate(fieldPath(resource, possibleField), possibleField, !read.exact),
  );
});

/** Whether the read only tests a release for something that no argument holds, as `can(r)` and `revision > 0` do. */
export function testsRelease({ read, resource, field }: CandidateRead): boolean {
  return read.use === 'decides' && isRelease(resource) && !matchingArgument(field);
}

/**
 * Picks the candidate that an argument most likely reads. It prefers a certain read, then a field that is not guessed,
 * the longest old value, the field named like the argument, and the resource with the most dependencies.
 */
export function likeliestOf<Entry extends CandidateRead>(entries: readonly Entry[], argument: Path): Entry | undefined {
  return entries.toSorted(
    (left, right) =>
      Number(right.certain) - Number(left.certain) ||
      Number(left.guessed) - Number(right.guessed) ||
      (textOf(right.old) ?? '').length - (textOf(left.old) ?? '').length ||
      Number(right.field === argument.at(-1)) - Number(left.field === argument.at(-1)) ||
      right.resource.dependsOn.length - left.resource.dependsOn.length,
  )[0];
}
