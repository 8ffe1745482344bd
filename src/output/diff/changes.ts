import { groupBy } from '../../base/collections';
import { isList, isObject, type Json, type Path } from '../../base/json';
import { formatPath } from '../../terraform/plan/address';
import { HIDDEN } from '../../disclosure/shown';
import type { ShownChange } from '../../disclosure/shown-change';
import { UNKNOWN } from '../../helm/values/tree';
import { lineDiff } from './diff-lines';
import { jsonDifferences, MAX_WHOLE_LINE_LENGTH } from './long-text';

const INDENT = '    ';
const MIN_REPEATS = 3;

/** A `ShownChange`, or a change inside one of its strings. */
interface ListedChange extends Pick<ShownChange, 'kind' | 'from'> {
  readonly path: Path;
  readonly before?: Json;
  readonly after?: Json;
  readonly item?: string;
  readonly invisible?: string;
}

/**
 * Changes as plain lines, each led by a sign: `+` added, `-` removed, `~` changed, `>` moved, `?` unknown, or a space
 * for context. The caller escapes them.
 */
export function changeLines(changes: readonly ListedChange[]): string[] {
  return changes.flatMap(change => {
    const { kind, path, item, from, before, after } = change;
    if (kind === 'unknown' && path.length === 0) {
      return ['? an input is known only after the apply, and may set any value'];
    }
    // A whole list item prints its own name, so the name of the item that holds it would only mislead.
    const isWholeItem = kind !== 'moved' && typeof path.at(-1) === 'number' && isObject(after ?? before);
    const place = `${formatPath(path)}${item === undefined || isWholeItem ? '' : ` (${item})`}`;
    if (kind === 'moved') return [`> ${place}: moved${from === undefined ? '' : ` from [${from}]`}`];
    if (after === undefined) return signedLines('-', place, before ?? null);
    if (before === undefined) return signedLines(kind === 'unknown' ? '?' : '+', place, after);
    return editLines(kind === 'unknown' ? '?' : '~', place, before, after, change.invisible);
  });
}

function editLines(sign: string, place: string, before: Json, after: Json, invisible: string | undefined): string[] {
  const note = invisible === undefined ? '' : ` (${invisible})`;
  const areTexts = typeof before === 'string' && typeof after === 'string';
  const jsonChanges = areTexts && jsonDifferences(before, after);
  if (jsonChanges) {
    return [
      `${sign} ${place}: in its JSON`,
      ...withoutRepeats(jsonChanges).map(line => `${line.charAt(0)}${INDENT}${line.slice(1)}`),
    ];
  }
  const [oldLines, newLines] = [valueLines(before), valueLines(after)];
  const isLong = areTexts && before !== after && Math.min(before.length, after.length) > MAX_WHOLE_LINE_LENGTH;
  if (
    oldLines.length === 1 &&
    newLines.length === 1 &&
    !isNonEmptyCollection(before) &&
    !isNonEmptyCollection(after) &&
    !isLong
  ) {
    return [`${sign} ${place}: ${valueText(before)} -> ${valueText(after)}${note}`];
  }
  const heading = `${sign} ${place}:${note}`;
  if (invisible?.startsWith('line ends')) return [heading];
  const lines = areTexts
    ? lineDiff(before, after)
    : [...oldLines.map(text => ({ sign: '-', text })), ...newLines.map(text => ({ sign: '+', text }))];
  return [heading, ...lines.map(line => `${line.sign} ${INDENT}${line.text}`)];
}

/** A generated document often has the same change in many items of a list. It is printed once, with a count. */
function withoutRepeats(changes: readonly ListedChange[]): string[] {
  const keyOf = ({ path, kind, before, after }: ListedChange): string =>
    JSON.stringify([path.map(step => (typeof step === 'number' ? 0 : step)), kind, before, after]);
  return [...groupBy(changes, keyOf).values()].flatMap(equalChanges =>
    equalChanges.length < MIN_REPEATS || equalChanges[0]?.kind === 'moved'
      ? changeLines(equalChanges)
      : [...changeLines(equalChanges.slice(0, 1)), `  ${INDENT}the same in ${equalChanges.length - 1} more items`],
  );
}

function signedLines(sign: string, place: string, value: Json): string[] {
  return entryLines(place, value, INDENT).map(line => `${sign} ${line}`);
}

function entryLines(key: string, value: Json, indent: string): string[] {
  const lines = valueLines(value);
  if (isNonEmptyCollection(value)) return [`${key}:`, ...lines.map(line => indent + line)];
  return lines.map((line, position) => (position === 0 ? `${key}: ${line}` : indent.slice(2) + line));
}

/** A value in the manner of YAML, with every string quoted so that its type shows. */
function valueLines(value: Json): string[] {
  if (typeof value === 'string' && /\n./s.test(value)) {
    return [
      value.endsWith('\n') ? '|' : '|-',
      ...value
        .replace(/\n$/, '')
        .split('\n')
        .map(line => `  ${line}`),
    ];
  }
  if (!isNonEmptyCollection(value)) return [valueText(value)];
  if (isList(value)) {
    return value.flatMap(item => valueLines(item).map((line, position) => `${position === 0 ? '-' : ' '} ${line}`));
  }
  return Object.entries(value as Record<string, Json>).flatMap(([key, child]) =>
    entryLines(/^[\w./-]+$/.test(key) ? key : JSON.stringify(key), child, '  '),
  );
}

function valueText(value: Json): string {
  return value === HIDDEN || value === UNKNOWN ? value : JSON.stringify(value);
}

function isNonEmptyCollection(value: Json): boolean {
  return (isList(value) || isObject(value)) && Object.keys(value).length > 0;
}
