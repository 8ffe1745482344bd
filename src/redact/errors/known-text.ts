import { once } from '../../base/collections';
import { childOf, childrenOf, leavesOf, parseJson, stringOf } from '../../base/json';
import { isCredentialName, withoutCredentials } from '../../disclosure/credentials';
import { searchForAny } from '../../disclosure/secrets/encodings';
import { isOrdinary, leafText, readsAsName } from '../../disclosure/secrets/ordinary';
import { spansOf, type Span } from '../../disclosure/secrets/search';
import { textsIn } from '../../disclosure/secrets/sources';
import { HIDDEN } from '../../disclosure/shown';
import { hiddenLeaves, isCredentialLeaf, visibleValues } from '../../disclosure/values/hidden';
import type { DisclosureContext } from '../../disclosure/values/inputs';
import { provenanceOfInput } from '../../disclosure/values/provenance';
import { isUnknownDocument } from '../../disclosure/values/source-documents';
import { parseFile } from '../../hcl/parse';
import { ParseError, tryParse } from '../../hcl/parse-error';
import type { Body, Expression } from '../../hcl/syntax';
import { generatedType } from '../../hcl/walk';
import type { Input } from '../../helm/inputs';
import { readRelease, releaseOf, type Release } from '../../helm/release';
import { UNKNOWN } from '../../helm/values/tree';
import { hasMark, markedPaths } from '../../terraform/plan/marks';
import { isRelease, type Resource } from '../../terraform/plan/plan';

/** Tells which texts in an engine's messages are secret, and which may be shown. */
export interface KnownText {
  /** The secrets that are masked in any text. */
  secretSpans(text: string): Span[];
  /** Also masked in messages: secrets that are ordinary text, and hidden values. Slow: it reads every release. */
  hiddenSpans(text: string): Span[];
  /** Whether the text equals a hidden value or key, or one line of it. */
  isHidden(text: string): boolean;
  /** Whether the text equals a release's name or value that Terraform shows. */
  isOpen(text: string): boolean;
  /** Whether the plan holds every secret that the resource is given, so that they can all be searched for. */
  hasAllSecretsOf(address: string): boolean;
}

/** How the engine was started: the only record of ephemeral variables, and of any variable if planning failed. */
export interface EngineCall {
  readonly env?: Readonly<Record<string, string | undefined>> | undefined;
  readonly args?: readonly string[] | undefined;
}

