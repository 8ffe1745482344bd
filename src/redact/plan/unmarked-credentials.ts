// Terraform prints a string in quotes, as the lines of a heredoc, or as the leaves of `jsonencode(...)`. So credentials
// are located in the plan's inputs, line by line, and those lines are then recognised in the text.
import { cached, countLeading, groupBy, perObject } from '../../base/collections';
import { leavesOf, nestsDeeperThan, parseJson, startsWith, stringOf, type Json, type Path } from '../../base/json';
import { isCredentialName, isNamedCredential, withoutCredentials } from '../../disclosure/credentials';
import { searchForAny } from '../../disclosure/secrets/encodings';
import { isOrdinary, isPlainSetting, leafText } from '../../disclosure/secrets/ordinary';
import { spansOf, spansWithin, type Span } from '../../disclosure/secrets/search';
import { isCredentialLeaf } from '../../disclosure/values/hidden';
import type { SetEntry, ValuesDocument } from '../../helm/inputs';
import type { Release } from '../../helm/release';
import { mergedValues, setLineOf, valuesOfInput } from '../../helm/values/merge';
import { MAX_DEPTH } from '../../helm/values/tree';
import { pathSetBy } from '../../helm/values/write-only';
import type { YamlDetails } from '../../helm/yaml/construct';
import { firstDocument, readYaml, type YamlResult } from '../../helm/yaml/read';
import { RELEASE_INPUTS } from '../../terraform/plan/plan';
import type { Lines } from '../lines';
import { maskLines } from '../mask';
import type { Entry } from './entries';

