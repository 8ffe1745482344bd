import { InputError } from '../base/errors';

export type Environment = Readonly<Record<string, string | undefined>>;

/** Where charts come from and how they are rendered. Only `pull` and `cluster` use the network. */
export interface ChartOptions {
  /** Folders that hold unpacked or `.tgz` charts. */
  readonly directories?: readonly string[];
  /** Fetch the charts that no folder holds. */
  readonly pull?: boolean;
  /** Pull from OCI registries without TLS. */
  readonly plainHttp?: boolean;
  /**
   * For a plan that someone else wrote. Charts are pulled only from `origins` (such as `https://charts.example.com`),
   * redirects included, and without credentials. A local chart must lie inside `folder`.
   */
  readonly restricted?: { readonly origins: readonly string[]; readonly folder?: string };
  /** Read each release's cluster, found as its provider finds it, and make dry runs there. Nothing is stored. */
  readonly cluster?: boolean;
  readonly kubeContext?: string;
  readonly apiVersions?: readonly string[];
  readonly kubeVersion?: string;
  /** The time limit of one `helm` command. */
  readonly timeoutSeconds?: number;
  /** The environment of `helm`, usually `process.env`. It also says where `helm` and the chart cache are. */
  readonly env: Environment;
  /** Aborting ends every `helm` and removes its scratch files before `abort()` returns. */
  readonly signal?: AbortSignal;
  /** Called as releases are finished; the last call has `done` equal to `total`. */
  readonly onProgress?: (progress: Progress) => void;
}

export interface Progress {
  readonly done: number;
  readonly total: number;
  /** How many charts are being fetched. */
  readonly pulling: number;
}

/** @throws InputError if `env` is missing. The type requires it, but a JavaScript caller can leave it out. */
export function requireEnv({ env }: Partial<ChartOptions>): void {
  if (!env) throw new InputError('the chart options have no env. Give the environment of helm, usually process.env.');
}
