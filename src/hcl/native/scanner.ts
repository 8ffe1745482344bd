import { MAX_DEPTH, NESTS_TOO_DEEPLY, ParseError } from '../parse-error';
import type { Expression, Range } from '../syntax';

/** Expressions hold templates and selectors, which hold expressions. Passing the reader down avoids an import cycle. */
export type ExpressionReader = (scanner: Scanner) => Expression;

const ASCII_NAME = /[A-Za-z_][\w-]*/y;
const SPACES = /[ \t]+/y;
const LINE_COMMENT = /(?:#|\/\/)[^\n]*?(?=\r?\n|$)/y;

/**
 * A cursor in HCL text. The text is not split into tokens first, because the meaning of a character depends on whether
 * the parser is in code or in a template.
 */
export class Scanner<Located extends Range | undefined = Range | undefined> {
  /** The offset of the next character to read. */
  offset = 0;
  /** Where the last token ended. Unlike `offset`, it does not move past spaces and comments. */
  tokenEnd = 0;
  /** Whether line ends count as space. They do inside brackets, but they separate attributes and object entries. */
  skipsLineEnds = false;
  /** How many blocks, brackets and directives are open here. */
  depth = 0;
  /** The depth of the syntax tree so far. It can exceed `depth`, since `a + b + c` nests as `(a + b) + c`. */
  deepest = 0;
  readonly comments: Located[] = [];
  readonly literals: Located[] = [];

  constructor(
    readonly text: string,
    /** Turns offsets in `text` into a range of the file. They differ when `text` is a string from a JSON file. */
    readonly locate: (start: number, end: number) => Located,
  ) {}

  /** Moves to the next token and gives its first character: `\n` for either line end, and `''` at the end. */
  peek(): string {
    const { text } = this;
    for (;;) {
      const character = text.charAt(this.offset);
      switch (character) {
        case ' ':
        case '\t':
          this.offset = this.matchEnd(SPACES);
          break;
        case '\r':
        case '\n':
          if (character === '\r' && text[this.offset + 1] !== '\n') return character;
          if (!this.skipsLineEnds) return '\n';
          this.offset++;
          break;
        case '#':
        case '/':
          if (!this.skipComment()) return character;
          break;
        default:
          return character;
      }
    }
  }

  /** Like `peek`, but past blank lines too. */
  peekPastLines(): string {
    const outerSkipsLineEnds = this.skipsLineEnds;
    this.skipsLineEnds = true;
    const character = this.peek();
    this.skipsLineEnds = outerSkipsLineEnds;
    return character;
  }

  /** Where the next token starts. */
  tokenStart(): number {
    this.peek();
    return this.offset;
  }

  advance(length: number): void {
    this.tokenEnd = this.offset += length;
  }

  /** Reads the punctuation if it comes next. */
  accept(token: string): boolean {
    const isNext = this.peek() === token[0] && (token.length === 1 || this.text.startsWith(token, this.offset));
    if (isNext) this.advance(token.length);
    return isNext;
  }

  expect(token: string): void {
    if (!this.accept(token)) this.fail(`expected "${token}"`);
  }

  /** The identifier that comes next, or `''`. */
  peekName(): string {
    const start = this.tokenStart();
    const end = this.matchEnd(ASCII_NAME);
    const goesOnPastAscii = this.text.charCodeAt(end) > 127;
    if (!goesOnPastAscii) return this.text.slice(start, end);
    // This pattern is slow to compile, so it is made only for a name that needs it.
    return this.text.slice(start, this.matchEnd(/[\p{ID_Start}_][\p{ID_Continue}-]*/uy));
  }

  name(expected = 'a name'): string {
    const name = this.peekName();
    if (name === '') this.fail(`expected ${expected}`);
    this.advance(name.length);
    return name;
  }

  acceptKeyword(keyword: string): boolean {
    const isNext = this.peek() === keyword[0] && this.peekName() === keyword;
    if (isNext) this.advance(keyword.length);
    return isNext;
  }

  /** Where a sticky pattern ends if it matches here, and otherwise `offset`. */
  matchEnd(pattern: RegExp): number {
    pattern.lastIndex = this.offset;
    return pattern.test(this.text) ? pattern.lastIndex : this.offset;
  }

  /** The range from `start` to the end of the last token. */
  rangeFrom(start: number): Located {
    return this.locate(start, this.tokenEnd);
  }

  /** Reads an opening bracket. Gives the previous value of `skipsLineEnds`, which must be passed to `close`. */
  open(bracket: string, skipsLineEnds: boolean): boolean {
    this.expect(bracket);
    const outerSkipsLineEnds = this.skipsLineEnds;
    this.skipsLineEnds = skipsLineEnds;
    return outerSkipsLineEnds;
  }

  close(bracket: string, outerSkipsLineEnds: boolean): void {
    this.expect(bracket);
    this.skipsLineEnds = outerSkipsLineEnds;
  }

  enterLevel(): void {
    if (++this.depth > this.deepest) this.deepen();
  }

  leaveLevel(): void {
    this.depth--;
  }

  /** Counts one more level of the syntax tree, and fails if that is more than `MAX_DEPTH`. */
  deepen(): void {
    if (++this.deepest > MAX_DEPTH) this.fail(NESTS_TOO_DEEPLY);
  }

  fail(message: string, offset = this.offset): never {
    const isLoneCarriageReturn = this.text[offset] === '\r' && this.text[offset + 1] !== '\n';
    throw new ParseError(
      offset,
      isLoneCarriageReturn ? 'a line must end with LF or CRLF, and not with CR alone' : message,
    );
  }

  private skipComment(): boolean {
    const start = this.offset;
    if (this.text.startsWith('/*', start)) {
      const close = this.text.indexOf('*/', start + 2);
      if (close === -1) this.fail('a comment is not closed');
      this.offset = close + 2;
    } else {
      this.offset = this.matchEnd(LINE_COMMENT);
    }
    if (this.offset > start) this.comments.push(this.locate(start, this.offset));
    return this.offset > start;
  }
}

/** Copies an array to save memory. After a `push`, V8 keeps room for 16 more items, which adds up in a syntax tree. */
export function shrunkToFit<Item>(items: readonly Item[]): readonly Item[] {
  return items.slice();
}
