// What template functions do with keys of `.Values`. A function that is not listed reads its arguments whole.
import { childOf, isList, isObject, type Json } from '../../../base/json';
import type { Scalar } from '../../../helm/yaml/scalars';
import type { Execution } from './execution';
import { Reach } from './key-tree';
import { PURE_FUNCTIONS, TESTING_FUNCTIONS } from './pure-functions';
import {
  actualOf,
  actualTruth,
  anyOf,
  COMPUTED,
  computedValue,
  dictIn,
  either,
  elementOf,
  fieldOf,
  fixedTruth,
  listValue,
  literalsIn,
  literalValue,
  NIL,
  NOTHING,
  withActual,
  templateValue,
  type TemplateValue,
} from './template-value';

type Arguments = readonly TemplateValue[];
type TemplateFunction = (args: Arguments, execution: Execution) => TemplateValue;

const MAX_COMBINATIONS = 32;

export function callFunction(name: string, args: Arguments, execution: Execution): TemplateValue {
  // `mustMerge` is `merge` with another way to fail.
  const plainName = name.startsWith('must') ? name.charAt(4).toLowerCase() + name.slice(5) : name;
  const modelledFunction = FUNCTIONS.get(plainName);
  if (modelledFunction) return modelledFunction(args, execution);
  const testingFunction = TESTING_FUNCTIONS.get(plainName);
  if (testingFunction) for (const arg of args) execution.markTested(arg);
  const { templates } = testingFunction ? COMPUTED : execution.readWhole(anyOf(args));
  const compute = testingFunction ?? PURE_FUNCTIONS.get(plainName);
  if (!compute) return computedValue(undefined, templates);
  const actuals = args.map(actualOf);
  const actual = actuals.every(arg => arg !== undefined) ? compute(actuals) : undefined;
  const results = combinations(args)?.map(compute);
  return results?.every(result => result !== undefined)
    ? withActual(anyOf(results.map(constantValue)), actual)
    : computedValue(actual, templates);
}

/** Every combination of constant arguments. `undefined` if an argument is not constant, or there are too many. */
function combinations(args: Arguments): Scalar[][] | undefined {
  let lists: Scalar[][] = [[]];
  for (const arg of args) {
    const literals = literalsIn(arg);
    if (!literals || lists.length * literals.length > MAX_COMBINATIONS) return undefined;
    lists = lists.flatMap(list => literals.map(literal => [...list, literal]));
  }
  return lists;
}

function constantValue(json: Json): TemplateValue {
  if (isList(json)) return listValue(json.map(constantValue));
  return isObject(json) ? COMPUTED : literalValue(json);
}

/** The strings that a key can be. `undefined` for a list index, and for a key that comes from the values. */
function namesIn(key: TemplateValue): string[] | undefined {
  const literals = literalsIn(key)?.filter(literal => literal !== null);
  return literals?.every(literal => typeof literal === 'string') ? literals : undefined;
}

function lookUp(container: TemplateValue, key: TemplateValue, execution: Execution): TemplateValue {
  const step = execution.readWhole(key).actual;
  const names = namesIn(key);
  if (names?.length === 1) return fieldOf(container, names[0] ?? '');
  const item = typeof step === 'number' && literalsIn(key)?.length === 1 ? container.items?.[step] : undefined;
  if (item) return item;
  const found = either(names ? anyOf(names.map(name => fieldOf(container, name))) : elementOf(container), NIL);
  const parent = actualOf(container);
  const isKnown = parent !== undefined && (typeof step === 'string' || typeof step === 'number');
  return withActual(found, isKnown ? (childOf(parent, step) ?? null) : undefined);
}

const index: TemplateFunction = ([container = NIL, ...keys], execution) =>
  keys.reduce((value, key) => lookUp(value, key, execution), container);

/** The first argument that is not empty, or else the last. */
export function firstNotEmpty([first = NIL, ...others]: Arguments, execution: Execution): TemplateValue {
  if (others.length === 0 || fixedTruth(first) === true) return first;
  const fallback = firstNotEmpty(others, execution);
  if (fixedTruth(first) === false) return fallback;
  execution.markTested(first);
  if (execution.reach > Reach.switchedOff) for (const key of first.keys) key.fallbacks.add(actualOf(fallback));
  return choice(first, first, fallback);
}

