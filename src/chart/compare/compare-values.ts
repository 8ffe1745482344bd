import { once } from '../../base/collections';
import { childOf, isObject, startsWith, type Json, type JsonObject, type Path } from '../../base/json';
import { entriesOf } from '../../helm/values/tree';
import { Reach } from '../templates/reads/key-tree';
import { ValueReads } from '../templates/reads/value-reads';
import type { ChartChange, ChartReads, ValueIssue } from './chart-change';
import { hiddenDefaults } from './hidden-defaults';
import { unreadValues } from './unread-values';

/** Compares a release's values with the defaults and templates of its old and new chart. It renders nothing. */
export function compareValues(change: ChartChange): ValueIssue[] {
  const { before, after, afterAsRendered, oldValues, values } = change;
  const newReads = once(() => new ValueReads(afterAsRendered, values));
  const reads: ChartReads = {
    after: newReads,
    before:
      before && before !== after
        ? once(() => new ValueReads(before, withMovedValues(values, oldValues, newReads())))
        : undefined,
  };
  const unreadIssues = unreadValues(change, reads);
  const hiddenDefaultIssues = hiddenDefaults(change, reads).filter(
    ({ path }) => !unreadIssues.some(issue => startsWith(path, issue.path)),
  );
  return [...hiddenDefaultIssues, ...unreadIssues];
}

/**
 * The values with which the old chart's reads are worked out. They are the new values, so that no key counts as
 * orphaned because this plan switches its feature off. But a key that the user has moved to the new chart's path is put
 * back: in the old chart it may be the switch for another key, which the user forgot to move.
 */
function withMovedValues(values: JsonObject, oldValues: JsonObject, newReads: ValueReads, base: Path = []): JsonObject {
  const restoredEntries = entriesOf(oldValues).flatMap(([key, old]): [string, Json][] => {
    const [path, newValue] = [[...base, key], childOf(values, key)];
    if (!isObject(old)) return newValue === undefined && newReads.reach(path) === Reach.never ? [[key, old]] : [];
    if (newValue !== undefined && !isObject(newValue)) return [];
    const inner = withMovedValues(newValue ?? {}, old, newReads, path);
    return Object.keys(inner).length > 0 ? [[key, inner]] : [];
  });
  return { ...values, ...Object.fromEntries(restoredEntries) };
}
