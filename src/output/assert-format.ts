import { InputError } from '../base/errors';

/** For the library's callers, who may have no types. The command line checks its own flags. */
export function assertFormat(format: string, formats: readonly string[]): void {
  if (!formats.includes(format)) throw new InputError(`there is no format "${format}". Use ${formats.join(', ')}.`);
}
