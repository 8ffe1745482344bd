import { resolve } from 'node:path';
import { cached, perObject, uniqueBy } from '../../base/collections';
import { InputError } from '../../base/errors';
import { say } from '../../disclosure/shown';
import { providerOf } from '../../helm/provider';
import { releasesOf, type Release, type ReleaseState } from '../../helm/release';
import { serverUrl, type Connection } from '../../kube/client/kubeconfig';
import type { Evaluator } from '../../terraform/eval/evaluator';
import { providerKeyOf, providerKeysOf } from '../../terraform/plan/providers';
import type { ChartOptions } from '../options';
import { attempt, NotCheckedError, type NotCheckedReason } from '../not-checked';
import { connectionKey, LocalKubeconfigs, targetOf } from './connections';
import { providerSettings, type ProviderSettings } from './provider-settings';
import { recordKindOf, type ReleaseHistory } from './records';
import { ApiServer, type ReleaseCluster } from './api-server';

/** What Helm's records say about whether a server is the one that the plan was made against. */
type ClusterEvidence = 'same' | 'other' | 'none';

interface ChosenCluster {
  readonly server: ApiServer;
  readonly driver: string;
}

/** At most this many of a provider's releases are looked up to prove that a cluster is the provider's. */
const MAX_PROOF_RELEASES = 3;

/** Finds each release's cluster. Until a cluster is proven to be the plan's, it is sent only the names of releases. */
export class Clusters {
  readonly #closing = new AbortController();
  readonly #servers = new Map<string, ApiServer>();
  readonly #choices = new Map<string | Release, Promise<ChosenCluster>>();
  readonly #root: string;
  readonly #local: LocalKubeconfigs;

