import { cached, groupBy, once, perObject } from '../../base/collections';
import { childOf } from '../../base/json';
import type { Evaluator } from '../../terraform/eval/evaluator';
import { isMarked } from '../../terraform/plan/marks';
import { isRelease, type Plan } from '../../terraform/plan/plan';
import { HIDDEN } from '../shown';
import { collectSecrets, type Secret } from './collect';
import { indexSecrets } from './pieces';
import { isOrdinary, readsAsName, SHORTEST_SECRET } from './ordinary';
import { replaceSpans, spansOf, type Match, type Span } from './search';
import { withoutUrlCredentials } from '../credentials';
import { isCommonName } from './common-words';

/** The secrets that a plan holds. Nothing is collected or indexed until it is asked for. */
export interface KnownSecrets {
  /** Every secret except the keys of sensitive maps. Variables and generated values come before copies of them. */
  all(): readonly Secret[];
  /** The secrets in a text, raw or encoded. Ordinary text, and map keys that read as names, are not searched for. */
  within(text: string): Secret[];
  /** Like `within`, but much faster for many short texts. Texts without a secret are left out of the result. */
  withinEach(texts: Iterable<string>): Map<string, Secret[]>;
  /** The secrets that equal the text, including those that are ordinary text. */
  equalTo(text: string): readonly Secret[];
  /** The keys of each sensitive map that has this key. */
  mapsWithKey(key: string): readonly (readonly string[])[];
  /** Whether the text is a key of a sensitive map, other than a common name such as `password`. */
  isSecretKey(text: string): boolean;
  /** Whether the text is the start of a one-line secret that is marked itself, in any letter case. */
  isStartOfSecret(text: string): boolean;
  /** The positions of the secrets in a text, and of the hashes that the provider writes in place of secrets. */
  spans(text: string): Span[];
  /** The texts in which `spans` or `mask` has found nothing so far. */
  readonly textsWithoutSecrets: ReadonlySet<string>;
  /** Like `spans`, but also finds multi-line secrets in a text whose lines were trimmed and joined by spaces. */
  spansInJoinedLines(text: string): Span[];
  mask(text: string): string;
  /** Whether the text is the unmarked name, namespace, chart or version of a release, which Terraform prints anyway. */
  identifiesRelease(text: string): boolean;
}

const NAMING_ARGUMENTS = ['name', 'namespace', 'chart', 'version'];
/**
 * What the provider writes into a manifest for a secret, plain or in base64. The hash is unsalted, so it lets a guess
 * be tested.
 */
const PROVIDER_HASH = /\(sensitive value [\da-f]{16}\)|KHNlbnNpdGl2ZSB2YWx1ZS[A-D][\w+/]*=*/g;

export function knownSecrets(evaluator: Evaluator): KnownSecrets {
  const { plan } = evaluator;
  const collectedSecrets = once(() => collectSecrets(evaluator));
  const all = (): readonly Secret[] => collectedSecrets().values;
  // Secrets are grouped by length first, to avoid hashing every certificate in the state.
  const byLength = once(() => groupBy(all(), secret => secret.text.length));
  const byText = perObject((sameLength: readonly Secret[]) => groupBy(sameLength, secret => secret.text));
  const mapsByKey = once(() => {
    const maps = new Map<string, (readonly string[])[]>();
    for (const { keys } of collectedSecrets().maps) for (const key of keys) cached(maps, key, () => []).push(keys);
    return maps;
  });
  const identifiers = once(() => releaseIdentifiers(plan));

  const index = once(() => {
    const instanceKeys = new Set(plan.resources.map(resource => resource.key));
    const generatedKeys = new Set([...mapsByKey().keys()].filter(key => !readsAsName(key)));
    const keys = collectedSecrets().maps.flatMap(({ keys: texts, origin }) =>
      texts.filter(text => generatedKeys.has(text)).map(text => ({ text, origin, markedItself: false })),
    );
    return indexSecrets(
      [...all(), ...keys],
      ({ text, markedItself }) => identifiers().has(text) || (!markedItself && instanceKeys.has(text)),
    );
  });
  const matches = (text: string): Match<Secret>[] => (text.length < SHORTEST_SECRET ? [] : index().search(text));
  const textsWithoutSecrets = new Set<string>();
  const uncachedSpans = (text: string): Span[] => [...matches(text), ...spansOf(text, PROVIDER_HASH)];
  const spans = (text: string): Span[] => {
    const found = textsWithoutSecrets.has(text) ? [] : uncachedSpans(text);
    if (found.length === 0) textsWithoutSecrets.add(text);
    return found;
  };
  const byFirstCharacters = once(() =>
    groupBy(
      all()
        .filter(({ markedItself, text }) => markedItself && !text.trim().includes('\n'))
        .map(({ text }) => text.toLowerCase()),
      firstCharactersOf,
    ),
  );
  return {
    all,
    textsWithoutSecrets,
    spans,
    spansInJoinedLines: text => [...uncachedSpans(text), ...index().searchJoinedLines(text)],
    within: text => [...new Set(matches(text).map(match => match.value))],
    withinEach: texts => index().searchEach(texts),
    equalTo: text => byText(byLength().get(text.length) ?? []).get(text) ?? [],
    mapsWithKey: key => mapsByKey().get(key) ?? [],
    isSecretKey: text => mapsByKey().has(text) && !isCommonName(text) && !identifiers().has(text),
    isStartOfSecret: text =>
      !isOrdinary(text) &&
      !identifiers().has(text) &&
      (byFirstCharacters().get(firstCharactersOf(text)) ?? []).some(secret => secret.startsWith(text.toLowerCase())),
    mask: text => replaceSpans(text, spans(text), HIDDEN),
    identifiesRelease: text => identifiers().has(text),
  };
}

function firstCharactersOf(text: string): string {
  return text.slice(0, SHORTEST_SECRET).toLowerCase();
}

function releaseIdentifiers(plan: Plan): Set<string> {
  const identifiers = new Set<string>();
  for (const { before, after, beforeSensitive, afterSensitive } of plan.resources.filter(isRelease)) {
    for (const argument of NAMING_ARGUMENTS) {
      if (!isMarked(beforeSensitive, [argument]) && !isMarked(afterSensitive, [argument])) {
        // A chart may be a URL with a password.
        for (const name of [childOf(before, argument), childOf(after, argument)]) {
          if (typeof name === 'string' && withoutUrlCredentials(name) === name) identifiers.add(name);
        }
      }
    }
  }
  return identifiers;
}
