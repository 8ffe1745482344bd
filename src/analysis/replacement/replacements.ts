import { perObject } from '../../base/collections';
import { deepMemo } from '../../base/deep-memo';
import { sameValue, valueAt, type Json, type Path } from '../../base/json';
import { hasMark, marksAt } from '../../terraform/plan/marks';
import { blockAddress, isRelease, type Resource } from '../../terraform/plan/plan';
import { argumentBehind, argumentValue, triggersOf } from '../../terraform/eval/blocks/argument';
import { accountForTry } from './try-unknown';
import { withInferredReads } from '../../terraform/infer/inferred-reads';
import { readsAttribute, isUntraced, readsOf, referencesOf, type Read } from '../../terraform/eval/provenance/reads';
import { isWholeRelease, RELEASE_IDENTITY, unstableFieldAt } from './release-fields';
import { createResolver, plannedAttribute, plannedValue } from '../../terraform/eval/resolve';
import { candidateReadsOf } from './candidate-reads';
import { equivalentYaml } from '../../terraform/eval/functions/encoders';
import { encodedIn, textPartsOf } from '../../terraform/eval/text';
import type { Evaluator } from '../../terraform/eval/evaluator';
import { MISSING, untraced, unwrap, type Value } from '../../terraform/eval/value';
import { awaitedBy } from './late-read';
import { releaseFieldChange } from './release-field-change';
import { sameAsSets, unknownLeavesAt, type UnknownLeaf } from './unknown-leaves';
import {
  CHANGES,
  combineVerdicts,
  originAfter,
  REAL,
  type UnknownOrigin,
  type PredictedChange,
  type ReplacementVerdict,
} from './verdict';
import { classifyArgument } from './argument-change';

const DELIBERATE_REASONS: readonly unknown[] = ['replace_because_tainted', 'replace_by_request'];
const UNTRACED: PredictedChange = { kind: 'unsure', origin: { uncertainty: 'untraced' } };

/** Follows the unknowns that force replacements back to their causes. */
class ReplacementClassifier {
  private readonly predictions = deepMemo<PredictedChange>(UNTRACED);

  private readonly valueAfterApply = createResolver((resource, path) => {
    if (!hasMark(resource.unknown, path)) return plannedAttribute(resource, path);
    const change = this.predict(resource, path);
    return 'value' in change ? change.value : undefined;
  });

  readonly verdict = perObject((resource: Resource): ReplacementVerdict => {
    if (DELIBERATE_REASONS.includes(resource.reason)) return REAL;
    const paths =
      resource.replacePaths.length === 0 && isRelease(resource)
        ? RELEASE_IDENTITY.map(name => [name])
        : resource.replacePaths;
    const reasons = [
      this.classifyPaths(resource, paths),
      resource.reason === 'replace_by_triggers' ? this.classifyTriggers(resource) : undefined,
    ];
    return combineVerdicts(reasons.filter(reason => reason !== undefined)) ?? REAL;
  });

  constructor(private readonly evaluator: Evaluator) {}

  /** The verdict on some paths of a resource. `undefined` if they hold only values that the provider computes. */
  private classifyPaths(resource: Resource, paths: readonly Path[]): ReplacementVerdict | undefined {
    return combineVerdicts(
      paths.flatMap(path => {
        const leaves = unknownLeavesAt(resource, path);
        const verdict = combineVerdicts(
          leaves ? leaves.flatMap(leaf => this.classifyLeaf(resource, leaf) ?? []) : [{ kind: 'real', path }],
        );
        return (verdict?.kind === 'real' ? this.classifyAsSets(resource, path) : undefined) ?? verdict ?? [];
      }),
    );
  }

  /** A set's unknown members may change places or turn out to be equal, so this compares the set as a whole. */
  private classifyAsSets(reader: Resource, path: Path): ReplacementVerdict | undefined {
    const [old, marks] = [valueAt(reader.before, path), marksAt(reader.unknown, path)];
    if (typeof old !== 'object' || !hasMark(marks)) return undefined;
    const value = this.evaluator.value(reader, path);
    const predicted = this.valueAfterApply(value);
    const verdict = sameAsSets(old, predicted, marks) && this.classifyValue(reader, { path, old: predicted }, value);
    if (!verdict || verdict.kind === 'real') return undefined;
    // Where the source writes a list, only the provider knows whether it is a set.
    return sameValue(old, predicted) ? verdict : { ...verdict, kind: 'unsure' };
  }

