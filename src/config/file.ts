import { existsSync, readFileSync, statSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { InputError, systemCause } from '../base/errors';
import { foldersUpFrom, repositoryRoot } from '../base/repository';
import { decodeText } from '../base/text';
import { DEFAULT_CONFIG, type Config } from './config';

export const CONFIG_NAME = '.tfhelm.yaml';
const MAX_CONFIG_BYTES = 5e6;

/**
 * The nearest configuration file, relative to `directory`. The search goes up to the top of the repository. Outside a
 * repository, only `directory` itself is searched.
 */
export function findConfig(directory: string): string | undefined {
  const folders = foldersUpFrom(directory);
  const rootIndex = folders.indexOf(repositoryRoot(directory) ?? resolve(directory));
  const path = folders
    .slice(0, rootIndex + 1)
    .flatMap(folder => [join(folder, CONFIG_NAME), join(folder, '.tfhelm.yml')])
    .find(existsSync);
  return path && relative(directory, path);
}

export function readConfigText(path: string): string {
  try {
    if (statSync(path).size <= MAX_CONFIG_BYTES) return decodeText(readFileSync(path));
  } catch (error) {
    throw new InputError(`${path}: cannot read the configuration: ${systemCause(error)}`);
  }
  throw new InputError(
    `${path}: the configuration is larger than ${MAX_CONFIG_BYTES / 1e6} MB. Cover many addresses with one * pattern.`,
  );
}

/** Without a path, this is the default configuration, and the YAML parser is not loaded. */
export async function loadConfig(path?: string): Promise<Config> {
  if (path === undefined) return DEFAULT_CONFIG;
  const text = readConfigText(path);
  const { parseConfig } = await import('./parse');
  return parseConfig(text, path);
}
