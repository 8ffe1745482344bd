import { createIgnoreFilter } from '../../config/apply';
import type { Config } from '../../config/config';
import { say, type Shown } from '../../disclosure/shown';
import type { InputFailure, Run, Unit } from '../../output/run';
import { RULES } from '../../rules/all';

/** The plans' reports before any configuration is applied. */
export interface Reports {
  readonly results: readonly Omit<Unit, 'ignored'>[];
  readonly inputFailures: readonly InputFailure[];
}

/** Applies the configuration: its severities, its ignores and its threshold. */
export function runOf({ results, inputFailures }: Reports, config: Config): Run {
  const filter = createIgnoreFilter(config);
  const units = results.map(unit => {
    const { kept, ignored } = filter.apply(unit.report.findings, unit.label);
    return { ...unit, report: { ...unit.report, findings: kept }, ignored };
  });
  const ruleFailures = units.flatMap(({ label, report }) =>
    (report.failedRules ?? []).map(rule => failureOf(label, say`the rule ${rule} failed with an internal error`)),
  );
  const failures = [...inputFailures, ...ruleFailures];
  // An entry that seems unused may be for what could not be checked, or for a rule that lacked the charts.
  const hasRunInFull = (rule: string): boolean =>
    failures.length === 0 && (!needsCharts(rule) || units.every(({ report }) => report.examined.includes('charts')));
  return {
    units,
    inputFailures: [...failures, ...(config.strict ? units.flatMap(strictFailure) : [])],
    staleIgnores: filter.staleIgnores().filter(({ state, rule }) => state !== 'unused' || hasRunInFull(rule)),
    failOn: config.failOn ?? 'error',
  };
}

function needsCharts(rule: string): boolean {
  const { needs = [], findsMoreWith = [] } = RULES.find(({ meta }) => meta.id === rule)?.meta ?? {};
  return [...needs, ...findsMoreWith].some(input => input === 'charts' || input === 'objects');
}

function strictFailure({ label, report: { notChecked } }: Unit): InputFailure[] {
  const message = say`${notChecked.length} ${notChecked.length === 1 ? say`item` : say`items`} could not be checked, which strict mode does not allow`;
  return notChecked.length > 0 ? [failureOf(label, message)] : [];
}

function failureOf(unit: Shown | undefined, message: Shown): InputFailure {
  return { unit, message: unit === undefined ? message : say`${unit}: ${message}` };
}
