// The functions that compute a result from known arguments. Each gives `undefined` where its result might differ from
// Terraform's, and `FAILS` where Terraform is sure to refuse the arguments.
import { posix } from 'node:path';
import { builtin } from '../../../base/builtin';
import { compareText } from '../../../base/collections';
import { childrenOf, isList, isObject, parseJson, sameValue, type Json } from '../../../base/json';
import { encodeJson, encodeYaml, equivalentYaml, numberText } from './encoders';
import { format } from './format';
import { hostAddress, subnet } from './networks';
import { findAll, replaceMatches } from './regex';
import { FAILS, type Computation, type Operation, type Outcome } from '../value';

/** Matches a number whose integer part a double holds exactly. */
const NUMBER = /^-?\d{1,15}(?:\.\d+)?$/;
/** Terraform's `range` refuses to give more elements than this. */
const MAX_RANGE = 1024;
/** Terraform counts and capitalises non-ASCII text by Unicode rules that JavaScript does not share. */
const PRINTABLE_ASCII = /^[ -~]*$/;

export function textOf(json: Json | undefined): string | undefined {
  if (typeof json === 'number') return numberText(json);
  return typeof json === 'string' || typeof json === 'boolean' ? String(json) : undefined;
}

/** Makes a computation that converts its inputs to text, and fails if one is missing or cannot be converted. */
function onText(compute: (...texts: string[]) => Outcome): Computation {
  return inputs => {
    const texts = inputs.map(textOf);
    return texts.length >= compute.length && texts.every(text => text !== undefined) ? compute(...texts) : FAILS;
  };
}

function onList(compute: (items: readonly Json[], ...others: (Json | undefined)[]) => Outcome): Computation {
  return ([list, ...others]) => (isList(list) ? compute(list, ...others) : FAILS);
}

/** For `tostring` and `tonumber`, which leave null as it is. */
function conversion(compute: (text: string) => Outcome): Computation {
  return inputs => (inputs[0] === null ? null : onText(compute)(inputs));
}

/** Terraform changes one character at a time, and never turns one into two, as JavaScript does with `ß`. */
function changingCase(change: (character: string) => string): Computation {
  return onText(text => {
    const changedText = Array.from(text, change).join('');
    return changedText.length === text.length ? changedText : undefined;
  });
}

/** Each result takes one element of every list, and repeats the other arguments. */
function formatList(inputs: readonly Json[]): Outcome {
  if (new Set(inputs.filter(isList).map(list => list.length)).size > 1) return FAILS;
  const results = (inputs.find(isList) ?? [null]).map((_, index) =>
    format(inputs.map(input => (isList(input) ? (input[index] ?? null) : input))),
  );
  return results.every(text => typeof text === 'string') ? results : undefined;
}

function substring(text: string, offset: string, length: string): string | undefined {
  if (!PRINTABLE_ASCII.test(text)) return undefined;
  const rest = text.slice(Number(offset));
  return Number(length) < 0 ? rest : rest.slice(0, Number(length));
}

/** The name, algorithm and encoding of each digest. Each also has a function for files, such as `filesha256`. */
export const DIGESTS = [
  ...['md5', 'sha1', 'sha256', 'sha512'].map(algorithm => [algorithm, algorithm, 'hex'] as const),
  ...['sha256', 'sha512'].map(algorithm => [`base64${algorithm}`, algorithm, 'base64'] as const),
];

/** The namespaces that `uuidv5` knows by name differ only in one digit. */
const UUID_NAMESPACES = new Map(Object.entries({ dns: 0, url: 1, oid: 2, x500: 4 }));

