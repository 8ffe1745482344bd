// Parses the syntax of Go's text/template. It accepts a little more than Go does, since Helm is the judge of errors.
import type { ParsedTemplate, TemplateBranch, TemplateExpression, TemplateNode } from './syntax';

const MAX_NESTING = 200;
const NAME = String.raw`[\w\u0080-\uffff]`;
const FIELDS = String.raw`(?:\.(?!\d)${NAME}+)`;
const TOKEN = new RegExp(
  [
    String.raw`\s+-\}\}|\s*(?:\}\}|:=|[=|(,]|(?:if|with|range)(?=\.)`,
    String.raw`"(?:[^"\\\n]|\\.)*"|\x60[^\x60]*\x60|'(?:[^'\\\n]|\\.)+'`,
    String.raw`[-+]?\.?\d(?:[eEpP][-+]|[\w.])*`,
    String.raw`${FIELDS}+|\.|(?:\)|\$${NAME}*|${NAME}+)${FIELDS}*)`,
  ].join('|'),
  'y',
);
const COMMENT = /\/\*[^]*?\*\/(?:\s-)?\}\}/y;
const TRIM_MARK = /-\s/y;
const ESCAPE = /\\(?:([0-7]{3})|(?:x([\da-f]{2})|u([\da-f]{4}))|(.))/gi;
const CONTROL_CHARACTERS: Readonly<Record<string, string>> = { n: '\n', r: '\r', t: '\t', f: '\f', v: '\v' };
const CONSTANTS = new Map([
  ['true', true],
  ['false', false],
  ['nil', null],
]);
const DOT: TemplateExpression = { kind: 'variable', name: '.' };

class TemplateSyntaxError extends Error {}

/** `undefined` for text that Go would refuse. */
export function parseTemplate(text: string): ParsedTemplate | undefined {
  try {
    return new TemplateParser(text).template();
  } catch (error) {
    if (error instanceof TemplateSyntaxError) return undefined;
    throw error;
  }
}

class TemplateParser {
  private readonly definitions = new Map<string, readonly TemplateNode[]>();
  private position = 0;
  private trimsNextText = false;
  /** The tokens of the current action, and the index of the next one to read. */
  private tokens: string[] = [];
  private nextToken = 0;
  private nesting = 0;
  /** Counts the `break` and `continue` actions so far. */
  private loopExitCount = 0;

  constructor(private readonly text: string) {}

  template(): ParsedTemplate {
    const body = this.nodes();
    if (this.peek() !== undefined) throw new TemplateSyntaxError();
    return { body, definitions: this.definitions };
  }

  /** Reads up to an `else` or `end`, which is then the next token, or to the end of the text. */
  private nodes(): TemplateNode[] {
    const nodes: TemplateNode[] = [];
    while (this.readAction(nodes)) {
      const keyword = this.peek();
      if (keyword === 'else' || keyword === 'end') break;
      const node = keyword === undefined ? undefined : this.nested(() => this.action());
      if (node) nodes.push(node);
      if (this.peek() !== undefined) throw new TemplateSyntaxError();
    }
    return nodes;
  }

  /** Adds the text before the next action to `nodes`, and splits that action into tokens. False at the end. */
  private readAction(nodes: TemplateNode[]): boolean {
    const start = this.text.indexOf('{{', this.position);
    let text = this.text.slice(this.position, start < 0 ? undefined : start);
    if (this.trimsNextText) text = text.trimStart();
    this.position = start < 0 ? this.text.length : start + 2;
    if (this.match(TRIM_MARK) !== undefined) text = text.trimEnd();
    if (text !== '') nodes.push({ kind: 'text', text });
    this.tokens = [];
    this.nextToken = 0;
    if (start < 0) return false;
    let token = this.match(COMMENT);
    while (!token?.endsWith('}}')) {
      token = this.match(TOKEN)?.trimStart();
      if (token === undefined) throw new TemplateSyntaxError();
      if (!token.endsWith('}}')) this.tokens.push(token);
    }
    this.trimsNextText = token.endsWith('-}}');
    return true;
  }

  private action(): TemplateNode | undefined {
    const [keyword, end] = [this.peek(), this.position];
    if (keyword === 'if' || keyword === 'with' || keyword === 'range') return this.branch(keyword);
    if (keyword === 'break' || keyword === 'continue') {
      this.nextToken++;
      this.loopExitCount++;
      return undefined;
    }
    if (keyword !== 'define' && keyword !== 'block' && keyword !== 'template') {
      return { kind: 'action', expression: this.pipeline(), end };
    }
    this.nextToken++;
    const name = this.operand();
    if (name.kind !== 'literal') throw new TemplateSyntaxError();
    const args = this.peek() === undefined ? [name] : [name, this.pipeline()];
    if (keyword !== 'template') {
      this.definitions.set(String(name.value), this.nodes());
      this.expect('end');
    }
    if (keyword === 'define') return undefined;
    return { kind: 'action', expression: { kind: 'call', name: 'include', args }, end };
  }

