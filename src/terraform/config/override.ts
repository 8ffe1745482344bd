// How a block in an override file changes the blocks that were loaded before it.
import type { WrittenAttribute, WrittenBlock } from '../../hcl/syntax';
import { generatedType, literalText } from '../../hcl/walk';

/** The `lifecycle` arguments that an override file can change. Terraform ignores `replace_triggered_by` there. */
const OVERRIDABLE_LIFECYCLE = new Set(['create_before_destroy', 'prevent_destroy', 'ignore_changes']);

/** An argument replaces the argument of the same name, and a nested block replaces every block of its type. */
export function overrideBlock(base: WrittenBlock, override: WrittenBlock): WrittenBlock {
  const remainder = withoutNames(base, namesSetBy(override));
  return withContent(
    base,
    [...remainder.writtenAttributes, ...override.writtenAttributes],
    [
      ...remainder.blocks,
      ...override.blocks.map(block => (block.type === 'lifecycle' ? overrideLifecycle(base, block) : block)),
    ],
  );
}

/** Applies an override to the top-level blocks of its type. Provider blocks are matched by name and alias. */
export function overrideBlocks(blocks: readonly WrittenBlock[], override: WrittenBlock): WrittenBlock[] {
  if (override.type === 'terraform') return [...blocks.map(block => withoutSettingsOf(block, override)), override];
  const identity = (block: WrittenBlock): string => JSON.stringify([block.labels, literalText(block, 'alias')]);
  const base = blocks.find(block => block.labels.length > 0 && identity(block) === identity(override));
  return base ? blocks.map(block => (block === base ? overrideBlock(base, override) : block)) : [...blocks, override];
}

/** Required providers are overridden one by one, and `backend` and `cloud` replace each other. */
function withoutSettingsOf(terraform: WrittenBlock, override: WrittenBlock): WrittenBlock {
  const isRequirements = ({ type }: WrittenBlock): boolean => type === 'required_providers';
  const providers = new Set(override.blocks.filter(isRequirements).flatMap(block => [...namesSetBy(block)]));
  const replacedNames = namesSetBy(override);
  replacedNames.delete('required_providers');
  if (replacedNames.has('backend') || replacedNames.has('cloud')) replacedNames.add('backend').add('cloud');
  const remainder = withoutNames(terraform, replacedNames);
  return {
    ...remainder,
    blocks: remainder.blocks.map(block => (isRequirements(block) ? withoutNames(block, providers) : block)),
  };
}

function overrideLifecycle(resource: WrittenBlock, override: WrittenBlock): WrittenBlock {
  const base = resource.blocks.find(({ type }) => type === 'lifecycle') ?? withContent(override, [], []);
  const overridingAttributes = override.writtenAttributes.filter(({ name }) => OVERRIDABLE_LIFECYCLE.has(name));
  const remainder = withoutNames(base, new Set(overridingAttributes.map(({ name }) => name)));
  return withContent(base, [...remainder.writtenAttributes, ...overridingAttributes], base.blocks);
}

function namesSetBy({ attributes, blocks }: WrittenBlock): Set<string> {
  return new Set([...attributes.keys(), ...blocks.map(generatedType)]);
}

function withoutNames(block: WrittenBlock, names: ReadonlySet<string>): WrittenBlock {
  return withContent(
    block,
    block.writtenAttributes.filter(({ name }) => !names.has(name)),
    block.blocks.filter(nested => !names.has(generatedType(nested))),
  );
}

function withContent(
  block: WrittenBlock,
  writtenAttributes: readonly WrittenAttribute[],
  blocks: readonly WrittenBlock[],
): WrittenBlock {
  const attributes = new Map(writtenAttributes.map(({ name, value }) => [name, value]));
  return { ...block, attributes, writtenAttributes, blocks };
}
