// Turns nested blocks of the native syntax into attributes, laid out as `terraform fmt` would. The conversion adds no
// unmatched bracket to the text that it keeps, so all lines of a kept range are indented by the same change in level.
import { groupBy } from '../../../base/collections';
import type { Range, SourceFile, WrittenBlock } from '../../syntax';
import { type Edit, type EditPart, rearrange } from '../edit';
import { commentsIn, endOfLine, indentableLines, indentAt, indentUnitOf, lineEndOf, textIn } from '../layout';
import { type BlockConversion, conversionOf } from './conversion';
import { type DynamicLoop, dynamicLoop } from './dynamic';

/** An argument or a block, with the comments and blank lines that go with it. */
interface BodyItem {
  /** The text between the end of the previous item's line and this item. */
  readonly before: Range;
  readonly range: Range;
  /** The rest of the item's last line. */
  readonly after: Range;
  readonly block?: WrittenBlock | undefined;
}

interface BlockItem extends BodyItem {
  readonly block: WrittenBlock;
}

interface Nesting {
  /** The number of levels by which the text's indentation grows. It is negative if the indentation shrinks. */
  readonly shift: number;
  /** The variables of the `for` expressions that enclose the text. */
  readonly boundNames: readonly string[];
}

const LONE_EQUALS_SIGN = /[^=!<>]=[^=>]/;

export function convertNativeBlocks(parent: WrittenBlock, conversions: readonly BlockConversion[]): Edit[] {
  const converter = new NativeConverter(parent.range.file);
  converter.convertBody(parent, conversions, { shift: 0, boundNames: [] });
  return converter.finish();
}

function itemsOf({ writtenAttributes, blocks, ranges: { body } }: WrittenBlock): BodyItem[] {
  const { file } = body;
  const items = [
    ...writtenAttributes.map(({ range }) => ({ range })),
    ...blocks.map(block => ({ range: block.ranges.whole, block })),
  ].sort((left, right) => left.range.start - right.range.start);
  return items.map((item, position) => ({
    ...item,
    before: { file, start: endOfLine(file, items[position - 1]?.range.end ?? body.start + 1), end: item.range.start },
    after: { file, start: item.range.end, end: endOfLine(file, item.range.end) },
  }));
}

function deeper({ shift, boundNames }: Nesting, levels = 1): Nesting {
  return { shift: shift + levels, boundNames };
}

class NativeConverter {
  private readonly edits: Edit[] = [];
  /** The change in indentation of each line, by the line's offset. A nested block overwrites its parent's entries. */
  private readonly shifts = new Map<number, number>();
  private readonly indentUnit: string;

  constructor(private readonly file: SourceFile) {
    this.indentUnit = indentUnitOf(file);
  }

  finish(): Edit[] {
    const { file, indentUnit } = this;
    const indentation = [...this.shifts].flatMap(([start, shift]): Edit | [] => {
      if (shift > 0) return { range: { file, start, end: start }, replacement: indentUnit.repeat(shift) };
      const removedIndent = indentUnit.repeat(-shift);
      const isPresent = removedIndent !== '' && file.text.startsWith(removedIndent, start);
      return isPresent ? { range: { file, start, end: start + removedIndent.length }, replacement: '' } : [];
    });
    return [...this.edits, ...indentation];
  }

  /** All blocks of one type become one attribute, in the place of the first of them. */
  convertBody(parent: WrittenBlock, conversions: readonly BlockConversion[], nesting: Nesting): void {
    const allItems = itemsOf(parent);
    const conversionFor = ({ block }: BodyItem): BlockConversion | undefined =>
      block && conversionOf(block, conversions);
    const items = allItems.slice(allItems.findIndex(conversionFor), allItems.findLastIndex(conversionFor) + 1);
    const [first, last] = [items[0], items.at(-1)];
    if (!first || !last) return;
    const groups = groupBy(
      items.filter((item): item is BlockItem => item.block !== undefined),
      conversionFor,
    );
    const parts = items.flatMap(item => {
      const conversion = conversionFor(item);
      if (!conversion) return { ...item.before, end: item.after.end };
      const group = groups.get(conversion) ?? [];
      return group[0] === item ? this.attribute(group, conversion, nesting) : [];
    });
    this.edits.push(rearrange({ ...first.before, end: last.after.end }, parts));
  }

  private attribute(items: readonly BlockItem[], conversion: BlockConversion, nesting: Nesting): EditPart[] {
    const { attribute, isList } = conversion;
    const [first] = items;
    const isStatic = items.every(({ block }) => block.type !== 'dynamic');
    if (first && items.length === 1) {
      const value =
        isStatic && !isList
          ? this.object(first.block, conversion, nesting)
          : this.list(first.block, conversion, nesting);
      return [first.before, `${attribute} = `, ...(isList || isStatic ? value : ['one(', ...value, ')']), first.after];
    }
    if (isStatic && isList) return this.objects(items, `${attribute} = [`, ']', conversion, nesting);

    const [opening, closing] = isList ? ['concat(', ')'] : ['one(concat(', '))'];
    return this.enclose(items, `${attribute} = ${opening}`, closing, nesting, innerItems =>
      groupStaticBlocks(innerItems).flatMap(run =>
        run.length > 1
          ? this.objects(run, '[', '],', conversion, deeper(nesting))
          : run.flatMap(item =>
              this.element(item, deeper(nesting), () => this.list(item.block, conversion, deeper(nesting))),
            ),
      ),
    );
  }

