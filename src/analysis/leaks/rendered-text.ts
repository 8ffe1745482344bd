// Finds a release's secrets in text that its chart has rendered, or that was copied from it.
import { once } from '../../base/collections';
import { isObject, leavesOf, nestsDeeperThan, parseJson, sameValue, type Json, type Path } from '../../base/json';
import { isOrdinary } from '../../disclosure/secrets/ordinary';
import { secretSourcesOf } from '../../disclosure/secrets/sources';
import type { DisclosureContext } from '../../disclosure/values/inputs';
import type { Release } from '../../helm/release';
import { MAX_DEPTH, UNKNOWN } from '../../helm/values/tree';
import { isLocated, textOfInput, type SecretLeaf } from './secret-leaf';

/** Finds a release's own secrets in a text, and gives their origins, with `''` for an origin that is not known. */
export type SecretFinder = (text: string) => string[];

/** A string that holds a secret, in a rendered object or an output. */
export interface SecretText {
  readonly path: Path;
  readonly text: string;
  readonly origins: readonly string[];
}

/** A secret counts only if it flows into this release, and no unmarked input has the same text. */
export function secretFinderOf(
  { resource, before, after }: Release,
  leaves: readonly SecretLeaf[],
  { gate: { secrets }, evaluator }: DisclosureContext,
): SecretFinder {
  const mayUseSetWo = [before, after].some(state => state && state.writeOnlyRevision > 0) || resource.mode === 'data';
  if (leaves.length === 0 && !mayUseSetWo) return () => [];

  // Maps the release's secrets to their origins. `known` secrets are searched for in every encoding. `derived` values,
  // such as a hash of a secret, are searched for only as they are.
  const secretsOfRelease = once(() => {
    const known = new Map<string, readonly string[]>();
    const derived = new Map<string, string>();
    for (const { value, origins } of leaves.filter(isLocated)) {
      if (typeof value !== 'string' || value === UNKNOWN) continue;
      const secretsInValue = secrets.within(value);
      // A connection string may hold a host name that is also in an unrelated Secret, which is not this value's origin.
      const ownSecrets = secretsInValue.filter(({ markedItself, origin }) => markedItself || origins.includes(origin));
      for (const { text, origin } of ownSecrets.length > 0 ? ownSecrets : secretsInValue) {
        known.set(text, origins.length > 0 ? origins : [origin]);
      }
      if (secretsInValue.length === 0 && !isOrdinary(value) && !secrets.identifiesRelease(value)) {
        derived.set(value, origins[0] ?? '');
      }
    }
    const writeOnlySources = mayUseSetWo ? secretSourcesOf(evaluator, evaluator.origins(resource, ['set_wo'])) : [];
    for (const { address, texts = [] } of writeOnlySources) for (const text of texts) known.set(text, [address]);
    return { known, derived: [...derived] };
  });
  const openText = once(() =>
    [...(before?.inputs ?? []), ...(after?.inputs ?? [])]
      .filter(input => !input.sensitive && !leaves.some(leaf => leaf.input === input))
      .map(textOfInput)
      .join('\n'),
  );

  return text => {
    const { known, derived } = secretsOfRelease();
    const knownOrigins = secrets.within(text).flatMap(secret => {
      const origins =
        known.get(secret.text) ?? (mayUseSetWo && secret.origin.endsWith('.set_wo') ? [secret.origin] : []);
      return origins.length > 0 && !openText().includes(secret.text) ? origins : [];
    });
    return knownOrigins.concat(
      derived.flatMap(([value, origin]) => (text.includes(value) && !openText().includes(value) ? origin : [])),
    );
  };
}

/** The strings of a value that hold a secret. Like Terraform's diff, it looks inside strings of JSON. */
export function secretTextsIn(value: Json | undefined, find: SecretFinder, path: Path = []): SecretText[] {
  return leavesOf(value, path).flatMap(([leafPath, text]) => {
    const origins = typeof text === 'string' && text !== '' ? find(text) : [];
    if (typeof text !== 'string' || origins.length === 0) return [];
    const document = text.startsWith('{') ? parseJson(text) : undefined;
    const textsInDocument =
      isObject(document) && !nestsDeeperThan(document, MAX_DEPTH) ? secretTextsIn(document, find, leafPath) : [];
    return textsInDocument.length > 0 ? textsInDocument : [{ path: leafPath, text, origins }];
  });
}

/** Whether texts with secrets change, and so are printed: Terraform's diff leaves out unchanged values. */
export function textsDiffer(left: readonly SecretText[], right: readonly SecretText[]): boolean {
  const keysOf = (side: readonly SecretText[]): string[] => side.map(({ path, text }) => JSON.stringify([path, text]));
  return !sameValue(keysOf(left).sort(), keysOf(right).sort());
}
