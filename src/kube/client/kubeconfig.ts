import { readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import {
  ActionOnInvalid,
  newClusters,
  newContexts,
  newUsers,
  type Cluster,
  type Context,
  type User,
} from '@kubernetes/client-node/dist/config_types.js';
import { InputError, systemCause } from '../../base/errors';
import { childOf, isObject, listOf, objectOf, stringOf, type Json } from '../../base/json';
import { statOf } from '../../base/stat';
import { decodeText } from '../../base/text';
import { readYaml } from '../../helm/yaml/read';

/** An API server and the credentials for it. */
export interface Connection {
  readonly cluster: Cluster;
  readonly user: User;
}

export interface Kubeconfig {
  readonly path: string;
  readonly currentContext: string | undefined;
  readonly clusters: readonly Cluster[];
  readonly users: readonly User[];
  readonly contexts: readonly Context[];
}

/** Overrides of the current context, like kubectl's `--context`, `--cluster` and `--user`. */
export interface ContextChoice {
  readonly context?: string | undefined;
  readonly cluster?: string | undefined;
  readonly user?: string | undefined;
}

/** A connection, and the files that its cluster and its user are from. */
export interface ResolvedContext extends Connection {
  readonly files: readonly Kubeconfig[];
}

const MAX_MB = 16;
const SKIP_INVALID = { onInvalidEntry: ActionOnInvalid.FILTER };

/**
 * Reads no file that the kubeconfig names, and runs nothing. `undefined` if there is no such file.
 * @throws InputError if it cannot be read or parsed.
 */
export function readKubeconfig(path: string): Kubeconfig | undefined {
  const stats = statOf(path);
  if (!stats?.isFile()) return undefined;
  if (stats.size > MAX_MB * 1e6) throw new InputError(`${path}: the kubeconfig is larger than ${MAX_MB} MB`);
  const document = readYaml(readText(path)).value;
  if (document !== null && !isObject(document)) throw new InputError(`${path}: the kubeconfig is not valid YAML`);
  const resolveFile = (file: string | undefined): string | undefined =>
    file ? resolve(dirname(path), file) : undefined;
  return {
    path,
    currentContext: stringOf(childOf(document, 'current-context')) || undefined,
    contexts: newContexts(childOf(document, 'contexts'), SKIP_INVALID),
    clusters: newClusters(childOf(document, 'clusters'), SKIP_INVALID).map(cluster => ({
      ...cluster,
      caFile: resolveFile(cluster.caFile),
    })),
    users: listOf(childOf(document, 'users')).flatMap(entry => userOf(entry, resolveFile)),
  };
}

function readText(path: string): string {
  try {
    return decodeText(readFileSync(path));
  } catch (error) {
    throw new InputError(`${path}: cannot read the kubeconfig: ${systemCause(error)}`);
  }
}

function userOf(entry: Json, resolveFile: (file: string | undefined) => string | undefined): User[] {
  // The library ignores `tokenFile`, and would at once read a `token-file`, which kubectl does not know.
  const fields = { ...objectOf(childOf(entry, 'user')), 'token-file': undefined };
  const tokenFile = resolveFile(stringOf(childOf(fields, 'tokenFile')));
  const command = stringOf(childOf(childOf(fields, 'exec'), 'command'));
  return newUsers([{ name: childOf(entry, 'name'), user: fields }], SKIP_INVALID).map(user => ({
    ...user,
    certFile: resolveFile(user.certFile),
    keyFile: resolveFile(user.keyFile),
    ...(tokenFile && { authProvider: { name: 'tokenFile', config: { tokenFile } } }),
    ...(command?.includes('/') && { exec: { ...objectOf(childOf(fields, 'exec')), command: resolveFile(command) } }),
  }));
}

/** Merges files as client-go does: the first file that defines a name, or sets a current context, wins. */
export function resolveContext(files: readonly Kubeconfig[], choice: ContextChoice = {}): ResolvedContext | undefined {
  const find = <Entry extends { name: string }>(
    entriesOf: (file: Kubeconfig) => readonly Entry[],
    name: string | undefined,
  ): { entry: Entry; file: Kubeconfig } | undefined =>
    files.flatMap(file => entriesOf(file).flatMap(entry => (entry.name === name ? { entry, file } : [])))[0];
  const contextName = choice.context ?? files.find(file => file.currentContext)?.currentContext;
  const context = find(file => file.contexts, contextName)?.entry;
  if (!context && choice.context !== undefined) return undefined;
  const cluster = find(file => file.clusters, choice.cluster ?? context?.cluster);
  const user = find(file => file.users, choice.user ?? context?.user);
  return (
    cluster && {
      cluster: cluster.entry,
      user: user?.entry ?? { name: '' },
      files: [...new Set([cluster.file, user?.file ?? cluster.file])],
    }
  );
}

/** Whether connecting runs no program and reads no other file. */
export function isSelfContained({ cluster, user }: Connection): boolean {
  return !user.exec && !user.authProvider && !user.certFile && !user.keyFile && !cluster.caFile;
}
