import { valueAt, type Json, type Path } from '../../base/json';
import { identityField } from '../../helm/diff/identity';
import { type Gate, withSecretsMasked } from '../gate';
import { HIDDEN, type Shown } from '../shown';
import type { ShownValue } from '../shown-change';
import { shownTree } from '../shown-tree';

const MAX_BRIEF_LENGTH = 60;

/** The part of a chart's defaults at a path. All of it is shown, except known secrets and credentials. */
export function shownDefault(gate: Gate, part: Json, path: Path = []): ShownValue {
  return shownTree(gate, part, path, {
    tree: undefined,
    showKey: key => withSecretsMasked(gate, key),
    mayShow: () => true,
  });
}

/** A chart's default as JSON, shortened to fit into a sentence. */
export function briefDefault(gate: Gate, value: Json, path: Path = []): Shown {
  const shown = shownDefault(gate, value, path);
  const text = shown === HIDDEN ? shown : JSON.stringify(shown);
  return (text.length > MAX_BRIEF_LENGTH ? `${text.slice(0, MAX_BRIEF_LENGTH - 3)}...` : text) as Shown;
}

/** An item of a default list, by its name if it has one. */
export function defaultItemName(gate: Gate, item: Json): Shown {
  const field = identityField(item);
  const name = field && valueAt(item, field);
  return typeof name === 'string' ? withSecretsMasked(gate, name) : briefDefault(gate, item);
}
