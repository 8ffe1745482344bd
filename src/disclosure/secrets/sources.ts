// Finds the secrets among the origins of an argument.
import { perObject, uniqueBy } from '../../base/collections';
import { leavesOf, valueAt, type Json } from '../../base/json';
import type { Evaluator } from '../../terraform/eval/evaluator';
import type { AttributeOrigin, Origin } from '../../terraform/eval/provenance/origin';
import { USES, type Use } from '../../terraform/eval/provenance/reads';
import { formatPath } from '../../terraform/plan/address';
import { hasMark, isMarked, markedPaths } from '../../terraform/plan/marks';
import type { Plan } from '../../terraform/plan/plan';
import { createOriginSearch } from '../reach';

/** Something sensitive that an argument reads. */
export interface SecretSource {
  readonly address: string;
  /** The secret's strings and numbers, old and new. `undefined` where the plan does not hold them. */
  readonly texts: readonly string[] | undefined;
  readonly origin: Origin;
  readonly use: Use;
  /** The secret is read through another resource, which may have dropped its mark. */
  readonly relayed: boolean;
}

/** Before Terraform 1.5, a data source's secrets may carry no mark, so the plan does not show which they are. */
const FIRST_MINOR_TO_MARK_DATA_SOURCES = 5;

const sensitiveOriginSearch = perObject((evaluator: Evaluator) => createOriginSearch(evaluator, isSensitive));

/**
 * The sensitive origins, including those that are read through other resources, unless `nonsensitive()` is on the way.
 * Origins whose text surely flows into the reader come first.
 */
export function secretSourcesOf(evaluator: Evaluator, origins: readonly Origin[]): SecretSource[] {
  const stillSensitive = origins.filter(origin => !origin.nonsensitive);
  const relays = stillSensitive.filter(
    origin => origin.kind === 'attribute' && origin.path.length > 0 && !isSensitive(origin),
  );
  const sources = (found: readonly Origin[], relayed: boolean): SecretSource[] =>
    found
      .filter(origin => isSensitive(origin) && !origin.nonsensitive)
      .map(origin => ({ address: addressOf(origin), texts: textsOf(origin), origin, use: origin.use, relayed }));
  // Ranks by use first, and by certainty within one use.
  const strength = ({ use, origin }: SecretSource): number => 2 * USES.indexOf(use) + Number(origin.certain);
  return uniqueBy(
    [...sources(stillSensitive, false), ...sources(sensitiveOriginSearch(evaluator)(relays), true)].sort(
      (left, right) => strength(right) - strength(left),
    ),
    ({ address }) => address,
  );
}

export function isSensitive(origin: Origin): boolean {
  if (origin.kind === 'variable') return origin.sensitive;
  if (origin.kind === 'call') return origin.name === 'sensitive';
  return (
    origin.kind === 'attribute' &&
    (isMarked(origin.resource.afterSensitive, origin.path) || hasOnlySensitiveUnknowns(origin))
  );
}

/**
 * Whether every unknown attribute is sensitive, as in a new `random_password`. It then does not matter that plan JSON
 * omits which attribute is read.
 */
function hasOnlySensitiveUnknowns({ resource, path }: AttributeOrigin): boolean {
  if (!hasMark(resource.afterSensitive, path)) return false;
  const unknownPaths = markedPaths(resource.unknown, path).filter(([attribute]) => attribute !== 'id');
  return (
    unknownPaths.length > 0 &&
    unknownPaths.every(inner => isMarked(resource.afterSensitive, inner)) &&
    (path.length > 0 || resource.type.startsWith('random_'))
  );
}

/** Whether an origin is untraced, or is an attribute with a sensitive part that may or may not be read. */
export function mayBeSensitive(origin: Origin): boolean {
  if (origin.nonsensitive || isSensitive(origin)) return false;
  if (origin.kind !== 'attribute') return origin.kind === 'untraced';
  const { resource, path } = origin;
  return markedPaths(resource.afterSensitive, path).some(
    inner => hasMark(resource.unknown, inner) || valueAt(resource.after, inner) != null,
  );
}

/** Whether an origin may be a secret that a search by text would miss: it is untraced or from a data source. */
export function mayBeMissingFromKnownSecrets({ minorVersion = 0, standIn }: Plan, origin: Origin): boolean {
  if (origin.kind !== 'attribute' || origin.nonsensitive) return mayBeSensitive(origin);
  const lacksMarks = !standIn && minorVersion < FIRST_MINOR_TO_MARK_DATA_SOURCES && !isSensitive(origin);
  return origin.resource.mode !== 'managed' && (lacksMarks || mayBeSensitive(origin));
}

/** Whether an origin may be a secret although `secretSourcesOf` does not report it. */
export function mayBeMissingFromSecretSources(plan: Plan, origin: Origin): boolean {
  return mayBeSensitive(origin) || mayBeMissingFromKnownSecrets(plan, origin);
}

function addressOf(origin: Origin): string {
  if (origin.kind !== 'attribute') return origin.kind === 'call' ? `${origin.name}()` : origin.address;
  const { resource, path } = origin;
  return path.length === 0 ? resource.address : `${resource.address}.${formatPath(path)}`;
}

/** An origin's strings and numbers, old and new. `undefined` where the plan does not hold them. */
export function textsOf(origin: Origin): string[] | undefined {
  if (origin.kind === 'variable') return origin.value === undefined ? undefined : textsIn(origin.value);
  if (origin.kind !== 'attribute') return undefined;
  const { resource, path } = origin;
  const texts = [resource.after, resource.before].flatMap(side => textsIn(valueAt(side, path)));
  return texts.length === 0 && (resource.standIn ?? hasMark(resource.unknown, path)) ? undefined : texts;
}

export function textsIn(value: Json | undefined): string[] {
  return leavesOf(value).flatMap(([, leaf]) =>
    typeof leaf === 'number' || (typeof leaf === 'string' && leaf.trim() !== '') ? [String(leaf).trim()] : [],
  );
}
