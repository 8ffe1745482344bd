import { counted } from '../../base/wording';
import { assertFormat } from '../assert-format';
import { releaseHeading, topicsOf, type TopicLines } from '../content/release-lines';
import { diffPart, fitDocument, part, type MarkdownPart } from '../markdown/document';
import { markdownCode, markdownText } from '../markdown/escape';
import { topicsMarkdown, withArrows } from '../markdown/release';
import { jsonText, printable, escapeWorkflowCommand } from '../printable';
import { topicLines } from '../text/release';
import { styleOf, type Style } from '../text/style';
import { changeLines } from './changes';
import { chartSections, createRepeatFinder, type DiffSection, type RepeatFinder } from './chart-sections';
import type { DiffReport, ReleaseDiff } from './diff-report';

export const DIFF_FORMATS = ['text', 'markdown', 'json'] as const;
export type DiffFormat = (typeof DIFF_FORMATS)[number];

export interface FormatDiffOptions {
  /** Default: `text`. */
  readonly format?: DiffFormat | undefined;
  /** For `text`. Default: `false`. */
  readonly colour?: boolean | undefined;
  /** For the summary lines of `text`; the lines of a diff are never wrapped. Default: 80. */
  readonly width?: number | undefined;
  /** For `markdown`. Default: 60,000, which fits a pull request comment. */
  readonly maxBytes?: number | undefined;
}

/** What the diff says in one section of a release, before a format escapes it. */
interface SectionContent extends Omit<DiffSection, 'kind'> {
  readonly kind: DiffSection['kind'] | 'notChecked';
  /** Sentences under the lines. */
  readonly notes: readonly string[];
}

interface ReleaseContent {
  readonly release: ReleaseDiff;
  /** The action, the chart and the app version. */
  readonly heading: string;
  readonly topics: readonly TopicLines[];
  readonly sections: readonly SectionContent[];
}

/** The result of `diff()` as `tfhelm diff` prints it. */
export function formatDiff(report: DiffReport, options: FormatDiffOptions = {}): string {
  const { format = 'text', maxBytes } = options;
  assertFormat(format, DIFF_FORMATS);
  if (format === 'json') return jsonText(report);
  const findRepeat = createRepeatFinder();
  const releases = report.releases.map(release => ({
    release,
    heading: releaseHeading(release, { withAction: true }),
    // The sections below list every changed value and deleted object, so those topics are left out.
    topics: topicsOf(release, [], { details: format === 'text' }).filter(
      ({ topic }) => topic !== 'values' && (topic !== 'deletes' || !release.rendered),
    ),
    sections: sectionsOf(release, findRepeat),
  }));
  if (format === 'markdown') return diffMarkdown(report, releases, maxBytes);
  const style = styleOf(options);
  const paragraphs = releases.flatMap((content, position) => {
    const { unit } = content.release;
    const isNewUnit = unit !== undefined && unit !== releases[position - 1]?.release.unit;
    return [...(isNewUnit ? [style.paint.strong(`==> ${printable(unit)}`)] : []), releaseText(content, style)];
  });
  return `${[...paragraphs, totalsLine(report)].join('\n\n')}\n`;
}

function releaseText({ release, heading, topics, sections }: ReleaseContent, style: Style): string {
  const { paint, paintDiff } = style;
  const escaped = (line: string): string => escapeWorkflowCommand(printable(line));
  const hasTitles = topics.length > 0 || sections.some(({ kind }) => kind !== 'values' && kind !== 'notChecked');
  return [
    paint.strong(escaped(`${release.address}: ${heading}`)),
    ...topicLines(topics, style).map(escapeWorkflowCommand),
    ...sections.flatMap(({ kind, title, lines, notes }) => [
      ...(hasTitles || kind !== 'values' ? ['', `  ${paint.strong(`${title}:`)}`] : []),
      ...lines.map(line => `  ${paintDiff(escaped(line))}`),
      ...notes.map(note => `  ${escaped(note)}`),
    ]),
  ].join('\n');
}

function diffMarkdown(report: DiffReport, releases: readonly ReleaseContent[], maxBytes: number | undefined): string {
  const failureSections = [{ opening: '\n' }];
  const parts = [
    ...(report.errors ?? []).map(({ message }) => part('failure', `- ${markdownText(message)}\n`, failureSections)),
    ...releases.flatMap(releaseParts),
  ];
  const head = `<!-- tfhelm diff -->\n### ${totalsLine(report)}\n`;
  return fitDocument(parts, { head, foot: '', whereToLook: '`tfhelm diff` prints it all as text.' }, maxBytes);
}

function releaseParts({ release: { unit, address }, heading, topics, sections }: ReleaseContent): MarkdownPart[] {
  const name = `${unit === undefined ? '' : `${markdownCode(unit)} · `}${markdownCode(address)}`;
  const releaseSections = [{ opening: `\n#### ${name}: ${withArrows(heading)}\n` }];
  return [
    part('release', topics.length > 0 ? `\n${topicsMarkdown(topics)}` : '', releaseSections),
    ...sections.flatMap(({ kind, title, lines, notes }) => {
      const isInDetails = (kind === 'objects' || kind === 'defaults') && lines.length > 0;
      const enclosingSections =
        isInDetails || sections.length === 1 ? releaseSections : [...releaseSections, { opening: `\n**${title}**\n` }];
      return [
        ...(lines.length > 0 ? [diffPart(kind, lines, enclosingSections, isInDetails ? title : undefined)] : []),
        ...notes.map(note => part('note', `\n${markdownText(note)}\n`, enclosingSections)),
      ];
    }),
  ];
}

function sectionsOf(release: ReleaseDiff, findRepeat: RepeatFinder): SectionContent[] {
  const { unit, address, changes, refusals, notes, notChecked = [] } = release;
  const noChangeNotes = changes.length === 0 && refusals.length === 0 ? ['No value changes.'] : [];
  const reasons = notChecked.map(({ reason, remedy }) => `${reason}; ${remedy}.`);
  return [
    {
      kind: 'values',
      title: 'Your values',
      lines: changeLines(changes),
      notes: [...noChangeNotes, ...refusals.map(refusal => `Not compared: ${refusal}.`), ...notes],
    },
    ...(reasons.length > 0 ? [{ kind: 'notChecked' as const, title: 'Not checked', lines: [], notes: reasons }] : []),
    ...chartSections(release).map(section => {
      const earlierRelease = findRepeat(section, address, unit);
      return earlierRelease === undefined
        ? { ...section, notes: [] }
        : { ...section, lines: [], notes: [`The same as for ${earlierRelease}.`] };
    }),
  ];
}

function totalsLine({ releases, errors = [] }: DiffReport): string {
  const changes = releases.flatMap(release => release.changes);
  const unknownCount = changes.filter(({ kind }) => kind === 'unknown').length;
  const refusedCount = releases.filter(({ refusals }) => refusals.length > 0).length;
  const clauses = [
    releases.length === 0
      ? 'No release changes'
      : `${counted(changes.length - unknownCount, 'value change')} in ${counted(releases.length, 'release')}`,
    unknownCount > 0 && `${unknownCount} more unknown until the apply`,
    refusedCount > 0 && `${counted(refusedCount, 'release')} could not be compared`,
    errors.length > 0 && `${counted(errors.length, 'input')} could not be read`,
  ];
  return `${clauses.filter(Boolean).join('; ')}.`;
}
