import { realpathSync } from 'node:fs';
import { basename, isAbsolute, join, resolve } from 'node:path';
import { pathWithin } from '../../base/repository';
import { statOf } from '../../base/stat';
import { decodeText } from '../../base/text';
import { parseFile } from '../../hcl/parse';
import { ParseError, tryParse } from '../../hcl/parse-error';
import type { Range, WrittenBlock } from '../../hcl/syntax';
import { literalText } from '../../hcl/walk';
import { holdsTerraformFiles, isLocalSource } from '../config/files';
import { readFile } from '../config/read-file';
import type { TerragruntUnit } from '../config/source';
import { cachedCopyOf, hasLocalSource, originalFolderOf } from './cache';
import { isGeneratedUnit, UNIT_FILE, unitFileOf } from './unit-path';

/**
 * Where a unit's files are, and where they came from. `folder` is the unit's own, or one in its cache. Gives
 * `undefined` if no Terraform file can be found, as with a remote source and no cache.
 */
export function openUnit(
  unitFolder: string,
  folder: string,
  downloadDirectory: string | undefined,
): TerragruntUnit | undefined {
  const unit = realpathSync.native(unitFolder);
  const blocks = blocksOf(join(unit, UNIT_FILE));
  const localSource = writtenSource(unit, blocks);
  const copy = cachedCopyOf(unit, realpathSync.native(folder), downloadDirectory);
  const workingDirectory = copy?.workingDirectory ?? localSource?.module ?? unit;
  if (![workingDirectory, unit].some(holdsTerraformFiles)) return undefined;
  const sourceRoot =
    copy && (originalFolderOf(copy, unit, localSource?.root) ?? (hasLocalSource(copy) ? localSource?.root : undefined));
  const isGenerated = isGeneratedUnit(unit);
  const editableBlocks = isGenerated ? blocksOf(unitFileOf(unit)) : blocks;

  function originalOf(path: string): string | undefined {
    // The unit's own files are copied last, so they win.
    const unitFile = fileAt(unit, pathWithin(workingDirectory, path));
    if (unitFile !== undefined) return isGenerated ? undefined : unitFile;
    const pathInSource = copy && pathWithin(copy.root, path);
    return pathInSource === undefined ? path : fileAt(sourceRoot, pathInSource);
  }

  return {
    folder: unit,
    workingDirectory,
    isCopied: copy !== undefined,
    originalOf,
    declarationOf: path => declarationIn(editableBlocks, basename(path), basename(unit)),
  };
}

function fileAt(folder: string | undefined, path: string | undefined): string | undefined {
  const file = folder === undefined || path === undefined ? undefined : join(folder, path);
  return file !== undefined && statOf(file)?.isFile() ? file : undefined;
}

function blocksOf(path: string): readonly WrittenBlock[] {
  const content = readFile(path);
  if (!('bytes' in content)) return [];
  const parsed = tryParse(() => parseFile({ path, text: decodeText(content.bytes), downloaded: false }));
  return parsed instanceof ParseError ? [] : parsed.body.blocks;
}

/** The folders of a `terraform { source }` that is a plain path: `root` is the part before any `//`. */
function writtenSource(unit: string, blocks: readonly WrittenBlock[]): { root: string; module: string } | undefined {
  const terraform = blocks.find(({ type }) => type === 'terraform');
  const source = terraform && literalText(terraform, 'source');
  if (source === undefined || !(isLocalSource(source) || isAbsolute(source))) return undefined;
  const [root = '', subfolder = ''] = source.split('//');
  const module = join(resolve(unit, root), subfolder);
  return statOf(module)?.isDirectory() ? { root: resolve(unit, root), module: realpathSync.native(module) } : undefined;
}

/**
 * The block that brings a file into a unit: its `generate` block, a stack's `unit` block, or else the block that names
 * the source.
 */
function declarationIn(blocks: readonly WrittenBlock[], fileName: string, unitName: string): Range | undefined {
  const bringsFileIn = (block: WrittenBlock): boolean =>
    basename(literalText(block, 'path') ?? '') === (block.type === 'unit' ? unitName : fileName);
  const block =
    blocks.find(bringsFileIn) ??
    blocks.find(({ type, attributes }) => type === 'terraform' && attributes.has('source')) ??
    blocks.find(({ type }) => type === 'include') ??
    blocks[0];
  return block?.range;
}
