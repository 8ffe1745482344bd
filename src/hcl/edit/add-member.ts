import { isJsonSyntax } from '../parse';
import type { Range, SourceFile } from '../syntax';
import { type Edit, rearrange } from './edit';
import { indentAt, indentUnitOf, lineEndOf, textIn } from './layout';

/** An argument, a block without labels, or an object's entry. */
export interface NewMember {
  readonly name: string;
  readonly value: string | boolean | readonly NewMember[];
  readonly isBlock?: boolean;
}

/** Adds a member to a block's body or to an object. For an object, `lastEntry` is the range of its last entry. */
export function addMember(braces: Range, member: NewMember, lastEntry?: Range): Edit {
  const { file, start, end } = braces;
  if (isJsonSyntax(file)) return addJsonMember(file, start, member);
  const outerBreak = lineEndOf(file) + indentAt(file, start);
  const innerBreak = outerBreak + indentUnitOf(file);
  const text = nativeText(member, innerBreak, indentUnitOf(file));
  const closingLine = /\n[ \t]*\}$/.exec(textIn(braces))?.[0];
  if (closingLine !== undefined) {
    // A blank line goes before a new block, and after a block or a value of several lines.
    const gap = member.isBlock === true || /[\]})]\s*\}$/.test(textIn(braces)) ? lineEndOf(file) : '';
    const line = { file, start: end - closingLine.length + 1, end };
    return rearrange(line, [gap + (innerBreak + text).slice(lineEndOf(file).length) + lineEndOf(file), line]);
  }
  if (lastEntry) return rearrange(lastEntry, [lastEntry, `, ${text}`]);
  const content = textIn(braces).slice(1, -1);
  const contentRange = { file, start: end - 1 - content.trimStart().length, end: start + 1 + content.trimEnd().length };
  return rearrange(braces, [
    '{',
    ...(content.trim() ? [innerBreak, contentRange] : []),
    `${innerBreak}${text}${outerBreak}}`,
  ]);
}

/** Adds a block at the end of a file, or at the start of one in the JSON syntax. */
export function addTopLevelBlock(file: SourceFile, block: NewMember): Edit {
  const { text } = file;
  if (isJsonSyntax(file)) return addJsonMember(file, text.indexOf('{'), block);
  const lineEnd = lineEndOf(file);
  const gap = /\n\r?\n$/.test(text) ? '' : lineEnd.repeat(text.endsWith('\n') ? 1 : 2);
  const replacement = gap + nativeText(block, lineEnd, indentUnitOf(file)) + lineEnd;
  return { range: { file, start: text.length, end: text.length }, replacement };
}

/** `newLine` is a line end and the indentation of the member's first line. */
function nativeText({ name, value, isBlock }: NewMember, newLine: string, indentUnit: string): string {
  if (typeof value !== 'object') return `${name} = ${JSON.stringify(value)}`;
  const lines = value.map(member => newLine + indentUnit + nativeText(member, newLine + indentUnit, indentUnit));
  return `${name}${isBlock ? '' : ' ='} {${lines.join('')}${newLine}}`;
}

function jsonText({ name, value }: NewMember): string {
  return `"${name}": ${typeof value === 'object' ? `{ ${value.map(jsonText).join(', ')} }` : JSON.stringify(value)}`;
}

/** Adds at the start of the object, so that no other member needs a new comma. */
function addJsonMember(file: SourceFile, start: number, member: NewMember): Edit {
  const [, space = '', next] = /^(\s*)(.)/.exec(file.text.slice(start + 1)) ?? [];
  return rearrange({ file, start, end: start + 1 }, [`{${space}${jsonText(member)}${next === '}' ? '' : ','}`]);
}
