// Writes a value of the JSON syntax as a native expression, to stand inside a `${ }` of a JSON string.
import type { Range } from '../syntax';
import { type EditPart, escapeJson } from './edit';
import { rangesTouching, textIn } from './layout';

const TOKEN = /"(?:[^"\\]|\\.)*"|[^\s"]/g;

/** JSON is valid native syntax already, so this only converts the strings and removes the line ends. */
export function nativeParts(value: Range): EditPart[] {
  return [...textIn(value).matchAll(TOKEN)].flatMap(({ 0: token, index }) => {
    const start = value.start + index;
    if (token.length > 1) return stringParts({ file: value.file, start, end: start + token.length });
    return token === ',' || token === ':' ? `${token} ` : token;
  });
}

/** Converts one JSON string: literal text is escaped again for native quotes, and code in `${ }` or `%{ }` is kept. */
function stringParts(jsonString: Range): EditPart[] {
  const { file } = jsonString;
  const end = jsonString.end - 1;
  const parts: EditPart[] = [];
  let [copiedUpTo, scannedUpTo, depth, tagCount] = [jsonString.start + 1, jsonString.start + 1, 0, 0];
  const scanTo = (offset: number): void => {
    for (const character of file.text.slice(scannedUpTo, offset)) {
      if (character === '{' && depth++ === 0) tagCount++;
      if (character === '}') depth--;
    }
  };
  for (const literal of rangesTouching('literals', { file, start: copiedUpTo, end })) {
    if (literal.start < scannedUpTo) continue;
    scanTo(literal.start);
    scannedUpTo = literal.end;
    if (depth > 0) continue;
    const text = JSON.parse(`"${textIn(literal)}"`) as string;
    parts.push({ file, start: copiedUpTo, end: literal.start }, escapeJson(escapeJson(text)));
    copiedUpTo = literal.end;
  }
  scanTo(end);
  const isOneExpression = parts.length === 0 && tagCount === 1 && !/~|\\n/.test(textIn(jsonString));
  return isOneExpression
    ? [{ file, start: copiedUpTo + 2, end: end - 1 }]
    : ['\\"', ...parts, { file, start: copiedUpTo, end }, '\\"'];
}

/** A JSON string that holds a call of the function `name` with the value as its argument. */
export function jsonCall(name: string, value: Range): EditPart[] {
  return [`"\${${name}(`, ...nativeParts(value), ')}"'];
}
