import type { Expression, ParsedFile, Range, SourceFile, WrittenAttribute, WrittenBlock, WrittenBody } from '../syntax';
import { readExpression } from './expression';
import { shrunkToFit, Scanner } from './scanner';
import { readLabel } from './template';

/** Parses a file in HCL's native syntax. Throws a `ParseError`. */
export function parseNativeFile(file: SourceFile): ParsedFile {
  const scanner = new Scanner(file.text, (start, end) => ({ file, start, end }));
  const body = readBody(scanner);
  if (scanner.peek() !== '') scanner.fail('a brace closes no block');
  return { file, body, comments: scanner.comments, literals: scanner.literals };
}

/** Reads arguments and blocks up to a closing brace or the end of the file. */
function readBody(scanner: Scanner<Range>): WrittenBody {
  const attributes = new Map<string, Expression>();
  const writtenAttributes: WrittenAttribute[] = [];
  const blocks: WrittenBlock[] = [];
  for (let next = scanner.peekPastLines(); next !== '}' && next !== ''; next = scanner.peekPastLines()) {
    const start = scanner.offset;
    const name = scanner.name('an argument or a block');
    if (scanner.peek() === '=') {
      if (attributes.has(name)) scanner.fail('an argument is set twice');
      const attribute = readAttribute(scanner, name, start);
      attributes.set(name, attribute.value);
      writtenAttributes.push(attribute);
    } else {
      blocks.push(readBlock(scanner, name, start));
    }
    const terminator = scanner.peek();
    if (terminator !== '\n' && terminator !== '') scanner.fail('expected the end of the line');
  }
  return { attributes, writtenAttributes: shrunkToFit(writtenAttributes), blocks: shrunkToFit(blocks) };
}

/** The body of a block such as `set { name = "a" }`, which holds one attribute and nothing else. */
function readOneLineBody(scanner: Scanner<Range>): WrittenBody {
  const start = scanner.tokenStart();
  const attribute = readAttribute(scanner, scanner.name('an argument'), start);
  return { attributes: new Map([[attribute.name, attribute.value]]), writtenAttributes: [attribute], blocks: [] };
}

function readAttribute(scanner: Scanner<Range>, name: string, start: number): WrittenAttribute {
  const nameRange = scanner.rangeFrom(start);
  scanner.expect('=');
  const valueStart = scanner.tokenStart();
  const value = readExpression(scanner);
  return { name, value, range: scanner.rangeFrom(start), nameRange, valueRange: scanner.rangeFrom(valueStart) };
}

function readBlock(scanner: Scanner<Range>, type: string, start: number): WrittenBlock {
  const labels: string[] = [];
  const labelRanges: Range[] = [];
  for (let next = scanner.peek(); next !== '{'; next = scanner.peek()) {
    const labelStart = scanner.offset;
    labels.push(next === '"' ? readLabel(scanner) : scanner.name('"=", a label or "{"'));
    labelRanges.push(scanner.rangeFrom(labelStart));
  }
  const range = scanner.rangeFrom(start);
  const bodyStart = scanner.offset;
  scanner.advance(1);
  scanner.enterLevel();
  const first = scanner.peek();
  const isOneLine = first !== '\n' && first !== '}' && first !== '';
  const { attributes, writtenAttributes, blocks } = isOneLine ? readOneLineBody(scanner) : readBody(scanner);
  if (scanner.peek() === '') scanner.fail('a block is not closed', bodyStart);
  scanner.expect('}');
  scanner.leaveLevel();
  const ranges = {
    whole: scanner.rangeFrom(start),
    labels: shrunkToFit(labelRanges),
    body: scanner.rangeFrom(bodyStart),
  };
  return { type, labels: shrunkToFit(labels), attributes, writtenAttributes, blocks, range, ranges };
}
