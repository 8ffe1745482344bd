import { HIDDEN } from '../../disclosure/shown';
import { closes, entriesIn, interiorOf, type Entry } from './entries';
import type { Lines } from '../lines';
import type { Redaction } from './redactions';

export const HIDDEN_NOTE = '# (hidden by tfhelm)';

/** What Terraform itself writes around values. */
const NO_DATA = String.raw`\((?:known after apply|sensitive value|sensitive|write-only attribute)\)|null|jsonencode\(|<<-EOT|EOT|[[\]{})]`;
const COMMENTS = '(?: # (?:forces replacement|whitespace changes(?: force replacement)?))*';
const WITHOUT_DATA = new RegExp(`^(?:${NO_DATA}| -> |,){0,12}${COMMENTS}$`);
const START = new RegExp(`^(?:${NO_DATA}){1,2} -> `);
const END = new RegExp(`(?: -> (?:${NO_DATA}){1,2})?,?${COMMENTS}$`);
const LONGEST_END = 100;

export function applyRedaction(lines: Lines, entry: Entry, redaction: Redaction): void {
  if (redaction === 'show') return;
  const hasParts = /^[[{](?: # forces replacement)?$/.test(entry.value) && boundariesOf(lines, entry).length === 1;
  if (redaction === 'hide' || !hasParts) {
    hide(lines, entry, [`  ${HIDDEN_NOTE}`]);
    return;
  }
  for (const part of entriesIn(lines, interiorOf(entry))) {
    applyRedaction(lines, part, part.name === undefined ? redaction : (redaction.get(part.name) ?? 'hide'));
  }
  withoutData(lines, entry.to - 1, entry.column);
}

/**
 * Replaces the inside of an entry with other lines, each of which starts with two columns for a `+`, `-` or `~`. The
 * first and closing lines stay, without their data.
 */
export function hide(lines: Lines, entry: Entry, instead: readonly string[]): void {
  withoutData(lines, entry.from, lines.text(entry.from).length - entry.value.length);
  let from = entry.from + 1;
  for (const boundary of boundariesOf(lines, entry)) {
    withoutData(lines, boundary, entry.column);
    let forces = false;
    for (let line = from; line < boundary; line++) forces ||= lines.text(line).endsWith('# forces replacement');
    lines.remove(from, boundary);
    const notes = forces && instead.length === 1 ? instead.map(note => `${note} # forces replacement`) : instead;
    const indented = notes.map(note => ' '.repeat(entry.column + 2) + note);
    if (from < boundary) lines.replace(from, indented);
    from = boundary + 1;
  }
}

/** The lines that close a value: two, where it changes its type. */
function boundariesOf(lines: Lines, { from, to, column }: Entry): number[] {
  const boundaries: number[] = [];
  for (let line = from + 1; line < to; line++) if (closes(lines, line, column)) boundaries.push(line);
  return boundaries;
}

/** Of what follows the column, only Terraform's own words and brackets stay. */
function withoutData(lines: Lines, line: number, column: number): void {
  const text = lines.text(line);
  const value = text.slice(column);
  if (WITHOUT_DATA.test(value)) return;
  lines.replace(line, [
    `${text.slice(0, column)}${START.exec(value)?.[0] ?? ''}${HIDDEN}${END.exec(value.slice(-LONGEST_END))?.[0] ?? ''}`,
  ]);
}
