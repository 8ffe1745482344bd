// The functions that pass parts of their arguments on. They work on values that are partly unknown, and each part keeps
// its own provenance. A function gives `undefined` if it cannot take its arguments apart.
import { perObject, uniqueBy } from '../../../base/collections';
import { isList, isObject, objectOf, type Json, type Step } from '../../../base/json';
import { isTooBranched } from '../branching';
import {
  anyKeyOf,
  withProvenanceOf,
  isMadeOfCollections,
  keyValue,
  PASSES_MEMBERS_ON,
  unknownLoop,
  UNKNOWN_LOOP,
} from '../members';
import { holdsPlaceholder } from '../provenance/placeholders';
import { holdsSensitive } from '../provenance/reads';
import { elementsOf, plannedKey, plannedShape, plannedValue } from '../resolve';
import { computedMember, select } from '../select';
import {
  choiceBy,
  pickedBy,
  derived,
  FAILS,
  hasOneMemberType,
  known,
  listOfValues,
  lazyMap,
  mapOptions,
  marksSensitive,
  MISSING,
  stepsAround,
  unwrap,
  withSteps,
  type Operation,
  type Value,
} from '../value';
import { isNonEmptyText } from '../text';
import { textOf } from './builtins';
import { asList, asSet, mayShrink, conversionToSharedType, typedList, withOneMemberType } from './convert';
import { encodeJson } from './encoders';
import { canValue, coalesceValue, firstToSucceed, tryValue } from './fallbacks';

type CollectionFunction = (first: Value, rest: readonly Value[]) => Value | undefined;

const MAX_SETPRODUCT_ROWS = 10_000;

