import type { NotChecked } from '../../base/not-checked';
import type { FindingText, FoldedEntry } from '../content/findings';
import type { Excerpt, Finding } from '../report';
import { markdownCode, markdownFence, markdownText } from './escape';

export const ICONS = { error: '❌', warning: '⚠️', note: 'ℹ️', clear: '✔️' } as const;

export function findingHeadline({ severity, rule, confidence, message }: Finding): string {
  return `${ICONS[severity]} **${severity}${confidence === 'likely' ? ' (likely)' : ''}** \`${rule}\`: ${markdownText(message)}`;
}

/** A finding as paragraphs: `lead`, then its place in the source, its reasons and its fix. */
export function findingMarkdown(lead: string, text: FindingText, excerpt?: Excerpt): string {
  const { place, reasons, trace, fix, snippet } = text;
  const items = [
    ...reasons.map(markdownText),
    ...(trace.length > 0 ? [`trace: ${trace.map(markdownCode).join(' → ')}`] : []),
  ];
  return [
    lead,
    place && `At ${markdownCode(place)}${excerpt ? ':' : '.'}`,
    excerpt && markdownFence([`${excerpt.before}${excerpt.marked}${excerpt.after}`.trim()], 'hcl'),
    items.map(item => `- ${item}`).join('\n'),
    fix && `**Fix:** ${markdownText(fix)}`,
    snippet && markdownFence(snippet.split('\n')),
  ]
    .filter(Boolean)
    .join('\n\n');
}

/** A minor finding as a list item. If it repeats the message above, it is nested there and gives only its address. */
export function foldedMarkdown({ finding, place, count, isRepeat }: FoldedEntry): string {
  const where = `${place && ` at ${markdownCode(place)}`}${count > 1 ? `, ${count} findings like this` : ''}`;
  if (isRepeat) return `  - also ${markdownCode(finding.address)}${where}\n`;
  const fix = finding.fix ? `. **Fix:** ${markdownText(finding.fix)}` : '';
  return `- ${findingHeadline(finding)}${where && ` (${where.replace(/^,? /, '')})`}${fix}\n`;
}

export function notCheckedMarkdown({ subject, reason, remedy }: NotChecked): string {
  return `- ${markdownText(subject)}: ${markdownText(reason)}. **Fix:** ${markdownText(remedy)}\n`;
}
