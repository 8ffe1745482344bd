import { parseEvents, YAMLException } from 'js-yaml';
import { MAX_DEPTH } from '../values/tree';
import { construct, type YamlDetails, type YamlDocument } from './construct';
import { YamlError, type YamlFault, type YamlProblem } from './fault';
import { asStrictYaml } from './lenient';

/** An empty document is `null`. Parts that come from an alias are shared, so treat the value as frozen. */
export type YamlResult =
  | (YamlDocument & { readonly fault?: undefined })
  | { readonly value?: undefined; readonly hasRepeatedKey?: undefined; readonly fault: YamlFault };

/** js-yaml's messages can quote the text, so each is mapped to one of tfhelm's. */
const PROBLEMS: readonly (readonly [RegExp, YamlProblem])[] = [
  [/^nesting exceeded/, 'it nests more than 100 levels deep'],
  [/^tab characters/, 'a tab is used as indentation'],
  [/^unexpected end of the/, 'a quote or bracket is never closed'],
  [/^unknown escape|^expected (hexadecimal|a valid Unicode)/, 'an escape sequence is invalid'],
  [
    /^bad indentation/,
    'the indentation is wrong, or an unquoted value holds a colon or starts with a reserved character',
  ],
];

const DOCUMENT_MARKER = /^(?:---|\.\.\.)(?=\s|$)/gm;
// eslint-disable-next-line no-control-regex -- Helm refuses these anywhere, even in a comment.
const CONTROL_CHARACTER = /[\0-\x08\v\f\x0e-\x1f\x7f-\x84\x86-\x9f\ufffe\uffff]/;
const CONTENT_LINE = /^ *[^\s#%]/m;

/** Reads YAML as the Helm provider does: its first document only, in Helm's dialect. Never throws. */
export function readYaml(text: string, details?: YamlDetails): YamlResult {
  const document = firstDocument(text);
  const strictResult = readStrictYaml(document, details);
  if (strictResult) return strictResult;
  const rewritten = withoutIgnoredTail(asStrictYaml(document));
  return resultOf(tryParseYaml(rewritten, details), rewritten, document);
}

/** `undefined` for a document that is not YAML 1.2, which Helm may still accept. */
export function readStrictYaml(document: string, details?: YamlDetails): YamlResult | undefined {
  const controlOffset = document.search(CONTROL_CHARACTER);
  const outcome =
    controlOffset < 0 ? tryParseYaml(document, details) : new YamlError('it holds a control character', controlOffset);
  return outcome instanceof YAMLException ? undefined : resultOf(outcome, document, document);
}

export function readYamlDetails(text: string): YamlDetails {
  const details = { aliasedPaths: [], writtenNumbers: new Map<string, string>() };
  readYaml(text, details);
  return details;
}

export function firstDocument(file: string): string {
  const text = file.replace(/^\uFEFF/, '');
  const start = text.search(CONTENT_LINE);
  if (start < 0) return text;
  DOCUMENT_MARKER.lastIndex = start + 1;
  return text.slice(0, DOCUMENT_MARKER.exec(text)?.index);
}

/**
 * Cuts off the text that Helm silently ignores: everything from the first line that is indented less than the top
 * level, or everything after a top-level map in braces.
 */
function withoutIgnoredTail(text: string): string {
  const [, indentation = '', first] = /^(?!---)( *)([^\s#%])/m.exec(text) ?? [];
  if (indentation === '' && first !== '{') return text;
  const outcome = tryParseYaml(text);
  if (!(outcome instanceof YAMLException) || !outcome.mark || !outcome.reason.startsWith('end of the stream')) {
    return text;
  }
  const { column, position } = outcome.mark;
  return first === '{' || column < indentation.length ? text.slice(0, position) : text;
}

type ParseOutcome = YamlDocument | YamlError | YAMLException;

function tryParseYaml(text: string, details?: YamlDetails): ParseOutcome {
  try {
    // js-yaml also counts keys and possible keys as levels. `construct` enforces the exact limit.
    return construct(text, parseEvents(text, { maxDepth: 2 * MAX_DEPTH + 2 }), details);
  } catch (error) {
    if (error instanceof YamlError || error instanceof YAMLException) return error;
    throw error;
  }
}

function inOwnWords({ reason, mark }: YAMLException): YamlError {
  return new YamlError(
    PROBLEMS.find(([pattern]) => pattern.test(reason))?.[1] ?? 'the syntax is invalid',
    mark?.position ?? 0,
  );
}

function resultOf(outcome: ParseOutcome, parsedText: string, originalText: string): YamlResult {
  if (!(outcome instanceof Error)) return outcome;
  const { problem, offset } = outcome instanceof YamlError ? outcome : inOwnWords(outcome);
  const linesOf = (text: string): string[] => text.split(/\r\n?|\n/);
  const indentationOf = (text: string, line: number): number =>
    /^ */.exec(linesOf(text)[line - 1] ?? '')?.[0].length ?? 0;
  const linesUpToFault = linesOf(parsedText.slice(0, offset));
  const line = linesUpToFault.length;
  // `asStrictYaml` may have indented the line, and the column must be that of the original.
  const padding = indentationOf(parsedText, line) - indentationOf(originalText, line);
  return { fault: { problem, line, column: Math.max(1, (linesUpToFault.at(-1)?.length ?? 0) + 1 - padding) } };
}
