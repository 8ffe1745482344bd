import { type MemberNode, type ObjectNode, parse, type StringNode, type ValueNode } from '@humanwhocodes/momoa';
import { cached } from '../base/collections';
import {
  NESTED_LABELS,
  type StringUse,
  stringUseOf,
  TOP_LEVEL_LABELS,
  WITHOUT_PROVIDER_BLOCKS,
} from './terraform-schema';
import { readBareExpression, readBareTemplate } from './native/expression';
import { Scanner } from './native/scanner';
import { MIN_SECRET_NUMBER_LENGTH } from './native/traversal';
import { MAX_DEPTH, NESTS_TOO_DEEPLY, ParseError, tryParse } from './parse-error';
import type { Expression, ParsedFile, Range, SourceFile, WrittenAttribute, WrittenBlock } from './syntax';

const COMMENT_KEY = '//';

/** Parses a file in Terraform's JSON syntax. Throws a `ParseError`. */
export function parseJsonFile(file: SourceFile): ParsedFile {
  const reader = new JsonSyntaxReader(file);
  const blocks = objectsIn(parseDocument(file.text))
    .flatMap(object => reader.membersOf(object))
    .flatMap(member => reader.blocks(member, TOP_LEVEL_LABELS.get(keyOf(member).value) ?? 0, 0));
  const body = { attributes: new Map(), writtenAttributes: [], blocks };
  return { file, body, comments: [], literals: reader.literals };
}

export interface JsonMember {
  readonly name: string;
  readonly range: Range;
  readonly value: Range;
}

/** Every member of a JSON object. Unlike a parsed `Body`, the result includes comments, repeated keys and `dynamic`. */
export function jsonMembersOf({ file, start, end }: Range): JsonMember[] {
  const rangeOf = ({ loc }: Pick<ValueNode, 'loc'>): Range => ({
    file,
    start: start + loc.start.offset,
    end: start + loc.end.offset,
  });
  return objectsIn(parseDocument(file.text.slice(start, end)))
    .flatMap(({ members }) => members)
    .map(member => ({ name: keyOf(member).value, range: rangeOf(member), value: rangeOf(member.value) }));
}

function parseDocument(text: string): ValueNode {
  try {
    return parse(text).body;
  } catch (error) {
    throw error instanceof RangeError
      ? new ParseError(0, NESTS_TOO_DEEPLY)
      : new ParseError((error as { offset?: number }).offset ?? 0, 'it is not valid JSON');
  }
}

/** The cast is safe, because only JSON5 has keys that are not strings. */
function keyOf({ name }: MemberNode): StringNode {
  return name as StringNode;
}

function itemsOf(node: ValueNode): ValueNode[] {
  return node.type === 'Array' ? node.elements.map(({ value }) => value) : [node];
}

/** Wherever Terraform's JSON syntax takes an object, it also takes a list of objects. */
function objectsIn(node: ValueNode): ObjectNode[] {
  return itemsOf(node).flatMap(item => {
    if (item.type === 'Null') return [];
    if (item.type !== 'Object') throw new ParseError(item.loc.start.offset, 'expected an object');
    return item;
  });
}

function isBlockShaped(node: ValueNode, labelCount: number): boolean {
  return itemsOf(node).every(
    item =>
      item.type === 'Object' &&
      (labelCount === 0 || item.members.every(({ value }) => isBlockShaped(value, labelCount - 1))),
  );
}

class JsonSyntaxReader {
  readonly literals: Range[] = [];
  /** An object that may be a nested block or an argument is read as both, and the two share their expressions. */
  private readonly expressions = new Map<ValueNode, Expression>();

  constructor(private readonly file: SourceFile) {}

  /** An object's members, except its `//` comments. The text of those comments is recorded among the literals. */
  membersOf({ members }: ObjectNode): MemberNode[] {
    for (const member of members) if (keyOf(member).value === COMMENT_KEY) this.expression(member.value, 'text', 0);
    return members.filter(member => keyOf(member).value !== COMMENT_KEY);
  }

  /** The blocks that a member holds. The member's key is their type. */
  blocks(member: MemberNode, labelCount: number, depth: number): WrittenBlock[] {
    const blocksUnder = (value: ValueNode, labels: readonly StringNode[]): WrittenBlock[] =>
      objectsIn(value).flatMap(object =>
        labels.length === labelCount
          ? this.block(keyOf(member), labels, object, depth)
          : object.members.flatMap(inner => blocksUnder(inner.value, [...labels, keyOf(inner)])),
      );
    return blocksUnder(member.value, []);
  }

