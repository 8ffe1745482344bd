import { perObject } from '../../base/collections';
import {
  childOf,
  childrenOf,
  leavesOf,
  parseJson,
  sameValue,
  startsWith,
  stringOf,
  valueAt,
  type Json,
  type Path,
  type Step,
} from '../../base/json';
import { releaseOf } from '../../helm/release';
import { storedValues } from '../../helm/values/values';
import { hasMark, isMarked, marksAt } from '../../terraform/plan/marks';
import { isRelease, type ActionInvocation, type Change, type Output, type Resource } from '../../terraform/plan/plan';
import { unmaskedAt } from '../../disclosure/unmasked';
import { looksLikeCredential } from '../../disclosure/credentials';
import { isCommonName } from '../../disclosure/secrets/common-words';
import { isPlainSetting, keysAndScalars, leafText } from '../../disclosure/secrets/ordinary';
import type { DisclosureContext } from '../../disclosure/values/inputs';
import { valuesView } from '../../disclosure/values/view';
import type { AttributeOrigin } from '../../terraform/eval/provenance/origin';
import { createCopyFinder } from './copies';

/**
 * Whether to show a value in the plan's text. A map decides for each attribute or key, and hides those that it does not
 * list. For a list, the same map applies to every element.
 */
export type Redaction = 'show' | 'hide' | ReadonlyMap<string, Redaction>;

export interface Redactions {
  ofAttribute(resource: Resource, name: string): Redaction;
  ofOutput(output: Output): Redaction;
  ofActionArgument(invocation: ActionInvocation, name: string): Redaction;
  /** Whether the text that an apply prints for an output may be shown. */
  mayShowAppliedOutput(output: Output, text: string): boolean;
}

/** A resource or an output, with tests for what each part of its value takes from a release. */
interface Reader {
  readonly change: Change;
  /** The stored values, notes and manifests that the configuration of a part reads. */
  readonly originsAt: (path: Path) => readonly AttributeOrigin[];
  /** Whether a part holds text from stored values, notes or a manifest, even if no reference leads to it. */
  readonly holdsCopy: (path: Path) => boolean;
  /** Whether a map's key is made from a stored value or key that `tfhelm diff` would hide. */
  readonly isCopiedKey: (key: string) => boolean;
  /** Whether a part forces replacement and reads only values from open inputs. It is then shown as the cause. */
  readonly explainsReplacement?: (path: Path, origins: readonly AttributeOrigin[]) => boolean;
  readonly identifiesRelease: (leaf: Json) => boolean;
}

/** The attributes that tell a reviewer which object is being removed. */
const IDENTIFYING_ATTRIBUTES: ReadonlySet<unknown> = new Set([
  'id',
  'name',
  'namespace',
  'kind',
  'apiVersion',
  'uid',
  'chart',
  'repository',
  'status',
]);

/** A shorter stored value is in a name by chance. */
const SHORTEST_COPY = 4;

