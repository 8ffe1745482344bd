import { resolve } from 'node:path';
import { cached, perObject, uniqueBy } from '../../base/collections';
import { InputError } from '../../base/errors';
import { say } from '../../disclosure/shown';
import { providerOf } from '../../helm/provider';
import { releasesOf, type Release, type ReleaseState } from '../../helm/release';
import { type Connection } from '../../kube/client/kubeconfig';
import type { Evaluator } from '../../terraform/eval/evaluator';
import { providerKeysOf } from '../../terraform/plan/providers';
import type { ChartOptions } from '../options';
import { catchNotChecked, NotCheckedError, type NotCheckedReason } from '../not-checked';
import { connectionKey, LocalKubeconfigs, targetOf } from './connections';
import { providerSettings, type ProviderSettings } from './provider-settings';
import { recordKindOf, type ReleaseHistory } from './records';
import { ApiServer, type ReleaseCluster } from './api-server';
import { serverUrl } from '../../kube/client/server-url';

/** What Helm's records say about whether a server is the one that the plan was made against. */
type ClusterEvidence = 'same' | 'other' | 'none';

interface ChosenCluster {
  readonly server: ApiServer;
  readonly driver: string;
}

/** At most this many of a provider's releases are looked up to prove that a cluster is the provider's. */
const MAX_PROOF_RELEASES = 3;
/** Matches no provider's server. It is used to ask whether suggesting --kube-context could help. */
const UNRELATED_SERVER = '';

/** Finds each release's cluster. Until a cluster is proven to be the plan's, it is sent only the names of releases. */
export class Clusters {
  readonly #closing = new AbortController();
  readonly #servers = new Map<string, ApiServer>();
  readonly #choices = new Map<string | Release, Promise<ChosenCluster>>();
  readonly #root: string;
  readonly #localKubeconfigs: LocalKubeconfigs;

  constructor(
    private readonly evaluator: Evaluator,
    root: string | undefined,
    private readonly options: ChartOptions,
  ) {
    this.#root = resolve(root ?? '.');
    this.#localKubeconfigs = new LocalKubeconfigs(options.env, this.#root);
    if (options.signal?.aborted) this.close();
    options.signal?.addEventListener('abort', this.close, { signal: this.#closing.signal });
  }

  /**
   * @throws NotCheckedError if no cluster is proven to be the release's, or the release has changed since the plan.
   * @throws InputError if its cluster cannot be reached.
   */
  readonly of = perObject((release: Release) =>
    this.#readCluster(release).catch((error: unknown) => {
      if (!(error instanceof InputError) || providerKeysOf(this.evaluator.plan, 'helm').length < 2) throw error;
      throw new InputError(`for ${release.resource.type}.${release.resource.name}, ${error.message}`);
    }),
  );

  /** Ends every request, connection and exec plugin. */
  readonly close = (): void => this.#closing.abort();

  async #readCluster(release: Release): Promise<ReleaseCluster> {
    const key = this.evaluator.providerInstanceOf(release.resource);
    const { server, driver } = await cached(this.#choices, key ?? release, () => this.#chooseCluster(key, release));
    const notChecked: NotCheckedReason[] = [];
    const history = (state: ReleaseState | undefined): Promise<ReleaseHistory | undefined> =>
      catchNotChecked(() => server.history(driver, state), notChecked);
    const [discovery, oldHistory] = await Promise.all([server.discovery(), history(release.before ?? release.after)]);
    if (oldHistory && release.before) requirePlannedRevision(oldHistory, release.before);
    return {
      server,
      discovery,
      recordKind: recordKindOf(driver),
      ...oldHistory,
      underNewName: oldHistory && release.before && release.after ? await history(release.after) : oldHistory,
      notChecked,
    };
  }

