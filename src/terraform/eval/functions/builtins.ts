// The functions that compute a result from known arguments. Each gives `undefined` where its result might differ from
// Terraform's.
import { builtin } from '../../../base/builtin';
import { compareText, uniqueBy } from '../../../base/collections';
import { childrenOf, isList, isObject, parseJson, sameValue, type Json } from '../../../base/json';
import { encodeJson, encodeYaml, equivalentYaml } from './encoders';
import { findAll, replaceMatches } from './regex';
import type { Computation, Operation } from '../value';

/** Matches a number whose integer part a double holds exactly. */
const NUMBER = /^-?\d{1,15}(?:\.\d+)?$/;
/** Terraform's `range` refuses to give more elements than this. */
const MAX_RANGE = 1024;
/** Terraform counts and capitalises other text by Unicode rules that JavaScript does not share. */
const PRINTABLE_ASCII = /^[ -~]*$/;

export function textOf(json: Json | undefined): string | undefined {
  return typeof json === 'string' || typeof json === 'number' || typeof json === 'boolean' ? String(json) : undefined;
}

function onText(compute: (...texts: string[]) => Json | undefined): Computation {
  return inputs => {
    const texts = inputs.map(textOf);
    return texts.length >= compute.length && texts.every(text => text !== undefined) ? compute(...texts) : undefined;
  };
}

function onList(compute: (items: readonly Json[], ...others: (Json | undefined)[]) => Json | undefined): Computation {
  return ([list, ...others]) => (isList(list) ? compute(list, ...others) : undefined);
}

const FORMAT_VERB = /%(?:%|(0?)([1-9]\d?)d|[sdvq])/g;

/** Supports only `%s`, `%v`, `%q` and `%d`. Only `%d` may have a width. */
function format(pattern: string, ...texts: string[]): string | undefined {
  const padsNegative = pattern.includes('%0') && texts.some(text => text.startsWith('-'));
  if (padsNegative || pattern.replace(FORMAT_VERB, '').includes('%')) return undefined;
  if ((pattern.match(FORMAT_VERB) ?? []).filter(verb => verb !== '%%').length !== texts.length) return undefined;
  return pattern.replace(FORMAT_VERB, (verb: string, zero?: string, width?: string) => {
    const given = verb === '%%' ? '%' : (texts.shift() ?? '');
    const text = verb.endsWith('d') && NUMBER.test(given) ? String(Number(given)) : given;
    return verb === '%q' ? encodeJson(text) : text.padStart(Number(width ?? 0), zero || ' ');
  });
}

/** Terraform changes one character at a time, and never turns one into two, as JavaScript does with `ß`. */
function changingCase(change: (character: string) => string): Computation {
  return onText(text => {
    const changed = Array.from(text, change).join('');
    return changed.length === text.length ? changed : undefined;
  });
}

/** Each result takes one element of every list, and repeats the other arguments. */
function formatList(inputs: readonly Json[]): Json | undefined {
  const results = (inputs.find(isList) ?? [null]).map((_, index) =>
    onText(format)(inputs.map(input => (isList(input) ? (input[index] ?? null) : input))),
  );
  return results.every(text => text !== undefined) ? results : undefined;
}

function substring(text: string, offset: string, length: string): string | undefined {
  if (!PRINTABLE_ASCII.test(text)) return undefined;
  const rest = text.slice(Number(offset));
  return Number(length) < 0 ? rest : rest.slice(0, Number(length));
}

function digest(algorithm: string, form: 'hex' | 'base64' = 'hex'): Computation {
  return onText(text => builtin('node:crypto').hash(algorithm, text, form));
}

function onNumbers(compute: (...numbers: number[]) => Json | undefined): Computation {
  return onText((...texts) => (texts.every(text => NUMBER.test(text)) ? compute(...texts.map(Number)) : undefined));
}

function range(...bounds: number[]): Json | undefined {
  const [start = 0, limit = 0, step = start <= limit ? 1 : -1] = bounds.length === 1 ? [0, ...bounds] : bounds;
  const length = Math.ceil((limit - start) / step);
  return length >= 0 && length <= MAX_RANGE && bounds.every(Number.isInteger)
    ? Array.from({ length }, (_, position) => start + position * step)
    : undefined;
}

function decodeBase64(text: string): string | undefined {
  const decoded = Buffer.from(text, 'base64').toString();
  return Buffer.from(decoded).toString('base64') === text ? decoded : undefined;
}

