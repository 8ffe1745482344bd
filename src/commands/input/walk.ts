import { readdirSync, realpathSync, type Dirent } from 'node:fs';
import { join, posix } from 'node:path';
import { compareText } from '../../base/collections';
import { InputError, systemCause } from '../../base/errors';
import { statOf } from '../../base/stat';

/** These folders hold other people's modules and packages, which may come with test plans. */
const SKIPPED_FOLDERS = new Set(['.git', '.terraform', '.terragrunt-cache', 'node_modules']);

/** The wanted files below a folder, by their path from it. Follows links, and enters no folder twice. */
export function filesUnder(root: string, isWanted: (name: string) => boolean): string[] {
  const enteredFolders = new Set<string>();
  const visit = (subfolder: string): string[] =>
    entriesOf(join(root, subfolder), enteredFolders).flatMap(entry => {
      const path = posix.join(subfolder, entry.name);
      const stats = entry.isSymbolicLink() ? statOf(join(root, path)) : entry;
      if (stats?.isDirectory()) return SKIPPED_FOLDERS.has(entry.name) ? [] : visit(path);
      // A broken link is kept, so that reading it says what is wrong.
      return isWanted(entry.name) && (stats?.isFile() ?? true) ? [path] : [];
    });
  return visit('');
}

function entriesOf(folder: string, enteredFolders: Set<string>): Dirent[] {
  try {
    const realPath = realpathSync.native(folder);
    if (enteredFolders.has(realPath)) return [];
    enteredFolders.add(realPath);
    return readdirSync(folder, { withFileTypes: true }).sort((left, right) => compareText(left.name, right.name));
  } catch (error) {
    throw new InputError(`${folder}: cannot read the folder: ${systemCause(error)}`);
  }
}
