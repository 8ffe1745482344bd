import type { IgnoredFinding, StaleIgnore } from '../config/apply';
import { reaches, type Threshold } from '../config/config';
import { errorText } from '../disclosure/outside-plan';
import type { Shown } from '../disclosure/shown';
import type { Finding, Report } from './report';

/** Where a plan's root module lies. Paths have forward slashes. */
export interface ModuleLocation {
  /** The folder as the user gave it, so that a terminal can open the files. */
  readonly folder: Shown;
  readonly folderInRepository: Shown;
  /** The file to point at when a finding has no location, relative to the top of the repository. */
  readonly fallbackFile: Shown;
}

/** One plan's results, with the configuration applied. */
export interface Unit {
  /** Absent when the run is of one plan file. */
  readonly label?: Shown;
  readonly moduleLocation: ModuleLocation;
  readonly report: Report;
  readonly ignored: readonly IgnoredFinding[];
}

/** Why a plan, or the whole run, could not be checked. */
export interface InputFailure {
  readonly unit?: Shown;
  readonly message: Shown;
}

/** A thrown error as an item for `inputFailures`. The message of an unexpected error is withheld. */
export function inputFailureOf(error: unknown): InputFailure {
  return { message: errorText(error) };
}

/** The result of one `check`. Each format is a function of it. */
export interface Run {
  readonly units: readonly Unit[];
  readonly inputFailures: readonly InputFailure[];
  readonly staleIgnores: readonly StaleIgnore[];
  readonly failOn: Threshold;
}

/** The counts of a whole run. */
export interface RunTotals {
  /** These stand for the exit codes 0, 1 and 2, in that order. */
  readonly status: 'passed' | 'blocked' | 'incomplete';
  readonly errors: number;
  readonly warnings: number;
  readonly notes: number;
  /** The findings that reach `failOn`. */
  readonly blocking: number;
  /** The findings that `fix` has an edit for. */
  readonly fixable: number;
  readonly ignored: number;
  readonly notChecked: number;
  readonly releases: number;
  readonly changingReleases: number;
  /** The inputs that were examined for every plan that has a release. */
  readonly examined: Report['examined'];
}

export function totalsOf(run: Run): RunTotals {
  const findings = allFindings(run);
  const count = (test: (finding: Finding) => unknown): number => findings.filter(test).length;
  const sum = (countIn: (unit: Unit) => number): number => run.units.reduce((total, unit) => total + countIn(unit), 0);
  const blocking = count(({ severity }) => reaches(severity, run.failOn));
  return {
    status: run.inputFailures.length > 0 ? 'incomplete' : blocking > 0 ? 'blocked' : 'passed',
    errors: count(({ severity }) => severity === 'error'),
    warnings: count(({ severity }) => severity === 'warning'),
    notes: count(({ severity }) => severity === 'note'),
    blocking,
    fixable: count(({ fixable }) => fixable),
    ignored: sum(({ ignored }) => ignored.length),
    notChecked: sum(({ report }) => report.notChecked.length),
    releases: sum(({ report }) => report.releaseCount),
    changingReleases: sum(({ report }) => report.releases.length),
    examined: examinedIn(run),
  };
}

export function allFindings({ units }: Run): Finding[] {
  return units.flatMap(({ report }) => report.findings);
}

/** The source of a plan without releases is never read, and that must not count against the other plans. */
function examinedIn({ units }: Run): Report['examined'] {
  const withReleases = units.filter(({ report }) => report.releaseCount > 0);
  const reports = (withReleases.length > 0 ? withReleases : units).map(({ report }) => report);
  return reports[0]?.examined.filter(input => reports.every(({ examined }) => examined.includes(input))) ?? [];
}
