import { groupBy, perObject } from '../../base/collections';
import type { Json, Path } from '../../base/json';
import type { SecretSource } from '../../disclosure/secrets/sources';
import { inputLeaves, type InputLeaf } from '../../disclosure/values/provenance';
import type { Range } from '../../hcl/syntax';
import type { Input } from '../../helm/inputs';
import { valuesOfInput } from '../../helm/values/merge';
import { provenanceOf } from '../../terraform/eval/provenance/reads';
import { shapeOf } from '../../terraform/eval/select';
import { type ReferenceStep } from '../../terraform/eval/value';

/**
 * Why a leaf is taken for a secret, weakest first:
 * - `suspected`: a secret is in its input, and this is one of several leaves that may hold it;
 * - `deduced`: it is the only leaf that can;
 * - `matched`: its text holds a secret that the plan knows;
 * - `traced`: the source shows a secret flowing into it, or `set_sensitive` sets it.
 */
const EVIDENCE = ['suspected', 'deduced', 'matched', 'traced'] as const;
type LeakEvidence = (typeof EVIDENCE)[number];

/** A leaf of a release's values that holds a secret, or may. */
export interface SecretLeaf {
  /** Empty if the whole input is unknown. */
  readonly path: Path;
  readonly value: Json;
  /** `undefined` for a value that only the live release has. */
  readonly input: Input | undefined;
  readonly evidence: LeakEvidence;
  /** The variables and attributes that the secret came from, as far as they are known. */
  readonly origins: readonly string[];
  /** The reference in the source through which the secret enters. */
  readonly reference?: Range | undefined;
}

/**
 * Why an input could not be judged. `unknown`: the plan has neither its value nor all that it reads. `unmatched`: it is
 * marked sensitive, and nothing in it resembles the secret that it reads. `ordinary`: it holds ordinary text that equals
 * a secret, which a local may or may not read.
 */
export type LeakDoubt = 'unknown' | 'unmatched' | 'ordinary';

/** The secrets among what a release's old and new inputs set, before any is overridden or masked. */
export interface InputSecrets {
  readonly before: SecretLeaf[];
  readonly after: SecretLeaf[];
  readonly doubt: LeakDoubt | undefined;
}

export function isAtLeast({ evidence }: SecretLeaf, least: LeakEvidence): boolean {
  return EVIDENCE.indexOf(evidence) >= EVIDENCE.indexOf(least);
}

/** Whether the leaf is known to hold the secret, as opposed to being one of several candidates. */
export function isLocated(leaf: SecretLeaf): boolean {
  return leaf.path.length > 0 && isAtLeast(leaf, 'deduced');
}

/** Adds to each leaf the secrets that it holds, and the reference in the source that brings them in. */
export function secretLeaves(
  leaves: readonly InputLeaf[],
  sources: readonly SecretSource[],
  evidence: LeakEvidence,
): SecretLeaf[] {
  const namedSources = likeliestSources(sources).filter(({ origin }) => origin.certain || sources.length === 1);
  const origins = namedSources.map(({ address }) => address);
  // The last source is the furthest from the release: a caller's variable rather than a module's.
  const references = namedSources.map(referencesTo).findLast(ranges => ranges.length > 0);
  // For a whole document, the reference nearest to the secret says more than the one nearest to the release.
  const isDocument = leaves.length > 1 || leaves[0]?.path.length === 0;
  return leaves.map(leaf => ({ ...leaf, origins, evidence, reference: references?.at(isDocument ? -1 : 0) }));
}

/**
 * The references in the user's own files through which a secret reaches its reader, nearest to the reader first. A
 * reference to a whole list or map, such as a module's `var.values`, counts only if there is no other reference.
 */
function referencesTo({ origin }: SecretSource): Range[] {
  const references = (origin.read ? provenanceOf(origin.read) : []).flatMap(step => {
    const range = step.kind === 'reference' ? step.expression.range : step.kind === 'call' ? step.range : undefined;
    return range?.file.downloaded === false
      ? { range, isContainer: step.kind === 'reference' && readsContainer(step) }
      : [];
  });
  if (origin.kind === 'call' && origin.range?.file.downloaded === false) {
    references.unshift({ range: origin.range, isContainer: false });
  }
  const directReferences = references.filter(({ isContainer }) => !isContainer);
  return (directReferences.length > 0 ? directReferences.reverse() : references.slice(0, 1)).map(({ range }) => range);
}

function readsContainer({ result, expression }: ReferenceStep): boolean {
  const isIndexed = expression.kind === 'traversal' && expression.selectors.at(-1)?.kind === 'index';
  return isIndexed || shapeOf(result) !== undefined;
}

/** The sources that are read for certain, or else all. Prefers variables and attributes to `sensitive()` calls. */
export function likeliestSources(sources: readonly SecretSource[]): readonly SecretSource[] {
  const certain = sources.filter(({ origin }) => origin.certain);
  const variablesAndAttributes = certain.filter(({ origin }) => origin.kind !== 'call');
  return [variablesAndAttributes, certain].find(list => list.length > 0) ?? sources;
}

/** A boolean, a null or an empty string gives nothing away. */
export function canBeSecret({ value }: InputLeaf): boolean {
  return typeof value === 'number' || (typeof value === 'string' && value.trim() !== '');
}

/** Whether the input itself is marked. Provider 2 marks a whole `set` list if any one entry is sensitive. */
export function hasOwnMark(input: Input): boolean {
  return (
    input.sensitive && (input.argument === 'values' || input.argument === 'set_sensitive' || !input.markedWithList)
  );
}

/** Groups the inputs that share a sensitive mark. */
export function groupedByMark(inputs: readonly Input[]): Input[][] {
  return [...groupBy(inputs, input => (input.sensitive && !hasOwnMark(input) ? input.argument : input)).values()];
}

export const leavesSetBy = perObject((input: Input): readonly InputLeaf[] =>
  inputLeaves(input, valuesOfInput(input), []),
);

/** An input as Helm's parsers get it. */
export function textOfInput(input: Input): string {
  return input.argument === 'values' ? (input.text ?? '') : `${input.name ?? ''}=${input.value ?? ''}`;
}
