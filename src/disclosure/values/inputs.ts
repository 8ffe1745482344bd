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
export function createOpenInputTest({ plan, gate }: DisclosureContext, release: Release): (input: Input) => boolean {
  const { resource, before, after } = release;
  const newInputs = once(() => new Set(after?.inputs));
  const byPairingKey = (side: Side): (() => Map<string, Input[]>) =>
    once(() => groupBy(release[side]?.inputs ?? [], pairingKey));
  const [oldByKey, newByKey] = [byPairingKey('before'), byPairingKey('after')];
  const documentsByText = once(() =>
    groupBy(
      [...(before?.inputs ?? []), ...(after?.inputs ?? [])].filter(input => input.argument === 'values'),
      input => input.text,
    ),
  );

  return perObject((input: Input) => {
    if (gate.showSensitive) return true;
    if (input.sensitive || plan.limits.includes('no-marks')) return false;
    // Helm's parser can cut a known secret into pieces that are no longer recognised.
    const setTexts = input.argument === 'values' ? [] : [input.name, input.items ? undefined : input.value];
    if (setTexts.some(text => gate.holdsSecret(text ?? ''))) return false;
    if (input.argument !== 'values' && isSplitCredential(input)) return false;
    const isNew = newInputs().has(input);
    // Terraform hides both the old and the new element if either is marked, unless a document only moves in the list.
    const counterparts = (isNew ? oldByKey() : newByKey()).get(pairingKey(input)) ?? [];
    const hasOnlyMoved =
      input.argument === 'values' &&
      documentsByText()
        .get(input.text)
        ?.some(other => !other.sensitive && newInputs().has(other) !== isNew);
    if (counterparts.some(counterpart => counterpart.sensitive) && !hasOnlyMoved) return false;
    const otherMarks = isNew ? resource.beforeSensitive : resource.afterSensitive;
    if ((isNew ? before : after) && isMarked(otherMarks, [input.argument])) return false;
    return !gate.readsUnmasked(resource, isNew ? input.path : [input.argument]);
  });
}

/** Helm splits a `set` value at commas. The rest of a credential then lands under keys that are no credential names. */
function isSplitCredential(entry: SetEntry): boolean {
  return isCredentialName(entry.name ?? '') && entry.type !== 'literal' && setLineOf(entry).assignments.length > 1;
}

/**
 * The paths of an entry whose keys are pieces of a secret: the paths that Helm makes from the text after a comma in the
 * value, and the entry's own path if its name is secret.
 */
export function pathsMadeFromSecret(entry: SetEntry, gate: Gate): Path[] {
  if (entry.name === undefined) return [];
  const isNameSecret = entry.nameSensitive || gate.holdsSecret(entry.name);
  if (entry.type === 'literal') return isNameSecret ? [[entry.name]] : [];
  const { assignments, unfinishedPath = [] } = setLineOf(entry);
  return [...assignments.map(({ path }) => path), unfinishedPath]
    .slice(isNameSecret ? 0 : 1)
    .filter(path => path.length > 0);
}

/** The key that pairs an old input with a new input: a document's index, or an entry's name. */
function pairingKey(input: Input): string {
  return input.argument === 'values' ? input.path.join() : `=${input.name ?? ''}`;
}

/** Gives a function that lists every value that the inputs set at a path. */
export function valuesSetBy(inputs: readonly Input[]): (path: Path) => Json[] {
  const trees: Json[] = [];
  // `set` entries are kept by path. As a tree, an entry such as `env[999].name` would allocate a list of 1,000 items.
  const valuesByPath = new Map<string, Set<Json>>();
  const assign = (value: Json, key: string): void => {
    cached(valuesByPath, key, () => new Set()).add(value);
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
    ...(valuesByPath.get(keyOf(path)) ?? []),
  ];
}

function keyOf(path: Path): string {
  return path.map(step => `/${JSON.stringify(step)}`).join('');
}