/** These copy their arguments' text into the result, so a placeholder in an argument shows where that piece ends up. */
const COPYING: Record<string, Computation> = {
  tostring: onText(text => text),
  lower: changingCase(character => character.toLowerCase()),
  upper: changingCase(character => character.toUpperCase()),
  trimspace: onText(text => text.trim()),
  chomp: onText(text => text.replace(/(?<![\r\n])[\r\n]+$/, '')),
  trimprefix: onText((text, prefix) => (text.startsWith(prefix) ? text.slice(prefix.length) : text)),
  trimsuffix: onText((text, suffix) => (text.endsWith(suffix) ? text.slice(0, text.length - suffix.length) : text)),
  replace: onText((text, search, replacement) => {
    if (/^\/.*\/$/s.test(search)) return replaceMatches(text, search.slice(1, -1), replacement);
    return search === '' ? undefined : text.split(search).join(replacement);
  }),
  indent: onText((width, text) =>
    /^\d{1,3}$/.test(width) ? text.replaceAll('\n', `\n${' '.repeat(Number(width))}`) : undefined,
  ),
  format: onText(format),
  formatlist: formatList,
  join: ([separator, ...lists]) =>
    onText((separatorText, ...texts) => texts.join(separatorText))([separator ?? null, ...lists.flat()]),
  jsondecode: onText(parseJson),
  reverse: onList(items => items.toReversed()),
  slice: onList((items, start, end) =>
    typeof start === 'number' && typeof end === 'number' && start >= 0 && start <= end && end <= items.length
      ? items.slice(start, end)
      : undefined,
  ),
  coalescelist: lists => (lists.every(isList) ? lists.find(list => list.length > 0) : undefined),
  zipmap: onList((keys, values) =>
    isList(values)
      ? onText((...names) => Object.fromEntries(names.map((name, index) => [name, values[index]])))(keys)
      : undefined,
  ),
};

/** These only inspect their arguments, so a secret among the arguments does not end up in the result. */
const INSPECTING: Record<string, Computation> = {
  startswith: onText((text, prefix) => text.startsWith(prefix)),
  endswith: onText((text, suffix) => text.endsWith(suffix)),
  strcontains: onText((text, part) => text.includes(part)),
  contains: onList((items, wanted) => items.some(item => sameValue(item, wanted))),
  index: onList((items, wanted) => [...items.keys()].find(position => sameValue(items[position], wanted))),
  alltrue: onList(items => items.every(booleanOf)),
  anytrue: onList(items => items.some(booleanOf)),
  can: () => true,
  issensitive: () => undefined,
  length: ([json]) => {
    if (typeof json === 'string') return PRINTABLE_ASCII.test(json) ? json.length : undefined;
    return isList(json) || isObject(json) ? childrenOf(json).length : undefined;
  },
};

/** These would destroy a placeholder, so the whole result is taken to be made from all of the arguments. */
const TRANSFORMING: Record<string, Computation> = {
  split: onText((separator, text) => (separator === '' ? undefined : text.split(separator))),
  compact: onList(items => items.filter(item => item !== null && item !== '')),
  distinct: onList(items => uniqueBy(items, encodeJson)),
  substr: onText(substring),
  title: onText(text =>
    PRINTABLE_ASCII.test(text) ? text.replace(/\b[a-z]/g, first => first.toUpperCase()) : undefined,
  ),
  regex: onText((pattern, text) => findAll(pattern, text)?.[0]),
  regexall: onText(findAll),
  base64encode: onText(text => Buffer.from(text).toString('base64')),
  base64decode: onText(decodeBase64),
  urlencode: onText(text =>
    new URLSearchParams([['', text]]).toString().slice(1).replaceAll('*', '%2A').replaceAll('%7E', '~'),
  ),
  md5: digest('md5'),
  sha1: digest('sha1'),
  sha256: digest('sha256'),
  sha512: digest('sha512'),
  base64sha256: digest('sha256', 'base64'),
  trim: onText((text, cutset) => {
    const characters = Array.from(text);
    const isKept = (character: string): boolean => !cutset.includes(character);
    return characters.slice(characters.findIndex(isKept), characters.findLastIndex(isKept) + 1).join('');
  }),
  basename: onText(path => (/^[^\\]*[^\\/]$/.test(path) ? path.slice(path.lastIndexOf('/') + 1) : undefined)),
  sort: onList(items => onText((...texts) => texts.sort(compareText))(items)),
  tobool: ([json]) => booleanOf(json),
  tonumber: onNumbers(number => number),
  min: onNumbers(Math.min),
  max: onNumbers(Math.max),
  abs: onNumbers(Math.abs),
  ceil: onNumbers(Math.ceil),
  floor: onNumbers(Math.floor),
  range: onNumbers(range),
};

/** `exact` gives Terraform's own text, where it can. `equivalent` gives text that only has the same meaning. */
function encoding(exact: (json: Json) => string | undefined, equivalent = exact): Operation {
  return {
    compute: ([json = null]) => exact(json),
    withPlaceholders: ([json = null]) => equivalent(json),
    encodes: true,
  };
}

export const OPERATIONS: ReadonlyMap<string, Operation> = new Map<string, Operation>([
  ...Object.entries(COPYING).map(([name, compute]) => [name, { compute, withPlaceholders: compute }] as const),
  ...Object.entries(INSPECTING).map(([name, compute]) => [name, { compute, onlyInspects: true }] as const),
  ...Object.entries(TRANSFORMING).map(([name, compute]) => [name, { compute }] as const),
  ['jsonencode', encoding(encodeJson)],
  ['yamlencode', encoding(encodeYaml, equivalentYaml)],
  // The home folder of the machine that made the plan is not known.
  [
    'pathexpand',
    { compute: onText(path => (path.startsWith('~') ? undefined : path)), withPlaceholders: onText(path => path) },
  ],
]);

/** Terraform converts text to the number or boolean that an operator or a condition needs. */
export function booleanOf(json: Json | undefined): boolean | undefined {
  const text = textOf(json);
  return text === 'true' || text === 'false' ? text === 'true' : undefined;
}
