import { parseJson, stringOf } from '../../base/json';
import { looksLikeCredential } from '../../disclosure/credentials';
import { isCommonName } from '../../disclosure/secrets/common-words';
import { isPlainSetting, readsAsName } from '../../disclosure/secrets/ordinary';
import type { Span } from '../../disclosure/secrets/search';
import type { KnownText } from './known-text';

/** The text between two quotes, with what stands before and after them. */
export interface Quotation {
  readonly text: string;
  readonly before: string;
  readonly after: string;
}

const CONTEXT_LENGTH = 80;
/** The start of a string or an object. It skips an apostrophe, and the quote around JSON that is not escaped. */
const QUOTE_OR_OBJECT_START = /"(?![{[]+")|(?<![\w'])'(?=\S)|`|\{(?!\})|\bmap\[(?!string\]|\])/g;
const CLOSING_QUOTE: Readonly<Record<string, RegExp>> = {
  '"': /\\[^]|"(?!\w)/g,
  "'": /'(?![\w'])/g,
  '`': /`(?!\w)/g,
};
const ESCAPE_QUOTE_OR_BRACKET = /\\[^]|["{}[\]]/g;

const NAME = /^[\w.:/*@~^<>=-]{0,253}$/;
/** What the engine, Helm and the API server write before or after the name of a thing. */
const BEFORE_NAME =
  /(?:\b(?:patch|kind|version|namespace|name|named|resource|group|user|executing|template|provider|argument|attribute|variable|type|mean|chart|release|repo|module|call|function|file|exists at|binding|webhook|request|propert(?:y|ies)|field|block|other than|supported values):?|\b[A-Z][A-Za-z]+(?:\.[\w.-]+)?|resource "[\w-]+"|\bat) $/;
const AFTER_NAME = /^ (?:is invalid|is forbidden|not found|already exists|is required|parameter|has not been declared)/;
const BEFORE_VALUE = /(?:(?<!supported )\b[Vv]alue:?|StringVal\(|!!\w+|[.[]\S+ is|\bparsing|\bgot) ?$/;
const VERSION_CONSTRAINTS = /^(?:(?:[<>!~]?=?|~>) ?v?\d+(?:\.\d+){0,2}(?:, |$))+$/;
const NEXT_IN_LIST = /^['"`](?:,| and| or|, and|, or) ['"`]$/;
/** The key of a label or an annotation, an API version, or a JSON pointer. */
const QUALIFIED_NAME = /^[a-z\d-]+(?:\.[a-z\d-]+)+\/[\w.-]+$|^\/[\w./-]*$/;

/**
 * Finds the objects in a message, written as JSON or as Go prints them, and the quoted strings that fail `mayShow`. An
 * object or a string that never closes takes the rest of the message.
 */
export function quotedSpans(message: string, mayShow: (quotation: Quotation) => boolean): Span[] {
  const spans: Span[] = [];
  let previous = { end: -1, before: '' };
  QUOTE_OR_OBJECT_START.lastIndex = 0;
  for (let match; (match = QUOTE_OR_OBJECT_START.exec(message));) {
    const [start, closingQuote] = [QUOTE_OR_OBJECT_START.lastIndex, CLOSING_QUOTE[match[0]]];
    const end = closingQuote ? endOfString(message, start, closingQuote) : endOfObject(message, start);
    const continuesList = previous.end >= 0 && NEXT_IN_LIST.test(message.slice(previous.end, start));
    // In `kind "a", "b" or "c"`, every item takes the words that stand before the first.
    const before = continuesList
      ? previous.before
      : message.slice(Math.max(0, match.index - CONTEXT_LENGTH), match.index);
    const quotation = { text: message.slice(start, end), before, after: message.slice(end + 1, end + CONTEXT_LENGTH) };
    if (!closingQuote || !mayShow(quotation)) spans.push({ start, end });
    previous = { end, before };
    // A quote right after an object closes the string around that object, so it is skipped.
    QUOTE_OR_OBJECT_START.lastIndex = end + (!closingQuote && message[end + 1] === '"' ? 2 : 1);
  }
  return spans;
}

function endOfString(message: string, start: number, closingQuote: RegExp): number {
  closingQuote.lastIndex = start;
  for (let match; (match = closingQuote.exec(message));) if (match[0].length === 1) return match.index;
  return message.length;
}

function endOfObject(message: string, start: number): number {
  let [depth, inString, hasStrings] = [1, false, false];
  ESCAPE_QUOTE_OR_BRACKET.lastIndex = start;
  for (let match; (match = ESCAPE_QUOTE_OR_BRACKET.exec(message));) {
    if (match[0] === '"') [inString, hasStrings] = [!inString, true];
    else if (!inString && match[0].length === 1) depth += '{['.includes(match[0]) ? 1 : -1;
    if (depth > 0) continue;
    // Go's %v writes strings without quotes, and they may hold brackets, so the object runs to the last bracket.
    return hasStrings ? match.index : Math.max(message.lastIndexOf('}'), message.lastIndexOf(']'));
  }
  return message.length;
}

/** In an error, any value may be write-only or made during the apply, so only names and known text are shown. */
export function isShownInError({ text, before, after }: Quotation, known: KnownText): boolean {
  if (text === '' || known.isOpen(text)) return true;
  if (known.isHidden(text)) return false;
  if (
    isPlainSetting(/^\d+$/.test(text) ? Number(text) : text) ||
    /^(?:string|integer|boolean|object|array)$/.test(text)
  ) {
    return true;
  }
  if (/\bconstraints? $/.test(before) && VERSION_CONSTRAINTS.test(text)) return true;
  if (/^https?:\/\/\S*$/.test(text)) return !looksLikeCredential(text.replace(/^\w+:\/\/[^/]*|\?.*/g, ''), []);
  if (BEFORE_VALUE.test(before) || !NAME.test(text.replace(/^provider\[\\"(.*)\\"\](?:\.\w+)?$/, '$1'))) return false;
  if (text.length === 1 || isCommonName(text)) return true;
  const isName = QUALIFIED_NAME.test(text) || BEFORE_NAME.test(before) || AFTER_NAME.test(after);
  return isName && text.split(/[^A-Za-z\d]+/).every(word => /^(?:.{0,5}|[a-z]+)$/.test(word) || readsAsName(word));
}

/** A warning is mostly prose, so only quoted documents and the release's hidden values are masked. */
export function isShownInWarning({ text }: Quotation, known: KnownText): boolean {
  return !/^[{[]|\\n/.test(text) && !known.isHidden(stringOf(parseJson(`"${text}"`)) ?? text);
}
