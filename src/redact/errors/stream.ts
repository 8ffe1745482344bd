import { HIDDEN } from '../../disclosure/shown';
import { lineByLine, Lines, withoutColour, type StreamFilter } from '../lines';
import { maskLines } from '../mask';
import { withoutTerragruntPrefixes } from '../terragrunt';
import type { KnownText } from './known-text';
import { MESSAGE_START, messageSpans } from './message';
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
const PLAN_START =
  /^(?:Terraform|OpenTofu) (?:used the selected|will perform|will invoke|planned the following)|^Note: (?:Objects have|This is a partial)|^Changes to Outputs:|^ {0,4}(?:[-+~./<=]{1,3} )?(?:resource|data) "\S+" "\S+" \{/;

/** The most characters that are buffered for one line or one message. Helm's own limit for a release is 1 MiB. */
const MAX_BUFFERED = 4 * 1024 * 1024;
/** A heredoc's delimiter is looked for in this much of a line's end, since the line may be megabytes long. */
const LONGEST_DELIMITER = 200;
const UNREADABLE_NOTE = '(withheld by tfhelm: this text could not be read with certainty)\n';
const HIDDEN_PLAN_NOTE = '(hidden by tfhelm: the changes that were planned)\n';

/** Filters an engine's output as it arrives. It never throws: text that cannot be read is withheld. */
export function createStreamFilter(known: KnownText, mayShowOutput: OutputTest): StreamFilter {
  let buffered = '';
  let section: StreamSection | undefined;
  let [bufferedIsError, followsBlankLine] = [true, true];

  const maskedText = (text: string, find: (content: string) => Span[], mayShow?: OutputTest): string => {
    if (text.length > MAX_BUFFERED) return UNREADABLE_NOTE;
    try {
      const lines = new Lines(text);
      if (mayShow) hideOutputsUnless(lines, mayShow);
      maskLines(lines, { from: 0, to: lines.count }, find);
      return lines.toString();
    } catch {
      return UNREADABLE_NOTE;
    }
  };
  const asMessage = (text: string, isError: boolean): string =>
    maskedText(text, content => messageSpans(content, known, isError));
  const asProgress = (text: string): string => maskedText(text, content => known.secretSpans(content));
  const asOutputs = (text: string): string =>
    maskedText(text, content => known.secretSpans(content.replaceAll('\n', ' ')), mayShowOutput);

  /** Ends the current section and gives its filtered text. `firstLine` starts the next section's buffer. */
  const switchSection = (next: StreamSection | undefined, firstLine = ''): string => {
    const text =
      buffered === '' ? '' : section === 'outputs' ? asOutputs(buffered) : asMessage(buffered, bufferedIsError);
    [section, buffered] = [next, firstLine];
    return text;
  };
  const addToBuffer = (line: string): string => {
    if (buffered.length <= MAX_BUFFERED) buffered += line;
    return '';
  };

  const filterLine = (raw: string): string => {
    const line = withoutTerragruntPrefixes(raw);
    const text = withoutColour(line).trimEnd();
    const [severity, mayStartMessage] = [MESSAGE_START.exec(text)?.[1], followsBlankLine || line !== raw];
    followsBlankLine = text === '';
    // A heredoc in an output may imitate anything, so that section lasts to the end.
    if (section === 'outputs') return addToBuffer(line);
    if (section === 'box') {
      if (severity && !buffered.includes('│')) bufferedIsError = severity === 'Error';
      return addToBuffer(line) + (/^ {0,2}╵$/.test(text) ? switchSection(undefined) : '');
    }
    if (/^ {0,2}╷$/.test(text) || (severity && (section !== 'message' || mayStartMessage))) {
      const previousSection = switchSection(severity ? 'message' : 'box', line);
      // What looks like a warning may be a part of the error before it.
      bufferedIsError = severity !== 'Warning' || (previousSection !== '' && bufferedIsError);
      return previousSection;
    }
    if (text.length <= MAX_BUFFERED && (PROGRESS.test(text) || SUMMARY.test(text))) {
      return switchSection(undefined) + asProgress(line);
    }
    if (text === 'Outputs:') return switchSection('outputs', line);
    if (section === 'plan') return '';
    if (PLAN_START.test(text)) return switchSection('plan') + HIDDEN_PLAN_NOTE;
    if (section === 'message') return addToBuffer(line);
    return text === '' ? line : asMessage(line, !COMMAND_OUTPUT.test(text));
  };

  return lineByLine(filterLine, () => switchSection(undefined), MAX_BUFFERED);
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

/** The line after an output. Within a value, only a heredoc's lines and closing brackets start in the first column. */
function endOfOutput(lines: Lines, from: number): number {
  let line = from;
  do {
    const delimiter = /<<-?(EOT_*)$/.exec(lines.text(line).slice(-LONGEST_DELIMITER))?.[1];
    if (delimiter !== undefined) while (line < lines.count - 1 && lines.text(++line).trim() !== delimiter);
    line++;
  } while (line < lines.count && lines.text(from) !== '' && /^[ \]}),]/.test(lines.text(line)));
  return line;
}
