import type { Range } from '../../hcl/syntax';
import type { KnownSecrets } from '../secrets/known';
import { literalsIn, type Literal } from '../../hcl/literals';
import type { Shown } from '../shown';
import type { Address } from '../../terraform/plan/address';
import type { Edit } from '../../hcl/edit/edit';
import { editedText } from '../../hcl/edit/pieces';
import { isJsonSyntax } from '../../hcl/parse';

/** A line of source, split around the part to underline. */
export interface ShownLine {
  readonly before: Shown;
  readonly marked: Shown;
  readonly after: Shown;
}

/** An expression to quote: a reference that the plan lists, or a range of source, with or without edits. */
export type Code = Address | { readonly range: Range; readonly edits?: readonly Edit[] };

const ELLIPSIS = '...';
/** A literal that only joins other parts, such as the `-` in `"${a}-${b}"`. */
const SEPARATOR = /^[-_.,:/@ ]{0,3}$/;

/**
 * Quotes the first line of a range. Any literal can be a password that is not in the plan, so only syntax, names and
 * the literals that pass `isOpen` are shown.
 */
export function excerptOf(
  { file, start, end }: Range,
  secrets: KnownSecrets,
  isOpen: (literal: string) => boolean,
): ShownLine {
  const { text } = file;
  const lineStart = start === 0 ? 0 : text.lastIndexOf('\n', start - 1) + 1;
  const lineBreak = text.indexOf('\n', start);
  const lineEnd = lineBreak === -1 ? text.length : lineBreak - Number(text[lineBreak - 1] === '\r');

  const mayShow = (literal: Literal): boolean => {
    const content = text.slice(literal.start, literal.end).trim();
    if (literal.kind === 'comment' || secrets.within(content).length > 0 || secrets.isSecretKey(content)) return false;
    if (literal.kind === 'name' || secrets.identifiesRelease(content)) return true;
    return secrets.equalTo(content).length === 0 && (SEPARATOR.test(content) || isOpen(content));
  };
  const shownBetween = (from: number, to: number): Shown => {
    let shown = '';
    let copiedUpTo = from;
    for (const literal of from < to ? literalsIn({ file, start: from, end: to }) : []) {
      if (mayShow(literal)) continue;
      const hiddenText = text.slice(Math.max(literal.start, from), Math.min(literal.end, to));
      shown +=
        text.slice(copiedUpTo, Math.max(literal.start, from)) +
        (literal.kind === 'comment' ? '' : hiddenText.replace(/\S[^]*/, ELLIPSIS));
      copiedUpTo = Math.min(literal.end, to);
    }
    return secrets.mask(shown + text.slice(copiedUpTo, to)) as Shown;
  };
  const markEnd = Math.max(start, Math.min(end, lineEnd));
  return {
    before: shownBetween(lineStart, start),
    marked: shownBetween(start, markEnd),
    after: shownBetween(markEnd, lineEnd).trimEnd() as Shown,
  };
}

/** A whole range on one line, after its edits, by the same rules as an excerpt. */
export function expressionOf(
  { range, edits = [] }: Exclude<Code, Address>,
  secrets: KnownSecrets,
  isOpen: (literal: string) => boolean,
): Shown {
  const edited = editedText(range, edits);
  const code = isJsonSyntax(range.file) ? edited.replace(/\\(["\\])/g, '$1') : edited;
  // Only the parser can tell literals from syntax, and it needs a whole file, so the expression is wrapped in one.
  const file = { ...range.file, path: '', text: `code = (\n${code}\n)` };
  const lines = [...file.text.matchAll(/^.+/gm)]
    .slice(1, -1)
    .map(({ 0: line, index }) =>
      excerptOf({ file, start: index, end: index + line.length }, secrets, isOpen).marked.trim(),
    );
  return lines
    .join(' ')
    .replace(/(?<=[([]) +| +(?=[.)\],])/g, '')
    .trim() as Shown;
}
