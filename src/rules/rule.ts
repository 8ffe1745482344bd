import type { Analysis } from '../analysis/analysis';
import type { Path } from '../base/json';
import type { NotChecked } from '../base/not-checked';
import type { Shown } from '../disclosure/shown';
import type { Edit } from '../hcl/edit/edit';
import type { Range } from '../hcl/syntax';
import type { TraceStep } from '../terraform/eval/provenance/origin';
import type { RuleMeta } from './meta';
import type { Confidence, Severity } from './severity';
import type { Address } from '../terraform/plan/address';
import type { Code } from '../disclosure/source/excerpt';

/** What a rule finds. Addresses and references pass the gate on their way into the report. */
export interface RuleResult {
  readonly severity: Severity;
  readonly address: Address;
  /** The Kubernetes object that the finding is about, as `Kind/name`. An ignore can name it. */
  readonly object?: Shown;
  /** One line that can stand alone, naming the address. */
  readonly message: Shown;
  /** What the apply does to the release, for its line in the report: `StatefulSet db: serviceName cannot change`. */
  readonly outcome?: { readonly kind: 'fails' | 'deletes'; readonly summary: Shown };
  /** `certain` unless given. */
  readonly confidence?: Confidence;
  /** Findings with the same cause are shown together under it. */
  readonly cause?: { readonly address: Address; readonly message: Shown };
  /** The reasons, a clause each. */
  readonly details?: readonly Shown[];
  readonly fix?: Shown;
  /** HCL, YAML or a command to paste. Never wrapped. */
  readonly snippet?: Shown;
  /** The changes to the source with which `tfhelm fix` resolves the finding. */
  readonly edits?: readonly Edit[];
  /** The places that `edits` does not cover. `tfhelm fix` lists them for a person to change. */
  readonly unfixed?: readonly { readonly range: Range | undefined; readonly fix: Shown }[];
  /** The chain of references from the cause to this address. */
  readonly trace?: readonly TraceStep[];
  readonly suggestion?: { readonly from: Code; readonly to: Code };
  /** The text to edit. Without it, the finding points at `argument`, or else at the block. */
  readonly range?: Range;
  readonly argument?: Path;
}

export interface Rule {
  readonly meta: RuleMeta;
  check(analysis: Analysis): Iterable<RuleResult | NotChecked<Shown>>;
}
