import { readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { cached, once } from '../../base/collections';
import { InputError, systemCause } from '../../base/errors';
import { chartMetadata, isChartPath } from './chart';
import { sameVersion, type ChartIdentity } from './identity';

const MAX_FOLDER_DEPTH = 6;

/** The charts under the `--charts` folders, known by what their Chart.yaml says and not by their file names. */
export class Catalog {
  readonly #identities = new Map<string, ChartIdentity | undefined>();

  constructor(private readonly directories: readonly string[]) {
    for (const directory of directories) {
      try {
        if (!isChartPath(directory)) readdirSync(directory);
      } catch (error) {
        throw new InputError(`cannot read the charts in ${directory}: ${systemCause(error)}`);
      }
    }
  }

  /** The path of the chart with this name and version, other than the path `except`. */
  find({ name, version }: ChartIdentity, except?: string): string | undefined {
    const paths = this.#paths().filter(path => path !== except);
    // Opening an archive is slow, so those that are named like the chart come first.
    return [...paths.filter(path => basename(path).startsWith(name)), ...paths].find(path => {
      const identity = cached(this.#identities, path, () => chartMetadata(path));
      return identity?.name === name && sameVersion(identity.version, version);
    });
  }

  readonly #paths = once(() => {
    const seen = new Set<string>();
    return this.directories.flatMap(directory => chartsUnder(resolve(directory), MAX_FOLDER_DEPTH, seen));
  });
}

function chartsUnder(path: string, depth: number, seen: Set<string>): string[] {
  if (isChartPath(path)) return [path];
  try {
    if (depth === 0 || !statSync(path).isDirectory() || seen.has(realpathSync(path))) return [];
    seen.add(realpathSync(path));
    return readdirSync(path)
      .filter(name => !name.startsWith('.') && name !== 'node_modules')
      .sort()
      .flatMap(name => chartsUnder(join(path, name), depth - 1, seen));
  } catch {
    // A broken link or an unreadable folder holds no chart that helm could read either.
    return [];
  }
}
