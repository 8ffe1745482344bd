// Text that needs no plan to be judged, and so no gate: a run also reports on inputs that could not be read.
import { describeError } from '../base/errors';
import { withoutUrlCredentials } from './credentials';
import type { Shown } from './shown';

/**
 * A path, a label or a part of the configuration, as the user gave it to tfhelm. A signed URL that was given in place
 * of a path loses its credentials. Never give this text from a plan, its source, a chart or a cluster.
 */
export function userText(text: string): Shown {
  return withoutUrlCredentials(text) as Shown;
}

export type UserTexts<Fields> = { [Key in keyof Fields]: string extends Fields[Key] ? Shown : Fields[Key] };

/** `userText` for each string in a record. */
export function userTexts<Fields extends Partial<Record<keyof Fields, string>>>(fields: Fields): UserTexts<Fields> {
  const entries = Object.entries<string | undefined>(fields).map(([key, text]) => [key, text && userText(text)]);
  return Object.fromEntries(entries) as UserTexts<Fields>;
}

/** Why a job failed. Only an `InputError` gives its message, which quotes nothing but what the user gave. */
export function errorText(error: unknown): Shown {
  return userText(describeError(error));
}
