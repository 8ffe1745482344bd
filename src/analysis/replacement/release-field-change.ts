import { childOf, sameValue } from '../../base/json';
import { hasMark } from '../../terraform/plan/marks';
import type { Plan, Resource } from '../../terraform/plan/plan';
import { oldField, type UnstableField } from './release-fields';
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

export function argumentChanges({ before, after, unknown }: Resource, name: string): boolean {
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
    old !== undefined && !names.some(name => argumentChanges(release, name));
  const sameIf = (condition: boolean): PredictedChange => (condition ? { kind: 'same', value: old, origin } : CHANGES);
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
      return CHANGES;
  }
}
