// Reproduces the output of `jsonencode` and `yamlencode` byte for byte.
import { compareText } from '../../../base/collections';
import {
  childrenOf,
  isList,
  isObject,
  leavesOf,
  objectOf,
  withGoEscapes,
  type Json,
  type JsonObject,
} from '../../../base/json';

/** Matches the strings that `yamlencode` quotes just as JSON does. Its escapes for others are not implemented. */
const WRITTEN_AS_IN_JSON = /^[ -~]{0,100}$/;
/** `yamlencode` folds a string at a space that lies past this column. */
const FOLD_COLUMN = 80;

export function encodeJson(json: Json): string {
  if (isList(json)) return `[${json.map(encodeJson).join(',')}]`;
  if (isObject(json)) {
    return `{${sortedEntries(json)
      .map(([key, value]) => `${encodeJson(key)}:${encodeJson(value)}`)
      .join(',')}}`;
  }
  return withGoEscapes(JSON.stringify(json));
}

export function encodeYaml(json: Json): string | undefined {
  const isSimple =
    hasChildren(json) &&
    leavesOf(json)
      .flat(2)
      .every(part => typeof part !== 'string' || WRITTEN_AS_IN_JSON.test(part));
  if (!isSimple) return undefined;
  const mayBeFolded = (line: string): boolean => line.includes(' ', FOLD_COLUMN);
  return yamlLines(json).some(mayBeFolded) ? undefined : equivalentYaml(json);
}

/** YAML that means the same as what `yamlencode` writes, but never folds a line or uses a block scalar. */
export function equivalentYaml(json: Json): string {
  return `${yamlLines(json).join('\n')}\n`;
}

function yamlLines(json: Json): string[] {
  if (!hasChildren(json)) return [JSON.stringify(json)];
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
