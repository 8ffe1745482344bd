export { InputError } from './base/errors';
export { analyze } from './commands/analyze';
export { apply } from './commands/apply';
export { check, checkPlan } from './commands/check';
export { diff, diffPlans } from './commands/diff';
export { EngineError } from './commands/engine/errors';
export { explain, listRules } from './commands/explain';
export { fix, fixPlans } from './commands/fix';
export { formatReport } from './commands/format';
export { readPlan } from './commands/input/read-plan';
export { lint } from './commands/lint';
export { migrate } from './commands/migrate';
export { plan } from './commands/plan';
export { redact } from './commands/redact';
export { values } from './commands/values';
export { THRESHOLDS } from './config/config';
export { CONFIG_NAME, findConfig, loadConfig } from './config/file';
export { formatTaskResult } from './output/ci/run-task';
export { DIFF_FORMATS, formatDiff } from './output/diff/format-diff';
export { FORMATS } from './output/formats';
export { printable, printableLog } from './output/printable';
export { inputFailureOf, totalsOf } from './output/run';
export { formatValues, VALUES_FORMATS } from './output/values';

export type {
  ImageChange,
  ObjectCounts,
  ObjectName,
  ObjectNote,
  ReleaseEffects,
  Restart,
} from './analysis/summary/release-effects';
export type { NotChecked } from './base/not-checked';
export type { ChartOptions } from './chart/options';
export type { ApplyOptions } from './commands/apply';
export type { CheckOptions, CheckResult } from './commands/check';
export type { DiffOptions } from './commands/diff';
export type { FixOptions, FixResult } from './commands/fix';
export type { FormatReportOptions } from './commands/format';
export type { LoadedPlan } from './commands/input/loaded-plan';
export type { AnalyzeOptions, ReadOptions, SourceOptions } from './commands/options';
export type { LintOptions, LintResult } from './commands/lint';
export type { MigrateOptions, MigrateResult, MigrationQuestion } from './commands/migrate';
export type { PlanOptions, PlanResult } from './commands/plan';
export type { ShownValues, ValuesOptions } from './commands/values';
export type { Config } from './config/config';
export type { Shown } from './disclosure/shown';
export type { ShownChange, ShownValue } from './disclosure/shown-change';
export type { TaskOutcome, TaskResult } from './output/ci/run-task';
export type { RunVerdict } from './output/content/verdict';
export type { FormatDiffOptions } from './output/diff/format-diff';
export type { DiffReport, ReleaseDiff } from './output/diff/diff-report';
export type { ChartVersion, Excerpt, Finding, Location, ReleaseRow, Report, TraceHop } from './output/report';
export type { InputFailure, Run, RunTotals } from './output/run';
export type { Confidence, Severity } from './rules/severity';
export type { PlanInput } from './terraform/plan/parse';
