import { homedir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { perObject } from '../../base/collections';
import { leavesOf, listOf, stringOf, type Json } from '../../base/json';
import type { Provider } from '../../helm/provider';
import type { Connection, ContextChoice } from '../../kube/client/kubeconfig';
import type { Evaluator } from '../../terraform/eval/evaluator';
import type { Plan } from '../../terraform/plan/plan';
import type { Environment } from '../options';

/** Credentials and TLS settings that are given one by one, and not by a kubeconfig. */
export interface DirectSettings {
  readonly host: string | undefined;
  readonly cluster: Partial<Connection['cluster']>;
  readonly user: Partial<Connection['user']>;
}

/**
 * How one Helm provider configuration finds its cluster. Someone else may have written the plan, so its settings are
 * kept apart from the environment's: a host that only the plan names must not get this machine's credentials.
 */
export interface ProviderSettings {
  /** False if an argument that chooses the cluster has no known value. */
  readonly isKnown: boolean;
  /** The absolute paths of the provider's kubeconfigs. */
  readonly kubeconfigs: readonly string[];
  readonly contextChoice: ContextChoice;
  readonly fromPlan: DirectSettings;
  readonly fromEnvironment: DirectSettings;
  readonly driver: string;
}

const CLUSTER_ARGUMENTS = ['host', 'config_path', 'config_paths', 'config_context', 'config_context_cluster'];

const ENVIRONMENT_VARIABLES: Readonly<Record<string, string>> = {
  host: 'KUBE_HOST',
  username: 'KUBE_USER',
  password: 'KUBE_PASSWORD',
  insecure: 'KUBE_INSECURE',
  tls_server_name: 'KUBE_TLS_SERVER_NAME',
  client_certificate: 'KUBE_CLIENT_CERT_DATA',
  client_key: 'KUBE_CLIENT_KEY_DATA',
  cluster_ca_certificate: 'KUBE_CLUSTER_CA_CERT_DATA',
  config_path: 'KUBE_CONFIG_PATH',
  config_context: 'KUBE_CTX',
  config_context_auth_info: 'KUBE_CTX_AUTH_INFO',
  config_context_cluster: 'KUBE_CTX_CLUSTER',
  token: 'KUBE_TOKEN',
  proxy_url: 'KUBE_PROXY_URL',
};

const CREDENTIALS = new Set(['token', 'password', 'client_key']);

/** `root` is the folder that Terraform ran in. */
export function providerSettings(
  evaluator: Evaluator,
  key: string,
  provider: Provider,
  { env, root }: { readonly env: Environment; readonly root: string },
): ProviderSettings {
  const argument = (name: string): Json | undefined => evaluator.providerSetting(key, ['kubernetes', name]);
  const inPlan = (name: string): string | undefined => {
    const value = argument(name);
    const text = typeof value === 'boolean' ? String(value) : stringOf(value);
    // The source can read any local file with file(), so a credential is sent only if the plan itself holds it.
    return text !== undefined && CREDENTIALS.has(name) && !planHolds(evaluator.plan, text) ? undefined : text;
  };
  const inEnvironment = (name: string): string | undefined => env[ENVIRONMENT_VARIABLES[name] ?? ''];
  const setting = (name: string): string | undefined => (inPlan(name) ?? inEnvironment(name)) || undefined;

  const configPath = [setting('config_path') ?? []].flat();
  const configPaths = listOf(argument('config_paths')).filter(path => typeof path === 'string');
  const listedInEnvironment = pathList(env['KUBE_CONFIG_PATHS']);
  const precedence = provider.mergesKubeconfigPaths
    ? [listedInEnvironment, [...configPath, ...configPaths]]
    : [configPath, configPaths, listedInEnvironment];
  return {
    isKnown: CLUSTER_ARGUMENTS.every(name => argument(name) !== undefined),
    kubeconfigs: (precedence.find(paths => paths.length > 0) ?? []).map(path => expandPath(path, env, root)),
    contextChoice: {
      context: setting('config_context'),
      cluster: setting('config_context_cluster'),
      user: setting('config_context_auth_info'),
    },
    fromPlan: directSettings(inPlan),
    fromEnvironment: directSettings(inEnvironment),
    driver: stringOf(evaluator.providerSetting(key, ['helm_driver'])) ?? env['HELM_DRIVER'] ?? '',
  };
}

function directSettings(setting: (name: string) => string | undefined): DirectSettings {
  const base64 = (name: string): string => Buffer.from(setting(name) ?? '').toString('base64');
  const withoutEmptyFields = <Fields extends object>(fields: Fields): Partial<Fields> =>
    Object.fromEntries(Object.entries(fields).filter(([, value]) => value)) as Partial<Fields>;
  return {
    host: setting('host') || undefined,
    cluster: withoutEmptyFields({
      caData: base64('cluster_ca_certificate'),
      skipTLSVerify: /^(?:1|t|true)$/i.test(setting('insecure') ?? ''),
      tlsServerName: setting('tls_server_name'),
      proxyUrl: setting('proxy_url'),
    }),
    user: withoutEmptyFields({
      token: setting('token'),
      username: setting('username'),
      password: setting('password'),
      certData: base64('client_certificate'),
      keyData: base64('client_key'),
    }),
  };
}

const leafValuesOf = perObject(
  ({ configuration, variables, resources }: Plan): ReadonlySet<Json> =>
    new Set(
      [configuration['provider_config'], ...variables.values(), ...resources.map(({ after }) => after)]
        .flatMap(value => leavesOf(value))
        .map(([, leaf]) => leaf),
    ),
);

function planHolds(plan: Plan, text: string): boolean {
  return [text, Buffer.from(text).toString('base64')].some(form => leafValuesOf(plan).has(form));
}

export function pathList(variable: string | undefined): string[] {
  return variable?.split(delimiter).filter(Boolean) ?? [];
}

export function expandPath(path: string, env: Environment, root: string): string {
  const home = env['HOME'] ?? env['USERPROFILE'] ?? homedir();
  return resolve(root, /^~(?:$|[\\/])/.test(path) ? join(home, path.slice(1)) : path);
}
