import { cached, once, perObject } from '../../base/collections';
import { childOf, startsWith, stringOf, valueAt, type Json, type Path } from '../../base/json';
import type { RenderedNotes } from '../../chart/chart-analysis';
import type { Gate } from '../../disclosure/gate';
import { isTemplate } from '../../disclosure/unmasked';
import type { DisclosureContext } from '../../disclosure/values/inputs';
import { pathKey } from '../../disclosure/values/provenance';
import { isApplied, releaseOf, type Release } from '../../helm/release';
import { storedValues, withholdsValues } from '../../helm/values/values';
import { hasMark, isMarked } from '../../terraform/plan/marks';
import type { Plan, Resource } from '../../terraform/plan/plan';
import { inputSecretsOf } from './input-secrets';
import { textsDiffer, secretFinderOf, secretTextsIn, type SecretFinder, type SecretText } from './rendered-text';
import { isLocated, type InputSecrets, type SecretLeaf } from './secret-leaf';
import { secretsStoredLater, secretsStoredNow } from './stored-values';

/** The secrets in one attribute, and what this plan does with them. */
export interface Leak<Found> {
  /** The secrets that the attribute holds before the apply. */
  readonly now: readonly Found[];
  /** The secrets that the attribute holds after the apply. */
  readonly later: readonly Found[];
  /** Terraform's text of this plan shows one of the secrets. */
  readonly printed: boolean;
  /** The apply stores a secret that is not stored yet. */
  readonly storesNewSecret: boolean;
}

/** Each attribute is searched when it is first asked for. */
interface Leaks {
  readonly values: () => Leak<SecretLeaf>;
  readonly notes: () => Leak<SecretText>;
  /** `manifest` and `resources`, or the results of a `helm_template`. */
  readonly manifest: () => Leak<SecretText>;
  readonly inputs: InputSecrets;
  readonly findSecrets: SecretFinder;
}

const NO_LEAK: Leak<never> = { now: [], later: [], printed: false, storesNewSecret: false };

const leaksByResource = perObject<Gate, Map<Resource, Leaks>>(() => new Map());

/** Where a `helm_release` or a `helm_template` holds secrets that Terraform does not know to hide. */
export function leaksOf(resource: Resource, context: DisclosureContext): Leaks {
  return cached(leaksByResource(context.gate), resource, () => findLeaks(releaseOf(resource), context));
}

export function holdsSecrets({ now, later }: Leak<unknown>): boolean {
  return now.length + later.length > 0;
}

function findLeaks(release: Release, context: DisclosureContext): Leaks {
  const { resource, before, after } = release;
  const { metadataPath } = release.provider;
  const { plan } = context;
  const inputs = inputSecretsOf(release, context);
  const findSecrets = secretFinderOf(release, [...inputs.before, ...inputs.after], context);
  const isHidden = (path: Path): boolean =>
    isMarked(resource.beforeSensitive, path) || isMarked(resource.afterSensitive, path);
  // OpenTofu prints all of a resource that it forgets.
  const printsAll =
    resource.importing || resource.action === 'delete' || (resource.action === 'forget' && !plan.byTerraform);
  const printsMetadata = printsAll || hasMark(resource.unknown, ['metadata']);
  // No plan holds a `set_wo` value, so with one, the old secrets are taken to be rendered again.
  const oldTextsThatStay = (now: readonly SecretText[]): readonly SecretText[] =>
    after && now.length > 0 && (after.writeOnlyRevision > 0 || isRenderedAgain(now, inputs)) ? now : [];

  const values = (): Leak<SecretLeaf> => {
    if (isTemplate(resource) || isHidden([...metadataPath, 'values'])) return NO_LEAK;
    const now = secretsStoredNow(release, inputs, context);
    const later = secretsStoredLater(release, inputs, now);
    if (now.length + later.length === 0) return NO_LEAK;
    const alreadyStored = new Set(now.map(({ value }) => value));
    // A number or a boolean that only may be the secret does not count as new beside a secret that is stored already.
    const isNew = (leaf: SecretLeaf): boolean =>
      !alreadyStored.has(leaf.value) && (isLocated(leaf) || now.length === 0 || typeof leaf.value === 'string');
    const printsValues = printsMetadata && before !== undefined && !withholdsValues(before);
    const printed = now.length > 0 && (printsValues || isPrintedAsDrift(release, now, plan));
    return { now, later, printed, storesNewSecret: later.some(isNew) && isApplied(release) };
  };

  const notes = (): Leak<SecretText> => {
    if (isHidden([...metadataPath, 'notes'])) return NO_LEAK;
    const now = secretTextsIn(stringOf(childOf(before?.metadata, 'notes')), findSecrets);
    return { now, later: oldTextsThatStay(now), storesNewSecret: false, printed: now.length > 0 && printsMetadata };
  };

  const manifest = (): Leak<SecretText> => {
    const attributes = (isTemplate(resource) ? ['manifests', 'manifest', 'notes'] : ['manifest', 'resources']).filter(
      attribute => !isHidden([attribute]),
    );
    const textsIn = (side: Json | undefined): SecretText[] =>
      attributes.flatMap(attribute => secretTextsIn(childOf(side, attribute), findSecrets, [attribute]));
    const now = textsIn(resource.before);
    if (now.some(({ path }) => hasMark(resource.unknown, path.slice(0, 1)))) {
      return { now, later: oldTextsThatStay(now), storesNewSecret: false, printed: true };
    }
    const later = resource.after === resource.before ? now : textsIn(resource.after);
    const alreadyStored = new Set(now.map(({ text }) => text));
    const printed = printsAll ? now.length > 0 : resource.action !== 'forget' && textsDiffer(now, later);
    return { now, later, printed, storesNewSecret: later.some(({ text }) => !alreadyStored.has(text)) };
  };

  return { values: once(values), notes: once(notes), manifest: once(manifest), inputs, findSecrets };
}

