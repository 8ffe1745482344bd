import type { DisclosureContext } from '../disclosure/values/inputs';
import type { Clusters } from './cluster/clusters';
import type { ChartFinder } from './load/finder';
import type { ChartOptions } from './options';
import type { Helm } from './render/helm';

/** What the releases of one plan share. */
export interface ChartContext {
  readonly helm: Helm;
  readonly finder: ChartFinder;
  readonly clusters: Clusters | undefined;
  readonly options: ChartOptions;
  readonly disclosure: DisclosureContext;
  /** Runs one release's renders, and limits how many releases render at once. */
  readonly withRenderSlot: <Result>(work: () => Promise<Result>) => Promise<Result>;
}