const WORD = /[^\s"'`=,:()[\]{}.]+(?:\.[^\s"'`=,:()[\]{}.]+){0,20}/g;
/** By Terraform's convention, a write-only argument ends in `_wo`. The plan holds only its revision, if it has one. */
const WRITE_ONLY = /_wo(?:_revision|_version)?$/;
const SHORTEST_WORD = 4;

export function knownTextFromPlan(context: DisclosureContext, call: EngineCall = {}): KnownText {
  const { plan, gate } = context;
  const releases = once(() => plan.resources.filter(isRelease).map(resource => readRelease(resource)));
  const hiddenLines = once(
    () =>
      new Set(
        linesOf(releases().flatMap(release => hiddenTexts(context, release))).filter(
          line => !gate.secrets.identifiesRelease(line),
        ),
      ),
  );
  const searchHidden = once(() => searchForAny([...hiddenLines()].filter(text => !isOrdinary(text))));
  const openValues = once(
    () =>
      new Set(
        releases()
          .flatMap(release => leavesOf(visibleValues(context, release, 'after')))
          .map(([, value]) => leafText(value)),
      ),
  );
  const fromCall = knownTextFromSecrets(
    variablesOf(call).flatMap(([name, value]) => (plan.variables.get(name) == null ? textsOfVariable(value) : [])),
  );
  const isOrdinarySecret = (word: string): boolean =>
    !gate.secrets.identifiesRelease(word) && gate.secrets.equalTo(word).some(secret => secret.markedItself);
  return {
    secretSpans: text => [...gate.secrets.spansInJoinedLines(text), ...fromCall.secretSpans(text)],
    hiddenSpans: text => [...searchHidden()(text), ...wordSpans(text, isOrdinarySecret), ...fromCall.hiddenSpans(text)],
    isHidden: text => hiddenLines().has(text) || fromCall.isHidden(text),
    isOpen: text => gate.secrets.identifiesRelease(text) || openValues().has(text),
    hasAllSecretsOf: address => hasAllSecrets(plan.byAddress.get(address), context),
  };
}

/** The strings and keys that a diff of a release would hide, and its notes. */
function hiddenTexts(context: DisclosureContext, release: Release): string[] {
  // The plan lacks the credentials that are written into an unknown document.
  const sourceLeaves = (release.after?.inputs.filter(isUnknownDocument) ?? [])
    .flatMap(input => provenanceOfInput(context, release.resource, input).documents())
    .flatMap(tree => leavesOf(tree).map(([path, value]) => ({ tree, path, value })));
  return [
    ...sourceLeaves.filter(isCredentialLeaf).map(({ value }) => leafText(value)),
    ...hiddenLeaves(context, release).flatMap(({ value, hiddenKeys }) => [stringOf(value) ?? '', ...hiddenKeys]),
    stringOf(childOf(release.before?.metadata, 'notes')) ?? '',
  ].filter(text => text !== HIDDEN && text !== UNKNOWN);
}

/** No plan holds a write-only value, or one that is made during the apply. */
function hasAllSecrets(resource: Resource | undefined, { evaluator }: DisclosureContext): boolean {
  if (!resource) return false;
  const { afterSensitive, unknown } = resource;
  const plannedNames = [resource.after, unknown].flatMap(childrenOf).flatMap(([name, value]) => (value ? name : []));
  const names = [...plannedNames, ...argumentNames(evaluator.scopedBlock(resource)?.body)];
  if (names.some(name => WRITE_ONLY.test(String(name)))) return false;
  if (!isRelease(resource)) return !markedPaths(afterSensitive).some(path => hasMark(unknown, path));
  const { before, after } = releaseOf(resource);
  return ![before, after].some(
    state => state && (state.writeOnlyRevision > 0 || state.inputs.some(mayHoldUnknownSecret)),
  );
}

/** The names of a block's arguments and nested blocks, at any depth. */
function argumentNames(body: Body | undefined): string[] {
  if (!body) return [];
  return [...body.attributes.keys(), ...body.blocks.flatMap(block => [generatedType(block), ...argumentNames(block)])];
}

/** Provider 2 can lose the mark of a list that is unknown as a whole. */
function mayHoldUnknownSecret({ unknown, sensitive, path }: Input): boolean {
  return unknown && (sensitive || path.length === 1);
}

/** Without a plan, only a variable's name and value can suggest that it is sensitive. */
export function knownTextWithoutPlan(call: EngineCall): KnownText {
  return knownTextFromSecrets(
    variablesOf(call).flatMap(([name, value]) => {
      const holdsCredential = isCredentialName(name) || withoutCredentials(value) !== value;
      return textsOfVariable(value).filter(text => holdsCredential || !readsAsName(text));
    }),
  );
}

function knownTextFromSecrets(secrets: readonly string[]): KnownText {
  const lines = new Set(linesOf(secrets));
  const isHidden = (text: string): boolean => lines.has(text);
  return {
    secretSpans: searchForAny([...lines].filter(text => !isOrdinary(text))),
    hiddenSpans: text => wordSpans(text, isHidden),
    isHidden,
    isOpen: () => false,
    hasAllSecretsOf: () => false,
  };
}

function linesOf(texts: readonly string[]): string[] {
  return texts.flatMap(text => text.split('\n').map(line => line.trim())).filter(line => line !== '');
}

/** The words that pass a test. Very short ones, and YAML's keywords, are too common to hide. */
export function wordSpans(text: string, isSecret: (word: string) => boolean): Span[] {
  return spansOf(
    text,
    WORD,
    word => word.length >= SHORTEST_WORD && !/^(?:true|false|null)$/.test(word) && isSecret(word),
  );
}

/** The variables that `TF_VAR_name`, `-var name=value` and `-var=name=value` set. */
function variablesOf({ env = {}, args = [] }: EngineCall): [name: string, value: string][] {
  return [
    ...Object.entries(env).map(([name, value = '']) => /^TF_VAR_([^=]+)=(.+)/s.exec(`${name}=${value}`)),
    ...args.map((argument, position) =>
      /^--?var=([^=]+)=(.+)/s.exec(/^--?var$/.test(argument) ? `${argument}=${args[position + 1] ?? ''}` : argument),
    ),
  ].flatMap(match => {
    const [, name, value = ''] = match ?? [];
    return name === undefined ? [] : [[name, value]];
  });
}

/** A variable's value as it is given and, if that is a map or a list in HCL or JSON, each string and number in it. */
function textsOfVariable(value: string): string[] {
  // JSON has escapes that HCL lacks, and may hold `${`.
  const json = parseJson(value);
  if (json !== undefined) return [value, ...textsIn(json)];
  const parsed = tryParse(() => parseFile({ path: '', text: `value = (${value}\n)`, downloaded: false }));
  return [value, ...(parsed instanceof ParseError ? [] : scalarsIn(parsed.body.attributes.get('value')))];
}

function scalarsIn(expression: Expression | undefined): string[] {
  if (expression?.kind === 'tuple') return expression.items.flatMap(scalarsIn);
  if (expression?.kind === 'object') return expression.entries.flatMap(({ value }) => scalarsIn(value));
  return expression?.kind === 'literal' ? textsIn(expression.value) : [];
}
