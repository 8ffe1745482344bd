// The secrets in a release's old inputs. The old source is gone, so only the text and the new inputs tell.
import { groupBy, once } from '../../base/collections';
import { childOf, isList, sameValue, startsWith, valueAt, type Json, type Path } from '../../base/json';
import { looksGenerated } from '../../disclosure/secrets/ordinary';
import type { DisclosureContext } from '../../disclosure/values/inputs';
import { pathKey, provenanceOfInput, type InputLeaf } from '../../disclosure/values/provenance';
import type { Input } from '../../helm/inputs';
import type { Release } from '../../helm/release';
import { mergedValues, valuesOfInput } from '../../helm/values/merge';
import { valuesInHelm } from '../../helm/values/values';
import {
  canBeSecret,
  groupedByMark,
  hasOwnMark,
  isLocated,
  leavesSetBy,
  textOfInput,
  type SecretLeaf,
} from './secret-leaf';
import { matchedLeaves, suspectedLeaves } from './text-match';

/**
 * A failed apply leaves the old inputs in the state with the marks of the new ones, so an unmarked old input may hold a
 * secret. One that an unmarked new input still holds does not count: it has been through `nonsensitive()`, or is equal
 * by chance. The live values are searched first, since JSON is far quicker to read than the old inputs' YAML.
 */
export function secretsThatLostTheirMark(release: Release, { gate: { secrets } }: DisclosureContext): SecretLeaf[] {
  const { before, after, resource } = release;
  if (!before || !after || resource.action === 'no-op') return [];
  const open = after.inputs.filter(input => !input.sensitive);
  const openTexts = open.map(textOfInput);
  const changed = before.inputs.filter(input => !input.sensitive && !openTexts.includes(textOfInput(input)));
  if (changed.length === 0 || open.some(input => input.unknown)) return [];

  const stillOpen = once(() => new Set(openTexts.flatMap(text => secrets.within(text))));
  const documents = open.filter(input => input.argument === 'values').map(valuesOfInput);
  return leavesNotIn(valuesInHelm(before).tree, documents).flatMap(({ path, value }) => {
    if (!secrets.within(JSON.stringify(value)).some(secret => secret.declared && !stillOpen().has(secret))) return [];
    const input = mergedValues(before).inputAt(path);
    const isSetByIt = input && changed.includes(input) && valueAt(valuesOfInput(input), path) === value;
    return isSetByIt ? matchedLeaves([{ path, value, input }], [], secrets) : [];
  });
}

/** The secrets in the old inputs that are marked sensitive. */
export function oldSecretsOf(
  { resource, before, after }: Release,
  newSecrets: readonly SecretLeaf[],
  context: DisclosureContext,
): SecretLeaf[] {
  const markedBefore = before?.inputs.filter(input => input.sensitive) ?? [];
  if (markedBefore.length === 0) return [];
  const markedNow = after?.inputs.filter(input => input.sensitive || input.unknown) ?? [];
  const newSecretsByPath = once(() => groupBy(newSecrets, pathKey));

  /** A secret that has been rotated since matches nothing, but it was where the new one is. */
  const atPathsOfNewSecrets = (input: Input): SecretLeaf[] =>
    (input.argument === 'values'
      ? newSecrets
      : leavesSetBy(input).flatMap(leaf => newSecretsByPath().get(pathKey(leaf)) ?? [])
    ).flatMap(next => {
      const leaf = { path: next.path, value: valueAt(valuesOfInput(input), next.path) ?? null, input };
      return leaf.value === next.value || (isLocated(next) && canBeSecret(leaf)) ? { ...next, ...leaf } : [];
    });

  /** A new sensitive input sets this path to something that is not a secret. Then the old value is not one either,
   * unless it looks generated and the new one does not. */
  const isNoLongerSecret = ({ path, value }: Omit<InputLeaf, 'input'>): boolean =>
    !newSecretsByPath().has(pathKey({ path })) &&
    markedNow.some(input => {
      if (input.unknown) return provenanceOfInput(context, resource, input).isOpenLeaf(path, value);
      const next = valueAt(valuesOfInput(input), path);
      if (typeof next !== 'string' || typeof value !== 'string') return next === value;
      return next !== '' && (!looksGenerated(value) || looksGenerated(next));
    });

  return groupedByMark(markedBefore).flatMap(group => {
    const [first] = group;
    const atKnownPaths = group.flatMap(atPathsOfNewSecrets);
    const newInputs = markedNow.filter(({ path }) => group.some(old => startsWith(old.path, path)));
    const newTrees = newInputs.filter(next => !next.unknown).map(valuesOfInput);
    const changed = group.flatMap(input =>
      leavesNotIn(valuesOfInput(input), newTrees).map(leaf => ({ ...leaf, input })),
    );
    const matched = matchedLeaves(changed, [], context.gate.secrets).filter(
      leaf => leaf.evidence === 'matched' || !isNoLongerSecret(leaf),
    );
    const found = [...atKnownPaths, ...matched];
    if (first?.argument === 'set_sensitive' || (first?.argument === 'set' && hasOwnMark(first) && found.length > 0)) {
      const { origins = [], evidence = 'traced' } = found[0] ?? {};
      return leavesSetBy(first)
        .filter(canBeSecret)
        .map(leaf => ({ ...leaf, origins, evidence }));
    }
    if (found.some(isLocated)) return found;

    // Whatever marks a new input that holds no secret has most likely marked the old one too.
    const isExplained = newInputs.some(next => next.sensitive && !newSecrets.some(({ input }) => input === next));
    const left = changed.filter(
      leaf =>
        !isNoLongerSecret(leaf) && (!isExplained || (typeof leaf.value === 'string' && looksGenerated(leaf.value))),
    );
    const origins = [...new Set(left.flatMap(leaf => newSecretsByPath().get(pathKey(leaf))?.[0]?.origins ?? []))];
    return [...found, ...suspectedLeaves(left, [], found.length === 0).map(leaf => ({ ...leaf, origins }))];
  });
}

/** The leaves of a tree that none of the others has at the same path. */
function leavesNotIn(tree: Json, others: readonly (Json | undefined)[], path: Path = []): Omit<InputLeaf, 'input'>[] {
  if (typeof tree !== 'object' || tree === null) return [{ path, value: tree }];
  return (isList(tree) ? [...tree.keys()] : Object.keys(tree)).flatMap(step => {
    const child = childOf(tree, step) ?? null;
    const inOthers = others.map(other => childOf(other, step));
    return inOthers.some(other => sameValue(other, child)) ? [] : leavesNotIn(child, inOthers, [...path, step]);
  });
}