export const COLLECTION_FUNCTIONS = new Map<string, CollectionFunction>(
  Object.entries({
    tolist: first => asList(withOneMemberType(first)),
    toset: first => asSet(withOneMemberType(first)),
    tomap: withOneMemberType,
    sensitive: first => first,
    nonsensitive: first => first,
    try: (first, rest) => tryValue([first, ...rest]),
    can: canValue,
    coalesce: (first, rest) => coalesceValue([first, ...rest]),
    templatefile: unevaluatedTemplate,
    templatestring: unevaluatedTemplate,
    one: first => {
      const elements = elementsOf(first);
      if (elements && elements.length > 1) return mayShrink(first) ? undefined : MISSING;
      return elements && (elements[0] ?? known(null));
    },
    element: (first, [index = MISSING]) => {
      const elements = elementsOf(first);
      if (!elements) return undefined;
      const elementAt = (json: Json): Value => elements.at(Number(json) % elements.length) ?? MISSING;
      const position = plannedKey(index);
      return position === undefined ? choiceBy(index, elements, elementAt) : pickedBy(index, elementAt(position));
    },
    lookup: (first, [index = MISSING, fallback = MISSING]) => {
      if (first === MISSING || plannedValue(first) === null) return MISSING;
      const map = unwrap(first);
      const typedFallback = map.kind === 'collection' && map.toMemberType ? map.toMemberType(fallback) : fallback;
      const memberAt = (key: Step): Value =>
        map.kind === 'collection' && map.keys.includes(String(key))
          ? select(first, key)
          : firstToSucceed([select(first, key), typedFallback]);
      const key = plannedKey(index);
      if (key !== undefined) return pickedBy(index, memberAt(key));
      const members = plannedShape(first)?.keys.map(name => select(first, name));
      return members && choiceBy(index, [...members, fallback], json => memberAt(textOf(json) ?? ''));
    },
    length: first => {
      if (plannedValue(first) === null) return MISSING;
      // Terraform may not know the length even where tfhelm does. A constant would hide what makes it unknown.
      const mayBeUnknown = ['attribute', 'choice'].includes(unwrap(first).kind) || mayShrink(first);
      const length = mayBeUnknown ? undefined : plannedShape(first)?.keys.length;
      return length === undefined ? undefined : known(length);
    },
    keys: first => keysOf(first),
    values: first => listFrom(sortedKeys(first)?.map(key => select(first, key))),
    zipmap: (first, [values = MISSING]) => {
      const [keys, members] = [elementsOf(first), elementsOf(values)];
      if (!keys || keys.length !== members?.length || plannedValue(first) === undefined) return undefined;
      const positions = new Map<Step, number>(keys.map((key, position) => [String(plannedKey(key)), position]));
      const entries = [...positions].map(([key, position]) => [key, () => select(values, position)] as const);
      return lazyMap(new Map(entries), key => keys[positions.get(key) ?? -1]);
    },
    merge: (first, rest) => merged([first, ...rest]),
    concat: (first, rest) => concatenated([first, ...rest]),
    flatten: first => flattened(first),
    reverse: first => listFrom(elementsOf(asList(first))?.reverse()),
    slice: (first, bounds) => {
      const [elements, [start, end]] = [elementsOf(first), bounds.map(plannedKey)];
      if (!elements || start === undefined || end === undefined) return undefined;
      const isInRange = Number(start) >= 0 && Number(start) <= Number(end) && Number(end) <= elements.length;
      return isInRange ? listOfValues(elements.slice(Number(start), Number(end))) : MISSING;
    },
    coalescelist: (first, rest) => {
      const list = [first, ...rest].find(value => plannedValue(value) !== null && elementsOf(value)?.length !== 0);
      return !list || elementsOf(list) ? (list ?? MISSING) : undefined;
    },
    compact: first => {
      const elements = elementsOf(first);
      if (!elements?.every(element => isNonEmptyText(element) || plannedValue(element) !== undefined)) return undefined;
      const isPresent = (element: Value): boolean => isNonEmptyText(element) || (plannedValue(element) ?? '') !== '';
      return typedList(elements.filter(isPresent).map(conversionToSharedType(() => [known('')])));
    },
    distinct: first => {
      const elements = knownElementsOf(withOneMemberType(first));
      return elements && typedList(uniqueBy(elements, identityOf));
    },
    setunion: (first, rest) => asSet(withOneMemberType(concatenated([first, ...rest]))),
    setintersection: (first, rest) => filteredSet(first, rest, matches => matches.every(Boolean)),
    setsubtract: (first, rest) => filteredSet(first, rest, ([match]) => !match),
    setproduct: (first, rest) => {
      let rows: Value[][] = [[]];
      for (const list of [first, ...rest].map(elementsOf)) {
        if (!list || rows.length * list.length > MAX_SETPRODUCT_ROWS) return undefined;
        rows = rows.flatMap(row => list.map(item => [...row, item]));
      }
      const tuples = listOfValues(rows.map(listOfValues));
      return [first, ...rest].some(list => plannedShape(list)?.set) ? asSet(tuples) : tuples;
    },
  } satisfies Record<string, CollectionFunction>),
);

/**
 * `nonsensitive` removes only a value's own mark, so the members of a written object or tuple keep theirs. This gives
 * the result for such an argument, and `undefined` for any other.
 */
export function withoutOuterMark(value: Value): Value | undefined {
  const inner = unwrap(value);
  if (inner.kind !== 'collection' || !inner.isWrittenOut || !holdsSensitive(inner)) return undefined;
  return withSteps(
    stepsAround(value).filter(step => !marksSensitive(step)),
    inner,
  );
}

const keysOf = perObject((map: Value): Value => {
  const keys = sortedKeys(map);
  if (keys) return listOfValues(keys.map(key => keyValue(map, key)));
  const result = derived([map], KEYS);
  return isMadeOfCollections(map) ? withProvenanceOf(result, unknownLoop([listOfValues([anyKeyOf(map)])])) : result;
});

export function concatenated(lists: readonly Value[]): Value {
  const elements = lists.map(elementsOf);
  if (elements.includes(undefined)) return derived(lists, CONCAT);
  const tuple = listOfValues(elements.flatMap(list => list ?? []));
  return lists.length > 0 && lists.every(hasOneMemberType) ? withOneMemberType(tuple) : tuple;
}

