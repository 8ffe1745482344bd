import { printable, escapeWorkflowCommand } from '../printable';

// The characters of markup and of bare links. An underscore inside a word is harmless, so helm_release stays readable.
const MARKUP = /[&<>`*[\]|\\~$@]|:(?=\/\/)|(?<=www)\.|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/giu;
const ENTITIES: Readonly<Record<string, string>> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '@': '<!-- -->&#64;' };

// Splits at spaces, except inside a quoted string or a pair such as ["platform", module.addon.name][0].
const TOKEN = /(?:"(?:[^"\\]|\\.){0,200}"|\S|(?<= \[[^ \]]{1,80},) )+/g;
const PLAIN_WORD = /^[(]?[\p{L}\p{N}]+(?:['-][\p{L}\p{N}]+)*[)]?$/u;
const UNHYPHENATED_WORD = /^[(]?[\p{L}\p{N}]+(?:'s)?[)]?$/u;

/**
 * Code as HTML, for a table cell or a `<summary>`. Markdown is still read between the tags, so markup becomes entities.
 * GitHub links an e-mail address even then, unless an HTML comment splits it.
 */
export function htmlCode(text: string): string {
  const escaped = printable(text).replace(MARKUP, character => ENTITIES[character] ?? `&#${character.charCodeAt(0)};`);
  return `<code>${escaped}</code>`;
}

/** An address, a path or a value as inline code, safe in a table cell too. */
export function markdownCode(text: string): string {
  return /^[^`|<>]+$/.test(text) ? `\`${printable(text)}\`` : htmlCode(text);
}

/**
 * A sentence as one line of Markdown. Whatever is not a plain word becomes code,
 * since escaping alone would not stop GitHub and GitLab from linking URLs, `@names` and `#numbers`.
 */
export function markdownText(text: string): string {
  return withCodeUnless(PLAIN_WORD, text);
}

/** Like `markdownText`, for a line that lists names: a word with a hyphen is taken for a name, and becomes code. */
export function markdownNames(text: string): string {
  return withCodeUnless(UNHYPHENATED_WORD, text);
}

function withCodeUnless(plainWord: RegExp, text: string): string {
  return printable(text).replace(TOKEN, token => {
    const body = /[.,;:?]$/.test(token) && token.length > 1 ? token.slice(0, -1) : token;
    return (plainWord.test(body) ? body : markdownCode(body)) + token.slice(body.length);
  });
}

/** A fenced block that none of its lines can close. */
export function markdownFence(lines: readonly string[], language = ''): string {
  const body = lines.map(line => escapeWorkflowCommand(printable(line))).join('\n');
  const longestRun = (body.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 2);
  const fence = '`'.repeat(longestRun + 1);
  return `${fence}${language}\n${body}\n${fence}`;
}
