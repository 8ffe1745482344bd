import { once } from '../../base/collections';
import { sameValue, valueAt, type Json } from '../../base/json';
import { staticSteps } from '../../hcl/references';
import { hasMark } from '../../terraform/plan/marks';
import type { Resource } from '../../terraform/plan/plan';
import { textOf } from '../../terraform/eval/functions/builtins';
import { VOLATILE_FUNCTIONS } from '../../terraform/eval/functions/calls';
import { provenanceOf, readsAttribute, referencesOf, type Read } from '../../terraform/eval/provenance/reads';
import { ArgumentText } from './argument-text';
import { candidateReadsOf, likeliestOf, testsRelease, type CandidateRead } from './candidate-reads';
import { mayJoinTo, withUnixLineEnds } from '../../terraform/eval/text';
import { alternativesOf, isUnknownWithoutInputs, unwrap, type Value } from '../../terraform/eval/value';
import type { UnknownLeaf } from './unknown-leaves';
import type { UnknownOrigin, PredictedChange, ReplacementVerdict } from './verdict';

/** An argument that is unknown in the plan, with the attributes and variables that it reads. */
export interface UnknownArgument {
  readonly reader: Resource;
  readonly leaf: UnknownLeaf;
  readonly reads: readonly Read[];
  readonly changeOf: (candidate: CandidateRead) => PredictedChange;
  /** The argument's value after the apply. `undefined` unless all of it can be computed from the source. */
  readonly predicted: Json | undefined;
  readonly value: Value;
  /** A value after the apply in parts: strings where it can be computed, and a `Value` where it cannot. */
  readonly partsOf: (value: Value) => readonly (string | Value)[];
}

/** An attribute that the argument may read, with what the apply does to it. */
interface PredictedRead extends CandidateRead {
  readonly change: PredictedChange;
}

/** The arguments of `null_resource`, `terraform_data` and `random_*` that exist to force a replacement. */
export const TRIGGER_ARGUMENTS: readonly string[] = ['triggers', 'triggers_replace', 'keepers'];

/** Whether an unknown argument really changes. `undefined` when nothing that it reads is unknown. */
export function classifyArgument(argument: UnknownArgument): ReplacementVerdict | undefined {
  const { reader, leaf, reads, changeOf, predicted } = argument;
  if (reads.some(read => read.certain && callsVolatileFunction(read))) return realVerdict(argument);

  const candidates = reads
    .filter(readsAttribute)
    .filter(({ value }) => value.resource.action !== 'no-op')
    .flatMap(candidateReadsOf)
    .map(candidate => ({ ...candidate, change: changeOf(candidate) }));
  const unknownCandidates = candidates.filter(({ resource, path }) => hasMark(resource.unknown, path));
  if (unknownCandidates.length === 0) return undefined;

  // If there was no old value at all, the argument or the key is new, which is a real change.
  if (leaf.old === undefined && reader.before !== undefined) return realVerdict(argument);

  if (predicted === undefined && (typeof leaf.old !== 'string' || mayEvaluateTo(argument, leaf.old))) {
    return classifyByOldValue(argument, candidates, unknownCandidates);
  }
  // A field such as `revision` is named first, since it would keep the value unknown once the others are replaced.
  const reportedCandidate =
    unknownCandidates.find(({ change, field }) => change.kind === 'changes' && field) ??
    unknownCandidates.find(({ change }) => change.kind === 'same');
  const sameAfterApply = sameValue(predicted, leaf.old) || (textOf(predicted) ?? null) === textOf(leaf.old);
  const sameButForLineEnds =
    typeof predicted === 'string' &&
    typeof leaf.old === 'string' &&
    withUnixLineEnds(predicted) === withUnixLineEnds(leaf.old);
  return (sameAfterApply || sameButForLineEnds) && reportedCandidate
    ? propagationVerdict('needless', argument, reportedCandidate, {
        sameAfterApply: true,
        likely: !sameAfterApply,
        isValueComputed: true,
      })
    : realVerdict(argument, { candidate: candidates.find(({ change }) => change.kind === 'changes') });
}

/** Whether the argument's computable parts fit `text`. Each undecided condition needs a branch that fits too. */
function mayEvaluateTo({ value, partsOf }: UnknownArgument, text: string): boolean {
  const parts = partsOf(value);
  const hasFittingBranch = (part: string | Value, position: number): boolean =>
    typeof part === 'string' ||
    alternativesOf(part).some(branch => mayJoinTo(parts.toSpliced(position, 1, ...partsOf(branch.value)), text));
  return mayJoinTo(parts, text) && parts.every(hasFittingBranch);
}

