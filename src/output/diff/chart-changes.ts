// What a new chart changes, as it may be printed.
import type { NotChecked } from '../../base/not-checked';
import type { Shown } from '../../disclosure/shown';
import type { ShownChange, ShownValue } from '../../disclosure/shown-change';

type ShownPath = ShownChange['path'];

/** A path at which the user's values keep a change in the new chart from taking effect. */
export interface ShownCollision {
  /** `ValueIssue` describes each kind. */
  readonly kind: 'pinned' | 'list' | 'text' | 'overridden' | 'orphaned';
  readonly path: ShownPath;
  /** The new default that does not take effect. */
  readonly default?: ShownValue;
  /** The default's items or lines that the user's value lacks. */
  readonly hidden?: readonly ShownValue[];
  /** Where an orphaned value has likely moved. */
  readonly successor?: ShownPath;
}

export interface ObjectChange {
  readonly action: 'added' | 'removed' | 'changed';
  readonly kind: Shown;
  readonly name: Shown;
  readonly namespace?: Shown;
  /** The template that renders the object. Present if its name is hidden. */
  readonly template?: Shown;
  readonly changes: readonly ShownChange[];
  /** Fields that change on every upgrade, so that no render knows their new value. */
  readonly regenerated: readonly ShownPath[];
}

/** How many changes of one kind are not listed, and how many objects they are in. */
interface OmittedCounts {
  readonly objects: number;
  readonly changes: number;
}

export interface RenderedDiff {
  readonly objects: readonly ObjectChange[];
  /** Changes that are counted and left out of `objects`. */
  readonly folded: { readonly crds: OmittedCounts; readonly versionLabels: OmittedCounts };
}

/** What the charts add to a release's diff. A field is absent if it could not be worked out. */
export interface ChartDiff {
  /** The changes from the old chart's defaults to the new chart's. */
  readonly upstream?: readonly ShownChange[];
  readonly collisions?: readonly ShownCollision[];
  readonly rendered?: RenderedDiff;
  readonly notChecked: readonly NotChecked<Shown>[];
}
