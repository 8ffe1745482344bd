import type { Topic, TopicLines } from '../content/release-lines';
import type { ReleaseSummary } from '../content/releases';
import { printable } from '../printable';
import { hangingLines, labelledLines, type Paint, type Style } from './style';

const LABEL_WIDTH = 12;
const GAP = '   ';

const TONES: Partial<Record<Topic, keyof Style['paint']>> = {
  fails: 'error',
  deletes: 'error',
  restarts: 'warning',
  access: 'warning',
  exposure: 'warning',
};

/** The address and the chart, then a labelled line for each thing that the apply does to the release. */
export function releaseLines({ release, heading, topics, others, severity }: ReleaseSummary, style: Style): string[] {
  const { paint, width } = style;
  const address = printable(release.address);
  const paintAddress = severity === 'error' || severity === 'warning' ? paint[severity] : paint.strong;
  const isOneLine = address.length + GAP.length + printable(heading).length <= width;
  return [
    ...(isOneLine
      ? [`${paintAddress(address)}${heading && GAP + printable(heading)}`]
      : [...hangingLines(address, width, 4, paintAddress), ...row('chart', [heading], paint.frame, width)]),
    ...topicLines(topics, style),
    ...row('same for', [others], paint.frame, width),
  ];
}

export function topicLines(topics: readonly TopicLines[], { paint, width }: Style): string[] {
  return topics.flatMap(({ topic, lines }) => row(topic, lines, paint[TONES[topic] ?? 'frame'], width));
}

/** Only the first line gets the label. */
function row(label: string, lines: readonly string[], paint: Paint, width: number): string[] {
  const layout = { width, indent: LABEL_WIDTH + 3 };
  return lines
    .filter(Boolean)
    .flatMap((line, position) =>
      labelledLines((position > 0 ? '' : `  ${label}`).padEnd(LABEL_WIDTH), paint, line, layout),
    );
}