export function choice(condition: TemplateValue, whenTrue: TemplateValue, whenFalse: TemplateValue): TemplateValue {
  const [fixed, truth] = [fixedTruth(condition), actualTruth(condition)];
  if (fixed !== undefined) return fixed ? whenTrue : whenFalse;
  return withActual(
    either(whenTrue, whenFalse),
    truth === undefined ? undefined : (truth ? whenTrue : whenFalse).actual,
  );
}

/** Counting or listing keys uses each of them, but nothing below them. */
function markKeysUsed(container: TemplateValue, execution: Execution): void {
  execution.markTested(container);
  execution.markTested(elementOf(container));
}

/** The keys that `range` or `keys` gives. */
export function keyNamesOf(container: TemplateValue, execution: Execution): TemplateValue {
  markKeysUsed(container, execution);
  const dict = dictIn(container);
  const hasFixedKeys = dict?.rest === NIL && dict.copiedValues === NOTHING && dict.entries.size > 0;
  return hasFixedKeys ? anyOf([...dict.entries.keys()].map(literalValue)) : COMPUTED;
}

const listOfAny = (item: TemplateValue): TemplateValue => templateValue({ item: withActual(item, undefined) });

const concat: TemplateFunction = lists =>
  lists.every(list => list.items)
    ? listValue(lists.flatMap(list => list.items ?? []))
    : listOfAny(anyOf(lists.map(elementOf)));

/** For a function that returns some of a list's items, in any order. */
const sublist: TemplateFunction = ([list = NIL, ...others], execution) => {
  execution.markTested(list);
  execution.readWhole(anyOf(others));
  return listOfAny(elementOf(list));
};

const someItem: TemplateFunction = ([list = NIL]) => withActual(either(elementOf(list), NIL), undefined);

const set: TemplateFunction = ([target = NIL, key = NIL, value = NIL], execution) => {
  execution.readWhole(key);
  const names = namesIn(key);
  const writtenValue = names?.length === 1 && dictIn(target) ? value : withActual(value, undefined);
  for (const dict of target.dicts) for (const name of names ?? [undefined]) execution.write(dict, name, writtenValue);
  execution.overwrite(target, names, value);
  return withActual(target, undefined);
};

const merge: TemplateFunction = ([target = NIL, ...sources], execution) => {
  for (const source of sources) {
    for (const dict of target.dicts) {
      for (const { entries, rest, copiedValues } of source.dicts) {
        for (const [name, value] of [...entries]) {
          execution.write(dict, name, dict.entries.has(name) ? withActual(value, undefined) : value);
        }
        if (rest !== NIL) execution.write(dict, undefined, rest);
        execution.copyInto(dict, copiedValues);
      }
      execution.copyInto(dict, source);
      if (source.mayBeComputed) execution.write(dict, undefined, computedValue(undefined, source.templates));
    }
    execution.overwrite(target, undefined, source);
  }
  return dictIn(target) ? target : withActual(anyOf([target, ...sources]), undefined);
};

/** Makes a new dict, so that writing to it leaves the original as it is. Nested maps stay shared. */
const copy: TemplateFunction = ([original = NIL], execution) => {
  const copies = original.dicts.map(({ entries, rest, copiedValues }) =>
    execution.newDict(entries, rest, copiedValues),
  );
  const { keys } = original;
  const actual = actualOf(original);
  if (keys.length > 0) copies.push(execution.newDict([], NIL, templateValue({ keys, actual })));
  return { ...original, keys: [], dicts: anyOf(copies).dicts, actual };
};

const dict: TemplateFunction = (args, execution) => {
  const entries: [string, TemplateValue][] = [];
  let rest = NIL;
  for (let position = 0; position < args.length; position += 2) {
    const [key = NIL, value = NIL] = args.slice(position, position + 2);
    const [name, ...others] = namesIn(key) ?? [];
    if (name !== undefined && others.length === 0) entries.push([name, value]);
    else rest = either(rest, value);
    execution.markTested(key);
  }
  return execution.newDict(
    entries.map(([name, value]) => [name, rest === NIL ? value : either(value, rest)]),
    rest,
  );
};

