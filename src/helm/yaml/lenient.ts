// Helm's parser accepts some text that YAML 1.2, and so js-yaml, refuses. The main case is a flow collection or a
// quoted string whose later lines are indented less than its key. This file rewrites such text into YAML 1.2 of the
// same meaning, and keeps the line numbers.

const QUOTED = /"(?:[^"\\]+|\\[^])*"?|'(?:[^']+|'')*'?/y;
const ANCHOR_OR_TAG = /[&!]\S*/y;
/** Matches a tag that Helm ignores and js-yaml refuses, such as an unquoted password that starts with `!`. */
const LOOSE_TAG = /^!(?![\w-]+!)(?=.+[,[\]!])[\w;/?:@&=+$,.!~*'()[\]-]+$/;
const ALIAS = /\*[\w-]+/y;
const INDICATOR = /[-?:](?=\s|$)/y;
const DOCUMENT_START = /^---(?=\s)/my;
const COMMENT = /#[^\r\n]*/y;
const BLOCK_HEADER = /[|>][-+\d]*/y;
const SPACE = /\s+/y;
const PLAIN = /[^]+?(?=:(?:\s|$)|[ \t]#|[\r\n]|$)/y;
const PLAIN_IN_FLOW = /[^]+?(?=:\s|\s#|[,[\]{}]|$)/y;
const FLOW_PUNCTUATION = /[,:?[\]{}]/y;
const LINE = /( *)([^\r\n]*)(?:\r\n?|\n)?/y;

/** The most spaces that are added to one line, so that the text cannot grow with the square of its size. */
const MAX_PADDING = 256;

export function asStrictYaml(text: string): string {
  return new Rewriter(text).rewrite();
}

class Rewriter {
  private position = 0;
  private lineStart = 0;
  /** The column of the key or dash that the next node belongs to. */
  private parentColumn = -1;

  constructor(private readonly text: string) {}

  rewrite(): string {
    let result = '';
    let nodeColumn: number | undefined;
    while (this.position < this.text.length) {
      const space = this.take(SPACE) ?? '';
      const lastBreak = Math.max(space.lastIndexOf('\n'), space.lastIndexOf('\r'));
      if (lastBreak >= 0) this.lineStart = this.position - space.length + lastBreak + 1;
      if (this.lineStart >= this.position - space.length) nodeColumn = undefined;
      const column = this.position - this.lineStart;
      const indicator = this.take(INDICATOR);
      if (indicator === undefined) nodeColumn ??= column;
      else [this.parentColumn, nodeColumn] = [indicator === ':' ? (nodeColumn ?? column) : column, undefined];
      result +=
        space +
        (indicator ??
          this.take(DOCUMENT_START) ??
          this.comment() ??
          this.take(ANCHOR_OR_TAG)?.replace(LOOSE_TAG, '!tag') ??
          this.node(column));
    }
    return result;
  }

  private node(column: number): string {
    const first = this.text.charAt(this.position);
    if (first === '[' || first === '{') return this.indentLaterLines(this.flowCollection());
    const header = this.take(BLOCK_HEADER);
    if (header !== undefined) {
      // Helm accepts `|` or `>` directly below the start of its key, and YAML 1.2 wants it indented.
      const isAtParentColumn =
        column === this.parentColumn &&
        this.text
          .slice(Math.max(0, this.lineStart - MAX_PADDING), this.lineStart)
          .trimEnd()
          .endsWith(':');
      return (isAtParentColumn ? ' ' : '') + header + (this.comment() ?? '') + this.linesOfScalar();
    }
    const quoted = this.takeQuoted();
    if (quoted !== undefined) return this.indentLaterLines(quoted);
    const alias = this.take(ALIAS);
    if (alias !== undefined) return `${alias} `;
    const plain = this.take(PLAIN) ?? '';
    return this.text[this.position] === ':' ? plain : plain + this.linesOfScalar();
  }

  private flowCollection(): string {
    let result = '';
    let depth = 0;
    do {
      const punctuation = this.take(FLOW_PUNCTUATION);
      if (punctuation === '[' || punctuation === '{') depth++;
      if (punctuation === ']' || punctuation === '}') depth--;
      const token =
        punctuation ??
        this.take(SPACE) ??
        this.comment() ??
        this.takeQuoted() ??
        this.take(/[&!][^\s,[\]{}]*/y) ??
        this.take(PLAIN_IN_FLOW) ??
        '';
      result += token === '-' ? '"-"' : token;
    } while (depth > 0 && this.position < this.text.length);
    return result;
  }

  /**
   * Takes the rest of this line, and the lines that are indented under the parent, without rewriting them. Inside a
   * scalar, quotes and brackets are ordinary characters.
   */
  private linesOfScalar(): string {
    const start = this.position;
    this.take(LINE);
    for (
      this.lineStart = this.position;
      this.position < this.text.length;
      this.lineStart = this.position = LINE.lastIndex
    ) {
      LINE.lastIndex = this.position;
      const [, indentation = '', content = ''] = LINE.exec(this.text) ?? [];
      if (indentation.length <= this.parentColumn && content.trim() !== '') break;
    }
    return this.text.slice(start, this.position);
  }

  private takeQuoted(): string | undefined {
    const quoted = this.take(QUOTED);
    return quoted?.startsWith('"') ? quoted.replace(/\\[^]/g, escape => (escape === "\\'" ? "'" : escape)) : quoted;
  }

  private comment(): string | undefined {
    const comment = this.take(COMMENT);
    return comment === undefined ? undefined : ` ${comment}`;
  }

  private indentLaterLines(node: string): string {
    return node.replace(/\r\n?|\n/g, `$&${' '.repeat(Math.min(this.parentColumn + 1, MAX_PADDING))}`);
  }

  private take(token: RegExp): string | undefined {
    token.lastIndex = this.position;
    const match = token.exec(this.text)?.[0];
    this.position += match?.length ?? 0;
    return match;
  }
}
