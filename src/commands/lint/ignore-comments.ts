import { perObject } from '../../base/collections';
import { textIn } from '../../hcl/edit/layout';
import { positionOf } from '../../hcl/position';
import type { ParsedFile, Range } from '../../hcl/syntax';
import { blocksWithin } from '../../hcl/walk';

const IGNORE_COMMENT = /^(?:#|\/\/|\/\*)\s*tfhelm:ignore\s+([a-z-]+(?:, *[a-z-]+)*)/;

/** For each `# tfhelm:ignore RULE reason` comment, the rules that it silences and the lines that it covers. */
const ignoresIn = perObject(({ file, body, comments }: ParsedFile) =>
  comments.flatMap((comment, index) => {
    const rules = IGNORE_COMMENT.exec(textIn(comment))?.[1]?.split(/, */);
    if (!rules) return [];
    const lineAt = (offset: number): number => positionOf(file, offset).line;
    const first = lineAt(startsLine(comment) ? offsetAfterComments(comments, index) : comment.start);
    // A heredoc cannot hold a comment, so a comment that covers an argument's first line covers all of its lines.
    const argument = blocksWithin(body)
      .flatMap(({ writtenAttributes }) => writtenAttributes)
      .find(({ range }) => lineAt(range.start) === first);
    return { rules, first, last: argument ? lineAt(argument.range.end) : first };
  }),
);

export function isIgnoredByComment(parsedFile: ParsedFile, line: number, rule: string): boolean {
  return ignoresIn(parsedFile).some(({ rules, first, last }) => first <= line && line <= last && rules.includes(rule));
}

function startsLine({ file, start }: Range): boolean {
  return file.text.slice(file.text.lastIndexOf('\n', start) + 1, start).trim() === '';
}

/** The offset after a comment and any comments directly below it. It does not skip a blank line. */
function offsetAfterComments(comments: readonly Range[], index: number): number {
  let offset = 0;
  for (const { file, start, end } of comments.slice(index)) {
    if (offset > 0 && start !== offset) break;
    // The slice only bounds the search for the next line's indent.
    offset = end + (/^[ \t\r]*\n?[ \t]*/.exec(file.text.slice(end, end + 1000))?.[0].length ?? 0);
  }
  return offset;
}
