import { listed } from '../base/wording';
import { quoteHcl } from '../hcl/strings';

declare const passedTheGate: unique symbol;

/**
 * Text that holds no secret. Only this folder makes it. It may still hold markup or escape codes: each output format
 * escapes those.
 */
export type Shown = string & { readonly [passedTheGate]: true };

export const HIDDEN = '(sensitive value)' as Shown;

const usedWording = new Set<TemplateStringsArray | string>();

/** Builds a sentence from tfhelm's own words, numbers and text that has passed the gate. */
export function say(words: TemplateStringsArray, ...parts: readonly (Shown | number)[]): Shown {
  usedWording.add(words);
  return words.reduce((text, word, position) => `${text}${parts[position - 1] ?? ''}${word}`) as Shown;
}

/** The fixed words that `say` and `word` have been given so far. */
export function ownWording(): string[] {
  return [...usedWording].flat();
}

/** A word from a fixed set in tfhelm's own code, such as an action. A plain `string` does not compile. */
export function word<Text extends string>(text: string extends Text ? never : Text): Shown {
  usedWording.add(text);
  return text as string as Shown;
}

/** Quotes text as an HCL string. */
export function quoteShown(text: Shown): Shown {
  return quoteHcl(text) as Shown;
}

export function joinShown(
  parts: readonly Shown[],
  separator: '' | ' ' | ', ' | '; ' | '\n' | ' and ' | ' or ' | ' -> ',
): Shown {
  return parts.join(separator) as Shown;
}

/** `a`, `a and b`, `a, b and c`, `a, b, c and 4 more`. */
export function listShown(parts: readonly Shown[], max = 3): Shown {
  return listed(parts, max) as Shown;
}

export function onOneLine(text: Shown): Shown {
  return text.replace(/\s+/g, ' ').trim() as Shown;
}
