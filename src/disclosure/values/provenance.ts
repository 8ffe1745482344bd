// Where each leaf of a release's new values comes from. An input's expression is computed with placeholders for what is
// sensitive or not known, and the result is compared with the values that the plan holds.
import { cached, once } from '../../base/collections';
import { childOf, isList, isObject, sameValue, valueAt, type Json, type JsonObject, type Path } from '../../base/json';
import type { Input, SetEntry } from '../../helm/inputs';
import { valuesOfInput } from '../../helm/values/merge';
import { UNKNOWN } from '../../helm/values/tree';
import { readYaml, type YamlResult } from '../../helm/yaml/read';
import { originsOf } from '../../terraform/eval/evaluator';
import { textOf } from '../../terraform/eval/functions/builtins';
import { attributeOrigin, type Origin } from '../../terraform/eval/provenance/origin';
import {
  holdsPlaceholder,
  PLACEHOLDER_PATTERN,
  PlaceholderResolver,
  type PlaceholderValues,
} from '../../terraform/eval/provenance/placeholders';
import { influencesOf, weakerUse } from '../../terraform/eval/provenance/reads';
import { elementsOf, plannedAttribute } from '../../terraform/eval/resolve';
import { encodedIn } from '../../terraform/eval/text';
import { select } from '../../terraform/eval/select';
import { unwrap, type Value } from '../../terraform/eval/value';
import type { Resource } from '../../terraform/plan/plan';
import type { Gate } from '../gate';
import { mayBeMissingFromSecretSources, secretSourcesOf } from '../secrets/sources';
import { leavesByUse } from './cut-text';
import type { DisclosureContext } from './inputs';

/** A scalar that an input sets. The value `UNKNOWN` stands for a scalar, map or list that is known after the apply. */
export interface InputLeaf {
  readonly path: Path;
  readonly value: Json;
  readonly input: Input;
}

/** Leaves that come from one expression in the source, other than a plain literal. */
export interface TracedPart {
  readonly leaves: readonly InputLeaf[];
  readonly origins: readonly Origin[];
  /** The leaves depend on nothing but `origins`. False without source, or where the source differs from the plan. */
  readonly fullyTraced: boolean;
  /** Whether every leaf is made from the origins. If false, only some leaves may be, and it is not known which. */
  readonly reachesEveryLeaf: boolean;
  /** A key in the leaves' paths is made from the origins. */
  readonly reachesKey: boolean;
}

interface InputProvenance {
  readonly parts: () => readonly TracedPart[];
  /** The trees that the input sets. For an unknown input they come from the source, with `UNKNOWN` for secrets too. */
  readonly documents: () => readonly Json[];
  /** The same trees according to the source, with placeholders in them. Nothing is masked. */
  readonly outlines: () => readonly Json[];
  /** Whether the source gives this value at this path, and shows that no secret reaches it. */
  isOpenLeaf(path: Path, value: Json): boolean;
  /** Whether a secret reaches the last key of a path. `undefined` if the source does not tell. */
  keyAt(path: Path): 'open' | 'secret' | undefined;
}

const ONLY_PLACEHOLDER = new RegExp(`^${PLACEHOLDER_PATTERN}$`);
const LONE_PLACEHOLDER = new RegExp(`^( *)(${PLACEHOLDER_PATTERN})[ \\r]*$`, 'gm');

const tracers = new WeakMap<Gate, Tracer>();

export function provenanceOfInput(context: DisclosureContext, resource: Resource, input: Input): InputProvenance {
  return cached(tracers, context.gate, () => new Tracer(context)).trace(resource, input);
}

class Tracer {
  private readonly traces = new WeakMap<Input, InputProvenance>();
  private readonly yamlByText = new Map<string, YamlResult>();
  private readonly resolver = new PlaceholderResolver((resource, path) =>
    this.mayHoldSecret([attributeOrigin(resource, path)]) ? undefined : plannedAttribute(resource, path),
  );

  constructor(private readonly context: DisclosureContext) {}

  trace(resource: Resource, input: Input): InputProvenance {
    return cached(this.traces, input, () => {
      const outlines = once(() => this.outlinesOf(resource, input));
      const isUnknown = (input.argument === 'values' ? input.text : input.name) === undefined;
      const plannedTrees = once(() =>
        outlines().map(outline => (isUnknown ? withUnknowns(outline) : valuesOfInput(input))),
      );
      const parts = once(() =>
        outlines().flatMap((outline, position) => this.partsOf(outline, plannedTrees()[position], resource, input)),
      );
      const isHidden = (part: TracedPart): boolean => !part.fullyTraced || this.mayHoldSecret(part.origins);
      const hiddenParts = (): TracedPart[] => parts().filter(isHidden);
      const hiddenPaths = once(() => new Set(hiddenParts().flatMap(({ leaves }) => leaves.map(pathKey))));
      const hasSource = this.context.evaluator.modules.source !== undefined;
      return {
        parts,
        documents: plannedTrees,
        outlines,
        isOpenLeaf: (path, value) =>
          hasSource &&
          input.argument !== 'set_sensitive' &&
          plannedTrees().some(tree => valueAt(tree, path) === value) &&
          !hiddenPaths().has(pathKey({ path })),
        keyAt: path => (hasSource ? this.keyAt(valueAt(outlines()[0], path.slice(0, -1)), path, resource) : undefined),
      };
    });
  }

