import { lstatSync, realpathSync } from 'node:fs';
import { join, normalize, relative, resolve, sep } from 'node:path';
import { once } from '../../base/collections';
import { errorCode, InputError, systemCause } from '../../base/errors';
import { objectOf, parseJson } from '../../base/json';
import { pathWithin } from '../../base/repository';
import { decodeText } from '../../base/text';
import { configurationFiles, DATA_FOLDER, isLocalSource } from './files';
import { isOutside, OUTSIDE_REASON, readFile } from './read-file';
import type { OpenSourceOptions } from './source';
import { manifestOf, type ModuleFolder, type ModuleStore, type StoredFile } from './store';

/** The modules in a working directory. `within` is a real path. Throws an `InputError` if there is no root module. */
export function diskStore(directory: string, { engine, within, dataDirectory }: OpenSourceOptions): ModuleStore {
  const root = folderAt(() => realpathSync.native(directory), false);
  if ('cause' in root) {
    throw new InputError(
      `cannot read the source in ${directory}: ${root.cause}. --source takes the root module's folder.`,
    );
  }
  const rootPath = root.path;
  const modulesFolder = resolve(rootPath, dataDirectory || DATA_FOLDER, 'modules');
  // If `modules.json` cannot be read, no module counts as installed.
  const manifest = once(() => {
    const result = readFile(join(modulesFolder, 'modules.json'), within);
    return manifestOf('bytes' in result ? objectOf(parseJson(decodeText(result.bytes)))['Modules'] : undefined);
  });

  function isInstalled(realPath: string): boolean {
    const isInDefaultDataFolder =
      realPath.includes(DATA_FOLDER) && relative(rootPath, realPath).split(sep).includes(DATA_FOLDER);
    return isInDefaultDataFolder || (dataDirectory !== undefined && pathWithin(modulesFolder, realPath) !== undefined);
  }

  function storedFile(folder: string, name: string, isLink: boolean): StoredFile {
    return {
      name,
      read() {
        const path = join(folder, name);
        if (!isLink) return readFile(path);
        const result = readFile(path, within);
        return 'bytes' in result ? { ...result, downloaded: isInstalled(realpathSync.native(path)) } : result;
      },
    };
  }

  function folderAt(realPath: () => string, downloaded: boolean): ModuleFolder | { readonly cause: string } {
    try {
      const path = realPath();
      if (isOutside(path, within)) return { cause: OUTSIDE_REASON };
      const files = configurationFiles(path, engine).map(entry => storedFile(path, entry.name, entry.isSymbolicLink()));
      return files.length > 0 ? { path, downloaded, files } : { cause: 'it holds no Terraform files' };
    } catch (error) {
      return { cause: errorCode(error) === 'ENOTDIR' ? 'it is not a folder' : systemCause(error) };
    }
  }

  return {
    root,
    find(calls, parentDirectory, writtenSource) {
      const key = calls.join('.');
      // A source that is computed from variables is known only to `init`.
      const source = writtenSource ?? manifest().get(key)?.source ?? '';
      const isLocal = isLocalSource(source);
      const remedy = isLocal
        ? 'check out the whole configuration, with its modules'
        : 'run "terraform init" in the root module';
      const [baseFolder, modulePath] = isLocal
        ? [parentDirectory, source.replaceAll('\\', '/')]
        : [rootPath, manifest().get(key)?.directory];
      if (modulePath === undefined) return { reason: 'the module is not installed', remedy };

      const path = resolve(baseFolder, modulePath);
      // This is tested before the disk is read, so that the message does not reveal what exists outside `within`.
      const folder = isOutside(path, within)
        ? { cause: OUTSIDE_REASON }
        : folderAt(() => normalize(relative(baseFolder, path)).split(sep).reduce(realChild, baseFolder), !isLocal);
      if ('cause' in folder) return { reason: `the module's folder cannot be read: ${folder.cause}`, remedy };
      return { ...folder, downloaded: folder.downloaded || isInstalled(folder.path) };
    },
  };
}

/** The real path of a folder's entry. A plain `realpath` would check every folder above it again, for each module. */
function realChild(realFolder: string, name: string): string {
  const path = resolve(realFolder, name);
  return lstatSync(path).isSymbolicLink() ? realpathSync.native(path) : path;
}