const TRIMMED_LINE = /\S(?:[^\n]*\S)?/g;
const WORD = /\S+/g;
const COMMENT = /(?<!\S)#.*/g;
const CHANGE_SIGN = /^[-+~] +/;
/** A quoted string or a number. The group matches if it is a key. */
const LITERAL = /(?:"[^"\\]*(?:\\.[^"\\]*)*"|(?<!\S)-?\d[\d.e+-]*(?![^\s,]))( += )?/g;

/** Masks the credentials that Terraform prints in a release's `values`, `set` and `set_list`, as nobody marked them. */
export function maskUnmarkedCredentials(lines: Lines, entries: readonly Entry[], releases: readonly Release[]): void {
  const printedInputs = entries.filter(({ name }) => RELEASE_INPUTS.some(argument => argument === name));
  if (printedInputs.length === 0) return;
  const credentials = new CredentialLines();
  const documents = new Map<string, ValuesDocument>();
  for (const state of releases.flatMap(({ before, after }) => [before ?? [], after ?? []].flat())) {
    for (const input of state.inputs.filter(({ sensitive }) => !sensitive)) {
      if (input.argument === 'values') documents.set(input.text ?? '', input);
      else credentials.addEntry(input, mergedValues(state).tree);
    }
  }
  for (const [text, input] of documents) credentials.addDocument(text, input.parsed());
  if (credentials.spansByLine.size === 0) return;
  const findCopies = searchForAny([...credentials.values].filter(value => !isOrdinary(value)));
  for (const entry of printedInputs) {
    maskLines(lines, entry, text => [
      ...findCopies(text),
      ...spansOf(text, TRIMMED_LINE).flatMap(line => spansWithin(text, line, part => credentials.printedIn(part))),
    ]);
  }
}

class CredentialLines {
  /** Where the credentials are in each line that has one. The lines are trimmed. */
  readonly spansByLine = new Map<string, Span[]>();
  /** The values that are credentials as a whole. */
  readonly values = new Set<string>();

  /** `mergedTree` is needed for `env[0].value`, whose name another entry sets. */
  addEntry(entry: SetEntry, mergedTree: Json): void {
    const ownTree = valuesOfInput(entry);
    const isCredential = ([path, value]: readonly [Path, Json]): boolean =>
      [ownTree, mergedTree].some(tree => isNamedCredential(tree, path, value));
    if (entry.items) {
      entry.items.forEach((item, index) => this.addString(item, isCredential([[...pathSetBy(entry), index], item])));
    } else if (entry.value !== undefined) {
      const isBrokenCredential = setLineOf(entry).problem !== undefined && isCredentialName(entry.name ?? '');
      this.addString(entry.value, isBrokenCredential || leavesOf(ownTree).some(isCredential));
    }
  }

  addDocument(text: string, { value: tree = null, hasRepeatedKey, fault }: YamlResult): void {
    this.addJsonLeaves(text, false);
    const holdsCredential = ([path, value]: readonly [Path, Json]): boolean => isCredentialLeaf({ tree, path, value });
    // Locating costs a second parse. Broken YAML and a repeated key may have a credential that the tree lacks.
    if (fault || hasRepeatedKey || leavesOf(tree).some(holdsCredential)) this.locateCredentials(text);
    // Helm does not read comments, later documents or broken YAML, but Terraform prints them.
    const unread = [...spansOf(text, COMMENT), { start: fault ? 0 : firstDocument(text).length, end: text.length }];
    this.add(
      text,
      unread.flatMap(span => spansWithin(text, span, credentialWords)),
    );
  }

  /** The credentials in a trimmed line of the plan's text. */
  printedIn(line: string): Span[] {
    // A line such as `}` is more likely Terraform's own. A leading `-` is a sign, or starts an item of a YAML list.
    const contentStarts = /\w/.test(line) ? [0, CHANGE_SIGN.exec(line)?.[0].length ?? 0] : [];
    const contents = contentStarts.map(start => ({ start, end: line.length }));
    return [
      ...contents.flatMap(span => spansWithin(line, span, content => this.spansByLine.get(content) ?? [])),
      ...[...line.matchAll(LITERAL)].flatMap(({ 0: literal, 1: isKey, index }) =>
        isKey ? [] : spansWithin(line, { start: index, end: index + literal.length }, part => this.inLiteral(part)),
      ),
    ];
  }

  private inLiteral(literal: string): Span[] {
    const value = parseJson(literal) ?? '';
    const text = stringOf(value);
    const inner = text === undefined ? { start: 0, end: literal.length } : { start: 1, end: literal.length - 1 };
    if (`"${text?.trim()}"` === literal) return spansWithin(literal, inner, part => this.spansByLine.get(part) ?? []);
    return (leafText(value).match(TRIMMED_LINE) ?? []).some(line => this.spansByLine.has(line)) ? [inner] : [];
  }

  private locateCredentials(text: string): void {
    const details: Required<YamlDetails> = { aliasedPaths: [], writtenNumbers: new Map(), writtenScalars: [] };
    const { value: tree } = readYaml(text, details);
    const aliased = details.aliasedPaths.length > 0 ? leavesOf(tree) : [];
    const aliasedCredentials = new Set(
      aliased.flatMap(([path, value]) => (isNamedCredential(tree, path, value) ? [value] : [])),
    );
    const spans = details.writtenScalars.flatMap(({ path, value, document, start, end }) => {
      const isCredential =
        isNamedCredential(tree, path, value) ||
        (aliasedCredentials.has(value) && details.aliasedPaths.some(anchor => startsWith(path, anchor)));
      if (isCredential) this.values.add(leafText(value));
      const findWords = (written: string): Span[] => credentialWords(written, leafText(value));
      return isCredential ? [{ start, end }] : spansWithin(document, { start, end }, findWords);
    });
    this.add(details.writtenScalars[0]?.document ?? text, spans);
  }

  private addString(text: string, isCredential: boolean): void {
    if (isCredential) this.values.add(text);
    this.add(text, isCredential ? [{ start: 0, end: text.length }] : credentialWords(text));
    this.addJsonLeaves(text, isCredential);
  }

  private addJsonLeaves(text: string, isCredential: boolean): void {
    const json = /^\s*[[{]/.test(text) ? parseJson(text) : undefined;
    if (nestsDeeperThan(json, MAX_DEPTH)) return;
    for (const [path, value] of leavesOf(json)) {
      if (typeof value === 'object' || typeof value === 'boolean') continue;
      this.addString(leafText(value), (isCredential && !isPlainSetting(value)) || isNamedCredential(json, path, value));
    }
  }

  private add(text: string, spans: readonly Span[]): void {
    const lines = spans.length > 0 ? spansOf(text, TRIMMED_LINE) : [];
    const spansOfLine = perObject(({ start, end }: Span) => cached(this.spansByLine, text.slice(start, end), () => []));
    for (const { start, end } of spans) {
      const [first, last] = [
        countLeading(lines, line => line.end <= start),
        countLeading(lines, line => line.start < end),
      ];
      for (const line of lines.slice(first, last)) {
        spansOfLine(line).push({ start: Math.max(start - line.start, 0), end: Math.min(end, line.end) - line.start });
      }
    }
  }
}

/**
 * The words of a written string that hold a credential of its value. YAML may fold and escape the value, so a word
 * stays only if hiding the credentials leaves each of its occurrences in the value.
 */
function credentialWords(written: string, value = written): Span[] {
  const shown = withoutCredentials(value);
  if (shown === value) return [];
  const [inValue, inShown] = [value, shown].map(text => groupBy(text.match(WORD) ?? [], word => word));
  return spansOf(written, WORD, word => (inShown?.get(word)?.length ?? 0) < (inValue?.get(word)?.length ?? 1));
}
