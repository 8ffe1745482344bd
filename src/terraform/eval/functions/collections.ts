// The functions that pass parts of their arguments on. They work on values that are partly unknown, and each part keeps
// its own provenance. A function gives `undefined` if it cannot take its arguments apart.
import { perObject } from '../../../base/collections';
import { isObject, objectOf, type Step } from '../../../base/json';
import { holdsPlaceholder } from '../placeholders';
import { holdsSensitive } from '../reads';
import { elementsOf, plannedKey, plannedShape, plannedValue } from '../resolve';
import {
  alternativesOf,
  decidedBy,
  derived,
  isUnknownWithoutInputs,
  keyValue,
  known,
  listOfValues,
  lazyCollection,
  MISSING,
  select,
  stepsAround,
  unwrap,
  via,
  type Computation,
  type Operation,
  type Value,
} from '../value';
import { isNonEmptyText } from '../text';
import { textOf } from './builtins';
import { asSet } from './convert';
import { knownSize } from './operators';

type CollectionFunction = (first: Value, rest: readonly Value[]) => Value | undefined;

const MAX_SETPRODUCT_ROWS = 10_000;

const identity: CollectionFunction = first => first;

export const COLLECTION_FUNCTIONS = new Map<string, CollectionFunction>(
  Object.entries({
    tolist: first => {
      if (!plannedShape(first)?.set) return first;
      return mayShrink(first) ? undefined : listFrom(elementsOf(first));
    },
    toset: asSet,
    tomap: identity,
    sensitive: identity,
    nonsensitive: identity,
    try: (first, rest) => {
      const options = [first, ...rest].filter(option => !fails(option));
      const [chosen = MISSING] = options;
      // A choice has no keys of its own, so a tuple or an object becomes one only where a secret is at stake.
      const mayGiveSecret = mayLackKey(chosen) && options.slice(1).some(holdsSensitive);
      return options.length > 1 && (mayFail(chosen) || mayGiveSecret)
        ? { kind: 'choice', deciders: [], options, compute: ([result]) => result }
        : via({ kind: 'try', whole: chosen }, chosen);
    },
    can: first => (fails(first) ? known(false) : undefined),
    templatefile: unevaluatedTemplate,
    templatestring: unevaluatedTemplate,
    one: first => {
      const elements = elementsOf(first);
      if (elements && elements.length > 1) return mayShrink(first) ? undefined : MISSING;
      return elements && (elements[0] ?? known(null));
    },
    element: (first, [index = MISSING]) => {
      const elements = elementsOf(first);
      const position = plannedKey(index);
      if (!elements?.length || index === MISSING) return undefined;
      if (position === undefined) {
        const compute: Computation = ([chosen, ...results]) => results.at(Number(chosen) % results.length);
        return { kind: 'choice', deciders: [index], options: elements, compute };
      }
      const element = elements.at(Number(position) % elements.length);
      return element && decidedBy(index, element, true);
    },
    lookup: (first, [index = MISSING, fallback = MISSING]) => {
      const key = plannedKey(index);
      if (key === undefined) return anyMemberOf(first, index, fallback);
      if (!plannedShape(first)) {
        const argumentValues = [first, index, fallback].filter(value => value !== MISSING);
        const isSelectable = ['derived', 'choice'].includes(unwrap(first).kind);
        return derived(isSelectable ? argumentValues.with(0, select(first, key)) : argumentValues);
      }
      const member = select(first, key);
      return decidedBy(index, member === MISSING || failsToSelect(member) ? fallback : member, true);
    },
    coalesce: (first, rest) => {
      const options = [first, ...rest].filter(isPresent);
      const [chosen] = options;
      if (!chosen || options.length === 1) return chosen;
      if (isNonEmptyText(chosen) || plannedValue(chosen) !== undefined || knownSize(chosen) !== undefined) {
        return chosen;
      }
      return {
        kind: 'choice',
        deciders: [],
        options,
        compute: results => results.find(result => result !== null && result !== ''),
      };
    },
    length: first => {
      if (plannedValue(first) === null) return MISSING;
      const length =
        unwrap(first).kind === 'attribute' || mayShrink(first) ? undefined : plannedShape(first)?.keys.length;
      return length === undefined ? undefined : known(length);
    },
    keys: first => keysOf(first),
    values: first => listFrom(sortedKeys(first)?.map(key => select(first, key))),
    concat: concatenated,
    setunion: (first, rest) => {
      const all = concatenated(first, rest);
      return all && asSet(all);
    },
    setproduct: (first, rest) => {
      const lists = [first, ...rest].map(elementsOf);
      let rows: Value[][] = [[]];
      for (const list of lists) {
        if (!list || rows.length * list.length > MAX_SETPRODUCT_ROWS) return undefined;
        rows = rows.flatMap(row => list.map(item => [...row, item]));
      }
      const isSet = [first, ...rest].some(list => plannedShape(list)?.set);
      const tuples = rows.map(row => listOfValues(row));
      return listOfValues(tuples, isSet);
    },
    compact: first => {
      const elements = elementsOf(first);
      return elements?.every(element => isNonEmptyText(element) || plannedValue(element) !== undefined)
        ? listOfValues(elements.filter(isPresent))
        : undefined;
    },
    flatten: first => listFrom(elementsOf(first) && flattened(first)),
    merge: (first, rest) => {
      const mapByKey = new Map<Step, Value>();
      for (const map of [first, ...rest]) {
        const keys = plannedShape(map)?.keys ?? (plannedValue(map) === null ? [] : undefined);
        if (!keys) return derived([first, ...rest], MERGE_OPERATION);
        for (const key of keys) mapByKey.set(key, map);
      }
      const members = new Map([...mapByKey].map(([key, map]) => [key, () => select(map, key)]));
      return lazyCollection(members, false, key => keyValue(mapByKey.get(key) ?? MISSING, key));
    },
  } satisfies Record<string, CollectionFunction>),
);

