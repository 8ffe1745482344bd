import { linkSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, posix, sep, win32 } from 'node:path';
import { list, type ReadEntry } from 'tar';
import { InputError, systemCause } from '../base/errors';
import type { Limits } from './limits';

/** The Terraform files, and those that their functions usually name. */
const SOURCE_FILES = /\.(tf|tofu)(\.json)?$|\.(tftpl|tpl|tmpl|ya?ml)$|(^|\/)\.terraform\/modules\/modules\.json$/;
const STATE_VARIABLES_OR_PLAN = /\.(tfstate|tfvars|tfplan)\b/;
const TOOL_FILES = /(^|\/)(\.tfhelm\.ya?ml$|\.git\/|\.terraform\/providers\/)/;

/** Reads are small, since each is decompressed in full before a size limit is checked. */
const READ_BYTES = 64 * 1024;
const MAX_LINK_HOPS = 8;

interface Contents {
  readonly files: Map<string, Buffer[]>;
  /** From a link's path to its target's, both from the top of the archive. */
  readonly links: Map<string, string>;
}

/**
 * Writes an archive's Terraform files, and its local charts if they are asked for, into a new folder. It makes no
 * symbolic link: a link to another of those files becomes a hard link, and any other is left out.
 */
export function unpack(archive: string, folder: string, limits: Limits, withCharts = false): void {
  try {
    const source = contentsOf(archive, limits, path => SOURCE_FILES.test(path));
    const { files, links } = withCharts ? withLocalCharts(source, archive, limits) : source;
    const makeParentFolder = (path: string): string => {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      return join(folder, path);
    };
    mkdirSync(folder);
    for (const [path, chunks] of files) writeFileSync(makeParentFolder(path), Buffer.concat(chunks));
    for (const path of links.keys()) {
      let target = path;
      for (let hops = 0; hops < MAX_LINK_HOPS; hops++) target = links.get(target) ?? target;
      if (files.has(target) && !files.has(path)) linkSync(join(folder, target), makeParentFolder(path));
    }
  } catch (error) {
    if (error instanceof InputError) throw error;
    const isDiskFault = (error as NodeJS.ErrnoException).syscall !== undefined;
    throw new InputError(
      isDiskFault ? `it could not be unpacked: ${systemCause(error)}` : 'it is not a valid .tar.gz archive',
    );
  }
}

/** Reads the archive a second time, now that the first has shown which folders are charts. */
function withLocalCharts({ files }: Contents, archive: string, limits: Limits): Contents {
  const charts = [...files.keys()].filter(path => posix.basename(path) === 'Chart.yaml');
  const folders = charts.map(path => path.slice(0, -'Chart.yaml'.length));
  return contentsOf(
    archive,
    limits,
    path => SOURCE_FILES.test(path) || path.endsWith('.tgz') || folders.some(folder => path.startsWith(folder)),
  );
}

/**
 * An entry's path from the top of the archive, or `undefined` if it leads out of it. As for HCP Terraform, a leading
 * slash is dropped and a backslash is a part of a name. On Windows, `tar` has made each backslash a slash.
 */
function pathInside(path: string): string | undefined {
  const normalised = posix.join('.', path);
  return /^\.\.(\/|$)/.test(normalised) ? undefined : normalised;
}

/** These never reach the disk, even from a chart's folder. A Terraform file such as `a.tfstate-backend.tf` does. */
function isNeverUnpacked(path: string): boolean {
  const name = posix.basename(path);
  return TOOL_FILES.test(path) || (STATE_VARIABLES_OR_PLAN.test(name) && !/\.(tf|tofu)$/.test(name));
}

function contentsOf(archive: string, limits: Limits, isWanted: (path: string) => boolean): Contents {
  const contents: Contents = { files: new Map(), links: new Map() };
  const totals = { entries: 0, expandedBytes: 0, sourceBytes: 0 };
  const filter = (_path: string, { size }: { size: number }): boolean => {
    if (++totals.entries > limits.archiveEntries) {
      throw new InputError(`it has more than ${limits.archiveEntries} entries`);
    }
    if ((totals.expandedBytes += size) > limits.expandedBytes) {
      throw new InputError(`it expands to more than ${limits.expandedBytes / 1e6} MB`);
    }
    return true;
  };
  const onReadEntry = (entry: ReadEntry): void => {
    const path = pathInside(entry.path);
    if (path === undefined || !isWanted(path) || isNeverUnpacked(path)) return;
    if (sep === win32.sep && /[:\\]/.test(path)) {
      throw new InputError('the name of one of its files has a character that Windows does not allow');
    }
    const { type, linkpath, size } = entry;
    if (linkpath) {
      const isFromTop = type === 'Link' || posix.isAbsolute(linkpath);
      contents.links.set(path, isFromTop ? posix.normalize(linkpath) : posix.join(posix.dirname(path), linkpath));
    } else if (type === 'File') {
      if ((totals.sourceBytes += size) > limits.sourceBytes) {
        throw new InputError(`it holds more than ${limits.sourceBytes / 1e6} MB of Terraform files`);
      }
      const chunks: Buffer[] = [];
      contents.files.set(path, chunks);
      // The reader uses its buffer again, so each chunk is copied.
      entry.on('data', chunk => chunks.push(Buffer.from(chunk)));
    }
  };
  list({ file: archive, sync: true, strict: true, maxReadSize: READ_BYTES, filter, onReadEntry });
  return contents;
}
