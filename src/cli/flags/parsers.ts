// Parsers for the values of flags that several commands have.
import { InvalidArgumentError } from 'commander';

/** Collects the values of an option that may be given several times. */
export function repeatable(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}

export function wholeNumber(least: number, most: number, hint = `a whole number from ${least} to ${most}`) {
  return (text: string): number => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Give ${hint}.`);
  };
}

/** An unset shell variable gives an empty name, which must not pass for leaving the flag out. */
export function fileName(text: string): string {
  if (text === '') throw new InvalidArgumentError('Give the name of a file.');
  return text;
}
