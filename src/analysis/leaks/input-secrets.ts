import { groupBy } from '../../base/collections';
import { isOrdinary } from '../../disclosure/secrets/ordinary';
import { secretSourcesOf, type SecretSource } from '../../disclosure/secrets/sources';
import { unmaskedAt } from '../../disclosure/unmasked';
import type { DisclosureContext } from '../../disclosure/values/inputs';
import type { Input } from '../../helm/inputs';
import { releaseOf, type Release } from '../../helm/release';
import { UNKNOWN } from '../../helm/values/tree';
import type { Origin } from '../../terraform/eval/provenance/origin';
import { newSecretsOf, searchedParts } from './new-inputs';
import { oldSecretsOf, unmarkedLiveSecrets } from './old-inputs';
import { isLocated, leavesSetBy, secretLeaves, type InputSecrets, type SecretLeaf } from './secret-leaf';
import { secretsStoredNow } from './stored-values';
import { matchedLeaves } from './text-match';

/**
 * The secrets in a release's inputs, including those that lost their mark on the way through `terraform_data` or
 * another release's metadata.
 */
export function inputSecretsOf(release: Release, context: DisclosureContext): InputSecrets {
  const secrets = markedSecretsOf(release, context);
  const { resource, before, after } = release;
  const { evaluator, gate } = context;
  const unmarkedInputs = after?.inputs.filter(input => !input.sensitive) ?? [];
  for (const [argument, inputs] of groupBy(unmarkedInputs, input => input.argument)) {
    const origins = evaluator.attributeOrigins(resource, argument);
    if (origins.length === 0) continue;
    const metadataSources = sourcesInMetadata(origins, release, context);
    const sources = [...secretSourcesOf(evaluator, origins).filter(({ relayed }) => relayed), ...metadataSources];
    if (sources.length === 0) continue;
    const copiesIn = (input: Input): SecretLeaf[] =>
      matchedLeaves(leavesSetBy(input), sources, gate.secrets).filter(leaf => comesFrom(leaf, sources));
    const oldCopies =
      before?.inputs.filter(input => input.argument === argument && !input.sensitive).flatMap(copiesIn) ?? [];
    secrets.before.push(...oldCopies);
    for (const input of inputs) {
      if (!input.unknown) {
        const tracedParts = searchedParts(input, release, context).filter(part => part.allSecretsFound);
        secrets.after.push(...tracedParts.flatMap(part => part.foundLeaves), ...copiesIn(input));
      } else if (oldCopies.some(leaf => comesFrom(leaf, metadataSources))) {
        // The other release changes, so its metadata is unknown. This input most likely reads the same secret again.
        secrets.after.push(...secretLeaves([{ path: [], value: UNKNOWN, input }], metadataSources, 'suspected'));
      }
    }
  }
  return secrets;
}

function markedSecretsOf(release: Release, context: DisclosureContext): InputSecrets {
  const { after, doubt } = newSecretsOf(release, context);
  const before = oldSecretsOf(release, after, context).concat(unmarkedLiveSecrets(release, context));
  return { before, after, doubt };
}

function comesFrom({ origins }: SecretLeaf, sources: readonly SecretSource[]): boolean {
  return sources.some(({ address }) => origins.includes(address));
}

/** The secrets that other releases hold in the `metadata.values` that the origins read. */
function sourcesInMetadata(origins: readonly Origin[], reader: Release, context: DisclosureContext): SecretSource[] {
  return context.gate.unmaskedBehind(origins).flatMap(origin => {
    if (origin.resource === reader.resource || !unmaskedAt(origin.resource, origin.path).includes('values')) return [];
    const otherRelease = releaseOf(origin.resource);
    const texts = secretsStoredNow(otherRelease, markedSecretsOf(otherRelease, context), context)
      .filter(isLocated)
      .flatMap(({ value }) => (typeof value === 'string' && !isOrdinary(value) ? value : []));
    const address = `${otherRelease.address}.metadata`;
    return texts.length > 0
      ? { address, texts, origin: { ...origin, certain: true }, use: 'may-flow', relayed: true }
      : [];
  });
}
