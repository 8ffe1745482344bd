import { leavesOf, type JsonObject, type Path } from '../../base/json';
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

/** Whether the text is long or has an exponent, and so is unlikely to occur by chance. */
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
 * Keeps the candidates that really come from their number. Where a text is short, or two numbers have it, another
 * render tells: it gets a marker in place of the number, and the field must then hold the marker.
 */
export async function confirmMangledNumbers(
  candidates: readonly MangledNumber[],
  values: JsonObject,
  render: RenderValues,
): Promise<readonly MangledNumber[]> {
  const toConfirm = candidates.filter(one => !isDistinctive(one) || sharesTextWithAnotherNumber(one, candidates));
  if (toConfirm.length === 0) return candidates;
  const numbers = [...new Set(toConfirm.map(({ number }) => number))];
  const markers = new Map(numbers.map(({ path, value }, index) => [JSON.stringify(path), markerFor(value, index)]));
  const markerAt = (path: Path): number | undefined => markers.get(JSON.stringify(path));
  const objects = await render(withLeaves(values, (value, path) => markerAt(path) ?? value));
  const markedTexts = new Map(stringsIn(objects ?? []).map(({ field, text }) => [fieldKey(field), text]));
  return candidates.filter(candidate => {
    const { number, text, field } = candidate;
    const [marker, markedText] = [markerAt(number.path), markedTexts.get(fieldKey(field))];
    if (marker === undefined || markedText === undefined) return isDistinctive(candidate);
    const print = text.includes(printedByGo(number.value)) ? printedByGo : String;
    return markedText.includes(text.replace(print(number.value), print(marker)));
  });
}

/**
 * A number that is unlikely to occur by chance, and so close to the value that a template which counts or compares
 * with it behaves much the same: 8.71003 for 8. A long one stays whole, since a schema or a template may want an integer.
 */
function markerFor(value: number, index: number): number {
  const wholePart = String(Math.trunc(value));
  return wholePart.length >= DISTINCTIVE_LENGTH ? value + index + 1 : Number(`${wholePart}.7${String(index + 100)}3`);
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
  if (text.startsWith('(float64=')) return string.includes(text);
  const matches = [...string.matchAll(new RegExp(`(?<![\\d.])${text.replace(/[.+]/g, '\\$&')}(?!\\.?\\d)`, 'g'))];
  // In a YAML or JSON document inside a string, `0.5` for `0.50` is still a number, and the same one.
  const isSameNumber = !text.includes('e') && Number.isSafeInteger(Math.trunc(value)) && Number(written) === value;
  const isInDocument = ({ index }: RegExpExecArray): boolean =>
    /(?:: |":|^\s*- )$/.test(string.slice(string.lastIndexOf('\n', index) + 1, index)) &&
    /^(?:$|[\n,}])/.test(string.charAt(index + text.length));
  return matches.some(match => !(isSameNumber && isInDocument(match)));
}
