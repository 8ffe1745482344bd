import { createSearch, type Match, type Needle, type Search } from './search';

interface Escaping {
  readonly pattern: RegExp;
  readonly decode: (escape: string) => string;
  /** Escapings that may have been applied before this one, as with JSON inside a JSON string. */
  readonly inner?: readonly Escaping[];
}

const CONTROL_CHARACTERS: Readonly<Record<string, string>> = { n: '\n', r: '\r', t: '\t', b: '\b', f: '\f' };

/** The backslash escapes of JSON, Go, HCL and Markdown. */
const BACKSLASHES: Escaping = {
  pattern: /\\(?:u[\da-f]{4}|[^])/gi,
  decode: escape =>
    escape.length > 2
      ? String.fromCharCode(parseInt(escape.slice(2), 16))
      : (CONTROL_CHARACTERS[escape.charAt(1)] ?? escape.charAt(1)),
};
/** An escaping that adds one leading character: `''` in YAML, `$${` and `%%{` in HCL, and `\,` in Helm's `--set`. */
const prefixEscaping = (pattern: RegExp): Escaping => ({ pattern, decode: escape => escape.slice(1) });
const TEMPLATE_ESCAPES = prefixEscaping(/\$\$\{|%%\{/g);
const URL_ESCAPES: Escaping = {
  pattern: /%[0-7][\da-f]|%[c-f][\da-f](?:%[89ab][\da-f])+|\+(?=\S)/gi,
  decode: escape => (escape === '+' ? ' ' : Buffer.from(escape.replaceAll('%', ''), 'hex').toString()),
};
const ESCAPINGS = [
  { ...BACKSLASHES, inner: [BACKSLASHES, TEMPLATE_ESCAPES] },
  TEMPLATE_ESCAPES,
  prefixEscaping(/''/g),
  prefixEscaping(/\\,/g),
  URL_ESCAPES,
];
const MAY_HOLD_ESCAPE = /[\\%+]|''|\$\$/;

const BASE64_RUN = /[\w+/-]{8,}=*/g;

/**
 * Finds needles raw, in base64 at any alignment, and escaped for JSON, HCL, YAML, a URL or `--set`. It decodes the text
 * and does not encode the needles, because a state may hold far more secrets than a report has lines.
 */
export function createDecodingSearch<Value>(needles: readonly Needle<Value>[]): Search<Value> {
  if (needles.length === 0) return () => [];
  const search = createSearch(needles);
  return text => {
    const matches = searchUnescaped(text, search, MAY_HOLD_ESCAPE.test(text) ? ESCAPINGS : []);
    const base64Matches = searchBase64([...new Set(text.match(BASE64_RUN))], search);
    if (base64Matches.length === 0) return matches;
    // The characters next to an encoded secret hold bits of it, so the match is the whole run.
    const valuesByRun = new Map(base64Matches);
    for (const { 0: run, index } of text.matchAll(BASE64_RUN)) {
      // The letter of an escape such as `\n` does not belong to the base64 text after it.
      const start = text[index - 1] === '\\' ? index + 1 : index;
      for (const value of valuesByRun.get(run) ?? []) matches.push({ start, end: index + run.length, value });
    }
    return matches;
  };
}

/** Nearly every long word could be base64, so all runs are decoded together. A match is then located by bisection. */
function searchBase64<Value>(runs: readonly string[], search: Search<Value>): [run: string, found: Value[]][] {
  const [first] = runs;
  if (first === undefined) return [];
  const joinedRuns = runs.join('').replaceAll('=', '');
  const found = [0, 1, 2, 3].flatMap(skip => search(Buffer.from(joinedRuns.slice(skip), 'base64').toString()));
  if (found.length === 0) return [];
  if (runs.length === 1) return [[first, found.map(({ value }) => value)]];
  const middle = runs.length >> 1;
  return [...searchBase64(runs.slice(0, middle), search), ...searchBase64(runs.slice(middle), search)];
}

/** A `createDecodingSearch` for callers that need not know which of the texts was found. */
export function searchForAny(texts: readonly string[]): Search<true> {
  return createDecodingSearch(texts.map(text => ({ text, value: true })));
}

function searchUnescaped<Value>(text: string, search: Search<Value>, escapings: readonly Escaping[]): Match<Value>[] {
  const matches = search(text);
  for (const escaping of escapings) {
    const decoded = text.replace(escaping.pattern, escaping.decode);
    const found = decoded === text ? [] : searchUnescaped(decoded, search, escaping.inner ?? []);
    if (found.length === 0) continue;
    const offsets = offsetsBeforeDecoding(text, escaping, decoded.length);
    for (const { start, end, value } of found) {
      matches.push({ start: offsets[start] ?? 0, end: offsets[end] ?? text.length, value });
    }
  }
  return matches;
}

/** Maps each offset in the decoded text to its offset in the escaped text. */
function offsetsBeforeDecoding(text: string, { pattern, decode }: Escaping, decodedLength: number): Int32Array {
  const offsets = new Int32Array(decodedLength + 1);
  let [escapedOffset, decodedOffset] = [0, 0];
  for (const { 0: escape, index } of text.matchAll(pattern)) {
    while (escapedOffset < index) offsets[decodedOffset++] = escapedOffset++;
    offsets.fill(escapedOffset, decodedOffset, (decodedOffset += decode(escape).length));
    escapedOffset += escape.length;
  }
  while (decodedOffset <= decodedLength) offsets[decodedOffset++] = escapedOffset++;
  return offsets;
}
