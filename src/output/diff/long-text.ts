import { diffArrays } from 'diff';
import { isList, isObject, nestsDeeperThan, parseJson, type Json } from '../../base/json';
import { diffTrees, type Difference } from '../../helm/diff/diff';
import { MAX_DEPTH } from '../../helm/values/tree';

/** A line longer than this is shown by the parts that changed. */
export const MAX_WHOLE_LINE_LENGTH = 160;

const MIN_DOCUMENT_LENGTH = 60;
const CONTEXT_CHARACTERS = 30;
const MAX_EDITS = 200;
const ELLIPSIS = '...';

/** JSON.parse rounds such a number, which could hide a change. */
const LONG_NUMBER = /[:,[]\s*-?[\d.]{17}/;

/**
 * The differences between two strings of JSON. `undefined` if either is not JSON, or both are short enough to print.
 */
export function jsonDifferences(before: string, after: string): Difference[] | undefined {
  if (Math.max(before.length, after.length) < MIN_DOCUMENT_LENGTH) return undefined;
  const [oldDocument, newDocument] = [documentIn(before), documentIn(after)];
  const differences = oldDocument && newDocument ? diffTrees(oldDocument, newDocument) : [];
  // Without differences only the layout changed, which a diff of the text shows better.
  return differences.length > 0 && differences.every(({ path }) => path.length > 0) ? differences : undefined;
}

function documentIn(text: string): Json | undefined {
  const value = /^\s*[[{]/.test(text) && !LONG_NUMBER.test(text) ? parseJson(text) : undefined;
  return (isObject(value) || isList(value)) && !nestsDeeperThan(value, MAX_DEPTH) ? value : undefined;
}

/** Both versions of a long line, with `...` for the stretches that they share. */
export function changedParts(before: string, after: string): readonly [before: string, after: string] {
  const wordsOf = (text: string): string[] => text.match(/[\p{L}\p{N}]{1,40}|[^]/gu) ?? [];
  const [oldWords, newWords] = [wordsOf(before), wordsOf(after)];
  const stretches = diffArrays(oldWords, newWords, { maxEditLength: MAX_EDITS }) ?? diffAsOneChange(oldWords, newWords);
  const sides: [string, string] = ['', ''];
  for (const [position, { value, added, removed }] of stretches.entries()) {
    const text = value.join('');
    const printedText =
      added || removed
        ? text
        : withEllipsis(text, { withStart: position > 0, withEnd: position < stretches.length - 1 });
    if (!added) sides[0] += printedText;
    if (!removed) sides[1] += printedText;
  }
  return sides;
}

/** Shortens unchanged text to `...`. The start or the end can be kept, as context for a change beside it. */
export function withEllipsis(text: string, { withStart = true, withEnd = true } = {}): string {
  const characters = Array.from(text);
  const [start, end] = [withStart ? CONTEXT_CHARACTERS : 0, characters.length - (withEnd ? CONTEXT_CHARACTERS : 0)];
  return end - start <= CONTEXT_CHARACTERS
    ? text
    : characters.slice(0, start).join('') + ELLIPSIS + characters.slice(end).join('');
}

/** For texts with too many edits to list: what they share at both ends, and everything between as one change. */
function diffAsOneChange(
  before: readonly string[],
  after: readonly string[],
): { value: string[]; added?: boolean; removed?: boolean }[] {
  const limit = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < limit && before[head] === after[head]) head++;
  while (head + tail < limit && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  return [
    { value: before.slice(0, head) },
    { value: before.slice(head, before.length - tail), removed: true },
    { value: after.slice(head, after.length - tail), added: true },
    { value: before.slice(before.length - tail) },
  ];
}
