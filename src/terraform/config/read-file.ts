import { readFileSync, realpathSync, statSync } from 'node:fs';
import { errorCode, systemCause } from '../../base/errors';
import type { NotChecked } from '../../base/not-checked';
import { pathWithin } from '../../base/repository';

const MAX_MEGABYTES = 16;

export const OUTSIDE_REASON = 'it lies outside the configuration that was given';

/** Both paths must have their symbolic links resolved. If `within` is `undefined`, nothing is outside. */
export function isOutside(realPath: string, within: string | undefined): boolean {
  return within !== undefined && pathWithin(within, realPath) === undefined;
}

/** The problem to report for a file that is larger than the limit, and otherwise `undefined`. */
export function sizeProblem(path: string, size: number): NotChecked | undefined {
  return size > MAX_MEGABYTES * 2 ** 20
    ? { subject: path, reason: `the file is larger than ${MAX_MEGABYTES} MB`, remedy: 'split it' }
    : undefined;
}

/** Reads a file of the configuration. With `within`, a link that leads out of that folder is refused. */
export function readFile(path: string, within?: string): { readonly bytes: Buffer } | NotChecked {
  const refuse = (reason: string, remedy: string): NotChecked => ({ subject: path, reason, remedy });
  try {
    if (within !== undefined && isOutside(realpathSync.native(path), within)) {
      return refuse(OUTSIDE_REASON, 'put the file in place of the link');
    }
    const stats = statSync(path);
    if (!stats.isFile()) return refuse('it is not a regular file', 'remove it from the module');
    return sizeProblem(path, stats.size) ?? { bytes: readFileSync(path) };
  } catch (error) {
    if (errorCode(error) === undefined) throw error;
    return refuse(`the file cannot be read: ${systemCause(error)}`, 'make it readable');
  }
}
