// `terraform fmt` lines up the `=` signs of consecutive lines, and then their trailing comments. So an edit that
// changes the width of one line can change the spacing of the lines around it.
import { parseFile } from '../parse';
import { lineStarts, positionOf } from '../position';
import type { Expression, ParsedFile, Range, SourceFile } from '../syntax';
import { blocksWithin, expressionsWithin } from '../walk';
import { type Piece, slicerOf } from './pieces';

/** The spaces before an `=` or a trailing comment. */
interface Padding {
  readonly start: number;
  readonly end: number;
  /** The width of the text that comes before the spaces on their line. */
  readonly width: number;
  readonly firstLine: number;
  /** The line on which the assignment ends. This differs from `firstLine` only if the value is a heredoc. */
  readonly lastLine: number;
}

/** Matches from the end of a key's range to the `=`. The range of a key such as `"${key}"` ends before the `}"`. */
const UP_TO_EQUALS = /[ ~}")]*(?==)/y;
const REST_IS_BLANK = /[ \t,]*(?:\/\*.*?\*\/[ \t,]*)?(?:[\r\n#]|\/\/|$)/y;

/** Realigns each column of the edited text, unless it was out of line before the edits. */
export function withAlignment(file: SourceFile, pieces: readonly Piece[]): readonly Piece[] {
  return [equalsPaddings, commentPaddings].reduce((soFar, paddingsOf) => realign(file, soFar, paddingsOf), pieces);
}

function realign(file: SourceFile, pieces: readonly Piece[], paddingsOf: (parsed: ParsedFile) => Padding[]): Piece[] {
  const columnsIn = (source: SourceFile): Padding[][] => columnsOf(paddingsOf(parseFile(source)));
  const misalignedBefore = new Set(
    columnsIn(file)
      .filter(column => corrections(column).length > 0)
      .flatMap(column => column.map(({ end }) => end)),
  );
  const text = pieces.map(piece => piece.text).join('');
  const slice = slicerOf(pieces);
  const changes = columnsIn({ ...file, text })
    .filter(column => !column.some(({ end }) => misalignedBefore.has(slice(end, end + 1)[0]?.start ?? -1)))
    .flatMap(corrections);
  return [
    ...changes.flatMap(({ padding, spaces }, position) => [
      ...slice(changes[position - 1]?.padding.end ?? 0, padding.start),
      { text: ' '.repeat(spaces) },
    ]),
    ...slice(changes.at(-1)?.padding.end ?? 0, text.length),
  ];
}

/** Groups the paddings of consecutive lines, which `terraform fmt` aligns with each other. */
function columnsOf(paddings: readonly Padding[]): Padding[][] {
  const columns: Padding[][] = [];
  for (const padding of paddings.toSorted((left, right) => left.start - right.start)) {
    const column = columns.at(-1);
    if (column?.at(-1)?.lastLine === padding.firstLine - 1) column.push(padding);
    else columns.push([padding]);
  }
  return columns;
}

/** The paddings of a column that have the wrong width, each with the number of spaces that it should have. */
function corrections(column: readonly Padding[]): { readonly padding: Padding; readonly spaces: number }[] {
  const widest = column.reduce((most, { width }) => Math.max(most, width), 0);
  return column
    .map(padding => ({ padding, spaces: widest - padding.width + 1 }))
    .filter(({ padding, spaces }) => padding.end - padding.start !== spaces);
}

function equalsPaddings({ body }: ParsedFile): Padding[] {
  const attributes = [body, ...blocksWithin(body)].flatMap(({ writtenAttributes }) => writtenAttributes);
  const entries = [...expressionsWithin(body)].flatMap(inner => (inner.kind === 'object' ? inner.entries : []));
  return [
    ...attributes.flatMap(({ range, nameRange, value }) => equalsPadding(range, nameRange, value)),
    ...entries.flatMap(({ range, key, value }) => (range && key.range ? equalsPadding(range, key.range, value) : [])),
  ];
}

/** Only an assignment that has its line to itself is aligned, and only if its value is one line or a heredoc. */
function equalsPadding({ file, start, end }: Range, key: Range, value: Expression): Padding | [] {
  const { text } = file;
  const { line, column } = positionOf(file, start);
  const lastLine = positionOf(file, end).line;
  const isHeredoc = value.range !== undefined && text.startsWith('<<', value.range.start);
  UP_TO_EQUALS.lastIndex = key.end;
  REST_IS_BLANK.lastIndex = end;
  const takesPartInAlignment =
    (line === lastLine || isHeredoc) &&
    REST_IS_BLANK.test(text) &&
    UP_TO_EQUALS.test(text) &&
    text.slice(start - column + 1, start).trim() === '';
  return takesPartInAlignment ? { ...paddingBefore(file, UP_TO_EQUALS.lastIndex), lastLine } : [];
}

function commentPaddings({ file, comments }: ParsedFile): Padding[] {
  return comments
    .filter(({ start }) => !file.text.startsWith('/*', start))
    .map(({ start }) => paddingBefore(file, start))
    .filter(({ width }) => width > 0);
}

function paddingBefore(file: SourceFile, end: number): Padding {
  const { line } = positionOf(file, end);
  const lineStart = lineStarts(file)[line - 1] ?? 0;
  const textBefore = file.text.slice(lineStart, end).trimEnd();
  const width = Array.from(textBefore.replace(/\p{M}/gu, '')).length;
  return { start: lineStart + textBefore.length, end, width, firstLine: line, lastLine: line };
}
