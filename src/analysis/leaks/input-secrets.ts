import { cached, groupBy, perObject } from '../../base/collections';
import { isOrdinary } from '../../disclosure/secrets/ordinary';
import { secretSourcesOf, type SecretSource } from '../../disclosure/secrets/sources';
import { unmaskedAt } from '../../disclosure/unmasked';
import type { Gate } from '../../disclosure/gate';
import type { DisclosureContext } from '../../disclosure/values/inputs';
import type { Input } from '../../helm/inputs';
import { releaseOf, type Release } from '../../helm/release';
import { UNKNOWN } from '../../helm/values/tree';
import type { Origin } from '../../terraform/eval/origin';
import type { LeakDoubt } from './guess';
import { newSecretsOf, searchedParts } from './new-inputs';
import { oldSecretsOf, secretsThatLostTheirMark } from './old-inputs';
import { isLocated, leavesSetBy, secretLeaves, type SecretLeaf } from './secret-leaf';
import { storedNow } from './stored-values';
import { matchedLeaves } from './text-match';

/** The secrets among what a release's old and new inputs set, before any is overridden or masked. */
export interface InputSecrets {
  readonly before: readonly SecretLeaf[];
  readonly after: readonly SecretLeaf[];
  readonly doubt: LeakDoubt | undefined;
}

const markedByRelease = perObject<Gate, Map<Release, InputSecrets>>(() => new Map());

function markedSecretsOf(release: Release, context: DisclosureContext): InputSecrets {
  return cached(markedByRelease(context.gate), release, () => {
    const { secrets, doubt } = newSecretsOf(release, context);
    const before = oldSecretsOf(release, secrets, context).concat(secretsThatLostTheirMark(release, context));
    return { before, after: secrets, doubt };
  });
}

/** A secret reaches an input with its mark, or without it through `terraform_data` or another release's metadata. */
export function inputSecretsOf(release: Release, context: DisclosureContext): InputSecrets {
  const { resource, before, after } = release;
  const { evaluator, gate } = context;
  const marked = markedSecretsOf(release, context);
  const found = { before: [...marked.before], after: [...marked.after], doubt: marked.doubt };
  const unmarked = after?.inputs.filter(input => !input.sensitive) ?? [];
  for (const [argument, inputs] of groupBy(unmarked, input => input.argument)) {
    const origins = evaluator.attributeOrigins(resource, argument);
    if (origins.length === 0) continue;
    const readBack = sourcesInMetadata(origins, release, context);
    const sources = [...secretSourcesOf(evaluator, origins).filter(({ relayed }) => relayed), ...readBack];
    if (sources.length === 0) continue;
    const copiesIn = (input: Input): SecretLeaf[] =>
      matchedLeaves(leavesSetBy(input), sources, gate.secrets).filter(leaf =>
        sources.some(({ address }) => leaf.origins.includes(address)),
      );
    const old = before?.inputs.filter(input => input.argument === argument && !input.sensitive).flatMap(copiesIn) ?? [];
    found.before.push(...old);
    for (const input of inputs) {
      if (!input.unknown) {
        const traced = searchedParts(input, release, context).filter(part => part.traced);
        found.after.push(...traced.flatMap(part => part.found), ...copiesIn(input));
      } else if (readBack.some(({ address }) => old.some(leaf => leaf.origins.includes(address)))) {
        // While the other release changes, what is read from it is unknown, and is taken to be what it was.
        found.after.push(...secretLeaves([{ path: [], value: UNKNOWN, input }], readBack, 'suspected'));
      }
    }
  }
  return found;
}

/** The secrets that other releases hold in the `metadata.values` that the origins read. */
function sourcesInMetadata(origins: readonly Origin[], reader: Release, context: DisclosureContext): SecretSource[] {
  return context.gate.unmaskedBehind(origins).flatMap(origin => {
    if (origin.resource === reader.resource || !unmaskedAt(origin.resource, origin.path).includes('values')) return [];
    const other = releaseOf(origin.resource);
    const { before, after } = markedSecretsOf(other, context);
    const texts = storedNow(other, before, after, context)
      .filter(isLocated)
      .flatMap(({ value }) => (typeof value === 'string' && !isOrdinary(value) ? value : []));
    const address = `${other.address}.metadata`;
    return texts.length > 0
      ? { address, texts, origin: { ...origin, certain: true }, use: 'may-flow', relayed: true }
      : [];
  });
}
