import { cached } from '../base/collections';
import { replaceSpans, type Span } from '../disclosure/secrets/search';
import { HIDDEN } from '../disclosure/shown';
import { BLANK_INDENT, type LineRange, type Lines } from './lines';

/** The vertical bar at the left of a message in colour. Terragrunt indents it when it repeats the message. */
const LEFT_BAR = /^ {0,2}│/;

/**
 * Masks the spans that `find` gives. `find` gets the lines as one text without margins and blank lines, so that a
 * wrapped or indented secret is still found. A line that is changed loses its colour.
 */
export function maskLines(lines: Lines, { from, to }: LineRange, find: (text: string) => readonly Span[]): void {
  const lineNumbers: number[] = [];
  const contents: string[] = [];
  for (let line = from; line < to; line++) {
    if (lines.isRemoved(line) || (lines.indent(line) === BLANK_INDENT && lines.current(line).trim() === '')) continue;
    const content = lines.current(line).replace(LEFT_BAR, '').trim();
    if (content === '') continue;
    lineNumbers.push(line);
    contents.push(content);
  }

  const spansByContent = new Map<number, Span[]>();
  const fullyMaskedLines = new Set<number>();
  let [position, offset] = [0, 0];
  const lengthAt = (index: number): number => contents[index]?.length ?? Infinity;
  for (const { start, end } of find(contents.join('\n')).toSorted((left, right) => left.start - right.start)) {
    while (offset + lengthAt(position) < start) offset += lengthAt(position++) + 1;
    for (let index = position, lineStart = offset; lineStart < end; lineStart += lengthAt(index++) + 1) {
      const span = { start: Math.max(start - lineStart, 0), end: Math.min(end - lineStart, lengthAt(index)) };
      if (start < lineStart - 1 && span.end === lengthAt(index)) fullyMaskedLines.add(lineNumbers[index] ?? 0);
      else if (span.start < span.end) cached(spansByContent, index, () => []).push(span);
    }
  }
  for (const [index, spans] of spansByContent) {
    const [line = 0, content = ''] = [lineNumbers[index], contents[index]];
    const text = lines.current(line);
    const margin = text.trimEnd().length - content.length;
    lines.replace(line, [
      text.slice(0, margin) + replaceSpans(content, spans, HIDDEN) + text.slice(margin + content.length),
    ]);
  }
  for (const line of fullyMaskedLines) lines.remove(line, line + 1);
}
