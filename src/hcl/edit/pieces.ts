// An edited text is a list of pieces, each new or kept. A kept piece records its old offset, even if it has moved, so
// that its original bytes can be copied.
import { lastAtOrBefore } from '../position';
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

  const copy = (start: number, end: number, firstEdit: number): void => {
    let done = start;
    // An insertion at the very end of a kept range belongs to the text after that range, so it is not made here.
    const limit = firstEdit === 0 ? Infinity : end;
    for (let position = Math.max(firstEdit, lastAtOrBefore(starts, start - 1)); ; position++) {
      const edit = sorted[position];
      if (!edit || edit.range.start >= limit) break;
      if (edit.range.start < done || edit.range.end > end) continue;
      pieces.push({ text: text.slice(done, edit.range.start), start: done });
      for (const part of edit.parts ?? [edit.replacement]) {
        if (typeof part === 'string') pieces.push({ text: part });
        else copy(part.start, part.end, position + 1);
      }
      done = edit.range.end;
    }
    pieces.push({ text: text.slice(done, end), start: done });
  };

  copy(whole.start, whole.end, 0);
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
    const first = lastAtOrBefore(starts, from);
    return pieces.slice(first, lastAtOrBefore(starts, to - 1) + 1).map(({ text, start }, position) => {
      const offset = starts[first + position] ?? 0;
      const skipped = Math.max(from - offset, 0);
      return { text: text.slice(skipped, to - offset), start: start === undefined ? undefined : start + skipped };
    });
  };
}

/** The plain replacements, in order, that turn the file's text into these pieces. */
export function replacementsOf(file: SourceFile, pieces: readonly Piece[]): Edit[] {
  const edits: Edit[] = [];
  let [done, replacement] = [0, ''];
  for (const { text, start } of [...pieces, { text: '', start: file.text.length }]) {
    if (start === undefined || start < done) {
      replacement += text;
      continue;
    }
    if (replacement !== file.text.slice(done, start)) {
      edits.push({ range: { file, start: done, end: start }, replacement });
    }
    [done, replacement] = [start + text.length, ''];
  }
  return edits;
}