function uuidv5(namespace: string, name: string): string | undefined {
  const digit = UUID_NAMESPACES.get(namespace);
  const hex = (digit === undefined ? namespace : `6ba7b81${digit}-9dad-11d1-80b4-00c04fd430c8`).replaceAll('-', '');
  if (!/^[\da-f]{32}$/i.test(hex)) return undefined;
  const digest = builtin('node:crypto').createHash('sha1').update(hex, 'hex').update(name).digest('hex');
  const variant = (8 + (parseInt(digest.charAt(16), 16) % 4)).toString(16);
  return digest.replace(/(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, `$1-$2-5$3-${variant}$4-$5`);
}

function onNumbers(compute: (...numbers: number[]) => Outcome): Computation {
  return onText((...texts) => (texts.every(text => NUMBER.test(text)) ? compute(...texts.map(Number)) : undefined));
}

function exactInteger(number: number): number | undefined {
  return Number.isSafeInteger(number) ? number : undefined;
}

function range(...bounds: number[]): Json | undefined {
  const [start = 0, limit = 0, step = start <= limit ? 1 : -1] = bounds.length === 1 ? [0, ...bounds] : bounds;
  const length = Math.ceil((limit - start) / step);
  return length >= 0 && length <= MAX_RANGE && bounds.every(Number.isInteger)
    ? Array.from({ length }, (_, position) => start + position * step)
    : undefined;
}

function decodeBase64(text: string): Outcome {
  if (/[^\w+/=\r\n]/.test(text)) return FAILS;
  const decoded = Buffer.from(text, 'base64').toString();
  return Buffer.from(decoded).toString('base64') === text ? decoded : undefined;
}

/** These copy their arguments' text into the result, so a placeholder in an argument shows where that piece ends up. */
const COPYING: Record<string, Computation> = {
  tostring: conversion(text => text),
  lower: changingCase(character => character.toLowerCase()),
  upper: changingCase(character => character.toUpperCase()),
  // Go and JavaScript disagree on whether these two characters are space.
  trimspace: onText(text => (/[\u0085\ufeff]/.test(text) ? undefined : text.trim())),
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
  format,
  formatlist: formatList,
  // An argument that is not a list is accepted, since it may be the placeholder of an unknown list.
  join: ([separator, ...lists]) =>
    onText((separatorText, ...texts) => texts.join(separatorText))([separator ?? null, ...lists.flat()]),
  jsondecode: onText(text => {
    const json = parseJson(text);
    return json === undefined ? FAILS : json;
  }),
  zipmap: onList((keys, values) =>
    isList(values) && values.length === keys.length
      ? onText((...names) => Object.fromEntries(names.map((name, index) => [name, values[index]])))(keys)
      : FAILS,
  ),
};

/** These only inspect their arguments, so a secret among the arguments does not end up in the result. */
const INSPECTING: Record<string, Computation> = {
  startswith: onText((text, prefix) => text.startsWith(prefix)),
  endswith: onText((text, suffix) => text.endsWith(suffix)),
  strcontains: onText((text, part) => text.includes(part)),
  contains: onList((items, wanted) => items.some(item => sameValue(item, wanted))),
  index: onList((items, wanted) => [...items.keys()].find(position => sameValue(items[position], wanted)) ?? FAILS),
  alltrue: onList(items => items.every(booleanOf)),
  anytrue: onList(items => items.some(booleanOf)),
  // Reached only if the argument did not fail.
  can: () => true,
  issensitive: () => undefined,
  timecmp: () => undefined,
  length: ([json]) => {
    if (typeof json === 'string') return PRINTABLE_ASCII.test(json) ? json.length : undefined;
    return isList(json) || isObject(json) ? childrenOf(json).length : undefined;
  },
};

/** These would destroy a placeholder, so the whole result is taken to be made from all of the arguments. */
const TRANSFORMING: Record<string, Computation> = {
  split: onText((separator, text) => (separator === '' ? undefined : text.split(separator))),
  substr: onText(substring),
  title: onText(text =>
    PRINTABLE_ASCII.test(text) ? text.replace(/\b[a-z]/g, first => first.toUpperCase()) : undefined,
  ),
  regex: onText((pattern, text) => {
    const matches = findAll(pattern, text);
    return matches && (matches[0] ?? FAILS);
  }),
  regexall: onText(findAll),
  base64encode: onText(text => Buffer.from(text).toString('base64')),
  base64decode: onText(decodeBase64),
  urlencode: onText(text =>
    new URLSearchParams([['', text]]).toString().slice(1).replaceAll('*', '%2A').replaceAll('%7E', '~'),
  ),
  ...Object.fromEntries(
    DIGESTS.map(([name, algorithm, digestEncoding]) => [
      name,
      onText(text => builtin('node:crypto').hash(algorithm, text, digestEncoding)),
    ]),
  ),
  uuidv5: onText(uuidv5),
  cidrhost: onText(hostAddress),
  cidrsubnet: onText(subnet),
  trim: onText((text, cutset) => {
    const characters = Array.from(text);
    const isKept = (character: string): boolean => !cutset.includes(character);
    return characters.slice(characters.findIndex(isKept), characters.findLastIndex(isKept) + 1).join('');
  }),
  basename: onText(path => (/^[^\\]*[^\\/]$/.test(path) ? path.slice(path.lastIndexOf('/') + 1) : undefined)),
  dirname: onText(path => (/\\|\/\/|\/$/.test(path) ? undefined : posix.normalize(posix.dirname(path)))),
  sort: onList(items => onText((...texts) => texts.sort(compareText))(items)),
  tobool: ([json]) => (json === null ? null : (booleanOf(json) ?? FAILS)),
  tonumber: conversion(text =>
    NUMBER.test(text) ? Number(text) : /^[-+]?(?:[\d._ep+-]+|inf)$/i.test(text) ? undefined : FAILS,
  ),
  sum: onList(
    onNumbers((...numbers) =>
      numbers.length > 0 ? exactInteger(numbers.reduce((sum, number) => sum + number)) : FAILS,
    ),
  ),
  pow: onNumbers((base, power) => exactInteger(base ** power)),
  min: onNumbers(Math.min),
  max: onNumbers(Math.max),
  abs: onNumbers(Math.abs),
  ceil: onNumbers(Math.ceil),
  floor: onNumbers(Math.floor),
  range: onNumbers(range),
};

/** `exactText` gives Terraform's own text, where it can. `equivalentText` gives text that only means the same. */
function encoder(exactText: (json: Json) => string | undefined, equivalentText = exactText): Operation {
  return {
    compute: ([json = null]) => exactText(json),
    withPlaceholders: ([json = null]) => equivalentText(json),
    encodes: true,
    givesNoList: true,
  };
}

/** `flatten` must not take an unknown result of these for one element. */
const MAY_GIVE_LIST = new Set(['formatlist', 'jsondecode', 'range', 'regex', 'regexall', 'sort', 'split']);
/** These may leave a secret out of their result, so the planned value decides whether it holds one. */
const CUTS_TEXT = new Set(['basename', 'dirname', 'regex', 'regexall', 'replace', 'split', 'substr', 'trim']);

function operationsOf(
  table: Record<string, Computation>,
  fieldsOf: (compute: Computation) => Operation,
): [string, Operation][] {
  return Object.entries(table).map(([name, compute]) => [
    name,
    { compute, givesNoList: !MAY_GIVE_LIST.has(name), cutsText: CUTS_TEXT.has(name), ...fieldsOf(compute) },
  ]);
}

export const OPERATIONS: ReadonlyMap<string, Operation> = new Map<string, Operation>([
  ...operationsOf(COPYING, compute => ({ withPlaceholders: compute })),
  ...operationsOf(INSPECTING, () => ({ onlyInspects: true })),
  ...operationsOf(TRANSFORMING, () => ({})),
  ['jsonencode', encoder(encodeJson)],
  ['yamlencode', encoder(encodeYaml, equivalentYaml)],
  // These are not evaluated, and leave some of their arguments out of the result.
  ['ephemeralasnull', { mayIgnoreInputs: true }],
  ['matchkeys', { mayIgnoreInputs: true }],
  // The home folder of the machine that made the plan is not known.
  [
    'pathexpand',
    { compute: onText(path => (path.startsWith('~') ? undefined : path)), withPlaceholders: onText(path => path) },
  ],
]);

/** Where a boolean is needed, Terraform also takes the strings `true`, `1`, `false` and `0`, but no number. */
export function booleanOf(json: Json | undefined): boolean | undefined {
  if (json === true || json === 'true' || json === '1') return true;
  return json === false || json === 'false' || json === '0' ? false : undefined;
}
