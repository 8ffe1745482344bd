import { DEFAULT_CONFIG, type Config } from '../config/config';
import { userText } from '../disclosure/outside-plan';
import type { Run } from '../output/run';
import type { PlanInput } from '../terraform/plan/parse';
import { analyze } from './analyze';
import { runOf, type Reports } from './check/run';
import { forEachPlan, type ManyPlansOptions, type PlanUnit } from './input/each-plan';
import { toLoadedPlan, type LoadedPlan } from './input/loaded-plan';
import { moduleLocationOf } from './input/module-location';
import type { AnalyzeOptions } from './options';
import { sourceFolder } from './prepare/from-plan';

export interface CheckOptions extends ManyPlansOptions, Omit<AnalyzeOptions, 'skipRules'> {
  /** From `loadConfig()`. Default: none. */
  readonly config?: Config | undefined;
  /** The folder that is taken for the top of the repository if there is no `.git`. */
  readonly workspace?: string | undefined;
  /** A configuration file to which an ignore is added for each finding, provided that every plan could be checked. */
  readonly writeIgnores?: string | undefined;
}

export interface CheckResult extends Run {
  /** How many JSON files in the folders were not plans. */
  readonly passedOver?: number;
  /** How many ignores were written. Absent if the file was left alone. */
  readonly addedIgnores?: number;
}

/** Checks files and folders of plans under a configuration. A plan that cannot be checked does not stop the others. */
export async function check(paths: readonly string[], options: CheckOptions = {}): Promise<CheckResult> {
  const { passedOver, ...reports } = await forEachPlan(paths, options, unit => reportOn(unit, options));
  return { ...(await applyConfig(reports, options)), passedOver };
}

/**
 * Like `check()`, for one plan in memory. `unit` is the plan's label, which an ignore's `unit` is matched against.
 * @throws InputError as `analyze()` does.
 */
export async function checkPlan(
  input: PlanInput | LoadedPlan,
  options: CheckOptions & { readonly unit?: string | undefined } = {},
): Promise<CheckResult> {
  const plan = toLoadedPlan(input);
  const unit: PlanUnit = {
    plan,
    path: plan.saved?.path ?? '-',
    label: options.unit === undefined ? undefined : userText(options.unit),
    source: sourceFolder(plan, options) ?? false,
  };
  return applyConfig({ results: [await reportOn(unit, options)], inputFailures: [] }, options);
}

async function reportOn(
  { plan, path, label, source }: PlanUnit,
  { config: { rules } = DEFAULT_CONFIG, workspace = '.', ...options }: CheckOptions,
): Promise<Reports['results'][number]> {
  const skipRules = Object.keys(rules).filter(id => rules[id] === 'off');
  const report = await analyze(plan, { ...options, source, skipRules });
  return { label, report, moduleLocation: moduleLocationOf(path, source || undefined, workspace) };
}

async function applyConfig(
  reports: Reports,
  { config = DEFAULT_CONFIG, writeIgnores }: CheckOptions,
): Promise<CheckResult> {
  if (writeIgnores === undefined || reports.inputFailures.length > 0) return runOf(reports, config);
  const ignores = (await import('./check/write-ignores')).recordIgnores(reports, writeIgnores, config);
  return { ...runOf(reports, { ...config, ignores }), addedIgnores: ignores.length - config.ignores.length };
}
