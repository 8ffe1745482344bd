import { once } from '../../base/collections';
import { objectOf } from '../../base/json';
import type { Plan, Resource } from '../../terraform/plan/plan';
import type { Range, SourceFile } from '../../hcl/syntax';
import { SHORTEST_SECRET } from '../secrets/ordinary';
import type { KnownSecrets } from '../secrets/known';
import { excerptOf } from './excerpt';
import { openArguments } from './open-arguments';
import { literalsIn, type Literal } from '../../hcl/literals';

/**
 * Whether a patch may quote a line of source:
 * - `open`: an excerpt would show the whole line;
 * - `harmless`: its comments are prose, and its strings hold only words that the plan shows, or the prefix or suffix of
 *   an interpolation;
 * - `secret`: any other line, since any literal can be a password that is not in the plan.
 */
export type LineVerdict = 'open' | 'harmless' | 'secret';

/** On a line that matches one of these patterns, even a plain word may be a password. */
const CREDENTIAL_SIGNS = [
  /(?:pass(?:word|wd|phrase)?|pwd?|secret|token|credentials?|auth|(?:api|access|secret|private|licen[sc]e)[-_]?key)["'\\]*\s*(?:[=:]|is\b)/i,
  /\bsensitive\s*\(|\b(?:Bearer|Basic) \S|PRIVATE KEY/,
  /:\/\/[^\s/:@]*:[^\s/@]+@/,
];
const ESCAPE = /\\(?:u[\da-f]{4}|[nrt])/gi;
const ISSUE_NUMBER = /(?:#|\/(?:issues|pull)\/)\d+/g;
/** Lowercase words that a dash, dot or slash joins to an interpolation, as in `"${name}-budget"`. */
const AFFIX = /^(?:(?:[-./]+[a-z\d]+)+[-./]*|(?:[a-z\d]+[-./]+)+)?$/;
const SCHEME_OR_PORT = /^[a-z]+:\/\/|(?<=[a-z]):\d{2,5}(?=\/|$)/g;
const DESCRIPTION_LINE = /^\s*"?(?:description|error_message)"?\s*[=:]/;

/** Tests whole lines of source for a patch, which has to quote them unmasked or not at all. */
export function createLineTest(plan: Plan, secrets: KnownSecrets): (line: Range) => LineVerdict {
  // A template may make a literal part of a secret. Multi-line secrets are left out: they hold every common word.
  const oneLineSecrets = once(() =>
    secrets
      .all()
      .map(({ text }) => text)
      .filter(text => !text.trim().includes('\n'))
      .join('\n'),
  );
  const isPartOfSecret = (literal: string): boolean =>
    !secrets.identifiesRelease(literal) &&
    (secrets.equalTo(literal).length > 0 || (literal.length >= SHORTEST_SECRET && oneLineSecrets().includes(literal)));
  const shownWords = once(() => new Set(plan.resources.flatMap(shownTexts).flatMap(wordsOf)));

  return line => {
    const text = line.file.text.slice(line.start, line.end);
    if (secrets.spans(text).length > 0) return 'secret';
    const { before, marked, after } = excerptOf(line, secrets, () => false);
    if (`${before}${marked}${after}`.trimEnd() === text.trimEnd()) return 'open';
    const isHarmless = (literal: Literal): boolean =>
      literal.kind === 'name' ||
      (!isPartOfSecret(contentOf(literal, line.file)) &&
        unusualWords(literal, line.file, DESCRIPTION_LINE.test(text)).every(word => shownWords().has(word)));
    return !CREDENTIAL_SIGNS.some(sign => sign.test(text)) && literalsIn(line).every(isHarmless)
      ? 'harmless'
      : 'secret';
  };
}

function contentOf({ start, end }: Literal, { text }: SourceFile): string {
  return text.slice(start, end).trim();
}

/** The words of a literal that may be a password, going by its form. */
function unusualWords(literal: Literal, file: SourceFile, isDescription: boolean): string[] {
  const content = contentOf(literal, file).replace(ESCAPE, ' ');
  if (literal.kind === 'comment' || isDescription) {
    return wordsOf(content.replace(ISSUE_NUMBER, '')).filter(word => !isPlainWord(word) && !isProductName(word));
  }
  const name = content.replace(SCHEME_OR_PORT, '');
  const isAffix = (file.text[literal.start - 1] === '}' || file.text.startsWith('${', literal.end)) && AFFIX.test(name);
  const mayBePlain = isAffix || content.length < SHORTEST_SECRET;
  return wordsOf(isAffix ? name : content).filter(word => word !== 'default' && !(mayBePlain && isPlainWord(word)));
}

function shownTexts(resource: Resource): string[] {
  return [
    resource.address,
    ...[resource.before, resource.after].flatMap(side => Object.keys(objectOf(side))),
    ...openArguments(resource),
  ];
}

// The patterns below are inside functions, since `\p` is slow to compile and would delay every start.

/** Words of up to three characters, as in `%s-db` or `.svc`, are too short to be a password. */
function wordsOf(text: string): string[] {
  return text.match(/[\p{L}\p{N}]{4,}/gu) ?? [];
}

function isPlainWord(word: string): boolean {
  return /^\p{Lu}?\p{Ll}+$|^\p{Lu}+$/u.test(word);
}

/** Such as `ArgoCD`, `GitHub` or `CRDs`. */
function isProductName(word: string): boolean {
  return /^\p{Lu}{0,4}\p{Ll}{2,}(?:\p{Lu}\p{Ll}{2,}){0,3}\p{Lu}{0,4}$|^\p{Lu}{2,5}s$/u.test(word);
}
