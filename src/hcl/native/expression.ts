import type { Expression, ObjectEntry } from '../syntax';
import { readForClause } from './for-clause';
import { shrunkToFit, type Scanner } from './scanner';
import { readHeredoc, readQuoted, readTemplateToEnd } from './template';
import { readNumber, readSelectors } from './traversal';

/** An operator with a higher number binds tighter. */
const PRECEDENCE = new Map(
  [['||'], ['&&'], ['==', '!='], ['<', '<=', '>', '>='], ['+', '-'], ['*', '/', '%']].flatMap((operators, level) =>
    operators.map(operator => [operator, level + 1] as const),
  ),
);
const OPERATOR = /\|\||&&|[=!]=|[<>]=?|[-+*/%]/y;
const KEYWORDS = new Map([
  ['true', true],
  ['false', false],
  ['null', null],
]);

/** Reads text that is one expression from end to end. */
export function readBareExpression(scanner: Scanner): Expression {
  scanner.skipsLineEnds = true;
  const expression = readExpression(scanner);
  if (scanner.peek() !== '') scanner.fail('expected the end of the expression');
  return expression;
}

/** Reads text that is one template from end to end, with no quotes and no backslash escapes. */
export function readBareTemplate(scanner: Scanner): Expression {
  return readTemplateToEnd(scanner, readExpression);
}

export function readExpression(scanner: Scanner): Expression {
  const start = scanner.tokenStart();
  scanner.enterLevel();
  let expression = readOperation(scanner, 1);
  if (scanner.accept('?')) {
    const ifTrue = readExpression(scanner);
    scanner.expect(':');
    const ifFalse = readExpression(scanner);
    expression = { kind: 'conditional', condition: expression, ifTrue, ifFalse, range: scanner.rangeFrom(start) };
  }
  scanner.leaveLevel();
  return expression;
}

/** Reads operands for as long as the operators between them bind at least as tightly as `minPrecedence`. */
function readOperation(scanner: Scanner, minPrecedence: number): Expression {
  const start = scanner.tokenStart();
  const deepestBefore = scanner.deepest;
  scanner.deepest = scanner.depth;
  let left = readOperand(scanner);
  for (;;) {
    const operator = scanner.text.slice(scanner.tokenStart(), scanner.matchEnd(OPERATOR));
    const precedence = PRECEDENCE.get(operator) ?? 0;
    if (precedence < minPrecedence) break;
    scanner.advance(operator.length);
    const operands = [left, readOperation(scanner, precedence + 1)];
    scanner.deepen();
    left = { kind: 'operation', operator, operands, range: scanner.rangeFrom(start) };
  }
  scanner.deepest = Math.max(scanner.deepest, deepestBefore);
  return left;
}

function readOperand(scanner: Scanner): Expression {
  const first = scanner.peek();
  const start = scanner.offset;
  if (first !== '-' && first !== '!') {
    const term = readTerm(scanner, first, start);
    const next = scanner.peek();
    return next === '.' || next === '[' ? readSelectors(scanner, term, start, readExpression) : term;
  }
  scanner.advance(1);
  scanner.enterLevel();
  const operand = readOperand(scanner);
  scanner.leaveLevel();
  const range = scanner.rangeFrom(start);
  return first === '-' && operand.kind === 'literal' && typeof operand.value === 'number'
    ? { kind: 'literal', value: -operand.value, range }
    : { kind: 'operation', operator: first, operands: [operand], range };
}

