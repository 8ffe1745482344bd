import { HIDDEN, type Shown } from '../shown';
import type { ShownValue } from '../shown-change';

/** Quotes text as one word of a POSIX shell command. */
export function shellWord(text: Shown): Shown {
  return (/^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`) as Shown;
}

export function compactJson(value: ShownValue): Shown {
  return JSON.stringify(value) as Shown;
}

/** Whether no part of a value is hidden. Only then would a suggested command that holds the value work. */
export function hasNothingHidden(value: ShownValue): boolean {
  return !JSON.stringify(value).includes(HIDDEN);
}
