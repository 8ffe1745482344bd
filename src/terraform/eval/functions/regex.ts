// Terraform's regular expressions are RE2's. Only those that mean the same in JavaScript are evaluated.
import type { Json } from '../../../base/json';

/** Not evaluated: most flags and escapes, named or repeated groups, POSIX classes, and a class that starts with `]`. */
const UNSUPPORTED = /\(\?(?!:)|\\[^dDwWsSbnt\W]|\[:|\[\^?\]|\)[*+{]/;
/** Unlike RE2, JavaScript backtracks. This limits the ways in which it may try to match at one position. */
const MAX_ATTEMPTS = 1e6;
const SHORT_ASCII_TEXT = /^[ -~\n\t]{0,1000}$/;

function matchesOf(writtenPattern: string, text: string): RegExpExecArray[] | undefined {
  const pattern = writtenPattern.replace(/^\(\?i\)/, '');
  const countInPattern = (signs: RegExp): number => pattern.match(signs)?.length ?? 0;
  const attempts = (text.length + 1) ** countInPattern(/[*+{]/g) * 2 ** countInPattern(/[?|]/g);
  if (UNSUPPORTED.test(pattern) || attempts > MAX_ATTEMPTS || !SHORT_ASCII_TEXT.test(text)) return undefined;
  try {
    const matches = [...text.matchAll(new RegExp(pattern, pattern === writtenPattern ? 'g' : 'gi'))];
    // RE2 skips an empty match that directly follows another match.
    const ends = matches.map(({ 0: matchedText, index }) => index + matchedText.length);
    return matches.filter((_, position) => ends[position] !== ends[position - 1]);
  } catch {
    return undefined;
  }
}

/** Each match as its text, or as the list of its groups if the pattern has any. */
export function findAll(pattern: string, text: string): Json[] | undefined {
  return matchesOf(pattern, text)?.map(([whole, ...groups]: (string | undefined)[]) =>
    groups.length > 0 ? groups.map(group => group ?? null) : (whole ?? ''),
  );
}

export function replaceMatches(text: string, pattern: string, replacement: string): string | undefined {
  return matchesOf(pattern, text)?.reduceRight((result, match) => {
    const expandedText = replacement.replace(/\$(?:\$|\{\w+\}|\w+)/g, reference =>
      reference === '$$' ? '$' : (match[Number(/^\$\{?(0|[1-9]\d*)\}?$/.exec(reference)?.[1])] ?? ''),
    );
    return result.slice(0, match.index) + expandedText + result.slice(match.index + match[0].length);
  }, text);
}
