import { once, perObject } from '../../base/collections';
import { childOf, isObject, startsWith, stringOf, valueAt, type Json, type Path } from '../../base/json';
import type { Input } from '../../helm/inputs';
import type { Release } from '../../helm/release';
import { liveValues, plannedValues } from '../../helm/values/values';
import { pathSetBy } from '../../helm/values/write-only';
import type { Plan } from '../../terraform/plan/plan';
import { isCredentialName } from '../credentials';
import type { KnownSecrets } from '../secrets/known';
import { looksGenerated, wordsOfName } from '../secrets/ordinary';
import { isCommonName } from '../secrets/common-words';
import { pathsMadeFromSecret, valuesSetBy, type DisclosureContext } from './inputs';
import { provenanceOfInput } from './provenance';
import { isUnknownDocument, valuesWithSource } from './source-documents';

/** Whether a key may be a secret or be made from a secret, going by its text alone. */
export function looksSecret(key: string, secrets: KnownSecrets): boolean {
  return looksGenerated(key) || secrets.equalTo(key).length > 0 || secrets.isStartOfSecret(key);
}

/**
 * A test for whether the key at the end of a path may be shown, though no open input sets it. Any key of a sensitive
 * document may come from a sensitive map, which the plan no longer holds once it is emptied. So such a key is shown
 * only if the source writes it, or if it is made of common words.
 */
export function createKeyTest(
  disclosure: DisclosureContext,
  release: Release,
  isOpen: (input: Input) => boolean,
): (key: string, path: Path) => boolean {
  const { gate, plan } = disclosure;
  const { secrets } = gate;
  const { resource, before, after } = release;
  const onlyHidden = (inputs: readonly Input[] = []): Input[] => inputs.filter(input => !isOpen(input));
  const hiddenInputs = once(() => [...onlyHidden(before?.inputs), ...onlyHidden(after?.inputs)]);
  const newHiddenInputs = once(() => onlyHidden(after?.inputs));
  const keysFromSecrets = once(
    () =>
      new Set(
        hiddenInputs().flatMap(input => (input.argument === 'values' ? [] : pathsMadeFromSecret(input, gate).flat())),
      ),
  );
  const valuesOfEntriesWithShownName = once(() =>
    valuesSetBy(hiddenInputs().filter(input => input.argument !== 'values' && gate.showsEntryName(input))),
  );
  // In `config.${var.secret}`, the first key is no secret if another entry is called `config.level`.
  const isInShownName = (path: Path): boolean =>
    ((after ?? before)?.inputs ?? []).some(
      input =>
        input.argument !== 'values' &&
        gate.showsEntryName(input) &&
        !gate.holdsSecret(input.name ?? '') &&
        startsWith(pathSetBy(input), path),
    );
  const publicWords = once(() => {
    const names = ['name', 'chart', 'namespace'].map(
      name => stringOf(childOf(resource.after ?? resource.before, name)) ?? '',
    );
    const texts = [gate.address(resource.address), ...names.filter(name => secrets.identifiesRelease(name))];
    return new Set(texts.flatMap(wordsOfName));
  });
  const isCommon = (key: string): boolean =>
    isCommonName(key, word => publicWords().has(word) || wordsOfVariables(plan).has(word));

  /** What the source writes of the unknown document that sets a path, without the keys that are made from a secret. */
  const unknownDocumentsAt = (path: Path): readonly Json[] | undefined => {
    const planned = valuesWithSource(disclosure, release).planned();
    const input = valueAt(planned?.tree, path) === undefined ? undefined : planned?.inputAt(path);
    return isUnknownDocument(input) ? provenanceOfInput(disclosure, resource, input).documents() : undefined;
  };

  // A common key such as `username` counts as coming from a sensitive map only if the map's other keys are beside it.
  const isFromSensitiveMap = (key: string, path: Path): boolean => {
    const hasAllKeysBeside = (keys: readonly string[]): boolean =>
      [plannedValues(release), liveValues(release)].some(values =>
        hasAllKeys(valueAt(values?.tree, path.slice(0, -1)), keys),
      );
    return secrets.mapsWithKey(key).some(keys => !isCommon(key) || (!isCredentialName(key) && hasAllKeysBeside(keys)));
  };

  return (key, path) => {
    if ((keysFromSecrets().has(key) && !isInShownName(path)) || looksGenerated(key)) return false;
    const documents = unknownDocumentsAt(path);
    if (documents) return documents.some(document => valueAt(document, path) !== undefined);
    const verdictsOfSource = newHiddenInputs().map(input => provenanceOfInput(disclosure, resource, input).keyAt(path));
    if (verdictsOfSource.includes('open')) return true;
    if (
      secrets.isStartOfSecret(key) ||
      secrets.equalTo(key).some(({ markedItself }) => markedItself || !isCommon(key))
    ) {
      return false;
    }
    if (hiddenInputs().length === 0) return true;
    if (isFromSensitiveMap(key, path) || verdictsOfSource.includes('secret')) return false;
    return isCommon(key) || valuesOfEntriesWithShownName()(path).length > 0;
  };
}

const wordsOfVariables = perObject((plan: Plan) => new Set([...plan.variables.keys()].flatMap(wordsOfName)));

function hasAllKeys(map: Json | undefined, keys: readonly string[]): boolean {
  return isObject(map) && keys.every(key => Object.hasOwn(map, key));
}
