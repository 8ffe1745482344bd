import { isList } from '../../base/json';
import type { SetEntry } from '../inputs';
import { setLineOf } from './merge';

/** A way in which Helm accepts an entry and reads it differently from what was probably meant. */
export type SetMistake =
  | 'split'
  | 'item-split'
  | 'comma-dropped'
  | 'backslash-dropped'
  | 'read-as-list'
  | 'empty-list'
  | 'dotted-key'
  | 'literal-name';

/** Matches up to a key that has a slash and an unescaped dot, as in `annotations.kubernetes.io/ingress.class`. */
const BEFORE_DOTTED_KEY = /(?:annotations|labels|nodeSelector)\.(?=[^/[]*\/)(?=[^[]*?(?<!\\)\.)/i;

export function setMistakeOf(entry: SetEntry): SetMistake | undefined {
  const { name = '', value = '', items, type } = entry;
  if (type === 'literal') return /[.[]/.test(name) ? 'literal-name' : undefined;
  if (BEFORE_DOTTED_KEY.test(name)) return 'dotted-key';
  if (!/^\{|[,\\]/.test(value) || entry.name === undefined) return undefined;
  const { assignments } = setLineOf(entry);
  const parsed = assignments[0]?.value;
  if (assignments.length > 1) return 'split';
  if (value === '{}') return 'empty-list';
  if (items && isList(parsed) && parsed.length > items.length) return 'item-split';
  if (!items && /^\{\s*"[^"]*"\s*:/.test(value)) return 'read-as-list';
  // People often escape a dot or a brace that needs no escaping, and mean just that character.
  const unescaped = value.replace(/\\[,\\.{}[\]=]/g, '');
  if (unescaped.includes('\\')) return 'backslash-dropped';
  return unescaped.endsWith(',') && !isList(parsed) ? 'comma-dropped' : undefined;
}

/** The name with the dots of an annotation's or a label's key escaped. */
export function escapeDottedKey(name: string): string {
  const match = BEFORE_DOTTED_KEY.exec(name);
  const start = match ? match.index + match[0].length : name.length;
  return name.slice(0, start) + name.slice(start).replace(/(?<!\\)\./g, '\\.');
}
