import { stringOf } from '../base/json';
import { partsOf, staticSteps } from './references';
import type { Block, Body, Expression, WrittenBlock, WrittenBody } from './syntax';

/** Every block in a body, at any depth. */
export function blocksWithin({ blocks }: WrittenBody): WrittenBlock[] {
  return blocks.flatMap(block => [block, ...blocksWithin(block)]);
}

/** Every expression in a body, at any depth. */
export function expressionsWithin(body: WrittenBody): Set<Expression> {
  const found = new Set([body, ...blocksWithin(body)].flatMap(({ attributes }) => [...attributes.values()]));
  for (const expression of found) {
    if (expression.kind === 'for') found.add(expression.collection);
    for (const part of partsOf(expression)) if (part) found.add(part);
  }
  return found;
}

export function lifecycleArgument(body: Body | undefined, name: string): Expression | undefined {
  return body?.blocks.find(block => block.type === 'lifecycle')?.attributes.get(name);
}

/** The value of an argument, if it is written as a plain string. */
export function literalText({ attributes }: Body, name: string): string | undefined {
  const value = attributes.get(name);
  return value?.kind === 'literal' ? stringOf(value.value) : undefined;
}

/** The type of the blocks that a dynamic block generates, or any other block's own type. */
export function generatedType({ type, labels }: Block): string {
  return type === 'dynamic' ? (labels[0] ?? type) : type;
}

/** The name by which a dynamic block's content refers to the current element. */
export function iteratorOf(block: Block): string {
  const iterator = block.attributes.get('iterator');
  return String(literalText(block, 'iterator') ?? (iterator && staticSteps(iterator)?.[0]) ?? generatedType(block));
}

/** Whether a block has `count` or `for_each`. */
export function isRepeated(body: Body | undefined): boolean {
  return body !== undefined && (body.attributes.has('count') || body.attributes.has('for_each'));
}
