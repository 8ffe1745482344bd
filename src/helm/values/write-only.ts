import { stringOf, type Path } from '../../base/json';
import type { Evaluator } from '../../terraform/eval/evaluator';
import { elementsOf, plannedValue } from '../../terraform/eval/resolve';
import { select } from '../../terraform/eval/select';
import type { Resource } from '../../terraform/plan/plan';
import { isApplied, releasesOf, type Release } from '../release';
import type { SetEntry } from '../inputs';
import { setLineOf } from './merge';

/** Stands in a tree of values for what a `set_wo` entry gives. */
const WRITE_ONLY_VALUE = 'write-only-value';

const listEntriesByResource = new WeakMap<Resource, readonly SetEntry[]>();

/**
 * Whether the apply hands Helm the `set_wo` values. An install does so for any `set_wo_revision`, and an upgrade only
 * if the revision rises.
 */
export function sendsWriteOnly(release: Release): boolean {
  const { before, after, resource } = release;
  if (!after || !isApplied(release)) return false;
  return (
    after.isUnknown('set_wo_revision') ||
    after.writeOnlyRevision > (resource.action === 'update' ? (before?.writeOnlyRevision ?? 0) : 0)
  );
}

/**
 * The entries of `set_wo`, which only the configuration has. Each is given as a `set_sensitive` entry whose value is a
 * placeholder. `undefined` if the number of entries is not known.
 */
export function writeOnlyEntries(evaluator: Evaluator, { resource, provider }: Release): SetEntry[] | undefined {
  return elementsOf(evaluator.value(resource, ['set_wo']))?.map((entry, position) => ({
    argument: 'set_sensitive',
    provider,
    path: ['set_wo', position],
    name: stringOf(plannedValue(select(entry, 'name'))),
    value: WRITE_ONLY_VALUE,
    type: 'string',
    writtenType: '',
    unknown: false,
    sensitive: true,
    markedWithList: false,
    nameSensitive: false,
  }));
}

/** Lets `plannedValues` take account of `set_wo`, which no plan holds. Call it before any values are asked for. */
export function loadWriteOnlyLists(evaluator: Evaluator): void {
  for (const release of releasesOf(evaluator.plan).filter(sendsWriteOnly)) {
    const entries = writeOnlyEntries(evaluator, release) ?? [];
    const entriesWithIndex = entries.filter(entry => outermostListOn(pathSetBy(entry)) !== undefined);
    listEntriesByResource.set(release.resource, entriesWithIndex);
  }
}

export function pathSetBy(entry: SetEntry): Path {
  return setLineOf(entry).assignments[0]?.path ?? [];
}

/** The path of the outermost list that a path leads into. */
export function outermostListOn(path: Path): Path | undefined {
  const index = path.findIndex(step => typeof step === 'number');
  return index < 0 ? undefined : path.slice(0, index);
}

/** The `set_wo` entries whose name has a list index, if the apply sends them. Each value is a placeholder. */
export function writeOnlyListEntries({ resource }: Release): readonly SetEntry[] {
  return listEntriesByResource.get(resource) ?? [];
}
