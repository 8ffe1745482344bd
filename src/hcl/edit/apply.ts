import { groupBy, uniqueBy } from '../../base/collections';
import { decodeText } from '../../base/text';
import { isJsonSyntax, parseFile } from '../parse';
import type { SourceFile } from '../syntax';
import { withAlignment } from './align';
import { editedBytes } from './bytes';
import { type Edit, escapeJson } from './edit';
import { piecesOf, replacementsOf } from './pieces';

export interface AppliedEdits {
  /** The replacements that were made, in order and in the file's own syntax, including those that align columns. */
  readonly edits: readonly Edit[];
  readonly after: Buffer;
}

/**
 * Edits the bytes that `file` was read from. Duplicate edits are made once. If edits overlap, only the edit that starts
 * first is made. Throws a `ParseError` unless the result parses.
 */
export function applyEdits(file: SourceFile, before: Buffer, edits: readonly Edit[]): AppliedEdits {
  const distinctEdits = uniqueBy(edits, ({ range, replacement, parts = [] }) =>
    JSON.stringify(
      [range, replacement, ...parts].map(part => (typeof part === 'string' ? part : [part.start, part.end])),
    ),
  );
  const replacements = distinctEdits.filter(({ list }) => !list);
  const isJson = isJsonSyntax(file);
  const escapedReplacements = isJson ? replacements.map(escapedForJson) : replacements;
  const unalignedPieces = piecesOf({ file, start: 0, end: file.text.length }, [
    ...escapedReplacements,
    ...joinLists(distinctEdits),
  ]);
  const pieces = isJson ? unalignedPieces : withAlignment(file, unalignedPieces);
  const after = editedBytes(before, file.text, pieces);
  parseFile({ ...file, text: decodeText(after) });
  return { edits: replacementsOf(file, pieces), after };
}

function escapedForJson(edit: Edit): Edit {
  return { ...edit, replacement: escapeJson(edit.replacement) };
}

/** Joins the items that are inserted at one place into one insertion, with their list's opening and closing text. */
function joinLists(edits: readonly Edit[]): Edit[] {
  const items = edits.filter(({ list }) => list);
  return [...groupBy(items, ({ range, list }) => JSON.stringify([range.start, list])).values()].flatMap(group => {
    const [first] = group;
    if (!first?.list) return [];
    const { opening, separator, closing } = first.list;
    return { range: first.range, replacement: opening + group.map(item => item.replacement).join(separator) + closing };
  });
}
