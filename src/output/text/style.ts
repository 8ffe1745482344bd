import type { styleText } from 'node:util';
import { builtin } from '../../base/builtin';
import type { Severity } from '../../rules/severity';
import { wrap } from './wrap';

export type Paint = (text: string) => string;

export interface TextOptions {
  /** Default: `false`. */
  readonly colour?: boolean | undefined;
  /** Default: 80. */
  readonly width?: number | undefined;
  /** Print every finding and every list in full. */
  readonly details?: boolean | undefined;
}

export interface Style {
  readonly width: number;
  /** `clear` is for a fix and an all-clear verdict, `strong` for headings, and `frame` for labels and borders. */
  readonly paint: Readonly<Record<Severity | 'clear' | 'strong' | 'frame', Paint>>;
  /** Colours a line of a diff by its sign. */
  readonly paintDiff: Paint;
}

const MIN_WIDTH = 40;

export function styleOf({ colour = false, width = 80 }: TextOptions): Style {
  const painter = (format: Parameters<typeof styleText>[0]): Paint =>
    colour ? text => builtin('node:util').styleText(format, text, { validateStream: false }) : String;
  const signs: Readonly<Record<string, Paint>> = {
    '+': painter('green'),
    '-': painter('red'),
    '~': painter('yellow'),
    '>': painter('cyan'),
    '?': painter('magenta'),
    '!': painter('magenta'),
  };
  return {
    paintDiff: line => (signs[line.charAt(0)] ?? String)(line),
    width: Math.max(MIN_WIDTH, Math.floor(width)),
    paint: {
      error: painter(['bold', 'red']),
      warning: painter(['bold', 'yellow']),
      note: painter(['bold', 'cyan']),
      clear: painter(['bold', 'green']),
      strong: painter('bold'),
      frame: painter('blue'),
    },
  };
}

interface Layout {
  readonly width: number;
  /** The indent of the lines after the first. By default they line up with the text after the label. */
  readonly indent?: number;
  readonly paint?: Paint;
}

/** One of tfhelm's labels, and untrusted text wrapped beside it. */
export function labelledLines(
  label: string,
  paintLabel: Paint,
  text: string,
  { width, indent = label.length + 1, paint = String }: Layout,
): string[] {
  return wrap(text, width - indent, width - label.length - 1).map((line, position) => {
    if (position > 0) return ' '.repeat(indent) + paint(line);
    return line === '' ? paintLabel(label) : `${paintLabel(label)} ${paint(line)}`;
  });
}

/** Untrusted text, wrapped with every line but the first indented. */
export function hangingLines(text: string, width: number, indent: number, paint: Paint = String): string[] {
  return wrap(text, width - indent, width).map((line, position) => ' '.repeat(position > 0 ? indent : 0) + paint(line));
}
