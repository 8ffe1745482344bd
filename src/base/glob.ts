/**
 * A test for an address pattern, in which `*` is any text and `\*` is a star.
 * Everything else stands for itself, where a file glob would read `[0]` and `["a"]` as character classes.
 */
export function addressGlob(pattern: string): (address: string) => boolean {
  const runs = pattern.split(/(?<!\\)\*/).map(part => part.replaceAll('\\*', '*'));
  return address => matchesWithGaps(address, runs);
}

/** Whether a text consists of these runs, with any text between each two. */
export function matchesWithGaps(text: string, runs: readonly string[]): boolean {
  const [first = '', last = ''] = [runs[0], runs.at(-1)];
  if (runs.length < 2) return text === first;
  if (!text.startsWith(first)) return false;
  let position = first.length;
  for (const run of runs.slice(1, -1)) {
    position = text.indexOf(run, position);
    if (position < 0) return false;
    position += run.length;
  }
  return position <= text.length - last.length && text.endsWith(last);
}

/** The pattern that matches this address and no other. */
export function exactGlob(address: string): string {
  return address.replaceAll('*', '\\*');
}