  private branch(kind: TemplateBranch['kind']): TemplateBranch {
    this.nextToken++;
    const subject = this.pipeline();
    const { loopExitCount, position: end } = this;
    const body = this.nodes();
    const branch = { kind, subject, end, body, exitsEarly: this.loopExitCount > loopExitCount };
    const hasElse = this.take('else');
    const keywordAfterElse = this.peek();
    // `else if` shares its `end` with the first `if`.
    if (hasElse && (keywordAfterElse === 'if' || keywordAfterElse === 'with')) {
      return { ...branch, otherwise: [this.nested(() => this.branch(keywordAfterElse))] };
    }
    const otherwise = hasElse ? this.nodes() : [];
    this.expect('end');
    return { ...branch, otherwise };
  }

  private pipeline(): TemplateExpression {
    // An assignment starts with one token, `$x`, or with three, `$key , $item`.
    const targetTokenCount = this.peek(1) === ',' ? 3 : 1;
    const operator = this.peek(targetTokenCount);
    if (operator === ':=' || operator === '=') {
      const names = this.tokens.slice(this.nextToken, this.nextToken + targetTokenCount).filter(token => token !== ',');
      this.nextToken += targetTokenCount + 1;
      return { kind: 'assignment', names, declares: operator === ':=', value: this.nested(() => this.pipeline()) };
    }
    let result = this.command(undefined);
    for (let length = 0; this.take('|') && !this.atEndOfCommand(); length++) {
      if (length > MAX_NESTING) throw new TemplateSyntaxError();
      result = this.command(result);
    }
    return result;
  }

  private command(pipedArgument: TemplateExpression | undefined): TemplateExpression {
    const head = this.operand();
    const args: TemplateExpression[] = [];
    while (!this.atEndOfCommand()) args.push(this.operand());
    if (pipedArgument) args.push(pipedArgument);
    if (args.length === 0) return head;
    if (head.kind === 'call') return { kind: 'call', name: head.name, args: [...head.args, ...args] };
    // Go refuses arguments to anything but a function or a method only at run time, so this must parse.
    return head.kind === 'field' ? { ...head, args } : { kind: 'call', name: '', args: [head, ...args] };
  }

  private operand(): TemplateExpression {
    const token = this.tokens[this.nextToken++];
    if (token === undefined || /^[:=|,)]/.test(token)) throw new TemplateSyntaxError();
    if (token === '.') return DOT;
    if (token === '(') {
      const inner = this.nested(() => this.pipeline());
      const [closing, ...names] = this.tokens[this.nextToken++]?.split('.') ?? [];
      if (closing !== ')') throw new TemplateSyntaxError();
      return withFields(inner, names);
    }
    if (/^["`]/.test(token)) return { kind: 'literal', value: unquote(token) };
    if (/^(?:'|[-+]?\.?\d)/.test(token)) {
      // A character, or any number but a plain integer, becomes a call without a name, whose result is unknown.
      return /^-?(?:0|[1-9]\d{0,14})$/.test(token)
        ? { kind: 'literal', value: Number(token) }
        : { kind: 'call', name: '', args: [] };
    }
    const constant = CONSTANTS.get(token);
    if (constant !== undefined) return { kind: 'literal', value: constant };
    const [name = '', ...names] = token.split('.');
    if (name === '') return withFields(DOT, names);
    return withFields(name.startsWith('$') ? { kind: 'variable', name } : { kind: 'call', name, args: [] }, names);
  }

  private nested<Result>(read: () => Result): Result {
    if (++this.nesting > MAX_NESTING) throw new TemplateSyntaxError();
    const result = read();
    this.nesting--;
    return result;
  }

  private atEndOfCommand(): boolean {
    const token = this.peek();
    return token === undefined || token === '|' || token.startsWith(')');
  }

  private peek(ahead = 0): string | undefined {
    return this.tokens[this.nextToken + ahead];
  }

  private take(token: string): boolean {
    const isNext = this.peek() === token;
    if (isNext) this.nextToken++;
    return isNext;
  }

  private expect(token: string): void {
    if (!this.take(token)) throw new TemplateSyntaxError();
  }

  private match(pattern: RegExp): string | undefined {
    const start = (pattern.lastIndex = this.position);
    if (!pattern.test(this.text)) return undefined;
    this.position = pattern.lastIndex;
    return this.text.slice(start, this.position);
  }
}

function withFields(receiver: TemplateExpression, names: readonly string[]): TemplateExpression {
  return names.length === 0 ? receiver : { kind: 'field', receiver, names, args: [] };
}

function unquote(token: string): string {
  const text = token.slice(1, -1);
  if (token.startsWith('`') || !text.includes('\\')) return text;
  return text.replace(ESCAPE, (_, octal?: string, byte?: string, unit?: string, character?: string) =>
    character === undefined
      ? String.fromCharCode(octal === undefined ? parseInt(byte ?? unit ?? '', 16) : parseInt(octal, 8))
      : (CONTROL_CHARACTERS[character] ?? character),
  );
}
