import { HIDDEN } from '../../disclosure/shown';
import { lineByLine, Lines, withoutColour, type StreamFilter } from '../lines';
import { maskLines } from '../mask';
import { withoutTerragruntPrefixes } from '../terragrunt';
import type { KnownText } from './known-text';
import { messageSpans } from './message';
import type { Span } from '../../disclosure/secrets/search';

/**
 * The part of the engine's output that is being read. A `box` is a message in colour, which ends at its `╵` line. A
 * `message` has no colour and no end mark, so it lasts until something else starts.
 */
type StreamSection = 'box' | 'message' | 'outputs' | 'plan';
type OutputTest = (name: string, text: string) => boolean;

const ADDRESS = String.raw`[\w-]+\.(?:[^\s"]|"(?:[^"\\]|\\.)*"){1,1000}?`;
const PROGRESS = new RegExp(
  String.raw`^${ADDRESS}(?: \(deposed object \w+\))?: (?:(?:Still [a-z]+|[A-Z][a-z]+ing(?: state| import)?)\.\.\.|[A-Z][a-z]+ complete(?: after [\dhms]+)?)(?: \[.*\])?$`,
);
const SUMMARY = /^(?:Apply|Destroy) complete! (?:Resources: )?[\w ,.:]*$/;
/** What a provisioner or an action prints. */
const COMMAND_OUTPUT = new RegExp(String.raw`^${ADDRESS} \([\w-]+\): |^Action \S`);
const MESSAGE_START = /^ {0,2}(?:│ )?(Error|Warning): /;
const PLAN_START =
  /^(?:Terraform|OpenTofu) (?:used the selected|will perform|will invoke|planned the following)|^Note: (?:Objects have|This is a partial)|^Changes to Outputs:|^ {0,4}(?:[-+~./<=]{1,3} )?(?:resource|data) "\S+" "\S+" \{/;

/** The most characters that are buffered for one line or one message. Helm's own limit for a release is 1 MiB. */
const MAX_HELD = 4 << 20;
const WITHHELD = '(withheld by tfhelm: this text could not be read with certainty)\n';
const PLAN_WITHHELD = '(hidden by tfhelm: the changes that were planned)\n';

/**
 * Filters an engine's output as it arrives. It never throws: text that cannot be read is withheld, and the rest goes
 * on.
 */
export function createStreamFilter(known: KnownText, mayShowOutput: OutputTest): StreamFilter {
  let held = '';
  let section: StreamSection | undefined;
  let [heldIsError, afterBlank] = [true, true];

  const filtered = (text: string, find: (content: string) => Span[], mayShow?: OutputTest): string => {
    if (text.length > MAX_HELD) return WITHHELD;
    try {
      const lines = new Lines(text);
      if (mayShow) hideOutputsUnless(lines, mayShow);
      maskLines(lines, { from: 0, to: lines.count }, find);
      return lines.toString();
    } catch {
      return WITHHELD;
    }
  };
  const asMessage = (text: string, isError: boolean): string =>
    filtered(text, content => messageSpans(content, known, isError));
  const asProgress = (text: string): string => filtered(text, content => known.secretSpans(content));
  const asOutputs = (text: string): string =>
    filtered(text, content => known.secretSpans(content.replaceAll('\n', ' ')), mayShowOutput);

  /** Ends the current section and gives its filtered text. Lines of the next section, if any, are held back. */
  const enter = (next: StreamSection | undefined, first = ''): string => {
    const text = held === '' ? '' : section === 'outputs' ? asOutputs(held) : asMessage(held, heldIsError);
    [section, held] = [next, first];
    return text;
  };
  const hold = (line: string): string => {
    if (held.length <= MAX_HELD) held += line;
    return '';
  };

  const filterLine = (raw: string): string => {
    const line = withoutTerragruntPrefixes(raw);
    const text = withoutColour(line).trimEnd();
    const [severity, mayStartMessage] = [MESSAGE_START.exec(text)?.[1], afterBlank || line !== raw];
    afterBlank = text === '';
    // A heredoc in an output may imitate anything, so that section lasts to the end.
    if (section === 'outputs') return hold(line);
    if (section === 'box') {
      if (severity && !held.includes('│')) heldIsError = severity === 'Error';
      return hold(line) + (/^ {0,2}╵$/.test(text) ? enter(undefined) : '');
    }
    if (/^ {0,2}╷$/.test(text) || (severity && (section !== 'message' || mayStartMessage))) {
      const before = enter(severity ? 'message' : 'box', line);
      // What looks like a warning may be a part of the error before it.
      heldIsError = severity !== 'Warning' || (before !== '' && heldIsError);
      return before;
    }
    if (text.length <= MAX_HELD && (PROGRESS.test(text) || SUMMARY.test(text))) {
      return enter(undefined) + asProgress(line);
    }
    if (text === 'Outputs:') return enter('outputs', line);
    if (section === 'plan') return '';
    if (PLAN_START.test(text)) return enter('plan') + PLAN_WITHHELD;
    if (section === 'message') return hold(line);
    return text === '' ? line : asMessage(line, !COMMAND_OUTPUT.test(text));
  };

  return lineByLine(filterLine, () => enter(undefined), MAX_HELD);
}

/** Goes through the `Outputs:` of an apply. An output that fails the test keeps only its name. */
function hideOutputsUnless(lines: Lines, mayShow: OutputTest): void {
  for (let from = 1; from < lines.count;) {
    const to = endOfOutput(lines, from);
    const [head = '', name] = /^([^\s=]+) = /.exec(lines.text(from)) ?? [];
    const text = Array.from({ length: to - from }, (_, offset) => lines.text(from + offset)).join('\n');
    const value = text.slice(head.length);
    if (text !== '' && value !== '<sensitive>' && (name === undefined || !mayShow(name, value))) {
      lines.remove(from, to);
      lines.replace(from, [head + HIDDEN]);
    }
    from = to;
  }
}

/** Only a heredoc's lines and closing brackets start in the first column. Its delimiter is on none of its lines. */
function endOfOutput(lines: Lines, from: number): number {
  let line = from;
  do {
    const delimiter = /<<-?(EOT_*)$/.exec(lines.text(line).slice(-200))?.[1];
    if (delimiter !== undefined) while (line < lines.count - 1 && lines.text(++line).trim() !== delimiter);
    line++;
  } while (line < lines.count && lines.text(from) !== '' && /^[ \]}),]/.test(lines.text(line)));
  return line;
}