/** `lookup` with a key that is not known gives one of the map's members, or else the fallback. */
function anyMemberOf(map: Value, key: Value, fallback: Value): Value | undefined {
  const keys = plannedShape(map)?.keys;
  if (!keys || key === MISSING) return undefined;
  const options = [...keys.map(name => select(map, name)), ...(fallback === MISSING ? [] : [fallback])];
  const compute: Computation = ([chosen, ...results]) => {
    const position = keys.indexOf(textOf(chosen) ?? '');
    return results[position < 0 ? keys.length : position];
  };
  return { kind: 'choice', deciders: [key], options, compute };
}

const keysOf = perObject((map: Value): Value => {
  const keys = sortedKeys(map);
  if (keys) return listOfValues(keys.map(key => keyValue(map, key)));
  const inner = unwrap(map);
  if (inner.kind !== 'choice') return derived([map], KEYS_OPERATION);
  const choice: Value = { ...inner, options: inner.options.map(option => keysOf(option)) };
  return stepsAround(map).reduceRight<Value>((wrapped, step) => via(step, wrapped), choice);
});

function concatenated(first: Value, rest: readonly Value[]): Value | undefined {
  const lists = [first, ...rest].map(elementsOf);
  return lists.includes(undefined) ? undefined : listFrom(lists.flatMap(list => list ?? []));
}

/** Whether a value is a set with an unknown member, which may turn out to equal another member. */
function mayShrink(value: Value): boolean {
  const members = (plannedShape(value)?.set && elementsOf(value)) || [];
  return members.length > 1 && members.some(member => plannedValue(member) === undefined && !plannedShape(member));
}

/** Whether evaluating a value could still fail at the apply. An unknown without inputs, such as a variable, cannot. */
function mayFail(value: Value): boolean {
  const inner = unwrap(value);
  const isComputed = ['derived', 'opaque', 'untraced', 'choice'].includes(inner.kind);
  return isComputed && !isUnknownWithoutInputs(inner) && plannedValue(value) === undefined;
}