  private objects(
    items: readonly BlockItem[],
    opening: string,
    closing: string,
    conversion: BlockConversion,
    nesting: Nesting,
  ): EditPart[] {
    const innerNesting = deeper(nesting);
    return this.enclose(items, opening, closing, nesting, innerItems =>
      innerItems.flatMap(item =>
        this.element(item, innerNesting, () => this.object(item.block, conversion, innerNesting)),
      ),
    );
  }

  /** Puts items between an opening and a closing line. Comments directly above the first item move inside with it. */
  private enclose(
    [first, ...rest]: readonly BlockItem[],
    opening: string,
    closing: string,
    nesting: Nesting,
    partsOf: (items: readonly BlockItem[]) => EditPart[],
  ): EditPart[] {
    if (!first) return [];
    const { before, range } = first;
    const start = commentsIn(before).reduceRight(
      (next, comment) =>
        /^[ \t]*(?:\r?\n)?[ \t]*$/.test(textIn({ ...before, start: comment.end, end: next })) ? comment.start : next,
      before.end,
    );
    // This is empty if an enclosing list has already written the text before the first item.
    const textAbove = start > before.start ? [this.keepShifted({ ...before, end: start }, nesting.shift)] : [];
    return [
      ...textAbove,
      opening + this.newLine(range, nesting.shift + 1),
      ...partsOf([{ ...first, before: { ...before, start } }, ...rest]),
      this.newLine(range, nesting.shift) + closing,
    ];
  }

  private element({ before, after }: BlockItem, { shift }: Nesting, value: () => EditPart[]): EditPart[] {
    return [this.keepShifted(before, shift), ...value(), ',', after];
  }

  private list(block: WrittenBlock, conversion: BlockConversion, nesting: Nesting): EditPart[] {
    const loop = dynamicLoop(block, nesting.boundNames);
    return loop ? this.loop(block, loop, conversion, nesting) : ['[', ...this.object(block, conversion, nesting), ']'];
  }

  private object(block: WrittenBlock, { nested = [], functionFor }: BlockConversion, nesting: Nesting): EditPart[] {
    const { whole, body } = block.ranges;
    const comments = commentsIn({ ...whole, end: body.start }).flatMap(comment => [comment, ' ']);
    const keptBody = this.keepShifted(body, nesting.shift);
    this.convertBody(block, nested, nesting);
    for (const argument of block.writtenAttributes) {
      const name = functionFor?.(argument);
      if (name !== undefined) this.edits.push(rearrange(argument.valueRange, [`${name}(`, argument.valueRange, ')']));
    }
    return [...comments, keptBody];
  }

  private loop(block: WrittenBlock, loop: DynamicLoop, conversion: BlockConversion, { shift }: Nesting): EditPart[] {
    const { collection, content, variables, boundNames, edits } = loop;
    this.edits.push(...edits);
    const { whole } = block.ranges;
    const text = textIn(collection.valueRange);
    const isOutside = (comment: Range): boolean =>
      [collection.valueRange, content.ranges.whole].every(
        ({ start, end }) => comment.start < start || comment.start >= end,
      );
    const comments = commentsIn(whole).filter(isOutside);
    // `terraform fmt` writes no space between a word and a parenthesis.
    const clause = (followingText: string): string => `for ${variables} in${followingText.startsWith('(') ? '' : ' '}`;

    // The `for` stays on one line only if the collection has no `=`, which `terraform fmt` would align with the `=`
    // signs of the content.
    if (comments.length === 0 && !text.includes('\n') && !LONE_EQUALS_SIGN.test(text)) {
      const isBareCondition = collection.value.kind === 'conditional' && !collection.value.parentheses;
      const [opening, closing] = isBareCondition ? ['(', ')'] : ['', ''];
      const object = this.object(content, conversion, { shift: shift - 1, boundNames });
      return [`[${clause(opening + text)}${opening}`, collection.valueRange, `${closing} : `, ...object, ']'];
    }
    const newLine = this.newLine(whole, shift + 1);
    const lines = (ranges: readonly Range[]): EditPart[] => ranges.flatMap(comment => [newLine, comment]);
    return [
      '[',
      ...lines(comments.filter(({ start }) => start < content.range.start)),
      newLine + clause(text),
      this.keepShifted(collection.valueRange, shift),
      ` :${newLine}`,
      ...this.object(content, conversion, { shift, boundNames }),
      ...lines(comments.filter(({ start }) => start > content.range.start)),
      `${this.newLine(whole, shift)}]`,
    ];
  }

  /** Records the change in indentation for the lines of a range that is kept, and gives the range back. */
  private keepShifted(range: Range, shift: number): Range {
    for (const line of indentableLines(range)) this.shifts.set(line, shift);
    return range;
  }

  /** A line end, and an indentation that is `shift` levels deeper than that of the line on which the range starts. */
  private newLine({ start }: Range, shift: number): string {
    const indent = indentAt(this.file, start) + this.indentUnit.repeat(Math.max(shift, 0));
    return lineEndOf(this.file) + indent.slice(this.indentUnit.length * Math.max(-shift, 0));
  }
}

/** Groups neighbouring static blocks. Each dynamic block is a group by itself. */
function groupStaticBlocks(items: readonly BlockItem[]): BlockItem[][] {
  const runs: BlockItem[][] = [];
  for (const item of items) {
    const run = runs.at(-1);
    if (run && item.block.type !== 'dynamic' && run[0]?.block.type !== 'dynamic') run.push(item);
    else runs.push([item]);
  }
  return runs;
}
