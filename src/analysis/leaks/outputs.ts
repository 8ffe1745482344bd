import { childOf, isObject, leavesOf, valueAt, type Json, type Path } from '../../base/json';
import { secretSourcesOf } from '../../disclosure/secrets/sources';
import { takesHelmValues, unmaskedAt, type UnmaskedAttribute } from '../../disclosure/unmasked';
import type { DisclosureContext } from '../../disclosure/values/inputs';
import { providerOf } from '../../helm/provider';
import { put, type MutableObject } from '../../helm/values/tree';
import { outputValue } from '../../terraform/eval/evaluate';
import { originsOf } from '../../terraform/eval/evaluator';
import { type AttributeOrigin, type Origin } from '../../terraform/eval/provenance/origin';
import { PlaceholderResolver } from '../../terraform/eval/provenance/placeholders';
import { readsOf } from '../../terraform/eval/provenance/reads';
import { plannedAttribute } from '../../terraform/eval/resolve';
import { unknownValue, type Value } from '../../terraform/eval/value';
import { hasMark } from '../../terraform/plan/marks';
import type { Output, Resource } from '../../terraform/plan/plan';
import { holdsAllValues, holdsCopy } from './copies';
import { everyUnknownOrigin } from './guess';
import { holdsSecrets, leaksOf } from './leaks';
import { textsDiffer, secretTextsIn, type SecretFinder } from './rendered-text';
import { isAtLeast, isLocated } from './secret-leaf';

/** A release's leak that a root output passes on. */
export interface OutputLeak {
  readonly resource: Resource;
  readonly attribute: UnmaskedAttribute;
  readonly printed: boolean;
  /** The output holds the secret only until this plan is applied. */
  readonly ends: boolean;
  /** Only the output's references, or its old value, suggest that it gets the secret from the release. */
  readonly inferred: boolean;
}

/** Whether an unknown output will hold a secret. */
type Prediction = 'certain' | 'likely' | 'undecided' | 'none';

/**
 * The leak that an output passes on, preferring one that lasts to one that ends. `undecided` if it may read a secret,
 * and neither value nor references tell.
 */
export function leakInOutput(output: Output, context: DisclosureContext): OutputLeak | 'undecided' | undefined {
  const isRemoved = output.action === 'delete';
  if (hasMark(isRemoved ? output.beforeSensitive : output.afterSensitive)) return undefined;
  const origins = isRemoved ? [] : context.evaluator.outputOrigins(output.name);
  let endingLeak: OutputLeak | undefined;
  let isUndecided = false;
  for (const origin of context.gate.unmaskedBehind(origins)) {
    const { resource } = origin;
    for (const attribute of unmaskedAt(resource, origin.path)) {
      const leak = leaksOf(resource, context)[attribute]();
      if (!holdsSecrets(leak)) continue;
      const [heldSecret, willHoldSecret] = [output.before, output.after].map(value =>
        holdsCopy(value, resource, attribute, context),
      );
      const heldSecretOpenly = heldSecret === true && !hasMark(output.beforeSensitive);
      if (heldSecretOpenly || willHoldSecret) {
        const printed = isPrinted(output, heldSecretOpenly, resource, context);
        const ends = printed && (leak.later.length === 0 || (!willHoldSecret && !hasMark(output.unknown)));
        const outputLeak = { resource, attribute, printed, ends, inferred: false };
        if (!ends) return outputLeak;
        endingLeak ??= outputLeak;
        continue;
      }
      if (!hasMark(output.unknown) || leak.later.length === 0) continue;
      const prediction = heldSecret ? 'certain' : predict(output, origin, origins, attribute, context);
      if (prediction === 'undecided') isUndecided = true;
      else if (prediction !== 'none') {
        return { resource, attribute, printed: false, ends: false, inferred: prediction === 'likely' };
      }
    }
  }
  return endingLeak ?? leakInOldValue(output, context) ?? (isUndecided ? 'undecided' : undefined);
}

/** The configuration no longer says what a removed or rewritten output read, so it may have read any release. */
function leakInOldValue(output: Output, context: DisclosureContext): OutputLeak | undefined {
  const { action, before, after, beforeSensitive } = output;
  if ((action !== 'delete' && action !== 'update') || hasMark(beforeSensitive)) return undefined;
  for (const resource of context.plan.resources.filter(takesHelmValues)) {
    const leaks = leaksOf(resource, context);
    const attribute = unmaskedAt(resource, []).find(
      name =>
        holdsSecrets(leaks[name]()) &&
        holdsCopy(before, resource, name, context) &&
        !holdsCopy(after, resource, name, context),
    );
    if (!attribute) continue;
    const inferred = action === 'update' && !(attribute === 'values' && holdsAllValues(before, resource, context));
    if (!inferred || stopsReadingSecret(output, leaks.findSecrets, context)) {
      return { resource, attribute, printed: true, ends: true, inferred };
    }
  }
  return undefined;
}

