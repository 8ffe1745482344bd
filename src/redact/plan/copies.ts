import { cached, groupBy, once, perObject } from '../../base/collections';
import { childOf, stringOf } from '../../base/json';
import { mayBeCredential } from '../../disclosure/credentials';
import { isCommonName } from '../../disclosure/secrets/common-words';
import { createDecodingSearch, searchForAny } from '../../disclosure/secrets/encodings';
import { isOrdinary, isPlainSetting, leafText, looksGenerated } from '../../disclosure/secrets/ordinary';
import { HIDDEN } from '../../disclosure/shown';
import { takesHelmValues } from '../../disclosure/unmasked';
import type { DisclosureContext } from '../../disclosure/values/inputs';
import { hiddenLeavesOn } from '../../disclosure/values/hidden';
import { releaseOf } from '../../helm/release';
import { storedValues } from '../../helm/values/values';
import { withoutKeys } from '../../terraform/plan/address';
import { isRelease, type Plan, type Resource } from '../../terraform/plan/plan';

/**
 * Finds by their text the values that were read from a release. References cannot find them if the configuration that
 * read them has since been removed or rewritten.
 */
export interface CopyFinder {
  /** Whether the text holds all of a release's stored values, notes or manifest. */
  holdsWholeAttribute(text: string): boolean;
  /** Whether the text is a hidden stored value or key, or holds a likely secret. Texts in `newValues` do not count. */
  holdsStoredSecret(text: string, newValues?: readonly string[]): boolean;
  /** Whether a release that `reader` depends on stores a hidden value. Without `reader`, any release counts. */
  mayReadSecrets(reader?: Resource): boolean;
  /** Whether the text is in the notes or manifest of a release or `helm_template` that `reader` depends on. */
  isInRenderedText(text: string, reader?: Resource): boolean;
}

interface StoredSecret {
  readonly text: string;
  /** The name or form suggests a secret. If false, the text may be hidden only for sharing a document with a secret. */
  readonly isLikelySecret: boolean;
}

/** Only this many characters from the start of a long text are searched for. */
const RECOGNISED_LENGTH = 200;

export function createCopyFinder(context: DisclosureContext): CopyFinder {
  const { plan, gate } = context;
  const isDistinctive = (text: string): boolean => !isOrdinary(text) && !gate.secrets.identifiesRelease(text);
  const searchWholeAttributes = once(() =>
    searchForAny(
      [...plan.resources, ...plan.drift.values()]
        .filter(takesHelmValues)
        .flatMap(unmaskedTexts)
        .map(text => text.slice(0, RECOGNISED_LENGTH).trim())
        .filter(isDistinctive),
    ),
  );
  const secretsOf = perObject((resource: Resource) => storedSecrets(resource, context));
  const secrets = once(() => possiblyReadReleases(plan).flatMap(secretsOf));
  const lowercaseSecrets = once(() => new Set(secrets().map(({ text }) => text.toLowerCase())));
  const searchLikelySecrets = once(() =>
    createDecodingSearch(
      secrets()
        .filter(({ isLikelySecret }) => isLikelySecret)
        .flatMap(({ text }) =>
          [text, text.toUpperCase(), text.toLowerCase()].map(form => ({ text: form, value: text })),
        ),
    ),
  );
  const resourcesByBlock = once(() =>
    groupBy(plan.resources.filter(takesHelmValues), ({ address }): string => withoutKeys(address)),
  );
  const dependenciesOf = (reader: Resource | undefined): readonly string[] =>
    reader?.dependsOn ?? [...resourcesByBlock().keys()];
  const storesSecretsByBlock = new Map<string, boolean>();
  const storesSecrets = (block: string): boolean =>
    cached(storesSecretsByBlock, block, () =>
      (resourcesByBlock().get(block) ?? []).some(resource => isRelease(resource) && secretsOf(resource).length > 0),
    );
  return {
    holdsWholeAttribute: text => !isOrdinary(text) && searchWholeAttributes()(text).length > 0,
    holdsStoredSecret: (text, newValues = []) =>
      (lowercaseSecrets().has(text.toLowerCase()) && !newValues.includes(text)) ||
      searchLikelySecrets()(text).some(({ value }) => !newValues.some(other => other.includes(value))),
    mayReadSecrets: reader => dependenciesOf(reader).some(storesSecrets),
    isInRenderedText: (text, reader) =>
      dependenciesOf(reader).some(block =>
        resourcesByBlock()
          .get(block)
          ?.some(resource => renderedTexts(resource).some(rendered => rendered.includes(text))),
      ),
  };
}

const renderedTexts = perObject((resource: Resource): string[] => {
  const metadata = isRelease(resource) ? releaseOf(resource).before?.metadata : resource.before;
  return [childOf(metadata, 'notes'), childOf(resource.before, 'manifest')].filter(text => typeof text === 'string');
});

function unmaskedTexts(resource: Resource): string[] {
  const before = isRelease(resource) ? releaseOf(resource).before : undefined;
  const values = stringOf(childOf(before?.metadata, 'values'));
  // If the only input is a `jsonencode` document, `metadata.values` is the same text, which Terraform shows anyway.
  const isOpen = before?.inputs.some(input => input.argument === 'values' && !input.sensitive && input.text === values);
  return values === undefined || isOpen ? renderedTexts(resource) : [values, ...renderedTexts(resource)];
}

function storedSecrets(resource: Resource, context: DisclosureContext): StoredSecret[] {
  const { plan, gate } = context;
  const release = releaseOf(resource);
  // A reader holds what was stored at the last apply, which drift may have changed since.
  const drift = plan.drift.get(resource.address);
  const trees = [release, ...(drift ? [releaseOf(drift)] : [])].map(({ before }) => before && storedValues(before));
  const leaves = trees.flatMap(tree => (tree ? hiddenLeavesOn(context, release, 'before', tree) : []));
  const values = leaves.flatMap(({ tree, path, value }) => {
    if (value === null || value === '' || value === HIDDEN || isPlainSetting(value)) return [];
    const text = leafText(value);
    const isLikelySecret =
      mayBeCredential(tree, path, value) || gate.secrets.equalTo(text).length > 0 || gate.holdsSecret(text);
    return isLikelySecret || !isCommonName(text) ? { text, isLikelySecret } : [];
  });
  const keys = [...new Set(leaves.flatMap(({ hiddenKeys }) => hiddenKeys))]
    .filter(text => !isCommonName(text))
    .map(text => ({ text, isLikelySecret: looksGenerated(text) || gate.secrets.isSecretKey(text) }));
  return [...values, ...keys].filter(({ text }) => !gate.secrets.identifiesRelease(text));
}

/**
 * The releases that something in the text may have read at the last apply. The state does not record what outputs and
 * actions depend on.
 */
function possiblyReadReleases(plan: Plan): Resource[] {
  const releases = plan.resources.filter(isRelease);
  if (plan.invocations.length > 0 || plan.outputs.some(({ action }) => action === 'update' || action === 'delete')) {
    return releases;
  }
  const blocks = new Set(
    plan.resources
      .filter(({ action, address }) => action !== 'no-op' || plan.drift.has(address))
      .flatMap(({ dependsOn }) => dependsOn),
  );
  return releases.filter(({ address }) => blocks.has(withoutKeys(address)));
}
