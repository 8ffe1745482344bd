const SHORT_ESCAPES: Readonly<Record<string, string>> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };

// Control codes, line separators, direction overrides, and the marker that makes a GitHub runner obey a log line.
// eslint-disable-next-line no-control-regex -- \p{Cc} says the same, and is slow to compile.
const CONTROL_SEQUENCE = /[\0-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]|(?<=##)\[/g;

/** Escapes text into one line that a terminal or a CI log will show, and not take for a command. */
export function printable(text: string): string {
  return text.replace(
    CONTROL_SEQUENCE,
    character => SHORT_ESCAPES[character] ?? `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** A GitHub runner obeys a line that starts with `::`. Call this on each line once it is wrapped. */
export function escapeWorkflowCommand(line: string): string {
  return line.replace(/^(\s*)::/, '$1\\u003a:');
}

// eslint-disable-next-line no-control-regex -- The engine's colours and tabs stay.
const KEPT_IN_A_LOG = /(\x1b\[[\d;]*m|\t|\r$)/;

/** Atlantis posts a log without its colours inside a code fence, which a line of backticks would close. */
function escapeFence(line: string): string {
  // eslint-disable-next-line no-control-regex -- The engine's colours.
  return /^ {0,3}```/.test(line.replace(/\x1b\[[\d;]*m/g, '')) ? line.replace('`', '\\u0060') : line;
}

/** `printable` for the engine's output, which may quote any value. It keeps lines, tabs and colours. */
export function printableLog(text: string): string {
  const escaped = (line: string): string =>
    line
      .split(KEPT_IN_A_LOG)
      .map((part, position) => (position % 2 === 0 ? printable(part) : part))
      .join('');
  return text.split('\n').map(escaped).map(escapeWorkflowCommand).map(escapeFence).join('\n');
}

/** Indented JSON that is safe to print in a terminal or a CI log. The escapes that `printable` adds are valid JSON. */
export function jsonText(value: unknown): string {
  return `${JSON.stringify(value, undefined, 2).split('\n').map(printable).join('\n')}\n`;
}
