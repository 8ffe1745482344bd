import type { Severity } from './severity';

/** `objects` are a release's Kubernetes objects, from its chart or from the plan's `manifest`. */
export type RuleInput = 'plan' | 'source' | 'charts' | 'objects';

/** Words with hyphens between them. Since it is not a plain `string`, `word` lets it be shown. */
export type RuleId = `${string}-${string}`;

export interface RuleMeta {
  /** Also the name of the rule's file, test and page. */
  readonly id: RuleId;
  /** One line for `tfhelm explain`. */
  readonly summary: string;
  /** The severities that the rule gives unless the configuration sets one, worst first. */
  readonly severities: readonly Severity[];
  /** The rule is skipped unless the run has all of these. */
  readonly needs: readonly RuleInput[];
  /** The rule runs without these, but its silence then says little. */
  readonly findsMoreWith?: readonly RuleInput[];
  /** The rule's results can have `edits`, so `tfhelm fix` runs it. */
  readonly fixable?: boolean;
  /** The Markdown that `tfhelm explain` prints. */
  readonly page: string;
}
