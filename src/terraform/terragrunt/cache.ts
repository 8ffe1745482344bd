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
const MAX_PATH_LENGTH = 4096;
const SHA256_HEX_LENGTH = 64;

export interface CachedCopy {
  /** The root folder of the copy. Terragrunt copies the whole folder that comes before the `//` of a source. */
  readonly root: string;
  /** Where the engine ran: `root`, or a folder below it. */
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
  if (steps.length >= 2) return { root: join(cache, ...steps.slice(0, 2)), workingDirectory: folder };
  const sharedCaches = downloadDirectory ? [resolve(unit, downloadDirectory, hashOf(unit))] : [];
  const copies = [...sharedCaches, ...subfoldersOf(cache)].flatMap(subfoldersOf).flatMap(root => {
    const folders = [...foldersBelow(root, subfolder => !existsSync(join(subfolder, MANIFEST)))];
    return folders.flatMap(workingDirectory => {
      const copiedAt = statOf(join(workingDirectory, MANIFEST))?.mtimeMs;
      return copiedAt === undefined ? [] : { root, workingDirectory, copiedAt };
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
      path => hashOf(pathToFileURL(path).href) === basename(copy.root),
    );
  const nearbyOriginal = [firstGuess ?? [], foldersUpFrom(unit)].flat().find(isOriginal);
  if (nearbyOriginal !== undefined || !hasLocalSource(copy)) return nearbyOriginal;
  for (const folder of foldersBelow(projectRootOf(unit))) if (isOriginal(folder)) return folder;
  return undefined;
}

/** Terragrunt records a local source's version as a SHA-256 in hex, and a remote source's as a shorter SHA-1. */
export function hasLocalSource({ root }: CachedCopy): boolean {
  return statOf(join(root, '.terragrunt-source-version'))?.size === SHA256_HEX_LENGTH;
}

/** The unit's path as Terragrunt saw it, which may have been through a link or in a container. */
function recordedUnitPath({ root, workingDirectory }: CachedCopy): string | undefined {
  const manifest = readFile(join(workingDirectory, MANIFEST));
  // The manifest is binary, so the path may start at any slash. The right one's hash names the copy's parent folder.
  const [textBeforeCache = ''] = 'bytes' in manifest ? manifest.bytes.toString().split(`/${CACHE_FOLDER}/`, 1) : [];
  const paths = Array.from(textBeforeCache.slice(0, MAX_PATH_LENGTH).matchAll(/\//g), ({ index }) =>
    textBeforeCache.slice(index),
  );
  return paths.find(path => hashOf(path) === basename(dirname(root)));
}

/** The root of the repository. Without Git, the folder above the outermost Terragrunt file, where modules often lie. */
function projectRootOf(unit: string): string {
  const hasTerragruntFile = (folder: string): boolean =>
    ['root.hcl', UNIT_FILE].some(name => existsSync(join(folder, name)));
  return repositoryRoot(unit) ?? dirname(foldersUpFrom(unit).findLast(hasTerragruntFile) ?? unit);
}

function hashOf(text: string): string {
  return builtin('node:crypto').hash('sha1', text, 'base64url');
}

/** `root` and the folders below it, nearest first. */
function* foldersBelow(root: string, isEntered: (folder: string) => boolean = () => true): Generator<string> {
  const folders = [root];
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
