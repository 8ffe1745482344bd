import type { Severity } from '../rules/severity';

export const SEVERITIES = ['error', 'warning', 'note'] as const satisfies readonly Severity[];
export const THRESHOLDS = [...SEVERITIES, 'never'] as const;
export type Threshold = (typeof THRESHOLDS)[number];

export interface Ignore {
  readonly rule: string;
  readonly address: string;
  readonly object?: string;
  readonly unit?: string;
  /** The worst severity that the entry covers. */
  readonly severity?: Severity;
  readonly reason: string;
  /** The last day on which the entry holds, in UTC, as YYYY-MM-DD. */
  readonly until?: string;
  /** The entry's file and line, such as `.tfhelm.yaml:12`. */
  readonly place: string;
}

export interface Config {
  /** Absent unless it is set, since `lint` has another default. */
  readonly failOn?: Threshold | undefined;
  /** Anything that is not checked gives exit 2. */
  readonly strict: boolean;
  readonly rules: Readonly<Partial<Record<string, Severity | 'off'>>>;
  readonly ignores: readonly Ignore[];
}

export const DEFAULT_CONFIG: Config = { strict: false, rules: {}, ignores: [] };

/** Whether a severity is at or above a threshold. */
export function reaches(severity: Severity, threshold: Threshold): boolean {
  return threshold !== 'never' && SEVERITIES.indexOf(severity) <= SEVERITIES.indexOf(threshold);
}

/** Today's date in UTC, as YYYY-MM-DD. */
export function today(): string {
  return new Date().toISOString().slice(0, 'YYYY-MM-DD'.length);
}
