import { once } from '../../base/collections';
import { childOf, childrenOf, leavesOf, stringOf } from '../../base/json';
import { isCredentialName } from '../../disclosure/credentials';
import { searchForAny } from '../../disclosure/secrets/encodings';
import { isOrdinary, leafText, readsAsName } from '../../disclosure/secrets/ordinary';
import { spansOf, type Span } from '../../disclosure/secrets/search';
import { HIDDEN } from '../../disclosure/shown';
import { hiddenLeaves, visibleValues } from '../../disclosure/values/hidden';
import type { DisclosureContext } from '../../disclosure/values/inputs';
import { unescapeHcl } from '../../hcl/strings';
import type { Input } from '../../helm/inputs';
import { readRelease, releaseOf, type Release } from '../../helm/release';
import { UNKNOWN } from '../../helm/values/tree';
import { hasMark, markedPaths } from '../../terraform/plan/marks';
import { isRelease, type Resource } from '../../terraform/plan/plan';

/** Tells which texts in an engine's messages are secret, and which may be shown. */
export interface KnownText {
  /** The secrets that are masked in any text. */
  secretSpans(text: string): Span[];
  /**
   * The further texts to mask in messages: ordinary secrets and hidden values. It is slow, as it reads every release.
   */
  hiddenSpans(text: string): Span[];
  /** Whether the text equals a hidden value or key, or one line of it. */
  isHidden(text: string): boolean;
  /** Whether the text equals a release's name or value that Terraform shows. */
  isOpen(text: string): boolean;
  /** Whether the plan holds every secret that the resource is given, so that they can all be searched for. */
  hasAllSecretsOf(address: string): boolean;
}

/**
 * How the engine was started. This is the only record of ephemeral variables, and of any variable if planning failed.
 */
export interface EngineCall {
  readonly env?: Readonly<Record<string, string | undefined>> | undefined;
  readonly args?: readonly string[] | undefined;
}

const WORD = /[^\s"'`=,:()[\]{}.]+(?:\.[^\s"'`=,:()[\]{}.]+){0,20}/g;
const QUOTED_KEY_OR_VALUE = /"((?:[^"\\]|\\.)*)"(\s*[:=])?/g;
const SHORTEST_WORD = 4;

export function knownFromPlan(context: DisclosureContext, call: EngineCall = {}): KnownText {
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
  const fromCall = knownFromSecrets(
    variablesOf(call).flatMap(([name, value]) => (plan.variables.get(name) == null ? value : [])),
  );
  const isOrdinarySecret = (word: string): boolean =>
    !gate.secrets.identifiesRelease(word) && gate.secrets.equalTo(word).some(secret => secret.markedItself);
  return {
    secretSpans: text => [...gate.secrets.spansInJoinedLines(text), ...fromCall.secretSpans(text)],
    hiddenSpans: text => [...searchHidden()(text), ...wordSpans(text, isOrdinarySecret), ...fromCall.hiddenSpans(text)],
    isHidden: text => hiddenLines().has(text) || fromCall.isHidden(text),
    isOpen: text => gate.secrets.identifiesRelease(text) || openValues().has(text),
    hasAllSecretsOf: address => hasAllSecrets(plan.byAddress.get(address)),
  };
}

/** The strings and keys that a diff of a release would hide, and its notes. */
function hiddenTexts(context: DisclosureContext, release: Release): string[] {
  return [
    ...hiddenLeaves(context, release).flatMap(({ value, hiddenKeys }) => [stringOf(value) ?? '', ...hiddenKeys]),
    stringOf(childOf(release.before?.metadata, 'notes')) ?? '',
  ].filter(text => text !== HIDDEN && text !== UNKNOWN);
}

/** No plan holds a `set_wo` value, or one that is made during the apply. */
function hasAllSecrets(resource: Resource | undefined): boolean {
  if (!resource || (!isRelease(resource) && isGivenUnplannedSecret(resource))) return false;
  const { before, after } = releaseOf(resource);
  return ![before, after].some(
    state =>
      state &&
      (state.writeOnlyRevision > 0 || state.isUnknown('set_wo_revision') || state.inputs.some(mayHoldNewSecret)),
  );
}

/** A write-only argument is null in the plan, but one such as `data_wo_revision` shows that it is in use. */
function isGivenUnplannedSecret({ after, afterSensitive, unknown }: Resource): boolean {
  return (
    markedPaths(afterSensitive).some(path => hasMark(unknown, path)) ||
    [...childrenOf(after), ...childrenOf(unknown)].some(
      ([name, value]) => /_wo_(?:revision|version)$/.test(String(name)) && Boolean(value),
    )
  );
}

/** Provider 2 can lose the mark of a list that is unknown as a whole. */
function mayHoldNewSecret({ unknown, sensitive, path }: Input): boolean {
  return unknown && (sensitive || path.length === 1);
}

/** Without a plan, only a variable's name and value can suggest that it is sensitive. */
export function knownWithoutPlan(call: EngineCall): KnownText {
  return knownFromSecrets(
    variablesOf(call).flatMap(([name, value]) => (isCredentialName(name) || !readsAsName(value) ? value : [])),
  );
}

function knownFromSecrets(secrets: readonly string[]): KnownText {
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

/** The variables that `TF_VAR_name`, `-var name=value` and `-var=name=value` set, with each string in a map or list. */
function variablesOf({ env = {}, args = [] }: EngineCall): [name: string, value: string][] {
  return [
    ...Object.entries(env).map(([name, value = '']) => /^TF_VAR_([^=]+)=(.+)/s.exec(`${name}=${value}`)),
    ...args.map((argument, position) =>
      /^--?var=([^=]+)=(.+)/s.exec(/^--?var$/.test(argument) ? `${argument}=${args[position + 1] ?? ''}` : argument),
    ),
  ].flatMap(match => {
    const [, name, value = ''] = match ?? [];
    return name === undefined
      ? []
      : [value, ...stringsInCollection(value)].map((text): [string, string] => [name, text]);
  });
}

function stringsInCollection(expression: string): string[] {
  const quoted = /^\s*[[{]/.test(expression) ? [...expression.matchAll(QUOTED_KEY_OR_VALUE)] : [];
  return quoted.flatMap(([, text = '', afterKey]) => (afterKey ? [] : unescapeHcl(text)));
}
