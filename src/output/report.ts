import type { ReleaseEffects } from '../analysis/summary/release-effects';
import type { ChartDiff } from './diff/chart-changes';
import type { Action } from '../terraform/plan/plan';
import type { Confidence, Severity } from '../rules/severity';
import type { Shown } from '../disclosure/shown';
import type { ShownChange } from '../disclosure/shown-change';
import type { NotChecked } from '../base/not-checked';

/** Lines and columns count from 1, and `endColumn` is exclusive. `file` is a POSIX path from the root module. */
export interface Location {
  readonly file: Shown;
  readonly line: number;
  readonly column: number;
  readonly endLine: number;
  readonly endColumn: number;
}

/** The line of source at a finding's location, split around the part to underline. */
export interface Excerpt {
  readonly before: Shown;
  readonly marked: Shown;
  readonly after: Shown;
}

export interface TraceHop {
  readonly address: Shown;
  readonly inferred: boolean;
  readonly location?: Location;
}

export interface Finding {
  readonly rule: Shown;
  readonly severity: Severity;
  readonly address: Shown;
  readonly object?: Shown;
  readonly message: Shown;
  readonly outcome?: { readonly kind: 'fails' | 'deletes'; readonly summary: Shown };
  readonly confidence: Confidence;
  readonly cause?: { readonly address: Shown; readonly message: Shown };
  readonly details: readonly Shown[];
  readonly fix?: Shown;
  readonly snippet?: Shown;
  /** `tfhelm fix` has an edit for it. */
  readonly fixable?: true;
  readonly trace: readonly TraceHop[];
  readonly suggestion?: { readonly from: Shown; readonly to: Shown };
  readonly location?: Location;
  readonly excerpt?: Excerpt;
}

/** A release's chart before or after the apply. A field is absent if it is unknown or not set. */
export interface ChartVersion {
  readonly chart?: Shown;
  readonly version?: Shown;
  /** Present only if the charts were loaded. */
  readonly appVersion?: Shown;
}

/** A release that the plan changes, moves or imports. */
export interface ReleaseRow {
  readonly address: Shown;
  readonly action: Action | 'move' | 'import';
  readonly before?: ChartVersion;
  readonly after?: ChartVersion;
  /** Absent when the values could not be compared. */
  readonly changedValues?: number;
  /** The first changed values, such as `replicas 2 -> 3`. In a large plan, only releases with `effects` have it. */
  readonly valueSummary?: readonly Shown[];
  /** Present when the release's old and new objects are known. */
  readonly effects?: ReleaseEffects;
  /** Present when the analysis was asked for `diffs`. */
  readonly changes?: readonly ShownChange[];
  /** Present with `diffs`, if there is a chart or the plan has a `manifest`. */
  readonly chartDiff?: ChartDiff;
}

/** With more changing releases than this, those that only change values share a table. */
export const MAX_RELEASES_WITHOUT_TABLE = 10;

/** What `analyze()` gives for one plan. Findings are sorted worst first, with those of one cause together. */
export interface Report {
  readonly formatVersion: 1;
  readonly findings: readonly Finding[];
  readonly releases: readonly ReleaseRow[];
  /** Every release in the plan, changing or not. */
  readonly releaseCount: number;
  readonly notChecked: readonly NotChecked<Shown>[];
  /** The inputs that the run examined. */
  readonly examined: readonly ('plan' | 'source' | 'charts' | 'cluster')[];
  /** The ids of rules that ended in an internal error. Each is also under `notChecked`. */
  readonly failedRules?: readonly Shown[];
}
