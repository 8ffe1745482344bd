import { cached } from '../../base/collections';
import type { Gate } from '../../disclosure/gate';
import { say } from '../../disclosure/shown';
import type { DisclosureContext } from '../../disclosure/values/inputs';
import type { Release, ReleaseState, Side } from '../../helm/release';
import { runsHooks } from '../applied';
import type { ChartContext } from '../chart-context';
import type { ReleaseCluster } from '../cluster/api-server';
import { isSecretArgument } from '../load/finder';
import { NotCheckedError } from '../not-checked';
import type { ChartOptions } from '../options';
import { capabilitiesOf, type Capabilities } from '../render/capabilities';
import type { ReleaseName } from '../render/lookup-api';
import { Renderer } from '../render/render';
import { UNKNOWN_TEXT } from './render-inputs';

/** What the renders of one side of a release share. */
export interface RevisionContext {
  readonly release: Release;
  readonly renderer: Renderer;
  readonly capabilities: Capabilities;
  /** Present only with --cluster, and only if a cluster is proven to be the release's. */
  readonly cluster: ReleaseCluster | undefined;
  readonly options: ChartOptions;
  readonly disclosure: DisclosureContext;
  readonly gate: Gate;
}

/** The two sides share their renders, unless the release's name, namespace or `disable_webhooks` changes. */
export function revisionContexts(
  { helm, options, disclosure }: ChartContext,
  release: Release,
  cluster: ReleaseCluster | undefined,
): Record<Side, RevisionContext> {
  const { gate } = disclosure;
  const capabilities = capabilitiesOf(options, cluster?.discovery);
  const contexts = new Map<string, RevisionContext>();
  const contextOf = (side: Side): RevisionContext => {
    const [name, withHooks] = [releaseNameOf(release, release[side], gate), runsHooks(release, side)];
    return cached(contexts, JSON.stringify([name, withHooks]), () => {
      const renderer = new Renderer(helm, options, name, withHooks);
      return { release, renderer, capabilities, cluster, options, disclosure, gate };
    });
  };
  return {
    before: contextOf(release.before ? 'before' : 'after'),
    after: contextOf(release.after ? 'after' : 'before'),
  };
}

/** A name or a namespace that is unknown until the apply is taken to stay as it is. */
function releaseNameOf(release: Release, state: ReleaseState | undefined, gate: Gate): ReleaseName {
  const name = state?.name ?? release.before?.name;
  const namespace =
    state?.namespace ?? release.before?.namespace ?? (state?.isUnknown('namespace') ? UNKNOWN_TEXT : 'default');
  if (name === undefined) {
    throw new NotCheckedError(
      say`its chart was not rendered, since its name is known only after the apply`,
      say`apply what the name depends on first, with -target, and check the next plan`,
    );
  }
  if (isSecretArgument(release, gate, { name, namespace })) {
    throw new NotCheckedError(
      say`its chart was not rendered, since helm would show its sensitive name or namespace`,
      say`wrap them in nonsensitive()`,
    );
  }
  return { name, namespace };
}