export function createRedactions(context: DisclosureContext): Redactions {
  const { plan, evaluator, gate } = context;
  const identifiesRelease = (leaf: Json): boolean => typeof leaf === 'string' && gate.secrets.identifiesRelease(leaf);
  const copies = createCopyFinder(context);

  /**
   * A copy of a whole attribute is looked for in the old and the new value. A copy of a single stored value is looked
   * for only in the old value, since references tell what the new value reads.
   */
  const holdsCopy = ({ before, after }: Change, path: Path): boolean => {
    const [oldTexts, newTexts] = [textsAt(before, path), textsAt(after, path)];
    return (
      [...oldTexts, ...newTexts].some(text => copies.holdsWholeAttribute(text)) ||
      oldTexts.some(text => copies.holdsStoredSecret(text, newTexts))
    );
  };
  const isCopiedKey = (key: string): boolean => copies.holdsStoredSecret(key);
  /** A removed resource or output has no configuration to trace, so any value in it may be made from a secret. */
  const removedPartMayHoldSecret = (change: Change, path: Path, reader?: Resource): boolean =>
    holdsCopy(change, path) ||
    leavesOf(valueAt(change.before, path), path).some(
      ([inner, leaf]) =>
        leaf !== null &&
        !IDENTIFYING_ATTRIBUTES.has(inner.at(-1)) &&
        !isPlainSetting(leaf) &&
        !identifiesRelease(leaf) &&
        !isCommonName(leafText(leaf)) &&
        (copies.mayReadSecrets(reader) || copies.isInRenderedText(leafText(leaf), reader)),
    );

  const storesOpenValues = perObject((resource: Resource) => {
    const release = releaseOf(resource);
    const stored = plan.drift.has(resource.address) ? undefined : release.before && storedValues(release.before);
    // The provider's mask is the same text as `HIDDEN`, so values that it has masked compare as equal.
    return stored !== undefined && sameValue(valuesView(context, release).live(stored, []), stored);
  });
  const readsOnlyOpenText = ({ resource, path }: AttributeOrigin): boolean =>
    unmaskedAt(resource, path).every(attribute =>
      attribute === 'values'
        ? storesOpenValues(resource)
        : attribute === 'notes' && !stringOf(childOf(releaseOf(resource).before?.metadata, 'notes'))?.trim(),
    );

  const attributeRedactionsOf = perObject((resource: Resource): ((name: string) => Redaction) => {
    const plannedResource = plan.byAddress.get(resource.address) ?? resource;
    const originsAt = (path: Path): AttributeOrigin[] => gate.unmaskedBehind(evaluator.origins(plannedResource, path));
    const allOrigins = originsAt([]);
    const dependsOnRelease = resource.dependsOn.some(address => /(?:^|\.)helm_(?:release|template)\./.test(address));
    const isHelm = unmaskedAt(resource, []).length > 0;
    const readsNoRelease = allOrigins.length === 0 && !dependsOnRelease && (isHelm || resource.action !== 'create');
    const isRemoved = resource.after === undefined && !hasMark(resource.unknown);

    // A provider may repeat an argument in what it computes, as `terraform_data` does in `output`.
    const mayRepeatArgument = (attribute: Step): boolean =>
      !isHelm &&
      !evaluator.expression(plannedResource, [attribute]) &&
      (attribute === 'output' ||
        [resource.before, resource.after].some(side => isDocumentOrCollection(childOf(side, attribute))));
    const reader: Reader = {
      change: resource,
      identifiesRelease,
      isCopiedKey,
      originsAt: path => (allOrigins.length === 0 || mayRepeatArgument(path[0] ?? '') ? allOrigins : originsAt(path)),
      holdsCopy: path =>
        // A release's own inputs are what its stored values are made from, not copies of them.
        (!isHelm || dependsOnRelease) &&
        (isRemoved ? removedPartMayHoldSecret(resource, path, resource) : holdsCopy(resource, path)),
      explainsReplacement: (path, origins) =>
        resource.replacePaths.some(replacePath => startsWith(path, replacePath)) &&
        origins.every(readsOnlyOpenText) &&
        (!holdsCopy(resource, path) ||
          origins.some(
            origin => valueAt(resource.before, path) === childOf(releaseOf(origin.resource).before?.metadata, 'values'),
          )),
    };
    return name =>
      unmaskedAt(resource, [name]).length > 0 ? 'hide' : readsNoRelease ? 'show' : redactionAt(reader, [name], []);
  });

  const originsOfOutput = (output: Output): AttributeOrigin[] =>
    gate.unmaskedBehind(evaluator.outputOrigins(output.name));
  const ofOutput = (output: Output): Redaction => {
    const origins = originsOfOutput(output);
    const mustHide = output.action === 'delete' ? removedPartMayHoldSecret : holdsCopy;
    return redactionAt(
      {
        change: output,
        identifiesRelease,
        isCopiedKey,
        originsAt: () => origins,
        holdsCopy: path => mustHide(output, path),
      },
      [],
      [],
    );
  };

  return {
    ofOutput,
    ofAttribute: (resource, name) => attributeRedactionsOf(resource)(name),
    // Plan JSON has no references for an action, so its values alone tell.
    ofActionArgument: ({ config }, name) =>
      textsAt(config, [name]).some(
        text =>
          copies.holdsWholeAttribute(text) ||
          copies.holdsStoredSecret(text) ||
          (copies.mayReadSecrets() && looksLikeCredential(text, [])),
      )
        ? 'hide'
        : 'show',
    mayShowAppliedOutput: (output, text) => {
      const origins = originsOfOutput(output);
      if (!hasMark(output.unknown) || origins.length === 0) {
        return ofOutput({ ...output, before: undefined }) === 'show';
      }
      const value = parseJson(text);
      return (
        value !== undefined &&
        typeof value !== 'object' &&
        (identifiesRelease(value) || isHarmlessField(value, origins))
      );
    },
  };
}

function textsAt(value: Json | undefined, path: Path): string[] {
  return [...keysAndScalars(valueAt(value, path))];
}

