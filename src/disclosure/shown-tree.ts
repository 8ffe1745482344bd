import { isList, isObject, type Json, type Path } from '../base/json';
import { entriesOf, UNKNOWN } from '../helm/values/tree';
import { isNamedCredential, withoutCredentials } from './credentials';
import type { Gate } from './gate';
import { leafText } from './secrets/ordinary';
import { HIDDEN, type Shown } from './shown';
import type { ShownValue } from './shown-change';

/** Says which keys and values of one tree may be shown: a release's values, a chart's defaults or a rendered object. */
interface AllowList {
  /** The whole tree. It is needed to see whether a part of it lies under a credential name. */
  readonly tree: Json | undefined;
  /** The key at the end of a path, as it may be printed. */
  readonly showKey: (key: string, path: Path) => Shown;
  readonly mayShow: (leaf: Json, path: Path) => boolean;
}

/**
 * The part of a tree at a path, as it may be printed. Every value that tfhelm prints comes through here: it has to be
 * on the allow-list, hold no known secret and be no credential.
 */
export function shownTree(gate: Gate, part: Json, base: Path, { tree, showKey, mayShow }: AllowList): ShownValue {
  const show = (value: Json, path: Path): ShownValue => {
    if (isList(value)) return value.map((item, index) => show(item, [...path, index]));
    if (isObject(value)) {
      return withDistinctKeys(
        entriesOf(value).map(([key, child]) => [showKey(key, [...path, key]), show(child, [...path, key])]),
      );
    }
    if (gate.showSensitive) return value as ShownValue;
    if (!mayShow(value, path) || gate.holdsSecret(leafText(value))) return HIDDEN;
    if (value === UNKNOWN) return value as Shown;
    if (isNamedCredential(tree, path, value) || isNamedCredential(part, path.slice(base.length), value)) return HIDDEN;
    return (typeof value === 'string' ? withoutCredentials(value) : value) as ShownValue;
  };
  return show(part, base);
}

/** Hidden keys all read the same, so they are numbered to keep them from overwriting each other. */
function withDistinctKeys(entries: readonly (readonly [Shown, ShownValue])[]): ShownValue {
  const repeats = new Map<string, number>();
  return Object.fromEntries(
    entries.map(([key, value]) => {
      const count = (repeats.get(key) ?? 0) + 1;
      repeats.set(key, count);
      return [count === 1 ? key : `${key} ${count}`, value];
    }),
  );
}
