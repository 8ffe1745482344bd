import { isAbsolute, posix, resolve } from 'node:path';
import { cached } from '../../base/collections';
import { stringOf } from '../../base/json';
import type { Release, ReleaseState, Side } from '../../helm/release';
import { hasMark } from '../../terraform/plan/marks';
import type { Gate } from '../../disclosure/gate';
import { say, type Shown } from '../../disclosure/shown';
import { Catalog } from './catalog';
import { chartMetadata, isChartPath, loadChart, type Chart, type ChartMetadata } from './chart';
import { chartLabel, sameVersion, type ChartIdentity } from './identity';
import type { ChartOptions } from '../options';
import { NotCheckedError, supplyChart, useCluster } from '../not-checked';
import { localChartPath, looksLocal } from './local-path';
import type { Puller } from '../pull/pull';
import { liesWithin } from './read';

const EXACT_VERSION = /^v?\d+(?:\.\d+){0,2}(?:[-+][\w.+-]+)?$/;
const VERSIONED_NAME = /^(.+?)-(v?\d+\.\d+\.\d+.*?)(?:\.tgz)?$/;

/** Finds a release's charts: at the local path that it names, then in the `--charts` folders, then by pulling. */
export class ChartFinder {
  readonly #catalog: Catalog;
  readonly #chartsByPath = new Map<string, Chart>();
  readonly #isChartAt = new Map<string, boolean>();
  readonly #localMetadata = new Map<string, ChartMetadata | undefined>();

  constructor(
    private readonly options: ChartOptions,
    private readonly puller: Puller,
    private readonly gate: Gate,
    /** The root module's folder, to which local chart paths are relative. */
    private readonly root: string | undefined,
  ) {
    this.#catalog = new Catalog(options.directories ?? []);
  }

  /** The chart that the apply installs. */
  async plannedChart(release: Release, after: ReleaseState): Promise<Chart> {
    const { before } = release;
    if (after.chart === undefined) {
      throw new NotCheckedError(
        say`its chart is known only after the apply`,
        say`apply what the chart depends on first`,
      );
    }
    const localPath = this.#localPath(after);
    if (localPath !== undefined) return this.#load(localPath, say`its local chart`);
    const { name, version = after.version } = chartReference(after.chart);
    if (version === undefined || !EXACT_VERSION.test(version)) {
      if (looksLocal(after)) throw this.#noLocalChartError();
      throw after.isUnknown('version')
        ? new NotCheckedError(
            say`its chart's version is known only after the apply`,
            say`pin the version, and first apply what the release's inputs depend on`,
          )
        : new NotCheckedError(say`the plan does not name an exact chart version`, say`pin the release's version`);
    }
    const knownName = before?.chart === after.chart ? stringOf(before.metadata?.['chart']) : undefined;
    return this.#find(release, 'after', { name: knownName ?? name, version }, say`the chart`);
  }

  /**
   * The chart that is installed now. `recordedIdentity` comes from Helm's record, and wins over the plan's.
   * For a local chart whose version has not changed, this is the same chart as `plannedChart` gives.
   */
  async installedChart(release: Release, recordedIdentity?: ChartIdentity): Promise<Chart> {
    const { before, after } = release;
    const name = recordedIdentity?.name ?? stringOf(before?.metadata?.['chart']) ?? posix.basename(before?.chart ?? '');
    const version = recordedIdentity?.version ?? stringOf(before?.metadata?.['version']) ?? before?.version ?? '';
    // An import gives the state only the chart's name, so the new side has to say where the chart is.
    const isImported = before?.chart === name && before.repository === undefined && !this.#localPath(before);
    const side = !before || (isImported && chartReference(after?.chart ?? '').name === name) ? 'after' : 'before';
    const state = release[side];
    const localPath = state && this.#localPath(state);
    if (!state || localPath === undefined) return this.#find(release, side, { name, version }, say`the old chart`);
    const copy = this.#catalog.find({ name, version }, localPath);
    if (copy !== undefined) return this.#load(copy, say`the old chart`);
    const chart = this.#load(localPath, say`its local chart`);
    if (chart.name === name && sameVersion(chart.version, version)) return chart;
    if (state.repository?.includes('://')) return this.#find(release, side, { name, version }, say`the old chart`);
    const cause = say`its local chart was edited in place, so the old version is gone`;
    const remedy = supplyChart(this.options, say`a copy of the old chart`);
    throw recordedIdentity
      ? new NotCheckedError(say`${cause} and its defaults were not compared`, remedy)
      : new NotCheckedError(
          say`${cause} and its objects are not known`,
          say`${useCluster(this.options)}, or ${remedy}`,
        );
  }

