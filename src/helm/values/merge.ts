import { builtin } from '../../base/builtin';
import { compareText, perObject } from '../../base/collections';
import { childOf, isList, isObject, valueAt, type JsonObject, type Path } from '../../base/json';
import { ValuesBuilder } from './values-builder';
import type { Input, SetArgument, SetEntry, ValuesDocument } from '../inputs';
import { perRelease } from '../memo';
import type { ReleaseState } from '../release';
import { parseSetLine, SET_LIMITS, SetError, type SetLine, type SetProblem } from './set-parser';
import { UNKNOWN, UNKNOWN_KEYS } from './tree';
import { YAML_LIMITS, type YamlFault, type YamlProblem } from '../yaml/fault';
import { readYaml } from '../yaml/read';

/** An input that fails the apply, or that is over one of tfhelm's limits. `problem` never quotes the input. */
export interface RefusedInput {
  readonly input: Input;
  readonly problem: YamlProblem | SetProblem;
  readonly position?: Pick<YamlFault, 'line' | 'column'>;
}

/** The result of applying a release's inputs in order. Nothing here is masked. */
export interface MergedValues {
  /**
   * The merged values, with `UNKNOWN` where a `set` value is unknown. An opaque input adds only the keys that are
   * known. A refused entry adds only its assignments before the error.
   */
  readonly tree: JsonObject;
  /** The inputs in the order applied. */
  readonly inputs: readonly Input[];
  /** Inputs with unknown keys. They may add anything, and override what comes before them. */
  readonly opaque: readonly Input[];
  readonly refusals: readonly RefusedInput[];
  /** The input that set the value at a path of the tree. For a map or a list, it is the input that created it. */
  inputAt(path: Path): Input | undefined;
}

/** The values that the provider hands to Helm before or after the apply, not counting `set_wo`. */
export const mergedValues = perRelease((state: ReleaseState): MergedValues => mergedWithDocuments(state));

/** The documents that the source gives for an input that is unknown in the plan. They may have the key `UNKNOWN`. */
type KnownDocuments = (input: Input) => readonly JsonObject[] | undefined;

export function mergedWithDocuments({ provider, inputs }: ReleaseState, knownDocuments?: KnownDocuments): MergedValues {
  return mergeInputs(provider.appliesSetInHashOrder ? inHashOrder(inputs) : inputs, knownDocuments);
}

/** The values that one input would set if there were no other. */
export const valuesOfInput = perObject((input: Input): JsonObject => mergeInputs([input]).tree);

/**
 * The provider parses `set_wo` into a map of its own, and merges that last. So an index there does not edit a list, as
 * it does in `set`, but replaces it.
 */
export function withWriteOnly(merged: MergedValues, entries: readonly SetEntry[]): MergedValues {
  if (entries.length === 0) return merged;
  const writeOnlyTree = mergeInputs(entries).tree;
  const builder = new ValuesBuilder();
  for (const tree of [merged.tree, writeOnlyTree]) builder.merge(tree, undefined);
  const isInReplacedList = (path: Path): boolean =>
    path.some((_, last) => isList(valueAt(writeOnlyTree, path.slice(0, last + 1))));
  return {
    ...merged,
    tree: builder.finish(),
    inputAt: path => (isInReplacedList(path) ? undefined : merged.inputAt(path)),
  };
}

function mergeInputs(inputs: readonly Input[], knownDocuments?: KnownDocuments): MergedValues {
  const builder = new ValuesBuilder();
  const refusals: RefusedInput[] = [];
  for (const input of inputs) {
    if ((input.argument === 'values' ? input.text : input.name) === undefined) {
      for (const { [UNKNOWN]: unknownEntry, ...knownEntries } of knownDocuments?.(input) ?? [UNKNOWN_KEYS]) {
        builder.merge(knownEntries, input);
        if (unknownEntry !== undefined) builder.opaqueInputs.add(input);
      }
      continue;
    }
    const refusal = input.argument === 'values' ? applyDocument(builder, input) : applyEntry(builder, input);
    if (refusal) refusals.push(refusal);
  }
  const opaque = inputs.filter(input => builder.opaqueInputs.has(input));
  return { tree: builder.finish(), inputs, opaque, refusals, inputAt: path => builder.inputAt(path) };
}

