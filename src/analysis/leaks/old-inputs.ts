// Finds the secrets in a release's old inputs. The old source is gone, so they are found by their text and by
// comparison with the new inputs.
import { groupBy, once, perObject } from '../../base/collections';
import { childOf, isList, sameValue, startsWith, valueAt, type Json, type Path } from '../../base/json';
import { namesAHash } from '../../disclosure/credentials';
import { isOrdinary, isPlainSetting, leafText, looksGenerated } from '../../disclosure/secrets/ordinary';
import { secretSourcesOf, textsIn } from '../../disclosure/secrets/sources';
import type { DisclosureContext } from '../../disclosure/values/inputs';
import { pathKey, provenanceOfInput, type InputLeaf } from '../../disclosure/values/provenance';
import type { Input } from '../../helm/inputs';
import { UNKNOWN } from '../../helm/values/tree';
import type { Release } from '../../helm/release';
import { mergedValues, valuesOfInput } from '../../helm/values/merge';
import { valuesInHelm } from '../../helm/values/values';
import { Evaluator } from '../../terraform/eval/evaluator';
import { ModuleTree } from '../../terraform/eval/modules';
import { plannedValue } from '../../terraform/eval/resolve';
import {
  canBeSecret,
  groupedByMark,
  hasOwnMark,
  isLocated,
  leavesSetBy,
  secretLeaves,
  textOfInput,
  type SecretLeaf,
} from './secret-leaf';
import { mayDifferFromInputs, stateWithValues } from './stored-values';
import { matchedLeaves, suspectedLeaves } from './text-match';

/**
 * The known secrets that the live release holds without a mark. Either no input set them, or an old input lost its
 * mark: a failed apply leaves the old inputs in the state with the marks of the new inputs. A secret does not count if
 * an unmarked new input holds it too, since it has then been through `nonsensitive()` or is equal by chance.
 */
export function unmarkedLiveSecrets(release: Release, { plan, gate: { secrets } }: DisclosureContext): SecretLeaf[] {
  const { before, after, resource } = release;
  const state = stateWithValues(release, plan);
  const mayDiffer = mayDifferFromInputs(release, plan);
  if (!before || !state || (!mayDiffer && resource.action === 'no-op')) return [];
  const openInputs = after?.inputs.filter(input => !input.sensitive) ?? [];
  const openTexts = new Set(openInputs.map(textOfInput));
  const editedInputs = (after && !openInputs.some(input => input.unknown) ? before.inputs : []).filter(
    input => !input.sensitive && !openTexts.has(textOfInput(input)),
  );
  if (!mayDiffer && editedInputs.length === 0) return [];

  const secretsInOpenInputs = once(() => new Set([...openTexts].flatMap(text => secrets.within(text))));
  const documents = openInputs.filter(input => input.argument === 'values').map(valuesOfInput);
  return leavesNotIn(valuesInHelm(state).tree, documents).flatMap(({ path, value }): SecretLeaf | [] => {
    const heldSecrets = secrets
      .within(leafText(value))
      .filter(secret => secret.markedItself && !secretsInOpenInputs().has(secret));
    if (heldSecrets.length === 0) return [];
    const input = valueAt(mergedValues(before).tree, path) === value ? mergedValues(before).inputAt(path) : undefined;
    const origins = heldSecrets.map(({ origin }) => origin);
    return (input ? editedInputs.includes(input) : mayDiffer)
      ? { path, value, input, origins, evidence: 'matched' }
      : [];
  });
}

