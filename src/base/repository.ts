import { existsSync } from 'node:fs';
import { dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';

/** A folder and each one above it, nearest first. */
export function foldersUpFrom(directory: string): string[] {
  const folder = resolve(directory);
  return dirname(folder) === folder ? [folder] : [folder, ...foldersUpFrom(dirname(folder))];
}

/** The top of the Git checkout that holds a folder. In a worktree or a submodule `.git` is a file. */
export function repositoryRoot(directory: string): string | undefined {
  return foldersUpFrom(directory).find(folder => existsSync(join(folder, '.git')));
}

export function withForwardSlashes(path: string): string {
  return path.split(sep).join('/');
}

/** A path relative to a folder, with forward slashes. `undefined` if it lies outside. */
export function pathWithin(folder: string, path: string): string | undefined {
  const relativePath = withForwardSlashes(relative(folder, path));
  return relativePath === '..' || relativePath.startsWith('../') || isAbsolute(relativePath) ? undefined : relativePath;
}