  /** Plan JSON lists the references of a whole argument, so without source each element may read any of them. */
  private valueOf(resource: Resource, { argument, path }: Input, rest: Path = []): Value {
    const { evaluator } = this.context;
    const isOpaqueArgument = evaluator.scopedBlock(resource)?.body.attributes.get(argument)?.kind === 'opaque';
    return evaluator.value(resource, isOpaqueArgument ? [argument] : [...path, ...rest]);
  }

  private mayHoldSecret(origins: readonly Origin[]): boolean {
    const { plan, evaluator, gate } = this.context;
    return (
      origins.some(origin => mayBeMissingFromSecretSources(plan, origin)) ||
      secretSourcesOf(evaluator, origins).length > 0 ||
      gate.unmaskedBehind(origins).length > 0
    );
  }

  private originsIn({ uses }: PlaceholderValues, reader: Resource): Origin[] {
    return [...uses].flatMap(([value, use]) =>
      originsOf(influencesOf(value), reader).map(origin => ({ ...origin, use: weakerUse(use, origin.use) })),
    );
  }

  /** The trees that the source says an input sets, with placeholders. An unknown list has one for each element. */
  private outlinesOf(resource: Resource, input: Input): Json[] {
    const valueAtPath = (...rest: Path): Value => this.valueOf(resource, input, rest);
    if (input.path.length > 1) {
      return [
        input.argument === 'values'
          ? this.documentOutline(valueAtPath(), input)
          : this.entryOutline(valueAtPath('name'), valueAtPath('value'), input),
      ];
    }
    const list = valueAtPath();
    const elements = this.resolver.isWithheld(list) ? undefined : elementsOf(list);
    return (
      elements?.map(element =>
        input.argument === 'values'
          ? this.documentOutline(element, input)
          : this.entryOutline(select(element, 'name'), select(element, 'value'), input),
      ) ?? [this.asOnePlaceholder(this.resolver.resolve(list))]
    );
  }

  private documentOutline(value: Value, input: Extract<Input, { argument: 'values' }>): Json {
    const encoded = encodedIn(value);
    if (encoded && !this.resolver.isWithheld(value)) return this.resolver.resolve(encoded);
    const text = this.resolver.resolve(value);
    if (text === input.text) return valuesOfInput(input);
    if (typeof text !== 'string' || ONLY_PLACEHOLDER.test(text)) return this.asOnePlaceholder(text);
    const parsed = this.parse(text) ?? this.parse(withLonePlaceholdersAsKeys(text));
    return isObject(parsed) ? parsed : holdsPlaceholder(text) ? this.asOnePlaceholder(text) : {};
  }

  private entryOutline(nameInSource: Value, valueInSource: Value, entry: SetEntry): Json {
    const [name, value] = [this.resolver.resolve(nameInSource), this.resolver.resolve(valueInSource)];
    const text = isList(value) ? `{${value.map(textOf).join(',')}}` : (textOf(value) ?? '');
    return typeof name === 'string' && isFullyTraced(this.resolver.valuesBehind(name))
      ? valuesOfInput({ ...entry, name, value: text })
      : this.asOnePlaceholder([name, value]);
  }

  private parse(text: string): Json | undefined {
    return cached(this.yamlByText, text, () => readYaml(text)).value;
  }

  private asOnePlaceholder(json: Json): string {
    return this.resolver.placeholder(this.resolver.valuesBehind(json));
  }

