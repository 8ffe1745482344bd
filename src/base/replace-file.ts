import {
  accessSync,
  closeSync,
  constants,
  fchmodSync,
  fchownSync,
  fsyncSync,
  openSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { InputError, systemCause } from './errors';

export interface FileReplacement {
  /** The file's path, with symbolic links resolved. The file need not exist. */
  readonly realPath: string;
  readonly after: string | Uint8Array;
  /** The content to restore if a later file cannot be replaced. */
  readonly before?: Uint8Array;
  /** Default: the mode that the file has. */
  readonly mode?: number;
}

/** A file, and the temporary files beside it that hold its new and its old content. */
interface StagedFile {
  readonly path: string;
  readonly newContentPath: string;
  readonly backupPath: string | undefined;
}

const SAME_OWNER = -1;

/**
 * Replaces all of the files or none, keeping their mode and owner. The new content and a copy to roll back with are
 * written before the first file is touched. Each file then changes in one rename, so nobody reads half of it.
 */
export function replaceFiles(files: readonly FileReplacement[], nameOf: (path: string) => string): void {
  const temporaries: string[] = [];
  const replacedFiles: StagedFile[] = [];
  let currentPath = '';
  try {
    const stagedFiles = files.map(({ realPath: path, before, after, mode }): StagedFile => {
      currentPath = path;
      return {
        path,
        newContentPath: stage(path, after, temporaries, mode),
        backupPath: before && stage(path, before, temporaries),
      };
    });
    for (const file of stagedFiles) {
      currentPath = file.path;
      renameSync(file.newContentPath, file.path);
      replacedFiles.push(file);
    }
  } catch (error) {
    const changedNames = replacedFiles
      .filter(({ backupPath, path }) => backupPath === undefined || !succeeds(() => renameSync(backupPath, path)))
      .map(({ path }) => nameOf(path));
    const outcome =
      changedNames.length === 0 ? 'Nothing was changed.' : `Only these files were changed: ${changedNames.join(', ')}.`;
    throw new InputError(`cannot write ${nameOf(currentPath)}: ${systemCause(error)}. ${outcome}`);
  } finally {
    for (const path of temporaries) succeeds(() => rmSync(path, { force: true }));
  }
}

/**
 * Writes content to a temporary file beside `path`, and gives that file's path. Its name starts with a dot, so
 * Terraform would not load it if a crash left it behind.
 */
function stage(path: string, content: string | Uint8Array, temporaries: string[], mode?: number): string {
  const oldStats = statSync(path, { throwIfNoEntry: false });
  // A rename would replace even a read-only file.
  if (oldStats) accessSync(path, constants.W_OK);
  const temporary = join(dirname(path), `.tfhelm-${crypto.randomUUID()}.tmp`);
  const descriptor = openSync(temporary, 'wx', mode ?? (oldStats && 0o600));
  temporaries.push(temporary);
  try {
    writeFileSync(descriptor, content);
    if (oldStats) {
      // Only root can give a file away; others can still keep its group.
      if (!succeeds(() => fchownSync(descriptor, oldStats.uid, oldStats.gid))) {
        succeeds(() => fchownSync(descriptor, SAME_OWNER, oldStats.gid));
      }
      fchmodSync(descriptor, mode ?? oldStats.mode);
    }
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
  return temporary;
}

function succeeds(action: () => void): boolean {
  try {
    action();
    return true;
  } catch {
    return false;
  }
}
