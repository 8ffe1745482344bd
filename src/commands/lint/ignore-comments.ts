import { perObject } from '../../base/collections';
import { positionOf } from '../../hcl/position';
import type { ParsedFile, Range } from '../../hcl/syntax';
import { blocksWithin } from '../../hcl/walk';

const IGNORE = /^(?:#|\/\/|\/\*)\s*tfhelm:ignore\s+([a-z-]+(?:,[a-z-]+)*)/;

/** The rules that `# tfhelm:ignore RULE reason` silences, by line. */
const ignoredRules = perObject((parsed: ParsedFile): ReadonlyMap<number, readonly string[]> => {
  const byLine = new Map<number, string[]>();
  const lineAt = (offset: number): number => positionOf(parsed.file, offset).line;
  for (const [index, comment] of parsed.comments.entries()) {
    const rules = IGNORE.exec(parsed.file.text.slice(comment.start, comment.end))?.[1]?.split(',');
    if (!rules) continue;
    const line = startsLine(comment) ? lineAt(nextCode(parsed.comments, index)) : lineAt(comment.start);
    // No comment can stand inside a heredoc, so one on an argument's first line covers all of its lines.
    const argument = blocksWithin(parsed.body)
      .flatMap(({ writtenAttributes }) => writtenAttributes)
      .find(({ range }) => lineAt(range.start) === line);
    const last = argument ? lineAt(argument.range.end) : line;
    for (let covered = line; covered <= last; covered++) {
      byLine.set(covered, [...(byLine.get(covered) ?? []), ...rules]);
    }
  }
  return byLine;
});

export function isIgnoredByComment(parsed: ParsedFile, line: number, rule: string): boolean {
  return ignoredRules(parsed).get(line)?.includes(rule) === true;
}

function startsLine({ file, start }: Range): boolean {
  return file.text.slice(file.text.lastIndexOf('\n', start) + 1, start).trim() === '';
}

/** The offset after a comment and any comments directly below it. A blank line ends what a comment covers. */
function nextCode(comments: readonly Range[], index: number): number {
  let offset = 0;
  for (const { file, start, end } of comments.slice(index)) {
    if (offset > 0 && start !== offset) break;
    offset = end + (/^[ \t\r]*\n?[ \t]*/.exec(file.text.slice(end, end + 1000))?.[0].length ?? 0);
  }
  return offset;
}
