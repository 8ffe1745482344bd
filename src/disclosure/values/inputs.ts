import { groupBy, once, perObject, cached } from '../../base/collections';
import { type Path, childrenOf, valueAt, type Json } from '../../base/json';
import type { Input, SetEntry } from '../../helm/inputs';
import { setLineOf, valuesOfInput } from '../../helm/values/merge';
import type { Release, Side } from '../../helm/release';
import { isMarked } from '../../terraform/plan/marks';
import type { Plan } from '../../terraform/plan/plan';
import type { Evaluator } from '../../terraform/eval/evaluator';
import { isCredentialName } from '../credentials';
import type { Gate } from '../gate';

const ANY_MAP_OR_LIST: Json = {};

/** The part of an analysis that decides what may be shown. */
export interface DisclosureContext {
  readonly plan: Plan;
  readonly evaluator: Evaluator;
  readonly gate: Gate;
}

/** A test for whether Terraform itself shows an input of a release, old or new. */
export function openInputs({ plan, gate }: DisclosureContext, release: Release): (input: Input) => boolean {
  const { resource, before, after } = release;
  const newInputs = once(() => new Set(after?.inputs));
  const byPlace = (side: Side): (() => Map<string, Input[]>) =>
    once(() => groupBy(release[side]?.inputs ?? [], placeOf));
  const [oldPlaces, newPlaces] = [byPlace('before'), byPlace('after')];
  const texts = once(() =>
    groupBy(
      [...(before?.inputs ?? []), ...(after?.inputs ?? [])].filter(input => input.argument === 'values'),
      input => input.text,
    ),
  );

  return perObject((input: Input) => {
    if (gate.showSensitive) return true;
    if (input.sensitive || plan.limits.includes('no-marks')) return false;
    // Helm's parser can cut a known secret into pieces that are no longer recognised.
    const parsed = input.argument === 'values' ? [] : [input.name, input.items ? undefined : input.value];
    if (parsed.some(text => gate.holdsSecret(text ?? ''))) return false;
    if (input.argument !== 'values' && isSplitCredential(input)) return false;
    const isNew = newInputs().has(input);
    // Terraform hides both the old and the new element if either is marked, unless a document only moves in the list.
    const counterparts = (isNew ? oldPlaces() : newPlaces()).get(placeOf(input)) ?? [];
    const shifted =
      input.argument === 'values' &&
      texts()
        .get(input.text)
        ?.some(other => !other.sensitive && newInputs().has(other) !== isNew);
    if (counterparts.some(counterpart => counterpart.sensitive) && !shifted) return false;
    const otherMarks = isNew ? resource.beforeSensitive : resource.afterSensitive;
    if ((isNew ? before : after) && isMarked(otherMarks, [input.argument])) return false;
    return !gate.readsUnmasked(resource, isNew ? input.path : [input.argument]);
  });
}

/** After a comma, the rest of a credential becomes keys and values that no longer have its name. */
function isSplitCredential(entry: SetEntry): boolean {
  return isCredentialName(entry.name ?? '') && entry.type !== 'literal' && setLineOf(entry).assignments.length > 1;
}

/** The paths whose keys are pieces of a secret: those after a comma in a hidden value, and those of a secret name. */
export function secretPaths(entry: SetEntry, gate: Gate): Path[] {
  if (entry.name === undefined) return [];
  const secretName = entry.nameSensitive || gate.holdsSecret(entry.name);
  if (entry.type === 'literal') return secretName ? [[entry.name]] : [];
  const { assignments, unfinished = [] } = setLineOf(entry);
  return [...assignments.map(({ path }) => path), unfinished].slice(secretName ? 0 : 1).filter(path => path.length > 0);
}

/** What pairs an old input with a new one: a document's index, or an entry's name. */
function placeOf(input: Input): string {
  return input.argument === 'values' ? input.path.join() : `=${input.name ?? ''}`;
}

/** Gives what each of the inputs sets at a path. */
export function valuesSetBy(inputs: readonly Input[]): (path: Path) => Json[] {
  const trees: Json[] = [];
  // An entry is not built into a tree, where `env[999].name` would pad a list of its own.
  const assigned = new Map<string, Set<Json>>();
  const assign = (value: Json, key: string): void => {
    cached(assigned, key, () => new Set()).add(value);
    for (const [step, child] of childrenOf(value)) assign(child ?? null, key + keyOf([step]));
  };
  for (const input of inputs) {
    if (input.argument === 'values') trees.push(input.text === undefined ? null : (input.parsed().value ?? null));
    else if (input.type === 'literal') assign(valuesOfInput(input), '');
    else {
      for (const { path, value = ANY_MAP_OR_LIST } of setLineOf(input).assignments) {
        for (const depth of path.keys()) assign(ANY_MAP_OR_LIST, keyOf(path.slice(0, depth)));
        assign(value, keyOf(path));
      }
    }
  }
  return path => [
    ...trees.map(tree => valueAt(tree, path)).filter(value => value !== undefined),
    ...(assigned.get(keyOf(path)) ?? []),
  ];
}

function keyOf(path: Path): string {
  return path.map(step => `/${JSON.stringify(step)}`).join('');
}
