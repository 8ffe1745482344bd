import { childOf, valueAt, type Json, type Path } from '../../base/json';
import { METADATA_FIELDS, providerOf } from '../../helm/provider';
import { holdsSensitive, influencesOf } from '../../terraform/eval/provenance/reads';
import { marksSensitive, type Value } from '../../terraform/eval/value';
import { hasMark } from '../../terraform/plan/marks';
import { isRelease, type Resource } from '../../terraform/plan/plan';

/** The attributes that a change to a release can make unknown: the fields of `metadata`, and `id`. */
export type UnstableField = (typeof METADATA_FIELDS)[number] | 'id';
export type StableArgument = 'name' | 'namespace' | 'version' | 'chart';

/** A change to one of these uninstalls the release. */
export const RELEASE_IDENTITY = ['name', 'namespace'] as const;

/** The attributes of a release that the provider fills in during the apply. */
export const COMPUTED_ATTRIBUTES: readonly unknown[] = ['id', 'metadata', 'manifest', 'resources', 'status'];

/** The argument that corresponds to a field. `argumentEqualTo` says whether the two hold the same value. */
export function matchingArgument(field: unknown): StableArgument | undefined {
  if (field === 'id') return 'name';
  return field === 'name' || field === 'namespace' || field === 'version' || field === 'chart' ? field : undefined;
}

export function fieldPath(release: Resource, field: UnstableField): Path {
  return field === 'id' ? ['id'] : [...providerOf(release).metadataPath, field];
}

/**
 * Whether the field is `id` under provider 2. An update then leaves it known, so a trigger may rely on it to change
 * only when the release is installed again.
 */
export function staysKnownOnUpdate(release: Resource, field: UnstableField | undefined): boolean {
  return field === 'id' && !providerOf(release).everyUpdateMakesMetadataUnknown;
}

/** Which unstable field a path reads. It is `several` for a read of all the metadata, or of the whole release. */
export function unstableFieldAt(resource: Resource, path: Path): UnstableField | 'several' | undefined {
  if (!isRelease(resource)) return undefined;
  if (path[0] === 'id') return 'id';
  if (path.length > 0 && path[0] !== 'metadata') return undefined;
  const name = path.slice(1).find(step => typeof step === 'string');
  return name === undefined ? 'several' : METADATA_FIELDS.find(field => field === name);
}

export function isWholeRelease(value: Value): value is Value & { kind: 'attribute'; path: [] } {
  return value.kind === 'attribute' && value.path.length === 0 && isRelease(value.resource);
}

/**
 * Whether reading an argument in place of its field would make the result sensitive. The field is already sensitive if
 * the expression that gives the release is, as with a `sensitive` output. `bases` are the values of that expression.
 */
export function addsSensitiveMark(
  releases: readonly Resource[],
  argument: StableArgument,
  bases: () => readonly Value[],
): boolean {
  const marksRelease = ({ value }: { value: Value }): boolean =>
    value.kind === 'via' ? marksSensitive(value.step) : !isWholeRelease(value) && holdsSensitive(value);
  return (
    releases.some(({ afterSensitive }) => hasMark(afterSensitive, [argument])) &&
    !bases().flatMap(influencesOf).some(marksRelease)
  );
}

export function oldField(release: Resource, field: UnstableField): Json | undefined {
  return valueAt(release.before, fieldPath(release, field));
}

/**
 * The argument that can replace a field without changing any value. The `chart` argument may be a path, and `version`
 * may start with a `v`, so those two count only if the plan shows them equal to their fields.
 */
export function argumentEqualTo(release: Resource, field: UnstableField): StableArgument | undefined {
  const name = matchingArgument(field);
  if (name !== 'chart' && name !== 'version') return name;
  const fieldValue = oldField(release, field);
  const [before, after] = [release.before, release.after].map(side => childOf(side, name));
  if (typeof fieldValue !== 'string' || fieldValue !== before || typeof after !== 'string') return undefined;
  return after === before || (name === 'version' && /^\d+\.\d+\.\d+/.test(after) && /^\d/.test(fieldValue))
    ? name
    : undefined;
}
