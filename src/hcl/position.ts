import { countLeading, perObject } from '../base/collections';
import type { SourceFile } from './syntax';

/** Lines and columns count from 1. The column counts UTF-16 code units, as editors and SARIF do. */
export interface Position {
  readonly line: number;
  readonly column: number;
}

export const lineStarts = perObject(({ text }: SourceFile): readonly number[] => {
  const starts = [0];
  for (let end = text.indexOf('\n'); end !== -1; end = text.indexOf('\n', end + 1)) starts.push(end + 1);
  return starts;
});

export function positionOf(file: SourceFile, offset: number): Position {
  const starts = lineStarts(file);
  const line = lastIndexAtOrBefore(starts, offset);
  return { line: line + 1, column: offset - (starts[line] ?? 0) + 1 };
}

/** In an ascending list of offsets, the index of the last one that is at or before `offset`, or else 0. */
export function lastIndexAtOrBefore(starts: readonly number[], offset: number): number {
  return Math.max(0, countLeading(starts, start => start <= offset) - 1);
}
