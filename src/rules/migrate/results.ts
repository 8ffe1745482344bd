// The kinds of result that `migrate` tells apart: rewrites, questions for a person, and remarks on the first plan.
import page from '../../../docs/migrate.md';
import { say, type Shown } from '../../disclosure/shown';
import type { Edit } from '../../hcl/edit/edit';
import type { Range } from '../../hcl/syntax';
import type { ModuleInstance } from '../../terraform/eval/modules';
import { toAddress } from '../../terraform/plan/address';
import type { RuleId, RuleMeta } from '../meta';
import type { RuleResult } from '../rule';

export function migrationMeta(id: RuleId, summary: string): RuleMeta {
  return { id, summary, severities: ['error', 'warning', 'note'], needs: ['source'], fixable: true, page };
}

/** Rewrites something that provider 3 refuses. The edits are held back while there is a question at `range`. */
export function requiredRewrite(module: ModuleInstance, edits: readonly Edit[], range?: Range): RuleResult {
  return { ...remark(module, range, say`This is written for provider 2.`), severity: 'error', edits };
}

/** Rewrites something that provider 3 accepts, but with another outcome. */
export function preservingRewrite(module: ModuleInstance, edits: readonly Edit[], range?: Range): RuleResult {
  return { ...requiredRewrite(module, edits, range), severity: 'warning' };
}

export function question(module: ModuleInstance, range: Range | undefined, message: Shown, fix: Shown): RuleResult {
  return { ...remark(module, range, message), severity: 'error', fix };
}

export function remark({ address }: ModuleInstance, range: Range | undefined, message: Shown): RuleResult {
  return { severity: 'note', address: toAddress(address || 'provider.helm'), message, ...(range && { range }) };
}
