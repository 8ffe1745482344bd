// Lists what a value reads: the attributes, variables and literals that it is made from, each with the route to it.
import { perObject } from '../../../base/collections';
import { hasMark } from '../../plan/marks';
import {
  marksSensitive,
  MISSING,
  type Choice,
  type Collection,
  type ProvenanceStep,
  type ReferenceStep,
  type Value,
} from '../value';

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
  if (value.kind === 'known' || value.kind === 'missing' || value.kind === 'untraced') return false;
  if (value.kind === 'attribute') return hasMark(value.resource.afterSensitive, value.path);
  if (value.kind !== 'via') return partsHoldSensitive(value);
  const { step } = value;
  if (step.kind === 'call' && step.name === 'nonsensitive') return false;
  const influence = step.kind === 'decided' ? step.by : step.kind === 'key' ? step.of : MISSING;
  return marksSensitive(step) || holdsSensitive(value.value) || holdsSensitive(influence);
}

const partsHoldSensitive = perObject((value: Extract<Value, { inputs: unknown }> | Collection | Choice): boolean => {
  if (value.kind === 'choice') return value.deciders.some(holdsSensitive) || value.options.some(holdsSensitive);
  if (value.kind !== 'collection') return value.inputs.some(holdsSensitive);
  return value.keys.some(key => holdsSensitive(value.at(key)) || holdsSensitive(value.keyAt?.(key) ?? MISSING));
});

/**
 * Collects the reads of a value. A part that is reached twice is walked again only if the new route is stronger: it
 * avoids `nonsensitive()`, has a stronger use, or is certain.
 */
function walk(start: Value, withInfluences: boolean): readonly Read[] {
  const reads: Read[] = [];
  const strongestVisit = new Map<Value, number>();
  // One stack, kept as two arrays so that no pair is allocated: `lint` walks every argument of every resource.
  const [values, routes] = [[start], [DIRECT]];
  const push: Push = (inputs, route) => {
    for (let position = inputs.length - 1; position >= 0; position--) {
      values.push(inputs[position] ?? MISSING);
      routes.push(route);
    }
  };
  for (let value = values.pop(); value; value = values.pop()) {
    const route = routes.pop() ?? DIRECT;
    if (value.kind === 'known' && !route.steps) continue;
    const strength = Number(route.certain) + 2 * USES.indexOf(route.use) + (route.nonsensitive ? 0 : 2 * USES.length);
    if ((strongestVisit.get(value) ?? -1) >= strength) continue;
    strongestVisit.set(value, strength);
    if (isRead(value)) reads.push({ value, ...route });
    pushInputs(value, route, withInfluences, push);
  }
  return reads;
}

function isRead(value: Value): value is ReadValue {
  if (value.kind !== 'via') return value.kind === 'attribute' || value.kind === 'untraced' || value.kind === 'known';
  return value.step.kind === 'variable' || value.step.kind === 'call' || marksSensitive(value.step);
}

/** Pushes values on the stack, so that they are visited in order and before any that were pushed earlier. */
type Push = (inputs: readonly Value[], route: Route) => void;

function pushInputs(value: Value, route: Route, withInfluences: boolean, push: Push): void {
  const mayFlow = weakerUse(route.use, 'may-flow');
  switch (value.kind) {
    case 'via': {
      const { step } = value;
      if (withInfluences && step.kind === 'key') push([step.of], route);
      if (withInfluences && step.kind === 'decided') push([step.by], { ...route, use: 'decides' });
      push([value.value], step.kind === 'decided' || step.kind === 'key' ? route : routeThrough(step, route));
      break;
    }
    case 'collection': {
      const { keys, at, keyAt } = value;
      const memberRoute = route.exact || keys.length === 1 ? route : { ...route, certain: false };
      const computedKeys = withInfluences && keyAt ? keys.flatMap(key => keyAt(key) ?? []) : [];
      push(computedKeys, memberRoute);
      push(keys.map(at), memberRoute);
      break;
    }
    case 'derived':
      if (value.operation.onlyInspects) push(value.inputs, { ...route, use: 'decides' });
      else if (value.partial) push(value.inputs, { ...route, certain: false, exact: false, use: mayFlow });
      else push(value.inputs, value.operation.mayIgnoreInputs ? { ...route, use: mayFlow } : route);
      break;
    case 'opaque':
      push(value.inputs, { ...route, certain: route.certain && !value.partial, exact: false, use: mayFlow });
      break;
    case 'choice':
      push(value.options, { ...route, certain: false, use: mayFlow });
      push(value.deciders, { ...route, use: 'decides' });
      break;
    default:
  }
}

function routeThrough(step: ProvenanceStep, route: Route): Route {
  return {
    ...route,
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
