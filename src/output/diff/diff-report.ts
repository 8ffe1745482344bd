import type { Shown } from '../../disclosure/shown';
import type { ShownChange } from '../../disclosure/shown-change';
import type { ChartDiff } from './chart-changes';
import type { ReleaseRow } from '../report';
import type { InputFailure } from '../run';

/**
 * One release in `tfhelm diff`. It has the fields of `ChartDiff` if charts were loaded or the plan has its manifest.
 */
export interface ReleaseDiff extends Omit<ReleaseRow, 'chartDiff'>, Partial<ChartDiff> {
  /** With many plans, the label of the plan that holds the release. */
  readonly unit?: Shown;
  readonly changes: readonly ShownChange[];
  /** Why the values could not be compared. Then `changes` is empty and means nothing. */
  readonly refusals: readonly Shown[];
  readonly notes: readonly Shown[];
}

/** What `tfhelm diff` gives. */
export interface DiffReport {
  readonly formatVersion: 1;
  readonly releases: readonly ReleaseDiff[];
  /** With many plans, those that could not be read. */
  readonly errors?: readonly InputFailure[];
}