  constructor(
    private readonly evaluator: Evaluator,
    root: string | undefined,
    private readonly options: ChartOptions,
  ) {
    this.#root = resolve(root ?? '.');
    this.#local = new LocalKubeconfigs(options.env, this.#root);
    if (options.signal?.aborted) this.close();
    options.signal?.addEventListener('abort', this.close, { signal: this.#closing.signal });
  }

  /**
   * @throws NotCheckedError if no cluster is proven to be the release's, or the release has changed since the plan.
   * @throws InputError if its cluster cannot be reached.
   */
  readonly of = perObject((release: Release) => this.#open(release));

  /** Ends every request, connection and exec plugin. */
  readonly close = (): void => this.#closing.abort();

  async #open(release: Release): Promise<ReleaseCluster> {
    const key = providerKeyOf(this.evaluator.plan, release.resource);
    const { server, driver } = await cached(this.#choices, key ?? release, () => this.#choose(key, release));
    const notChecked: NotCheckedReason[] = [];
    const history = (state: ReleaseState | undefined): Promise<ReleaseHistory | undefined> =>
      attempt(() => server.history(driver, state), notChecked);
    const [discovery, old] = await Promise.all([server.discovery(), history(release.before ?? release.after)]);
    if (old && release.before) requirePlannedRevision(old, release.before);
    return {
      server,
      discovery,
      recordKind: recordKindOf(driver),
      ...old,
      underNewName: old && release.before && release.after ? await history(release.after) : old,
      notChecked,
    };
  }

  async #choose(key: string | undefined, release: Release): Promise<ChosenCluster> {
    const { plan } = this.evaluator;
    const { env, kubeContext } = this.options;
    const settingsOf = (providerKey: string): ProviderSettings =>
      providerSettings(this.evaluator, providerKey, providerOf(release.resource), { env, root: this.#root });
    const allSettings = providerKeysOf(plan, 'helm').map(settingsOf);
    const settings = key === undefined ? allSettings : [settingsOf(key)];
    const targets = settings.map(one => targetOf(one, this.#local, env));
    const [own] = key === undefined ? [] : targets;
    const named = kubeContext === undefined ? undefined : this.#local.named(kubeContext, allSettings);
    const otherServers = this.#otherProviders(key).map(other =>
      other === undefined ? undefined : targetOf(settingsOf(other), this.#local, env).server,
    );
    const namedApplies = named && own && kubeContextApplies(serverUrl(named.cluster.server), own.server, otherServers);
    // `chosen` is used unless Helm's records contradict it. Any other connection needs a record that proves it right.
    const chosen = namedApplies ? named : own?.connection;
    const others = namedApplies
      ? []
      : [...targets.map(({ connection }) => connection), named, ...this.#local.currentContexts()];
    const candidates = uniqueBy(
      [chosen, ...others].filter(one => one !== undefined),
      connectionKey,
    );
    if (candidates.length === 0 && settings.every(({ isKnown }) => isKnown) && !targets.some(({ server }) => server)) {
      throw new InputError(
        'the cluster cannot be reached: no kubeconfig or context was found for the Helm provider. Set KUBE_CONFIG_PATH or KUBECONFIG',
      );
    }

    const installed = (key === undefined ? [release] : this.#releasesOf(key))
      .flatMap(({ before }) => (before?.metadata ? [before] : []))
      .slice(0, MAX_PROOF_RELEASES);
    let isRefuted = false;
    let failure: InputError | undefined;
    for (const connection of candidates) {
      for (const driver of new Set(settings.map(one => one.driver))) {
        const server = this.#server(connection);
        try {
          const evidence = await evidenceOn(server, driver, installed);
          if (evidence === 'same' || (evidence === 'none' && connection === chosen)) return { server, driver };
          isRefuted ||= evidence === 'other';
        } catch (error) {
          if (connection === chosen || !(error instanceof InputError)) throw error;
          failure ??= error;
        }
      }
    }
    if (failure && !isRefuted) throw failure;
    const canBeNamed = kubeContext === undefined && own && kubeContextApplies('', own.server, otherServers);
    throw unprovenClusterError(isRefuted, own?.server !== undefined, canBeNamed === true);
  }

  #releasesOf(key: string): Release[] {
    const { plan } = this.evaluator;
    return releasesOf(plan).filter(({ resource }) => providerKeyOf(plan, resource) === key);
  }

  /** The other providers whose releases stay in the configuration. */
  #otherProviders(key: string | undefined): (string | undefined)[] {
    const { plan } = this.evaluator;
    const keys = releasesOf(plan).flatMap(({ resource, after }) => (after ? [providerKeyOf(plan, resource)] : []));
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

/**
 * Whether --kube-context applies to a provider. The arguments are the servers of that context, of the provider and of
 * the other providers. It applies to the provider with the same server, or to the only one whose server is not known.
 */
function kubeContextApplies(
  named: string | undefined,
  own: string | undefined,
  others: readonly (string | undefined)[],
): boolean {
  if (others.length === 0 || (own !== undefined && own === named)) return true;
  return own === undefined && others.every(other => other !== undefined && other !== named);
}

function unprovenClusterError(isRefuted: boolean, isServerKnown: boolean, canBeNamed: boolean): NotCheckedError {
  const byServer = isServerKnown
    ? say`give KUBECONFIG a context for the provider's server`
    : say`give the provider a host, or a config_path and config_context, that the plan knows`;
  const remedy = canBeNamed ? say`name the plan's cluster with --kube-context` : byServer;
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
  installed: readonly ReleaseState[],
): Promise<ClusterEvidence> {
  const found = await Promise.all(
    installed.map(async (state): Promise<ClusterEvidence> => {
      const history = await attempt(() => server.history(driver, state));
      const planned = state.metadata?.['first_deployed'];
      if (!history || (history.latest && typeof planned !== 'number')) return 'none';
      return history.latest && history.latest.firstDeployed === planned ? 'same' : 'other';
    }),
  );
  if (found.includes('same')) return 'same';
  return found.length > 0 && !found.includes('none') ? 'other' : 'none';
}

function requirePlannedRevision({ latest }: ReleaseHistory, { metadata }: ReleaseState): void {
  if (!latest) throw new NotCheckedError(say`the cluster does not have this release`, say`plan again`);
  const planned = metadata?.['revision'];
  if (typeof planned === 'number' && latest.revision !== planned) {
    throw new NotCheckedError(
      say`the cluster has revision ${latest.revision}, and the plan was made against revision ${planned}`,
      say`plan again`,
    );
  }
}
