import type { Shown } from '../../disclosure/shown';

export interface ObjectName {
  readonly kind: Shown;
  readonly name: Shown;
  readonly namespace?: Shown;
}

/** A workload whose pods are replaced, or a Service whose pods `recreate_pods` deletes. */
export interface Restart extends ObjectName {
  /** `labels` and `annotations` mean that nothing else changes, as with a version label or a checksum. */
  readonly cause: 'spec' | 'labels' | 'annotations' | 'reinstall' | 'recreate_pods';
  /** `manual` pods stay until someone deletes them or resumes the rollout. `next-run` is for a CronJob. */
  readonly when: 'now' | 'manual' | 'next-run';
  /** Set if an operator decides whether to restart, or if the render lacked an input of the pod template. */
  readonly likely?: true;
}

export interface ImageChange {
  /** Absent for an image that is new to the release. */
  readonly before?: Shown;
  readonly after: Shown;
}

/** What one object newly allows or exposes. */
export interface ObjectNote extends ObjectName {
  /** The words that follow the object's name, such as `gains get on secrets`. */
  readonly change: Shown;
  /** The whole lists of a new permission, which `change` shortens. */
  readonly verbs?: readonly Shown[];
  readonly resources?: readonly Shown[];
}

export interface ObjectCounts {
  readonly added: number;
  readonly changed: number;
  readonly deleted: number;
  /** The objects that leave the release, but stay in the cluster. */
  readonly kept: number;
  readonly hooks: number;
}

/** What the apply does to a release's objects, safe to print. `access` and `exposure` have the riskiest first. */
export interface ReleaseEffects {
  readonly deletes: readonly ObjectName[];
  readonly restarts: readonly Restart[];
  readonly images: readonly ImageChange[];
  readonly access: readonly ObjectNote[];
  readonly exposure: readonly ObjectNote[];
  readonly objects: ObjectCounts;
  /** A render lacked an input, such as an unknown value, so the real apply may do more or less. */
  readonly approximate?: true;
}
