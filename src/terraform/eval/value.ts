import { cached } from '../../base/collections';
import type { Json, Path, Step } from '../../base/json';
import type { Resource } from '../plan/plan';
import type { Expression, Range } from '../../hcl/syntax';
import type { ModuleInstance } from './modules';
import type { EvaluatorOptions, Shape } from './schema';

/** A reference, as written in one module instance. */
export interface ReferenceStep {
  readonly kind: 'reference';
  /** The address of the local or variable that the reference names. `undefined` for a resource or a module. */
  readonly target: string | undefined;
  readonly expression: Expression;
  readonly module: ModuleInstance;
  /** The reference's whole value. A part that is later selected from it keeps this step, and so leads back to it. */
  readonly result: Value;
}

type DeclarationFields = Readonly<{ address: string; sensitive: boolean }>;

/** Something that a value passes through without being changed. */
export type ProvenanceStep =
  | ReferenceStep
  | (DeclarationFields & { readonly kind: 'output'; readonly name: string; readonly module: ModuleInstance })
  | (DeclarationFields & { readonly kind: 'variable' })
  | { readonly kind: 'call'; readonly name: string; readonly range: Range | undefined }
  /** The value passes through `try`, whose result is unknown if any part of its argument, `whole`, is unknown. */
  | { readonly kind: 'try'; readonly whole: Value }
  /** The value was chosen by `by`, a condition or an index that is known while planning. */
  | { readonly kind: 'decided'; readonly by: Value; readonly isIndex: boolean }
  /** The value is a key of a map that the configuration does not write out. */
  | { readonly kind: 'key'; readonly of: Value }
  /** Plan JSON ends the reference at a computed index, and the instance was inferred from that index's value. */
  | { readonly kind: 'inference'; readonly index: Expression };

/** Evaluation ends in an error, which `try` and `can` catch. */
export const FAILS = Symbol('fails');

/** What evaluating something gives. `undefined` if tfhelm cannot tell. */
export type Outcome = Json | typeof FAILS | undefined;

export type Computation = (inputs: readonly Json[]) => Outcome;

/** What a function or an operator does with its inputs. */
export interface Operation {
  /** Computes the result from known inputs. Absent if tfhelm does not evaluate the function. */
  readonly compute?: Computation;
  /** Computes the result from inputs that hold placeholders. Only for operations that copy their inputs' text. */
  readonly withPlaceholders?: Computation;
  /** The result only describes the inputs, as a comparison or a length does, and holds none of their text. */
  readonly onlyInspects?: boolean;
  /** Some of the inputs may have no effect on the result. */
  readonly mayIgnoreInputs?: boolean;
  /** The result may hold only some of its inputs' text, as that of `regex` or `split` does. */
  readonly cutsText?: boolean;
  /** The result is its one input, written as YAML or JSON. */
  readonly encodes?: boolean;
  /** The result is sure not to be a list or a set. */
  readonly givesNoList?: boolean;
  /** Each member of the result is a member of an input. */
  readonly passesMembersOn?: boolean;
  /** Narrows the provenance of `member`, which is `result[key]`, from all of the inputs to what can reach that key. */
  readonly select?: (result: Derived, key: Step, member: Value) => Value;
}

/** A list, map or object whose members each have their own provenance. */
export interface Collection extends Shape {
  readonly kind: 'collection';
  readonly at: (key: Step) => Value;
  /** Gives the value from which a key was computed, for keys that are not literals. */
  readonly keyAt?: ((key: Step) => Value | undefined) | undefined;
  /** The source writes it out, as `[a, b]` or `{ a = b }`. So each member has its own marks. */
  readonly isWrittenOut?: boolean | undefined;
  /** It is sure to be a list, set or map, and not a tuple or an object. */
  readonly hasOneMemberType?: boolean;
  /** Converts a value to the type of the members. */
  readonly toMemberType?: (value: Value) => Value;
}

/** A function of its inputs. */
export interface Derived {
  readonly kind: 'derived';
  readonly inputs: readonly Value[];
  readonly operation: Operation;
  /** Only a part of the result is used, so any one input may not matter. */
  readonly partial?: boolean;
}

