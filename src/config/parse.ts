import { safeParse, type BaseIssue } from 'valibot';
import {
  Composer,
  isMap,
  isNode,
  isScalar,
  isSeq,
  Lexer,
  LineCounter,
  Parser,
  visit,
  type CST,
  type Document,
} from 'yaml';
import { InputError } from '../base/errors';
import type { Path } from '../base/json';
import { nearest } from '../base/nearest';
import { DEFAULT_CONFIG, type Config } from './config';
import { CONFIG_SCHEMA, IGNORE_SCHEMA, RULE_IDS } from './schema';

const MAX_NESTING = 50;

/** The parser would read a file with bare carriage returns as one line, perhaps a comment. */
export function withLineFeeds(text: string): string {
  return text.replace(/\r\n?/g, '\n');
}

/** Reads the text of a configuration file. `name` is for messages. */
export function parseConfig(text: string, name: string): Config {
  const lineCounter = new LineCounter();
  const placeAt = (offset: number): string => `${name}:${lineCounter.linePos(offset).line}`;
  const [document, secondDocument] = new Composer({ logLevel: 'error' }).compose(
    tokensOf(withLineFeeds(text), lineCounter, placeAt),
    true,
  );
  if (!document) return DEFAULT_CONFIG;
  if (secondDocument) {
    throw new InputError(
      `${placeAt(secondDocument.range[0])}: a second YAML document starts here, and only one is read`,
    );
  }
  const fault = syntaxFault(document);
  if (fault) throw new InputError(`${placeAt(fault.offset)}: ${fault.message}`);

  const parseResult = safeParse(CONFIG_SCHEMA, dataOf(document, name));
  if (!parseResult.success) {
    // Report the cause first: a later `version` (the literal) leads to unknown keys, and a typo to a missing key.
    const issue =
      parseResult.issues.find(issue => issue.type === 'literal' || isUnknownKey(issue)) ?? parseResult.issues[0];
    throw new InputError(`${placeAt(offsetOf(document, pathOf(issue)))}: ${describeIssue(issue)}`);
  }
  const { 'fail-on': failOn, strict = DEFAULT_CONFIG.strict, rules, ignore } = parseResult.output;
  return {
    failOn,
    strict,
    rules: rules ?? {},
    ignores: (ignore ?? []).map((entry, index) => ({
      ...entry,
      place: placeAt(offsetOf(document, ['ignore', index])),
    })),
  };
}

/** Does what `Parser.parse` does, with a limit on nesting, since each level takes a kilobyte of memory. */
function* tokensOf(text: string, lineCounter: LineCounter, placeAt: (offset: number) => string): Generator<CST.Token> {
  const parser = new Parser(lineCounter.addNewLine);
  lineCounter.addNewLine(0);
  for (const lexeme of new Lexer().lex(text)) {
    yield* parser.next(lexeme);
    if (parser.stack.length > MAX_NESTING) {
      throw new InputError(`${placeAt(parser.offset)}: it nests more than ${MAX_NESTING} levels deep`);
    }
  }
  yield* parser.end();
}

/**
 * The first syntax error, in tfhelm's words. The parser's messages quote the file, which may be a plan given by
 * mistake.
 */
function syntaxFault(document: Document): { offset: number; message: string } | undefined {
  const anchors = new Set<string | undefined>();
  let unknownAliasOffset: number | undefined;
  visit(document, {
    Value: (_, node) => void anchors.add(node.anchor),
    Alias: (_, alias) => void (unknownAliasOffset ??= anchors.has(alias.source) ? undefined : alias.range?.[0]),
  });
  if (unknownAliasOffset !== undefined) {
    return { offset: unknownAliasOffset, message: "a pattern that starts with * needs 'single quotes' around it" };
  }
  const [error] = document.errors;
  return (
    error && { offset: error.pos[0], message: `not valid YAML (${error.code.toLowerCase().replaceAll('_', ' ')})` }
  );
}

function dataOf(document: Document, name: string): unknown {
  try {
    return document.toJS() ?? {};
  } catch {
    throw new InputError(`${name}: its YAML aliases expand too far`);
  }
}

function pathOf(issue: BaseIssue<unknown>): Path {
  return (issue.path ?? []).map(({ key }) => (typeof key === 'number' ? key : String(key)));
}

/** Where the key or item at a path starts, or else the nearest one above it. */
function offsetOf(document: Document, path: Path): number {
  const step = path.at(-1);
  if (step === undefined) return 0;
  const parent = document.getIn(path.slice(0, -1), true);
  const node = isMap(parent)
    ? parent.items.find(({ key }) => isScalar(key) && String(key.value) === step)?.key
    : isSeq(parent) && parent.get(step, true);
  return (isNode(node) ? node.range?.[0] : undefined) ?? offsetOf(document, path.slice(0, -1));
}

function isUnknownKey(issue: BaseIssue<unknown>): boolean {
  return issue.type === 'strict_object' && issue.expected === 'never';
}

function describeIssue(issue: BaseIssue<unknown>): string {
  const path = pathOf(issue);
  const key = path.at(-1);
  if (typeof key === 'string' && Array.isArray(issue.path?.at(-1)?.input)) {
    return 'this must be a map of keys and values, not a list';
  }
  if (isUnknownKey(issue)) {
    if (path.length > 1 && path[0] === 'rules') return unknownName('rule', String(key), RULE_IDS);
    return unknownName('key', String(key), Object.keys((path.length > 1 ? IGNORE_SCHEMA : CONFIG_SCHEMA).entries));
  }
  if (key === undefined) return `the file ${issue.message}`;
  if (typeof key === 'number') return `an entry of "ignore" ${issue.message}`;
  if (issue.input === undefined) return `this entry needs "${key}"`;
  if (key === 'rule' && typeof issue.input === 'string') return unknownName('rule', issue.input, RULE_IDS);
  return `"${key}" ${issue.message}`;
}

function unknownName(kind: string, typedName: string, names: readonly string[]): string {
  return `unknown ${kind} "${typedName}". Did you mean "${nearest(typedName, names) ?? ''}"?`;
}
