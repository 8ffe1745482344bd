import { cached, groupBy, once, perObject } from '../../base/collections';
import type { NotChecked } from '../../base/not-checked';
import { positionOf } from '../../hcl/position';
import type { ParsedFile, SourceFile, WrittenAttribute, WrittenBlock } from '../../hcl/syntax';
import { isOverrideFile } from './files';
import { loadFile, RUN_VALIDATE } from './module-file';
import { overrideBlock, overrideBlocks } from './override';
import type { LookupKind, ModuleSource } from './source';
import type { ModuleFolder } from './store';

type BlockKind = Exclude<LookupKind, 'local'>;

const BLOCK_KINDS = new Map<string, BlockKind>([
  ['resource', 'resource'],
  ['data', 'resource'],
  ['ephemeral', 'resource'],
  ['module', 'call'],
  ['output', 'output'],
  ['variable', 'variable'],
]);

/** The declarations of one kind, by name. */
interface DeclarationTable<Item> {
  names(): string[];
  get(name: string): Item | undefined;
  /** The declaration as it is written, followed by its overrides. */
  declarations(name: string): readonly Item[];
}

/** Whether a file matches a pattern. It is cached, since one file can declare thousands of resources. */
const fileMatches = perObject(({ text }: SourceFile) => perObject((pattern: RegExp) => pattern.test(text)));

export function openModule(folder: ModuleFolder, report: (problem: NotChecked) => void): ModuleSource {
  const contents = once(() => {
    const primaryFiles: ParsedFile[] = [];
    const overrides: ParsedFile[] = [];
    let allOverridesRead = true;
    for (const storedFile of folder.files) {
      const file = loadFile(folder, storedFile);
      const isOverride = isOverrideFile(storedFile.name);
      if ('reason' in file) report(file);
      else (isOverride ? overrides : primaryFiles).push(file);
      // An override file that cannot be read may have changed anything.
      if ('reason' in file && isOverride) allOverridesRead = false;
    }
    const files = [...primaryFiles, ...overrides];
    const blocks = allOverridesRead ? files.flatMap(({ body }) => body.blocks).flatMap(withDataSourcesOfCheck) : [];
    return { files, blocks, overrideFiles: new Set(overrides.map(({ file }) => file)) };
  });
  const isOverride = ({ range }: WrittenBlock | WrittenAttribute): boolean => contents().overrideFiles.has(range.file);
  const blocksOfType = (type: string): WrittenBlock[] => contents().blocks.filter(block => block.type === type);

  function tableOf<Item extends WrittenBlock | WrittenAttribute>(
    items: () => readonly Item[],
    nameOf: (item: Item) => string,
    override: (base: Item, override: Item) => Item,
  ): DeclarationTable<Item> {
    const byName = once(() => groupBy(items(), nameOf));
    const mergedByName = new Map<string, Item | undefined>();
    const declarations = (name: string): readonly Item[] => byName().get(name) ?? [];
    const get = (name: string): Item | undefined =>
      cached(mergedByName, name, () => {
        const [first, second] = declarations(name);
        // If there is only an override, the original declaration must be in a file that could not be read.
        if (!first || isOverride(first)) return undefined;
        if (!second || isOverride(second)) return declarations(name).reduce(override);
        const { file, start } = second.range;
        const reason = `the file repeats a declaration at line ${positionOf(file, start).line}`;
        report({ subject: file.path, reason, remedy: RUN_VALIDATE });
        return undefined;
      });
    return { names: () => [...byName().keys()].filter(get), get, declarations };
  }

  const blockTable = (kind: BlockKind): DeclarationTable<WrittenBlock> =>
    tableOf(() => contents().blocks.filter(({ type }) => BLOCK_KINDS.get(type) === kind), lookupName, overrideBlock);
  const tables = {
    resource: blockTable('resource'),
    call: blockTable('call'),
    output: blockTable('output'),
    variable: blockTable('variable'),
    local: tableOf(
      () => blocksOfType('locals').flatMap(({ writtenAttributes }) => writtenAttributes),
      ({ name }) => name,
      (_, override) => override,
    ),
  };

  return {
    directory: folder.path,
    downloaded: folder.downloaded,
    names: kind => tables[kind].names(),
    resource: address => tables.resource.get(address),
    mayMention(address, pattern) {
      const blocks = tables.resource.declarations(address);
      return blocks.length === 0 || blocks.some(({ range }) => fileMatches(range.file)(pattern));
    },
    call: name => tables.call.get(name),
    output: name => tables.output.get(name),
    variable: name => tables.variable.get(name),
    local: name => tables.local.get(name)?.value,
    blocks(type) {
      const blocks = blocksOfType(type);
      const primaryBlocks = blocks.filter(block => !isOverride(block));
      return blocks.filter(isOverride).reduce(overrideBlocks, primaryBlocks);
    },
    files: () => contents().files,
  };
}

/** A data source inside a `check` block has an address like any other. */
function withDataSourcesOfCheck(block: WrittenBlock): WrittenBlock | WrittenBlock[] {
  return block.type === 'check' ? [block, ...block.blocks.filter(({ type }) => type === 'data')] : block;
}

function lookupName({ type, labels }: WrittenBlock): string {
  return (type === 'data' || type === 'ephemeral' ? [type, ...labels] : labels).join('.');
}
