import { isJsonSyntax, parseFile } from '../parse';
import type { Range, SourceFile } from '../syntax';
import type { Edit, InsertedList } from './edit';
import { endOfLine, lineEndOf } from './layout';

/**
 * Declares a local value beside the top-level block that holds `near`. `expression` is HCL without a heredoc, laid out
 * as it would be at the start of a line. Locals that are added at one place share a block.
 */
export function addLocal(near: Range, name: string, expression: string): Edit {
  return isJsonSyntax(near.file) ? addJsonLocal(near.file, name, expression) : addNativeLocal(near, name, expression);
}

/**
 * Adds to the next block if that is a `locals` block, and otherwise makes a new one. Each local gets a blank line
 * before it, so that its `=` need not be aligned with others.
 */
function addNativeLocal({ file, start }: Range, name: string, expression: string): Edit {
  const { text } = file;
  const lineEnd = lineEndOf(file);
  const item = `  ${name} = ${expression.replace(/\r?\n/g, `${lineEnd}  `)}`;
  const separator = lineEnd + lineEnd;
  const { blocks } = parseFile(file).body;
  const position = blocks.findLastIndex(({ range }) => range.start <= start);
  const next = blocks[position + 1];

  if (next?.type === 'locals' && next.attributes.size > 0 && text[next.ranges.body.end - 2] === '\n') {
    return insertion(file, next.ranges.body.end - 1, item, { opening: lineEnd, separator, closing: lineEnd });
  }
  // The new block goes after the end of the line, so that a comment after the closing brace stays there.
  const offset = endOfLine(file, blocks[position]?.ranges.whole.end ?? text.length);
  const opening = `${separator}locals {${lineEnd}`;
  return insertion(file, offset, item, { opening, separator, closing: `${lineEnd}}` });
}

/** Adds at the start of the file's `locals` object. If there is none, one is made at the start of the file. */
function addJsonLocal(file: SourceFile, name: string, expression: string): Edit {
  const { text } = file;
  const item = `${JSON.stringify(name)}: ${JSON.stringify(`\${${expression}}`)}`;
  const locals = parseFile(file).body.blocks.find(({ type }) => type === 'locals');
  const offset = (locals?.ranges.body.start ?? text.indexOf('{')) + 1;
  const [space = ''] = /^\s*/.exec(text.slice(offset)) ?? [];
  const comma = text[offset + space.length] === '}' ? '' : ',';
  if (locals) return insertion(file, offset, item, { opening: space, separator: `,${space}`, closing: comma });

  const innerSpace = space + space.slice(space.lastIndexOf('\n') + 1);
  const list = {
    opening: `${space}"locals": {${innerSpace}`,
    separator: `,${innerSpace}`,
    closing: `${space}}${comma}`,
  };
  return insertion(file, offset, item, list);
}

function insertion(file: SourceFile, offset: number, item: string, list: InsertedList): Edit {
  return { range: { file, start: offset, end: offset }, replacement: item, list };
}