  async #chooseCluster(key: string | undefined, release: Release): Promise<ChosenCluster> {
    const { plan } = this.evaluator;
    const { env, kubeContext } = this.options;
    const settingsOf = (providerKey: string): ProviderSettings =>
      providerSettings(this.evaluator, providerKey, providerOf(release.resource), { env, root: this.#root });
    const allSettings = providerKeysOf(plan, 'helm').map(settingsOf);
    const settings = key === undefined ? allSettings : [settingsOf(key)];
    const targets = settings.map(one => targetOf(one, this.#localKubeconfigs, env));
    const [ownTarget] = key === undefined ? [] : targets;
    const flagConnection =
      kubeContext === undefined ? undefined : this.#localKubeconfigs.contextNamed(kubeContext, allSettings);
    const otherServers = this.#otherProviders(key).map(other =>
      other === undefined ? undefined : targetOf(settingsOf(other), this.#localKubeconfigs, env).server,
    );
    const usesKubeContext =
      flagConnection &&
      ownTarget &&
      kubeContextApplies(serverUrl(flagConnection.cluster.server), ownTarget.server, otherServers);
    // The preferred connection is used unless Helm's records contradict it. Any other needs a record as proof.
    const preferredConnection = usesKubeContext ? flagConnection : ownTarget?.connection;
    const otherConnections = usesKubeContext
      ? []
      : [...targets.map(({ connection }) => connection), flagConnection, ...this.#localKubeconfigs.currentContexts()];
    const candidates = uniqueBy(
      [preferredConnection, ...otherConnections].filter(one => one !== undefined),
      connectionKey,
    );
    if (candidates.length === 0 && settings.every(({ isKnown }) => isKnown) && !targets.some(({ server }) => server)) {
      throw new InputError(
        'the cluster cannot be reached: no kubeconfig or context was found for the Helm provider. Set KUBE_CONFIG_PATH or KUBECONFIG',
      );
    }

    const installedStates = (key === undefined ? [release] : this.#releasesOf(key))
      .flatMap(({ before }) => (before?.metadata ? [before] : []))
      .slice(0, MAX_PROOF_RELEASES);
    let isRefuted = false;
    let failure: InputError | undefined;
    for (const connection of candidates) {
      for (const driver of new Set(settings.map(one => one.driver))) {
        const server = this.#server(connection);
        try {
          const evidence = await evidenceOn(server, driver, installedStates);
          if (evidence === 'same' || (evidence === 'none' && connection === preferredConnection)) {
            return { server, driver };
          }
          isRefuted ||= evidence === 'other';
        } catch (error) {
          if (connection === preferredConnection || !(error instanceof InputError)) throw error;
          failure ??= error;
        }
      }
    }
    if (failure && !isRefuted) throw failure;
    const mayUseKubeContext =
      kubeContext === undefined && !!ownTarget && kubeContextApplies(UNRELATED_SERVER, ownTarget.server, otherServers);
    throw unprovenClusterError({ isRefuted, isServerKnown: ownTarget?.server !== undefined, mayUseKubeContext });
  }

  #releasesOf(key: string): Release[] {
    const { plan } = this.evaluator;
    return releasesOf(plan).filter(({ resource }) => this.evaluator.providerInstanceOf(resource) === key);
  }

  /** The keys of the other providers whose releases stay in the configuration. `undefined` for an unknown provider. */
  #otherProviders(key: string | undefined): (string | undefined)[] {
    const { plan } = this.evaluator;
    const keys = releasesOf(plan).flatMap(({ resource, after }) =>
      after ? [this.evaluator.providerInstanceOf(resource)] : [],
    );
    return [...new Set(keys)].filter(other => other !== key);
  }

  #server(connection: Connection): ApiServer {
    return cached(
      this.#servers,
      connectionKey(connection),
      () => new ApiServer(connection, this.options, this.#closing.signal),
    );
  }
}

/** --kube-context applies to a sole provider, to one with its server, or to the only one whose server is unknown. */
function kubeContextApplies(
  contextServer: string | undefined,
  ownServer: string | undefined,
  otherServers: readonly (string | undefined)[],
): boolean {
  if (otherServers.length === 0 || (ownServer !== undefined && ownServer === contextServer)) return true;
  return ownServer === undefined && otherServers.every(other => other !== undefined && other !== contextServer);
}

function unprovenClusterError(
  facts: Record<'isRefuted' | 'isServerKnown' | 'mayUseKubeContext', boolean>,
): NotCheckedError {
  const { isRefuted, isServerKnown, mayUseKubeContext } = facts;
  const settingsRemedy = isServerKnown
    ? say`give KUBECONFIG a context for the provider's server`
    : say`give the provider a host, or a config_path and config_context, that the plan knows`;
  const remedy = mayUseKubeContext ? say`name the plan's cluster with --kube-context` : settingsRemedy;
  if (isRefuted) {
    return new NotCheckedError(
      say`the cluster does not have the release that the plan saw`,
      say`plan again, or ${remedy}`,
    );
  }
  return new NotCheckedError(
    isServerKnown
      ? say`its cluster was not asked: no local kubeconfig has the provider's server, and an exec plugin or a file that only the plan names is not used`
      : say`its cluster was not asked: the provider's settings do not tell which it is, and no installed release proves it`,
    remedy,
  );
}

/** Compares each release's `first_deployed` in the plan with Helm's record. Providers before 2.14 do not store it. */
async function evidenceOn(
  server: ApiServer,
  driver: string,
  installedStates: readonly ReleaseState[],
): Promise<ClusterEvidence> {
  const evidence = await Promise.all(
    installedStates.map(async (state): Promise<ClusterEvidence> => {
      const history = await catchNotChecked(() => server.history(driver, state));
      const firstDeployedInPlan = state.metadata?.['first_deployed'];
      if (!history || (history.latest && typeof firstDeployedInPlan !== 'number')) return 'none';
      return history.latest && history.latest.firstDeployed === firstDeployedInPlan ? 'same' : 'other';
    }),
  );
  if (evidence.includes('same')) return 'same';
  return evidence.length > 0 && !evidence.includes('none') ? 'other' : 'none';
}

function requirePlannedRevision({ latest }: ReleaseHistory, { metadata }: ReleaseState): void {
  if (!latest) throw new NotCheckedError(say`the cluster does not have this release`, say`plan again`);
  const revisionInPlan = metadata?.['revision'];
  if (typeof revisionInPlan === 'number' && latest.revision !== revisionInPlan) {
    throw new NotCheckedError(
      say`the cluster has revision ${latest.revision}, and the plan was made against revision ${revisionInPlan}`,
      say`plan again`,
    );
  }
}
