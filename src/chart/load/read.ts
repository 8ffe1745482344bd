import { readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { Parser } from 'tar/parse';
import { pathWithin } from '../../base/repository';
import { statOf } from '../../base/stat';
import { decodeText } from '../../base/text';
import { dataEntryTest, type ChartFiles } from './files';
import { ignoredBy } from './helmignore';

/** Helm's own limit on an unpacked chart. */
const MAX_BYTES = 100 * 1024 * 1024;
const MAX_FOLDER_DEPTH = 30;
const NEEDED_FOR_RENDERING =
  /^(?:(?:Chart|requirements)\.(?:yaml|lock)|values\.yaml|values\.schema\.json|templates|charts|crds)$/;

/** @throws when the archive is damaged or too large. */
export function unpack(archive: Buffer): ChartFiles {
  const files = new Map<string, Buffer>();
  const faults: unknown[] = [];
  // Given a whole buffer, the parser finishes before `end` returns.
  new Parser({
    strict: true,
    onReadEntry: entry => {
      const chunks: Buffer[] = [];
      entry
        .on('data', chunk => chunks.push(chunk))
        .on('end', () => {
          if (entry.type !== 'Directory') files.set(entry.path.replace(/^[^/]*\//, ''), Buffer.concat(chunks));
        });
    },
  })
    .on('error', (fault: unknown) => faults.push(fault))
    .end(gunzipSync(archive, { maxOutputLength: MAX_BYTES }));
  if (faults.length > 0) throw new Error('damaged archive');
  return files;
}

/**
 * Reads only the files that rendering needs, since a chart's folder may be a whole repository. If the caller passes
 * those files as `alreadyRead`, this adds all the others.
 */
export function readFolder(folder: string, alreadyRead?: ChartFiles): ChartFiles {
  const files = new Map(alreadyRead);
  const ignoreFile = join(folder, '.helmignore');
  const isIgnored = ignoredBy(statOf(ignoreFile) ? decodeText(readFileSync(ignoreFile)) : '');
  let totalBytes = [...files.values()].reduce((sum, { length }) => sum + length, 0);
  const visit = (path: string, depth: number): void => {
    const stats = statSync(join(folder, path));
    if (isIgnored(path, stats.isDirectory())) return;
    totalBytes += stats.size;
    if (totalBytes > MAX_BYTES || depth > MAX_FOLDER_DEPTH) throw new Error('chart too large');
    if (stats.isFile()) files.set(path, readFileSync(join(folder, path)));
    else if (stats.isDirectory()) {
      for (const name of readdirSync(join(folder, path))) visit(`${path}/${name}`, depth + 1);
    }
  };
  const names = readdirSync(folder);
  if (!alreadyRead) for (const name of names) if (NEEDED_FOR_RENDERING.test(name)) visit(name, 0);
  const isData = dataEntryTest(files);
  for (const name of names) {
    if (!NEEDED_FOR_RENDERING.test(name) && (alreadyRead ? !isData(name) : isData(name))) visit(name, 0);
  }
  return files;
}

/** Every file that Helm loads, not just those that rendering needs. `undefined` if they cannot all be read. */
export function storedFiles({
  path,
  files,
}: {
  readonly path: string;
  readonly files: ChartFiles;
}): ChartFiles | undefined {
  try {
    return statSync(path).isFile() ? files : readFolder(path, files);
  } catch {
    return undefined;
  }
}

/** Whether a path, and every link under it that Helm would follow, stays inside a folder. */
export function liesWithin(folder: string, path: string): boolean {
  try {
    const isInside = (entry: string): boolean => pathWithin(realpathSync(folder), realpathSync(entry)) !== undefined;
    const seen = new Set<string>();
    const visit = (entry: string): boolean => {
      if (!isInside(entry)) return false;
      const real = realpathSync(entry);
      if (seen.has(real) || !statSync(real).isDirectory()) return true;
      seen.add(real);
      return readdirSync(real, { withFileTypes: true }).every(child => child.isFile() || visit(join(real, child.name)));
    };
    return visit(path);
  } catch {
    return false;
  }
}
