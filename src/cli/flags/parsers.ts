// Parsers for the values of flags that several commands have.
import { InvalidArgumentError } from 'commander';

/** Collects the values of an option that may be given several times. */
export function repeatable(value: string, earlierValues: readonly string[] = []): string[] {
  return [...earlierValues, value];
}

export function wholeNumber(min: number, max: number, hint = `a whole number from ${min} to ${max}`) {
  return (text: string): number => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`Give ${hint}.`);
  };
}

/** An unset shell variable gives an empty name, which must not pass for leaving the flag out. */
export function fileName(text: string): string {
  if (text === '') throw new InvalidArgumentError('Give the name of a file.');
  return text;
}
