import { listed } from '../../base/wording';
import { closingLines } from '../content/closing';
import { describeStaleIgnore, MAX_LISTED_NAMES, unitContents, type UnitContent } from '../content/report-content';
import { severityCounts } from '../content/severities';
import { runVerdict, verdictTone } from '../content/verdict';
import { escapeWorkflowCommand } from '../printable';
import type { Run } from '../run';
import { causeParagraphs, foldedLines } from './finding';
import { releaseLines } from './release';
import { labelledLines, styleOf, type Style, type TextOptions } from './style';
import { tableLines } from './table';
import { wrap } from './wrap';

export function renderText(
  run: Run,
  options: TextOptions,
  folderField: 'folder' | 'folderInRepository' = 'folder',
): string {
  const { details = false } = options;
  const style = styleOf(options);
  const { paint, width } = style;
  const units = unitContents(run, details, folderField);
  const emptyUnits = units.filter(isEmpty).flatMap(({ label }) => label ?? []);
  const noFindings = `${listed(emptyUnits, details ? Infinity : MAX_LISTED_NAMES)}: no findings`;
  const paragraphs = [
    sentenceLines(runVerdict(run).message, width).map(paint[verdictTone(run)]),
    run.inputFailures.flatMap(({ message }) => labelledLines('error:', paint.error, message, { width, indent: 2 })),
    ...units.flatMap(unit => (isEmpty(unit) ? [] : unitParagraphs(unit, style))),
    emptyUnits.length > 0 ? labelledLines('==>', paint.frame, noFindings, { width }) : [],
    run.staleIgnores.flatMap(entry =>
      labelledLines('ignore:', paint.warning, describeStaleIgnore(entry), { width, indent: 2 }),
    ),
    closingLines(run).flatMap(line => sentenceLines(line, width)),
  ];
  return `${paragraphs
    .filter(lines => lines.length > 0)
    .map(lines => lines.map(escapeWorkflowCommand).join('\n'))
    .join('\n\n')}\n`;
}

/** If the sentences do not fit on one line, each starts a new line. */
function sentenceLines(text: string, width: number): string[] {
  return text.length <= width ? [text] : text.split(/(?<=\.) /).flatMap(sentence => wrap(sentence, width));
}

function isEmpty({ report: { findings, releases, notChecked } }: UnitContent): boolean {
  return findings.length + releases.length + notChecked.length === 0;
}

function unitParagraphs(unit: UnitContent, style: Style): string[][] {
  const { label, report, summaries, table, causes, notChecked, folded } = unit;
  const { paint, width } = style;
  const counts = severityCounts(report.findings) || (notChecked.length > 0 ? 'partly checked' : 'no findings');
  return [
    label === undefined ? [] : labelledLines('==>', paint.frame, `${label}: ${counts}`, { width, paint: paint.strong }),
    ...summaries.map(summary => releaseLines(summary, style)),
    table.length > 0 ? tableLines(table, style) : [],
    ...causes.flatMap(group => causeParagraphs(group, style)),
    ...notChecked.map(({ subject, reason, remedy }) => [
      ...labelledLines('not checked:', paint.warning, subject, { width, indent: 6, paint: paint.strong }),
      ...labelledLines('    =', paint.frame, reason, { width }),
      ...labelledLines(' fix:', paint.clear, remedy, { width }),
    ]),
    foldedLines(folded, style),
  ];
}
