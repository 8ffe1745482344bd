import type { Json } from '../../base/json';

export type InvisibleDifference =
  | 'line ends: LF to CRLF'
  | 'line ends: CRLF to LF'
  | 'line ends'
  | 'a final newline is added'
  | 'a final newline is removed'
  | 'newlines at the end'
  | 'trailing space'
  | 'white space'
  | 'invisible characters'
  | 'Unicode normalization'
  | `a ${'number' | 'boolean' | 'null'} becomes a string`
  | `a string becomes a ${'number' | 'boolean' | 'null'}`;

/** Names the difference between two values that look the same. */
export function invisibleDifference(
  before: Json | undefined,
  after: Json | undefined,
): InvisibleDifference | undefined {
  if (typeof before === 'string' && typeof after === 'string') {
    return before === after ? undefined : stringDifference(before, after);
  }
  const [oldType, newType] = [scalarType(before), scalarType(after)];
  if (oldType && after === JSON.stringify(before)) return `a ${oldType} becomes a string`;
  return newType && before === JSON.stringify(after) ? `a string becomes a ${newType}` : undefined;
}

function scalarType(value: Json | undefined): 'number' | 'boolean' | 'null' | undefined {
  const type = typeof value;
  if (type === 'number' || type === 'boolean') return type;
  return value === null ? 'null' : undefined;
}

function stringDifference(before: string, after: string): InvisibleDifference | undefined {
  const sameBy = (simplify: (text: string) => string): boolean => simplify(before) === simplify(after);
  if (sameBy(text => text.replace(/\r\n?/g, '\n'))) {
    if (!before.includes('\r')) return 'line ends: LF to CRLF';
    return after.includes('\r') ? 'line ends' : 'line ends: CRLF to LF';
  }
  if (after === `${before}\n`) return 'a final newline is added';
  if (before === `${after}\n`) return 'a final newline is removed';
  if (sameBy(text => text.replace(/(?<![\r\n])[\r\n]+$/, ''))) return 'newlines at the end';
  const trimLines = (text: string): string[] => text.split('\n').map(line => line.trimEnd());
  if (sameBy(text => trimLines(text).join('\n').trimEnd())) return 'trailing space';
  if (sameBy(text => text.replace(/\p{Cf}/gu, ''))) return 'invisible characters';
  if (sameBy(text => text.trim().replace(/\s+/g, ' '))) return 'white space';
  return sameBy(text => text.normalize()) ? 'Unicode normalization' : undefined;
}