export function callsVolatileFunction({ value }: Read): boolean {
  return value.kind === 'via' && value.step.kind === 'call' && VOLATILE_FUNCTIONS.includes(value.step.name);
}

function realVerdict(
  { leaf }: UnknownArgument,
  evidence: { candidate?: CandidateRead | undefined; likely?: boolean } = {},
): ReplacementVerdict {
  return { kind: 'real', path: leaf.path, ...evidence };
}

/** The verdict for an argument that is unknown because it reads an unknown attribute. */
function propagationVerdict(
  kind: 'needless' | 'unsure',
  { reader, leaf }: UnknownArgument,
  { change, ...candidate }: PredictedRead,
  { likely = false, sameAfterApply = false, isValueComputed = false } = {},
): ReplacementVerdict {
  const origin: UnknownOrigin =
    'origin' in change ? change.origin : { cause: candidate.resource, uncertainty: 'computed' };
  const isInferred = !candidate.certain || provenanceOf(candidate.read).some(step => step.kind === 'inference');
  // Once the whole value has been computed, it no longer matters which part of an attribute was read.
  const isUncertain = likely || origin.likely === true || (isInferred && !candidate.read.exact && !isValueComputed);
  const uncertainty = kind === 'unsure' ? (origin.uncertainty ?? 'untraced') : undefined;
  return {
    kind,
    steps: [{ reader, path: leaf.path, candidate, sameAfterApply, ...origin, uncertainty, likely: isUncertain }],
  };
}

/**
 * Classifies an argument whose new value cannot be computed. The old value is then the evidence: if an attribute's text
 * appears in it, the argument is taken to be made from that attribute.
 */
function classifyByOldValue(
  argument: UnknownArgument,
  candidates: readonly PredictedRead[],
  unknownCandidates: readonly PredictedRead[],
): ReplacementVerdict {
  const { leaf, reads } = argument;
  const oldText = new ArgumentText(leaf.old);
  const valueOf = ({ old, change }: PredictedRead): Json | undefined => (change.kind === 'same' ? change.value : old);
  const appearsInOld = (candidate: PredictedRead): boolean =>
    valueOf(candidate) === undefined || leaf.old === undefined
      ? !candidate.guessed && (candidate.certain || candidate.change.kind !== 'changes')
      : oldText.contains(valueOf(candidate));
  const ofKind = (kind: PredictedChange['kind']): PredictedRead[] =>
    candidates.filter(({ change }) => change.kind === kind);

  const unchangedInOld = ofKind('same').filter(appearsInOld);
  const equalToOld = unchangedInOld.filter(candidate => oldText.equals(valueOf(candidate)));
  // If an unchanged field equals the whole old value, an uncertain read counts only if it equals the old value too.
  const isInvolved = (candidate: PredictedRead): boolean =>
    candidate.certain || (equalToOld.length > 0 ? oldText.equals(valueOf(candidate)) : appearsInOld(candidate));
  // A new object's id is often one of its arguments, such as its name, so it may come back the same.
  const mayKeepId = ({ change }: PredictedRead): boolean =>
    change.kind === 'changes' && oldText.equals(change.possibleIds);

  // A test such as `can(r)` may give the same answer as before, unless the release is new.
  const mayStaySame = (candidate: PredictedRead): boolean =>
    mayKeepId(candidate) ||
    (candidate.change.kind === 'changes' &&
      testsRelease(candidate) &&
      candidate.old !== undefined &&
      unknownCandidates.includes(candidate));

  const changingCandidate = ofKind('changes').find(candidate => isInvolved(candidate) && !mayStaySame(candidate));
  if (changingCandidate) {
    const isProven = changingCandidate.certain && (changingCandidate.read.exact || appearsInOld(changingCandidate));
    return realVerdict(argument, { candidate: changingCandidate, likely: !isProven });
  }
  const unpredictableCandidate = ofKind('unsure').find(isInvolved) ?? candidates.find(mayStaySame);
  if (unpredictableCandidate) return propagationVerdict('unsure', argument, unpredictableCandidate);

  // First case: the old value holds a field that will come back the same.
  const best = likeliestOf(equalToOld.length > 0 ? equalToOld : unchangedInOld, leaf.path);
  const notGuessed = unknownCandidates.filter(({ guessed }) => !guessed);
  if (best) {
    const matchesWholeValue = equalToOld.length > 0;
    const hasValues = leaf.old !== undefined && valueOf(best) !== undefined;
    const hashMayChange =
      !matchesWholeValue && oldText.looksHashed && notGuessed.some(({ change }) => change.kind !== 'same');
    if (!matchesWholeValue && hasValues && readsChangedVariable(argument, oldText)) {
      return realVerdict(argument, { likely: true });
    }
    if (hashMayChange || (hasValues && hasUnevaluatedPart(argument, best))) {
      return propagationVerdict('unsure', argument, best);
    }
    const likely =
      !matchesWholeValue || best.read.exact || reads.filter(({ value }) => value.kind !== 'via').length > 1;
    return propagationVerdict('needless', argument, best, { likely, sameAfterApply: valueOf(best) !== undefined });
  }

  // Second case: none of the attributes that the argument reads appears in the old value.
  const fallback = notGuessed.find(({ change }) => change.kind !== 'changes') ?? notGuessed[0] ?? unknownCandidates[0];
  // The source may take just a part of a changing attribute, as `split(".", metadata.app_version)[0]` does.
  if (
    !fallback ||
    (notGuessed.length > 0 && fallback.change.kind === 'changes' && !hasUnevaluatedPart(argument, fallback))
  ) {
    return realVerdict(argument, { candidate: fallback, likely: !fallback?.certain });
  }
  // If the plan does not say which field a trigger reads, it most likely reads `revision`, and is meant to fire.
  if (fallback.guessed && TRIGGER_ARGUMENTS.includes(String(leaf.path[0]))) {
    return realVerdict(argument, { likely: true });
  }
  // If the old value does not hold the field, the reference must be new, unless a function transformed the field.
  const mayBeTransformed =
    hasUnevaluatedPart(argument, fallback) ||
    oldText.looksHashed ||
    unknownCandidates.some(candidate => oldText.mayBeCutFrom(valueOf(candidate)));
  // A data source that is read late has no old value to go by.
  return mayBeTransformed || leaf.old === undefined || fallback.change.kind === 'unsure'
    ? propagationVerdict('unsure', argument, fallback)
    : realVerdict(argument, { likely: true });
}

