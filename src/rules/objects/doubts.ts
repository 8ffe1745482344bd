import type { MissingInput } from '../../chart/chart-analysis';
import { say, type Shown } from '../../disclosure/shown';

const DOUBTS: Readonly<Record<MissingInput, Shown | undefined>> = {
  'unknown-values': say`a value that is known only after the apply may change that`,
  'write-only-values': say`a set_wo value, which is not in the plan, may change that`,
  'resent-values': say`set_wo may send an old value again, which would change that; only the source has its names`,
  lookup: say`the chart's lookups, which only the cluster can answer, may change that`,
  capabilities: say`the cluster's version and APIs may make the chart render differently`,
  postrender: say`its postrender command, which tfhelm does not run, may change that`,
  // The old chart raises no doubt: a difference between two renders of one local chart comes from the values.
  'old-chart': undefined,
};

/** Why a finding about a render that lacked these inputs is only a warning. Empty if they do not matter. */
export function doubtsFrom(missing: readonly MissingInput[]): Shown[] {
  return missing.flatMap(input => DOUBTS[input] ?? []);
}
