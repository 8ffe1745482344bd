import { cached, once, perObject } from '../../base/collections';
import { startsWith, valueAt, type Json, type Path } from '../../base/json';
import type { Input } from '../../helm/inputs';
import { perRelease } from '../../helm/memo';
import { mergedValues } from '../../helm/values/merge';
import type { Release, ReleaseState } from '../../helm/release';
import { UNKNOWN } from '../../helm/values/tree';
import { plannedValues, liveValues, type PlannedValues } from '../../helm/values/values';
import { formatPath } from '../../terraform/plan/address';
import { HIDDEN, type Shown } from '../shown';
import type { ShownValue } from '../shown-change';
import { shownTree } from '../shown-tree';
import { createOpenInputTest, pathsMadeFromSecret, type DisclosureContext, valuesSetBy } from './inputs';
import { createKeyTest } from './keys';
import { provenanceOfInput } from './provenance';
import { isUnknownDocument, valuesWithSource } from './source-documents';
import { isPlainSetting } from '../secrets/ordinary';
import { withSecretsMasked } from '../gate';
import { isUnderCredentialName, mayBeCredential } from '../credentials';

/** The allow-list for one release's values. It replaces the keys and values that may not be printed with `HIDDEN`. */
export interface ValuesView {
  /** Whether Terraform itself shows an old or new input. */
  isOpen(input: Input): boolean;
  /** A part of the planned values. */
  planned(value: Json, path: Path): ShownValue;
  /** A part of the live values or of the old inputs. `newPath` is where the same part lies after the apply. */
  live(value: Json, path: Path, newPath?: Path): ShownValue;
  steps(path: Path): (Shown | number)[];
  /** A path as text, such as `env[0].value`. */
  path(path: Path): Shown;
}

const viewsByGateOf = perRelease<Release, Map<DisclosureContext['gate'], ValuesView>>(() => new Map());

export function valuesView(disclosure: DisclosureContext, release: Release): ValuesView {
  return cached(viewsByGateOf(release), disclosure.gate, () => createView(disclosure, release));
}

function createView(disclosure: DisclosureContext, release: Release): ValuesView {
  const { gate } = disclosure;
  const { resource, before, after } = release;
  const isOpen = createOpenInputTest(disclosure, release);
  // The new side comes first: its documents are parsed already, and the old ones often need not be.
  const openValuesBySide = [after, before].map(state => once(() => valuesSetBy(state?.inputs.filter(isOpen) ?? [])));
  const isSetOpenly = (path: Path, matches: (value: Json) => boolean): boolean =>
    openValuesBySide.some(valuesAt => valuesAt()(path).some(matches));
  const hiddenValuesAt = perObject((state: ReleaseState) => valuesSetBy(state.inputs.filter(input => !isOpen(input))));
  const plannedWithSource = (): PlannedValues | undefined => valuesWithSource(disclosure, release).planned();
  const mayShowKey = createKeyTest(disclosure, release, isOpen);

  const showKey = (key: string, path: Path): Shown =>
    gate.showSensitive || isSetOpenly(path, () => true) || mayShowKey(key, path)
      ? withSecretsMasked(gate, key)
      : HIDDEN;

  const isHiddenIn = (state: ReleaseState | undefined, path: Path): boolean => {
    const input = state && hiddenValuesAt(state)(path).length > 0 ? mergedValues(state).inputAt(path) : undefined;
    return input !== undefined && !isOpen(input);
  };

  /**
   * A live value may be a password that was set by hand. So it is shown only if an open input sets that path: to the
   * same string or, for a number or boolean, to any number or boolean.
   */
  const mayShowLive = (value: Json, path: Path, newPath: Path): boolean => {
    const matches =
      isNumberOrBoolean(value) && !isHiddenIn(after, newPath)
        ? isNumberOrBoolean
        : (other: Json): boolean => other === value;
    // Helm fills a list with nulls up to the index that a `set` entry names.
    const isPadding = (): boolean =>
      value === null && before !== undefined && valueAt(mergedValues(before).tree, path) === null;
    const isSetByOpenInput =
      (isSetOpenly(newPath, matches) || isSetOpenly(path, matches) || isPadding()) && !isHiddenIn(before, path);
    return isSetByOpenInput || isOldValueOfOpenLeaf(value, path, newPath);
  };

  /** The old source is gone, so a hidden input's old value is shown only if it is unchanged or a plain setting. */
  const isOldValueOfOpenLeaf = (value: Json, path: Path, newPath: Path): boolean => {
    const planned = plannedWithSource();
    const newValue = valueAt(planned?.tree, newPath);
    if (newValue === undefined || typeof newValue === 'object' || (newValue !== value && !isPlainSetting(value))) {
      return false;
    }
    const input = planned?.inputAt(newPath);
    return (
      input !== undefined &&
      !isUnderCredentialName(liveValues(release)?.tree, path) &&
      !(before && mergedValues(before).inputAt(path)?.argument === 'set_sensitive') &&
      mayShowPlanned(newValue, newPath) &&
      provenanceOfInput(disclosure, resource, input).isOpenLeaf(newPath, newValue)
    );
  };

  const mayShowPlanned = (value: Json, path: Path): boolean => {
    // The value may come from `plannedValues`, where no document computed from the source has overridden it.
    const planned = valueAt(plannedWithSource()?.tree, path) === value ? plannedWithSource() : plannedValues(release);
    const input = planned?.inputAt(path);
    if (!input) return mayShowLive(value, path, path);
    if (isOpen(input) && !isUnknownDocument(input)) return true;
    if (input.argument !== 'values' && pathsMadeFromSecret(input, gate).some(secret => startsWith(path, secret))) {
      return false;
    }
    // Terraform does not show this input, and a password may be written into it without a mark.
    return (
      !mayBeCredential(planned?.tree, path, value) &&
      provenanceOfInput(disclosure, resource, input).isOpenLeaf(path, value)
    );
  };

  const steps = (path: Path): (Shown | number)[] =>
    path.map((step, depth) => (typeof step === 'number' ? step : showKey(step, path.slice(0, depth + 1))));
  return {
    isOpen,
    steps,
    path: path => formatPath(steps(path)) as Shown,
    planned: (value, base) =>
      shownTree(gate, value, base, {
        tree: plannedWithSource()?.tree,
        showKey,
        mayShow: (leaf, path) => leaf === UNKNOWN || mayShowPlanned(leaf, path),
      }),
    live: (value, base, newBase = base) =>
      shownTree(gate, value, base, {
        tree: liveValues(release)?.tree,
        showKey,
        mayShow: (leaf, path) => leaf === UNKNOWN || mayShowLive(leaf, path, [...newBase, ...path.slice(base.length)]),
      }),
  };
}

function isNumberOrBoolean(value: Json): boolean {
  return typeof value === 'number' || typeof value === 'boolean';
}
