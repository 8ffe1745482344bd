import { isJsonSyntax } from '../parse';
import type { Range } from '../syntax';

/** Replaces a range of a source file, or inserts text if the range is empty. */
export interface Edit {
  readonly range: Range;
  /** The new text, as HCL. In a JSON file it goes inside a string, and is escaped when the edit is applied. */
  readonly replacement: string;
  /** Makes the replacement one item of a list that several edits insert together. It is then not escaped for JSON. */
  readonly list?: InsertedList;
  /** The edit is right for the values of one plan, and may be wrong for another root module that shares the file. */
  readonly dependsOnValues?: boolean;
  /** Takes the place of `replacement`: see `rearrange`. */
  readonly parts?: readonly EditPart[];
}

/** New text in the file's own syntax, or a range of the old text to keep. */
export type EditPart = string | Range;

/** The text around and between the items that are inserted at one place, such as a new block around its arguments. */
export interface InsertedList {
  readonly opening: string;
  readonly separator: string;
  readonly closing: string;
}

/** Rebuilds a range from new text and from ranges inside it. Other edits within those ranges are still made. */
export function rearrange(range: Range, parts: readonly EditPart[]): Edit {
  return { range, replacement: '', parts };
}

/** Joins plain edits within a range into one `rearrange`, so that other edits can be nested around or inside it. */
export function asOneEdit(range: Range, edits: readonly Edit[]): Edit {
  const parts = edits.flatMap((edit, position) => [
    { ...range, start: edits[position - 1]?.range.end ?? range.start, end: edit.range.start },
    isJsonSyntax(range.file) ? escapeJson(edit.replacement) : edit.replacement,
  ]);
  return rearrange(range, [...parts, { ...range, start: edits.at(-1)?.range.end ?? range.start }]);
}

/** Text as it is written between the quotes of a JSON string. */
export function escapeJson(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}
