import { setMaxListeners } from 'node:events';
import { cached, once } from '../../base/collections';
import type { ReleaseState } from '../../helm/release';
import { KubeApi } from '../../kube/client/api';
import { discover, type Discovery } from '../../kube/client/discovery';
import type { Connection } from '../../kube/client/kubeconfig';
import type { ChartOptions } from '../options';
import type { NotCheckedReason } from '../not-checked';
import { isolatedEnvironment, type Invocation } from '../render/helm';
import { serveOnLoopback } from './loopback';
import { readHistory, type ReleaseHistory, type ReleaseRecord } from './records';

/**
 * A release's cluster, with Helm's records under the release's old name, or under its new name if the plan creates it.
 * If the records could not be read, `notChecked` says so.
 */
export interface ReleaseCluster extends ReleaseHistory {
  readonly server: ApiServer;
  readonly discovery: Discovery;
  /** Absent if Helm keeps its records outside the cluster. */
  readonly recordKind: ReleaseRecord['storedIn'] | undefined;
  /** The records under the name that the release has after the apply. `undefined` if they are not known. */
  readonly underNewName: ReleaseHistory | undefined;
  readonly notChecked: readonly NotCheckedReason[];
}

const DEFAULT_TIMEOUT_SECONDS = 30;

/** An API server, with the answers that all its releases share. */
export class ApiServer {
  readonly api: KubeApi;
  readonly #histories = new Map<string, Promise<ReleaseHistory>>();

  constructor(
    connection: Connection,
    private readonly options: ChartOptions,
    private readonly signal: AbortSignal,
  ) {
    const { env, timeoutSeconds = DEFAULT_TIMEOUT_SECONDS } = options;
    setMaxListeners(0, signal);
    this.api = new KubeApi(connection, { env, timeoutSeconds, signal });
  }

  readonly discovery = once(() => discover(this.api));

  /** `undefined` while the release's name or namespace is unknown. */
  async history(driver: string, state: ReleaseState | undefined): Promise<ReleaseHistory | undefined> {
    const { name, namespace } = state ?? {};
    if (name === undefined || namespace === undefined) return undefined;
    await this.discovery();
    const key = JSON.stringify([driver, namespace, name]);
    return cached(this.#histories, key, () => readHistory(this.api, driver, namespace, name));
  }

  /** Lets `lookup` read this cluster through tfhelm's connection, so that helm gets no credentials and cannot write. */
  readonly helmAccess = once(async (): Promise<Invocation> => {
    const relay = await serveOnLoopback(path => this.api.get(path));
    if (this.signal.aborted) relay.close();
    this.signal.addEventListener('abort', () => relay.close());
    return { usesNetwork: true, env: isolatedEnvironment(this.options.env, relay.url) };
  });
}
