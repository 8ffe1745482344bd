import { once, perObject } from '../../base/collections';
import { childOf, isList, type Json, type Path } from '../../base/json';
import { staticSteps } from '../../hcl/references';
import { lifecycleArgument } from '../../hcl/walk';
import { hasMark } from '../../terraform/plan/marks';
import { blockAddress, dependsOnRelease, isRelease, type Resource } from '../../terraform/plan/plan';
import {
  argumentsOf,
  argumentValue,
  triggersOf,
  type Argument,
  type ScopedBlock,
} from '../../terraform/eval/blocks/argument';
import { withInferredReads } from '../../terraform/infer/inferred-reads';
import { outputValue } from '../../terraform/eval/evaluate';
import { existsAfterApply, type ModuleInstance } from '../../terraform/eval/modules';
import { provenanceOf, readsAttribute, isUntraced, readsOf, type Read } from '../../terraform/eval/provenance/reads';
import { argumentEqualTo, oldField, matchingArgument, staysKnownOnUpdate, unstableFieldAt } from './release-fields';
import { accountForTry } from './try-unknown';
import { ArgumentText } from './argument-text';
import { candidateReadsOf, likeliestOf, type CandidateRead } from './candidate-reads';
import type { Evaluator } from '../../terraform/eval/evaluator';
import { type Address, toAddress } from '../../terraform/plan/address';

/** A read of a release's `id` or of a field of its `metadata`, by a resource's argument or by an output. */
export interface UnstableRead {
  /** Either this or `output` is present. */
  readonly reader?: Resource;
  readonly output?: { readonly module: ModuleInstance; readonly name: string };
  readonly address: Address;
  readonly argument: Path;
  readonly candidate: CandidateRead;
}

export interface UnstableReads {
  readonly reads: readonly UnstableRead[];
  /** Resources that depend on a release and read something that only the source can follow. */
  readonly readersNeedingSource: readonly Resource[];
}

/** Every read of a field that an argument of the release could replace, even if it is harmless in this plan. */
export const unstableReadsOf = perObject((evaluator: Evaluator): UnstableReads => {
  const reads: UnstableRead[] = [];
  const readersNeedingSource = new Set<Resource>();
  // Without a real plan, the releases may all be in modules that are left out of `plan.resources`.
  if (!evaluator.plan.standIn && !evaluator.plan.resources.some(isRelease)) return { reads, readersNeedingSource: [] };

  for (const reader of evaluator.plan.resources) {
    const block =
      existsAfterApply(reader) && mayReadRelease(reader, evaluator) ? evaluator.scopedBlock(reader) : undefined;
    for (const argument of block ? [...argumentsOf(block), ...triggersOf(block)] : []) {
      if (isWhollyIgnored(block, argument)) continue;
      const tracedReads = readsOf(argumentValue(argument)).map(accountForTry);
      if (tracedReads.some(isUntraced) && dependsOnRelease(reader)) readersNeedingSource.add(reader);
      for (const candidate of unstableCandidates(withInferredReads(tracedReads, reader), reader, argument)) {
        reads.push({ reader, address: reader.address, argument: argument.names, candidate });
      }
    }
  }
  const hasEqualArgument = ({ candidate: { resource, field } }: UnstableRead): boolean =>
    field !== undefined && argumentEqualTo(resource, field) !== undefined;
  return {
    reads: [...reads, ...readsByOutputs(evaluator, reads)].filter(hasEqualArgument),
    readersNeedingSource: [...readersNeedingSource],
  };
});

/** Matches a reference from plan JSON that names `metadata` or `id`, or that could lead to either indirectly. */
const MAY_LEAD_TO_FIELD = /^(?:local|module|each)\.|\.(?:metadata|id)\b/;

/**
 * Matches source text that the plan's references omit: dynamic blocks, `replace_triggered_by`, and a field that follows
 * an index or a splat or is named in a call.
 */
