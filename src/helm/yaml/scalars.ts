export type Scalar = null | boolean | number | string;

const WORDS = new Map<string, Scalar>([
  ...inEachCase(true, 'y', 'yes', 'on', 'true'),
  ...inEachCase(false, 'n', 'no', 'off', 'false'),
  ...inEachCase(null, '', '~', 'null'),
  ...['.inf', '.Inf', '.INF'].flatMap((text): [string, Scalar][] => [
    [text, Infinity],
    [`+${text}`, Infinity],
    [`-${text}`, -Infinity],
  ]),
  ...['.nan', '.NaN', '.NAN'].map((text): [string, Scalar] => [text, NaN]),
]);

const LONGEST_WORD = 'false'.length;
const MAY_BE_NUMBER = /^(?:[-+\d]|\.\d)[-+.\da-fox_]*$/i;
const INTEGER = /^([-+]?)(0x[\da-f]+|0o?[0-7]+|0b[01]+|[1-9]\d*|0)$/i;
const FLOAT = /^[-+]?(?:\.\d+|\d+(?:\.\d*)?)(?:e[-+]?\d+)?$/i;

function inEachCase(value: Scalar, ...words: string[]): [string, Scalar][] {
  return words
    .flatMap(text => [text, text.toUpperCase(), text.charAt(0).toUpperCase() + text.slice(1)])
    .map(text => [text, value]);
}

/** Reads an unquoted scalar as Helm does: with YAML 1.1's booleans and Go's integers, but no dates or base 60. */
export function plainValue(text: string): Scalar {
  const word = text.length <= LONGEST_WORD ? WORDS.get(text) : undefined;
  if (word !== undefined) return word;
  if (!MAY_BE_NUMBER.test(text)) return text;
  const digits = text.replaceAll('_', '');
  const number = integerOf(digits) ?? (FLOAT.test(digits) ? Number(digits) : NaN);
  return Number.isFinite(number) ? number || 0 : text;
}

/** A map key as Helm spells it in JSON. `written` is a number's text in the YAML. `undefined` if Helm refuses it. */
export function keyText(key: Scalar, written: string): string | undefined {
  if (typeof key !== 'number') return key === null ? undefined : String(key);
  const digits = written.replaceAll('_', '');
  if (integerOf(digits) === undefined) return floatKey(key);
  return /^[1-9]\d*$/.test(digits) ? digits : String(key);
}

function integerOf(digits: string): number | undefined {
  const [, sign, magnitude] = INTEGER.exec(digits) ?? [];
  if (magnitude === undefined) return undefined;
  const value = Number(magnitude.replace(/^0(?=\d)/, '0o'));
  if (value >= 2 ** 64) return undefined;
  return sign === '-' ? -value : value;
}

/** Prints a key as Go's shortest `%g` prints a 32-bit float. */
function floatKey(key: number): string {
  const float32 = Math.fround(key);
  if (!Number.isFinite(float32)) return Number.isNaN(float32) ? '.nan' : `${float32 < 0 ? '-' : ''}.inf`;
  let precision = 1;
  while (Math.fround(Number(float32.toPrecision(precision))) !== float32) precision++;
  return printedByGo(Number(float32.toPrecision(precision)));
}

/** Prints a number as Go's `%v` prints a float64. */
export function printedByGo(value: number): string {
  const size = Math.abs(value);
  return size === 0 || (size >= 1e-4 && size < 1e6)
    ? String(value)
    : value.toExponential().replace(/(?<=e[-+])(?=\d$)/, '0');
}
