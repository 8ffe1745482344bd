import { isObject, type Json } from '../../base/json';

/** Shorter text turns up by chance too often to be searched for. */
export const SHORTEST_SECRET = 6;

/** A number below this is taken for a setting, and any other may be a PIN. */
export const SMALLEST_SECRET_NUMBER = 1000;

const LONGEST_ORDINARY = 12;
const PLAIN_WORDS = /^[A-Za-z][a-z]*(?:[-_. ][a-z]+)*(?:-\d)?$/;
const VERSION = /^v?\d{1,3}(?:\.\d{1,3}){1,2}$/;
const COUNT = /^\d{1,7}$/;
const API_VERSION = /v\d(?:alpha|beta)\d/;
const LONGEST_WORD = 15;
const MAX_DIGITS_IN_A_NAME = 4;

/** Alternating letters and digits, a run of hexadecimal, or base64's padding. `v1beta1` and `log4j2` do not match. */
const TOKEN_LIKE = /[a-z]\d+[a-z]+\d+[a-z]|\d[a-z]+\d+[a-z]+\d|(?<![a-z\d])\d+[a-z]+\d|[\da-f]{8}|\w=+$/i;
const LONG_WORD = /[A-Za-z\d]{10,}/g;
/** Between capitals, a camel-case name has about four lowercase letters, and a random text has fewer than two. */
const MIN_LETTERS_BETWEEN_CAPITALS = 2.2;

/** Text such as `1`, `true`, `platform` or `us-east-1`, whose presence says nothing about where it came from. */
export function isOrdinary(text: string): boolean {
  if (text.length < SHORTEST_SECRET || !/[A-Za-z\d\xc0-\uffff]|(\S)(?!\1)\S/.test(text)) return true;
  return text.length <= LONGEST_ORDINARY && (PLAIN_WORDS.test(text) || VERSION.test(text) || COUNT.test(text));
}

/** Whether a value is a boolean, a small number or a version, none of which can be even a poor password. */
export function isPlainSetting(value: Json): boolean {
  if (typeof value === 'number') return Math.abs(value) < SMALLEST_SECRET_NUMBER;
  return typeof value === 'string' ? VERSION.test(value) : typeof value === 'boolean';
}

export function leafText(leaf: Json): string {
  return typeof leaf === 'object' ? JSON.stringify(leaf) : String(leaf);
}

/** The keys, strings and numbers of a tree, as text. */
export function keysAndScalars(tree: unknown, texts = new Set<string>()): Set<string> {
  if (typeof tree === 'string' || typeof tree === 'number') texts.add(String(tree));
  else if (Array.isArray(tree)) for (const item of tree) keysAndScalars(item, texts);
  else if (isObject(tree)) for (const key in tree) keysAndScalars(tree[key], texts.add(key));
  return texts;
}

/** Whether a text looks randomly generated, as `9f2c41d7` and `oUFGqFkaqSQW` do. */
export function looksGenerated(text: string): boolean {
  return TOKEN_LIKE.test(text) || (text.match(LONG_WORD) ?? []).some(hasRandomCase);
}

function hasRandomCase(word: string): boolean {
  const lowercaseRuns = word.match(/[a-z]+/g) ?? [];
  return (
    lowercaseRuns.length >= 3 && lowercaseRuns.join('').length < lowercaseRuns.length * MIN_LETTERS_BETWEEN_CAPITALS
  );
}

/** Splits a name of any style into lowercase words and numbers: `tokenTTL_2` gives `token`, `ttl` and `2`. */
export function wordsOfName(name: string): string[] {
  return (name.match(/[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[\xa0-\uffff]+/g) ?? []).map(word =>
    word.toLowerCase(),
  );
}

/** Whether a text is made of words, as `clientSecret`, `S3_BUCKET` and `tls.crt` are. */
export function readsAsName(text: string): boolean {
  const words = wordsOfName(text.replace(API_VERSION, 'v'));
  const letterCount = words.join('').length;
  return (
    !looksGenerated(text) &&
    words.every(word => word.length <= (/\d/.test(word) ? MAX_DIGITS_IN_A_NAME : LONGEST_WORD)) &&
    // Random text has many short words without separators. A name has few, or words of 4 letters on average.
    (words.length <= (text.match(/[^A-Za-z\d]+/g) ?? []).length + 3 || letterCount >= words.length * 4)
  );
}
