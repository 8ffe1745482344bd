// Shows Helm a chart with files added or replaced, while the chart itself stays as it is.
import { mkdirSync, readdirSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { gzipSync } from 'node:zlib';
import { Header } from 'tar/header';
import { Pax } from 'tar/pax';
import { statOf } from '../../base/stat';
import type { Chart } from '../load/chart';
import type { ChartFiles } from '../load/files';
import { storedFiles } from '../load/read';
import type { AddedTemplate } from './added-templates';

const TAR_BLOCK = 512;
const TERRAFORM_FILE = /(?:^|\/)\.terraform\/|\.tf(?:state|vars|plan)\b|(?:^|\/)tfplan$/;

/** Builds the overlay in an empty folder, and gives its path. `undefined` if it cannot be written. */
export function overlay(chart: Chart, additions: readonly AddedTemplate[], folder: string): string | undefined {
  try {
    if (statSync(chart.path).isFile()) return overlayArchive(chart.files, additions, folder);
    try {
      return overlayFolder(chart.path, additions, folder);
    } catch {
      // Windows allows no symbolic links without developer mode, so there the chart is packaged.
      const files = storedFiles(chart);
      return (
        files && overlayArchive(new Map([...files].filter(([path]) => !TERRAFORM_FILE.test(path))), additions, folder)
      );
    }
  } catch {
    return undefined;
  }
}

/**
 * Makes symbolic links and no copies, since a chart's folder may also hold state, plans and variable files. Helm
 * follows the links, so `.helmignore` and `.Files` work as in the folder itself.
 */
function overlayFolder(chart: string, additions: readonly AddedTemplate[], parent: string): string {
  const folder = join(parent, 'chart');
  // The added files are written before any link exists, so that no write can pass through one.
  for (const { path, text } of additions) {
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

/** Packages the files from memory. Nothing is unpacked, so no path in an archive is ever followed. */
function overlayArchive(files: ChartFiles, additions: readonly AddedTemplate[], folder: string): string {
  const allFiles = new Map([...files, ...additions.map(({ path, text }) => [path, Buffer.from(text)] as const)]);
  const blocks = [...allFiles].flatMap(([name, bytes]) => {
    const [path, header] = [`chart/${name}`, Buffer.alloc(TAR_BLOCK)];
    const needsPax = new Header({ path, type: 'File', size: bytes.length, mode: 0o600 }).encode(header);
    const padding = Buffer.alloc(Math.ceil(bytes.length / TAR_BLOCK) * TAR_BLOCK - bytes.length);
    return [...(needsPax ? [new Pax({ path }).encode()] : []), header, bytes, padding];
  });
  const archive = join(folder, 'chart.tgz');
  writeFileSync(archive, gzipSync(Buffer.concat(blocks), { level: 0 }));
  return archive;
}
