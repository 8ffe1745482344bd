import { resolve } from 'node:path';
import { uniqueBy } from '../../base/collections';
import { InputError } from '../../base/errors';

/**
 * The paths that a command was given, each one once.
 * @throws InputError for an empty list, which would pass with nothing checked.
 */
export function distinctPaths(paths: readonly string[]): string[] {
  // JavaScript would take a string for a list of its characters, and so search `/`.
  if (typeof paths === 'string' || paths.length === 0) {
    throw new InputError('no path was given. Give a list of one or more files or folders.');
  }
  return uniqueBy(paths, path => (path === '-' ? path : resolve(path)));
}
