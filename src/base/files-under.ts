import { readdirSync, realpathSync, type Dirent } from 'node:fs';
import { join, posix } from 'node:path';
import { compareText } from './collections';
import { InputError, systemCause } from './errors';
import { statOf } from './stat';

/** These folders hold other people's modules and packages, which may come with test plans. */
const SKIPPED_FOLDERS = new Set(['.git', '.terraform', '.terragrunt-cache', 'node_modules']);

/** The wanted files below a folder, sorted, by their path from it. Follows links, and enters no folder twice. */
export function filesUnder(root: string, isWanted: (name: string) => boolean): string[] {
  const enteredFolders = new Set<string>();
  // Links to folders wait here until the real folders are done, so that a folder goes by the path that Git knows.
  const startingFolders = [''];
  const visit = (subfolder: string): string[] =>
    entriesOf(join(root, subfolder), enteredFolders).flatMap(entry => {
      const path = posix.join(subfolder, entry.name);
      const stats = entry.isSymbolicLink() ? statOf(join(root, path)) : entry;
      // A broken link is kept, so that reading it says what is wrong.
      if (!stats?.isDirectory()) return isWanted(entry.name) && (stats?.isFile() ?? true) ? [path] : [];
      if (SKIPPED_FOLDERS.has(entry.name)) return [];
      if (!entry.isSymbolicLink()) return visit(path);
      startingFolders.push(path);
      return [];
    });
  const files: string[][] = [];
  for (const folder of startingFolders) files.push(visit(folder));
  // The separator sorts first, which puts `app/x` before `app-2/x`.
  return files.flat().sort((left, right) => compareText(left.replaceAll('/', '\0'), right.replaceAll('/', '\0')));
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
