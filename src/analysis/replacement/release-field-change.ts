import { childOf, sameValue, type Json } from '../../base/json';
import { releaseOf } from '../../helm/release';
import { holdsUnknown } from '../../helm/values/tree';
import { plannedValues } from '../../helm/values/values';
import { encodeJson } from '../../terraform/eval/functions/encoders';
import { hasMark } from '../../terraform/plan/marks';
import type { Plan, Resource } from '../../terraform/plan/plan';
import { argumentEqualTo, oldField, type UnstableField } from './release-fields';
import { CHANGES, type UnknownOrigin, type PredictedChange } from './verdict';

const CHART_ARGUMENTS = ['chart', 'version', 'repository'];
const VALUE_ARGUMENTS = [
  'values',
  'set',
  'set_list',
  'set_sensitive',
  'set_wo_revision',
  'reuse_values',
  'reset_values',
];

export function isArgumentChanging({ before, after, unknown }: Resource, name: string): boolean {
  return hasMark(unknown, [name]) || !sameValue(childOf(before, name) ?? null, childOf(after, name) ?? null);
}

/** What an unknown field of a release will turn out to be, given that its name and namespace are known. */
export function releaseFieldChange(
  plan: Plan,
  release: Resource,
  field: UnstableField,
  origin: UnknownOrigin,
): PredictedChange {
  const old = oldField(release, field);
  const noneChanges = (names: readonly string[]): boolean =>
    old !== undefined && !names.some(name => isArgumentChanging(release, name));
  const sameIf = (condition: boolean): PredictedChange =>
    condition ? { kind: 'same', value: old, origin } : { kind: 'changes', value: newValueOf(release, field) };
  const unsure: PredictedChange = { kind: 'unsure', origin: { ...origin, uncertainty: 'computed' } };
  switch (field) {
    case 'id':
    case 'name':
    case 'namespace': {
      const value = childOf(release.after, field === 'id' ? 'name' : field);
      return old === undefined || old === value ? { kind: 'same', value, origin } : { kind: 'changes', value };
    }
    case 'version':
      return hasMark(release.unknown, ['version']) ? unsure : sameIf(noneChanges(['version']));
    case 'chart':
      return sameIf(noneChanges(['chart']));
    case 'app_version':
      // This is only likely: a local chart's `appVersion` can be edited while all the arguments stay the same.
      return noneChanges(CHART_ARGUMENTS) ? { kind: 'same', value: old, origin: { ...origin, likely: true } } : CHANGES;
    case 'first_deployed':
      return sameIf(release.action === 'update');
    case 'values':
      return sameIf(noneChanges(VALUE_ARGUMENTS) && !plan.drift.has(release.address));
    case 'notes':
      return noneChanges([...CHART_ARGUMENTS, ...VALUE_ARGUMENTS]) ? unsure : CHANGES;
    case 'revision':
    case 'last_deployed':
      return { kind: 'changes', value: newValueOf(release, field) };
  }
}

/** What a changing field will hold, where the plan tells. A reader may take only a part of it, or only test it. */
function newValueOf(release: Resource, field: UnstableField): Json | undefined {
  const old = oldField(release, field);
  if (field === 'revision') return release.action === 'update' && typeof old === 'number' ? old + 1 : undefined;
  if (field === 'version') return argumentEqualTo(release, field) && childOf(release.after, field);
  const planned = field === 'values' ? plannedValues(releaseOf(release)) : undefined;
  const isComplete = planned?.opaque.length === 0 && planned.refusals.length === 0 && !holdsUnknown(planned.tree);
  return isComplete ? encodeJson(planned.tree) : undefined;
}
