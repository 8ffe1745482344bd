// Guesses from marks and references which leaves hold a secret, where the source does not show it.
import { once, perObject, uniqueBy } from '../../base/collections';
import { leavesOf, startsWith } from '../../base/json';
import { isUnderCredentialName, mayBeCredential, withoutCredentials } from '../../disclosure/credentials';
import { parseConnectionString } from '../../disclosure/secrets/connection-strings';
import { isOrdinary, isPlainSetting, leafText } from '../../disclosure/secrets/ordinary';
import {
  isSensitive,
  mayBeSensitive,
  mayBeMissingFromKnownSecrets,
  textsIn,
  textsOf,
  type SecretSource,
} from '../../disclosure/secrets/sources';
import type { DisclosureContext } from '../../disclosure/values/inputs';
import { looksSecret } from '../../disclosure/values/keys';
import type { InputLeaf, TracedPart } from '../../disclosure/values/provenance';
import type { Input } from '../../helm/inputs';
import type { Release } from '../../helm/release';
import { valuesOfInput } from '../../helm/values/merge';
import type { Evaluator } from '../../terraform/eval/evaluator';
import type { AttributeOrigin, Origin } from '../../terraform/eval/provenance/origin';
import { provenanceOf, readsOf } from '../../terraform/eval/provenance/reads';
import { marksSensitive, type Value } from '../../terraform/eval/value';
import { hasMark } from '../../terraform/plan/marks';
import type { Resource } from '../../terraform/plan/plan';
import {
  canBeSecret,
  hasOwnMark,
  isLocated,
  leavesSetBy,
  likeliestSources,
  secretLeaves,
  type LeakDoubt,
  type SecretLeaf,
} from './secret-leaf';
import { countAsWord, createDerivationTest, matchedLeaves, suspectedLeaves } from './text-match';

/** A part of a new input, after the source and its text have been searched for secrets. */
export interface SearchedPart extends TracedPart {
  readonly input: Input;
  /** The secrets that the part may hold. */
  readonly sources: readonly SecretSource[];
  /** The secrets that make the part sensitive but are not in it: they are empty, cut out, or only decide a condition. */
  readonly harmlessSources: readonly SecretSource[];
  /** The leaves in which tracing or the search by text found a secret. */
  readonly foundLeaves: readonly SecretLeaf[];
  /** The source shows that the part holds no secrets other than those in `foundLeaves`. */
  readonly allSecretsFound: boolean;
}

export function isUnknownSecret({ origin }: SecretSource): boolean {
  return origin.kind === 'attribute' && hasMark(origin.resource.unknown, origin.path);
}

/**
 * Whether there are unknown attributes among the origins, and all of them pass a test. An unknown value reads at least
 * one of them, so it then surely reads an attribute that passes.
 */
export function everyUnknownOrigin(origins: readonly Origin[], test: (origin: AttributeOrigin) => boolean): boolean {
  const unknownOrigins = origins
    .filter(origin => origin.kind === 'attribute')
    .filter(({ resource, path }) => hasMark(resource.unknown, path));
  return unknownOrigins.length > 0 && unknownOrigins.every(test);
}

/** Whether any part holds the secret. Plan JSON lists references by argument, so one part explains it for all. */
function isFoundIn(parts: readonly SearchedPart[], { address }: SecretSource): boolean {
  return parts.some(({ foundLeaves }) => foundLeaves.some(({ origins }) => origins.includes(address)));
}

/** Guesses which leaves of an unknown part will hold a secret. `allParts` has the parts of every new input. */
export function guessInUnknownPart(
  part: SearchedPart,
  allParts: readonly SearchedPart[],
  { resource, before }: Release,
  context: DisclosureContext,
): SecretLeaf[] | LeakDoubt {
  const { input, leaves, origins, fullyTraced } = part;
  const sources = part.sources.filter(source => fullyTraced || isUnknownSecret(source) || !isFoundIn(allParts, source));
  const otherOrigins = origins.filter(origin => origin.kind !== 'attribute' || origin.resource !== resource);
  const readsSecret = sources.some(
    ({ origin, relayed }) =>
      origin.certain || (!relayed && (fullyTraced || everyUnknownOrigin(otherOrigins, isSensitive))),
  );
  const oldMarkedInputs = before?.inputs.filter(old => hasOwnMark(old) && startsWith(old.path, input.path)) ?? [];
  const mayStillBeMarked = oldMarkedInputs.length > 0 && origins.some(({ kind }) => kind === 'untraced');
  const isMarkUnexplained =
    hasOwnMark(input) && !fullyTraced && part.harmlessSources.length === 0 && sources.length === part.sources.length;
  if (!readsSecret && !mayStillBeMarked && !isMarkUnexplained) return origins.some(mayBeSensitive) ? 'unknown' : [];
  // If only a sensitive mark suggests a secret, the old input with the same mark shows whether there was one.
  if (!readsSecret && oldMarkedInputs.length > 0 && !oldInputsMayHoldSecret(oldMarkedInputs, part, resource, context)) {
    return 'unknown';
  }
  const isOnlyUnknownInput = allParts.every(
    ({ input: other }) => other === input || !other.unknown || other.argument !== input.argument,
  );
  return secretLeaves(leaves, sources, fullyTraced || isOnlyUnknownInput ? 'deduced' : 'suspected');
}

