import type { Expression, Selector } from '../syntax';
import { shrunkToFit, type ExpressionReader, type Scanner } from './scanner';

/**
 * As in HCL, a number takes in any dots between its digits, so `1.2.3` is one invalid number. The limit on repetitions
 * keeps the pattern from overflowing the stack.
 */
const NUMBER = /\d(?:\.*(?:\d|[eE][-+]?\d)){0,999}/y;

/** A number of at least this many characters is recorded as a literal, since it could be a PIN or an account's id. */
export const MIN_SECRET_NUMBER_LENGTH = 4;

export function readNumber(scanner: Scanner): number {
  const start = scanner.offset;
  scanner.advance(scanner.matchEnd(NUMBER) - start);
  const value = Number(scanner.text.slice(start, scanner.offset));
  if (Number.isNaN(value)) scanner.fail('a number is not valid');
  if (scanner.offset - start >= MIN_SECRET_NUMBER_LENGTH) scanner.literals.push(scanner.rangeFrom(start));
  return value;
}

/** Reads the attributes, indexes and splats that follow a term, if there are any. The term begins at `start`. */
export function readSelectors(
  scanner: Scanner,
  term: Expression,
  start: number,
  readExpression: ExpressionReader,
): Expression {
  const selectors: Selector[] = [];
  let inFullSplat = false;
  let inLegacySplat = false;
  for (let next = scanner.peek(); next === '[' || isAtDot(scanner); next = scanner.peek()) {
    scanner.deepen();
    if (next === '[' && inLegacySplat) {
      // An index ends a legacy `.*` splat, and applies to the splat's result.
      const inner: Expression = { kind: 'traversal', from: term, selectors, range: scanner.rangeFrom(start) };
      const whole = readSelectors(scanner, inner, start, readExpression);
      // In `a[*].b.*.c[0]` the index ends only the inner splat, which a flat list of selectors cannot express.
      return inFullSplat ? { kind: 'opaque', references: [inner], range: whole.range } : whole;
    }
    const selector = next === '[' ? readBracket(scanner, readExpression) : readDot(scanner);
    selectors.push(selector);
    if (selector.kind !== 'splat') continue;
    if (inLegacySplat) scanner.fail('a ".*" splat cannot hold another');
    if (next === '[') inFullSplat = true;
    else inLegacySplat = true;
  }
  if (selectors.length === 0) return term;
  return { kind: 'traversal', from: term, selectors: shrunkToFit(selectors), range: scanner.rangeFrom(start) };
}

function isAtDot({ text, offset }: Scanner): boolean {
  return text[offset] === '.' && text[offset + 1] !== '.';
}

function readDot(scanner: Scanner): Selector {
  const start = scanner.offset;
  scanner.advance(1);
  if (scanner.accept('*')) return { kind: 'splat', range: scanner.rangeFrom(start) };
  const first = scanner.peek();
  if (first < '0' || first > '9') return { kind: 'key', key: scanner.name(), range: scanner.rangeFrom(start) };
  const numberStart = scanner.offset;
  const key = readNumber(scanner);
  if (scanner.text.slice(numberStart, scanner.offset).includes('.')) scanner.fail('two indexes in a row need brackets');
  return { kind: 'key', key, range: scanner.rangeFrom(start) };
}

function readBracket(scanner: Scanner, readExpression: ExpressionReader): Selector {
  const start = scanner.offset;
  // HCL looks for the `*` of a splat before it starts to skip line ends inside the brackets.
  const outerSkipsLineEnds = scanner.open('[', scanner.skipsLineEnds);
  if (scanner.accept('*')) {
    scanner.close(']', outerSkipsLineEnds);
    return { kind: 'splat', range: scanner.rangeFrom(start) };
  }
  scanner.skipsLineEnds = true;
  const index = readExpression(scanner);
  scanner.close(']', outerSkipsLineEnds);
  const range = scanner.rangeFrom(start);
  return index.kind === 'literal' && (typeof index.value === 'string' || typeof index.value === 'number')
    ? { kind: 'key', key: index.value, range }
    : { kind: 'index', index, range };
}
