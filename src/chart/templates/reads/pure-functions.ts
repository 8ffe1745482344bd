// The template functions that build names and decide conditions. Each gives `undefined` for what it does not model.
import { isList, isObject, type Json } from '../../../base/json';
import { isTruthy } from './template-value';

type PureFunction = (args: readonly Json[]) => Json | undefined;

const MAX_TEXT_LENGTH = 10_000;

/** A value as Go prints it. `undefined` for large numbers and fractions, whose text depends on their Go type. */
export function outputText(value: Json | undefined): string | undefined {
  if (typeof value === 'string') return value.length > MAX_TEXT_LENGTH ? undefined : value;
  // From a million on, Go prints a float with an exponent.
  const isPlain = typeof value === 'boolean' || (Number.isInteger(value) && Math.abs(Number(value)) < 1e6);
  return isPlain ? JSON.stringify(value) : undefined;
}

const onStrings =
  (compute: (...args: string[]) => Json | undefined): PureFunction =>
  args =>
    args.length === compute.length && args.every(arg => typeof arg === 'string' && arg.length <= MAX_TEXT_LENGTH)
      ? compute(...(args as string[]))
      : undefined;

const onNumbers =
  (compare: (left: number, right: number) => boolean): PureFunction =>
  ([left, right]) =>
    typeof left === 'number' && typeof right === 'number' ? compare(left, right) : undefined;

const integer: PureFunction = ([value]) => (typeof value === 'number' ? Math.trunc(value) : undefined);
const isScalar = (value: Json): boolean => typeof value !== 'object' || value === null;

function equals([first, ...others]: readonly Json[]): boolean | undefined {
  return first !== undefined && isScalar(first) && others.every(isScalar) ? others.includes(first) : undefined;
}

function printf([format, ...args]: readonly Json[]): string | undefined {
  if (typeof format !== 'string') return undefined;
  const [head = '', ...parts] = format.split('%');
  const filledParts = parts.map((part, index) => {
    const fits = part.startsWith('v') || (part.startsWith('s') && typeof args[index] === 'string');
    const text = fits ? outputText(args[index]) : undefined;
    return text === undefined ? undefined : text + part.slice(1);
  });
  return filledParts.length === args.length && !filledParts.includes(undefined)
    ? head + filledParts.join('')
    : undefined;
}

/** Go's kind of a value. `undefined` for a number, whose kind depends on how it was given. */
function goKindOf(value: Json | undefined): string | undefined {
  if (value === null) return 'invalid';
  if (isList(value)) return 'slice';
  if (isObject(value)) return 'map';
  if (typeof value === 'boolean') return 'bool';
  return typeof value === 'string' ? 'string' : undefined;
}

/** The functions that test a value without reading what a map or a list contains. */
export const TESTING_FUNCTIONS = new Map<string, PureFunction>([
  ['not', ([value]) => (value === undefined ? undefined : !isTruthy(value))],
  ['empty', ([value]) => (value === undefined ? undefined : !isTruthy(value))],
  ['kindOf', ([value]) => goKindOf(value)],
  ['kindIs', ([kind, value]) => (goKindOf(value) === undefined ? undefined : goKindOf(value) === kind)],
  ['typeOf', ([value]) => (typeof value === 'string' ? 'string' : undefined)],
  ['typeIs', ([type, value]) => (type === 'string' ? typeof value === 'string' : undefined)],
  ['eq', equals],
  ['ne', args => (equals(args) === undefined ? undefined : !equals(args))],
]);

export const PURE_FUNCTIONS = new Map<string, PureFunction>([
  ['printf', printf],
  ['print', args => (args.every(arg => typeof arg === 'string') ? outputText(args.join('')) : undefined)],
  ['toString', ([value]) => outputText(value)],
  ['lower', onStrings(text => text.toLowerCase())],
  ['upper', onStrings(text => text.toUpperCase())],
  ['trim', onStrings(text => text.trim())],
  ['trimPrefix', onStrings((prefix, text) => (text.startsWith(prefix) ? text.slice(prefix.length) : text))],
  ['trimSuffix', onStrings((end, text) => (text.endsWith(end) ? text.slice(0, text.length - end.length) : text))],
  ['replace', onStrings((from, to, text) => (from === '' ? undefined : outputText(text.split(from).join(to))))],
  ['contains', onStrings((part, text) => text.includes(part))],
  ['hasPrefix', onStrings((prefix, text) => text.startsWith(prefix))],
  ['hasSuffix', onStrings((suffix, text) => text.endsWith(suffix))],
  ['splitList', onStrings((separator, text) => text.split(separator))],
  [
    'has',
    ([item, list]) =>
      item !== undefined && isList(list) && typeof item === 'string' ? list.includes(item) : undefined,
  ],
  ['int', integer],
  ['int64', integer],
  ['lt', onNumbers((left, right) => left < right)],
  ['le', onNumbers((left, right) => left <= right)],
  ['gt', onNumbers((left, right) => left > right)],
  ['ge', onNumbers((left, right) => left >= right)],
]);