/** Whether the inputs hold a known secret, or what may be made from a secret that the part reads. */
function oldInputsMayHoldSecret(
  inputs: readonly Input[],
  part: SearchedPart,
  resource: Resource,
  context: DisclosureContext,
): boolean {
  const leaves = inputs.flatMap(leavesSetBy);
  return (
    matchedLeaves(leaves, part.sources, context.gate.secrets).length > 0 ||
    leaves.some(leaf => hasSuspectedKey(leaf, context)) ||
    mayBeMadeFromSecret(suspectedLeaves(leaves, part.sources, true), [part], resource, context)
  );
}

function hasSuspectedKey({ path }: InputLeaf, { gate }: DisclosureContext): boolean {
  return path.some(key => typeof key === 'string' && looksSecret(key, gate.secrets));
}

/** Guesses which leaves may hold a secret in another form, such as a hash. `parts` are known and share one mark. */
export function guessInKnownParts(
  parts: readonly SearchedPart[],
  allParts: readonly SearchedPart[],
  { resource }: Release,
  context: DisclosureContext,
): SecretLeaf[] | LeakDoubt {
  const unexplainedParts = parts.filter(({ allSecretsFound, input }) => !allSecretsFound && input.sensitive);
  if (unexplainedParts.length === 0) return [];
  const foundLeaves = parts.flatMap(part => part.foundLeaves).filter(({ evidence }) => evidence !== 'suspected');
  const unfoundSources = unexplainedParts.flatMap(part => sourcesNotFound(part, allParts));
  if (unfoundSources.length === 0 && (foundLeaves.length > 0 || isMarkExplained(parts, allParts))) return [];

  const candidates = unexplainedParts
    .filter(part => unfoundSources.length === 0 || sourcesNotFound(part, allParts).length > 0)
    .flatMap(({ leaves }) => leaves)
    .filter(leaf => !foundLeaves.some(({ path }) => path === leaf.path));
  const suspectedValues = suspectedLeaves(candidates, unfoundSources, foundLeaves.length === 0);
  const underSuspectedKeys = (foundLeaves.length > 0 ? [] : candidates).filter(leaf => hasSuspectedKey(leaf, context));
  if (suspectedValues.length === 0) return secretLeaves(underSuspectedKeys, unfoundSources, 'suspected');
  if (underSuspectedKeys.length > 0 || mayBeMadeFromSecret(suspectedValues, unexplainedParts, resource, context)) {
    return suspectedValues;
  }
  const isInDoubt = ({ fullyTraced, origins }: SearchedPart): boolean =>
    !fullyTraced && (foundLeaves.length === 0 || origins.some(({ kind }) => kind === 'untraced'));
  return unexplainedParts.some(isInDoubt) ? 'unmatched' : [];
}

/** Each variable's value is listed before its default, which it may override. */
const sensitiveVariableTexts = perObject((evaluator: Evaluator) =>
  uniqueBy(evaluator.sensitiveVariables(), ({ address }) => address).map(({ address, value }) => ({
    address,
    texts: textsIn(value),
  })),
);

/**
 * Looks for the secrets that a local may read and that are too ordinary for the search by text. Such a word may be
 * there by chance, so it counts only in the place of a credential, and is a doubt anywhere else.
 */
export function guessOrdinarySecrets(
  part: SearchedPart,
  { resource }: Release,
  { evaluator }: DisclosureContext,
): SecretLeaf[] | LeakDoubt {
  if (part.allSecretsFound || !part.input.sensitive || !part.origins.some(({ kind }) => kind === 'untraced')) return [];
  const openTexts = once(() => new Set(openTextsOf(part, resource, evaluator)));
  const words = [...sensitiveVariableTexts(evaluator), ...part.sources].flatMap(({ address, texts = [] }) =>
    texts.filter(text => isOrdinary(text) && !openTexts().has(text)).map(text => ({ address, text })),
  );
  const matches = part.leaves
    .filter(leaf => canBeSecret(leaf) && !isPlainSetting(leaf.value))
    .flatMap(leaf =>
      words.filter(({ text }) => countAsWord(leafText(leaf.value), text) > 0).map(word => ({ leaf, ...word })),
    );
  const credentials = matches.filter(({ leaf, text }) => holdsAsCredential(leaf, text));
  if (credentials.length === 0) return matches.length > 0 ? 'ordinary' : [];
  return credentials.map(({ leaf, address }) => ({ ...leaf, origins: [address], evidence: 'deduced' }));
}

