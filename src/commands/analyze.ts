import type { Analysis } from '../analysis/analysis';
import { objectsNotChecked } from '../analysis/upgrade/not-checked';
import { InputError, isStackOverflow, TOO_DEEP } from '../base/errors';
import { assertNoSecrets } from '../disclosure/output-scan';
import type { Report } from '../output/report';
import { RULES } from '../rules/all';
import { runRules } from '../rules/run';
import type { PlanInput } from '../terraform/plan/parse';
import { toLoadedPlan, type LoadedPlan } from './input/loaded-plan';
import type { AnalyzeOptions } from './options';
import { prepare } from './prepare/from-plan';
import { findingOf, sortFindings } from './report/findings';
import { notCheckedOf } from './report/not-checked';
import { releaseRows } from './report/rows';

/**
 * Checks a plan against every rule. Nothing in the report holds a secret.
 * @throws InputError when the input is not a usable plan, or the source folder cannot be read.
 */
export async function analyze(plan: PlanInput | LoadedPlan, options: AnalyzeOptions = {}): Promise<Report> {
  const analysis = await prepare(toLoadedPlan(plan), { ...options, showSensitive: false });
  try {
    const rules = RULES.filter(({ meta }) => !options.skipRules?.includes(meta.id));
    const { results, notChecked, failedRules } = runRules(rules, analysis, options.onInternalError);
    const rows = await releaseRows(analysis, options.diffs);
    const report: Report = {
      formatVersion: 1,
      findings: sortFindings(results.map(({ rule, result }) => findingOf(rule, result, analysis))),
      releases: rows,
      releaseCount: analysis.releases.filter(({ resource }) => !resource.deposed).length,
      notChecked: notCheckedOf(analysis, [...objectsNotChecked(analysis), ...notChecked]),
      examined: examinedInputs(analysis, options),
      ...(failedRules.length > 0 && { failedRules }),
    };
    assertNoSecrets(report, analysis);
    return report;
  } catch (error) {
    throw isStackOverflow(error) ? new InputError(TOO_DEEP) : error;
  }
}

function examinedInputs({ source }: Analysis, { charts }: AnalyzeOptions): Report['examined'] {
  const givenInputs = { plan: true, source, charts, cluster: charts?.cluster };
  return (['plan', 'source', 'charts', 'cluster'] as const).filter(input => givenInputs[input]);
}
