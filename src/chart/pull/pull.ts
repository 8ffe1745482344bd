import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, renameSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { cached, once } from '../../base/collections';
import { InputError, systemCause } from '../../base/errors';
import { childOf, listOf, parseJson, stringOf } from '../../base/json';
import { say, type Shown } from '../../disclosure/shown';
import { loadChart, type Chart } from '../load/chart';
import type { Helm } from '../render/helm';
import type { ChartOptions, Environment } from '../options';
import { catchNotChecked, NotCheckedError, supplyChart } from '../not-checked';
import { downloadChart, startUrl } from './download';
import { sameVersion, type RemoteChart } from '../load/identity';

const URL_SCHEME = /^[a-z][\w+.-]*:\/\//i;

/** Fetches charts into the cache. A download is moved into place only once it is known to be whole. */
export class Puller {
  readonly #charts = new Map<string, Promise<Chart>>();
  readonly #indexes = new Map<string, Promise<string>>();

  constructor(
    private readonly helm: Helm,
    private readonly options: ChartOptions,
    /** Called with 1 when a download starts, and with -1 when it ends. */
    private readonly onPulling: (change: number) => void,
  ) {}

  async pull(remote: RemoteChart): Promise<Chart> {
    // A restricted run uses other cache keys, so it never reads a chart that was pulled with the user's logins.
    const origin = this.options.restricted ? [startUrl(remote, this.options).origin] : [];
    const key = createHash('sha256')
      .update(JSON.stringify([remote.repository, remote.chart, remote.version, ...origin]))
      .digest('hex')
      .slice(0, 32);
    return cached(this.#charts, key, async () => {
      const cachePath = join(this.#cacheFolder(), `${key}.tgz`);
      const cachedChart = await catchNotChecked(() => loadChart(cachePath));
      if (cachedChart) return cachedChart;
      this.onPulling(1);
      await this.#fetch(remote, cachePath).finally(() => this.onPulling(-1));
      return loadChart(cachePath);
    });
  }

  readonly #cacheFolder = once(() => {
    const folder = cacheFolder(this.options.env);
    try {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      return folder;
    } catch (error) {
      throw new InputError(
        `cannot make the chart cache ${folder}: ${systemCause(error)}. Set TFHELM_CACHE to another folder.`,
      );
    }
  });

  /** The repositories that the user has added to Helm, which may carry credentials. */
  readonly #repositories = once(async () => {
    const { stdout } = await this.helm.run(['repo', 'list', '--output=json']);
    return listOf(parseJson(stdout)).map(entry => ({
      name: stringOf(childOf(entry, 'name')) ?? '',
      url: stringOf(childOf(entry, 'url')) ?? '',
    }));
  });

  async #fetch(remote: RemoteChart, cachePath: string): Promise<void> {
    await this.helm.requireSupported();
    const folder = this.helm.scratchFolder(this.#cacheFolder());
    const flags = [
      `--version=${remote.version}`,
      `--destination=${folder}`,
      ...(this.options.plainHttp ? ['--plain-http'] : []),
    ];
    if (this.options.restricted) writeFileSync(join(folder, 'chart.tgz'), await downloadChart(remote, this.options));
    else await this.#runWithNetwork(['pull', ...flags, ...(await this.#chartArguments(remote))]);
    const archive = join(folder, readdirSync(folder).find(name => name.endsWith('.tgz')) ?? '');
    if (!sameVersion(loadChart(archive).version, remote.version)) {
      throw new NotCheckedError(
        say`the repository gave another version than the plan names`,
        say`pin an exact version in the release`,
      );
    }
    renameSync(archive, cachePath);
  }

  /** The arguments that name the chart. Helm uses a repository's stored login only with its name, not with `--repo`. */
  async #chartArguments({ repository, chart }: RemoteChart): Promise<string[]> {
    if (URL_SCHEME.test(chart)) return ['--', chart];
    if (repository?.startsWith('oci://')) return ['--', `${withoutTrailingSlash(repository)}/${chart}`];
    const [nameOrUrl = '', name = chart] = repository === undefined ? chart.split('/') : [repository];
    const userRepo = (await this.#repositories()).find(
      known => known.name === nameOrUrl || withoutTrailingSlash(known.url) === withoutTrailingSlash(nameOrUrl),
    );
    if (userRepo) {
      return [`--repository-cache=${await this.#fetchIndex(userRepo.name)}`, '--', `${userRepo.name}/${name}`];
    }
    // Helm would search the indexes of all added repositories too, and fail on one that is not cached.
    const emptyFolder = this.helm.scratchFolder(this.#cacheFolder());
    if (URL_SCHEME.test(nameOrUrl)) {
      return [
        `--repository-cache=${emptyFolder}`,
        `--repository-config=${join(emptyFolder, 'none.yaml')}`,
        `--repo=${nameOrUrl}`,
        '--',
        name,
      ];
    }
    throw new NotCheckedError(
      say`Helm does not know the chart's repository`,
      say`add it with helm repo add, or ${supplyChart(this.options, say`the chart`)}`,
    );
  }

  /** Fetches a repository's index into a scratch folder, since the user's copy may be stale and must not be changed. */
  #fetchIndex(name: string): Promise<string> {
    return cached(this.#indexes, name, async () => {
      const folder = this.helm.scratchFolder(this.#cacheFolder());
      await this.#runWithNetwork(['repo', 'update', `--repository-cache=${folder}`, '--', name]);
      return folder;
    });
  }

  async #runWithNetwork(args: readonly string[]): Promise<void> {
    const { ok, stdout, stderr } = await this.helm.run(args, { usesNetwork: true });
    // Helm 3 reports a failed index update on stdout, and exits 0.
    if (!ok || stdout.includes('Unable to get an update')) {
      throw new NotCheckedError(...pullFailure(stdout + stderr, this.options));
    }
  }
}

function cacheFolder(env: Environment): string {
  return (
    env['TFHELM_CACHE'] || join(env['XDG_CACHE_HOME'] || join(env['HOME'] || homedir(), '.cache'), 'tfhelm', 'charts')
  );
}

function withoutTrailingSlash(url: string): string {
  return url.endsWith('/') ? url.slice(0, -1) : url;
}

function pullFailure(message: string, options: ChartOptions): [reason: Shown, remedy: Shown] {
  // The name of a chart such as x509-certificate-exporter must not be taken for the cause.
  const output = message.replace(/"[^"\n]*"|\S+\/\S+/g, '');
  if (/\b40[13]\b|unauthorized|denied|credential/i.test(output)) {
    return [say`the repository refused the request`, say`log in with helm repo add or helm registry login`];
  }
  if (/HTTP response to HTTPS/.test(output)) {
    return [
      say`the repository does not use TLS`,
      options.plainHttp ? say`give it an http URL` : say`pass --plain-http`,
    ];
  }
  if (/x509|certificate/.test(output)) {
    return [say`the repository's certificate is not trusted`, say`add the repository with helm repo add --ca-file`];
  }
  if (/not found|\b404\b|no chart (version|name)/i.test(output)) {
    return [say`the repository does not have it`, supplyChart(options, say`the chart`)];
  }
  return [
    say`the repository could not be read`,
    say`try helm pull to see why, or ${supplyChart(options, say`the chart`)}`,
  ];
}
