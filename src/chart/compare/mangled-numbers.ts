import { leavesOf, type JsonObject } from '../../base/json';
import { type FloatValue } from '../../helm/values/floats';
import { fieldKey, isSecret, type Field, type KubeObject } from '../../kube/objects';
import { withLeaves } from '../../helm/values/tree';
import { printedByGo } from '../../helm/yaml/scalars';

/** A number from the values that a rendered string spells differently than it was written. Nothing here is masked. */
export interface MangledNumber {
  readonly number: FloatValue;
  readonly text: string;
  readonly field: Field;
}

type RenderValues = (values: JsonObject) => Promise<readonly KubeObject[] | undefined>;

/** The maps of quantities. The API server parses those, so their spelling does not matter. */
const QUANTITY_MAPS = new Set<unknown>(['limits', 'requests', 'hard', 'capacity']);
/** A match of this many characters is unlikely to be a coincidence. */
const DISTINCTIVE_LENGTH = 7;
/** `markerFor` has three digits for the index, from 100 to 999. */
const MAX_MARKERS = 900;

/** Searches the objects' text. A short match, such as `8` for `8.0`, may have come from elsewhere. */
export function findMangledNumbers(numbers: readonly FloatValue[], objects: readonly KubeObject[]): MangledNumber[] {
  const strings = numbers.length > 0 ? stringsIn(objects) : [];
  const allText = strings.map(({ text }) => text).join('\n');
  return numbers.flatMap(number =>
    // printf writes `%!d(float64=5)` when it is given a float for an integer or a string.
    [`(float64=${printedByGo(number.value)})`, ...number.misprints]
      .filter(text => allText.includes(text))
      .flatMap(text =>
        strings
          .filter(string => holdsMisprint(string.text, text, number))
          .map(({ field }) => ({ number, text, field })),
      ),
  );
}

export function isDistinctive({ text }: MangledNumber): boolean {
  return text.length >= DISTINCTIVE_LENGTH || text.includes('e');
}

/** Whether another number of the values would be printed as the same text. */
export function sharesTextWithAnotherNumber(
  { number, text }: MangledNumber,
  candidates: readonly MangledNumber[],
): boolean {
  return candidates.some(other => other.text === text && other.number !== number);
}

/**
 * Keeps the candidates that really come from their number. A short match is confirmed by rendering again with a
 * distinctive number, its marker, in place of the original.
 */
export async function confirmMangledNumbers(
  candidates: readonly MangledNumber[],
  values: JsonObject,
  render: RenderValues,
): Promise<MangledNumber[]> {
  const toConfirm = [...new Set(candidates.filter(candidate => !isDistinctive(candidate)).map(({ number }) => number))];
  // A marker is close to its number, so that a template that counts or compares with it behaves much the same.
  const markers = new Map(
    toConfirm.slice(0, MAX_MARKERS).map((number, index) => [number, markerFor(number.value, index)]),
  );
  const texts = await textsWithMarkers(markers, values, render);
  const confirmed = candidates.filter(candidate => {
    const marker = markers.get(candidate.number);
    return marker === undefined
      ? isDistinctive(candidate)
      : texts.get(fieldKey(candidate.field))?.includes(String(marker));
  });
  const ambiguous = confirmed.filter(one => !markers.has(one.number) && sharesTextWithAnotherNumber(one, confirmed));
  const ruledOut = await matchesOfOtherNumbers(ambiguous, values, render);
  return confirmed.filter(candidate => !ruledOut.has(candidate));
}

/** Renders with equal numbers made unequal, and gives the candidates whose field does not follow their number. */
async function matchesOfOtherNumbers(
  ambiguous: readonly MangledNumber[],
  values: JsonObject,
  render: RenderValues,
): Promise<Set<MangledNumber>> {
  const testable = ambiguous.filter(
    ({ number: { value }, text }) => Number.isSafeInteger(value) && text.includes(printedByGo(value)),
  );
  // These markers are whole, since a chart's schema may ask for an integer.
  const numbers = [...new Set(testable.map(({ number }) => number))];
  const markers = new Map(numbers.map((number, index) => [number, number.value + index + 1]));
  const texts = await textsWithMarkers(markers, values, render);
  return new Set(
    testable.filter(({ number, text, field }) => {
      const expected = text.replace(printedByGo(number.value), printedByGo(markers.get(number) ?? number.value));
      return texts.get(fieldKey(field))?.includes(expected) === false;
    }),
  );
}

/** The strings of a render with each number replaced by its marker, by `fieldKey`. Empty if the render fails. */
async function textsWithMarkers(
  markers: ReadonlyMap<FloatValue, number>,
  values: JsonObject,
  render: RenderValues,
): Promise<Map<string, string>> {
  if (markers.size === 0) return new Map();
  const markerByPath = new Map([...markers].map(([{ path }, marker]) => [JSON.stringify(path), marker]));
  const objects = await render(withLeaves(values, (value, path) => markerByPath.get(JSON.stringify(path)) ?? value));
  return new Map(stringsIn(objects ?? []).map(({ field, text }) => [fieldKey(field), text]));
}

/** The whole part of the value with a fraction that is unlikely to occur by chance: 8.71003 for 8 and index 0. */
function markerFor(value: number, index: number): number {
  return Number(`${String(Math.trunc(value))}.7${String(index + 100)}3`);
}

function stringsIn(objects: readonly KubeObject[]): { field: Field; text: string }[] {
  return objects
    .filter(({ kind }) => kind !== 'CustomResourceDefinition')
    .flatMap(object =>
      leavesOf(object.body).flatMap(([path, value]) => {
        if (typeof value !== 'string' || QUANTITY_MAPS.has(path.at(-2))) return [];
        const text = isSecret(object) && path[0] === 'data' ? Buffer.from(value, 'base64').toString() : value;
        return { field: { object, path }, text };
      }),
    );
}

function holdsMisprint(string: string, text: string, { value, written }: FloatValue): boolean {
  if (text.startsWith('(')) return string.includes(text);
  const matches = [...string.matchAll(new RegExp(`(?<![\\d.])${text.replace(/[.+]/g, '\\$&')}(?!\\.?\\d)`, 'g'))];
  // In a YAML or JSON document inside a string, `0.5` for `0.50` is still a number, and the same one.
  const isSameNumber = !text.includes('e') && Number.isSafeInteger(Math.trunc(value)) && Number(written) === value;
  const isInDocument = ({ index }: RegExpExecArray): boolean =>
    /(?:: |":|^\s*- )$/.test(string.slice(string.lastIndexOf('\n', index) + 1, index)) &&
    /^(?:$|[\n,}])/.test(string.charAt(index + text.length));
  return matches.some(match => !(isSameNumber && isInDocument(match)));
}
