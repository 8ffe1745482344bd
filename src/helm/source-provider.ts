import { once, perObject } from '../base/collections';
import { decodeText } from '../base/text';
import type { Body, WrittenBlock } from '../hcl/syntax';
import { generatedType } from '../hcl/walk';
import { modulesOf } from '../terraform/config/called-modules';
import type { ModuleSource, Source } from '../terraform/config/source';
import { PROVIDERS, type Provider } from './provider';
import { helmConstraints, helmProviderBlocks, majorRequiredBy } from './requirements';

/** These are blocks in provider 2 and attributes in provider 3, in a release or in the provider's own settings. */
const BLOCK_OR_ATTRIBUTE = [
  'set',
  'set_list',
  'set_sensitive',
  'postrender',
  'kubernetes',
  'experiments',
  'registry',
  'registries',
];

const LOCKED_MAJOR = /^provider "[^"]*\/helm" \{\s*version\s*= "(\d+)\./m;
const METADATA_AS_LIST = /\bhelm_release\.\S*\.metadata(?:\[[0*]\]|\.[0*]|\s*\))/;
const METADATA_AS_OBJECT = /\bhelm_release\.\S*\.metadata\.[a-z]/;

/**
 * Makes a function that says which major version of the provider a block is written for. It goes by the block's syntax,
 * then its module's version constraint, then the rest of the configuration, and last by `fallback`.
 */
export function providerInSource(source: Source, fallback: Provider['major'] = 3): (block?: Body) => Provider {
  const modules = once(() => modulesOf(source));
  const moduleByFile = once(
    () => new Map(modules().flatMap(module => module.files().map(({ file }) => [file, module] as const))),
  );
  const mentions = (pattern: RegExp): boolean => [...moduleByFile().keys()].some(({ text }) => pattern.test(text));
  const majorOfConfiguration = once(() => {
    const helmBlocks = modules().flatMap(module => [
      ...helmProviderBlocks(settingsOf(module)),
      ...module.names('resource').flatMap(name => (name.startsWith('helm_release.') && module.resource(name)) || []),
    ]);
    return (
      helmBlocks.map(majorBySyntax).find(Boolean) ??
      modules().map(requiredMajor).find(Boolean) ??
      lockedMajor(source) ??
      (mentions(METADATA_AS_LIST) ? 2 : mentions(METADATA_AS_OBJECT) ? 3 : fallback)
    );
  });
  const majorOfBlock = (block: Body): Provider['major'] | undefined => {
    const module = block.range && moduleByFile().get(block.range.file);
    return majorBySyntax(block) ?? (module && requiredMajor(module));
  };
  return block => PROVIDERS[(block && majorOfBlock(block)) ?? majorOfConfiguration()];
}

function majorBySyntax({ attributes, blocks }: Body): Provider['major'] | undefined {
  if (attributes.has('set_wo') || attributes.has('set_wo_revision')) return 3;
  const blockTypes = blocks.map(generatedType);
  // In a .tf.json file a key counts as both a block and an attribute, and so decides nothing.
  const usesBlock = BLOCK_OR_ATTRIBUTE.some(name => blockTypes.includes(name) && !attributes.has(name));
  const usesAttribute = BLOCK_OR_ATTRIBUTE.some(name => attributes.has(name) && !blockTypes.includes(name));
  return usesBlock ? 2 : usesAttribute ? 3 : undefined;
}

function settingsOf(module: ModuleSource): WrittenBlock[] {
  return [...module.blocks('terraform'), ...module.blocks('provider')];
}

const requiredMajor = perObject((module: ModuleSource) =>
  majorRequiredBy(
    helmConstraints(settingsOf(module))
      .map(({ text }) => text)
      .join(),
  ),
);

function lockedMajor({ files }: Source): Provider['major'] | undefined {
  const bytes = files.bytes('.terraform.lock.hcl');
  const major = bytes && LOCKED_MAJOR.exec(decodeText(bytes))?.[1];
  return major === undefined ? undefined : Number(major) < 3 ? 2 : 3;
}
