// A new function goes into one of three files:
// - builtins.ts, if it computes a result from known arguments. Its three tables differ in what happens to a secret in an
//   argument: `COPYING` keeps its text, `INSPECTING` drops it, and `TRANSFORMING` is right for any other function;
// - collections.ts, if it passes parts of its arguments on;
// - files.ts, if it reads the file system.
// A function that is in none of them gives an unknown result that is made from all of its arguments.
import { stringOf } from '../../../base/json';
import type { Expression } from '../../../hcl/syntax';
import { elementsOf, plannedValue } from '../resolve';
import type { Scope } from '../scope';
import { derived, known, MISSING, via, type Computation, type Operation, type Value } from '../value';
import { OPERATIONS } from './builtins';
import { COLLECTION_FUNCTIONS } from './collections';
import { asSet } from './convert';
import { fileOperation } from './files';

/** These functions give a new result on every run, and an unknown one while planning. */
export const VOLATILE_FUNCTIONS: readonly string[] = ['bcrypt', 'timestamp', 'uuid'];

/** The functions whose calls are recorded in a value's provenance. */
const TRACED_FUNCTIONS = new Set([...VOLATILE_FUNCTIONS, 'sensitive', 'nonsensitive']);

/** The functions that give a list or a set, whatever their arguments turn out to be. */
const LIST_FUNCTIONS = new Set(
  `chunklist cidrsubnets coalescelist compact concat distinct flatten formatlist matchkeys range regexall reverse
  setintersection setproduct setsubtract setunion slice sort split values`.split(/\s+/),
);

export function callValue(
  { name, range, expandsLast }: Extract<Expression, { kind: 'call' }>,
  argumentValues: readonly Value[],
  scope: Scope,
): Value {
  const expansion = expandsLast ? elementsOf(argumentValues.at(-1) ?? MISSING) : undefined;
  if (expandsLast && !expansion) return derived(argumentValues);
  const inputs = expansion ? [...argumentValues.slice(0, -1), ...expansion] : argumentValues;
  const value =
    collectionResult(name, inputs) ??
    derived(
      inputs,
      LIST_FUNCTIONS.has(name) ? { ...operationOf(name, scope), givesList: true } : operationOf(name, scope),
    );
  if (name === 'fileset') return asSet(value);
  return TRACED_FUNCTIONS.has(name) ? via({ kind: 'call', name, range }, value) : value;
}

function collectionResult(name: string, [first, ...rest]: readonly Value[]): Value | undefined {
  return first && COLLECTION_FUNCTIONS.get(name)?.(first, rest);
}

/**
 * Whether `yamldecode` reads a text as Helm does. They use forks of one YAML library, which differ on dates and on
 * numbers like `010` and `1_000`.
 */
export function readsLikeHelm(yaml: string): boolean {
  return !/(?:^|[\s[{,])[-+]?(?:0b?\d|[\d.]+_|\d{4}-\d\d?-\d)/.test(yaml);
}

function operationOf(name: string, { module }: Scope): Operation | undefined {
  if (COLLECTION_FUNCTIONS.has(name) && !OPERATIONS.has(name)) {
    // The function cannot take its arguments apart while they are unknown, but can once their values are predicted.
    const compute: Computation = inputs => plannedValue(collectionResult(name, inputs.map(known)) ?? MISSING);
    return { compute, mayIgnoreInputs: name === 'element' || name === 'lookup' };
  }
  if (name !== 'yamldecode') return OPERATIONS.get(name) ?? fileOperation(name, module.tree.source?.files);
  const decode: Computation = ([text]) => (typeof text === 'string' ? module.tree.options.parseYaml(text) : undefined);
  return {
    compute: inputs => (readsLikeHelm(stringOf(inputs[0]) ?? '') ? decode(inputs) : undefined),
    withPlaceholders: decode,
  };
}
