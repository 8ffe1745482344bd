import { say } from '../../disclosure/shown';
import type { BlockConversion } from '../../hcl/edit/blocks/conversion';
import { blocksToAttributes, malformedDynamic } from '../../hcl/edit/blocks/to-attributes';
import type { Expression, Range, WrittenAttribute, WrittenBlock } from '../../hcl/syntax';
import { helmProviderBlocks } from '../../helm/requirements';
import type { Rule, RuleResult } from '../rule';
import { migrationMeta, question, requiredRewrite } from './results';
import { chartBlocks, isForProvider2, type UsedModule, usedModules } from './source/modules';

const toList = (block: string): BlockConversion => ({ block, attribute: block, isList: true });
const toObject = (block: string): BlockConversion => ({ block, attribute: block, isList: false });

const PROVIDER_BLOCKS: readonly BlockConversion[] = [
  { ...toObject('kubernetes'), nested: [toObject('exec')] },
  toObject('experiments'),
  { ...toList('registry'), attribute: 'registries' },
];

const CHART_BLOCKS: readonly BlockConversion[] = [
  toList('set'),
  toList('set_sensitive'),
  { ...toList('set_list'), functionFor: compactForItems },
  { ...toObject('postrender'), functionFor: compactForArguments },
];

/** Functions that always give a list, and never null. */
const LIST_FUNCTIONS = ['concat', 'flatten', 'split', 'formatlist', 'distinct'];

export const blockSyntax: Rule = {
  meta: migrationMeta('block-syntax', 'Provider 3 takes attributes where provider 2 took blocks'),
  *check(analysis) {
    for (const module of usedModules(analysis.evaluator)) {
      for (const block of helmProviderBlocks(module.written)) yield* conversionResults(module, block, PROVIDER_BLOCKS);
    }
    for (const { module, merged, written } of chartBlocks(analysis.evaluator)) {
      // In the JSON syntax a release for provider 3 also parses as blocks, and its lists must not get compact().
      const conversions = isForProvider2(analysis, merged)
        ? CHART_BLOCKS
        : CHART_BLOCKS.map(({ block, attribute, isList }) => ({ block, attribute, isList }));
      for (const block of written) yield* conversionResults(module, block, conversions, merged.range);
    }
  },
};

function conversionResults(
  { instance }: UsedModule,
  block: WrittenBlock,
  conversions: readonly BlockConversion[],
  header?: Range,
): RuleResult[] {
  const malformed = malformedDynamic(block);
  if (malformed) {
    const message = say`This dynamic block needs a for_each and one content block.`;
    return [question(instance, malformed.range, message, say`Correct it, and run this again.`)];
  }
  const edits = blocksToAttributes(block, conversions);
  return edits.length > 0 ? [requiredRewrite(instance, edits, header)] : [];
}

/** Provider 2 leaves empty strings out of a `set_list`, so the list is wrapped in `compact()` to keep that. */
function compactForItems({ name, value }: WrittenAttribute): string | undefined {
  const isCompact =
    value.kind === 'tuple' ? value.items.every(isNeverEmpty) : value.kind === 'call' && value.name === 'compact';
  return name === 'value' && !isCompact ? 'compact' : undefined;
}

/** Wraps a post-renderer's `args` in `compact()` too, but only if they cannot be null, on which it fails. */
function compactForArguments({ name, value }: WrittenAttribute): string | undefined {
  const isList = value.kind === 'for' || (value.kind === 'call' && LIST_FUNCTIONS.includes(value.name));
  const needsCompact = value.kind === 'tuple' ? !value.items.every(isNeverEmpty) : isList;
  return name === 'args' && needsCompact ? 'compact' : undefined;
}

function isNeverEmpty(item: Expression): boolean {
  if (item.kind === 'template') return item.parts.some(isNeverEmpty);
  return item.kind === 'literal' && item.value !== '' && item.value !== null;
}
