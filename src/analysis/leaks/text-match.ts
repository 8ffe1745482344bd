// Finds secrets by their text: the only way for old values, and for new values that the source does not explain.
import { builtin } from '../../base/builtin';
import { groupBy } from '../../base/collections';
import type { Step } from '../../base/json';
import { namesAHash } from '../../disclosure/credentials';
import type { Secret } from '../../disclosure/secrets/collect';
import { isCommonName } from '../../disclosure/secrets/common-words';
import type { KnownSecrets } from '../../disclosure/secrets/known';
import { isOrdinary, leafText, looksGenerated, SMALLEST_SECRET_NUMBER } from '../../disclosure/secrets/ordinary';
import { replaceSpans } from '../../disclosure/secrets/search';
import type { SecretSource } from '../../disclosure/secrets/sources';
import type { InputLeaf } from '../../disclosure/values/provenance';
import { canBeSecret, secretLeaves, type SecretLeaf } from './secret-leaf';

/** A shorter secret matches only if it is the whole value. */
const MIN_SUBSTRING_LENGTH = 4;
/** Two texts must share this many characters in a row, since shorter runs match by chance. */
const MIN_SHARED_LENGTH = 5;
/** Matches a hash that may be cut short, down to `SHORT_HASH_LENGTH` hex digits. */
const SHORT_HASH = /[\da-f]{6}/i;
const SHORT_HASH_LENGTH = 6;
const HASH_ALGORITHMS = ['md5', 'sha1', 'sha256', 'sha512'];
/**
 * Matches what may be a hash or base64: a value that is one word, bcrypt's output, or 20 or more letters and digits in
 * a row. That is longer than the ids in `vpc-0a1b2c3d4e5f67890` or in a host name.
 */
const HASH_OR_ENCODING = /^[\w+/=]+$|\$2[aby]\$\S+|[A-Za-z\d+]{20,}/g;
const VARIABLE_OR_DATA_SOURCE = /(?:^|\.)(?:var|data)\./;

/** The leaves whose value or path holds a known secret, or the text of one of `sources`. */
export function matchedLeaves(
  leaves: readonly InputLeaf[],
  sources: readonly SecretSource[],
  secrets: KnownSecrets,
): SecretLeaf[] {
  if (leaves.length === 0) return [];
  const texts = sources.flatMap(source => (source.texts ?? []).map(text => ({ text, source })));
  const byText = groupBy(texts, ({ text }) => text);
  const [values, keys] = [new Set(byText.keys()), new Set<Step>()];
  for (const { path, value } of leaves) {
    values.add(leafText(value));
    for (const step of path) keys.add(step);
  }
  const secretsIn: ReadonlyMap<Step, readonly Secret[]> = secrets.withinEach([...values, ...[...keys].map(String)]);
  const holdsSecret = (text: Step): boolean => secretsIn.has(text);
  const someKeyHoldsSecret = [...secretsIn.keys()].some(text => keys.has(text));
  // `secrets.withinEach` skips ordinary text, and texts that are not known secrets. Those are compared one by one.
  const unsearchedTexts = texts.filter(
    ({ text, source }) => (source.origin.certain || !isOrdinary(text)) && !holdsSecret(text),
  );
  const mayMatch = ({ path, value }: InputLeaf): boolean =>
    unsearchedTexts.length > 0 || holdsSecret(leafText(value)) || (someKeyHoldsSecret && path.some(holdsSecret));
  return leaves.filter(mayMatch).flatMap((leaf): SecretLeaf[] => {
    const value = leafText(leaf.value).trim();
    const knownSecrets = [leafText(leaf.value), ...leaf.path].flatMap(text => secretsIn.get(text) ?? []);
    const matchedSources = [
      ...knownSecrets.flatMap(({ text }) => byText.get(text.trim()) ?? []).map(({ source }) => source),
      ...sources.filter(({ address }) => knownSecrets.some(({ origin }) => origin === address)),
      ...unsearchedTexts
        .filter(({ text }) => (text.length < MIN_SUBSTRING_LENGTH ? value === text : value.includes(text)))
        .map(({ source }) => source),
    ];
    if (matchedSources.length > 0) return secretLeaves([leaf], [...new Set(matchedSources)], 'matched');
    // A Kubernetes Secret is sensitive as a whole, and may hold a host name beside its password.
    const surelySecret = knownSecrets.filter(
      secret => secret.markedItself || VARIABLE_OR_DATA_SOURCE.test(secret.origin),
    );
    const [evidence, reportedSecrets] =
      surelySecret.length > 0 ? (['matched', surelySecret] as const) : (['suspected', knownSecrets] as const);
    return reportedSecrets.length > 0
      ? [{ ...leaf, evidence, origins: reportedSecrets.map(({ origin }) => origin) }]
      : [];
  });
}