/** An output that still reads a secret, as with `nonsensitive(var.password)`, is not rewritten: its secret is rotated. */
function stopsReadingSecret(output: Output, find: SecretFinder, { evaluator }: DisclosureContext): boolean {
  if (secretTextsIn(output.before, find).length === 0 || secretTextsIn(output.after, find).length > 0) return false;
  const origins = evaluator.outputOrigins(output.name);
  const mayBecomeSecret = origins.some(
    ({ kind, nonsensitive }) => nonsensitive || (kind === 'untraced' && hasMark(output.unknown)),
  );
  return !mayBecomeSecret && secretSourcesOf(evaluator, origins).length === 0;
}

function isPrinted(output: Output, heldSecretOpenly: boolean, resource: Resource, context: DisclosureContext): boolean {
  if (output.action === 'no-op' || hasMark(output.beforeSensitive)) return false;
  if (output.action !== 'update' || (heldSecretOpenly && hasMark(output.unknown))) return true;
  const { findSecrets } = leaksOf(resource, context);
  return textsDiffer(secretTextsIn(output.before, findSecrets), secretTextsIn(output.after, findSecrets));
}

/** Whether an output that is unknown will hold a secret from the attribute that it reads. */
function predict(
  output: Output,
  { resource, path, certain }: AttributeOrigin,
  origins: readonly Origin[],
  attribute: UnmaskedAttribute,
  context: DisclosureContext,
): Prediction {
  const { evaluator } = context;
  const hasSource = evaluator.locate(`output.${output.name}`) !== undefined;
  const fromSource =
    hasSource && attribute === 'values'
      ? predictFromSource(outputValue(evaluator.modules.root, output.name), resource, context)
      : 'undecided';
  if (fromSource !== 'undecided') return fromSource;

  // The old value shows how much of the attribute the output takes.
  if (resource.before !== undefined && (attribute === 'values' || valueAt(resource.before, path) != null)) {
    if (attribute === 'values' && holdsAllValues(output.before, resource, context)) return 'certain';
    if (leavesOf(output.before).length > 0) return 'none';
  }
  // The reference looks the same whether the output takes all the values or one harmless key.
  if (path.length === 0 || path.at(-1) === 'values') return 'undecided';
  if (hasSource && certain && attribute !== 'values') return 'certain';
  const willLeak = (other: AttributeOrigin): boolean =>
    other.path.length > 0 &&
    unmaskedAt(other.resource, other.path).some(name => leaksOf(other.resource, context)[name]().later.length > 0);
  return certain || everyUnknownOrigin(origins, willLeak) ? 'likely' : 'undecided';
}

/** Finds which secrets reach an output, by evaluating it against a made-up `metadata.values` of placeholders. */
function predictFromSource(output: Value, release: Resource, context: DisclosureContext): Prediction {
  const readsValues = ({ resource, path }: Pick<AttributeOrigin, 'resource' | 'path'>): boolean =>
    resource === release && unmaskedAt(resource, path).includes('values');
  const resolver = new PlaceholderResolver((resource, path) =>
    readsValues({ resource, path }) ? valueAt(madeUpRelease, path) : plannedAttribute(resource, path),
  );
  const { later } = leaksOf(release, context).values();
  const leafByValue = new Map(later.map(leaf => [unknownValue(), leaf]));
  const values = treeOf(
    [...leafByValue].map(([value, leaf]) => {
      const placeholder = resolver.placeholder({ uses: new Map([[value, 'flows']]), whole: isLocated(leaf) });
      return [leaf.path.length > 0 ? leaf.path : [placeholder], placeholder];
    }),
  );
  const madeUpRelease = treeOf([[[...providerOf(release).metadataPath, 'values'], JSON.stringify(values)]]);

  let prediction: Prediction = 'none';
  for (const [value, use] of resolver.valuesBehind(resolver.resolve(output)).uses) {
    const leaf = leafByValue.get(value);
    if (use === 'decides') continue;
    if (leaf && use === 'flows' && isAtLeast(leaf, 'matched')) return 'certain';
    const mayReadValues = (): boolean => {
      const origins = originsOf(readsOf(value), undefined);
      return origins.some(({ kind }) => kind === 'untraced') || context.gate.unmaskedBehind(origins).some(readsValues);
    };
    if (leaf && use === 'flows') prediction = 'likely';
    else if (prediction === 'none' && (leaf ?? mayReadValues())) prediction = 'undecided';
  }
  return prediction;
}

/** A tree with these leaves. A list becomes a map by index, since `a[0]` selects from either. */
function treeOf(leaves: readonly (readonly [Path, string])[]): Json {
  const root: MutableObject = {};
  for (const [path, leaf] of leaves) {
    let map = root;
    for (const [depth, step] of path.entries()) {
      const existing = childOf(map, step);
      const child = depth === path.length - 1 ? leaf : isObject(existing) ? existing : {};
      put(map, String(step), child);
      if (isObject(child)) map = child as MutableObject;
    }
  }
  return root;
}
