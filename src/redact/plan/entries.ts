import { unescapeHcl } from '../../hcl/strings';
import { BLANK_INDENT, type LineRange, type Lines } from '../lines';
import { unreadableLayout } from '../refusal';

/** An attribute, a nested block, an element or an output, with all the lines of its value. */
export interface Entry extends LineRange {
  /** `+`, `-` or `~`; empty when unchanged. */
  readonly sign: string;
  /** `undefined` for an element of a list. */
  readonly name: string | undefined;
  /** The text after the name on the entry's first line. */
  readonly value: string;
  /** The column of the name, and of the line that closes the value. */
  readonly column: number;
}

const HEAD = /( *)(?:([-+~]) )?(?:([^\s"=]+) +(?:= |(?=\{|"[^"]*" \{))|"([^"\\]*(?:\\.[^"\\]*)*)" += )?/y;
const OPENER = /(?:[[{(]|<<-EOT)(?: # [a-z #]+)?\s*$/;
const LONGEST_OPENER = 80;
const CLOSER = /(?:[\]})]|EOT\b(?! *=))/y;

/**
 * The entries that lie directly in a range of lines. Only indentation delimits them: Terraform indents every line of a
 * value, so no heredoc can pass for structure, whatever it says.
 */
export function entriesIn(lines: Lines, { from, to }: LineRange): Entry[] {
  const entries: Entry[] = [];
  for (let line = from; line < to;) {
    const text = lines.text(line);
    if (lines.indent(line) === BLANK_INDENT || text.startsWith('# ', lines.indent(line))) {
      line++;
      continue;
    }
    HEAD.lastIndex = 0;
    const [head = '', indent = '', sign = '', name, key] = HEAD.exec(text) ?? [];
    const column = indent.length + (sign ? 2 : 0);
    if (column !== (entries[0]?.column ?? column) || closesValue(lines, line, column)) throw unreadableLayout(line);
    const end = endOfValue(lines, line, column, to);
    entries.push({
      from: line,
      to: end,
      sign,
      column,
      name: key === undefined ? name : unescapeHcl(key),
      value: text.slice(head.length),
    });
    line = end;
  }
  return entries;
}

export function closesValue(lines: Lines, line: number, column: number): boolean {
  CLOSER.lastIndex = column;
  return lines.indent(line) === column && CLOSER.test(lines.text(line));
}

/** The lines between an entry's first and last. */
export function interiorOf({ from, to }: LineRange): LineRange {
  return { from: from + 1, to: Math.max(from + 1, to - 1) };
}

/** The line after a value's last line. A closing line may open a second value, as in `} -> [`. */
function endOfValue(lines: Lines, first: number, column: number, limit: number): number {
  let end = first + 1;
  let isInsideValue = false;
  for (let line = end; line < limit; line++) {
    const indent = lines.indent(line);
    if (indent <= column) {
      if (!closesValue(lines, line, column)) break;
      [isInsideValue, end] = [false, line + 1];
    } else if (!isInsideValue && indent !== BLANK_INDENT) {
      isInsideValue = opensValue(lines, end - 1);
      if (!isInsideValue && !lines.text(line).startsWith('# ', indent)) throw unreadableLayout(line);
    }
  }
  if (isInsideValue || opensValue(lines, end - 1)) throw unreadableLayout(first);
  return end;
}

function opensValue(lines: Lines, line: number): boolean {
  return OPENER.test(lines.text(line).slice(-LONGEST_OPENER));
}
