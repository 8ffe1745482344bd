// Terragrunt copies a unit's source to `<cache>/<hash of the unit's path>/<hash of the source's URL>`, copies the
// unit's own files over the module in that folder, and runs the engine there.
import { existsSync, readdirSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { builtin } from '../../base/builtin';
import { foldersUpFrom, pathWithin, repositoryRoot } from '../../base/repository';
import { statOf } from '../../base/stat';
import { readFile } from '../config/read-file';
import { CACHE_FOLDER, MANIFEST, UNIT_FILE } from './unit-path';

const MAX_SEARCHED_FOLDERS = 50_000;

export interface CachedCopy {
  /** The top folder of the copy. Terragrunt copies the whole folder that comes before the `//` of a source. */
  readonly top: string;
  /** Where the engine ran: `top`, or a folder below it. */
  readonly workingDirectory: string;
}

/** The copy that contains `folder`, or else the copy that Terragrunt used last. All paths have their links resolved. */
export function cachedCopyOf(
  unit: string,
  folder: string,
  downloadDirectory: string | undefined,
): CachedCopy | undefined {
  const cache = join(unit, CACHE_FOLDER);
  const steps = pathWithin(cache, folder)?.split('/') ?? [];
  if (steps.length >= 2) return { top: join(cache, ...steps.slice(0, 2)), workingDirectory: folder };
  const shared = downloadDirectory ? [resolve(unit, downloadDirectory, hashOf(unit))] : [];
  const copies = [...shared, ...subfoldersOf(cache)].flatMap(subfoldersOf).flatMap(top => {
    const folders = [...foldersBelow(top, below => !existsSync(join(below, MANIFEST)))];
    return folders.flatMap(workingDirectory => {
      const copiedAt = statOf(join(workingDirectory, MANIFEST))?.mtimeMs;
      return copiedAt === undefined ? [] : { top, workingDirectory, copiedAt };
    });
  });
  return copies.sort((left, right) => right.copiedAt - left.copiedAt)[0];
}

/**
 * The local folder that a copy was made from. A `source` can be computed with any of Terragrunt's functions, so it is
 * not evaluated. Instead, folders are tried, starting with `firstGuess`, until a folder's hash is the copy's name.
 */
export function originalFolderOf(copy: CachedCopy, unit: string, firstGuess: string | undefined): string | undefined {
  const recordedUnit = recordedUnitPath(copy) ?? unit;
  const isOriginal = (folder: string): boolean =>
    [folder, resolve(recordedUnit, relative(unit, folder))].some(
      path => hashOf(pathToFileURL(path).href) === basename(copy.top),
    );
  const near = [firstGuess ?? [], foldersUpFrom(unit)].flat().find(isOriginal);
  if (near !== undefined || !isOfLocalSource(copy)) return near;
  for (const folder of foldersBelow(topOfProject(unit))) if (isOriginal(folder)) return folder;
  return undefined;
}

/** Terragrunt records a local source's version as a SHA-256 in hex, and a remote source's as a shorter SHA-1. */
export function isOfLocalSource({ top }: CachedCopy): boolean {
  return statOf(join(top, '.terragrunt-source-version'))?.size === 64;
}

/** The unit's path as Terragrunt saw it, which may have been through a link or in a container. */
function recordedUnitPath({ top, workingDirectory }: CachedCopy): string | undefined {
  const read = readFile(join(workingDirectory, MANIFEST), false, undefined);
  const [before = ''] = 'bytes' in read ? read.bytes.toString().split(`/${CACHE_FOLDER}/`, 1) : [];
  const paths = Array.from(before.slice(0, 4096).matchAll(/\//g), ({ index }) => before.slice(index));
  return paths.find(path => hashOf(path) === basename(dirname(top)));
}

/** The top of the repository. Without Git, the folder above the outermost Terragrunt file, where modules often lie. */
function topOfProject(unit: string): string {
  const isConfigured = (folder: string): boolean =>
    ['root.hcl', UNIT_FILE].some(name => existsSync(join(folder, name)));
  return repositoryRoot(unit) ?? dirname(foldersUpFrom(unit).findLast(isConfigured) ?? unit);
}

function hashOf(text: string): string {
  return builtin('node:crypto').hash('sha1', text, 'base64url');
}

/** `top` and the folders below it, nearest first. */
function* foldersBelow(top: string, isEntered: (folder: string) => boolean = () => true): Generator<string> {
  const folders = [top];
  for (const folder of folders) {
    yield folder;
    if (folders.length < MAX_SEARCHED_FOLDERS && isEntered(folder)) folders.push(...subfoldersOf(folder));
  }
}

function subfoldersOf(folder: string): string[] {
  try {
    return readdirSync(folder, { withFileTypes: true })
      .filter(entry => entry.isDirectory() && !entry.name.startsWith('.') && entry.name !== 'node_modules')
      .map(({ name }) => join(folder, name));
  } catch {
    return [];
  }
}
