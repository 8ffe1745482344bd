/**
 * Makes a function that matches addresses against a pattern, in which `*` is any text and `\*` is a star. Other
 * characters match themselves, because a file glob would read `[0]` and `["a"]` as character classes.
 */
export function addressGlob(pattern: string): (address: string) => boolean {
  const fragments = pattern.split(/(?<!\\)\*/).map(part => part.replaceAll('\\*', '*'));
  return address => matchesWithGaps(address, fragments);
}

/** Whether a text consists of these fragments in order, with any text between one fragment and the next. */
export function matchesWithGaps(text: string, fragments: readonly string[]): boolean {
  const [first = '', last = ''] = [fragments[0], fragments.at(-1)];
  if (fragments.length < 2) return text === first;
  if (!text.startsWith(first)) return false;
  let position = first.length;
  for (const fragment of fragments.slice(1, -1)) {
    position = text.indexOf(fragment, position);
    if (position < 0) return false;
    position += fragment.length;
  }
  return position <= text.length - last.length && text.endsWith(last);
}

/** The pattern that matches this address and no other. */
export function exactGlob(address: string): string {
  return address.replaceAll('*', '\\*');
}
