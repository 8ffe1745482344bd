// Plan JSON omits locals and dynamic blocks. Without source, what they read is guessed from the state's dependencies
// and from the plan's `relevant_attributes`.
import { cached, groupBy, perObject, uniqueBy } from '../../base/collections';
import type { Path } from '../../base/json';
import { withoutKeys } from '../plan/address';
import { hasMark } from '../plan/marks';
import type { Plan, Resource } from '../plan/plan';
import { existsAfterApply, type ModuleInstance } from '../eval/modules';
import { isUntraced, type AttributeRead, type UntracedRead, type Read } from '../eval/provenance/reads';

interface CandidateAttribute {
  readonly resource: Resource;
  readonly path: Path;
}

/** The attributes that may be read, by the address of their block without keys, and then by module instance. */
type CandidateIndex = ReadonlyMap<string, ReadonlyMap<string, readonly CandidateAttribute[]>>;

function buildIndex(candidates: readonly CandidateAttribute[]): CandidateIndex {
  const byBlock = groupBy(candidates, ({ resource }) => withoutKeys(resource.address));
  return new Map(
    [...byBlock].map(([block, ofBlock]) => [block, groupBy(ofBlock, ({ resource }) => resource.moduleAddress)]),
  );
}

/** An index of the resources that have an unknown attribute. Each is listed as a whole, with an empty path. */
const partlyUnknownIndex = perObject((plan: Plan): CandidateIndex =>
  buildIndex(
    [...plan.byAddress.values()]
      .filter(resource => hasMark(resource.unknown))
      .map(resource => ({ resource, path: [] })),
  ),
);

const relevantCandidates = perObject((plan: Plan): readonly CandidateAttribute[] => {
  const instances = groupBy(plan.byAddress.values(), ({ address, key }) =>
    key === undefined ? '' : address.replace(/\[(?:\d+|"(?:[^"\\]|\\.)*")\]$/s, ''),
  );
  return uniqueBy(plan.relevantAttributes, entry => JSON.stringify(entry))
    .flatMap(({ resource: address, path }) => {
      const instance = plan.byAddress.get(address);
      // For a reference with a computed index, the plan lists only the block's address, and no path.
      return instance
        ? [{ resource: instance, path }]
        : (instances.get(address) ?? []).map(resource => ({ resource, path: [] }));
    })
    .filter(({ resource }) => existsAfterApply(resource));
});

const relevantIndex = perObject((plan: Plan): CandidateIndex => buildIndex(relevantCandidates(plan)));
const relevantByModule = perObject((plan: Plan) =>
  groupBy(relevantCandidates(plan), ({ resource }) => resource.moduleAddress),
);
const inferredReadsCache = perObject<Read, Map<Resource | undefined, AttributeRead[]>>(() => new Map());

/**
 * What a local or a dynamic block may read: the attributes that the plan lists as read by some change,
 * among the resources that the reader depended on at its last apply.
 */
function inferReads(untraced: UntracedRead, reader: Resource | undefined): readonly AttributeRead[] {
  return cached(inferredReadsCache(untraced), reader, () =>
    candidatesFor(untraced.value.module, reader).map(candidate => ({
      ...untraced,
      certain: false,
      exact: false,
      inferredFromState: true,
      value: { kind: 'attribute', ...candidate },
    })),
  );
}

/** Adds, after each untraced name among the reads, the attributes that it may read. */
export function withInferredReads(reads: readonly Read[], reader: Resource | undefined): readonly Read[] {
  return reads.some(isUntraced)
    ? reads.flatMap((read): Read[] => (isUntraced(read) ? [read, ...inferReads(read, reader)] : [read]))
    : reads;
}

function candidatesFor(module: ModuleInstance, reader: Resource | undefined): readonly CandidateAttribute[] {
  const { plan } = module.tree;
  const enclosingModules: string[] = [];
  for (let outer: ModuleInstance | undefined = module; outer; outer = outer.call?.parent) {
    enclosingModules.push(outer.address);
  }
  if (reader?.before === undefined) {
    return enclosingModules.flatMap(address => relevantByModule(plan).get(address) ?? []);
  }

  // The state's dependencies have no instance keys. So for a module with several instances, this prefers the instance
  // that contains the untraced name.
  const amongDependencies = (index: CandidateIndex): CandidateAttribute[] =>
    reader.dependsOn.flatMap(block => {
      const byModule = index.get(block);
      const inEnclosingModule = enclosingModules.map(address => byModule?.get(address)).find(Boolean);
      return inEnclosingModule ?? [...(byModule?.values() ?? [])].flat();
    });
  const listedAsRelevant = amongDependencies(relevantIndex(plan));
  const explainsUnknown = listedAsRelevant.some(({ resource, path }) => hasMark(resource.unknown, path));
  return explainsUnknown || !hasMark(reader.unknown)
    ? listedAsRelevant
    : [...listedAsRelevant, ...amongDependencies(partlyUnknownIndex(plan))];
}
