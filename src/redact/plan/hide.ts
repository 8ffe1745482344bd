import { HIDDEN } from '../../disclosure/shown';
import { closesValue, entriesIn, interiorOf, type Entry } from './entries';
import type { Lines } from '../lines';
import type { Redaction } from './redactions';

export const HIDDEN_NOTE = '# (hidden by tfhelm)';

/** The words and brackets that Terraform itself writes around values. */
const PLAN_SYNTAX = String.raw`\((?:known after apply|sensitive value|sensitive|write-only attribute)\)|null|jsonencode\(|<<-EOT|EOT|[[\]{})]`;
const COMMENTS = '(?: # (?:forces replacement|whitespace changes(?: force replacement)?))*';
const ONLY_PLAN_SYNTAX = new RegExp(`^(?:${PLAN_SYNTAX}| -> |,){0,12}${COMMENTS}$`);
const SYNTAX_AT_START = new RegExp(`^(?:${PLAN_SYNTAX}){1,2} -> `);
const SYNTAX_AT_END = new RegExp(`(?: -> (?:${PLAN_SYNTAX}){1,2})?,?${COMMENTS}$`);
const LONGEST_SYNTAX_AT_END = 100;

export function applyRedaction(lines: Lines, entry: Entry, redaction: Redaction): void {
  if (redaction === 'show') return;
  const hasParts = /^[[{](?: # forces replacement)?$/.test(entry.value) && closingLinesOf(lines, entry).length === 1;
  if (redaction === 'hide' || !hasParts) {
    hide(lines, entry, [`  ${HIDDEN_NOTE}`]);
    return;
  }
  for (const part of entriesIn(lines, interiorOf(entry))) {
    applyRedaction(lines, part, part.name === undefined ? redaction : (redaction.get(part.name) ?? 'hide'));
  }
  hideValueOnLine(lines, entry.to - 1, entry.column);
}

/**
 * Replaces the inside of an entry with other lines, each of which starts with two columns for a `+`, `-` or `~`. The
 * first and closing lines stay, without their data.
 */
export function hide(lines: Lines, entry: Entry, replacement: readonly string[]): void {
  hideValueOnLine(lines, entry.from, lines.text(entry.from).length - entry.value.length);
  let from = entry.from + 1;
  for (const closingLine of closingLinesOf(lines, entry)) {
    hideValueOnLine(lines, closingLine, entry.column);
    let forcesReplacement = false;
    for (let line = from; line < closingLine; line++) {
      forcesReplacement ||= lines.text(line).endsWith('# forces replacement');
    }
    lines.remove(from, closingLine);
    const notes =
      forcesReplacement && replacement.length === 1
        ? replacement.map(note => `${note} # forces replacement`)
        : replacement;
    const indented = notes.map(note => ' '.repeat(entry.column + 2) + note);
    if (from < closingLine) lines.replace(from, indented);
    from = closingLine + 1;
  }
}

/** The lines that close a value. A value that changes its type has two. */
function closingLinesOf(lines: Lines, { from, to, column }: Entry): number[] {
  const closingLines: number[] = [];
  for (let line = from + 1; line < to; line++) if (closesValue(lines, line, column)) closingLines.push(line);
  return closingLines;
}

/** Hides the value that starts at a column of a line. Only Terraform's own words and brackets stay. */
function hideValueOnLine(lines: Lines, line: number, column: number): void {
  const text = lines.text(line);
  const value = text.slice(column);
  if (ONLY_PLAN_SYNTAX.test(value)) return;
  lines.replace(line, [
    `${text.slice(0, column)}${SYNTAX_AT_START.exec(value)?.[0] ?? ''}${HIDDEN}${SYNTAX_AT_END.exec(value.slice(-LONGEST_SYNTAX_AT_END))?.[0] ?? ''}`,
  ]);
}
