import type { Json, Path } from '../../base/json';
import type { Resource } from '../../terraform/plan/plan';
import type { CandidateRead } from './candidate-reads';

/** Where an unknown value starts, and how it has spread so far. */
export interface UnknownOrigin {
  readonly cause?: Resource | undefined;
  /** The step by which the unknown value reached the resource that now passes it on. Absent at the cause itself. */
  readonly earlier?: PropagationStep | undefined;
  /** Some step on the way was inferred. */
  readonly likely?: boolean;
  /**
   * A provider on the way computes the value again. The value may differ after this apply, but would not if the cause
   * were fixed.
   */
  readonly recomputed?: boolean | undefined;
  /**
   * The value comes from the `output` of a `terraform_data` that also changes for a reason of its own, so it would stay
   * unknown even if the cause were fixed.
   */
  readonly staysUnknown?: boolean;
  /** Why the value after the apply cannot be predicted. */
  readonly uncertainty?: 'late-read' | 'computed' | 'untraced' | undefined;
  /** The data source that is read only during the apply, for `late-read`. */
  readonly lateRead?: Resource | undefined;
}

/** An unknown value reaches one argument. */
export interface PropagationStep extends UnknownOrigin {
  readonly reader: Resource;
  readonly path: Path;
  /** The attribute that the argument reads. Absent if none was found. */
  readonly candidate?: CandidateRead;
  /** The argument was shown to get its old value back. */
  readonly sameAfterApply: boolean;
}

/** What the apply does to an attribute. */
export type PredictedChange =
  /** The attribute is known while planning, and does not change. */
  | { readonly kind: 'none' }
  /** The attribute changes. `possibleIds` are a new object's arguments, since its id may turn out to be one of them. */
  | { readonly kind: 'changes'; readonly value?: Json | undefined; readonly possibleIds?: Json | undefined }
  /** The attribute is unknown, and comes back the same or changes only because of a needless replacement. */
  | { readonly kind: 'same'; readonly value: Json | undefined; readonly origin: UnknownOrigin }
  /** The attribute is unknown, and nothing shows whether it will change. */
  | { readonly kind: 'unsure'; readonly origin: UnknownOrigin };

/** Whether a resource is replaced for a real change, or only because of unknown values. */
export type ReplacementVerdict =
  | {
      readonly kind: 'real';
      readonly likely?: boolean;
      readonly path?: Path;
      readonly candidate?: CandidateRead | undefined;
    }
  | { readonly kind: 'needless' | 'unsure'; readonly steps: readonly [PropagationStep, ...PropagationStep[]] };

export const CHANGES: PredictedChange = { kind: 'changes' };
export const REAL: ReplacementVerdict = { kind: 'real' };

/** One real reason makes a replacement real. Otherwise one unsure reason makes it unsure. */
export function combineVerdicts(verdicts: readonly ReplacementVerdict[]): ReplacementVerdict | undefined {
  const real = verdicts.find(verdict => verdict.kind === 'real');
  if (real) return real;
  const kind = verdicts.some(verdict => verdict.kind === 'unsure') ? 'unsure' : 'needless';
  const [first, ...others] = verdicts.flatMap(verdict => (verdict.kind === kind ? verdict.steps : []));
  return first && { kind, steps: [first, ...others] };
}

/** The origin that a resource passes on to its own readers, once the unknown value has reached it by this step. */
export function originAfter(earlier: PropagationStep): UnknownOrigin {
  const { cause, likely = false, recomputed, uncertainty, lateRead } = earlier;
  return { cause, earlier, likely, recomputed, uncertainty, lateRead };
}