/** One of several values. */
export interface Choice {
  readonly kind: 'choice';
  /** The conditions or indexes that determine which option is taken. */
  readonly deciders: readonly Value[];
  readonly options: readonly Value[];
  /** The first option is taken if it can be, as by `try` and `coalesce`. */
  readonly prefersFirst?: boolean | undefined;
  /** Gives the value that is taken, or `undefined` while the outcomes that decide it are not known. */
  readonly pick?: ((outcomeOf: (value: Value) => Outcome) => Value | undefined) | undefined;
}

/**
 * What an expression is made of. Values are shared between their readers, so the graph stays small even if locals refer
 * to each other many times.
 */
export type Value =
  /** Evaluation fails, as for a key that does not exist, so `try` takes its next argument. */
  | { readonly kind: 'missing' }
  | { readonly kind: 'known'; readonly json: Json }
  /** A resource instance, or the attribute of it at `path`. */
  | {
      readonly kind: 'attribute';
      readonly resource: Resource;
      readonly path: Path;
      readonly fixedShape?: EvaluatorOptions['fixedShape'];
    }
  | Collection
  | Derived
  | Choice
  /** Made from its inputs in a way that is not known, since plan JSON lists only an expression's references. */
  | { readonly kind: 'opaque'; readonly inputs: readonly Value[]; readonly partial: boolean }
  /** Neither the source nor the plan says what this name stands for. */
  | { readonly kind: 'untraced'; readonly address: string; readonly module: ModuleInstance }
  /** Another value, with one step of its provenance. */
  | { readonly kind: 'via'; readonly step: ProvenanceStep; readonly value: Value };

export type UnwrappedValue = Exclude<Value, { kind: 'via' }>;

export const MISSING: Value = { kind: 'missing' };

/** The key of a member that stands for all the members of a map whose keys are not known. */
export const ANY_KEY = '*';

const NOT_EVALUATED: Operation = {};

export function known(json: Json): Value {
  return { kind: 'known', json };
}

export function derived(inputs: readonly Value[], operation = NOT_EVALUATED): Value {
  return inputs.includes(MISSING) ? MISSING : { kind: 'derived', inputs, operation };
}

/** A value that reads nothing, and that tfhelm cannot know. */
export function unknownValue(): Value {
  return derived([]);
}

/** Whether a value is the result of `unknownValue()`. */
export function isUnknownWithoutInputs(value: Value): boolean {
  const inner = unwrap(value);
  return inner.kind === 'derived' && inner.inputs.length === 0 && inner.operation === NOT_EVALUATED;
}

export function untraced(module: ModuleInstance, name: string): Value {
  return { kind: 'untraced', address: module.qualify(name), module };
}

/** Some part of a value, where it is not known which. `deciders` are the values that select the part. */
export function unknownPartOf(value: Value, ...deciders: Value[]): Value {
  return { kind: 'derived', inputs: [value, ...deciders], operation: NOT_EVALUATED, partial: true };
}

export function via(step: ProvenanceStep, value: Value): Value {
  return value === MISSING ? MISSING : { kind: 'via', step, value };
}

export function withSteps(outermostFirst: readonly ProvenanceStep[], value: Value): Value {
  return outermostFirst.reduceRight((wrapped, step) => via(step, wrapped), value);
}

/** The option that a condition or an index picks, where that is not known while planning. */
export function choiceBy(decider: Value, options: readonly Value[], pickBy: (json: Json) => Value | undefined): Value {
  const pick: Choice['pick'] = outcomeOf => {
    const outcome = outcomeOf(decider);
    return outcome === undefined ? undefined : ((outcome === FAILS ? undefined : pickBy(outcome)) ?? MISSING);
  };
  return { kind: 'choice', deciders: [decider], options, pick };
}

/** A choice's `pick`, with `change` applied to the option that it gives. */
export function changedPick({ pick }: Choice, change: (option: Value) => Value): Choice['pick'] {
  if (!pick) return undefined;
  return outcomeOf => {
    const option = pick(outcomeOf);
    return option && change(option);
  };
}

