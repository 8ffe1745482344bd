import { isArgumentChanging } from '../../analysis/replacement/release-field-change';
import { COMPUTED_ATTRIBUTES } from '../../analysis/replacement/release-fields';
import { childrenOf } from '../../base/json';
import type { Gate } from '../../disclosure/gate';
import { listShown, say, type Shown } from '../../disclosure/shown';
import { isFirstPlanAfterProvider2, releaseOf } from '../../helm/release';
import { hasMark } from '../../terraform/plan/marks';
import { isRelease, type Resource } from '../../terraform/plan/plan';

/** Completes "X will be". Under `destroy = false`, Terraform forgets the old object and leaves it running. */
export function replacementWords(resource: Resource): Shown {
  const forgets = resource.actions.includes('forget');
  if (!isRelease(resource)) return forgets ? say`forgotten and created again` : say`destroyed and created again`;
  if (forgets) return say`forgotten and installed again`;
  return resource.actions[0] === 'create'
    ? say`installed again and then uninstalled`
    : say`uninstalled and installed again`;
}

/** Says what the plan does to a resource, in words that follow its address in a sentence. */
export function changeWords(resource: Resource, gate: Gate): Shown {
  if (resource.action === 'create') return isRelease(resource) ? say`is being installed` : say`is being created`;
  if (resource.action !== 'update') {
    return resource.action === 'replace' ? say`is being replaced` : say`has a pending change`;
  }
  if (!isRelease(resource)) return say`is being updated`;
  if (isFirstPlanAfterProvider2(releaseOf(resource))) return say`is updated by the move from Helm provider 2 to 3`;
  const unknown = childrenOf(resource.unknown).filter(([, marks]) => hasMark(marks));
  const changedArguments = [...new Set([...childrenOf(resource.after), ...unknown].map(([name]) => String(name)))]
    .filter(name => !COMPUTED_ATTRIBUTES.includes(name) && isArgumentChanging(resource, name))
    .sort()
    .map(name =>
      name.startsWith('set') && !name.endsWith('revision') ? say`${gate.name(name)} entries` : gate.name(name),
    );
  return changedArguments.length > 0 ? say`changes its ${listShown(changedArguments)}` : say`is being updated`;
}
