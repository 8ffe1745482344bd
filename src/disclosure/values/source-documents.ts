// One unknown value makes a whole `values` document unknown in the plan. The source still has the rest of it.
import { cached, once, perObject } from '../../base/collections';
import { isList, isObject, stringOf, valueAt, type Json, type JsonObject, type Path } from '../../base/json';
import type { Difference } from '../../helm/diff/diff';
import type { Input, ValuesDocument } from '../../helm/inputs';
import { perRelease } from '../../helm/memo';
import type { Release, ReleaseState } from '../../helm/release';
import { changesTo, valueChanges } from '../../helm/values/changes';
import { mergedValues, mergedWithDocuments, type MergedValues } from '../../helm/values/merge';
import { entriesOf, UNKNOWN, UNKNOWN_KEYS } from '../../helm/values/tree';
import { plannedValues, plannedValuesFrom, type PlannedValues } from '../../helm/values/values';
import type { YamlDetails } from '../../helm/yaml/construct';
import { readYamlDetails } from '../../helm/yaml/read';
import type { Evaluator } from '../../terraform/eval/evaluator';
import { PLACEHOLDER_PATTERN, PlaceholderResolver } from '../../terraform/eval/placeholders';
import { elementsOf, plannedAttribute } from '../../terraform/eval/resolve';
import { encodedIn } from '../../terraform/eval/text';
import { shapeOf } from '../../terraform/eval/select';
import type { Resource } from '../../terraform/plan/plan';
import { mayBeCredential } from '../credentials';
import type { Gate } from '../gate';
import { leafText } from '../secrets/ordinary';
import type { DisclosureContext } from './inputs';
import { provenanceOfInput } from './provenance';

/**
 * A release's new values, with each unknown document computed from the source as far as that goes. In such a document,
 * possible secrets are `UNKNOWN` too.
 */
export interface ValuesWithSource {
  /** The unknown inputs that the source tells something about. */
  readonly computedInputs: readonly Input[];
  /** Like `mergedValues`. */
  readonly merged: (after: ReleaseState) => MergedValues;
  /** Like `plannedValues`. */
  readonly planned: () => PlannedValues | undefined;
  /** Like `valueChanges`. */
  readonly changes: () => readonly Difference[] | undefined;
  /** How the YAML that sets a planned value is written. `undefined` if no YAML text sets it. */
  readonly detailsAt: (path: Path) => YamlDetails | undefined;
  /** For an unknown string in a document: the texts around its unknown parts. `undefined` if it may hold a secret. */
  readonly knownTextsAt: (path: Path) => readonly string[] | undefined;
}

interface SourceDocument {
  readonly tree: JsonObject;
  readonly details: () => YamlDetails;
  readonly knownTextsAt: ValuesWithSource['knownTextsAt'];
}

const resultsOf = perRelease<Release, Map<Gate, ValuesWithSource>>(() => new Map());

export function valuesWithSource(context: DisclosureContext, release: Release): ValuesWithSource {
  return cached(resultsOf(release), context.gate, () => fillFromSource(context, release));
}

export function isUnknownDocument(input: Input | undefined): input is ValuesDocument & { readonly unknown: true } {
  return input?.argument === 'values' && input.unknown;
}

function fillFromSource(context: DisclosureContext, release: Release): ValuesWithSource {
  const { after, resource } = release;
  const documents = new Map<Input, SourceDocument[]>();
  for (const input of after?.inputs.filter(isUnknownDocument) ?? []) {
    const found = sourceDocuments(context, resource, input);
    if (found.length > 0) documents.set(input, found);
  }
  const isFilled = documents.size > 0;
  const treesOf = (input: Input): JsonObject[] | undefined => documents.get(input)?.map(({ tree }) => tree);
  const merged = isFilled ? perObject((state: ReleaseState) => mergedWithDocuments(state, treesOf)) : mergedValues;
  const planned = once(() => (isFilled ? plannedValuesFrom(release, merged) : plannedValues(release)));
  const documentAt = (path: Path): SourceDocument | undefined => {
    const input = planned()?.inputAt(path);
    return input && documents.get(input)?.findLast(({ tree }) => valueAt(tree, path) !== undefined);
  };
  return {
    computedInputs: [...documents.keys()],
    merged,
    planned,
    changes: once(() => (isFilled ? changesTo(release, planned) : valueChanges(release))),
    detailsAt: path => {
      const input = planned()?.inputAt(path);
      return input?.argument === 'values' ? (documentAt(path) ?? input).details() : undefined;
    },
    knownTextsAt: path => documentAt(path)?.knownTextsAt(path),
  };
}

/** One document, or several if the whole list is unknown. None if the source tells no key. */
function sourceDocuments(context: DisclosureContext, resource: Resource, input: Input): SourceDocument[] {
  const { evaluator, gate } = context;
  if (!evaluator.modules.source) return [];
  if (input.path.length === 1 && !shapeOf(evaluator.value(resource, input.path))) return [];
  const provenance = provenanceOfInput(context, resource, input);
  const documents = provenance.documents();
  const trees = documents.map(document => (isObject(document) ? withoutSecrets(document, gate) : UNKNOWN_KEYS));
  const tellsAKey = trees.some(tree => Object.keys(tree).some(key => key !== UNKNOWN));
  // If the source gives nothing unknown, it is not the source that the plan was made from.
  if (!tellsAKey || !documents.some(hasUnknownPart)) return [];
  const texts = once(() => sourceTexts(evaluator, resource, input));
  return trees.map((tree, position) => ({
    tree,
    details: once(() => readYamlDetails(texts()[position] ?? '')),
    knownTextsAt: path => {
      const parts = stringOf(valueAt(provenance.outlines()[position], path))?.split(new RegExp(PLACEHOLDER_PATTERN));
      if (!parts || parts.length < 2 || !provenance.isOpenLeaf(path, UNKNOWN)) return undefined;
      return mayBeSecret(tree, path, parts.join('unknown'), gate) ? undefined : parts;
    },
  }));
}

function hasUnknownPart(json: Json | undefined): boolean {
  return typeof json === 'object' && json !== null
    ? Object.entries(json).flat().some(hasUnknownPart)
    : json === UNKNOWN;
}

function mayBeSecret(document: JsonObject, path: Path, value: Json, gate: Gate): boolean {
  return mayBeCredential(document, path, value) || gate.holdsSecret(leafText(value));
}

/** Puts `UNKNOWN` for each possible secret, and for each inner map that has an unknown key. */
function withoutSecrets(document: JsonObject, gate: Gate): JsonObject {
  const visitMap = (map: JsonObject, path: Path): JsonObject =>
    Object.fromEntries(entriesOf(map).map(([key, child]) => [key, visit(child, [...path, key])]));
  const visit = (value: Json, path: Path): Json => {
    if (isList(value)) return value.map((item, index) => visit(item, [...path, index]));
    if (isObject(value)) return Object.hasOwn(value, UNKNOWN) ? UNKNOWN : visitMap(value, path);
    return mayBeSecret(document, path, value, gate) ? UNKNOWN : value;
  };
  return visitMap(document, []);
}

/**
 * The text of each document of an unknown input, with placeholders in it. Nothing is masked. A document that
 * `yamlencode` or `jsonencode` writes has no text of its own.
 */
export function sourceTexts(evaluator: Evaluator, resource: Resource, { path }: Input): (string | undefined)[] {
  const value = evaluator.value(resource, path);
  return (path.length > 1 ? [value] : (elementsOf(value) ?? [])).map(document =>
    encodedIn(document) ? undefined : stringOf(new PlaceholderResolver(plannedAttribute).resolve(document)),
  );
}