const FUNCTIONS = new Map<string, TemplateFunction>(
  Object.entries<TemplateFunction>({
    index,
    get: (args, execution) => {
      const found = index(args, execution);
      // Where `index` gives nil, `get` gives an empty string.
      const isMissing = (value: Json | undefined): boolean => value === null;
      return {
        ...found,
        literals: found.literals.some(isMissing) ? [...found.literals, ''] : found.literals,
        actual: isMissing(found.actual) ? '' : found.actual,
      };
    },
    dig: (args, execution) => {
      const found = index([args.at(-1) ?? NIL, ...args.slice(0, -2)], execution);
      const fallback = args.at(-2) ?? NIL;
      for (const key of found.keys) key.fallbacks.add(actualOf(fallback));
      return withActual(either(found, fallback), found.actual === null ? fallback.actual : found.actual);
    },
    pluck: ([key = NIL, ...maps], execution) => listOfAny(anyOf(maps.map(map => lookUp(map, key, execution)))),
    hasKey: (args, execution) => {
      const found = index(args, execution);
      execution.markTested(found);
      const actual = actualOf(found);
      if (actual !== null) return computedValue(actual === undefined ? undefined : true);
      // A key that is set to null is there too.
      const [map, key] = args.map(actualOf);
      return computedValue(isObject(map) && typeof key === 'string' && Object.hasOwn(map, key));
    },
    len: ([container = NIL], execution) => {
      markKeysUsed(container, execution);
      const actual = actualOf(container);
      return computedValue(isList(actual) || isObject(actual) ? Object.keys(actual).length : undefined);
    },
    keys: (maps, execution) => listOfAny(anyOf(maps.map(map => keyNamesOf(map, execution)))),
    values: sublist,

    default: ([fallback = NIL, value = NIL], execution) => firstNotEmpty([value, fallback], execution),
    coalesce: (args, execution) => firstNotEmpty([...args, NIL], execution),
    ternary: ([whenTrue = NIL, whenFalse = NIL, condition = NIL], execution) => {
      execution.markTested(condition);
      return choice(condition, whenTrue, whenFalse);
    },
    required: ([message = NIL, value = NIL], execution) => {
      execution.readWhole(message);
      execution.markTested(value);
      return value;
    },

    dict,
    set,
    unset: ([target = NIL, key = NIL], execution) => set([target, key, NIL], execution),
    merge,
    mergeOverwrite: merge,
    deepCopy: copy,
    omit: ([original = NIL, ...keys], execution) =>
      keys.reduce((map, key) => set([map, key, COMPUTED], execution), copy([original], execution)),
    pick: ([original = NIL, ...keys], execution) => {
      const pickedDict = dict(
        keys.flatMap(key => [key, lookUp(original, key, execution)]),
        execution,
      );
      // The original may lack any of the keys, so the entries are not certain.
      for (const map of pickedDict.dicts) map.hasChanged = true;
      return pickedDict;
    },

    split: (args, execution) => {
      const parts = callFunction('splitList', args, execution);
      return parts.items
        ? execution.newDict(parts.items.map((part, position) => [`_${position}`, part]))
        : computedValue(undefined, elementOf(parts).templates);
    },

    list: listValue,
    tuple: listValue,
    concat,
    append: ([list = NIL, item = NIL], execution) => concat([list, listValue([item])], execution),
    prepend: ([list = NIL, item = NIL], execution) => concat([listValue([item]), list], execution),
    first: (args, execution) => args[0]?.items?.[0] ?? someItem(args, execution),
    last: (args, execution) => args[0]?.items?.at(-1) ?? someItem(args, execution),
    rest: sublist,
    initial: sublist,
    reverse: (args, execution) => (args[0]?.items ? listValue(args[0].items.toReversed()) : sublist(args, execution)),
    compact: sublist,
    uniq: sublist,
    without: sublist,
  }),
);