/** The secrets in the old inputs that are marked sensitive. */
export function oldSecretsOf(
  release: Release,
  newSecrets: readonly SecretLeaf[],
  context: DisclosureContext,
): SecretLeaf[] {
  const { resource, before, after } = release;
  const oldMarkedInputs = before?.inputs.filter(input => input.sensitive) ?? [];
  if (oldMarkedInputs.length === 0) return [];
  const newMarkedOrUnknown = after?.inputs.filter(input => input.sensitive || input.unknown) ?? [];
  const newSecretsAt = groupBy(newSecrets, pathKey);

  // A rotated secret matches no known secret, but it lies at the same path as its replacement.
  const atPathsOfNewSecrets = (input: Input): SecretLeaf[] =>
    (input.argument === 'values'
      ? newSecrets
      : leavesSetBy(input).flatMap(leaf => newSecretsAt.get(pathKey(leaf)) ?? [])
    ).flatMap(newSecret => {
      const leaf = { ...newSecret, value: valueAt(valuesOfInput(input), newSecret.path) ?? null, input };
      return leaf.value === newSecret.value || (isLocated(newSecret) && canBeSecret(leaf)) ? leaf : [];
    });

  // If a new sensitive input sets the path to a value that is no secret, the old value was no secret either. The
  // exception is an old value that looks generated while the new value does not.
  const isReplacedByOpenValue = ({ path, value }: Omit<InputLeaf, 'input'>): boolean =>
    !newSecretsAt.has(pathKey({ path })) &&
    newMarkedOrUnknown.some(input => {
      if (input.unknown) {
        return [value, UNKNOWN].some(leaf => provenanceOfInput(context, resource, input).isOpenLeaf(path, leaf));
      }
      const newValue = valueAt(valuesOfInput(input), path);
      if (typeof newValue !== 'string' || typeof value !== 'string') return newValue === value;
      return newValue !== '' && (!looksGenerated(value) || looksGenerated(newValue) || namesAHash(path));
    });

  return groupedByMark(oldMarkedInputs).flatMap(group => {
    const [first] = group;
    const newInputs = newMarkedOrUnknown.filter(({ path }) => group.some(old => startsWith(old.path, path)));
    const newTrees = newInputs.filter(next => !next.unknown).map(valuesOfInput);
    const changedLeaves = group.flatMap(input =>
      leavesNotIn(valuesOfInput(input), newTrees).map(leaf => ({ ...leaf, input })),
    );
    const matchingLeaves = matchedLeaves(changedLeaves, [], context.gate.secrets).filter(
      leaf => leaf.evidence === 'matched' || !isReplacedByOpenValue(leaf),
    );
    const foundLeaves = [...group.flatMap(atPathsOfNewSecrets), ...matchingLeaves];
    // An entry sets one value, so all that Helm splits it into is secret.
    if (
      first?.argument === 'set_sensitive' ||
      (first?.argument === 'set' && hasOwnMark(first) && foundLeaves.length > 0)
    ) {
      const { origins = [], evidence = 'traced' } = foundLeaves[0] ?? {};
      return leavesSetBy(first)
        .filter(canBeSecret)
        .map(leaf => ({ ...leaf, origins, evidence }));
    }
    if (foundLeaves.some(isLocated)) return foundLeaves;
    const fromUntakenBranches = secretsOfUntakenBranches(changedLeaves, release, context);
    if (fromUntakenBranches.length > 0) return fromUntakenBranches;

    // If a new input is marked but holds no secret, the old input was most likely marked for the same harmless reason.
    const isMarkHarmless = newInputs.some(next => next.sensitive && !newSecrets.some(({ input }) => input === next));
    const candidates = changedLeaves.filter(
      leaf =>
        !isReplacedByOpenValue(leaf) &&
        (!isMarkHarmless || (typeof leaf.value === 'string' && looksGenerated(leaf.value))),
    );
    const origins = [...new Set(candidates.flatMap(leaf => newSecretsAt.get(pathKey(leaf))?.[0]?.origins ?? []))];
    return [
      ...foundLeaves,
      ...suspectedLeaves(candidates, [], foundLeaves.length === 0).map(leaf => ({ ...leaf, origins })),
    ];
  });
}

const evaluatorOfEveryBranch = perObject(
  ({ modules: { plan, source, options } }: Evaluator) =>
    new Evaluator(new ModuleTree(plan, source, { ...options, ignoresConditions: true })),
);

/**
 * The old leaves with a secret from a branch of a conditional that this plan no longer takes. Nothing else finds them:
 * a literal in `sensitive()` is no known secret, and ordinary text is not searched for.
 */
function secretsOfUntakenBranches(
  changedLeaves: readonly InputLeaf[],
  release: Release,
  { evaluator }: DisclosureContext,
): SecretLeaf[] {
  const leaves = changedLeaves.filter(leaf => canBeSecret(leaf) && !isPlainSetting(leaf.value));
  const argument = leaves[0]?.input.argument;
  if (!evaluator.modules.source || !release.after || argument === undefined) return [];
  const everyBranch = evaluatorOfEveryBranch(evaluator);
  const newTexts = release.after.inputs.map(textOfInput);
  return secretSourcesOf(everyBranch, everyBranch.origins(release.resource, [argument])).flatMap(source => {
    const { origin, use, texts } = source;
    const literals = origin.kind === 'call' && origin.read ? textsIn(plannedValue(origin.read.value)) : [];
    const droppedTexts = (texts ?? literals).filter(
      text => use !== 'decides' && !newTexts.some(next => next.includes(text)),
    );
    const holdsDroppedText = (value: string, input: Input): boolean =>
      droppedTexts.some(text =>
        isOrdinary(text) ? value === text : value.includes(text) || textOfInput(input).trim() === text,
      );
    return secretLeaves(
      leaves.filter(({ value, input }) => holdsDroppedText(leafText(value), input)),
      [source],
      'matched',
    );
  });
}

/** The leaves of a tree that none of `others` has with the same path and value. */
function leavesNotIn(tree: Json, others: readonly (Json | undefined)[], path: Path = []): Omit<InputLeaf, 'input'>[] {
  if (typeof tree !== 'object' || tree === null) return [{ path, value: tree }];
  return (isList(tree) ? [...tree.keys()] : Object.keys(tree)).flatMap(step => {
    const child = childOf(tree, step) ?? null;
    const inOthers = others.map(other => childOf(other, step));
    return inOthers.some(other => sameValue(other, child)) ? [] : leavesNotIn(child, inOthers, [...path, step]);
  });
}
