import type { Analysis } from '../analysis/analysis';
import { InputError, isStackOverflow } from '../base/errors';
import type { NotChecked } from '../base/not-checked';
import { say, word, type Shown } from '../disclosure/shown';
import type { RuleInput } from './meta';
import type { Rule, RuleResult } from './rule';

export interface RuleResults {
  readonly results: { readonly rule: Shown; readonly result: RuleResult }[];
  readonly notChecked: NotChecked<Shown>[];
  /** The ids of the rules that threw. */
  readonly failedRules: Shown[];
}

/** Runs each rule that has its inputs. If a rule throws, its results so far are kept and the other rules still run. */
export function runRules(rules: readonly Rule[], analysis: Analysis, onError?: (error: unknown) => void): RuleResults {
  const ruleResults: RuleResults = { results: [], notChecked: [], failedRules: [] };
  const availableInputs = inputsOf(analysis);
  for (const rule of rules.filter(({ meta }) => meta.needs.every(input => availableInputs[input]))) {
    const id = word(rule.meta.id);
    try {
      for (const result of rule.check(analysis)) {
        if ('severity' in result) ruleResults.results.push({ rule: id, result });
        else ruleResults.notChecked.push(result);
      }
    } catch (error) {
      if (error instanceof InputError || isStackOverflow(error)) throw error;
      onError?.(error);
      ruleResults.failedRules.push(id);
      ruleResults.notChecked.push({
        subject: id,
        reason: say`the rule failed with an internal error`,
        remedy: say`report it with the stack frames that TFHELM_DEBUG=1 prints; until then, turn the rule off`,
      });
    }
  }
  return ruleResults;
}

function inputsOf({ plan, source, charts, upgrades }: Analysis): Record<RuleInput, boolean> {
  return {
    plan: !plan.standIn,
    source: source !== undefined,
    charts: charts !== undefined,
    objects: upgrades !== undefined,
  };
}