/** The same choice, with `change` applied to each option and to the one that is picked. */
export function withChangedOptions(choice: Choice, change: (option: Value) => Value): Value {
  const { deciders, options, prefersFirst } = choice;
  return {
    kind: 'choice',
    deciders,
    options: options.map(option => change(option)),
    prefersFirst,
    pick: changedPick(choice, change),
  };
}

/** Changes a value. Where it is a choice, this changes each option instead. */
export function mapOptions(start: Value, change: (option: Value) => Value): Value {
  if (unwrap(start).kind !== 'choice') return change(start);
  // Choices can share their options, so each is changed only once, and what does not change is not copied.
  const changedValues = new Map<Value, Value>();
  const visit = (value: Value): Value => cached(changedValues, value, () => visitUncached(value));
  const visitUncached = (value: Value): Value => {
    if (value.kind === 'choice') {
      return value.options.every(option => visit(option) === option) ? value : withChangedOptions(value, visit);
    }
    if (value.kind !== 'via' || unwrap(value).kind !== 'choice') return change(value);
    return visit(value.value) === value.value ? value : via(value.step, visit(value.value));
  };
  return visit(start);
}

/** Records in a value's provenance that a known condition chose it. */
export function decidedBy(condition: Value, value: Value): Value {
  return condition.kind === 'known' ? value : via({ kind: 'decided', by: condition, isIndex: false }, value);
}

/** Records in a member's provenance that a known index picked it. */
export function pickedBy(index: Value, member: Value): Value {
  return index.kind === 'known' ? member : via({ kind: 'decided', by: index, isIndex: true }, member);
}

export function unwrap(value: Value): UnwrappedValue {
  let inner = value;
  while (inner.kind === 'via') inner = inner.value;
  return inner;
}

/**
 * Every value that `start` may turn out to be, whichever option each choice takes. The members of collections are
 * included down to `maxDepth` levels.
 */
export function alternativesOf(start: Value, maxDepth = 0): { value: UnwrappedValue; depth: number }[] {
  // The map is a queue that takes each value once, since choices and collections can share their parts.
  const depths = new Map([[unwrap(start), 0]]);
  for (const [value, depth] of depths) {
    if (value.kind === 'choice') for (const option of value.options) depths.set(unwrap(option), depth);
    if (value.kind !== 'collection' || depth >= maxDepth) continue;
    for (const key of value.keys) depths.set(unwrap(value.at(key)), depth + 1);
  }
  return [...depths].flatMap(([value, depth]) => (value.kind === 'choice' ? [] : { value, depth }));
}

/** The provenance steps that wrap a value, outermost first. */
export function stepsAround(value: Value): ProvenanceStep[] {
  const steps: ProvenanceStep[] = [];
  for (let inner = value; inner.kind === 'via'; inner = inner.value) steps.push(inner.step);
  return steps;
}

export function hasOneMemberType(value: Value): boolean {
  const inner = unwrap(value);
  return inner.kind === 'collection' && inner.hasOneMemberType === true;
}

export function isFromReference(value: Value): boolean {
  return value.kind === 'via' && (value.step.kind === 'reference' || isFromReference(value.value));
}

export function marksSensitive(step: ProvenanceStep): boolean {
  return step.kind === 'call' ? step.name === 'sensitive' : 'sensitive' in step && step.sensitive;
}

/** A map whose members are worked out when they are first read. */
export function lazyMap(members: ReadonlyMap<Step, () => Value>, keyAt?: Collection['keyAt']): Collection {
  const values = new Map<Step, Value>();
  const at = (key: Step): Value => cached(values, key, () => members.get(key)?.() ?? MISSING);
  return { kind: 'collection', list: false, keys: [...members.keys()], at, keyAt };
}

export function lazyList(elements: readonly (() => Value)[]): Collection {
  return { ...lazyMap(new Map(elements.entries())), list: true };
}

export function listOfValues(members: readonly Value[]): Collection {
  return { kind: 'collection', list: true, keys: [...members.keys()], at: key => members[Number(key)] ?? MISSING };
}
