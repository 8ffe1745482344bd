// One unknown value makes a whole `values` document unknown in the plan. The source still has the rest of it.
import { cached, once, perObject } from '../../base/collections';
import {
  childOf,
  isList,
  isObject,
  sameValue,
  stringOf,
  valueAt,
  type Json,
  type JsonObject,
  type Path,
  type Step,
} from '../../base/json';
import type { Difference } from '../../helm/diff/diff';
import type { Input, ValuesDocument } from '../../helm/inputs';
import { perRelease } from '../../helm/memo';
import type { Release, ReleaseState } from '../../helm/release';
import { changesTo, valueChanges } from '../../helm/values/changes';
import { mergedValues, mergedWithDocuments, type MergedValues } from '../../helm/values/merge';
import { entriesOf, holdsUnknown, UNKNOWN, UNKNOWN_KEYS } from '../../helm/values/tree';
import { plannedValues, plannedValuesFrom, type PlannedValues } from '../../helm/values/values';
import type { YamlDetails } from '../../helm/yaml/construct';
import { readYaml, readYamlDetails } from '../../helm/yaml/read';
import type { Evaluator } from '../../terraform/eval/evaluator';
import {
  holdsPlaceholder,
  PLACEHOLDER_PATTERN,
  PlaceholderResolver,
} from '../../terraform/eval/provenance/placeholders';
import { possibleResults } from '../../terraform/eval/possible-results';
import { elementsOf, plannedAttribute } from '../../terraform/eval/resolve';
import { encodedIn } from '../../terraform/eval/text';
import { shapeOf } from '../../terraform/eval/select';
import type { Value } from '../../terraform/eval/value';
import type { Resource } from '../../terraform/plan/plan';
import { mayBeCredential } from '../credentials';
import type { Gate } from '../gate';
import type { DisclosureContext } from './inputs';
import { provenanceOfInput, withLonePlaceholdersAsKeys } from './provenance';

/** A release's new values, with each unknown document computed from the source as far as that goes. Nothing is masked. */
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

const valuesByGateOf = perRelease<Release, Map<Gate, ValuesWithSource>>(() => new Map());

export function valuesWithSource(context: DisclosureContext, release: Release): ValuesWithSource {
  return cached(valuesByGateOf(release), context.gate, () => fillFromSource(context, release));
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
  const hasSourceDocuments = documents.size > 0;
  const treesOf = (input: Input): JsonObject[] | undefined => documents.get(input)?.map(({ tree }) => tree);
  const merged = hasSourceDocuments
    ? perObject((state: ReleaseState) => mergedWithDocuments(state, treesOf))
    : mergedValues;
  const planned = once(() => (hasSourceDocuments ? plannedValuesFrom(release, merged) : plannedValues(release)));
  const documentAt = (path: Path): SourceDocument | undefined => {
    const input = planned()?.inputAt(path);
    return input && documents.get(input)?.findLast(({ tree }) => valueAt(tree, path) !== undefined);
  };
  return {
    computedInputs: [...documents.keys()],
    merged,
    planned,
    changes: once(() => (hasSourceDocuments ? changesTo(release, planned) : valueChanges(release))),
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
  const isHidden = (path: Path): boolean => !provenance.isOpenLeaf(path, UNKNOWN);
  const values = documentValues(evaluator, resource, input);
  const trees = provenance.documents().map((document, position) => {
    const value = values[position];
    const samples = value && isObject(document) ? possibleResults(encodedIn(value) ?? value) : [];
    const tree = samples.length > 0 ? certainPart(document, samples.map(parsedSample), [], isHidden) : UNKNOWN;
    return isObject(tree) ? tree : UNKNOWN_KEYS;
  });
  const tellsAKey = trees.some(tree => Object.keys(tree).some(key => key !== UNKNOWN));
  // If the source gives nothing unknown, it is not the source that the plan was made from.
  if (!tellsAKey || !trees.some(holdsUnknown)) return [];
  const texts = once(() => sourceTexts(evaluator, resource, input));
  return trees.map((tree, position) => ({
    tree,
    details: once(() => readYamlDetails(texts()[position] ?? '')),
    knownTextsAt: path => {
      const parts = stringOf(valueAt(provenance.outlines()[position], path))?.split(new RegExp(PLACEHOLDER_PATTERN));
      if (!parts || parts.length < 2 || isHidden(path)) return undefined;
      const text = parts.join('unknown');
      return mayBeCredential(tree, path, text) || gate.holdsSecret(text) ? undefined : parts;
    },
  }));
}

/** `undefined` for text that is not YAML. */
function parsedSample(sample: Json): Json | undefined {
  if (typeof sample !== 'string') return sample;
  const { value, fault } = readYaml(sample);
  return fault ? readYaml(withLonePlaceholdersAsKeys(sample)).value : (value ?? {});
}

/**
 * The part of a document on which all samples of it agree. The rest is `UNKNOWN`, as is an inner map whose keys are not
 * all known. A sample is one possible result of the document's expression. `part` has `UNKNOWN` for secrets too, and
 * those are taken from the samples.
 */
function certainPart(
  part: Json,
  samples: readonly (Json | undefined)[],
  path: Path,
  isHidden: (path: Path) => boolean,
): Json {
  const [first] = samples;
  const isCertain = first !== undefined && !holdsPlaceholder(first) && samples.every(one => sameValue(one, first));
  const childPart = (child: Json, step: Step): Json => {
    const childSamples = samples.map(sample => childOf(sample, step));
    return certainPart(child, childSamples, [...path, step], isHidden);
  };
  if (isList(part)) {
    return samples.every(sample => isList(sample) && sample.length === part.length) ? part.map(childPart) : UNKNOWN;
  }
  if (isObject(part) && samples.every(isObject)) {
    const knownEntries = entriesOf(part).filter(([key]) => key !== UNKNOWN);
    const entries = Object.fromEntries(knownEntries.map(([key, child]) => [key, childPart(child, key)]));
    const hasUnknownKeys = samples.flatMap(Object.keys).some(key => !Object.hasOwn(entries, key));
    if (!hasUnknownKeys) return entries;
    if (path.length === 0) return { ...entries, ...UNKNOWN_KEYS };
  } else if (part !== UNKNOWN) return isCertain && part === first ? part : UNKNOWN;
  return isCertain && isHidden(path) ? first : UNKNOWN;
}

/** The expression of each document of an input. There are several if the whole list is unknown. */
function documentValues(evaluator: Evaluator, resource: Resource, { path }: Input): Value[] {
  const value = evaluator.value(resource, path);
  return path.length > 1 ? [value] : (elementsOf(value) ?? []);
}

/**
 * The text of each document of an unknown input, with placeholders in it. Nothing is masked. A document that
 * `yamlencode` or `jsonencode` writes has no text of its own.
 */
export function sourceTexts(evaluator: Evaluator, resource: Resource, input: Input): (string | undefined)[] {
  return documentValues(evaluator, resource, input).map(document =>
    encodedIn(document) ? undefined : stringOf(new PlaceholderResolver(plannedAttribute).resolve(document)),
  );
}