/** How often a value has a text as a word of its own. A text that is too short to tell anything is never found. */
export function countAsWord(value: string, text: string): number {
  if (text.length < MIN_SUBSTRING_LENGTH) return 0;
  const pieces = value.split(text);
  return pieces
    .slice(1)
    .filter((after, position) => !/[A-Za-z\d]/.test(`${pieces[position]?.at(-1) ?? ''}${after[0] ?? ''}`)).length;
}

/** The leaves that may hold a secret whose text was not found. With `oneMustHoldIt`, a sole candidate is `deduced`. */
export function suspectedLeaves(
  leaves: readonly InputLeaf[],
  sources: readonly SecretSource[],
  oneMustHoldIt: boolean,
): SecretLeaf[] {
  const candidates = leaves.filter(
    leaf => canBeSecret(leaf) && (typeof leaf.value !== 'number' || Math.abs(leaf.value) >= SMALLEST_SECRET_NUMBER),
  );
  return secretLeaves(candidates, sources, oneMustHoldIt && candidates.length === 1 ? 'deduced' : 'suspected');
}

/**
 * A test for whether a leaf may be made from one of the secrets: it looks like a hash, or is a piece or an encoding of
 * one. What a leaf shares with `openTexts` does not count, since it may be cut from those in any way.
 */
export function createDerivationTest(
  secrets: readonly string[],
  openTexts: readonly string[],
): (leaf: SecretLeaf) => boolean {
  const openRuns = new Set(openTexts.flatMap(text => runsOf(text.toLowerCase())));
  // A word such as a port is shorter than `MIN_SHARED_LENGTH`, so `openRuns` may lack it.
  const openWords = new Set(openTexts.flatMap(text => text.split(/\W+/)));
  return ({ path, value }) => {
    if (openWords.has(leafText(value))) return false;
    if (typeof value !== 'string') return secrets.some(text => /^[\d.]+$/.test(text) || text.includes(leafText(value)));
    const rest = withoutRuns(value, openRuns);
    const looksHashed = !namesAHash(path) && holdsHash(value) && holdsHash(rest);
    return looksHashed || secrets.some(secret => resembles(rest, secret));
  };
}

/** Every substring of this length. */
function runsOf(text: string, length = MIN_SHARED_LENGTH): string[] {
  return Array.from({ length: text.length - length + 1 }, (_, start) => text.slice(start, start + length));
}

function withoutRuns(text: string, lowercaseRuns: ReadonlySet<string>): string {
  const spans = runsOf(text).flatMap((run, start) =>
    lowercaseRuns.has(run.toLowerCase()) ? { start, end: start + run.length } : [],
  );
  return replaceSpans(text, spans, '');
}

function holdsHash(text: string): boolean {
  return (text.match(HASH_OR_ENCODING) ?? []).some(
    word => /\D/.test(word) && (looksGenerated(word) || SHORT_HASH.test(word)),
  );
}

function resembles(value: string, secret: string): boolean {
  if (value.length < MIN_SUBSTRING_LENGTH) return false;
  const fromBase64 = (text: string): string => Buffer.from(text, 'base64').toString();
  const holdsHashOfSecret = (algorithm: string): boolean =>
    value.includes(builtin('node:crypto').hash(algorithm, secret).slice(0, SHORT_HASH_LENGTH));
  // A secret such as a connection string has words like `postgres` in it, which any value may have.
  const uncommonPart = value.replace(/[A-Za-z]{3,}/g, word => (isCommonName(word) ? '\0'.repeat(word.length) : word));
  return (
    fromBase64(value).includes(secret) ||
    fromBase64(secret).includes(value) ||
    sharesText(uncommonPart, secret) ||
    (SHORT_HASH.test(value) && HASH_ALGORITHMS.some(holdsHashOfSecret))
  );
}

/** Whether two texts share `MIN_SHARED_LENGTH` characters in a row, or all of one text, in any case or reversed. */
function sharesText(value: string, secret: string): boolean {
  const length = Math.min(MIN_SHARED_LENGTH, value.length, secret.length);
  const forms = [secret, secret.split('').reverse().join('')];
  const secretRuns = new Set(forms.flatMap(form => runsOf(form.toLowerCase(), length)));
  return runsOf(value.toLowerCase(), length).some(run => secretRuns.has(run));
}
