import { isCredentialName, urlCredentialSpans, withoutCredentials } from '../../disclosure/credentials';
import { looksGenerated, readsAsName } from '../../disclosure/secrets/ordinary';
import { spansOf, spansWithin, type Span } from '../../disclosure/secrets/search';
import { wordSpans, type KnownText } from './known-text';
import { isShownInError, isShownInWarning, quotedSpans } from './quoted';
import { literalSpans } from './source-line';

/** The first line of an error or a warning. Terragrunt repeats the engine's errors, indented by two spaces. */
export const MESSAGE_START = /^ {0,2}(?:[│|] )?(Error|Warning): /;

/** Warnings that most plans have. They quote no value, so the slow search for hidden values is skipped for them. */
const ROUTINE_WARNING =
  /^Warning: (?:Deprecated|(?:Argument|Attribute) (?:is d|D)eprecated|Values? for undeclared variable|Resource targeting|Applied changes may be incomplete)/;

/** The line with a resource's or a provider's address. Wrapped prose may start with `with` too, but has spaces. */
const SUBJECT = /^with ([\w-]+[.[](?:[^\s"]|"(?:[^"\\\n]|\\.)*"){1,1000}),$/m;
/** Where the engine says which resource and which lines of source a message is about. */
const LOCATION = new RegExp(String.raw`${SUBJECT.source}|^on .{1,500} line \d+(?:, in .{1,500})?:$(?:\n\d+:.*)*`, 'gm');
const SOURCE_LINE = /(?<=\n\d+:).+/g;
/** Matches the address of one of these providers, or of one of their resources. */
const HELM_OR_KUBERNETES = /\b(?:helm|kubernetes|kubectl)(?:_|"\](?:\.[\w-]+)?$)/;

/** Values that Helm, its provider and the API server write without quotes. */
const UNQUOTED_VALUES = [
  // The provider appends a document that it cannot parse.
  /---> (?:(?:error converting YAML to JSON|yaml|line \d+): )*(?:(?:(?:did|could) not find expected (?:key|node content|'.'(?: or '.'| indicator)?)|found (?:character that cannot start any token|unexpected end of stream|unknown escape character)|(?:mapping values|block sequence entries) are not allowed in this context) )?([^]*)/dg,
  /\bwith value ([^]*?)(?:: (?:key "[^"]*" has no value(?: \(cannot end with ,\))?|list must terminate with '\}')$|$)/dg,
  /\bcan't iterate over (.*)/dg,
  /@@ -\d+(?:,\d+)? \+\d+(?:,\d+)? @@ ([^]*?)(?: && cannot patch |$)/dg,
  /\bis (\d{4,})\b/dg,
];
/** The message of a chart's `fail` or `required`, or of an admission policy. It may hold any value, unquoted. */
const FREE_TEXT = /(?:execution error at \([^)]*\)|error calling (?:fail|required)|denied (?:the )?request): ([^]*)/dg;
const ASSIGNMENT = /(?<![\w.-])([\w.-]{2,100})=(?=\S)/g;
const TOKEN = /[\w+/=-]{8,}/g;
/** A UUID, a time, a duration or a plain number. */
const NOT_A_TOKEN = /^(?:[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|[\d-]+T\d+|[\dhms]+|[\d/-]+)$/;

/**
 * The parts to hide in an error or a warning, whose lines are trimmed. Both may quote anything that a release holds. An
 * error may also quote values that are not in the plan, and so may a warning about a resource that is given one.
 */
export function messageSpans(lines: string, known: KnownText, isError: boolean): Span[] {
  const locations = spansOf(lines, LOCATION);
  const sourceLiterals = locations.flatMap(location =>
    spansWithin(lines, location, text =>
      spansOf(text, SOURCE_LINE).flatMap(span =>
        spansWithin(text, span, line => (isError || withoutCredentials(line) !== line ? literalSpans(line) : [])),
      ),
    ),
  );
  const oneLine = lines.replaceAll('\n', ' ');
  const alwaysHidden = [...sourceLiterals, ...known.secretSpans(oneLine), ...urlCredentialSpans(oneLine)];
  // The engine draws `├` before the values of an expression that it quotes.
  if (ROUTINE_WARNING.test(lines) && !lines.includes('├')) return alwaysHidden;

  const message = withSpansBlanked(lines, locations).replaceAll('\n', ' ').trimEnd();
  const unquotedValues = groupSpans(message, UNQUOTED_VALUES);
  const rest = withSpansBlanked(message, unquotedValues);
  const address = SUBJECT.exec(lines)?.[1];
  const mayQuoteUnknownSecret = isError || (address !== undefined && !known.hasAllSecretsOf(address));
  return [
    ...alwaysHidden,
    ...known.hiddenSpans(message),
    ...unquotedValues,
    ...freeTextSpans(message, address ?? '', known),
    ...quotedSpans(rest, quotation => (mayQuoteUnknownSecret ? isShownInError : isShownInWarning)(quotation, known)),
    ...spansOf(rest, /\S+/g, word => word.includes('=')).flatMap(word => spansWithin(rest, word, assignedCredential)),
    ...(mayQuoteUnknownSecret && (address === undefined || HELM_OR_KUBERNETES.test(address))
      ? spansOf(rest, TOKEN, token => isGenerated(token) && !known.isOpen(token))
      : []),
  ];
}

/** All that follows a credential's name in a word such as `Server=db;Password=x`. A password may hold any separator. */
function assignedCredential(word: string): Span[] {
  const assignment = [...word.matchAll(ASSIGNMENT)].find(([, name = '']) => isCredentialName(name));
  return assignment ? [{ start: assignment.index + assignment[0].length, end: word.length }] : [];
}

function isGenerated(token: string): boolean {
  if (NOT_A_TOKEN.test(token)) return false;
  return token
    .split(/[_/-]/)
    .some(word => !/^(?:\d+|[a-z]+)$/.test(word) && (looksGenerated(word) || (word.length >= 8 && !readsAsName(word))));
}

/** A secret may look like prose, so free text is hidden whole unless the plan holds all the secrets. */
function freeTextSpans(message: string, address: string, known: KnownText): Span[] {
  return groupSpans(message, [FREE_TEXT]).flatMap(span =>
    known.hasAllSecretsOf(address)
      ? spansWithin(message, span, text => wordSpans(text, word => known.isHidden(word)))
      : span,
  );
}

function groupSpans(text: string, patterns: readonly RegExp[]): Span[] {
  return patterns.flatMap(pattern => [...text.matchAll(pattern)].flatMap(match => spanOfGroup(match, 1)));
}

function spanOfGroup({ indices }: RegExpExecArray, group: number): Span[] {
  const [start = 0, end = 0] = indices?.[group] ?? [];
  return start < end ? [{ start, end }] : [];
}

/** Replaces the spans with spaces, which keeps the offsets valid. */
function withSpansBlanked(text: string, spans: readonly Span[]): string {
  let result = '';
  for (const { start, end } of spans.toSorted((left, right) => left.start - right.start)) {
    result = (result + text.slice(result.length, Math.max(start, result.length))).padEnd(end);
  }
  return result + text.slice(result.length);
}
