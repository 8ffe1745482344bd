// A new function goes into one of three files:
// - builtins.ts, if it computes a result from known arguments. Its three tables differ in what happens to a secret in an
//   argument: `COPYING` keeps its text, `INSPECTING` drops it, and `TRANSFORMING` is right for any other function.
//   List it in `MAY_GIVE_LIST` too if it can give a list, and in `CUTS_TEXT` if it can give a part of a text;
// - collections.ts, if it passes parts of its arguments on;
// - files.ts, if it reads the file system.
// A function that is in none of them gives an unknown result that is made from all of its arguments.
import { stringOf } from '../../../base/json';
import type { Expression } from '../../../hcl/syntax';
import { anyMemberOf, withProvenanceOf, isMadeOfCollections, PASSES_MEMBERS_ON } from '../members';
import { elementsOf, plannedOutcome } from '../resolve';
import type { Scope } from '../scope';
import { derived, known, mapOptions, MISSING, via, type Computation, type Operation, type Value } from '../value';
import { OPERATIONS } from './builtins';
import { COLLECTION_FUNCTIONS, withoutOuterMark } from './collections';
import { asSet } from './convert';
import { fileOperation } from './files';

/** These functions give a new result on every run. */
export const VOLATILE_FUNCTIONS: readonly string[] = ['bcrypt', 'plantimestamp', 'timestamp', 'uuid'];

/** The functions whose calls are recorded in a value's provenance. */
const TRACED_FUNCTIONS = new Set([...VOLATILE_FUNCTIONS, 'sensitive', 'nonsensitive']);

/** The functions that take one collection apart. Where that is a choice, they take each of its options apart. */
const APPLIED_TO_OPTIONS = new Set(['element', 'keys', 'one', 'reverse', 'slice', 'values']);

/** The functions whose result lists some of their arguments' members. */
const LISTING_MEMBERS = new Set(['coalescelist', 'distinct', 'reverse', 'slice', 'values']);

export function callValue(
  { name, range, expandsLast }: Extract<Expression, { kind: 'call' }>,
  argumentValues: readonly Value[],
  scope: Scope,
): Value {
  const expandedArguments = expandsLast ? elementsOf(argumentValues.at(-1) ?? MISSING) : undefined;
  if (expandsLast && !expandedArguments) return derived(argumentValues);
  const inputs = expandedArguments ? [...argumentValues.slice(0, -1), ...expandedArguments] : argumentValues;
  const [first, ...rest] = inputs;
  const withCallStep = (value: Value): Value =>
    TRACED_FUNCTIONS.has(name) ? via({ kind: 'call', name, range }, value) : value;
  // `merge([]...)` has no arguments.
  if (!first && name === 'merge') return known({});
  if (!first) return withCallStep(derived([], operationOf(name, scope)));
  const withSensitiveMembers = name === 'nonsensitive' && withoutOuterMark(first);
  if (withSensitiveMembers) return withSensitiveMembers;
  const callWith = (option: Value): Value => resultOf(name, option, rest, scope);
  return withCallStep(APPLIED_TO_OPTIONS.has(name) ? mapOptions(first, callWith) : callWith(first));
}

function resultOf(name: string, first: Value, rest: readonly Value[], scope: Scope): Value {
  const collectionResult = COLLECTION_FUNCTIONS.get(name)?.(first, rest);
  if (collectionResult) return collectionResult;
  const result = derived([first, ...rest], operationOf(name, scope));
  if (name === 'fileset') return asSet(result);
  return (name === 'element' || name === 'one') && isMadeOfCollections(first)
    ? withProvenanceOf(result, anyMemberOf(first), ...rest)
    : result;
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
    const compute: Computation = ([first = null, ...rest]) => {
      const result = COLLECTION_FUNCTIONS.get(name)?.(known(first), rest.map(known));
      return result && plannedOutcome(result);
    };
    return {
      compute,
      mayIgnoreInputs: name === 'element' || name === 'lookup',
      ...(LISTING_MEMBERS.has(name) && PASSES_MEMBERS_ON),
    };
  }
  // A provider's function may do anything with its arguments.
  if (name.includes('::')) return { mayIgnoreInputs: true };
  if (name !== 'yamldecode') return OPERATIONS.get(name) ?? fileOperation(name, module.tree.source?.files);
  const decode: Computation = ([text]) => (typeof text === 'string' ? module.tree.options.parseYaml(text) : undefined);
  return {
    compute: inputs => (readsLikeHelm(stringOf(inputs[0]) ?? '') ? decode(inputs) : undefined),
    withPlaceholders: decode,
  };
}