export function strictest(left: Redaction, right: Redaction): Redaction {
  if (left === 'hide' || right === 'hide') return 'hide';
  if (left === 'show' || right === 'show') return left === 'show' ? right : left;
  return new Map([
    ...left,
    ...[...right].map(([name, redaction]) => [name, strictest(left.get(name) ?? 'show', redaction)] as const),
  ]);
}

function isDocumentOrCollection(value: Json | undefined): boolean {
  return typeof value === 'string' ? /[\s{]/.test(value) : typeof value === 'object' && value !== null;
}

function childStepsAt({ before, after, unknown }: Change, path: Path): Step[] {
  const sides = [valueAt(before, path), valueAt(after, path), marksAt(unknown, path)];
  return [...new Set(sides.flatMap(childrenOf).map(([step]) => step))];
}

/** Decides whether to show one part of a value. A removed part is taken to read what its parent reads. */
function redactionAt(reader: Reader, path: Path, parentOrigins: readonly AttributeOrigin[]): Redaction {
  const { change } = reader;
  const isUnknown = isMarked(change.unknown, path);
  const isRemoved = !hasMark(change.unknown, path) && valueAt(change.after, path) === undefined;
  const origins = isRemoved && parentOrigins.length > 0 ? parentOrigins : reader.originsAt(path);
  const holdsCopy = reader.holdsCopy(path);
  if (origins.length === 0 && !holdsCopy) return 'show';

  const isScalar = [change.before, change.after].some(side => typeof (valueAt(side, path) ?? null) !== 'object');
  const steps = isUnknown || isScalar ? [] : childStepsAt(change, path);
  // Hiding a value leaves its key in the text, so a map with a copied key is hidden as a whole.
  const mayBeCopied = (key: string): boolean =>
    origins.length > 0 || valueAt(change.after, [...path, key]) === undefined;
  if (steps.some(step => typeof step === 'string' && mayBeCopied(step) && reader.isCopiedKey(step))) return 'hide';
  if (steps.length > 0) return combine(steps.map(step => [step, redactionAt(reader, [...path, step], origins)]));
  // A value that stays known does not read an attribute that becomes unknown.
  const possibleOrigins = origins.filter(
    origin => isUnknown || isRemoved || !becomesUnknown(origin.resource, origin.path),
  );
  if (possibleOrigins.length > 0 && reader.explainsReplacement?.(path, possibleOrigins)) return 'show';
  const isSafe = (leaf: Json): boolean => reader.identifiesRelease(leaf) || isHarmlessField(leaf, origins);
  const isSafeOn = (side: Json | undefined): boolean => leavesOf(valueAt(side, path)).every(([, leaf]) => isSafe(leaf));
  return holdsCopy || (possibleOrigins.length > 0 && ![change.before, change.after].every(isSafeOn)) ? 'hide' : 'show';
}

function becomesUnknown(resource: Resource, path: Path): boolean {
  return isMarked(resource.unknown, path.length > 0 ? path : [isRelease(resource) ? 'metadata' : 'manifest']);
}

function combine(parts: readonly (readonly [Step, Redaction])[]): Redaction {
  if (parts.every(([, redaction]) => redaction === 'show')) return 'show';
  if (parts.every(([, redaction]) => redaction === 'hide')) return 'hide';
  if (parts.some(([step]) => typeof step === 'number')) {
    return parts.map(([, redaction]) => redaction).reduce(strictest);
  }
  return new Map(parts.map(([step, redaction]) => [String(step), redaction]));
}

/**
 * Whether a leaf equals a field of `metadata` other than `values` and `notes`. If the plan does not say which field is
 * read, a name also counts if it contains such a field and none of the stored values.
 */
function isHarmlessField(leaf: Json, origins: readonly AttributeOrigin[]): boolean {
  if (leaf === null || leaf === '') return true;
  const text = leafText(leaf);
  const isFieldKnown = origins.some(
    ({ resource, path, certain }) => certain && unmaskedAt(resource, path).length === 1,
  );
  return origins.some(({ resource }) => {
    const { before } = releaseOf(resource);
    const fields = childrenOf(before?.metadata)
      .filter(([name]) => name !== 'values' && name !== 'notes')
      .map(([, field]) => field);
    if (fields.some(field => leafText(field ?? null) === text)) return true;
    const holdsField = fields.some(field => typeof field === 'string' && field !== '' && text.includes(field));
    if (isFieldKnown || !before || !holdsField || !/^[\w.:/-]{1,253}$/.test(text)) return false;
    return !leavesOf(storedValues(before)).some(
      ([, stored]) =>
        typeof stored === 'string' &&
        stored.length >= SHORTEST_COPY &&
        !fields.includes(stored) &&
        text.includes(stored),
    );
  });
}
