import { compareText } from '../../../base/collections';
import { childOf, isList, isObject, type Json, type Step } from '../../../base/json';
import type { Scalar } from '../../../helm/yaml/scalars';
import { UNKNOWN } from '../../../helm/values/tree';
import type { ChartContent } from '../../load/chart';
import type { KeyNode } from './key-tree';

/**
 * All that an expression can evaluate to, whatever the release's values. A key of `.Values` is never simply dropped
 * from this set: where the key can no longer be followed, it is first marked as read whole.
 */
export interface TemplateValue {
  /** The keys of `.Values`, the dicts and the constants that the value may be. */
  readonly keys: readonly KeyNode[];
  readonly dicts: readonly TemplateDict[];
  readonly literals: readonly Scalar[];
  /** What any item may be, if the value may be a list that a template built. */
  readonly item: TemplateValue | undefined;
  /** The items one by one, if the value can only be one such list. */
  readonly items: readonly TemplateValue[] | undefined;
  /** Whether the value may also be a result that holds no keys of `.Values`, such as that of `toYaml`. */
  readonly mayBeComputed: boolean;
  /** The template code in the value's text, for `tpl` to run. A chart stands for any of its files. */
  readonly templates: readonly (string | ChartContent)[];
  /** What it evaluates to with this release's values, where that is known. Read it through `actualOf`. */
  readonly actual: Json | undefined;
}

/** A map that a template built, and may change with `set` or `merge`. */
export interface TemplateDict {
  /** A sequence number that tells whether the dict is older than the enclosing branch or loop. */
  readonly createdAt: number;
  readonly entries: Map<string, TemplateValue>;
  /** The value of any key that is not in `entries`. */
  rest: TemplateValue;
  /** The parts of `.Values` that are copied or merged into the dict. */
  copiedValues: TemplateValue;
  /** Whether the dict has been written to since it was made. */
  hasChanged: boolean;
}

/** Beyond these limits, constants and items are no longer followed one by one. */
const MAX_LITERALS = 32;
const MAX_ITEMS = 64;
const NONE: readonly never[] = [];

/** Lists every field, so that all values have one object layout, which keeps V8 fast. A spread would not. */
export function templateValue(parts: Partial<TemplateValue>): TemplateValue {
  return {
    keys: parts.keys ?? NONE,
    dicts: parts.dicts ?? NONE,
    literals: parts.literals ?? NONE,
    item: parts.item,
    items: parts.items,
    mayBeComputed: parts.mayBeComputed ?? false,
    templates: parts.templates ?? NONE,
    actual: parts.actual,
  };
}

/** No value at all, as for the items of an empty list. */
export const NOTHING = templateValue({});
/** An unknown value that holds no keys of `.Values`. */
export const COMPUTED = templateValue({ mayBeComputed: true });
export const NIL = literalValue(null);

export function literalValue(value: Scalar): TemplateValue {
  const templates = typeof value === 'string' && value.includes('{{') ? [value] : NONE;
  return templateValue({ literals: [value], templates, actual: value });
}

export function computedValue(actual: Json | undefined, templates: TemplateValue['templates'] = NONE): TemplateValue {
  return actual === undefined && templates.length === 0
    ? COMPUTED
    : templateValue({ mayBeComputed: true, templates, actual });
}

export function listValue(items: readonly TemplateValue[]): TemplateValue {
  if (items.length > MAX_ITEMS) return templateValue({ item: anyOf(items) });
  const actual = items.map(actualOf);
  const areAllKnown = actual.every(item => item !== undefined);
  return templateValue({ item: anyOf(items), items, actual: areAllKnown ? actual : undefined });
}

export function withActual(value: TemplateValue, actual: Json | undefined): TemplateValue {
  if (value.actual === actual) return value;
  const { keys, dicts, literals, item, items, mayBeComputed, templates } = value;
  return { keys, dicts, literals, item, items, mayBeComputed, templates, actual };
}

/** The value with this release's values. `undefined` if that is not known, as after a write to one of its dicts. */
export function actualOf({ actual, dicts }: TemplateValue): Json | undefined {
  return dicts.some(dict => dict.hasChanged) ? undefined : actual;
}

export function either(left: TemplateValue, right: TemplateValue): TemplateValue {
  if (left === right || right === NOTHING) return left;
  if (left === NOTHING) return right;
  const literals = union(left.literals, right.literals);
  return {
    keys: union(left.keys, right.keys),
    dicts: union(left.dicts, right.dicts),
    literals: literals.length > MAX_LITERALS ? NONE : literals,
    item: left.item && right.item ? either(left.item, right.item) : (left.item ?? right.item),
    items: undefined,
    mayBeComputed: left.mayBeComputed || right.mayBeComputed || literals.length > MAX_LITERALS,
    templates: union(left.templates, right.templates),
    actual: left.actual === right.actual ? left.actual : undefined,
  };
}

