import { createIgnoreFilter } from '../../config/apply';
import type { Config } from '../../config/config';
import { say, type Shown } from '../../disclosure/shown';
import type { InputFailure, Run, Unit } from '../../output/run';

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
  const failedRules = units.flatMap(({ label, report }) =>
    (report.failedRules ?? []).map(rule => failureOf(label, say`the rule ${rule} failed with an internal error`)),
  );
  const failures = [...inputFailures, ...failedRules];
  return {
    units,
    inputFailures: [...failures, ...(config.strict ? units.flatMap(strictFailure) : [])],
    // An entry that seems unused may be for what could not be checked.
    staleIgnores: filter.staleIgnores().filter(({ state }) => state !== 'unused' || failures.length === 0),
    failOn: config.failOn ?? 'error',
  };
}

function strictFailure({ label, report: { notChecked } }: Unit): InputFailure[] {
  const message = say`${notChecked.length} ${notChecked.length === 1 ? say`item` : say`items`} could not be checked, which strict mode does not allow`;
  return notChecked.length > 0 ? [failureOf(label, message)] : [];
}

function failureOf(unit: Shown | undefined, message: Shown): InputFailure {
  return { unit, message: unit === undefined ? message : say`${unit}: ${message}` };
}
