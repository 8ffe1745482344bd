// Turns the text and tags of a template into an expression. A tag is one `${ }` or `%{ }`.
import type { Expression, ForClause, Range } from '../syntax';
import { shrunkToFit, type Scanner } from './scanner';

/** The text between two tags. Outside quotes it is split into lines, since HCL applies `~` and `<<-` line by line. */
export interface TemplateText {
  readonly lines: string[];
  readonly start: number;
  readonly end: number;
}

/** One `${ }` or `%{ }`. */
export type TemplateTag = { readonly start: number; readonly end: number } & (
  | { readonly kind: 'interpolation'; readonly value: Expression }
  | { readonly kind: 'if'; readonly condition: Expression }
  | { readonly kind: 'for'; readonly clause: ForClause }
  | { readonly kind: 'else' | 'endif' | 'endfor' }
);

/**
 * Removes the common indentation of a `<<-` heredoc. Blank lines are ignored and stay as they are. If any line starts
 * with a tag, the common indentation is zero.
 */
export function removeIndent(texts: readonly TemplateText[]): void {
  const indentedLines: { readonly lines: string[]; readonly position: number; readonly line: string }[] = [];
  let indent = Infinity;
  for (const [textIndex, { lines }] of texts.entries()) {
    let startsLine = textIndex === 0;
    for (const [position, line] of lines.entries()) {
      if (startsLine && !(line.trim() === '' && line.endsWith('\n'))) {
        indent = Math.min(indent, line.length - line.trimStart().length);
        indentedLines.push({ lines, position, line });
      }
      startsLine = line.endsWith('\n');
    }
    if (startsLine && textIndex < texts.length - 1) indent = 0;
  }
  for (const { lines, position, line } of indentedLines) lines[position] = line.slice(indent);
}

/** `texts` has one more item than `tags`: the text before each tag, and the text after the last. */
export function buildTemplate(
  scanner: Scanner,
  texts: readonly TemplateText[],
  tags: readonly TemplateTag[],
  range: Range | undefined,
): Expression {
  const [first] = tags;
  if (first?.kind === 'interpolation' && tags.length === 1 && texts.every(({ start, end }) => start === end)) {
    return first.value;
  }

  /** The index of the next item of `texts` to read. The tag that follows it has the same index in `tags`. */
  let position = 0;

  /** Reads up to the next `else`, `endif` or `endfor` of this level, or to the end. */
  function readParts(wholeRange?: Range): Expression {
    const parts: Expression[] = [];
    const firstPosition = position;
    for (let text = texts[position]; text; text = texts[position]) {
      // Terraform puts all text in Unicode's composed form.
      const value = text.lines.join('').normalize();
      if (value !== '') parts.push({ kind: 'literal', value, range: scanner.locate(text.start, text.end) });
      const part = readPart(tags[position]);
      if (!part) break;
      parts.push(part);
      position++;
    }
    const range = wholeRange ?? scanner.locate(texts[firstPosition]?.start ?? 0, texts[position]?.end ?? 0);
    const [onlyPart = { kind: 'literal', value: '' }] = parts;
    if (position === firstPosition) return { ...onlyPart, range };
    // A lone directive gives text already. A lone interpolation needs a template around it, to convert it to text.
    const isDirective = parts.length === 1 && tags[firstPosition]?.kind !== 'interpolation';
    return isDirective ? onlyPart : { kind: 'template', parts: shrunkToFit(parts), range };
  }

  /** Reads an interpolation or a whole directive. `undefined` at a tag that closes a directive, and at the end. */
  function readPart(tag: TemplateTag | undefined): Expression | undefined {
    if (tag?.kind === 'interpolation') return tag.value;
    if (tag?.kind !== 'if' && tag?.kind !== 'for') return undefined;
    position++;
    const value = readParts();
    if (tag.kind === 'for') {
      const range = rangeToCloser(tag, 'endfor');
      const loop = { ...tag.clause, key: undefined, value, condition: undefined, groups: false, range };
      // A `for` expression gives a list, so it is wrapped in a template, which joins the list into text.
      return { kind: 'template', parts: [{ kind: 'for', ...loop }], range };
    }
    const hasElse = tags[position]?.kind === 'else';
    if (hasElse) position++;
    const ifFalse: Expression = hasElse ? readParts() : { kind: 'literal', value: '' };
    return {
      kind: 'conditional',
      condition: tag.condition,
      ifTrue: value,
      ifFalse,
      range: rangeToCloser(tag, 'endif'),
    };
  }

  function rangeToCloser(opener: TemplateTag, kind: 'endif' | 'endfor'): Range | undefined {
    const closer = tags[position];
    if (closer?.kind !== kind) return scanner.fail(`a template directive has no "${kind}"`, opener.start);
    return scanner.locate(opener.start, closer.end);
  }

  const template = readParts(range);
  const strayTag = tags[position];
  return strayTag ? scanner.fail(`a template has an unexpected "${strayTag.kind}"`, strayTag.start) : template;
}
