import type { Path } from '../base/json';

declare const isLiteral: unique symbol;

/** A literal text from tfhelm's code. It is safe to print, since it quotes nothing from an object. */
export type RefusalReason = string & { readonly [isLiteral]: true };

/**
 * - `type`: the object cannot be decoded.
 * - `patch`: no patch can be made of it, or the patch cannot be applied.
 * - `hook-order`: a hook's pod needs an object that is not there when the hook runs.
 * - `policy`, `quota`: admission refuses it.
 * - `allocated`: a node port or cluster IP is taken by a Service in the cluster.
 */
export type RefusalKind =
  'immutable' | 'type' | 'invalid' | 'patch' | 'too-large' | 'hook-order' | 'policy' | 'quota' | 'allocated';

/** Why an object will not be stored. The offline model and the API server's dry run both give this. */
export interface Refusal {
  readonly kind: RefusalKind;
  /** The refused field, or empty for the whole object. It may hold map keys, so it must pass the gate to be printed. */
  readonly path: Path;
  /** Completes a sentence that starts with the field: `is required`. */
  readonly reason: RefusalReason;
  /** The name of the policy, webhook or quota that refuses. */
  readonly by?: string;
  /** Whether it is the deletion of the object that is refused. */
  readonly deniesDeletion?: boolean;
  /** Whether the refusal depends on something that only the cluster knows, such as a value that it assigned. */
  readonly isUnproven?: boolean;
}

/** Accepts a string literal or a `RefusalReason` but no plain `string`, so that no object's value can get in. */
export type LiteralText<Text extends string> = string extends Text ? never : Text;

export function refusal<Text extends string>(kind: RefusalKind, path: Path, text: LiteralText<Text>): Refusal {
  return { kind, path, reason: text as string as RefusalReason };
}

/** Builds a reason around limits, and around lists of Kubernetes's own field names or enum values. */
export function reason(words: TemplateStringsArray, ...parts: readonly (number | readonly string[])[]): RefusalReason {
  const texts = parts.map(part => (typeof part === 'number' ? part : part.join(', ').replace(/, (?!.*, )/, ' or ')));
  return String.raw({ raw: words }, ...texts) as RefusalReason;
}

export const CLAIM_CANNOT_GROW = reason`cannot grow unless the claim is bound and its StorageClass allows expansion`;

/** Thrown where Kubernetes's patch code fails, since nothing more can then be checked of the object. */
export class RefusalError extends Error {
  constructor(readonly refusal: Refusal) {
    super(refusal.reason);
  }
}

/** The result of some work, or the refusal that it throws. */
export function orRefusal<Result>(work: () => Result): Result | Refusal {
  try {
    return work();
  } catch (error) {
    if (error instanceof RefusalError) return error.refusal;
    throw error;
  }
}
