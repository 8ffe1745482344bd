import type { TopicLines } from '../content/release-lines';
import type { ReleaseSummary } from '../content/releases';
import { TABLE_HEAD, type TableRow } from '../content/table-rows';
import { markdownCode, markdownNames, markdownText } from './escape';
import { ICONS } from './finding';

export const TABLE_OPENING = `\n${tableLine(TABLE_HEAD)}${tableLine(TABLE_HEAD.map(() => '---'))}`;

/** A heading with the address and the chart, and a list of what the apply does. */
export function releaseMarkdown({ release, heading, topics, others, severity }: ReleaseSummary): string {
  const icon = severity === 'error' || severity === 'warning' ? `${ICONS[severity]} ` : '';
  const list = topicsMarkdown(topics) + (others && `- **same for:** ${markdownText(others)}\n`);
  return `\n#### ${icon}${markdownCode(release.address)}${heading && ` · ${withArrows(heading)}`}\n${list && `\n${list}`}`;
}

export function topicsMarkdown(topics: readonly TopicLines[]): string {
  return topics
    .map(({ topic, lines }) => {
      const items = lines.map(line => `${lines.length > 1 ? '\n  -' : ''} ${withArrows(line.trim() || '?')}`);
      return `- **${topic}:**${items.join('')}\n`;
    })
    .join('');
}

export function tableRowMarkdown({ cells: [address, action, chart, values, findings] }: TableRow): string {
  return tableLine([markdownCode(address), action, withArrows(chart), values, findings]);
}

export function withArrows(text: string): string {
  return text.split(' -> ').map(markdownNames).join(' → ');
}

function tableLine(cells: readonly string[]): string {
  return `| ${cells.join(' | ')} |\n`;
}
