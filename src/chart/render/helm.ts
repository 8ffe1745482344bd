import { execFile, type ChildProcess, type ExecFileException } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { devNull } from 'node:os';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { once } from '../../base/collections';
import { InputError, systemCause } from '../../base/errors';
import { say } from '../../disclosure/shown';
import type { ChartOptions, Environment } from '../options';
import { NotCheckedError } from '../not-checked';

/** Both streams may hold secrets. `stderr` is for recognising a cause, never for printing. */
export interface HelmOutput {
  readonly ok: boolean;
  readonly stdout: string;
  readonly stderr: string;
}

export interface Invocation {
  /** The text for stdin, which is the only way that a secret may reach `helm`. */
  readonly input?: string;
  /** Changes to the environment; `undefined` removes a variable. */
  readonly env?: Environment;
  /** Whether the command calls a server. Only a few such commands run at a time. */
  readonly usesNetwork?: boolean;
}

export const DEFAULT_TIMEOUT_SECONDS = 120;
const HELM_REQUIREMENT = 'Charts need Helm 3.13 or later, or Helm 4.';
const PARALLEL_REQUESTS = 4;
const MAX_OUTPUT_MB = 200;
// Renders are short and run side by side. With less garbage collection, each takes about a quarter less time.
const FIXED_ENVIRONMENT: Environment = { HELM_DEBUG: undefined, GOGC: '400', GOMAXPROCS: '1' };

/** An environment in which helm knows no cluster but `server`, and writes no discovery cache. */
export function isolatedEnvironment(env: Environment, server?: string): Environment {
  const unsetVariables = Object.keys(env)
    .filter(name => /^(?:HELM_KUBE|KUBERNETES_)/.test(name))
    .map(name => [name, undefined] as const);
  return {
    ...Object.fromEntries(unsetVariables),
    KUBECONFIG: devNull,
    KUBECACHEDIR: devNull,
    HELM_NO_PLUGINS: '1',
    HELM_KUBEAPISERVER: server,
  };
}

/** Runs the `helm` binary, and owns whatever must not outlive the run. */
export class Helm {
  readonly #children = new Set<ChildProcess>();
  readonly #folders: string[] = [];
  readonly #networkLimit = pLimit(PARALLEL_REQUESTS);
  readonly #refusedFlags = new Set<string>();
  #hasRendered = false;
  #closed = false;

  constructor(private readonly options: ChartOptions) {
    options.signal?.addEventListener('abort', this.close);
  }

  readonly #version = once(async (): Promise<{ major: number; minor: number }> => {
    const { stdout } = await this.run(['version', '--template={{.Version}}']).catch((error: unknown) => {
      throw error instanceof NotCheckedError ? new InputError(`"helm version" failed: ${error.reason}`) : error;
    });
    const [major = 0, minor = 0] = /^v?(\d+)\.(\d+)/.exec(stdout)?.slice(1).map(Number) ?? [];
    return { major, minor };
  });

  async isAtLeast(major: number, minor: number): Promise<boolean> {
    const version = await this.#version();
    return version.major > major || (version.major === major && version.minor >= minor);
  }

  /** @throws InputError if `helm` is missing or too old. After a successful render, `helm version` need not run. */
  async requireSupported(): Promise<void> {
    if (this.#hasRendered || (await this.isAtLeast(3, 13))) return;
    throw new InputError(`the helm on PATH is too old, or is not Helm. ${HELM_REQUIREMENT}`);
  }

  /**
   * Runs `helm template`. `args` must hold `--dry-run=client` or `--dry-run=server`, which a Helm that is too old
   * refuses. Of `newerFlags`, those that this Helm does not know are left out.
   */
  async template(args: readonly string[], newerFlags: readonly string[], invocation: Invocation): Promise<HelmOutput> {
    const flags = newerFlags.filter(flag => !this.#refusedFlags.has(flag));
    const output = await this.run(['template', ...flags, ...args], invocation);
    const badFlag = output.ok ? undefined : flags.find(flag => output.stderr.includes(`Error: unknown flag: ${flag}`));
    if (badFlag !== undefined) {
      this.#refusedFlags.add(badFlag);
      return this.template(args, flags, invocation);
    }
    this.#hasRendered ||= output.ok && output.stdout.includes('# Source: ');
    await this.requireSupported();
    return output;
  }

  run(args: readonly string[], invocation: Invocation = {}): Promise<HelmOutput> {
    return invocation.usesNetwork
      ? this.#networkLimit(() => this.#start(args, invocation))
      : this.#start(args, invocation);
  }

  /** A new folder inside `parent`, which is deleted when the run ends. */
  scratchFolder(parent: string): string {
    this.#requireOpen();
    try {
      const folder = mkdtempSync(join(parent, '.tfhelm-'));
      this.#folders.push(folder);
      return folder;
    } catch (error) {
      throw new InputError(`cannot write in ${parent}: ${systemCause(error)}`);
    }
  }

  /** Kills every `helm` and deletes the scratch folders. It is synchronous, so that it can run as the process exits. */
  readonly close = (): void => {
    this.#closed = true;
    this.options.signal?.removeEventListener('abort', this.close);
    for (const child of this.#children) {
      child.kill('SIGKILL');
      // A plugin that helm started could hold the pipes open.
      for (const stream of child.stdio) stream?.destroy();
    }
    for (const folder of this.#folders.splice(0)) rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  };

  #requireOpen(): void {
    if (this.#closed || this.options.signal?.aborted) {
      throw new InputError('the chart analysis was interrupted');
    }
  }

  async #start(args: readonly string[], { input = '', env }: Invocation): Promise<HelmOutput> {
    this.#requireOpen();
    if (args.some(argument => argument.includes('\0'))) {
      throw new NotCheckedError(say`a name holds a NUL character`, say`correct the release's arguments`);
    }
    const seconds = this.options.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS;
    const settings = {
      env: { ...this.options.env, ...FIXED_ENVIRONMENT, ...env },
      timeout: Math.ceil(seconds * 1000),
      maxBuffer: MAX_OUTPUT_MB * 1e6,
      killSignal: 'SIGKILL',
      windowsHide: true,
    } as const;
    const [error, stdout, stderr] = await new Promise<[ExecFileException | null, string, string]>(resolve => {
      const child = execFile('helm', args, settings, (...result) => {
        this.#children.delete(child);
        resolve(result);
      });
      this.#children.add(child);
      // A helm that fails early closes its input; its exit status tells the rest.
      child.stdin?.on('error', () => undefined).end(input);
    });
    this.#requireOpen();
    if (error?.code === 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER') {
      throw new NotCheckedError(
        say`helm printed more than ${MAX_OUTPUT_MB} MB`,
        say`look for a runaway loop in the chart`,
      );
    }
    if (error?.killed) {
      const remedy = this.options.timeoutSeconds === undefined ? say`raise --helm-timeout` : say`allow it more time`;
      throw new NotCheckedError(say`helm did not finish within ${seconds} s`, remedy);
    }
    // The code of a process that ran is its exit status, which is a number.
    if (typeof error?.code === 'string') {
      const cause = error.code === 'ENOENT' ? 'helm is not on PATH' : `helm cannot be started: ${systemCause(error)}`;
      throw new InputError(`${cause}. ${HELM_REQUIREMENT}`);
    }
    return { ok: !error, stdout, stderr };
  }
}