export function anyOf(values: Iterable<TemplateValue>): TemplateValue {
  let result = NOTHING;
  for (const value of values) result = either(result, value);
  return result;
}

export function union<Item>(left: readonly Item[], right: readonly Item[]): readonly Item[] {
  if (left === right || right.length === 0) return left;
  if (left.length === 0) return right;
  const all = new Set([...left, ...right]);
  return all.size === left.length ? left : [...all];
}

/** The constants that a value can be. `undefined` if it can be anything else. */
export function literalsIn(value: TemplateValue): readonly Scalar[] | undefined {
  const { keys, dicts, item, mayBeComputed, literals } = value;
  return keys.length > 0 || dicts.length > 0 || item || mayBeComputed || literals.length === 0 ? undefined : literals;
}

/** The one dict that a value is. `undefined` if it can be anything else. */
export function dictIn({ keys, dicts, literals, item, mayBeComputed }: TemplateValue): TemplateDict | undefined {
  return dicts.length === 1 && keys.length === 0 && literals.length === 0 && !item && !mayBeComputed
    ? dicts[0]
    : undefined;
}

/** Evaluates `value.name`. */
export function fieldOf(value: TemplateValue, name: string): TemplateValue {
  const keys = value.keys.map(key => key.child(name));
  let result = keys.length > 0 ? templateValue({ keys }) : NOTHING;
  for (const dict of value.dicts) result = either(result, entryOf(dict, name));
  if (value.mayBeComputed) result = either(result, computedValue(undefined, value.templates));
  if (value.literals.length > 0 || result === NOTHING) result = either(result, NIL);
  if (value.keys.length === 0 && value.literals.length === 0 && !value.mayBeComputed) return result;
  const parent = value.keys.some(isOverwritten) || keys.some(isOverwritten) ? undefined : actualOf(value);
  const actual = parent === undefined ? undefined : (childOf(parent, name) ?? null);
  const mayBeFilled = isObject(actual) && !isTruthy(actual) && keys.some(hasOverwrittenChild);
  return withActual(result, actual === UNKNOWN || mayBeFilled ? undefined : actual);
}

const isOverwritten = (key: KeyNode): boolean => key.isOverwritten;
const hasOverwrittenChild = (key: KeyNode): boolean => [...key.children.values()].some(isOverwritten);

function entryOf({ entries, rest, copiedValues }: TemplateDict, name: string): TemplateValue {
  const ownEntry = entries.get(name) ?? rest;
  if (copiedValues === NOTHING) return ownEntry;
  const inCopies = fieldOf(copiedValues, name);
  // Where maps are merged, each may fill in what another lacks, so such a key has a fallback that is not known.
  if (ownEntry !== NIL || inCopies.keys.length > 1) for (const key of inCopies.keys) key.fallbacks.add(undefined);
  return ownEntry === NIL ? inCopies : either(ownEntry, inCopies);
}

/** Any item of a list, or any value of a map. */
export function elementOf(value: TemplateValue): TemplateValue {
  const actual = actualOf(value);
  const children = typeof actual === 'object' && actual !== null ? Object.values(actual) : [];
  const element = anyOf([
    value.keys.length > 0 ? templateValue({ keys: value.keys.map(key => key.anyChild()) }) : NOTHING,
    ...value.dicts.flatMap(({ entries, rest, copiedValues }) => [...entries.values(), rest, elementOf(copiedValues)]),
    value.item ?? NOTHING,
    // `range 3` goes through numbers.
    value.mayBeComputed || value.literals.some(Boolean) ? computedValue(undefined, value.templates) : NOTHING,
  ]);
  return element === NOTHING ? element : withActual(element, children.length === 1 ? children[0] : undefined);
}

/** The entries that `range` goes through, in order. `undefined` if they depend on the values. */
export function fixedEntries(value: TemplateValue): [Step, TemplateValue][] | undefined {
  if (value.items) return [...value.items.entries()];
  const dict = dictIn(value);
  if (!dict || dict.hasChanged || dict.rest !== NIL || dict.copiedValues !== NOTHING) return undefined;
  return [...dict.entries].sort(([left], [right]) => compareText(left, right));
}

/** Whether `if` takes a value for true. `undefined` if that depends on the release's values. */
export function fixedTruth(value: TemplateValue): boolean | undefined {
  const entries = fixedEntries(value);
  if (entries) return entries.length > 0;
  const literals = literalsIn(value);
  if (!literals) return undefined;
  return literals.every(Boolean) || (literals.some(Boolean) ? undefined : false);
}

/** Whether `if` takes a value for true with this release's values. */
export function actualTruth(value: TemplateValue): boolean | undefined {
  const actual = actualOf(value);
  if (actual !== undefined) return isTruthy(actual);
  return fixedTruth(value);
}

export function isTruthy(value: Json): boolean {
  if (typeof value !== 'object' || value === null) return Boolean(value);
  return (isList(value) ? value : Object.keys(value)).length > 0;
}
