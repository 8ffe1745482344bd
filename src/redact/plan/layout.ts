import { MESSAGE_START } from '../errors/message';
import { entriesIn, interiorOf, type Entry } from './entries';
import { BLANK_INDENT, type LineRange, type Lines } from '../lines';
import { refusal, unreadableLayout } from '../refusal';

/** One resource, as a planned change or in the note on changes made outside Terraform. */
export interface ResourceBlock {
  /** The line that opens the block. */
  readonly line: number;
  readonly address: string;
  readonly drift: boolean;
  readonly deposed: boolean;
  /** Such as `~`, `-/+` or `<=`; empty for a move or an import. */
  readonly sign: string;
  readonly entries: readonly Entry[];
}

/** One run of an action. Its entries are those of its `config`. */
export interface ActionBlock {
  readonly line: number;
  readonly type: string;
  readonly name: string;
  readonly entries: readonly Entry[];
}

/** An error or a warning. */
export interface Diagnostic extends LineRange {
  readonly isError: boolean;
}

/** What a plan's text is made of. Anything not listed is prose. */
export interface PlanLayout {
  readonly blocks: readonly ResourceBlock[];
  readonly actions: readonly ActionBlock[];
  readonly outputs: readonly Entry[];
  readonly diagnostics: readonly Diagnostic[];
  readonly saysNoChanges: boolean;
}

const ADDRESS = String.raw`[\w-]+\.[^\s"(]+(?:"[^"\\]*(?:\\.[^"\\]*)*"[^\s"]+)*`;
const HEADING = new RegExp(`^ {1,2}# (${ADDRESS}) (?:has moved to (${ADDRESS})$)?(.*)`);
const OPENING = /^ {0,4}(?:([-+~./<=]{1,3}) )?(?:resource|data|ephemeral) "[^"]+" "[^"]+" \{/;
const ACTION_OPENING = /^ {4}action "([^"]+)" "([^"]+)" \{$/;
/** A line that continues the heading above it. OpenTofu writes one kind of reason without `#`. */
const HEADING_NOTE = /^ *# |^ \(because /;
const END_OF_BOX = /^ {0,2}╵/;
const DRIFT_NOTE = /^Note: Objects have changed outside of /;
const CHANGES_START = /^\S+ (?:will perform|planned) the following actions|^Note: This is a partial plan/;

// Lines of a plan that have a prefix, such as a timestamp, or have lost their heading. Such text is refused.
const STRAY_OPENING = /[-+~.=] (?:resource|data) "[^"]+" "[^"]+" \{\s*$| action "[^"]+" "[^"]+" \{$/;
const STRAY_ENTRY = /(?:^| ) [-+~] [^\s=]+ += |^ {8,}[^\s=]+ += /;
const STRAY_OUTPUT = /^ {2}[-+~] [^\s=]+ += /;

const CLOSING_BRACE_COLUMN = 4;
const OUTPUT_INDENT = 2;

/** Splits a plan's text into its parts. If it had Terragrunt's prefixes, no blank line need precede a message. */
export function layoutOf(lines: Lines, hadPrefixes: boolean): PlanLayout {
  const blocks: ResourceBlock[] = [];
  const actions: ActionBlock[] = [];
  const outputs: Entry[][] = [];
  const diagnostics: Diagnostic[] = [];
  let heading: RegExpExecArray | null = null;
  let diagnostic: { from: number; to: number; isError: boolean } | undefined;
  let [isInDriftNote, saysNoChanges] = [false, false];

  for (let line = 0; line < lines.count; line++) {
    if (lines.indent(line) === BLANK_INDENT) continue;
    const text = lines.text(line);
    const opening = OPENING.exec(text);
    const action = ACTION_OPENING.exec(text);
    const severity = MESSAGE_START.exec(text)?.[1];
    // A line within an error may start with `Error:` or `Warning:` too.
    const isInError: boolean = diagnostic?.isError ?? false;
    const continuesError = isInError && !hadPrefixes && lines.indent(line - 1) !== BLANK_INDENT;
    if (opening) {
      if (!heading) {
        throw refusal('the text has a resource without the heading that a plan gives it, as a state has', line);
      }
      const [, address = '', movedTo, headingRest = ''] = heading;
      const to = endOfBlock(lines, line);
      blocks.push({
        line,
        address: movedTo ?? address,
        sign: opening[1] ?? '',
        entries: entriesIn(lines, { from: line + 1, to }),
        drift: isInDriftNote || /^has (?:changed|been)/.test(headingRest),
        deposed: headingRest.includes('deposed'),
      });
      [line, heading, diagnostic] = [to, null, undefined];
    } else if (action) {
      const to = endOfBlock(lines, line);
      const entries = entriesIn(lines, { from: line + 1, to }).flatMap(config => entriesIn(lines, interiorOf(config)));
      actions.push({ line, type: action[1] ?? '', name: action[2] ?? '', entries });
      [line, heading, diagnostic] = [to, null, undefined];
    } else if (text === 'Changes to Outputs:') {
      const from = line + 1;
      while (lines.indent(line + 1) >= OUTPUT_INDENT) line++;
      outputs.push(entriesIn(lines, { from, to: line + 1 }));
      diagnostic = undefined;
    } else if (severity && !continuesError) {
      diagnostic = { from: line, to: line + 1, isError: severity === 'Error' || isInError };
      diagnostics.push(diagnostic);
    } else if (text === 'Outputs:') {
      throw refusal("the text holds an apply's outputs, of which the plan knows nothing", line);
    } else if (STRAY_OPENING.test(text) || (diagnostic ? STRAY_OUTPUT : STRAY_ENTRY).test(text)) {
      throw unreadableLayout(line);
    } else {
      heading = HEADING.exec(text) ?? (HEADING_NOTE.test(text) ? heading : null);
      isInDriftNote = DRIFT_NOTE.test(text) || (isInDriftNote && !CHANGES_START.test(text));
      saysNoChanges ||= /^No (?:current )?changes\. /.test(text);
      if (END_OF_BOX.test(text) || CHANGES_START.test(text)) diagnostic = undefined;
      if (diagnostic) diagnostic.to = line + 1;
    }
  }
  return { blocks, actions, outputs: outputs.flat(), diagnostics, saysNoChanges };
}

/** The line of the closing brace. OpenTofu prints a resource that it forgets four columns further left. */
function endOfBlock(lines: Lines, opening: number): number {
  if (/\{\}\s*$/.test(lines.text(opening))) return opening;
  const column =
    lines.indent(opening + 1) === CLOSING_BRACE_COLUMN && !lines.text(opening + 1).startsWith('}', CLOSING_BRACE_COLUMN)
      ? 0
      : CLOSING_BRACE_COLUMN;
  let line = opening + 1;
  while (lines.indent(line) > column) line++;
  if (lines.indent(line) !== column || lines.text(line).trim() !== '}') {
    throw unreadableLayout(Math.min(line, lines.count - 1));
  }
  return line;
}
