import { basename, dirname, join, resolve } from 'node:path';
import { uniqueBy } from '../../base/collections';
import { InputError } from '../../base/errors';
import { filesUnder } from '../../base/files-under';
import { pathWithin } from '../../base/repository';
import { statOf } from '../../base/stat';
import { expandedCallCount } from '../../terraform/config/called-modules';
import { holdsTerraformFiles, isConfiguration, type Engine } from '../../terraform/config/files';
import { openSource } from '../../terraform/config/open';
import type { ModuleSource, Source } from '../../terraform/config/source';
import type { SourceOptions } from '../options';
import { distinctPaths } from './paths';

export interface FoundModule {
  /** The path as the user gave it, followed by any subfolder. */
  readonly folder: string;
  /** The source with this module as its root. An unreadable file is reported only by the first source that reads it. */
  readonly source: Source;
}

/** Limits the work: if each module calls the next module twice, the number of calls doubles with every level. */
const MAX_CALLS = 10_000;

/**
 * Every module in or below some folders, except downloaded modules. A file stands for its folder. Each module is parsed
 * once, however often it is called.
 * @throws InputError for a folder that cannot be read, holds no module, or leads to too many calls.
 */
export function modulesUnder(
  paths: readonly string[],
  { env = {} }: Pick<SourceOptions, 'env'>,
  engine?: Engine,
): FoundModule[] {
  const dataDirectory = env['TF_DATA_DIR'] || undefined;
  const folders = uniqueBy(
    distinctPaths(paths).flatMap(path => moduleFolders(path, engine)),
    folder => resolve(folder),
  );
  const dataFolders =
    dataDirectory === undefined ? [] : folders.map(folder => resolve(folder, dataDirectory, 'modules'));
  const sharedModules = new Map<string, ModuleSource>();
  const modules = folders
    .filter(folder => !dataFolders.some(data => pathWithin(data, folder) !== undefined))
    .map(folder => ({ folder, source: openSource(folder, { engine, dataDirectory, sharedModules }) }));
  const oversizedModule = modules.find(({ source }) => expandedCallCount(source) > MAX_CALLS);
  if (oversizedModule) {
    throw new InputError(
      `${oversizedModule.folder}: the module leads to more than ${MAX_CALLS} module calls, which is the limit`,
    );
  }
  return modules;
}

function moduleFolders(path: string, engine: Engine | undefined): string[] {
  if (statOf(path)?.isFile()) {
    if (holdsTerraformFiles(dirname(path))) return [dirname(path)];
    throw new InputError(`${path}: its folder holds no Terraform files. Name a module's folder or one of its files`);
  }
  const files = filesUnder(path, name => isConfiguration(name));
  if (files.length === 0) throw new InputError(`${path}: the folder holds no Terraform files`);
  return [
    ...new Set(files.filter(file => isConfiguration(basename(file), engine)).map(file => join(path, dirname(file)))),
  ];
}
