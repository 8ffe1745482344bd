import { counted, listed } from '../../base/wording';
import { closingLines } from '../content/closing';
import type { CauseGroup, FoldedEntry } from '../content/findings';
import type { ReleaseSummary } from '../content/releases';
import { describeStaleIgnore, unitContents, type UnitContent } from '../content/report-content';
import { runVerdict, verdictTone } from '../content/verdict';
import { changeLines } from '../diff/changes';
import { chartSections, createRepeatFinder, type DiffSection, type RepeatFinder } from '../diff/chart-sections';
import type { ReleaseRow } from '../report';
import type { Run } from '../run';
import { diffPart, fitDocument, detailsSection, part, type MarkdownPart, type Sections } from './document';
import { htmlCode, markdownCode, markdownText } from './escape';
import { findingHeadline, findingMarkdown, foldedMarkdown, ICONS, notCheckedMarkdown } from './finding';
import { releaseMarkdown, TABLE_OPENING, tableRowMarkdown, topicsMarkdown } from './release';

/** The first line of every report, by which a bot can find the comment that it posted before. */
const COMMENT_MARKER = '<!-- tfhelm -->';

const KIND_OF_REPEAT = { error: 'repeatedError', warning: 'repeatedWarning', note: 'note' } as const;

/** The report as a comment or a job summary of at most `maxBytes`. */
export function renderMarkdown(run: Run, maxBytes?: number, details = false): string {
  const failureSections = [{ opening: '\n' }];
  const staleIgnoreSections = [{ opening: '\n#### Ignores to look at\n\n' }];
  const findRepeat = createRepeatFinder();
  const parts = [
    ...run.inputFailures.map(({ message }) => part('failure', `- ${markdownText(message)}\n`, failureSections)),
    ...unitContents(run, details, 'folderInRepository').flatMap(unit => unitParts(unit, findRepeat)),
    ...run.staleIgnores.map(entry =>
      part('staleIgnore', `- ${markdownText(describeStaleIgnore(entry))}\n`, staleIgnoreSections),
    ),
  ];
  // The closing lines hold nothing from the plan, so only their commands and flags become code.
  const closing = closingLines(run)
    .join(' ')
    .replace(/"(tfhelm [^"]+)"|(--[a-z]+(?: DIR)?)/g, '`$1$2`');
  const frame = {
    head: `${COMMENT_MARKER}\n### ${ICONS[verdictTone(run)]} ${runVerdict(run).message}\n`,
    foot: closing && `\n---\n\n**tfhelm** · ${closing}\n`,
    whereToLook: '`tfhelm check --details` and `tfhelm diff` print it all.',
  };
  return fitDocument(parts, frame, maxBytes);
}

function unitParts(unit: UnitContent, findRepeat: RepeatFinder): MarkdownPart[] {
  const { label, report, summaries, table, causes, notChecked, folded } = unit;
  const unitSections = label === undefined ? [] : [{ opening: `\n### ${markdownCode(label)}\n` }];
  const tableSections = [...unitSections, { opening: TABLE_OPENING }];
  const notCheckedSections = [...unitSections, { opening: '\n#### Not checked\n\n' }];
  const detailSections = [...unitSections, { opening: '\n---\n' }];
  return [
    ...summaries.map(summary =>
      part(
        summary.severity === 'error' ? 'releaseWithError' : 'release',
        releaseMarkdown(summary),
        unitSections,
        summary.count,
      ),
    ),
    ...table.map(row => part('tableRow', tableRowMarkdown(row), tableSections, row.count)),
    ...causes.flatMap(group => causeParts(group, unitSections)),
    ...notChecked.map(group => part('notChecked', notCheckedMarkdown(group), notCheckedSections, group.count)),
    ...foldedParts(folded, detailSections),
    ...summaries.flatMap(summary => fullListsPart(summary, detailSections)),
    ...report.releases.flatMap(release => diffParts(release, label, detailSections, findRepeat)),
  ];
}

function causeParts({ cause, entries }: CauseGroup, outerSections: Sections): MarkdownPart[] {
  const heading = cause ? `\n**Cause of ${cause.counts}:** ${markdownText(cause.message)}\n` : '';
  const sections = [...outerSections, { opening: `\n---\n${heading}` }];
  return entries.flatMap(entry => {
    const { finding, repeats, repeatCount, variants, unlistedCount } = entry;
    const kind = KIND_OF_REPEAT[finding.severity];
    const repeatSections = [...sections, { opening: `\nThe same goes for ${repeatCount} more:\n\n` }];
    const unlistedNote = `\n${unlistedCount} more like these, which \`--details\` lists.\n`;
    return [
      part(finding.severity, `\n${findingMarkdown(findingHeadline(finding), entry, finding.excerpt)}\n`, sections),
      ...repeats.map(({ address, place }) =>
        part(kind, `- ${markdownCode(address)}${place && ` at ${markdownCode(place)}`}\n`, repeatSections),
      ),
      ...variants.map(variant =>
        part(kind, `\n${findingMarkdown(`**Also:** ${markdownText(variant.message)}`, variant)}\n`, sections),
      ),
      ...(unlistedCount > 0 ? [part(kind, unlistedNote, sections, unlistedCount)] : []),
    ];
  });
}

function foldedParts(folded: readonly FoldedEntry[], outerSections: Sections): MarkdownPart[] {
  const [warnings = 0, notes = 0] = ['warning', 'note'].map(severity =>
    folded.reduce((sum, { finding, count }) => sum + (finding.severity === severity ? count : 0), 0),
  );
  const title = [
    warnings > 0 && `${counted(warnings, 'warning')} about releases that do not change`,
    notes > 0 && counted(notes, 'note'),
  ].filter(Boolean);
  const { opening, closing } = detailsSection(title.join(', and '));
  const sections = [...outerSections, { opening, closing: `\n\`--details\` prints these in full.\n${closing}` }];
  return folded.map(entry =>
    part(entry.finding.severity === 'note' ? 'note' : 'foldedWarning', foldedMarkdown(entry), sections, entry.count),
  );
}

/** The full text of the lists that a release's summary had to shorten. */
function fullListsPart({ release, fullTopics }: ReleaseSummary, sections: Sections): MarkdownPart[] {
  if (fullTopics.length === 0) return [];
  const title = `${htmlCode(release.address)}: full lists for ${listed(fullTopics.map(({ topic }) => topic))}`;
  const { opening, closing } = detailsSection(title);
  // Having a `shorten` lets the document drop one large list and still keep the parts after it.
  return [{ ...part('fullLists', opening + topicsMarkdown(fullTopics) + closing, sections), shorten: () => undefined }];
}

function diffParts(
  release: ReleaseRow,
  unitLabel: string | undefined,
  sections: Sections,
  findRepeat: RepeatFinder,
): MarkdownPart[] {
  const { address, changes = [], chartDiff = {} } = release;
  const values: DiffSection = { kind: 'values', title: 'Your values', lines: changeLines(changes) };
  return [...(changes.length > 0 ? [values] : []), ...chartSections(chartDiff)].map(section => {
    const earlierRelease = findRepeat(section, address, unitLabel);
    const lines = earlierRelease === undefined ? section.lines : [`  the same as for ${earlierRelease}`];
    return diffPart(section.kind, lines, sections, `${htmlCode(address)}: ${section.title.toLowerCase()}`);
  });
}
