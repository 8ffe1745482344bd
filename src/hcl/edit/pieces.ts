// An edited text is a list of pieces, each new or kept. A kept piece records its old offset, even if it has moved, so
// that its original bytes can be copied.
import { lastIndexAtOrBefore } from '../position';
import type { Range, SourceFile } from '../syntax';
import type { Edit } from './edit';

export interface Piece {
  readonly text: string;
  /** The piece's offset before the edits. Absent for new text. */
  readonly start?: number | undefined;
}

/**
 * Applies edits to a range. If edits overlap, only the edit that starts first is made, together with any edits inside
 * the ranges that it keeps.
 */
export function piecesOf({ file: { text }, ...whole }: Range, edits: readonly Edit[]): Piece[] {
  const sorted = edits.toSorted(outerFirst);
  const starts = sorted.map(({ range }) => range.start);
  const pieces: Piece[] = [];

  /** Copies a range with the edits from `firstEdit` on that lie within it and start before `limit`. */
  const copy = (start: number, end: number, firstEdit: number, limit: number): void => {
    let copiedUpTo = start;
    for (let position = Math.max(firstEdit, lastIndexAtOrBefore(starts, start - 1)); ; position++) {
      const edit = sorted[position];
      if (!edit || edit.range.start >= limit) break;
      if (edit.range.start < copiedUpTo || edit.range.end > end) continue;
      pieces.push({ text: text.slice(copiedUpTo, edit.range.start), start: copiedUpTo });
      for (const part of edit.parts ?? [edit.replacement]) {
        if (typeof part === 'string') pieces.push({ text: part });
        // An insertion at the very end of a kept range belongs to the text after that range, so it is not made here.
        else copy(part.start, part.end, position + 1, part.end);
      }
      copiedUpTo = edit.range.end;
    }
    pieces.push({ text: text.slice(copiedUpTo, end), start: copiedUpTo });
  };

  // No text follows the whole range, so an insertion at its very end is made too.
  copy(whole.start, whole.end, 0, Infinity);
  return pieces.filter(piece => piece.text !== '');
}

export function editedText(range: Range, edits: readonly Edit[]): string {
  return piecesOf(range, edits).reduce((soFar, { text }) => soFar + text, '');
}

/** Orders edits by their start. At the same offset, insertions come first, and then edits that can contain others. */
function outerFirst(left: Edit, right: Edit): number {
  const rank = ({ range, parts }: Edit): number =>
    range.start === range.end ? -Number.MAX_SAFE_INTEGER : parts ? -range.end : range.end;
  return left.range.start - right.range.start || rank(left) - rank(right);
}

/** Makes a function that gives the pieces between two offsets of the edited text. */
export function slicerOf(pieces: readonly Piece[]): (from: number, to: number) => Piece[] {
  const starts = [0];
  for (const { text } of pieces) starts.push((starts.at(-1) ?? 0) + text.length);
  return (from, to) => {
    const first = lastIndexAtOrBefore(starts, from);
    return pieces.slice(first, lastIndexAtOrBefore(starts, to - 1) + 1).map(({ text, start }, position) => {
      const offset = starts[first + position] ?? 0;
      const skippedLength = Math.max(from - offset, 0);
      return {
        text: text.slice(skippedLength, to - offset),
        start: start === undefined ? undefined : start + skippedLength,
      };
    });
  };
}

/** The plain replacements, in order, that turn the file's text into these pieces. */
export function replacementsOf(file: SourceFile, pieces: readonly Piece[]): Edit[] {
  const edits: Edit[] = [];
  let [copiedUpTo, replacement] = [0, ''];
  for (const { text, start } of [...pieces, { text: '', start: file.text.length }]) {
    if (start === undefined || start < copiedUpTo) {
      replacement += text;
      continue;
    }
    if (replacement !== file.text.slice(copiedUpTo, start)) {
      edits.push({ range: { file, start: copiedUpTo, end: start }, replacement });
    }
    [copiedUpTo, replacement] = [start + text.length, ''];
  }
  return edits;
}
