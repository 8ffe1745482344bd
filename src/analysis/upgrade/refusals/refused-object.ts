import type { MissingInput } from '../../../chart/chart-analysis';
import type { Refusal } from '../../../kube/refusal';
import type { ObjectOperation, ReleaseUpgrade } from '../upgrade';

export interface ForeseenRefusal extends Refusal {
  /** The inputs that the render lacked and that may cause or prevent the refusal. */
  readonly missing: readonly MissingInput[];
  /** Whether only the update is refused, so that creating the same manifest afresh would avoid this refusal. */
  readonly isFromOldObject: boolean;
}

/** An object that Helm will fail to send, or that the API server will refuse to store or to delete. */
export interface RefusedObject {
  readonly upgrade: ReleaseUpgrade;
  readonly operation: ObjectOperation;
  /** Never empty. */
  readonly refusals: readonly ForeseenRefusal[];
  /** Whether the object is refused only because `force_update` replaces it, and a patch would pass. */
  readonly passesAsPatch: boolean;
  /** Whether a hook or a provisioner seems to delete the old object, so that Helm creates it anew. */
  readonly mayBeDeletedFirst: boolean;
}
