import { parseFile } from './parse';
import { ParseError, tryParse } from './parse-error';
import { partsOf } from './references';
import type { Expression, Range, SourceFile, WrittenBlock, WrittenBody } from './syntax';
import { blocksWithin, expressionsWithin } from './walk';
import { countLeading, perObject } from '../base/collections';

/**
 * Free text in a Terraform file, which might be a secret. A `name` is a block's label, an object's key, an index, a
 * file's path, an API version or a provider's address.
 */
export interface Literal {
  readonly start: number;
  readonly end: number;
  readonly kind: 'text' | 'name' | 'comment';
}

const FILE_FUNCTION = /^(?:template)?file(?:base64|exists|md5|sha256)?$/;
/** The value of each of these arguments counts as a name if it matches the pattern beside the argument. */
const NAME_ARGUMENTS = new Map([
  ['source', /^\.\.?\//],
  ['config_path', /^(?:~|\.\.?)?\/[\w./-]+$/],
  ['api_version', /^[a-z.]+\.k8s\.io\/v\d(?:(?:alpha|beta)\d)?$/],
]);
const LINE = /[^\r\n]+/g;

/**
 * Every part of a file that is not syntax, in order: comments, long numbers, and each line of a
 * string or heredoc without its interpolations. In a file that does not parse, every line counts as text.
 */
export const literalsOf = perObject((file: SourceFile): readonly Literal[] => {
  const parsed = tryParse(() => parseFile(file));
  if (parsed instanceof ParseError) return linesOf({ file, start: 0, end: file.text.length }, 'text');

  const names = nameRanges(parsed.body).sort(byStart);

  const isName = ({ start, end }: Range): boolean => {
    const name = names[countLeading(names, range => range.start <= start) - 1];
    return name !== undefined && end <= name.end;
  };
  return [
    ...parsed.comments.map(({ start, end }): Literal => ({ start, end, kind: 'comment' })),
    ...parsed.literals.flatMap(range => linesOf(range, isName(range) ? 'name' : 'text')),
  ].sort(byStart);
});

/** The literals that overlap a range. */
export function literalsIn({ file, start, end }: Range): Literal[] {
  const all = literalsOf(file);
  return all.slice(
    countLeading(all, literal => literal.end <= start),
    countLeading(all, literal => literal.start < end),
  );
}

function byStart(left: { readonly start: number }, right: { readonly start: number }): number {
  return left.start - right.start;
}

function linesOf({ file, start, end }: Range, kind: Literal['kind']): Literal[] {
  return [...file.text.slice(start, end).matchAll(LINE)].map(({ 0: line, index }) => ({
    start: start + index,
    end: start + index + line.length,
    kind,
  }));
}

function nameRanges(body: WrittenBody): Range[] {
  return [...blocksWithin(body).flatMap(namesInBlock), ...[...expressionsWithin(body)].flatMap(namesInExpression)];
}

function namesInBlock({ type, ranges, attributes }: WrittenBlock): readonly Range[] {
  if (type === 'required_providers') {
    return [...attributes.values()].flatMap(partsOf).flatMap(part => (part ? literalRange(part) : []));
  }
  const names = [...NAME_ARGUMENTS].flatMap(([argument, form]) => {
    const value = attributes.get(argument);
    return value?.kind === 'literal' && typeof value.value === 'string' && form.test(value.value)
      ? literalRange(value)
      : [];
  });
  return [...ranges.labels, ...names];
}

function namesInExpression(expression: Expression): Range[] {
  switch (expression.kind) {
    case 'object':
      return expression.entries.flatMap(({ key }) => literalRange(key));
    case 'traversal':
      return expression.selectors.flatMap(({ kind, range }) => (kind === 'key' && range ? range : []));
    case 'call': {
      const [path] = expression.arguments;
      if (!path || !FILE_FUNCTION.test(expression.name)) return [];
      return (path.kind === 'template' ? path.parts : [path]).flatMap(literalRange);
    }
    default:
      return [];
  }
}

function literalRange({ kind, range }: Expression): Range[] {
  return kind === 'literal' && range ? [range] : [];
}
