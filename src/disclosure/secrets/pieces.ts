import { once } from '../../base/collections';
import { parseJson } from '../../base/json';
import type { Secret } from './collect';
import { createDecodingSearch } from './encodings';
import { isOrdinary } from './ordinary';
import { createBatchSearch, type Needle, type Search } from './search';

interface SecretIndex {
  /** Finds secrets and their pieces. */
  readonly search: Search<Secret>;
  readonly searchEach: (texts: Iterable<string>) => Map<string, Secret[]>;
  /** Finds multi-line secrets in a text whose lines were trimmed and joined by spaces. */
  readonly searchJoinedLines: Search<Secret>;
}

/** The origins of secrets that a person wrote, as opposed to a resource's attributes. */
const GIVEN_BY_USER = /(?:^|\.)(?:var\.[^.]+|set_sensitive|set_wo)$/;
/** The first and last line of a PEM block, and a YAML key without a value. */
const FRAMING_LINE = /^-----|^\S+:$/;
/** A longer text cannot be a name or ordinary text, so it is indexed without being tested for either. */
const LONGEST_NAME = 253;

/** In a resource's attribute, a line that is one token is taken for a secret from this length on. */
const SHORT_TOKEN_LENGTH = 16;
/** A full line of a PEM block is at least this long. */
const LONG_TOKEN_LENGTH = 48;
const SPACE_CODE = 32;
const TOKEN = /^[\w+/=]+$/;
/** A run of `LONG_TOKEN_LENGTH` characters, which may be escaped. */
const MAY_HOLD_LONG_TOKEN = /(?:^|[^\w+/=%\\-])[\w+/=%\\-]{48}/;

/**
 * Builds the searches for secrets and their pieces. A state may hold thousands of certificates, so their long lines are
 * indexed only once a searched text has a run of that length.
 */
export function indexSecrets(secrets: readonly Secret[], isPrintedAnyway: (secret: Secret) => boolean): SecretIndex {
  const needlesOf = (candidates: readonly Secret[]): Needle<Secret>[] =>
    candidates
      .filter(secret => secret.text.length > LONGEST_NAME || !(isOrdinary(secret.text) || isPrintedAnyway(secret)))
      .map(secret => ({ text: secret.text, value: secret }));
  const piecesCutBy = (cut: (secret: Secret) => string[]): Secret[] =>
    secrets.flatMap(secret => cut(secret).map(text => ({ text, origin: secret.origin, markedItself: false })));
  const lazySearch = (cut: (secret: Secret) => string[]): (() => Search<Secret>) =>
    once(() => createDecodingSearch(needlesOf(piecesCutBy(cut))));

  const markedFirst = [
    ...secrets.filter(secret => secret.markedItself),
    ...secrets.filter(secret => !secret.markedItself),
  ];
  const needles = needlesOf([...markedFirst, ...piecesCutBy(piecesOf)]);
  const shortest = needles.reduce((least, { text }) => Math.min(least, text.length), LONG_TOKEN_LENGTH);
  const searchMain = createDecodingSearch(needles);
  const longTokenSearch = lazySearch(({ text }) => tokenLines(text, LONG_TOKEN_LENGTH, Infinity));
  const joinedLinesSearch = lazySearch(({ text }) => (text.includes('\n') ? [linesOf(text).join(' ')] : []));
  const hasMultiLineSecret = secrets.some(({ text }) => text.includes('\n'));
  const search: Search<Secret> = text => {
    if (text.length < shortest) return [];
    return hasMultiLineSecret && MAY_HOLD_LONG_TOKEN.test(text)
      ? [...searchMain(text), ...longTokenSearch()(text)]
      : searchMain(text);
  };
  return {
    search,
    searchEach: createBatchSearch(search, shortest),
    searchJoinedLines: text => joinedLinesSearch()(text),
  };
}

/** The texts that a secret can become when it is trimmed, indented or split by Helm's `--set`. */
function piecesOf({ text, origin }: Secret): string[] {
  const trimmed = text.trim();
  const pieces = trimmed.length === text.length ? [] : [trimmed];
  if (trimmed.includes('\\')) pieces.push(trimmed.replace(/\\(.)/gs, '$1'));
  // The strings of a JSON text are collected as secrets of their own.
  if (/^[{[]/.test(trimmed) && parseJson(trimmed) !== undefined) return pieces;
  // A resource's attribute is often a whole manifest, of which only the lines of a key or a token are secret.
  if (!GIVEN_BY_USER.test(origin)) return pieces.concat(tokenLines(trimmed, SHORT_TOKEN_LENGTH, LONG_TOKEN_LENGTH));
  if (!trimmed.includes('\n')) return trimmed.includes(',') ? pieces.concat(trimmed.split(/[,={}]/)) : pieces;
  const lines = linesOf(trimmed);
  return [...pieces, lines.join(' '), ...lines.filter(line => !FRAMING_LINE.test(line))];
}

function linesOf(text: string): string[] {
  return text
    .split('\n')
    .map(line => line.trim())
    .filter(line => line !== '');
}

/**
 * The lines of a text that are a single token of a length in this range. The loop skips lines by their length: with
 * thousands of certificates, a regular expression takes several times as long.
 */
function tokenLines(text: string, shortest: number, tooLong: number): string[] {
  const lines: string[] = [];
  for (let start = 0, end = text.indexOf('\n'); end !== -1 && start < text.length; start = end + 1) {
    end = text.indexOf('\n', start);
    if (end === -1) end = text.length;
    const mayBePadded = text.charCodeAt(start) <= SPACE_CODE || text.charCodeAt(end - 1) <= SPACE_CODE;
    if (end - start < shortest || (end - start >= tooLong && !mayBePadded)) continue;
    const line = text.slice(start, end).trim();
    if (line.length >= shortest && line.length < tooLong && TOKEN.test(line)) lines.push(line);
  }
  return lines;
}
