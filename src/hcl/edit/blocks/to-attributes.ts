import { isJsonSyntax } from '../../parse';
import type { WrittenBlock } from '../../syntax';
import { blocksWithin } from '../../walk';
import type { Edit } from '../edit';
import type { BlockConversion } from './conversion';
import { dynamicParts } from './dynamic';
import { convertJsonBlocks } from './json';
import { convertNativeBlocks } from './native';

/** Rewrites a block's nested blocks as attributes that give the same objects in the same order. Comments are kept. */
export function blocksToAttributes(parent: WrittenBlock, conversions: readonly BlockConversion[]): Edit[] {
  return isJsonSyntax(parent.range.file)
    ? convertJsonBlocks(parent, conversions)
    : convertNativeBlocks(parent, conversions);
}

/** Finds a dynamic block that Terraform would refuse, and that therefore cannot be turned into an expression. */
export function malformedDynamic(parent: WrittenBlock): WrittenBlock | undefined {
  return blocksWithin(parent).find(block => block.type === 'dynamic' && !dynamicParts(block));
}