/** Whether a value, or a member of a tuple or an object, selects a key that may turn out not to exist. */
function mayLackKey(value: Value): boolean {
  if (value.kind === 'collection') return value.keys.some(key => mayLackKey(value.at(key)));
  const inner = unwrap(value);
  return 'partial' in inner && inner.partial === true && mayFail(value);
}

/**
 * Whether evaluating a value is sure to fail. A tuple or an object fails if one of its members does. One that comes from
 * a reference is not searched, since Terraform has evaluated it before.
 */
function fails(value: Value): boolean {
  if (value.kind === 'collection') return value.keys.some(key => fails(value.at(key)));
  return value === MISSING || failsToSelect(value);
}

/** Whether a value selects a key from the result of a function, and that result is known to lack the key. */
function failsToSelect(value: Value): boolean {
  const inner = unwrap(value);
  const [container] = inner.kind === 'derived' && inner.partial && inner.operation.compute ? inner.inputs : [];
  if (!container || plannedValue(inner) !== undefined) return false;
  return plannedValue(container) !== undefined || failsToSelect(container);
}

/**
 * The result of a template that tfhelm could not read. The template may use any attribute of its variables, so a
 * resource that is passed to it becomes opaque.
 */
function unevaluatedTemplate(template: Value, rest: readonly Value[]): Value {
  const variables = rest.flatMap(map =>
    unwrap(map).kind === 'collection' ? (sortedKeys(map)?.map(key => select(map, key)) ?? []) : map,
  );
  return derived(
    [
      template,
      ...variables.map((variable): Value =>
        unwrap(variable).kind === 'attribute' ? { kind: 'opaque', inputs: [variable], partial: false } : variable,
      ),
    ],
    { mayIgnoreInputs: true },
  );
}

function listFrom(elements: readonly Value[] | undefined): Value | undefined {
  return elements && listOfValues(elements);
}

function sortedKeys(map: Value): Step[] | undefined {
  return plannedShape(map)?.keys.toSorted();
}

/** `undefined` if an element may itself be a list of unknown length. */
function flattened(value: Value): Value[] | undefined {
  const elements = elementsOf(value);
  if (!elements) {
    const mayBeList = alternativesOf(value).some(
      ({ value: option }) =>
        ['opaque', 'untraced'].includes(option.kind) ||
        (option.kind === 'derived' && option.operation.givesList) ||
        plannedShape(option)?.list,
    );
    return mayBeList ? undefined : [value];
  }
  const parts = elements.map(flattened);
  return parts.includes(undefined) ? undefined : parts.flatMap(part => part ?? []);
}

function isPresent(value: Value): boolean {
  return isNonEmptyText(value) || (plannedValue(value) !== null && plannedValue(value) !== '');
}

/**
 * `merge` of maps whose keys are not all known. If the first map is a placeholder, it is kept as one entry that stands
 * for all of its keys. A later map that is a placeholder could override any key, so then there is no result.
 */
const MERGE_OPERATION: Operation = {
  inputForKey: (map, key) => {
    const keys = plannedShape(map)?.keys.filter(name => name === String(key));
    return keys ? lazyCollection(new Map(keys.map(name => [name, () => select(map, name)]))) : map;
  },
  withPlaceholders: ([first = null, ...rest]) =>
    rest.every(isObject)
      ? Object.fromEntries(
          [typeof first === 'string' ? { [first]: first } : objectOf(first), ...rest].flatMap(Object.entries),
        )
      : undefined,
};

const KEYS_OPERATION: Operation = {
  givesList: true,
  withPlaceholders: ([map]) =>
    isObject(map) && !Object.keys(map).some(holdsPlaceholder) ? Object.keys(map).sort() : undefined,
};
