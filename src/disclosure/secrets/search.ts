import { cached, compareText, countLeading } from '../../base/collections';
import { SHORTEST_SECRET } from './ordinary';

/** Offsets into a text; `end` is exclusive. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

export interface Match<Value> extends Span {
  readonly value: Value;
}

export type Search<Value> = (text: string) => Match<Value>[];

/** A text to search for, and the value to report when it is found. */
export interface Needle<Value> {
  readonly text: string;
  readonly value: Value;
}

const HASH_BITS = 18;
const HASH_MASK = (1 << HASH_BITS) - 1;
// With this shift, the hash depends only on the last `SHORTEST_SECRET` characters.
const SHIFT = HASH_BITS / SHORTEST_SECRET;

/**
 * Finds any number of needles in one pass, and gives the longest match at each position, in order. If needles are
 * equal, the first wins. Needles are kept in a chained hash table by their first characters. A chain is sorted only
 * when a search first reaches it, so a needle that never turns up costs next to nothing.
 */
export function createSearch<Value>(needles: readonly Needle<Value>[]): Search<Value> {
  if (needles.length === 0) return () => [];
  // Both arrays hold a needle's index plus one, and 0 where a chain ends.
  const firstInChain = new Int32Array(HASH_MASK + 1);
  const nextInChain = new Int32Array(needles.length + 1);
  needles.forEach(({ text }, index) => {
    if (text.length < SHORTEST_SECRET) return;
    let hash = 0;
    for (let position = 0; position < SHORTEST_SECRET; position++) hash = rollHash(hash, text.charCodeAt(position));
    nextInChain[index + 1] = firstInChain[hash] ?? 0;
    firstInChain[hash] = index + 1;
  });
  const sortedChains = new Map<number, Needle<Value>[]>();
  const sortedChain = (hash: number): Needle<Value>[] =>
    cached(sortedChains, hash, () => {
      const chain: Needle<Value>[] = [];
      for (let link = firstInChain[hash]; link; link = nextInChain[link]) chain.push(...needles.slice(link - 1, link));
      return chain.sort((left, right) => compareText(left.text, right.text));
    });

  return text => {
    const matches: Match<Value>[] = [];
    for (let position = 0, hash = 0; position < text.length; position++) {
      hash = rollHash(hash, text.charCodeAt(position));
      if (firstInChain[hash] === 0 || position < SHORTEST_SECRET - 1) continue;
      const start = position + 1 - SHORTEST_SECRET;
      const needle = longestPrefix(sortedChain(hash), text.slice(start));
      if (needle) matches.push({ start, end: start + needle.text.length, value: needle.value });
    }
    return matches;
  };
}

function rollHash(hash: number, code: number): number {
  return ((hash << SHIFT) ^ code) & HASH_MASK;
}

/** The longest needle that a text starts with. A chain may hold thousands of manifests, so the search is binary. */
function longestPrefix<Value>(sorted: readonly Needle<Value>[], text: string): Needle<Value> | undefined {
  for (let rest = text; rest.length >= SHORTEST_SECRET;) {
    const nearest = sorted[countLeading(sorted, needle => needle.text <= rest) - 1];
    if (!nearest || rest.startsWith(nearest.text)) return nearest;
    // A needle that is a prefix of the text is also a prefix of the nearest needle.
    let sharedLength = 0;
    while (rest.charCodeAt(sharedLength) === nearest.text.charCodeAt(sharedLength)) sharedLength++;
    rest = rest.slice(0, sharedLength);
  }
  return undefined;
}

/**
 * Searches many short texts in one pass, and gives the matches by text. A text without a match is never searched again,
 * since releases repeat most of their keys and values.
 */
export function createBatchSearch<Value>(
  search: Search<Value>,
  shortest: number,
): (texts: Iterable<string>) => Map<string, Value[]> {
  const textsWithoutMatch = new Set<string>();
  return texts => {
    const pending: string[] = [];
    const starts: number[] = [];
    let offset = 0;
    for (const text of texts) {
      if (text.length < shortest || textsWithoutMatch.has(text)) continue;
      textsWithoutMatch.add(text);
      pending.push(text);
      starts.push(offset);
      offset += text.length + 1;
    }
    const found = new Map<string, Value[]>();
    for (const { start, value } of search(pending.join('\0'))) {
      const text = pending[countLeading(starts, other => other <= start) - 1] ?? '';
      textsWithoutMatch.delete(text);
      const values = cached(found, text, () => []);
      if (!values.includes(value)) values.push(value);
    }
    return found;
  };
}

/** The positions of a global pattern's matches that pass a test. */
export function spansOf(text: string, pattern: RegExp, test: (match: string) => boolean = () => true): Span[] {
  const spans: Span[] = [];
  pattern.lastIndex = 0;
  for (let match; (match = pattern.exec(text));) {
    if (match[0] === '') pattern.lastIndex++;
    else if (test(match[0])) spans.push({ start: match.index, end: pattern.lastIndex });
  }
  return spans;
}

/** Searches one span of a text, and gives the offsets in the whole text. */
export function spansWithin(text: string, { start, end }: Span, find: (part: string) => Span[]): Span[] {
  return find(text.slice(start, end)).map(span => ({ start: start + span.start, end: start + span.end }));
}

/** Replaces each span with the placeholder. Spans that overlap or touch share one placeholder. */
export function replaceSpans(text: string, spans: readonly Span[], placeholder: string): string {
  let result = '';
  let copiedUpTo = -1;
  for (const { start, end } of spans.toSorted((left, right) => left.start - right.start)) {
    if (start > copiedUpTo) result += text.slice(Math.max(copiedUpTo, 0), start) + placeholder;
    copiedUpTo = Math.max(copiedUpTo, end);
  }
  return result + text.slice(Math.max(copiedUpTo, 0));
}
