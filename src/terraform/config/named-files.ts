// Reads the files that are passed to `file`, `templatefile`, `fileset` and similar functions. A file that cannot be
// read is not reported: the call is then treated like any function that is not evaluated.
import { readdirSync } from 'node:fs';
import { isAbsolute, join, posix } from 'node:path';
import { cached, compareText } from '../../base/collections';
import { errorCode } from '../../base/errors';
import { statOf } from '../../base/stat';
import { decodeText } from '../../base/text';
import { parseTemplate } from '../../hcl/parse';
import type { Expression } from '../../hcl/syntax';
import { holdsTerraformFiles } from './files';
import { readFile } from './read-file';
import type { NamedFiles, OpenSourceOptions } from './source';

const MAX_LISTED_ENTRIES = 10_000;

/** `root` and `within` are real paths. */
export function namedFiles(root: string, { within, snapshot, unit }: OpenSourceOptions): NamedFiles {
  const contents = new Map<string, Buffer | undefined>();
  const templates = new Map<string, Expression | undefined>();
  const listings = new Map<string, string[] | undefined>();
  // An absolute path, or one from the home folder, is a path on the machine that made the plan.
  const isPortable = (path: string): boolean => !isAbsolute(path) && !path.startsWith('~');
  // Until Terragrunt has copied them together, a unit's own files and those of its `source` are in two folders.
  const isInTwoFolders = unit?.isCopied === false && unit.folder !== root;
  // A file that is missing here may still have existed for the plan: an upload may hold only some of the files, and a
  // saved plan may have been moved away from them.
  const hasAllFiles = within === undefined && !isInTwoFolders && (snapshot === undefined || holdsTerraformFiles(root));
  const canProveAbsence = (path: string): boolean => hasAllFiles && isPortable(path);

  const bytes = (path: string): Buffer | undefined =>
    cached(contents, path, () => {
      const file = (isInTwoFolders ? unit.originalOf(join(root, path)) : undefined) ?? join(root, path);
      const result = isPortable(path) ? readFile(file, within) : undefined;
      return result && 'bytes' in result ? result.bytes : undefined;
    });

  return {
    bytes,
    template: path =>
      cached(templates, path, () => {
        const content = bytes(path);
        return content && parseTemplate(decodeText(content));
      }),
    exists(path) {
      if (bytes(path)) return true;
      return canProveAbsence(path) && !statOf(join(root, path)) ? false : undefined;
    },
    list: folder =>
      cached(listings, folder, () => (canProveAbsence(folder) ? filesBelow(join(root, folder)) : undefined)),
  };
}

/** Follows links, as `fileset` does. The limit on entries also ends a loop of links. */
function filesBelow(root: string): string[] | undefined {
  const files: string[] = [];
  const folders = statOf(root) ? [''] : [];
  try {
    for (const folder of folders) {
      for (const entry of readdirSync(join(root, folder), { withFileTypes: true })) {
        const path = posix.join(folder, entry.name);
        const target = entry.isSymbolicLink() ? statOf(join(root, path)) : entry;
        if (target?.isDirectory()) folders.push(path);
        else if (target?.isFile()) files.push(path);
      }
      if (files.length + folders.length > MAX_LISTED_ENTRIES) return undefined;
    }
  } catch (error) {
    if (errorCode(error) === undefined) throw error;
    return undefined;
  }
  return files.sort(compareText);
}