/** The plan holds only the old notes. A render of the chart tells what the new ones hold. */
export function withRenderedNotes(
  leaks: Leaks,
  { resource, provider }: Release,
  rendered: RenderedNotes,
): Leak<SecretText> {
  const leakInPlan = leaks.notes();
  if (isMarked(resource.afterSensitive, [...provider.metadataPath, 'notes'])) return leakInPlan;
  if (leakInPlan.now.length > 0) {
    const later = secretTextsIn(rendered.text, leaks.findSecrets);
    return later.length > 0 || rendered.hadEveryInput ? { ...leakInPlan, later } : leakInPlan;
  }
  const publicLines = new Set(rendered.publicText.split('\n'));
  const otherLines = rendered.text.split('\n').filter(line => !publicLines.has(line));
  const later = secretTextsIn(otherLines.join('\n'), leaks.findSecrets);
  return { ...leakInPlan, later, storesNewSecret: later.length > 0 };
}

/** The reference in the source that gives the release a secret that the chart renders into these texts. */
export function referenceBehind(texts: readonly SecretText[], { inputs }: Leaks): SecretLeaf['reference'] {
  const renderedOrigins = new Set(texts.flatMap(({ origins }) => origins));
  return inputs.after.find(({ reference, origins }) => reference && origins.some(origin => renderedOrigins.has(origin)))
    ?.reference;
}

/** Whether the new values have a secret at the path of a rendered old one. If a path is unknown, any secret counts. */
function isRenderedAgain(texts: readonly SecretText[], { before, after }: InputSecrets): boolean {
  const renderedSecrets = before.filter(
    ({ value }) => typeof value === 'string' && texts.some(({ text }) => text.includes(value)),
  );
  const paths = new Set(renderedSecrets.map(pathKey));
  return after.some(leaf => paths.size === 0 || leaf.path.length === 0 || paths.has(pathKey(leaf)));
}

/**
 * Whether the plan's "Objects have changed outside of Terraform" note prints a secret. The note shows the values that
 * differ, but only if some change reads them.
 */
function isPrintedAsDrift({ resource, before, provider }: Release, now: readonly SecretLeaf[], plan: Plan): boolean {
  const drift = plan.drift.get(resource.address);
  const beforeRefresh = drift && releaseOf(drift).before;
  const valuesPath = [...provider.metadataPath, 'values'];
  const someChangeReadsValues = (): boolean =>
    plan.relevantAttributes.some(
      ({ resource: address, path }) => address === resource.address && startsWith(valuesPath, path),
    );
  if (!beforeRefresh || !before || !someChangeReadsValues()) return false;
  return now.some(({ path }) => valueAt(storedValues(beforeRefresh), path) !== valueAt(storedValues(before), path));
}