  private block(typeKey: StringNode, labels: readonly StringNode[], object: ObjectNode, depth: number): WrittenBlock {
    if (depth > MAX_DEPTH) throw new ParseError(object.loc.start.offset, NESTS_TOO_DEEPLY);
    const type = typeKey.value;
    const attributes = new Map<string, WrittenAttribute>();
    const nestedBlocks: WrittenBlock[][] = [];
    for (const member of this.membersOf(object)) {
      const name = keyOf(member).value;
      const mayBeBlock = !WITHOUT_PROVIDER_BLOCKS.has(type) && isBlockShaped(member.value, 0);
      const labelCount = NESTED_LABELS.get(`${type}.${name}`) ?? (mayBeBlock ? NESTED_LABELS.get(name) : undefined);
      if (labelCount !== undefined && isBlockShaped(member.value, labelCount)) {
        nestedBlocks.push(this.blocks(member, labelCount, depth + 1));
        continue;
      }
      if (attributes.has(name) && !mayBeBlock) {
        throw new ParseError(member.loc.start.offset, 'an argument is set twice');
      }
      attributes.set(name, {
        name,
        value: this.expression(member.value, stringUseOf(type, name), depth),
        range: this.rangeOf(member),
        nameRange: this.rangeOf(member.name),
        valueRange: this.rangeOf(member.value),
      });
      if (mayBeBlock) nestedBlocks.push(this.blocks(member, 0, depth + 1));
    }
    const body = this.rangeOf(object);
    return {
      type,
      labels: labels.map(({ value }) => value),
      attributes: new Map([...attributes].map(([name, { value }]) => [name, value])),
      writtenAttributes: [...attributes.values()],
      blocks: nestedBlocks.flat(),
      range: this.rangeOf(labels.at(-1) ?? typeKey),
      ranges: { whole: body, labels: labels.map(label => this.rangeOf(label)), body },
    };
  }

  private expression(node: ValueNode, use: StringUse, depth: number): Expression {
    if (depth > MAX_DEPTH) throw new ParseError(node.loc.start.offset, NESTS_TOO_DEEPLY);
    return cached(this.expressions, node, (): Expression => {
      const range = this.rangeOf(node);
      switch (node.type) {
        case 'String':
          return this.string(node, use, depth);
        case 'Array':
          return { kind: 'tuple', items: itemsOf(node).map(item => this.expression(item, use, depth + 1)), range };
        case 'Object': {
          const entries = node.members.map(member => ({
            key: this.string(keyOf(member), use, depth),
            value: this.expression(member.value, use, depth + 1),
            range: this.rangeOf(member),
          }));
          return { kind: 'object', entries, range };
        }
        default:
          if (node.type === 'Number' && range.end - range.start >= MIN_SECRET_NUMBER_LENGTH) this.literals.push(range);
          return { kind: 'literal', value: 'value' in node ? node.value : null, range };
      }
    });
  }

  private string(node: StringNode, use: StringUse, depth: number): Expression {
    const { value } = node;
    const { file, start, end } = this.rangeOf(node);
    // Terraform 0.11 wrote `ignore_changes = ["*"]`.
    if (use === 'text' || (use === 'code' ? value === '*' : !/[$%]\{/.test(value))) {
      this.literals.push({ file, start: start + 1, end: end - 1 });
      return { kind: 'literal', value: value.normalize(), range: { file, start, end } };
    }

    const offsets = characterOffsets(file.text, start, end);
    const fileOffset = (offset: number): number => (offset < 0 ? start : (offsets[offset] ?? end));
    const scanner = new Scanner(value, (from, to) => ({ file, start: fileOffset(from), end: fileOffset(to) }));
    scanner.depth = scanner.deepest = depth;
    const result = tryParse(() => (use === 'code' ? readBareExpression(scanner) : readBareTemplate(scanner)));
    if (result instanceof ParseError) throw new ParseError(start, result.message);
    for (const range of scanner.literals.concat(scanner.comments)) this.literals.push(range);
    return result;
  }

  private rangeOf({ loc }: Pick<ValueNode, 'loc'>): Range {
    return { file: this.file, start: loc.start.offset, end: loc.end.offset };
  }
}

/** The file offset of each code unit of a JSON string's value, followed by the offset of its closing quote. */
function characterOffsets(text: string, start: number, end: number): number[] {
  const offsets: number[] = [];
  const widthAt = (offset: number): number =>
    text[offset] !== '\\' ? 1 : text[offset + 1] === 'u' ? '\\uXXXX'.length : 2;
  for (let offset = start + 1; offset < end; offset += widthAt(offset)) offsets.push(offset);
  return offsets;
}