function readTerm(scanner: Scanner, first: string, start: number): Expression {
  switch (first) {
    case '"':
      return readQuoted(scanner, readExpression);
    case '<':
      return readHeredoc(scanner, readExpression);
    case '[':
      return readTuple(scanner, start);
    case '{':
      return readObject(scanner, start);
    case '(': {
      const outerSkipsLineEnds = scanner.open('(', true);
      const inner = readExpression(scanner);
      scanner.close(')', outerSkipsLineEnds);
      return { ...inner, parentheses: scanner.rangeFrom(start) };
    }
  }
  if (first >= '0' && first <= '9') {
    return { kind: 'literal', value: readNumber(scanner), range: scanner.rangeFrom(start) };
  }
  const name = scanner.name('an expression');
  if (scanner.peek() === '(' || scanner.text.startsWith('::', scanner.offset)) return readCall(scanner, name, start);
  const value = KEYWORDS.get(name);
  const range = scanner.rangeFrom(start);
  return value === undefined ? { kind: 'name', name, range } : { kind: 'literal', value, range };
}

function readCall(scanner: Scanner, firstName: string, start: number): Expression {
  let name = firstName;
  while (scanner.accept('::')) name += `::${scanner.name()}`;
  name = name.replace(/^core::/, '');
  const outerSkipsLineEnds = scanner.open('(', true);
  const values: Expression[] = [];
  let expandsLast = false;
  while (scanner.peek() !== ')') {
    values.push(readExpression(scanner));
    expandsLast = scanner.accept('...');
    if (expandsLast || !scanner.accept(',')) break;
  }
  scanner.close(')', outerSkipsLineEnds);
  return { kind: 'call', name, arguments: shrunkToFit(values), expandsLast, range: scanner.rangeFrom(start) };
}

function readTuple(scanner: Scanner, start: number): Expression {
  const outerSkipsLineEnds = scanner.open('[', true);
  if (scanner.acceptKeyword('for')) return readFor(scanner, start, ']', outerSkipsLineEnds);
  const items: Expression[] = [];
  while (scanner.peek() !== ']') {
    items.push(readExpression(scanner));
    if (!scanner.accept(',')) break;
  }
  scanner.close(']', outerSkipsLineEnds);
  return { kind: 'tuple', items: shrunkToFit(items), range: scanner.rangeFrom(start) };
}

function readObject(scanner: Scanner, start: number): Expression {
  const outerSkipsLineEnds = scanner.open('{', true);
  if (scanner.acceptKeyword('for')) return readFor(scanner, start, '}', outerSkipsLineEnds);
  scanner.skipsLineEnds = false;
  const entries: ObjectEntry[] = [];
  while (scanner.peekPastLines() !== '}') {
    const entryStart = scanner.offset;
    const key = readObjectKey(scanner);
    if (!scanner.accept('=') && !scanner.accept(':')) scanner.fail('expected "=" or ":"');
    entries.push({ key, value: readExpression(scanner), range: scanner.rangeFrom(entryStart) });
    if (scanner.peek() !== '\n' && !scanner.accept(',')) break;
  }
  scanner.close('}', outerSkipsLineEnds);
  return { kind: 'object', entries: shrunkToFit(entries), range: scanner.rangeFrom(start) };
}

/** A key that is a single unquoted word is a literal string, even if it looks like a reference or a keyword. */
function readObjectKey(scanner: Scanner): Expression {
  const word = scanner.peekName();
  const wordEnd = scanner.offset + word.length;
  const key = readExpression(scanner);
  return scanner.tokenEnd === wordEnd ? { kind: 'literal', value: word, range: key.range } : key;
}

/** Reads the rest of a `for` expression, after the keyword. */
function readFor(scanner: Scanner, start: number, closer: ']' | '}', outerSkipsLineEnds: boolean): Expression {
  const clause = readForClause(scanner, readExpression);
  scanner.expect(':');
  const key = closer === '}' ? readExpression(scanner) : undefined;
  if (key) scanner.expect('=>');
  const value = readExpression(scanner);
  const groups = key !== undefined && scanner.accept('...');
  const condition = scanner.acceptKeyword('if') ? readExpression(scanner) : undefined;
  scanner.close(closer, outerSkipsLineEnds);
  return { kind: 'for', ...clause, key, value, condition, groups, range: scanner.rangeFrom(start) };
}