const ONLY_IN_SOURCE = /\b(?:dynamic|replace_triggered_by)\b|[."]\s*(?:metadata|id)\b/;

/** A quick test that saves evaluating most resources. False only if the resource cannot read `metadata` or `id`. */
function mayReadRelease(resource: Resource, evaluator: Evaluator): boolean {
  const { action, mode, moduleAddress, before } = resource;
  const isDependent = dependsOnRelease(resource);
  if (!isDependent && mode === 'managed' && action === 'no-op') return false;
  const source =
    isDependent || before === undefined ? evaluator.modules.instance(moduleAddress)?.definition.source() : undefined;
  if (source?.mayMention(blockAddress(resource), ONLY_IN_SOURCE)) return true;
  const mayLeadToField = (reference: string): boolean =>
    MAY_LEAD_TO_FIELD.test(reference) ||
    (reference.startsWith('var.') && moduleAddress !== '') ||
    (reference.startsWith('helm_release.') && action !== 'no-op');
  return evaluator.listedReferences(resource)?.some(mayLeadToField) ?? true;
}

/** Whether `ignore_changes` covers all of an argument. Its value then counts only when the resource is created. */
function isWhollyIgnored(block: ScopedBlock | undefined, { names }: Argument): boolean {
  const ignoreChanges = lifecycleArgument(block?.body, 'ignore_changes');
  if (!ignoreChanges || names[0] === 'lifecycle') return false;
  if (ignoreChanges.kind !== 'tuple') return staticSteps(ignoreChanges)?.[0] === 'all';
  // `metadata[0].name` names an argument of a nested block, and `values[0]` only a part of an argument.
  return ignoreChanges.items.some(item => {
    const steps = staticSteps(item)?.filter((step, position, all) => step !== 0 || position === all.length - 1);
    return steps?.every((step, position) => step === names[position]);
  });
}

function hasMatchingArgument({ field }: CandidateRead): boolean {
  return matchingArgument(field) !== undefined;
}

/** The values at a path of block and argument names, in every block of each name. */
function valuesAt(json: Json | undefined, [name, ...rest]: readonly string[]): Json[] {
  if (name === undefined || json === true) return [json ?? null];
  return isList(json) ? json.flatMap(item => valuesAt(item, [name, ...rest])) : valuesAt(childOf(json, name), rest);
}

/**
 * The unstable fields that one argument reads. With source, the expression shows them. Without source, a field counts
 * only if the argument's value confirms it, by holding the field's text or by being unknown when the field is.
 */
function unstableCandidates(reads: readonly Read[], reader: Resource, { names }: Argument): CandidateRead[] {
  const unstableReads = reads.filter(readsAttribute).filter(({ value }) => unstableFieldAt(value.resource, value.path));
  if (unstableReads.length === 0) return [];
  const isTrigger = names[0] === 'lifecycle';
  const isArgumentUnknown = hasMark(valuesAt(reader.unknown, names));
  const text = new ArgumentText(valuesAt(isArgumentUnknown ? reader.before : reader.after, names));
  const harmlessReads = once(() =>
    reads
      .filter(readsAttribute)
      .flatMap(candidateReadsOf)
      .filter(other => !hasMatchingArgument(other) || staysKnownOnUpdate(other.resource, other.field)),
  );
  const explainsUnknown = ({ resource, path, old }: CandidateRead): boolean =>
    hasMark(resource.unknown, path) && text.contains(old);
  const isExplainedWithout = (candidate: CandidateRead): boolean => {
    const others = harmlessReads().filter(other => other !== candidate);
    return others.some(({ old }) => old === candidate.old) && (!isArgumentUnknown || others.some(explainsUnknown));
  };
  // Finding the field's text proves nothing if harmless reads explain the value as well, or the revision is there too.
  const appearsInValue = (candidate: CandidateRead): boolean =>
    text.contains(candidate.old) &&
    (!candidate.guessed || text.equals(candidate.old) || !text.contains(oldField(candidate.resource, 'revision'))) &&
    (candidate.certain || !isExplainedWithout(candidate));

  const candidates = unstableReads.flatMap(read => {
    const { resource, path } = read.value;
    const isFieldUnknown = hasMark(resource.unknown, path.length > 0 ? path : ['metadata']);
    // If the argument stays known while the field is unknown, the reference only orders the two resources.
    if (isFieldUnknown && !isArgumentUnknown && !isTrigger) return [];
    // A local may have a known field's text from anywhere, such as the variable that names the release.
    if (read.inferredFromState && !isFieldUnknown) return [];
    // A read of all the metadata has no argument to replace it. A read of the whole release may use only its arguments.
    if (unstableFieldAt(resource, path) === 'several' && (read.exact || (path.length === 0 && !isFieldUnknown))) {
      return [];
    }
    return candidateReadsOf(read)
      .filter(hasMatchingArgument)
      .filter(
        candidate =>
          read.exact ||
          (candidate.certain && isFieldUnknown) ||
          appearsInValue(candidate) ||
          (!candidate.guessed && isFieldUnknown && reader.before === undefined && !read.inferredFromState),
      );
  });
  const isGuess = ({ guessed, read }: CandidateRead): boolean => guessed || read.inferredFromState;
  const likeliestGuess = likeliestOf(candidates.filter(isGuess), names);
  return candidates.filter(candidate => candidate === likeliestGuess || !isGuess(candidate));
}

/** The reads by outputs of the user's own modules, except those that are already reported where the output is read. */
function readsByOutputs(evaluator: Evaluator, readsByResources: readonly UnstableRead[]): UnstableRead[] {
  const reportedOutputs = new Set(
    readsByResources.flatMap(({ candidate }) =>
      provenanceOf(candidate.read).flatMap(step => (step.kind === 'output' ? step.address : [])),
    ),
  );
  const found: UnstableRead[] = [];
  const { root, options } = evaluator.modules;
  for (const module of root.withDescendants()) {
    if (module.definition.downloaded || options.leavesOut?.(module.address)) continue;
    for (const name of module.definition.names('output')) {
      const address = toAddress(module.qualify(`output.${name}`));
      const candidates = reportedOutputs.has(address)
        ? []
        : readsOf(outputValue(module, name))
            .map(accountForTry)
            .filter(readsAttribute)
            .filter(({ value }) => unstableFieldAt(value.resource, value.path) !== 'several')
            .flatMap(candidateReadsOf)
            .filter(hasMatchingArgument);
      for (const candidate of candidates) {
        found.push({ output: { module, name }, address, argument: [], candidate });
        for (const step of provenanceOf(candidate.read)) if (step.kind === 'output') reportedOutputs.add(step.address);
      }
    }
  }
  return found;
}