  /** What Chart.yaml says at the release's local path. The chart itself is not loaded. */
  localMetadata(state: ReleaseState): ChartMetadata | undefined {
    const localPath = this.#localPath(state);
    return localPath === undefined ? undefined : cached(this.#localMetadata, localPath, () => chartMetadata(localPath));
  }

  /** Whether the chart is read from the release's local path, where it may have been edited since the last apply. */
  isWorkingCopy(chart: Chart, state: ReleaseState): boolean {
    return chart.path === this.#localPath(state);
  }

  async #find(release: Release, side: Side, identity: ChartIdentity, description: Shown): Promise<Chart> {
    const { gate, options } = this;
    const state = release[side];
    const mayShowIdentity = ['chart', 'version'].every(
      argument => gate.attribute(release.resource, side, [argument]) !== undefined,
    );
    const label = mayShowIdentity ? say`${description} ${chartLabel(identity, gate)}` : description;
    const path = this.#catalog.find(identity);
    if (path !== undefined) return this.#load(path, label);
    if (state?.chart === undefined || looksLocal(state)) throw this.#noLocalChartError();
    if (!options.pull) {
      throw new NotCheckedError(say`${label} was not found`, say`pass --pull, or ${supplyChart(options, say`it`)}`);
    }
    const remote = {
      repository: state.repository && withoutLogin(state.repository),
      chart: withoutLogin(state.chart),
      version: identity.version,
    };
    if (
      isSecretArgument(release, gate, { repository: remote.repository, chart: remote.chart, version: remote.version })
    ) {
      throw new NotCheckedError(
        say`${label} was not pulled, since its address is sensitive`,
        say`pull it yourself, and ${supplyChart(options, say`it`)}`,
      );
    }
    return this.puller.pull(remote).catch((error: unknown) => {
      throw withReasonPrefix(error, say`${label} could not be pulled`);
    });
  }

  #load(path: string, label: Shown): Chart {
    try {
      return cached(this.#chartsByPath, path, () => loadChart(path));
    } catch (error) {
      throw withReasonPrefix(error, say`${label} cannot be read`);
    }
  }

  #localPath(state: ReleaseState): string | undefined {
    const pathArgument = localChartPath(state);
    const base = pathArgument !== undefined && isAbsolute(pathArgument) ? pathArgument : this.root;
    if (pathArgument === undefined || base === undefined) return undefined;
    const path = resolve(base, pathArgument);
    return cached(this.#isChartAt, path, () => this.#mayRead(path) && isChartPath(path)) ? path : undefined;
  }

  #mayRead(path: string): boolean {
    const { restricted } = this.options;
    return !restricted || (restricted.folder !== undefined && liesWithin(restricted.folder, path));
  }

  #noLocalChartError(): NotCheckedError {
    const chart = supplyChart(this.options, say`the chart`);
    return new NotCheckedError(
      say`its local chart was not found`,
      this.root === undefined ? say`pass the root module with --source DIR, or ${chart}` : chart,
    );
  }
}

/** The name in a `chart` argument, and the version if it names an archive. */
function chartReference(chart: string): { readonly name: string; readonly version: string | undefined } {
  const file = posix.basename(chart.replace(/\?.*/s, ''));
  const [, name = file.replace(/[:@].*/s, ''), version] = VERSIONED_NAME.exec(file) ?? [];
  return { name, version };
}

/** Whether any of these arguments, given with their text, must stay off helm's command line. */
export function isSecretArgument(
  { resource }: Release,
  gate: Gate,
  texts: Readonly<Record<string, string | undefined>>,
): boolean {
  return Object.entries(texts).some(
    ([argument, text = '']) =>
      hasMark(resource.beforeSensitive, [argument]) ||
      hasMark(resource.afterSensitive, [argument]) ||
      gate.secrets.within(text).length > 0,
  );
}

/** A password in the URL would show in the process list. Helm uses its own stored credentials instead. */
function withoutLogin(url: string): string {
  return url.replace(/^([^/]*\/\/)[^/]*@/, '$1');
}

function withReasonPrefix(error: unknown, prefix: Shown): unknown {
  return error instanceof NotCheckedError ? new NotCheckedError(say`${prefix}: ${error.reason}`, error.remedy) : error;
}
