// How a file is laid out: its line ends, its indentation and where its comments are.
import { countLeading, perObject } from '../../base/collections';
import { Scanner } from '../native/scanner';
import { parseFile } from '../parse';
import { lineStarts, positionOf } from '../position';
import type { Range, SourceFile } from '../syntax';

const INDENT = /[ \t]*/y;
/** Matches a blank line, or a line of a heredoc that begins with `${` or `%{`. */
const NEVER_INDENTED = /[ \t]*\r?\n|[$%]\{/y;

export function textIn({ file, start, end }: Range): string {
  return file.text.slice(start, end);
}

export function lineEndOf({ text }: SourceFile): string {
  return /\r?\n/.exec(text)?.[0] ?? '\n';
}

/** The indentation of the line that holds an offset. */
export function indentAt(file: SourceFile, offset: number): string {
  INDENT.lastIndex = offset - positionOf(file, offset).column + 1;
  return INDENT.exec(file.text)?.[0] ?? '';
}

/** One level of indentation, going by the first line inside a block. */
export const indentUnitOf = perObject((file: SourceFile): string => {
  const [firstIndent] = parseFile(file)
    .body.blocks.flatMap(({ writtenAttributes, blocks }) =>
      [...writtenAttributes.slice(0, 1), ...blocks.slice(0, 1)].map(({ range }) => indentAt(file, range.start)),
    )
    .filter(Boolean);
  return firstIndent ?? '  ';
});

/** Skips the spaces and comments at an offset. After an argument or a block, that leads to the end of its line. */
export function endOfLine({ text }: SourceFile, offset: number): number {
  const scanner = new Scanner(text, () => undefined);
  scanner.offset = offset;
  return scanner.tokenStart();
}

const sortedRanges = perObject((ranges: readonly Range[]) =>
  ranges.toSorted((left, right) => left.start - right.start),
);

/** The comments or the literals that overlap or adjoin a range, in order. */
export function rangesTouching(kind: 'comments' | 'literals', { file, start, end }: Range): Range[] {
  const sorted = sortedRanges(parseFile(file)[kind]);
  return sorted.slice(
    countLeading(sorted, range => range.end < start),
    countLeading(sorted, range => range.start <= end),
  );
}

export function commentsIn(range: Range): Range[] {
  return rangesTouching('comments', range).filter(({ start, end }) => start >= range.start && end <= range.end);
}

/** The starts of the lines in a range that can be indented: not those inside a heredoc or a comment, nor blank ones. */
export function indentableLines({ file, start, end }: Range): number[] {
  return lineStarts(file)
    .slice(positionOf(file, start).line, positionOf(file, end).line)
    .filter(offset => {
      const lineStart = { file, start: offset, end: offset };
      NEVER_INDENTED.lastIndex = offset;
      return (
        !NEVER_INDENTED.test(file.text) &&
        rangesTouching('literals', lineStart).length === 0 &&
        rangesTouching('comments', lineStart).every(comment => comment.start === offset)
      );
    });
}