  /** Compares an outline with the planned tree. At a placeholder, the leaves come from what that replaced. */
  private partsOf(rootOutline: Json, plannedTree: Json | undefined, resource: Resource, input: Input): TracedPart[] {
    const parts: TracedPart[] = [];
    const unexplainedLeaves: InputLeaf[][] = [];
    const leavesAt = (json: Json | undefined, path: Path): InputLeaf[] => inputLeaves(input, json, path);
    const addPart = (values: PlaceholderValues, leaves: InputLeaf[], reachesKey = false): void => {
      const reachesEveryLeaf = values.whole || reachesKey || leaves.length === 1;
      parts.push({
        leaves,
        origins: this.originsIn(values, resource),
        fullyTraced: isFullyTraced(values),
        reachesEveryLeaf,
        reachesKey,
      });
    };

    const visit = (outline: Json | undefined, actual: Json | undefined, path: Path): void => {
      if (isObject(outline) && isObject(actual)) visitMap(outline, actual, path);
      else if (isList(outline) && isList(actual) && outline.length === actual.length) {
        for (const [index, item] of actual.entries()) {
          if (outline[index] !== item) visit(outline[index], item, [...path, index]);
        }
      } else if (typeof outline === 'string' && holdsPlaceholder(outline)) {
        const leaves = leavesAt(actual, path);
        for (const [use, group] of leavesByUse(leaves, outline, path, this.resolver)) {
          addPart(this.resolver.valuesBehind(outline, use), group);
        }
      } else if (!meansTheSame(outline, actual)) unexplainedLeaves.push(leavesAt(actual, path));
    };

    const visitMap = (outline: JsonObject, actual: JsonObject, path: Path): void => {
      if (outline === actual) return;
      const extraKeys: string[] = [];
      for (const key in actual) {
        if (!Object.hasOwn(outline, key)) extraKeys.push(key);
        else if (outline[key] !== actual[key]) visit(outline[key], actual[key], [...path, key]);
      }
      if (extraKeys.length === 0) return;
      const leaves = extraKeys.flatMap(key => leavesAt(actual[key], [...path, key]));
      // Keys that the outline lacks are computed. They come from a placeholder in a key, or from a placeholder for
      // whole lines of YAML, which `documentOutline` has turned into an entry with the same key and value.
      const computedEntries = Object.entries(outline).filter(([key]) => holdsPlaceholder(key));
      const computedKeys = computedEntries.filter(([key, value]) => key !== value).map(([key]) => key);
      if (computedKeys.length > 0) addPart(this.resolver.valuesBehind(computedKeys), leaves, true);
      const [soleEntry] =
        computedEntries.length === 1 && (computedKeys.length === 0 || extraKeys.length === 1) ? computedEntries : [];
      if (computedEntries.length === 0) unexplainedLeaves.push(leaves);
      else if (!soleEntry) addPart(this.resolver.valuesBehind(Object.fromEntries(computedEntries), 'may-flow'), leaves);
      else if (computedKeys.length === 0) addPart(this.resolver.valuesBehind(soleEntry[1]), leaves);
      else for (const key of extraKeys) visit(soleEntry[1], actual[key], [...path, key]);
    };

    visit(rootOutline, plannedTree, []);
    if (unexplainedLeaves.every(leaves => leaves.length === 0)) return parts;
    const origins = originsOf(influencesOf(this.valueOf(resource, input)), resource).map(origin => ({
      ...origin,
      use: weakerUse('may-flow', origin.use),
    }));
    return [
      ...parts,
      { leaves: unexplainedLeaves.flat(), origins, fullyTraced: false, reachesEveryLeaf: false, reachesKey: false },
    ];
  }

  private keyAt(map: Json | undefined, path: Path, resource: Resource): 'open' | 'secret' | undefined {
    if (!isObject(map)) return undefined;
    if (childOf(map, path.at(-1) ?? '') !== undefined) return 'open';
    const behindComputedKeys = this.resolver.valuesBehind(Object.keys(map).filter(key => map[key] !== key));
    return this.mayHoldSecret(this.originsIn(behindComputedKeys, resource)) ? 'secret' : undefined;
  }
}

/** A placeholder on a line of its own may stand for further keys. Written as `x: x`, it lets the YAML parse. */
export function withLonePlaceholdersAsKeys(text: string): string {
  return text.replace(LONE_PLACEHOLDER, '$1$2: $2');
}

/** The leaves of the subtree that an input sets at a path. It uses loops for speed: every marked document is walked. */
export function inputLeaves(input: Input, part: Json | undefined, path: Path, found: InputLeaf[] = []): InputLeaf[] {
  if (isList(part)) part.forEach((item, index) => inputLeaves(input, item, [...path, index], found));
  else if (isObject(part)) for (const key in part) inputLeaves(input, part[key], [...path, key], found);
  else if (part !== undefined) found.push({ path, value: part, input });
  return found;
}

export function pathKey({ path }: { readonly path: Path }): string {
  return JSON.stringify(path);
}

function isFullyTraced({ uses }: PlaceholderValues): boolean {
  return [...uses.keys()].every(value => !['opaque', 'untraced', 'missing'].includes(unwrap(value).kind));
}

/**
 * Compares YAML texts by their content, since tfhelm's `yamlencode` does not always match Terraform's byte for byte.
 * A number or a boolean equals its text, since Terraform converts by types that tfhelm does not always know.
 */
function meansTheSame(outline: Json | undefined, actual: Json | undefined): boolean {
  if (textOf(outline) !== undefined && textOf(outline) === textOf(actual)) return true;
  if (typeof outline !== 'string' || typeof actual !== 'string' || !outline.endsWith('\n')) return outline === actual;
  const { value } = readYaml(outline);
  return typeof value === 'object' && value !== null && sameValue(value, readYaml(actual).value);
}

/** Replaces an outline's placeholders with `UNKNOWN`. The result is used for an input that is unknown in the plan. */
function withUnknowns(outline: Json | undefined): Json {
  if (!holdsPlaceholder(outline)) return outline ?? null;
  if (isList(outline)) return outline.map(withUnknowns);
  if (!isObject(outline)) return UNKNOWN;
  return Object.fromEntries(
    Object.entries(outline).map(([key, child]) => [holdsPlaceholder(key) ? UNKNOWN : key, withUnknowns(child)]),
  );
}