export function merged(maps: readonly Value[]): Value {
  const mapByKey = new Map<Step, Value>();
  for (const map of maps) {
    const keys = plannedShape(map)?.keys ?? (plannedValue(map) === null ? [] : undefined);
    if (!keys) return derived(maps, MERGE);
    for (const key of keys) mapByKey.set(key, map);
  }
  const members = new Map([...mapByKey].map(([key, map]) => [key, () => select(map, key)]));
  return lazyMap(members, key => keyValue(mapByKey.get(key) ?? MISSING, key));
}

/** A value as a flat list. A value that is not a list becomes a list of one. */
const flattened = perObject((value: Value): Value => {
  if (isTooBranched(value)) return derived([value], FLATTEN);
  return mapOptions(value, option => {
    const elements = elementsOf(option);
    if (elements) return concatenated(elements.map(flattened));
    const inner = unwrap(option);
    if (inner.kind === 'derived' && (inner.operation === CONCAT || inner.operation === UNKNOWN_LOOP)) {
      return withSteps(stepsAround(option), derived(inner.inputs.map(flattened), inner.operation));
    }
    const isSurelyNotList =
      plannedShape(option) !== undefined ||
      plannedValue(option) !== undefined ||
      (inner.kind === 'derived' && inner.operation.givesNoList);
    return isSurelyNotList ? listOfValues([option]) : derived([option], FLATTEN);
  });
});

/** The set of the first list's elements that pass `test`, which is told for each other list whether it has them. */
function filteredSet(first: Value, rest: readonly Value[], test: (matches: boolean[]) => boolean): Value | undefined {
  const elements = knownElementsOf(first);
  if (!elements || !rest.every(knownElementsOf)) return undefined;
  const others = rest.map(list => new Set(elementsOf(list)?.map(identityOf)));
  return asSet(listOfValues(elements.filter(element => test(others.map(other => other.has(identityOf(element)))))));
}

function knownElementsOf(list: Value): Value[] | undefined {
  return plannedValue(list) === undefined ? undefined : elementsOf(list);
}

/** A text that equal values share. A number and its text count as equal, since the functions convert them. */
function identityOf(value: Value): string {
  const json = plannedValue(value) ?? null;
  return encodeJson(textOf(json) ?? json);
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

const CONCAT: Operation = { ...PASSES_MEMBERS_ON, compute: lists => (lists.every(isList) ? lists.flat() : FAILS) };

const FLATTEN: Operation = { compute: ([json = null]) => plannedValue(flattened(known(json))) };

/**
 * `merge` of maps whose keys are not all known. If the first map is a placeholder, it is kept as one entry that stands
 * for all of its keys. A later map that is a placeholder could override any key, so then there is no result.
 */
const MERGE: Operation = {
  givesNoList: true,
  passesMembersOn: true,
  compute: maps => plannedValue(merged(maps.map(known))),
  select: ({ inputs }, key) =>
    computedMember(
      derived(
        inputs.map(map => withOnlyKey(map, String(key))),
        MERGE,
      ),
      key,
    ),
  withPlaceholders: ([first = null, ...rest]) =>
    rest.every(map => map === null || isObject(map))
      ? Object.fromEntries(
          [typeof first === 'string' ? { [first]: first } : objectOf(first), ...rest.map(objectOf)].flatMap(
            Object.entries,
          ),
        )
      : undefined,
};

function withOnlyKey(map: Value, key: string): Value {
  return mapOptions(map, option => {
    const keys = plannedShape(option)?.keys.filter(name => name === key);
    return keys ? lazyMap(new Map(keys.map(name => [name, () => select(option, name)]))) : option;
  });
}

const KEYS: Operation = {
  compute: ([map]) => (isObject(map) ? Object.keys(map).sort() : FAILS),
  withPlaceholders: ([map]) =>
    isObject(map) && !Object.keys(map).some(holdsPlaceholder) ? Object.keys(map).sort() : undefined,
};