/** Whether the source has a part that tfhelm cannot compute. Such a part may change, whatever the old value shows. */
function hasUnevaluatedPart({ value, partsOf }: UnknownArgument, { read }: PredictedRead): boolean {
  const hasSource = !read.inferredFromState && referencesOf(read).every(({ expression }) => expression.range);
  // A name such as `terraform.workspace` is not known here, but is the same in every run.
  const isUnevaluated = (part: Value): boolean => !isUnknownWithoutInputs(part) && unwrap(part).kind !== 'attribute';
  return hasSource && partsOf(value).some(part => typeof part !== 'string' && isUnevaluated(part));
}

/** Whether the argument reads a variable whose text is not in the old value, which suggests that it has changed. */
function readsChangedVariable({ reader, leaf, reads }: UnknownArgument, oldText: ArgumentText): boolean {
  // The plan lists the references of a whole map or list, so such a variable may belong to another of its entries.
  const wholeArgumentText = once(
    () => new ArgumentText([reader.before, reader.after].map(side => valueAt(side, leaf.path.slice(0, 1)) ?? null)),
  );
  const lacks = (old: ArgumentText, json: Json): boolean => !old.looksHashed && !old.contains(json);
  return reads.some(read => {
    const { value, certain, exact } = read;
    if (value.kind !== 'known' || !isDistinctive(value.json) || isInstanceKey(read)) return false;
    const isVariable = provenanceOf(read).some(step => step.kind === 'variable');
    // The source also shows patterns, separators and other literals that never reach the value.
    if (certain) return (isVariable || !exact) && lacks(oldText, value.json);
    return isVariable && !exact && leaf.path.length > 1 && lacks(wholeArgumentText(), value.json);
  });
}

/** `count.index` and `each.key` never change for an instance, and are often only used as an index. */
function isInstanceKey({ steps }: Read): boolean {
  const referenceText = steps?.step.kind === 'reference' ? staticSteps(steps.step.expression)?.join('.') : undefined;
  return referenceText === 'count.index' || referenceText === 'each.key';
}

/** Whether finding the value in a text would mean anything. */
function isDistinctive(json: Json): boolean {
  return (typeof json === 'string' || typeof json === 'number') && !['', 'true', 'false'].includes(String(json));
}
