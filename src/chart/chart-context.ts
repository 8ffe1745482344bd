import type { DisclosureContext } from '../disclosure/values/inputs';
import type { Release, Side } from '../helm/release';
import { runsHooks } from './applied';
import type { Clusters } from './cluster/clusters';
import type { ReleaseCluster } from './cluster/api-server';
import type { ChartFinder } from './load/finder';
import type { ChartOptions } from './options';
import { capabilitiesOf } from './render/capabilities';
import type { Helm } from './render/helm';
import { Renderer } from './render/render';
import type { RevisionContext } from './revisions/revision-context';
import { releaseNameOf } from './revisions/render-inputs';

/** What the releases of one plan share. */
export interface ChartContext {
  readonly helm: Helm;
  readonly finder: ChartFinder;
  readonly clusters: Clusters | undefined;
  readonly options: ChartOptions;
  readonly disclosure: DisclosureContext;
  /** Runs one release's renders, once few enough others are rendering. */
  readonly withRenderSlot: <Result>(work: () => Promise<Result>) => Promise<Result>;
}

/** The two sides share their renders unless the release's name, namespace or `disable_webhooks` changes. */
export function revisionContexts(
  { helm, options, disclosure }: ChartContext,
  release: Release,
  cluster: ReleaseCluster | undefined,
): Record<Side, RevisionContext> {
  const { gate } = disclosure;
  const capabilities = capabilitiesOf(options, cluster?.discovery);
  const contexts = (['before', 'after'] as const).flatMap((side): RevisionContext | [] => {
    const state = release[side];
    if (!state) return [];
    const renderer = new Renderer(helm, options, releaseNameOf(release, state, gate), runsHooks(release, side));
    return { release, renderer, capabilities, cluster, options, disclosure, gate };
  });
  const [before, after = before] = contexts;
  if (!before || !after) throw new Error('a release has at least one side');
  const isSame =
    JSON.stringify(before.renderer.release) === JSON.stringify(after.renderer.release) &&
    runsHooks(release, 'before') === runsHooks(release, 'after');
  return { before, after: isSame ? before : after };
}