  private classifyLeaf(reader: Resource, leaf: UnknownLeaf): ReplacementVerdict | undefined {
    const block = this.evaluator.scopedBlock(reader);
    const value = this.evaluator.value(reader, leaf.path);
    if (block && (value === MISSING || plannedValue(value) === null)) return undefined;
    const verdict = this.classifyValue(reader, leaf, value, readsOf(value).map(accountForTry));
    if (verdict) return verdict;

    // Nothing that the source reads is unknown. Try the plan's own references, and then the state's dependencies.
    const valueFromPlan = this.evaluator.planOnly().value(reader, leaf.path);
    const reads = readsOf(valueFromPlan);
    const isFullyTraced = block !== undefined && !reads.some(read => isUntraced(read) || mayReadMetadata(read));
    const untracedValue = untraced(block?.scope.module ?? this.evaluator.modules.root, blockAddress(reader));
    const fallback =
      this.classifyValue(reader, leaf, valueFromPlan) ??
      (isFullyTraced ? undefined : this.classifyValue(reader, leaf, untracedValue));
    // The plan's references explain the unknown and the source does not, so the source differs from the plan.
    if (block?.body.range && fallback && fallback.kind !== 'real') {
      block.scope.module.definition.recordDisagreement(blockAddress(reader));
    }
    if (fallback) return fallback;
    // The argument is unknown although it reads only known values. So it calls a function such as `timestamp()`, and
    // does change.
    if (isFullyTraced) return { kind: 'real', path: leaf.path, likely: true };
    return { kind: 'unsure', steps: [{ reader, path: leaf.path, sameAfterApply: false, uncertainty: 'untraced' }] };
  }

  private classifyValue(
    reader: Resource,
    leaf: UnknownLeaf,
    value: Value,
    reads = readsOf(value),
  ): ReplacementVerdict | undefined {
    return classifyArgument({
      reader,
      leaf,
      reads: withInferredReads(reads, reader),
      changeOf: ({ resource, path }) => this.predict(resource, path),
      predicted: leaf.old === undefined ? undefined : this.predictedValue(value, leaf.old),
      value,
      partsOf: part => textPartsOf(part, this.valueAfterApply),
    });
  }

  /**
   * The value after the apply. If the exact text of a `yamlencode` cannot be computed, its argument is compared with
   * the parsed old text, and the old text is given if they are equal.
   */
  private predictedValue(value: Value, old: Json): Json | undefined {
    const exactValue = this.valueAfterApply(value);
    const encoderArgument = exactValue === undefined ? encodedIn(value) : undefined;
    const content = encoderArgument && this.valueAfterApply(encoderArgument);
    if (content === undefined || typeof old !== 'string') return exactValue;
    return sameValue(this.evaluator.modules.options.parseYaml(old), content) ? old : equivalentYaml(content);
  }

  /** `replace_triggered_by` fires when an attribute differs or is unknown, and when a whole resource has any change. */
  private classifyTriggers(reader: Resource): ReplacementVerdict {
    const block = this.evaluator.scopedBlock(reader);
    const firedVerdicts = (block ? triggersOf(block) : []).flatMap(trigger =>
      readsOf(argumentValue(trigger))
        .filter(readsAttribute)
        .flatMap(candidateReadsOf)
        .flatMap((candidate): ReplacementVerdict[] => {
          const change =
            candidate.resource.action === 'no-op' ? undefined : this.predict(candidate.resource, candidate.path);
          if (!change || change.kind === 'none') return [];
          if (change.kind !== 'same') return [REAL];
          const step = { ...change.origin, reader, path: trigger.names, candidate, sameAfterApply: false };
          return [{ kind: 'needless', steps: [step] }];
        }),
    );
    return combineVerdicts(firedVerdicts) ?? REAL;
  }

  private predict(resource: Resource, path: Path): PredictedChange {
    if (hasMark(resource.unknown, path)) {
      return this.predictions(`${resource.address} ${path.join(' ')}`, () => this.predictUnknown(resource, path));
    }
    const value = valueAt(resource.after, path);
    return resource.before === undefined || sameValue(valueAt(resource.before, path), value)
      ? { kind: 'none' }
      : { kind: 'changes', value };
  }

