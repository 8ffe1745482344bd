import { groupBy } from '../../base/collections';
import { counted } from '../../base/wording';
import { SEVERITIES } from '../../config/config';
import type { Severity } from '../../rules/severity';
import { closingLines } from '../content/closing';
import { runVerdict } from '../content/verdict';
import { printable } from '../printable';
import type { Run } from '../run';
import { annotationsOf, runMessagesOf, type Annotation } from './annotation';

const LEVELS = { error: 'error', warning: 'warning', note: 'notice' } as const;
const MAX_MESSAGE_LENGTH = 4096;
/** GitHub shows this many annotations of each level for a step, and drops the others in silence. */
const MAX_ANNOTATIONS = 10;

/** Workflow commands, which the runner turns into annotations, then the verdict. */
export function renderGithub(run: Run): string {
  const [messages, annotations] = [runMessagesOf(run), annotationsOf(run)];
  const commands = SEVERITIES.flatMap(severity => {
    const runMessages = messages.flatMap(({ level, text }) => (level === severity ? text : []));
    const findingAnnotations = annotations.filter(({ finding }) => finding.severity === severity);
    return limitedCommands(severity, runMessages, findingAnnotations);
  });
  return `${[...commands, runVerdict(run).message, ...closingLines(run)].join('\n')}\n`;
}

/**
 * The commands for one severity. Those over GitHub's limit are counted in the last annotation, and listed in the log.
 */
function limitedCommands(
  severity: Severity,
  messages: readonly string[],
  annotations: readonly Annotation[],
): string[] {
  const commandWithoutPlace = (text: string): string => command(LEVELS[severity], { title: 'tfhelm' }, text);
  const runItems = messages.map(text => ({ text, toCommand: () => commandWithoutPlace(text) }));
  const findingItems = inPriorityOrder(annotations).map(annotation => ({
    text: `${severity}[${annotation.finding.rule}]: ${annotation.lines[0] ?? ''}`,
    toCommand: () => annotate(annotation),
  }));
  // Among errors, unusable inputs come first. Among warnings, findings come before the items that were not checked.
  const items = severity === 'error' ? [...runItems, ...findingItems] : [...findingItems, ...runItems];
  if (items.length <= MAX_ANNOTATIONS) return items.map(({ toCommand }) => toCommand());
  const itemsOverLimit = items.splice(MAX_ANNOTATIONS - 1);
  return [
    ...items.map(({ toCommand }) => toCommand()),
    commandWithoutPlace(
      `${counted(itemsOverLimit.length, `more ${severity}`)} did not fit GitHub's limit of annotations. The step's log lists them.`,
    ),
    ...itemsOverLimit.map(({ text }) => `- ${text}`),
  ];
}

/**
 * Every source line gets one annotation before any gets a second. Within that order, failures and deletions come first.
 */
function inPriorityOrder(annotations: readonly Annotation[]): Annotation[] {
  const byLine = groupBy(annotations, ({ finding, region }) => `${finding.rule} ${region.line} ${region.file}`);
  const firstOnEachLine = new Set([...byLine.values()].map(([first]) => first));
  const rank = (annotation: Annotation): number =>
    2 * Number(!firstOnEachLine.has(annotation)) + Number(!annotation.finding.outcome);
  return annotations.toSorted((left, right) => rank(left) - rank(right));
}

function annotate({ finding, region, lines }: Annotation): string {
  const { file, line, endLine, column, endColumn } = region;
  const columns = finding.location && line === endLine ? { col: column, endColumn } : undefined;
  return command(
    LEVELS[finding.severity],
    { file: printable(file), line, endLine, ...columns, title: `tfhelm ${finding.rule}` },
    lines.join('\n'),
  );
}

function command(level: string, properties: Readonly<Record<string, string | number>>, message: string): string {
  const list = Object.entries(properties).map(
    ([name, value]) => `${name}=${String(value).replace(/[%:,]/g, encodeURIComponent)}`,
  );
  return `::${level} ${list.join(',')}::${message.slice(0, MAX_MESSAGE_LENGTH).replace(/[%\n]/g, encodeURIComponent)}`;
}
