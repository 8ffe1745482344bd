// Reproduces the output of `jsonencode` and `yamlencode` byte for byte.
import { compareText } from '../../../base/collections';
import { childrenOf, isList, isObject, objectOf, withGoEscapes, type Json, type JsonObject } from '../../../base/json';

/** Matches the strings that `yamlencode` quotes just as JSON does. Its escapes for others are not implemented. */
const WRITTEN_AS_IN_JSON = /^[ -~]{0,100}$/;
/** `yamlencode` folds a string at a space that lies past this column. */
const FOLD_COLUMN = 80;

/** Terraform writes a number without an exponent, however large or small it is. */
export function numberText(number: number): string {
  const text = String(number);
  return text.includes('e')
    ? number.toLocaleString('en-US', { useGrouping: false, maximumSignificantDigits: 17 })
    : text;
}

export function encodeJson(json: Json): string {
  if (isList(json)) return `[${json.map(encodeJson).join(',')}]`;
  if (isObject(json)) {
    return `{${sortedEntries(json)
      .map(([key, value]) => `${encodeJson(key)}:${encodeJson(value)}`)
      .join(',')}}`;
  }
  return typeof json === 'number' ? numberText(json) : withGoEscapes(JSON.stringify(json));
}

export function encodeYaml(json: Json): string | undefined {
  if (typeof json !== 'object' || json === null || !hasOnlySimpleStrings(json)) return undefined;
  const mayBeFolded = (line: string): boolean => line.includes(' ', FOLD_COLUMN);
  return yamlLines(json).some(mayBeFolded) ? undefined : equivalentYaml(json);
}

function hasOnlySimpleStrings(json: Json | undefined): boolean {
  return typeof json === 'string' ? WRITTEN_AS_IN_JSON.test(json) : childrenOf(json).flat().every(hasOnlySimpleStrings);
}

/** YAML that means the same as what `yamlencode` writes, but never folds a line or uses a block scalar. */
export function equivalentYaml(json: Json): string {
  return `${yamlLines(json).join('\n')}\n`;
}

function yamlLines(json: Json): string[] {
  if (!hasChildren(json)) return [typeof json === 'number' ? numberText(json) : JSON.stringify(json)];
  if (isList(json)) {
    return json.flatMap(item => yamlLines(item).map((line, position) => `${position === 0 ? '-' : ' '} ${line}`));
  }
  return sortedEntries(objectOf(json)).flatMap(([key, value]) => {
    const [label, lines] = [`${JSON.stringify(key)}:`, yamlLines(value)];
    return hasChildren(value)
      ? [label, ...lines.map(line => (isList(value) ? line : `  ${line}`))]
      : `${label} ${lines.join('')}`;
  });
}

function hasChildren(json: Json): boolean {
  return childrenOf(json).length > 0;
}

function sortedEntries(object: JsonObject): [string, Json][] {
  return Object.entries(object)
    .map(([key, value]): [string, Json] => [key, value ?? null])
    .sort(([left], [right]) => compareText(left, right));
}
