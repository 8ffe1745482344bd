// Finds the secrets in a release's new inputs: first by tracing the source, then by searching for their text, and last
// by guessing.
import { mayBeMissingFromSecretSources, secretSourcesOf } from '../../disclosure/secrets/sources';
import type { DisclosureContext } from '../../disclosure/values/inputs';
import { provenanceOfInput } from '../../disclosure/values/provenance';
import type { Input } from '../../helm/inputs';
import type { Release } from '../../helm/release';
import { UNKNOWN } from '../../helm/values/tree';
import {
  guessInKnownParts,
  guessInUnknownPart,
  guessOrdinarySecrets,
  isUnknownSecret,
  type SearchedPart,
} from './guess';
import {
  canBeSecret,
  groupedByMark,
  leavesSetBy,
  secretLeaves,
  type InputSecrets,
  type LeakDoubt,
  type SecretLeaf,
} from './secret-leaf';
import { matchedLeaves } from './text-match';

export function newSecretsOf(release: Release, context: DisclosureContext): Omit<InputSecrets, 'before'> {
  const inputs = release.after?.inputs.filter(input => input.sensitive || mayLackMark(input, release, context)) ?? [];
  if (inputs.length === 0) return { after: [], doubt: undefined };
  const groups = groupedByMark(inputs).map(group => ({
    first: group[0],
    parts: group.flatMap(input => searchedParts(input, release, context)),
  }));
  const allParts = groups.flatMap(({ parts }) => parts);
  const results = groups.flatMap(({ first, parts }): (SecretLeaf[] | LeakDoubt)[] => {
    if (first?.argument === 'set_sensitive' && first.name !== undefined) return [leavesOfSetSensitive(first, parts)];
    const isUnknownPart = ({ allSecretsFound, leaves }: SearchedPart): boolean =>
      !allSecretsFound && leaves[0]?.value === UNKNOWN;
    const otherParts = parts.filter(part => !isUnknownPart(part));
    return [
      parts.flatMap(({ foundLeaves }) => foundLeaves),
      ...parts.filter(isUnknownPart).map(part => guessInUnknownPart(part, allParts, release, context)),
      ...otherParts.map(part => guessOrdinarySecrets(part, release, context)),
      guessInKnownParts(otherParts, allParts, release, context),
    ];
  });
  return {
    after: results.filter(result => typeof result !== 'string').flat(),
    doubt: results.find(result => typeof result === 'string'),
  };
}

/** Whether a secret input may lack its mark: in a plan if it is unknown, under `lint` if a resource relays a secret. */
function mayLackMark(
  { unknown, argument }: Input,
  { resource }: Release,
  { plan, evaluator }: DisclosureContext,
): boolean {
  if (!unknown || !plan.standIn) return unknown;
  return secretSourcesOf(evaluator, evaluator.attributeOrigins(resource, argument)).some(({ relayed }) => relayed);
}

/** The parts of an input, each with its secrets. They are traced in the source if possible, and else found by text. */
export function searchedParts(input: Input, { resource }: Release, context: DisclosureContext): SearchedPart[] {
  const { plan, evaluator, gate } = context;
  return provenanceOfInput(context, resource, input)
    .parts()
    .map(part => {
      const { leaves, origins, fullyTraced, reachesEveryLeaf, reachesKey } = part;
      // A known value is not made from an unknown one.
      const allSources = secretSourcesOf(evaluator, origins).filter(
        source => input.unknown || !isUnknownSecret(source),
      );
      const sources = allSources.filter(({ use, texts }) => use !== 'decides' && texts?.length !== 0);
      const flowingSources = sources.filter(({ use }) => use === 'flows');
      const partWithSources = {
        ...part,
        input,
        sources,
        harmlessSources: allSources.filter(source => !sources.includes(source)),
      };
      if (flowingSources.length > 0 && reachesEveryLeaf) {
        // A document may be declared sensitive for the sake of one value in it.
        const matchingLeaves =
          leaves.length > 1 && !reachesKey ? matchedLeaves(leaves, flowingSources, gate.secrets) : [];
        const allLeaves = secretLeaves(reachesKey ? leaves : leaves.filter(canBeSecret), flowingSources, 'traced');
        return {
          ...partWithSources,
          allSecretsFound: true,
          foundLeaves: matchingLeaves.length > 0 ? matchingLeaves : allLeaves,
        };
      }
      const mayReadOtherSecrets = origins.some(
        origin => origin.use !== 'decides' && mayBeMissingFromSecretSources(plan, origin),
      );
      const hasNoSecret = fullyTraced && sources.length === 0 && !mayReadOtherSecrets;
      return {
        ...partWithSources,
        allSecretsFound: hasNoSecret,
        foundLeaves: hasNoSecret ? [] : matchedLeaves(leaves, sources, gate.secrets),
      };
    });
}

/** All that `set_sensitive` sets is secret, whatever it is made from. */
function leavesOfSetSensitive(entry: Input, parts: readonly SearchedPart[]): SecretLeaf[] {
  const [firstFoundLeaf] = parts.flatMap(part => part.foundLeaves);
  const sources = parts.flatMap(part => part.sources);
  return secretLeaves(leavesSetBy(entry).filter(canBeSecret), sources, 'traced').map(leaf =>
    firstFoundLeaf ? { ...leaf, origins: firstFoundLeaf.origins, reference: firstFoundLeaf.reference } : leaf,
  );
}
