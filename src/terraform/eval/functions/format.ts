// Terraform's `format`, for the verbs that configurations use.
import { isList, isObject, type Json } from '../../../base/json';
import { FAILS, type Outcome } from '../value';
import { encodeJson, numberText } from './encoders';

/** Matches `%%`, or a verb with its optional flag, width, precision and argument number. */
const VERB = /%(?:%|([-0]?)([1-9]\d?)?(?:\.(\d))?(?:\[([1-9])\])?([sdvqtf]))/g;
const DEFAULT_PRECISION = 6;

export function format([pattern, ...values]: readonly Json[]): Outcome {
  if (typeof pattern !== 'string' || pattern.replace(VERB, '').includes('%')) return undefined;
  let [result, copiedTo, position, usedCount] = ['', 0, 0, 0];
  for (const { 0: whole, 1: flag, 2: width = 0, 3: precision, 4: number, 5: verb, index } of pattern.matchAll(VERB)) {
    if (verb) position = number ? Number(number) : position + 1;
    if (position > values.length) return FAILS;
    usedCount = Math.max(usedCount, position);
    const text = verb ? applyVerb(verb, values[position - 1] ?? null, precision) : '%';
    if (typeof text !== 'string') return text;
    // Unlike `padStart`, Terraform counts grapheme clusters, and puts zeros after a minus sign.
    if (width && (/[^ -~]/.test(text) || (flag === '0' && text.startsWith('-')))) return undefined;
    result += pattern.slice(copiedTo, index);
    result += flag === '-' ? text.padEnd(Number(width)) : text.padStart(Number(width), flag || ' ');
    copiedTo = index + whole.length;
  }
  return usedCount < values.length ? FAILS : result + pattern.slice(copiedTo);
}

function applyVerb(verb: string, json: Json, precision: string | undefined): Outcome {
  if (json === null || isList(json) || isObject(json)) return verb === 'v' ? encodeJson(json) : FAILS;
  const text = typeof json === 'number' ? numberText(json) : String(json);
  if (verb === 'f') {
    // Go and JavaScript round a half differently, so only a number that needs no rounding is written.
    const fixedText = /^-?\d{1,9}(?:\.\d+)?$/.test(text)
      ? Number(text).toFixed(Number(precision ?? DEFAULT_PRECISION))
      : undefined;
    return Number(fixedText) === Number(text) ? fixedText : undefined;
  }
  if (precision !== undefined) return undefined;
  if (verb === 'd' && /^-?\d{1,15}(?:\.\d+)?$/.test(text)) {
    return Number.isInteger(Number(text)) ? String(Number(text)) : FAILS;
  }
  // `%v` writes a large or a tiny number with an exponent of at least two digits, as in `2.16e+07`.
  if (verb === 'v' && typeof json === 'number' && json !== 0 && (Math.abs(json) >= 1e6 || Math.abs(json) < 1e-4)) {
    return json.toExponential().replace(/(?<=e.)\d$/, '0$&');
  }
  return verb === 'q' ? encodeJson(text) : text;
}
