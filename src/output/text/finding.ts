import type { CauseGroup, FindingEntry, FindingText, FoldedEntry } from '../content/findings';
import { printable } from '../printable';
import type { Excerpt, Finding } from '../report';
import { hangingLines, labelledLines, type Style } from './style';
import { wrap } from './wrap';

const ELLIPSIS = '...';

/** The paragraphs for a group of findings: their shared cause, if there is one, and each entry under it. */
export function causeParagraphs({ cause, entries }: CauseGroup, style: Style): string[][] {
  if (!cause) return entries.map(entry => entryLines(entry, style));
  const { paint, width } = style;
  const layout = { width, indent: 2, paint: paint.strong };
  return [
    labelledLines(`cause of ${cause.counts}:`, paint[cause.severity], cause.message, layout),
    ...entries.map(entry => entryLines(entry, { ...style, width: width - 2 }).map(line => line && `  ${line}`)),
  ];
}

/** One line for each minor finding, then a hint to use `--details`. */
export function foldedLines(folded: readonly FoldedEntry[], { paint, width }: Style): string[] {
  const lines = folded.flatMap(({ finding, place, count, isRepeat }) => {
    const where = [place, count > 1 && `${count} findings like this`].filter(Boolean).join(', ');
    const [label, text] = isRepeat ? [' also:', finding.address] : [headingOf(finding), finding.message];
    return labelledLines(label, paint[finding.severity], where ? `${text} (${where})` : text, { width, indent: 6 });
  });
  return lines.length > 0 ? [...lines, ...wrap('Add --details to see these in full.', width)] : [];
}

function headingOf({ severity, rule, confidence }: Finding): string {
  return `${severity}[${rule}]${confidence === 'likely' ? ' (likely)' : ''}:`;
}

function entryLines(entry: FindingEntry, { paint, width }: Style): string[] {
  const { finding, message, place, repeats, repeatCount, variants, unlistedCount } = entry;
  const { severity, location, excerpt } = finding;
  const lineNumber = String(location?.line ?? '').padStart(3);
  // Labels are right-aligned to the bar after the line number, so that all text starts in one column.
  const margin = `${lineNumber} | `.length;
  const linesAtMargin = (label: string, text: string, paintLabel = paint.frame): string[] =>
    labelledLines(label.padStart(margin - 1), paintLabel, text, { width });
  const indentLine = (line: string): string => line && ' '.repeat(margin + 2) + line;
  const body = ({ reasons, trace, fix, snippet }: FindingText): string[] => [
    ...[...reasons, ...(trace.length > 0 ? ['trace:'] : [])].flatMap(reason => linesAtMargin('=', reason)),
    ...trace.flatMap((hop, step) => linesAtMargin((step > 0 ? '->' : '').padStart(margin + 2), hop)),
    ...(fix ? linesAtMargin('fix:', fix, paint.clear) : []),
    ...(snippet?.split('\n').map(printable).map(indentLine) ?? []),
  ];
  const underlinedLines = ({ before, marked, after }: Record<keyof Excerpt, string>): string[] => [
    `${paint.frame(`${lineNumber} |`)} ${before}${marked}${after}`,
    `${paint.frame('|'.padStart(margin - 1))} ${' '.repeat(before.length)}${paint[severity]('^'.repeat(marked.length || 1))}`,
  ];
  return [
    ...labelledLines(headingOf(finding), paint[severity], message, { width, indent: margin, paint: paint.strong }),
    ...(place ? linesAtMargin('-->', place) : []),
    ...(place && excerpt ? underlinedLines(fitExcerpt(excerpt, width - margin)) : []),
    ...body(entry),
    ...(repeatCount > 0 ? linesAtMargin('also:', `the same goes for ${repeatCount} more`, paint[severity]) : []),
    ...repeatLines(repeats, width - margin - 2).map(indentLine),
    ...variants.flatMap(variant => [
      ...linesAtMargin('also:', variant.message, paint[severity]),
      ...(variant.place ? linesAtMargin('-->', variant.place) : []),
      ...body(variant),
    ]),
    ...(unlistedCount > 0 ? linesAtMargin('...', `${unlistedCount} more like these, which --details lists`) : []),
  ];
}

/** One line for each address. The places in the source line up in a column if there is room. */
function repeatLines(repeats: FindingEntry['repeats'], width: number): string[] {
  const widest = repeats.reduce((most, { address }) => Math.max(most, printable(address).length), 0);
  return repeats.flatMap(({ address, place }) => {
    const line = `${printable(address).padEnd(widest)}  ${printable(place)}`.trimEnd();
    return line.length <= width ? line : hangingLines(place ? `${address} (${place})` : address, width, 2);
  });
}

/** Shortens a line of source around its underlined part. If that part alone is too long, its end is cut off. */
function fitExcerpt(excerpt: Excerpt, width: number): Record<keyof Excerpt, string> {
  const printableSource = (text: string): string => printable(text.replaceAll('\t', '  '));
  const cutToFit = (text: string, room: number): string =>
    text.length <= room ? text : `${text.slice(0, room - ELLIPSIS.length)}${ELLIPSIS}`;
  const fullBefore = printableSource(excerpt.before);
  const fullAfter = printableSource(excerpt.after.trimEnd());
  const roomAfter = Math.min(fullAfter.length, ELLIPSIS.length);
  const fullMarked = printableSource(excerpt.marked);
  const fitsWhole = fullMarked.length <= width - roomAfter - Math.min(fullBefore.length, ELLIPSIS.length);
  const marked = fitsWhole
    ? fullMarked
    : cutToFit(fullMarked, width - Math.min(fullBefore.length, Math.floor(width / 3)));
  const roomBefore = width - marked.length - (fitsWhole ? roomAfter : 0);
  const dedentedBefore = fullBefore.length > roomBefore ? fullBefore.trimStart() : fullBefore;
  const before =
    dedentedBefore.length <= roomBefore
      ? dedentedBefore
      : `${ELLIPSIS}${dedentedBefore.slice(dedentedBefore.length - roomBefore + ELLIPSIS.length)}`;
  return { before, marked, after: fitsWhole ? cutToFit(fullAfter, width - before.length - marked.length) : '' };
}
