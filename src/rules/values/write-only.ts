import type { Json } from '../../base/json';
import type { Release } from '../../helm/release';
import { plannedValues } from '../../helm/values/values';
import { sendsWriteOnly } from '../../helm/values/write-only';
import { readsOf } from '../../terraform/eval/provenance/reads';
import { plannedValue } from '../../terraform/eval/resolve';
import type { Analysis } from '../../analysis/analysis';

/** Whether an update drops the `set_wo` values that an earlier apply may have sent. */
export function omitsWriteOnly(release: Release): boolean {
  return (
    release.resource.action === 'update' &&
    (release.before?.writeOnlyRevision ?? 0) > 0 &&
    !sendsWriteOnly(release) &&
    plannedValues(release)?.whyLiveValuesStay === undefined
  );
}

/** Whether the configuration gives `set_wo` any entries. `undefined` if plan JSON omits what would tell. */
export function hasWriteOnlyEntries({ evaluator }: Analysis, { resource }: Release): boolean | undefined {
  // Most releases have no `set_wo`, and the plan shows that without any source being parsed.
  const planOnly = evaluator.planOnly();
  if (!planOnly.scopedBlock(resource)) return undefined;
  if (!planOnly.expression(resource, ['set_wo'])) return false;
  const value = evaluator.value(resource, ['set_wo']);
  const entries = plannedValue(value);
  if (entries !== undefined) return !isNullOrEmpty(entries);
  // A wrapper module passes on a list that most callers leave empty.
  const reads = readsOf(value)
    .map(read => read.value)
    .filter(leaf => leaf.kind !== 'via');
  if (reads.length > 0 && reads.every(leaf => leaf.kind === 'known' && isNullOrEmpty(leaf.json))) return false;
  return reads.some(leaf => leaf.kind === 'untraced' && /(?:^|\.)local\.[^.]+$/.test(leaf.address)) ? undefined : true;
}

function isNullOrEmpty(json: Json): boolean {
  return json === null || (typeof json === 'object' && Object.keys(json).length === 0);
}
