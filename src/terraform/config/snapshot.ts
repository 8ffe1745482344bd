import { realpathSync } from 'node:fs';
import { join, posix, resolve } from 'node:path';
import { groupBy } from '../../base/collections';
import { InputError } from '../../base/errors';
import { parseJson } from '../../base/json';
import { statOf } from '../../base/stat';
import { decodeText } from '../../base/text';
import { configurationAmong, type Engine, isLocalSource } from './files';
import { sizeProblem } from './read-file';
import type { ConfigurationSnapshot } from './source';
import { manifestOf, type ModuleFolder, type ModuleStore } from './store';

const NO_BYTES = new Uint8Array();

/**
 * The modules that a saved plan holds. Their files get the paths that they would have on disk, with `directory` as the
 * root module.
 */
export function snapshotStore(directory: string, snapshot: ConfigurationSnapshot, engine?: Engine): ModuleStore {
  const rootPath = statOf(directory) ? realpathSync.native(directory) : resolve(directory);
  const manifest = manifestOf(parseJson(decodeText(snapshot.get('modules.json') ?? NO_BYTES)));
  const entriesByFolder = groupBy(snapshot.keys(), entry => posix.dirname(entry));

  function folderOf(key: string): ModuleFolder | undefined {
    const record = manifest.get(key);
    if (!record) return undefined;
    const path = resolve(rootPath, record.directory);
    const files = (entriesByFolder.get(`m-${key}`) ?? []).map(entry => {
      const [name, bytes] = [posix.basename(entry), snapshot.get(entry) ?? NO_BYTES];
      return { name, read: () => sizeProblem(join(path, name), bytes.length) ?? { bytes } };
    });
    return { path, downloaded: key !== '' && !isLocalSource(record.source), files: configurationAmong(files, engine) };
  }

  const root = folderOf('');
  if (!root) throw new InputError('the saved plan holds no root module. Plan again, or give its folder to --source.');
  return {
    root,
    find: calls => folderOf(calls.join('.')) ?? { reason: 'the saved plan does not hold it', remedy: 'plan again' },
  };
}
