// Turns the iterator of a dynamic block into the variables of a `for` expression.
import { freeReferences, staticSteps } from '../../references';
import type { Expression, Range, WrittenAttribute, WrittenBlock } from '../../syntax';
import { expressionsWithin, iteratorOf } from '../../walk';
import type { Edit } from '../edit';

export interface DynamicLoop {
  readonly collection: WrittenAttribute;
  readonly content: WrittenBlock;
  /** The text between `for` and `in`, such as `key, value`. */
  readonly variables: string;
  /** The loop's own variables, and those of the loops around it. */
  readonly boundNames: readonly string[];
  /** The edits that make the content read the variables in place of the iterator. */
  readonly edits: readonly Edit[];
}

interface IteratorUse {
  readonly range: Range;
  /** The attribute of the iterator that is read. Absent where the whole iterator is used as an object. */
  readonly member?: 'key' | 'value';
  /** The reference goes on after that attribute, as in `set.value.name`. */
  readonly selectsFurther: boolean;
}

/** The `for_each` and `content` of a dynamic block. `undefined` for a static block, or if Terraform would refuse it. */
export function dynamicParts(block: WrittenBlock): Pick<DynamicLoop, 'collection' | 'content'> | undefined {
  const collection = block.writtenAttributes.find(({ name }) => name === 'for_each');
  const [content, secondBlock] = block.blocks;
  return block.type === 'dynamic' && collection && content?.type === 'content' && !secondBlock
    ? { collection, content }
    : undefined;
}

export function dynamicLoop(block: WrittenBlock, outerNames: readonly string[]): DynamicLoop | undefined {
  const parts = dynamicParts(block);
  if (!parts) return undefined;
  const uses = usesInBlock(parts.content, iteratorOf(block));
  const takenNames = new Set([...outerNames, ...[...expressionsWithin(parts.content)].flatMap(namesIn)]);
  const unusedName = (wanted: string): string => {
    let name = wanted;
    for (let count = 2; takenNames.has(name); count++) name = `${wanted}${count}`;
    return name;
  };
  const valueUses = uses.filter(({ member }) => member !== 'key');
  const key = unusedName('key');
  const value = unusedName(
    valueUses.length === 0 ? '_' : valueUses.some(use => use.selectsFurther) ? 'entry' : 'value',
  );
  const replacements = { key, value, whole: `({ key = ${key}, value = ${value} })` };
  return {
    ...parts,
    variables: uses.some(({ member }) => member !== 'value') ? `${key}, ${value}` : value,
    boundNames: [...outerNames, key, value],
    edits: uses.map(({ range, member }) => ({ range, replacement: replacements[member ?? 'whole'] })),
  };
}

function namesIn(expression: Expression): string[] {
  if (expression.kind === 'for') return [expression.valueName, expression.keyName ?? ''];
  return expression.kind === 'name' ? [expression.name] : [];
}

function usesInBlock(block: WrittenBlock, iterator: string): IteratorUse[] {
  const isShadowed = block.type === 'dynamic' && iteratorOf(block) === iterator;
  return [
    ...block.writtenAttributes.flatMap(({ name, value }) =>
      block.type === 'dynamic' && name === 'iterator' ? [] : usesIn(value, iterator),
    ),
    ...(isShadowed ? [] : block.blocks.flatMap(nested => usesInBlock(nested, iterator))),
  ];
}

function usesIn(expression: Expression, iterator: string): IteratorUse[] {
  return freeReferences(expression).flatMap((reference): IteratorUse | [] => {
    const [root, member] = staticSteps(reference) ?? [];
    const { range } = reference.kind === 'traversal' ? reference.from : reference;
    const [first, second] = reference.kind === 'traversal' ? reference.selectors : [];
    if (root !== iterator || !range) return [];
    if ((member !== 'key' && member !== 'value') || !first?.range) return { range, selectsFurther: false };
    return { range: { ...(reference.range ?? range), end: first.range.end }, member, selectsFurther: !!second };
  });
}
