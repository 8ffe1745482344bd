// Joins parts of Markdown into a document of a limited size, cutting the least important first.
import { groupBy } from '../../base/collections';
import { counted } from '../../base/wording';
import { printable } from '../printable';
import { markdownFence } from './escape';

/** A pull request comment holds 65,536 characters, and the tool that posts it adds text of its own. */
const COMMENT_BYTES = 60_000;

/** Room for a diff's code fence, the note on its missing lines, and the closing `</details>`. */
const DIFF_FRAME_BYTES = 120;

/** The kinds of part, most important first. Each maps to the noun that the "Not shown" note uses for it. */
const NOUN_BY_KIND = {
  failure: 'unusable input',
  error: 'error',
  releaseWithError: 'release',
  repeatedError: 'error',
  notChecked: 'not-checked item',
  release: 'release',
  warning: 'warning',
  repeatedWarning: 'warning',
  tableRow: 'release',
  staleIgnore: 'stale ignore',
  foldedWarning: 'warning',
  note: 'note',
  values: 'values diff',
  collisions: 'chart diff',
  fullLists: 'full list',
  objects: 'objects diff',
  defaults: 'chart diff',
} as const;

/** A heading or `<details>` element, printed if any part in it is kept. Its parts share one section object. */
export interface MarkdownSection {
  readonly opening: string;
  readonly closing?: string;
}

/** A part of a document that is kept or cut as a whole, unless it can be shortened. */
export interface MarkdownPart {
  readonly kind: keyof typeof NOUN_BY_KIND;
  readonly text: string;
  /** How many findings or releases the part stands for. */
  readonly count: number;
  /** The sections that the part lies in, outermost first. */
  readonly sections: readonly MarkdownSection[];
  /** Shortens the part to at most `bytes`. Gives `undefined` if nothing useful would be left. */
  readonly shorten?: (bytes: number) => string | undefined;
}

interface DocumentFrame {
  /** Always kept, before and after the parts. */
  readonly head: string;
  readonly foot: string;
  /** The last sentence of the note on what was cut, which says where to see the rest. */
  readonly whereToLook: string;
}

export type Sections = MarkdownPart['sections'];

export function part(kind: MarkdownPart['kind'], text: string, sections: Sections, count = 1): MarkdownPart {
  return { kind, text, sections, count };
}

/** A collapsed `<details>` element. `title` is HTML. */
export function detailsSection(title: string): Required<MarkdownSection> {
  return { opening: `\n<details><summary>${title}</summary>\n\n`, closing: '\n</details>\n' };
}

/** A diff in a fenced block, inside `<details>` if it has a title. When room is short, it keeps its first lines. */
export function diffPart(
  kind: MarkdownPart['kind'],
  lines: readonly string[],
  sections: Sections,
  title?: string,
): MarkdownPart {
  const { opening, closing } = title === undefined ? { opening: '\n', closing: '' } : detailsSection(title);
  const textOf = (count: number): string => {
    const note = count < lines.length ? `\nCut: ${counted(lines.length - count, 'more line')}.\n` : '';
    return `${opening}${markdownFence(lines.slice(0, count), 'diff')}\n${note}${closing}`;
  };
  return {
    ...part(kind, textOf(lines.length), sections),
    shorten(bytes) {
      let room = bytes - bytesOf(opening) - DIFF_FRAME_BYTES;
      const count = lines.findIndex(line => (room -= bytesOf(printable(line)) + 1) < 0);
      const text = count > 0 ? textOf(count) : undefined;
      return text !== undefined && bytesOf(text) <= bytes ? text : undefined;
    },
  };
}

/** A document of at most `maxBytes`. If parts are cut, a note counts them. */
export function fitDocument(parts: readonly MarkdownPart[], frame: DocumentFrame, maxBytes = COMMENT_BYTES): string {
  const { head, foot, whereToLook } = frame;
  const fullDocument = head + joinParts(parts, part => part.text) + foot;
  if (bytesOf(fullDocument) <= maxBytes) return fullDocument;
  const noteOn = (cutParts: readonly MarkdownPart[]): string => {
    const counts = [...groupBy(byKind(cutParts).flat(), ({ kind }) => NOUN_BY_KIND[kind])].map(([noun, items]) => {
      const total = items.reduce((sum, { count }) => sum + count, 0);
      return counted(total, noun);
    });
    return `\n> Cut to fit ${maxBytes} bytes.${counts.length > 0 ? ` Not shown: ${counts.join(', ')}.` : ''} ${whereToLook}\n`;
  };
  const room = maxBytes - bytesOf(head + noteOn(parts) + foot);
  if (room < 0) {
    const fittingNote = [noteOn(parts), '\n> Cut to fit.\n'].find(note => bytesOf(head + note) <= maxBytes);
    return head + (fittingNote ?? '');
  }
  const keptTexts = chooseParts(parts, room);
  return (
    head + joinParts(parts, part => keptTexts.get(part)) + noteOn(parts.filter(part => !keptTexts.has(part))) + foot
  );
}

/** Once a part without `shorten` is cut, so is every later one: a minor item must not show if a worse one is cut. */
function chooseParts(parts: readonly MarkdownPart[], bytes: number): Map<MarkdownPart, string> {
  const keptTexts = new Map<MarkdownPart, string>();
  const openedSections = new Set<MarkdownSection>();
  let room = bytes;
  for (const kindParts of byKind(parts)) {
    // Parts that can be shortened share the room evenly. Small ones go first, and leave their spare room to the rest.
    const sharesRoom = kindParts.every(({ shorten }) => shorten);
    const queue = sharesRoom ? kindParts.toSorted((left, right) => left.text.length - right.text.length) : kindParts;
    for (const [position, part] of queue.entries()) {
      const sections = part.sections.filter(section => !openedSections.has(section));
      const sectionBytes = bytesOf(sections.map(({ opening, closing = '' }) => opening + closing).join(''));
      const share = (sharesRoom ? Math.floor(room / (queue.length - position)) : room) - sectionBytes;
      const text = bytesOf(part.text) <= share ? part.text : part.shorten?.(share);
      if (text === undefined && !sharesRoom) return keptTexts;
      if (text === undefined) continue;
      room -= sectionBytes + bytesOf(text);
      keptTexts.set(part, text);
      for (const section of sections) openedSections.add(section);
    }
  }
  return keptTexts;
}

function joinParts(parts: readonly MarkdownPart[], textOf: (part: MarkdownPart) => string | undefined): string {
  let document = '';
  let openSections: readonly MarkdownSection[] = [];
  const enter = (sections: readonly MarkdownSection[]): void => {
    for (const section of openSections.toReversed()) if (!sections.includes(section)) document += section.closing ?? '';
    for (const section of sections) if (!openSections.includes(section)) document += section.opening;
    openSections = sections;
  };
  for (const part of parts) {
    const text = textOf(part);
    if (text === undefined) continue;
    enter(part.sections);
    document += text;
  }
  enter([]);
  return document;
}

function byKind(parts: readonly MarkdownPart[]): MarkdownPart[][] {
  return Object.keys(NOUN_BY_KIND).map(kind => parts.filter(part => part.kind === kind));
}

function bytesOf(text: string): number {
  return Buffer.byteLength(text);
}