/** Whether a word is under a credential's name, or is a credential inside a text, such as the password of a URL. */
function holdsAsCredential({ input, path, value }: InputLeaf, word: string): boolean {
  const text = leafText(value);
  return (
    isUnderCredentialName(valuesOfInput(input), path) ||
    countAsWord(withoutCredentials(text), word) < countAsWord(text, word)
  );
}

/** The secrets that a part reads for certain, and not through another resource. */
function referencedSources({ sources, fullyTraced }: SearchedPart): SecretSource[] {
  return sources.filter(({ origin, relayed }) => (origin.certain || fullyTraced) && !relayed);
}

/** The secrets that a part reads but that were found in no input, except optional secrets that are left empty. */
function sourcesNotFound(part: SearchedPart, allParts: readonly SearchedPart[]): SecretSource[] {
  const isLeftEmpty = ({ origin }: SecretSource): boolean =>
    origin.kind === 'variable' &&
    leavesOf(origin.value).some(([, leaf]) => leaf === '' || leaf === null) &&
    part.leaves.some(({ value }) => value === '');
  return referencedSources(part).filter(source => !isFoundIn(allParts, source) && !isLeftEmpty(source));
}

/** Whether the mark is due to a harmless secret, or to a secret that is in no other element of the same argument. */
function isMarkExplained(parts: readonly SearchedPart[], allParts: readonly SearchedPart[]): boolean {
  const siblings = allParts.filter(part => !parts.includes(part) && part.input.argument === parts[0]?.input.argument);
  return parts.some(
    part =>
      part.harmlessSources.some(({ origin }) => origin.certain) ||
      referencedSources(part).some(source => !isFoundIn(siblings, source)),
  );
}

/** Whether a leaf resembles a secret that the parts read. Also true if the plan lacks the text of such a secret. */
function mayBeMadeFromSecret(
  leaves: readonly SecretLeaf[],
  parts: readonly SearchedPart[],
  resource: Resource,
  { plan, evaluator }: DisclosureContext,
): boolean {
  const [sources, origins] = [parts.flatMap(part => part.sources), parts.flatMap(part => part.origins)];
  const tracedOrigins = origins.filter(({ kind }) => kind !== 'untraced');
  if (sources.some(({ texts }) => !texts)) return true;
  if (tracedOrigins.some(origin => mayBeMissingFromKnownSecrets(plan, origin))) return true;

  // Without source every local is untraced, and nearly every document reads one. So a local counts only if no reference
  // explains the mark. It may then read any sensitive variable, or hold a password that the plan does not know.
  const isMarkFromLocal = tracedOrigins.length < origins.length && parts.flatMap(referencedSources).length === 0;
  if (isMarkFromLocal && leaves.some(mayBePassword)) return true;
  const secrets = [
    ...likeliestSources(sources).map(({ texts = [] }) => texts),
    ...(isMarkFromLocal ? evaluator.sensitiveVariables().map(({ value }) => textsIn(value)) : []),
  ];
  const openTexts = parts
    .flatMap(part => openTextsOf(part, resource, evaluator))
    .concat(secrets.flat().flatMap(text => parseConnectionString(text)?.openParts ?? []));
  return secrets.length === 0 || leaves.some(createDerivationTest(secrets.flat(), openTexts));
}

/** Whether a leaf is the only one that can hold a secret, or has the name or the form of a credential. */
function mayBePassword(leaf: SecretLeaf): boolean {
  return isLocated(leaf) || mayBeCredential(leaf.input && valuesOfInput(leaf.input), leaf.path, leaf.value);
}

/** The texts of the literals, variables and attributes that a part reads and that are no secret. */
function openTextsOf({ origins, input }: SearchedPart, resource: Resource, evaluator: Evaluator): string[] {
  return origins
    .flatMap(origin => (isSensitive(origin) || mayBeSensitive(origin) ? [] : (textsOf(origin) ?? [])))
    .concat(constantsIn(evaluator.value(resource, input.path)));
}

/** The literals that a value is made from, unless they are declared sensitive on the way. */
function constantsIn(value: Value): string[] {
  return readsOf(value).flatMap(read =>
    read.value.kind === 'known' && !provenanceOf(read).some(marksSensitive) ? textsIn(read.value.json) : [],
  );
}
