// Turns nested blocks of the JSON syntax into attributes. A static block is an object already, and at most needs an
// array added or removed. JSON cannot write a dynamic block as a value, so if there is one, all blocks of that type
// become a single native expression inside an interpolation.
import { groupBy } from '../../../base/collections';
import { type JsonMember, jsonMembersOf } from '../../json';
import type { WrittenBlock } from '../../syntax';
import { type Edit, type EditPart, rearrange } from '../edit';
import { jsonCall, nativeParts } from '../json-to-native';
import { textIn } from '../layout';
import { type BlockConversion, conversionOf } from './conversion';
import { dynamicLoop } from './dynamic';

const COMMENT = /"\/\/"\s*:\s*"((?:[^"\\]|\\.)*)"/g;

export function convertJsonBlocks(parent: WrittenBlock, conversions: readonly BlockConversion[]): Edit[] {
  const members = jsonMembersOf(parent.ranges.body);
  const edits: Edit[] = [];
  const replacements = new Map<JsonMember, EditPart[][]>();

  for (const conversion of conversions) {
    const { attribute, isList } = conversion;
    const blocks = parent.blocks.filter(block => conversionOf(block, [conversion]));
    const membersOfType = members.filter(
      ({ name, value }) =>
        (name === conversion.block && /^\[\s*\]$/.test(textIn(value))) ||
        blocks.some(({ ranges: { body } }) => value.start <= body.start && body.end <= value.end),
    );
    const [first] = membersOfType;
    if (!first) continue;
    const isStatic = blocks.every(({ type }) => type !== 'dynamic');
    if (isStatic) edits.push(...blocks.flatMap(block => editsInside(block, conversion)));
    const hasWantedShape = membersOfType.length === 1 && textIn(first.value).startsWith('[') === isList;
    if (isStatic && hasWantedShape && first.name === attribute) continue;

    const bodies = commaSeparated(blocks.map(({ ranges }) => [ranges.body]));
    const asJson = hasWantedShape
      ? [first.value]
      : isList
        ? ['[', ...bodies, ']']
        : bodies.length > 0
          ? bodies
          : ['null'];
    const value = isStatic
      ? asJson
      : ['"${', ...commentsOf(blocks), ...blocksAsExpression(blocks, conversion, [], edits), '}"'];
    for (const member of membersOfType) replacements.set(member, replacements.get(member) ?? []);
    replacements.get(first)?.push([`"${attribute}": `, ...value]);
  }
  return replacements.size > 0 ? [...edits, replaceMembers(members, replacements)] : edits;
}

/** A member can be replaced by none or by several: one `dynamic` member may hold blocks of many types. */
function replaceMembers(members: readonly JsonMember[], replacements: ReadonlyMap<JsonMember, EditPart[][]>): Edit {
  const ranges = members.map(({ range }) => range);
  const whole = ranges.reduce((first, { end }) => ({ ...first, end }));
  const parts = members.flatMap((member, position) => {
    const previousRange = ranges[position - 1];
    const separator = previousRange
      ? textIn({ ...previousRange, start: previousRange.end, end: member.range.start })
      : ', ';
    return (replacements.get(member) ?? [[member.range]]).flatMap(memberParts => [separator, ...memberParts]);
  });
  return rearrange(whole, parts.slice(1));
}

function editsInside(block: WrittenBlock, { nested = [], functionFor }: BlockConversion): Edit[] {
  const calls = block.writtenAttributes.flatMap(argument => {
    const name = functionFor?.(argument);
    return name === undefined ? [] : rearrange(argument.valueRange, jsonCall(name, argument.valueRange));
  });
  return [...calls, ...convertJsonBlocks(block, nested)];
}

function commentsOf(blocks: readonly WrittenBlock[]): string[] {
  return blocks
    .flatMap(({ ranges }) => [...textIn(ranges.body).matchAll(COMMENT)])
    .map(([, text = '']) => `/* ${text.replaceAll('*/', '* /')} */ `);
}

/** The blocks as one native expression. The edits that rename their iterators are added to `edits`. */
function blocksAsExpression(
  blocks: readonly WrittenBlock[],
  conversion: BlockConversion,
  boundNames: readonly string[],
  edits: Edit[],
): EditPart[] {
  const lists = blocks.map(block => {
    const loop = dynamicLoop(block, boundNames);
    if (!loop) return ['[', ...blockAsObject(block, conversion, boundNames, edits), ']'];
    edits.push(...loop.edits);
    const content = blockAsObject(loop.content, conversion, loop.boundNames, edits);
    return [`[for ${loop.variables} in `, ...nativeParts(loop.collection.valueRange), ' : ', ...content, ']'];
  });
  const list = lists.length > 1 ? ['concat(', ...commaSeparated(lists), ')'] : lists.flat();
  return conversion.isList ? list : ['one(', ...list, ')'];
}

function blockAsObject(
  block: WrittenBlock,
  { nested = [], functionFor }: BlockConversion,
  boundNames: readonly string[],
  edits: Edit[],
): EditPart[] {
  const argumentEntries = block.writtenAttributes
    .filter(({ name }) => !nested.some(conversion => conversion.block === name))
    .map(argument => {
      const [name, value] = [functionFor?.(argument), nativeParts(argument.valueRange)];
      return [`${argument.name} = `, ...(name === undefined ? value : [`${name}(`, ...value, ')'])];
    });
  const nestedEntries = [...groupBy(block.blocks, candidate => conversionOf(candidate, nested))].flatMap(
    ([conversion, blocks]) =>
      conversion ? [[`${conversion.attribute} = `, ...blocksAsExpression(blocks, conversion, boundNames, edits)]] : [],
  );
  return ['{ ', ...commaSeparated([...argumentEntries, ...nestedEntries]), ' }'];
}

function commaSeparated(items: readonly (readonly EditPart[])[]): EditPart[] {
  return items.flatMap(item => [', ', ...item]).slice(1);
}
