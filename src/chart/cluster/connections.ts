import { realpathSync } from 'node:fs';
import { join, resolve, sep } from 'node:path';
import { once } from '../../base/collections';
import { InputError } from '../../base/errors';
import { statOf } from '../../base/stat';
import {
  isSelfContained,
  readKubeconfig,
  resolveContext,
  type Connection,
  type Kubeconfig,
} from '../../kube/client/kubeconfig';
import type { Environment } from '../options';
import { expandPath, pathList, type ProviderSettings } from './provider-settings';
import { serverUrl } from '../../kube/client/server-url';

const SERVICE_ACCOUNT_FOLDER = '/var/run/secrets/kubernetes.io/serviceaccount';

/** The kubeconfigs of whoever runs tfhelm: those that the environment names, and those in `~/.kube`. */
export class LocalKubeconfigs {
  readonly #kubeDir: string;
  /** The lists of kubeconfig paths, one for each variable. Files are merged within a list, and not across lists. */
  readonly #pathLists: readonly (readonly string[])[];

  constructor(env: Environment, root: string) {
    this.#kubeDir = expandPath('~/.kube', env, root);
    const forKubectl = pathList(env['KUBECONFIG']).map(path => resolve(path));
    const forProvider = [[env['KUBE_CONFIG_PATH'] || []].flat(), pathList(env['KUBE_CONFIG_PATHS'])];
    this.#pathLists = [
      forKubectl.length > 0 ? forKubectl : [join(this.#kubeDir, 'config')],
      ...forProvider.map(paths => paths.map(path => expandPath(path, env, root))),
    ];
  }

  readonly #kubeconfigLists = once(() => this.#pathLists.map(readKubeconfigs));

  /** Whether a kubeconfig is local. Real paths are compared, so neither `..` nor a link leads out of `~/.kube`. */
  includes({ path }: Pick<Kubeconfig, 'path'>): boolean {
    const realPath = (other: string): string => (statOf(other) ? realpathSync(other) : other);
    return (
      realPath(path).startsWith(`${realPath(this.#kubeDir)}${sep}`) ||
      this.#pathLists.flat().map(realPath).includes(realPath(path))
    );
  }

  currentContexts(): Connection[] {
    return this.#kubeconfigLists().flatMap(files => resolveContext(files) ?? []);
  }

  /** The context with this name in the local kubeconfigs, which include any that a provider names under `~/.kube`. */
  contextNamed(context: string, settings: readonly ProviderSettings[]): Connection {
    const providerPathLists = settings.map(({ kubeconfigs }) => kubeconfigs.filter(path => this.includes({ path })));
    const [connection] = [...this.#kubeconfigLists(), ...providerPathLists.map(readKubeconfigs)].flatMap(
      files => resolveContext(files, { context }) ?? [],
    );
    if (connection) return connection;
    throw new InputError('--kube-context names no context in KUBECONFIG, KUBE_CONFIG_PATH or ~/.kube/config');
  }

  /** A context for the server. A current context is preferred. */
  forServer(server: string): Connection | undefined {
    const allContexts = this.#kubeconfigLists().flatMap(files =>
      files.flatMap(file => file.contexts).flatMap(({ name }) => resolveContext(files, { context: name }) ?? []),
    );
    return [...this.currentContexts(), ...allContexts].find(({ cluster }) => serverUrl(cluster.server) === server);
  }
}

function readKubeconfigs(paths: readonly string[]): Kubeconfig[] {
  return paths.flatMap(path => readKubeconfig(path) ?? []);
}

/** The API server that a provider's settings name, and how to reach it. */
export interface ProviderTarget {
  /** `undefined` if the settings do not say which server it is. */
  readonly server: string | undefined;
  /** Absent if tfhelm has no credentials that it may use for the server. */
  readonly connection?: Connection | undefined;
}

/**
 * The provider's server, and a safe connection to it. No exec plugin, local credential or local file is used for a
 * server, a proxy or a certificate authority that only the plan names.
 */
export function targetOf(
  settings: ProviderSettings,
  localKubeconfigs: LocalKubeconfigs,
  env: Environment,
): ProviderTarget {
  const { fromPlan, fromEnvironment } = settings;
  if (!settings.isKnown) return { server: undefined };
  const host = fromPlan.host ?? fromEnvironment.host;
  if (host === undefined && settings.kubeconfigs.length === 0) return podTarget(env);
  const context = resolveContext(readKubeconfigs(settings.kubeconfigs), settings.contextChoice);
  const server = serverUrl(host ?? context?.cluster.server ?? '');
  if (server === undefined) return { server };

  const withLocalSettings = ({ cluster, user }: Connection): Connection => ({
    cluster: { ...cluster, ...fromEnvironment.cluster },
    user: { ...user, ...fromEnvironment.user, ...fromPlan.user },
  });
  const noLogin = { cluster: { name: '', server, skipTLSVerify: false }, user: { name: '' } };
  const isContextServer = context !== undefined && serverUrl(context.cluster.server) === server;
  if (isContextServer && context.files.every(file => localKubeconfigs.includes(file))) {
    return { server, connection: withLocalSettings(context) };
  }
  if (serverUrl(fromEnvironment.host ?? '') === server && hasCredentials(fromEnvironment.user)) {
    return { server, connection: withLocalSettings(noLogin) };
  }
  const localConnection = localKubeconfigs.forServer(server);
  if (localConnection) return { server, connection: localConnection };
  if (isContextServer && context.files.length === 1 && isSelfContained(context)) return { server, connection: context };
  const fromPlanAlone = {
    cluster: { ...noLogin.cluster, ...fromPlan.cluster },
    user: { ...noLogin.user, ...fromPlan.user },
  };
  return {
    server,
    connection: server.startsWith('https:') && hasCredentials(fromPlan.user) ? fromPlanAlone : undefined,
  };
}

function hasCredentials({ token, password, keyData }: Partial<Connection['user']>): boolean {
  return Boolean(token ?? password ?? keyData);
}

/** A provider with no settings uses the service account of the pod that it runs in. */
function podTarget({ KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port }: Environment): ProviderTarget {
  const tokenFile = `${SERVICE_ACCOUNT_FOLDER}/token`;
  const server = host && port && serverUrl(`${host.includes(':') ? `[${host}]` : host}:${port}`);
  if (!server || !statOf(tokenFile)) return { server: undefined };
  return {
    server,
    connection: {
      cluster: { name: '', server, skipTLSVerify: false, caFile: `${SERVICE_ACCOUNT_FOLDER}/ca.crt` },
      user: { name: '', authProvider: { name: 'tokenFile', config: { tokenFile } } },
    },
  };
}

/** Equal for two connections that make the same requests. */
export function connectionKey({ cluster, user }: Connection): string {
  return JSON.stringify([cluster, user]);
}
