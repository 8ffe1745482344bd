import type { NotChecked } from '../base/not-checked';
import type { ChartAnalysis } from '../chart/chart-analysis';
import type { Release } from '../helm/release';
import type { Plan } from '../terraform/plan/plan';
import type { Gate } from '../disclosure/gate';
import type { Shown } from '../disclosure/shown';
import type { Source } from '../terraform/config/source';
import type { Evaluator } from '../terraform/eval/evaluator';
import type { TakenObject } from './upgrade/cluster/taken-objects';
import type { ReleaseForecast } from './upgrade/forecast';
import type { ReleaseUpgrade } from './upgrade/upgrade';

/** All that a rule may look at. */
export interface Analysis {
  readonly plan: Plan;
  readonly source: Source | undefined;
  readonly evaluator: Evaluator;
  readonly releases: readonly Release[];
  readonly gate: Gate;
  /** Present when charts were asked for: one for each release that the plan installs or upgrades. */
  readonly charts?: ReadonlyMap<Release, ChartAnalysis>;
  /** What the apply does to each release whose objects are known, from a chart, the cluster or `manifest`. */
  readonly upgrades?: ReadonlyMap<Release, ReleaseUpgrade>;
  /** Present with `upgrades`: one for each release that the apply installs, upgrades or uninstalls. */
  readonly forecasts?: readonly ReleaseForecast[];
  /** Present with the cluster: what other providers' resources create although a release has it. */
  readonly takenObjects?: readonly (TakenObject | NotChecked<Shown>)[] | undefined;
}

export function upgradesOf({ upgrades }: Analysis): ReleaseUpgrade[] {
  return [...(upgrades?.values() ?? [])];
}
