// eslint-disable-next-line no-control-regex
const COLOUR = /\x1b\[[\d;]*m/g;
const SPACE_CODE = 32;

/** The indent of an empty line: deeper than any other, so that the line lies inside whatever surrounds it. */
export const BLANK_INDENT = 1 << 30;

/** Lines `from` up to, but not including, `to`. */
export interface LineRange {
  readonly from: number;
  readonly to: number;
}

export function withoutColour(text: string): string {
  return text.includes('\x1b') ? text.replace(COLOUR, '') : text;
}

/**
 * A text that is read without its colour and changed line by line. A line that is left alone comes out as it went in.
 * Lines are kept as offsets: a million strings would keep the garbage collector busy.
 */
export class Lines {
  readonly count: number;
  private readonly colourless: string;
  private readonly starts: Int32Array;
  private readonly indents: Int32Array;
  private readonly removed: Uint8Array;
  private readonly edits = new Map<number, string>();

  constructor(private readonly raw: string) {
    this.colourless = withoutColour(raw);
    this.starts = lineStartsOf(this.colourless);
    this.count = this.starts.length - 1;
    this.removed = new Uint8Array(this.count);
    this.indents = indentsOf(this.colourless, this.starts);
  }

  /** The original line, without colour or trailing space. */
  text(line: number): string {
    return this.original(line).trimEnd();
  }

  indent(line: number): number {
    return this.indents[line] ?? 0;
  }

  isRemoved(line: number): boolean {
    return this.removed[line] === 1;
  }

  /** The line with its edits, without colour or line end. */
  current(line: number): string {
    const text = this.edits.get(line) ?? this.original(line);
    return text.endsWith('\r') ? text.slice(0, -1) : text;
  }

  remove(from: number, to: number): void {
    this.removed.fill(1, from, to);
  }

  /** Replaces a line with one or more lines, which get the same line ending. */
  replace(line: number, texts: readonly string[]): void {
    const end = this.original(line).endsWith('\r') ? '\r' : '';
    this.edits.set(line, texts.join(`${end}\n`) + end);
    this.removed[line] = 0;
  }

  toString(): string {
    const starts = this.colourless.length === this.raw.length ? this.starts : lineStartsOf(this.raw);
    const pieces: string[] = [];
    let firstUncopied = 0;
    for (let line = 0; line <= this.count; line++) {
      const edit = this.isRemoved(line) ? undefined : this.edits.get(line);
      if (edit === undefined && this.removed[line] === 0) continue;
      if (firstUncopied < line) pieces.push(sliceLines(this.raw, starts, firstUncopied, line));
      if (edit !== undefined) pieces.push(edit);
      firstUncopied = line + 1;
    }
    return pieces.join('\n');
  }

  private original(line: number): string {
    return sliceLines(this.colourless, this.starts, line, line + 1);
  }
}

/** Takes one stream of an engine in chunks that may split anywhere, and gives whole lines that are safe to print. */
export interface StreamFilter {
  push(text: string): string;
  end(): string;
}

/** Passes a stream to `filterLine` line by line. An unfinished line stops growing once it is longer than `longest`. */
export function lineByLine(filterLine: (line: string) => string, end: () => string, longest = Infinity): StreamFilter {
  let unfinishedLine = '';
  return {
    push: text => {
      const pieces = text.split('\n');
      const last = pieces.pop() ?? '';
      const lines = pieces.map((piece, index) => `${index === 0 ? unfinishedLine : ''}${piece}\n`);
      if (lines.length > 0) unfinishedLine = '';
      if (unfinishedLine.length <= longest) unfinishedLine += last;
      return lines.map(filterLine).join('');
    },
    end: () => (unfinishedLine === '' ? '' : filterLine(unfinishedLine)) + end(),
  };
}

/** The offset of each line, followed by the offset at which a further line would start. */
function lineStartsOf(text: string): Int32Array {
  const starts = [0];
  for (let end = text.indexOf('\n'); end !== -1; end = text.indexOf('\n', end + 1)) starts.push(end + 1);
  starts.push(text.length + 1);
  return new Int32Array(starts);
}

function sliceLines(text: string, starts: Int32Array, from: number, to: number): string {
  return text.slice(starts[from], (starts[to] ?? 1) - 1);
}

function indentsOf(text: string, starts: Int32Array): Int32Array {
  const indents = new Int32Array(starts.length - 1);
  for (let line = 0; line < indents.length; line++) {
    const start = starts[line] ?? 0;
    const end = (starts[line + 1] ?? 0) - 1;
    let position = start;
    while (position < end && text.charCodeAt(position) === SPACE_CODE) position++;
    const isBlank = position === end || (position === end - 1 && text[position] === '\r');
    indents[line] = isBlank ? BLANK_INDENT : position - start;
  }
  return indents;
}
