// Splits quoted strings, heredocs and template files into text and tags.
import { unescapeHcl } from '../strings';
import type { Expression } from '../syntax';
import { readForClause } from './for-clause';
import type { ExpressionReader, Scanner } from './scanner';
import { buildTemplate, removeIndent, type TemplateTag, type TemplateText } from './template-tree';

/** Matches a string without escapes or tags. Nearly all strings are like that, so they get a fast path. */
const PLAIN_STRING = /"[ !#&-[\]-~]*"/y;
/** Matches a valid escape, the start of a tag, or what ends a string: a quote, a stray backslash or a line end. */
const QUOTED_TOKEN =
  /\\(?:[nrt"\\]|u(?![dD][89a-fA-F])[\da-fA-F]{4}|U(?!0000[dD][89a-fA-F])(?:000[\da-fA-F]|0010)[\da-fA-F]{4})|\$\$\{|%%\{|[$%]\{|["\\\r\n]|$/g;
const RAW_TOKEN = /\$\$\{|%%\{|[$%]\{|\n|\r(?!\n)|$/g;
const ESCAPED_TAG = /([$%])\1\{/g;

interface SplitTemplate {
  /** The text before each tag, and the text after the last tag. */
  readonly texts: TemplateText[];
  readonly tags: TemplateTag[];
}

export function readQuoted(scanner: Scanner, readExpression: ExpressionReader): Expression {
  const start = scanner.offset;
  const plainEnd = scanner.matchEnd(PLAIN_STRING);
  if (plainEnd > start) {
    scanner.advance(plainEnd - start);
    scanner.literals.push(scanner.locate(start + 1, plainEnd - 1));
    return { kind: 'literal', value: scanner.text.slice(start + 1, plainEnd - 1), range: scanner.rangeFrom(start) };
  }
  scanner.advance(1);
  const { texts, tags } = split(scanner, readExpression, () => readQuotedText(scanner));
  scanner.advance(1);
  return buildTemplate(scanner, texts, tags, scanner.rangeFrom(start));
}

/** Reads a block's label in quotes. */
export function readLabel(scanner: Scanner): string {
  scanner.advance(1);
  const { lines } = readQuotedText(scanner);
  if (isAtTag(scanner)) scanner.fail('a label cannot hold a template');
  scanner.advance(1);
  return lines.join('');
}

export function readHeredoc(scanner: Scanner, readExpression: ExpressionReader): Expression {
  const { text, offset: start } = scanner;
  if (!scanner.accept('<<')) scanner.fail('expected an expression');
  const isIndented = text[scanner.offset] === '-';
  if (isIndented) scanner.advance(1);
  const markerStart = scanner.offset;
  const marker = scanner.name('the marker of a heredoc');
  const lineEnd = text[scanner.offset] === '\r' ? '\r\n' : '\n';
  if (!text.startsWith(marker + lineEnd, markerStart)) {
    scanner.fail('the marker of a heredoc must follow "<<" directly, and end its line');
  }
  scanner.advance(lineEnd.length);

  const { texts, tags } = split(scanner, readExpression, () => readRawText(scanner, marker));
  if (scanner.offset === text.length) scanner.fail('a heredoc is not closed', start);
  scanner.advance(text.indexOf(marker, scanner.offset) + marker.length - scanner.offset);
  // Skips any spaces after the closing marker.
  scanner.offset = text.indexOf('\n', scanner.offset);
  if (isIndented) removeIndent(texts);
  return buildTemplate(scanner, texts, tags, scanner.rangeFrom(start));
}

/** Reads all the text as a template. Its range reaches one character further on each side, where quotes would be. */
export function readTemplateToEnd(scanner: Scanner, readExpression: ExpressionReader): Expression {
  const { texts, tags } = split(scanner, readExpression, () => readRawText(scanner, undefined));
  return buildTemplate(scanner, texts, tags, scanner.locate(-1, scanner.offset + 1));
}

function split(scanner: Scanner, readExpression: ExpressionReader, readText: () => TemplateText): SplitTemplate {
  const { depth } = scanner;
  let text = readText();
  const texts = [text];
  const tags: TemplateTag[] = [];
  while (isAtTag(scanner)) {
    if (scanner.text[scanner.offset + 2] === '~') text.lines.push(text.lines.pop()?.trimEnd() ?? '');
    const tag = readTag(scanner, readExpression);
    const stripsNext = scanner.text[tag.end - 2] === '~';
    text = readText();
    if (stripsNext) text.lines[0] = text.lines[0]?.trimStart() ?? '';
    if (tag.kind === 'if' || tag.kind === 'for') scanner.enterLevel();
    if ((tag.kind === 'endif' || tag.kind === 'endfor') && scanner.depth > depth) scanner.leaveLevel();
    tags.push(tag);
    texts.push(text);
  }
  return { texts, tags };
}

function isAtTag({ text, offset }: Scanner): boolean {
  return text[offset + 1] === '{' && (text[offset] === '$' || text[offset] === '%');
}

/** Reads up to a tag or the closing quote. */
function readQuotedText(scanner: Scanner): TemplateText {
  const { text, offset: start } = scanner;
  QUOTED_TOKEN.lastIndex = start;
  for (;;) {
    const token = QUOTED_TOKEN.exec(text)?.[0] ?? '';
    const end = QUOTED_TOKEN.lastIndex - token.length;
    if (token === '"' || token === '${' || token === '%{') {
      return textUpTo(scanner, end, [unescapeHcl(text.slice(start, end))]);
    }
    if (token === '\\') scanner.fail('a string has an invalid escape');
    if (token.length < 2) scanner.fail('a string is not closed on its line');
  }
}

/** Reads up to a tag, the line that holds only `marker`, or the end. Backslashes escape nothing here. */
function readRawText(scanner: Scanner, marker: string | undefined): TemplateText {
  const { text } = scanner;
  const lines: string[] = [];
  let start = (RAW_TOKEN.lastIndex = scanner.offset);
  for (;;) {
    const token = RAW_TOKEN.exec(text)?.[0] ?? '';
    if (token === '\r' && marker !== undefined) scanner.fail('a heredoc has a carriage return inside a line', start);
    if (token === '$${' || token === '%%{' || token === '\r') continue;
    const endsLine = token === '\n';
    const end = RAW_TOKEN.lastIndex - (endsLine ? 0 : token.length);
    const line = text.slice(start, end);
    if (endsLine && text[start - 1] === '\n' && line.trim() === marker) return textUpTo(scanner, start, lines);
    if (line !== '') lines.push(line.includes('{') ? line.replace(ESCAPED_TAG, '$1{') : line);
    if (!endsLine) return textUpTo(scanner, end, lines);
    start = end;
  }
}

function textUpTo(scanner: Scanner, end: number, lines: string[]): TemplateText {
  const start = scanner.offset;
  scanner.advance(end - start);
  if (end > start) scanner.literals.push(scanner.rangeFrom(start));
  return { lines, start, end };
}

function readTag(scanner: Scanner, readExpression: ExpressionReader): TemplateTag {
  const { text, offset: start } = scanner;
  const isInterpolation = text[start] === '$';
  const outerSkipsLineEnds = scanner.open(text.slice(start, start + (text[start + 2] === '~' ? 3 : 2)), true);
  const close = (): number => {
    scanner.close(scanner.peek() === '~' ? '~}' : '}', outerSkipsLineEnds);
    return scanner.offset;
  };
  if (isInterpolation) return { kind: 'interpolation', value: readExpression(scanner), start, end: close() };
  const kind = scanner.name('a template directive');
  switch (kind) {
    case 'if':
      return { kind, condition: readExpression(scanner), start, end: close() };
    case 'for':
      return { kind, clause: readForClause(scanner, readExpression), start, end: close() };
    case 'else':
    case 'endif':
    case 'endfor':
      return { kind, start, end: close() };
    default:
      return scanner.fail('expected a template directive', start);
  }
}
