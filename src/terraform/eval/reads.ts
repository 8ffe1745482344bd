// Lists what a value reads: the attributes, variables and literals that it is made from, each with the route to it.
import { perObject } from '../../base/collections';
import { hasMark } from '../plan/marks';
import { marksSensitive, type ProvenanceStep, type ReferenceStep, type Value } from './value';

/** The steps between a reader and what it reads, innermost first. */
interface StepList {
  readonly step: ProvenanceStep;
  readonly outer: StepList | undefined;
}

/** How a reader gets to a value. */
interface Route {
  /** The value is surely an input, and not just one of several that the expression may pick. */
  readonly certain: boolean;
  /** Every expression on the route is known, so the reader takes exactly this value and not some part of it. */
  readonly exact: boolean;
  /** The value is only a guess at what lies behind an untraced name. */
  readonly inferredFromState: boolean;
  /** The route passes through `nonsensitive()`. */
  readonly nonsensitive: boolean;
  readonly use: Use;
  /** The value is unknown only because it goes through `try()` together with an unknown value. */
  readonly throughTry?: boolean;
  readonly steps: StepList | undefined;
}

/**
 * How a reader uses a value, weakest first. `decides`: the value only picks a branch or an index, or is inspected.
 * `may-flow`: some of the value may end up in the result. `flows`: some of the value does.
 */
export const USES = ['decides', 'may-flow', 'flows'] as const;
export type Use = (typeof USES)[number];

export function weakerUse(left: Use, right: Use): Use {
  return USES.indexOf(left) < USES.indexOf(right) ? left : right;
}

type ReadValue = Extract<Value, { kind: 'attribute' | 'untraced' | 'known' | 'via' }>;

/** An attribute, literal or untraced name that a value is made from, or a variable, output or call on the way. */
export interface Read<Of extends ReadValue = ReadValue> extends Route {
  readonly value: Of;
}

export type AttributeRead = Read<Extract<Value, { kind: 'attribute' }>>;
export type UntracedRead = Read<Extract<Value, { kind: 'untraced' }>>;

export function readsAttribute(read: Read): read is AttributeRead {
  return read.value.kind === 'attribute';
}

export function isUntraced(read: Read): read is UntracedRead {
  return read.value.kind === 'untraced';
}

const DIRECT: Route = {
  certain: true,
  exact: true,
  inferredFromState: false,
  nonsensitive: false,
  use: 'flows',
  steps: undefined,
};

/** Everything that can make a value unknown or change it at the apply, in written order. */
export const readsOf = perObject((value: Value) => walk(value, false));

/**
 * Like `readsOf`, but also lists the values that pass on only their sensitive mark: a known condition or index, and the
 * map that a key is from.
 */
export const influencesOf = perObject((value: Value) => walk(value, true));

/** Whether Terraform would mark some part of a value as sensitive. */
export function holdsSensitive(value: Value): boolean {
  if (value.kind === 'known') return false;
  if (value.kind === 'attribute') return hasMark(value.resource.afterSensitive, value.path);
  if (value.kind !== 'via') return cachedPartsHoldSensitive(value);
  if (value.step.kind === 'call' && value.step.name === 'nonsensitive') return false;
  return marksSensitive(value.step) || partsHoldSensitive(value);
}

function partsHoldSensitive(value: Value): boolean {
  return inputsWithRoutes(value, DIRECT, true).some(([part]) => holdsSensitive(part));
}

const cachedPartsHoldSensitive = perObject(partsHoldSensitive);

/**
 * Collects the reads of a value. A part that is reached twice is walked again only if the new route is stronger: it
 * avoids `nonsensitive()`, has a stronger use, or is certain.
 */
function walk(start: Value, withInfluences: boolean): readonly Read[] {
  const reads: Read[] = [];
  const strongestVisit = new Map<Value, number>();
  const pending: [Value, Route][] = [[start, DIRECT]];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const [value, route] = next;
    if (value.kind === 'known' && !route.steps) continue;
    const strength = Number(route.certain) + 2 * USES.indexOf(route.use) + (route.nonsensitive ? 0 : 2 * USES.length);
    if ((strongestVisit.get(value) ?? -1) >= strength) continue;
    strongestVisit.set(value, strength);
    if (isRead(value)) reads.push({ value, ...route });
    for (const step of inputsWithRoutes(value, route, withInfluences).reverse()) pending.push(step);
  }
  return reads;
}

function isRead(value: Value): value is ReadValue {
  if (value.kind !== 'via') return value.kind === 'attribute' || value.kind === 'untraced' || value.kind === 'known';
  return value.step.kind === 'variable' || value.step.kind === 'call' || marksSensitive(value.step);
}

function inputsWithRoutes(value: Value, route: Route, withInfluences: boolean): [Value, Route][] {
  const all = (values: readonly Value[], changes?: Partial<Route>): [Value, Route][] => {
    const onward = changes ? Object.assign({}, route, changes) : route;
    return values.map(inner => [inner, onward]);
  };
  const mayFlow = weakerUse(route.use, 'may-flow');
  switch (value.kind) {
    case 'via': {
      const { step } = value;
      if (step.kind !== 'decided' && step.kind !== 'key') return all([value.value], routeThrough(step, route));
      if (!withInfluences) return all([value.value]);
      return [...all([value.value]), ...(step.kind === 'key' ? all([step.of]) : all([step.by], { use: 'decides' }))];
    }
    case 'collection': {
      const { keys, at, keyAt } = value;
      const computedKeys = withInfluences && keyAt ? keys.flatMap(key => keyAt(key) ?? []) : [];
      return all([...keys.map(at), ...computedKeys], { certain: route.certain && (route.exact || keys.length === 1) });
    }
    case 'derived':
      if (value.operation.onlyInspects) return all(value.inputs, { use: 'decides' });
      if (value.partial) return all(value.inputs, { certain: false, exact: false, use: mayFlow });
      return all(value.inputs, value.operation.mayIgnoreInputs ? { use: mayFlow } : undefined);
    case 'opaque':
      return all(value.inputs, { certain: route.certain && !value.partial, exact: false, use: mayFlow });
    case 'choice':
      return [...all(value.deciders, { use: 'decides' }), ...all(value.options, { certain: false, use: mayFlow })];
    default:
      return [];
  }
}

function routeThrough(step: ProvenanceStep, route: Route): Partial<Route> {
  return {
    steps: { step, outer: route.steps },
    nonsensitive: route.nonsensitive || (step.kind === 'call' && step.name === 'nonsensitive'),
  };
}

/** The steps of a route, in order from what is read to the reader. */
export function provenanceOf(read: Pick<Route, 'steps'>): ProvenanceStep[] {
  const steps: ProvenanceStep[] = [];
  for (let rest = read.steps; rest; rest = rest.outer) steps.push(rest.step);
  return steps;
}

/** The references on a route, in order from what is read to the reader. */
export function referencesOf(read: Pick<Route, 'steps'>): ReferenceStep[] {
  return provenanceOf(read).filter(step => step.kind === 'reference');
}