  /** Predicts an unknown attribute, which is a release's field, an argument, or a value that the provider computes. */
  private predictUnknown(resource: Resource, path: Path): PredictedChange {
    const field = unstableFieldAt(resource, path);
    if (field === 'several') return CHANGES;
    const argument = field === 'id' ? 'name' : field;
    // A name or namespace that is itself unknown is followed further back, as any argument is.
    if (field && !((argument === 'name' || argument === 'namespace') && hasMark(resource.unknown, [argument]))) {
      const ownVerdict = resource.action === 'replace' ? this.verdict(resource) : REAL;
      const origin = ownVerdict.kind === 'needless' ? originAfter(ownVerdict.steps[0]) : { cause: resource };
      return releaseFieldChange(this.evaluator.plan, resource, field, origin);
    }
    const argumentPath = argument ? [argument] : argumentBehind(resource, path);
    const verdict = argumentPath.length > 0 ? this.classifyPaths(resource, [argumentPath]) : undefined;
    if (!verdict) return this.predictComputed(resource, path);
    const staysUnknown =
      resource.type === 'terraform_data' && path[0] === 'output' && this.changesForOwnReason(resource);
    return changeGivenVerdict(verdict, resource, argumentPath, { staysUnknown });
  }

  /** Whether a `terraform_data` would change even if no release's metadata were unknown. */
  private readonly changesForOwnReason = perObject(
    (resource: Resource): boolean =>
      this.classifyPaths(resource, [['input'], ['triggers_replace']])?.kind !== 'needless' ||
      DELIBERATE_REASONS.includes(resource.reason),
  );

  /** Predicts an attribute that the provider computes, from the verdict on why its resource changes. */
  private predictComputed(resource: Resource, path: Path): PredictedChange {
    const newValue: PredictedChange = { kind: 'changes', possibleIds: resource.after };
    if (resource.action === 'create') return newValue;
    const verdict = resource.action === 'replace' ? this.verdict(resource) : this.classifyPaths(resource, [[]]);
    if (verdict && verdict.kind !== 'real') {
      return changeGivenVerdict(
        verdict,
        resource,
        path,
        resource.action === 'read' ? { likely: true } : { recomputed: true },
      );
    }
    if (resource.action === 'replace' || (resource.action === 'read' && verdict)) return newValue;
    if (resource.action !== 'read') {
      return path.length === 0 ? CHANGES : { kind: 'unsure', origin: { cause: resource, uncertainty: 'computed' } };
    }
    return {
      kind: 'unsure',
      origin: { ...this.originOfLateRead(resource), uncertainty: 'late-read', lateRead: resource },
    };
  }

  private originOfLateRead(data: Resource): UnknownOrigin {
    const awaited = awaitedBy(this.evaluator, data)?.resource;
    const verdict = awaited?.action === 'replace' ? this.verdict(awaited) : REAL;
    return verdict.kind === 'real' ? { cause: awaited } : originAfter(verdict.steps[0]);
  }
}

/** Predicts an attribute from the verdict on its resource's own change. */
function changeGivenVerdict(
  verdict: ReplacementVerdict,
  resource: Resource,
  path: Path,
  originFields: Partial<UnknownOrigin> = {},
): PredictedChange {
  if (verdict.kind === 'real') return CHANGES;
  const origin = { ...originAfter(verdict.steps[0]), ...originFields };
  return verdict.kind === 'needless'
    ? { kind: 'same', value: valueAt(resource.before, path) ?? undefined, origin }
    : { kind: 'unsure', origin };
}

/** If plan JSON names only the release, `x.name` may be its argument, or a key of an object built from its metadata. */
function mayReadMetadata(read: Read): boolean {
  const namesWholeRelease = referencesOf(read).some(({ result }) => isWholeRelease(unwrap(result)));
  return namesWholeRelease && readsAttribute(read) && hasMark(read.value.resource.unknown);
}

/** Every replacement that this plan's apply makes, with its verdict. */
export const replacementsOf = perObject((evaluator: Evaluator): ReadonlyMap<Resource, ReplacementVerdict> => {
  const classifier = new ReplacementClassifier(evaluator);
  const replaced = evaluator.plan.resources.filter(
    resource => resource.action === 'replace' && !resource.deferred && !resource.deposed,
  );
  // Where no release changes, no replacement has to do with Helm, so the source need not be read.
  const someReleaseChanges = evaluator.plan.resources.some(
    resource => isRelease(resource) && resource.action !== 'no-op',
  );
  return new Map((someReleaseChanges ? replaced : []).map(resource => [resource, classifier.verdict(resource)]));
});