/** How Helm's parser reads an entry that is not `literal`. An unknown value is read as `UNKNOWN`. */
export const setLineOf = perObject(({ name = '', value = UNKNOWN, type, provider }: SetEntry): SetLine =>
  parseSetLine(`${name}=${value}`, type !== 'string', provider),
);

/** Whether the input only exceeds one of tfhelm's own limits. Helm might accept it. */
export function isPastLimit({ problem }: RefusedInput): boolean {
  return [...YAML_LIMITS, ...SET_LIMITS].some(limit => limit === problem);
}

/** Whether an entry's name needs a map or a list where an earlier input has set another kind of value. */
export function isTypeConflict({ problem }: RefusedInput): boolean {
  return (
    problem === 'the name leads into a value that is not a map' ||
    problem === 'the name indexes a value that is not a list'
  );
}

/** Whether provider 3 panics on the entry. A panic also interrupts every other release that it is applying. */
export function crashesProvider(refusal: RefusedInput): boolean {
  const { input, problem } = refusal;
  return (
    input.argument !== 'values' &&
    input.provider.setParser === 'helm2' &&
    (isTypeConflict(refusal) || problem === 'a list index is negative')
  );
}

function applyDocument(builder: ValuesBuilder, input: ValuesDocument): RefusedInput | undefined {
  const { value, fault } = input.parsed();
  if (fault) return { input, problem: fault.problem, position: { line: fault.line, column: fault.column } };
  if (isObject(value)) builder.merge(value, input);
  else if (value !== null) return { input, problem: 'the top level is not a map', position: { line: 1, column: 1 } };
  return undefined;
}

function applyEntry(builder: ValuesBuilder, input: SetEntry): RefusedInput | undefined {
  if (input.type === 'literal') return applyLiteral(builder, input);
  if (input.type !== 'auto' && input.type !== 'string') {
    return { input, problem: 'its type is not auto, string or literal' };
  }
  const { assignments, problem, unfinishedPath } = setLineOf(input);
  try {
    for (const assignment of assignments) builder.assign(assignment, input);
    // Helm follows a name as it reads it, so a type conflict is reported before a later syntax error.
    if (unfinishedPath) builder.assign({ path: unfinishedPath, endsEarly: true }, input);
  } catch (error) {
    if (!(error instanceof SetError)) throw error;
    return { input, problem: error.problem };
  }
  return problem && { input, problem };
}

/**
 * `type = "literal"` differs from Helm's `--set-literal`: provider 3 reads `name: value` as YAML, and uses the whole
 * name as one top-level key.
 */
function applyLiteral(builder: ValuesBuilder, input: SetEntry): RefusedInput | undefined {
  const { name = '', value: text = UNKNOWN } = input;
  const { value, fault } = readYaml(`${name}: ${text}`);
  if (fault) return { input, problem: fault.problem };
  builder.replace(name, isObject(value) ? (childOf(value, name) ?? null) : value, input);
  return undefined;
}

/** In provider 2, `set` and `set_sensitive` are unordered. Its SDK sorts entries by checksum, compared as text. */
function inHashOrder(inputs: readonly Input[]): Input[] {
  const entries = inputs.filter(input => input.argument !== 'values');
  const entriesOfArgument = (argument: SetArgument): SetEntry[] => entries.filter(entry => entry.argument === argument);
  const checksum = perObject(({ name = '', writtenType, value = '' }: SetEntry) =>
    String(builtin('node:zlib').crc32(`name:${name};type:${writtenType};value:${value};`)),
  );
  const sortedByChecksum = (argument: SetArgument): SetEntry[] =>
    entriesOfArgument(argument).sort((left, right) => compareText(checksum(left), checksum(right)));
  const documents = inputs.filter(input => input.argument === 'values');
  return [
    ...documents,
    ...sortedByChecksum('set'),
    ...entriesOfArgument('set_list'),
    ...sortedByChecksum('set_sensitive'),
  ];
}
