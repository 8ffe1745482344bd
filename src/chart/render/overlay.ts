// Shows Helm a chart with files added or replaced, while the chart itself stays as it is.
import { mkdirSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { Header } from 'tar/header';
import { statOf } from '../../base/stat';
import type { Chart } from '../load/chart';
import type { AddedTemplate } from './added-templates';

const TAR_BLOCK = 512;

/** Builds the overlay in an empty folder, and gives its path. `undefined` if the folder does not allow that. */
export function overlay({ path }: Chart, added: readonly AddedTemplate[], folder: string): string | undefined {
  try {
    return statSync(path).isFile() ? overlayArchive(path, added, folder) : overlayFolder(path, added, folder);
  } catch {
    return undefined;
  }
}

/**
 * Makes symbolic links and no copies, since a chart's folder may also hold state, plans and variable files. Helm
 * follows the links, so `.helmignore` and `.Files` work as in the folder itself.
 */
function overlayFolder(chart: string, added: readonly AddedTemplate[], parent: string): string {
  const folder = join(parent, 'chart');
  // The added files are written before any link exists, so that no write can pass through one.
  for (const { path, text } of added) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  // A temporary folder inside the chart would make a loop.
  const entriesOf = (path: string): string[] =>
    readdirSync(path).filter(name => !(parent + sep).startsWith(join(path, name) + sep));
  mkdirSync(join(folder, 'templates'), { recursive: true });
  const ownNames = readdirSync(folder);
  for (const name of entriesOf(chart)) if (!ownNames.includes(name)) symlinkSync(join(chart, name), join(folder, name));
  const templates = join(chart, 'templates');
  if (!statOf(templates)) return folder;
  // The links to the templates go through this link to stay short. On ext4, a long link takes a millisecond to delete.
  symlinkSync(templates, join(parent, 'own'));
  for (const name of entriesOf(templates)) symlinkSync(join('..', '..', 'own', name), join(folder, 'templates', name));
  return folder;
}

/** Appends the files, since Helm takes the last values.yaml. Nothing is unpacked, so no path is ever followed. */
function overlayArchive(archive: string, added: readonly AddedTemplate[], folder: string): string {
  const padded = (size: number): number => Math.ceil(size / TAR_BLOCK) * TAR_BLOCK;
  const tar = gunzipSync(readFileSync(archive));
  // Empty blocks mark the end of the archive.
  let end = 0;
  for (let header; end < tar.length && !(header = new Header(tar, end)).nullBlock;) {
    end += TAR_BLOCK + padded(header.size ?? 0);
  }
  const entries = added.flatMap(({ path, text }) => {
    const [header, body] = [Buffer.alloc(TAR_BLOCK), Buffer.from(text)];
    new Header({ path: `chart/${path}`, type: 'File', size: body.length, mode: 0o600 }).encode(header);
    return [header, Buffer.concat([body], padded(body.length))];
  });
  const path = join(folder, 'chart.tgz');
  writeFileSync(path, gzipSync(Buffer.concat([tar.subarray(0, end), ...entries]), { level: 0 }));
  return path;
}
