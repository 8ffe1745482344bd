import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import type { RequestOptions } from 'node:https';
import { ExecAuth } from '@kubernetes/client-node/dist/exec_auth.js';
import { errorCode, InputError, systemCause } from '../../base/errors';
import { childOf, listOf, stringOf, type Json } from '../../base/json';
import type { Connection } from './kubeconfig';

export interface ClientOptions {
  /** The environment of exec plugins. It also names any proxy. */
  readonly env: Readonly<Record<string, string | undefined>>;
  /** The time limit of one request, and of an exec plugin. */
  readonly timeoutSeconds: number;
  readonly signal: AbortSignal;
}

/** The TLS settings and headers of every request. */
export type Credentials = Pick<RequestOptions, 'ca' | 'cert' | 'key' | 'rejectUnauthorized' | 'servername' | 'headers'>;

/** This runs the user's exec plugin, so pass only a connection that is trusted. */
export async function credentialsOf({ cluster, user }: Connection, options: ClientOptions): Promise<Credentials> {
  const config = childOf(user.authProvider as Json, 'config');
  const tokenFile = contentOf(stringOf(childOf(config, 'tokenFile')), undefined);
  // The provider has just refreshed an OIDC token, and saved it in the kubeconfig.
  const token = tokenFile?.toString().trim() ?? user.token ?? stringOf(childOf(config, 'id-token'));
  const basicAuth = user.username && Buffer.from(`${user.username}:${user.password ?? ''}`).toString('base64');
  const credentials: Credentials = {
    ca: contentOf(cluster.caFile, cluster.caData),
    cert: contentOf(user.certFile, user.certData),
    key: contentOf(user.keyFile, user.keyData),
    rejectUnauthorized: !cluster.skipTLSVerify,
    ...(cluster.tlsServerName && { servername: cluster.tlsServerName }),
    headers: {
      ...(basicAuth && { Authorization: `Basic ${basicAuth}` }),
      ...(token && { Authorization: `Bearer ${token}` }),
      ...(user.impersonateUser && { 'Impersonate-User': user.impersonateUser }),
    },
  };
  if (user.exec && !token) await runExecPlugin({ cluster, user }, credentials, options);
  return credentials;
}

function contentOf(file: string | undefined, base64: string | undefined): Buffer | undefined {
  if (base64) return Buffer.from(base64, 'base64');
  try {
    return file ? readFileSync(file) : undefined;
  } catch (error) {
    throw new InputError(`cannot read a certificate, key or token file of the cluster: ${systemCause(error)}`);
  }
}

async function runExecPlugin(
  { cluster, user }: Connection,
  credentials: Credentials,
  { env, signal, timeoutSeconds }: ClientOptions,
): Promise<void> {
  const exec = user.exec as Json;
  const server = { server: cluster.server, 'certificate-authority-data': cluster.caData };
  const info = {
    apiVersion: childOf(exec, 'apiVersion'),
    kind: 'ExecCredential',
    spec: { interactive: false, ...(childOf(exec, 'provideClusterInfo') === true && { cluster: server }) },
  };
  const ownEnv = listOf(childOf(exec, 'env')).map(
    entry => [stringOf(childOf(entry, 'name')) ?? '', stringOf(childOf(entry, 'value'))] as const,
  );
  const timeout = AbortSignal.timeout(timeoutSeconds * 1000);
  // The library would start the plugin with no time limit, an open stdin, our environment and no ExecCredential.
  const execFn = (command: string, args: readonly string[] | null | undefined): unknown => {
    const child = spawn(command, args ?? [], {
      env: { ...env, ...Object.fromEntries(ownEnv), KUBERNETES_EXEC_INFO: JSON.stringify(info) },
      stdio: ['ignore', 'pipe', 'pipe'],
      signal: AbortSignal.any([signal, timeout]),
      killSignal: 'SIGKILL',
      windowsHide: true,
    });
    // A process that the plugin started could hold its pipes open.
    return child.on('error', () => child.stdio.forEach(stream => stream?.destroy()));
  };
  try {
    await Object.assign(new ExecAuth(), { execFn } as object).applyAuthentication(user, credentials);
  } catch (error) {
    const cause = timeout.aborted ? `did not finish within ${timeoutSeconds} s` : 'failed';
    throw new InputError(
      `the kubeconfig's exec plugin ${errorCode(error) === 'ENOENT' ? 'is not on PATH' : cause}. Try it with: kubectl version`,
    );
  }
}
