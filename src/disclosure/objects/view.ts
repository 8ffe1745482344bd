import { cached, once, perObject } from '../../base/collections';
import { childOf, leavesOf, valueAt, type Json, type JsonObject, type Path, type Step } from '../../base/json';
import { identityOf } from '../../helm/diff/identity';
import type { Release } from '../../helm/release';
import { mergedValues } from '../../helm/values/merge';
import { formatPath } from '../../terraform/plan/address';
import { hasMark } from '../../terraform/plan/marks';
import { withSecretsMasked } from '../gate';
import { isCommonName } from '../secrets/common-words';
import { searchForAny } from '../secrets/encodings';
import { isPlainSetting, keysAndScalars, leafText } from '../secrets/ordinary';
import { HIDDEN, type Shown } from '../shown';
import type { ShownValue } from '../shown-change';
import { shownTree } from '../shown-tree';
import { hiddenLeaves, isCredentialLeaf, visibleValues, type HiddenLeaf } from '../values/hidden';
import type { DisclosureContext } from '../values/inputs';
import { valuesView } from '../values/view';

export interface RenderedObject {
  readonly id: string;
  readonly kind: string;
  readonly template: string | undefined;
  readonly body: JsonObject;
}

/** What the charts render when they are given no secret. */
export interface PublicRender {
  /** Renders of the same charts from visible values alone, with no cluster. */
  readonly objects: readonly RenderedObject[];
  /** Whether this word appears in the charts' files or in the release's name. */
  readonly hasWord: (word: string) => boolean;
}

/** The allow-list for one release's rendered objects. */
export interface RenderView {
  /** Shows or hides the name of an object, a container, an environment variable or a key. */
  name(text: string): Shown;
  /** The value at a path of an object, with everything hidden that may not be shown. */
  value(object: RenderedObject, path: Path): ShownValue;
  steps(path: Path): (Shown | number)[];
  path(path: Path): Shown;
}

const SECRET_DATA_FIELDS = new Set<Step | undefined>(['data', 'stringData']);
const KIND = /^(?:[A-Z][a-z]+)+$/;
/** A shorter text is inside another by chance. */
const SHORTEST_OVERLAP = 4;

/**
 * A value is shown if the public render has it at the same place. Without such a render, values are shown only if
 * Terraform shows all of the release's inputs.
 */
export function renderView(disclosure: DisclosureContext, release: Release, publicRender?: PublicRender): RenderView {
  const { gate } = disclosure;
  const leavesToHide = once(() => hiddenLeaves(disclosure, release));
  const hasOnlyOpenInputs = (): boolean =>
    [release.before, release.after].every(
      state => state?.inputs.every(input => valuesView(disclosure, release).isOpen(input)) ?? true,
    );
  // Terraform prints a credential in an open input anyway, so only its own text is hidden, not the whole render.
  const isOpenCredential = (leaf: HiddenLeaf): boolean => {
    const state = release[leaf.side];
    return isCredentialLeaf(leaf) && state !== undefined && valueAt(mergedValues(state).tree, leaf.path) === leaf.value;
  };
  const hasNoSecrets = once(
    () =>
      !hasWriteOnlyOrMarkedManifest(release) &&
      (leavesToHide().length === 0 || (leavesToHide().every(isOpenCredential) && hasOnlyOpenInputs())),
  );
  const publicTexts = once(() => keysAndScalars(publicRender?.objects.map(({ body }) => body)));
  // An object that is named after a hidden value has another name in the public render, so it is found by its template.
  const publicCounterparts = perObject(({ id, kind, template }: RenderedObject): RenderedObject[] => {
    const sameId = publicRender?.objects.filter(other => other.id === id) ?? [];
    return sameId.length > 0 || template === undefined
      ? sameId
      : (publicRender?.objects.filter(other => other.template === template && other.kind === kind) ?? []);
  });
  const visibleTexts = once(() =>
    keysAndScalars([visibleValues(disclosure, release, 'before'), visibleValues(disclosure, release, 'after')]),
  );
  const hiddenTexts = once(() =>
    leavesToHide()
      .flatMap(({ value, hiddenKeys }) => [
        typeof value === 'string' || !isPlainSetting(value ?? 0) ? leafText(value) : '',
        ...hiddenKeys,
      ])
      .filter(text => text !== '' && !gate.secrets.identifiesRelease(text)),
  );
  const searchHiddenTexts = once(() => searchForAny(hiddenTexts()));
  const holdsHiddenText = (value: Json): boolean =>
    hiddenTexts().includes(leafText(value)) || searchHiddenTexts()(leafText(value)).length > 0;

  const mayShowName = (text: string): boolean => {
    if (gate.showSensitive || (hasNoSecrets() && !holdsHiddenText(text)) || gate.secrets.identifiesRelease(text)) {
      return true;
    }
    if (visibleTexts().has(text) || publicTexts().has(text) || publicRender?.hasWord(text)) return true;
    // A kind may be written in a hidden document, as an entry of `extraObjects` is.
    if (KIND.test(text) && isCommonName(text) && !hiddenTexts().includes(text)) return true;
    const madeOfKnownWords = !publicRender || text.split(/[-./]/).every(publicRender.hasWord);
    return madeOfKnownWords && !hiddenTexts().some(secret => overlaps(text.toLowerCase(), secret.toLowerCase()));
  };
  const shownNames = new Map<string, Shown>();
  const name = (text: string): Shown =>
    cached(shownNames, text, () => (mayShowName(text) ? withSecretsMasked(gate, text) : HIDDEN));

  const mayShow = (object: RenderedObject, path: Path, value: Json): boolean => {
    if (object.kind === 'Secret' && SECRET_DATA_FIELDS.has(path[0])) return false;
    if (!publicRender) return hasNoSecrets() && !holdsHiddenText(value);
    const key = leafKey(object, path, value);
    return publicCounterparts(object).some(counterpart => leafKeysOf(counterpart).has(key));
  };

  const steps = (path: Path): (Shown | number)[] => path.map(step => (typeof step === 'number' ? step : name(step)));
  return {
    name,
    steps,
    path: path => formatPath(steps(path)) as Shown,
    value: (object, base) =>
      shownTree(gate, valueAt(object.body, base) ?? null, base, {
        tree: object.body,
        showKey: name,
        mayShow: (leaf, path) => mayShow(object, path, leaf),
      }),
  };
}

/** `set_wo` feeds a render without being in the plan, and a marked manifest is hidden by Terraform itself. */
function hasWriteOnlyOrMarkedManifest({ before, after, resource }: Release): boolean {
  return (
    [before, after].some(state => (state?.writeOnlyRevision ?? 0) > 0) ||
    [resource.beforeSensitive, resource.afterSensitive].some(marks => hasMark(marks, ['manifest']))
  );
}

/** Whether either text contains the other. A chart may shorten a secret into a name, or build a name around it. */
function overlaps(name: string, secret: string): boolean {
  return (
    name === secret ||
    (secret.length >= SHORTEST_OVERLAP && name.includes(secret)) ||
    (name.length >= SHORTEST_OVERLAP && secret.includes(name))
  );
}

const leafKeysOf = perObject(
  (object: RenderedObject) => new Set(leavesOf(object.body).map(([path, value]) => leafKey(object, path, value))),
);

/** A lookup key for a scalar and its path. List items go by name, since a hidden value may shift their indexes. */
function leafKey({ body }: RenderedObject, path: Path, value: Json): string {
  let node: Json | undefined = body;
  const place = path.map(step => {
    node = childOf(node, step);
    return typeof step === 'number' ? (identityOf(node) ?? '') : step;
  });
  return JSON.stringify([place, value]);
}
