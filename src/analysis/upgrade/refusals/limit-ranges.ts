// A dry run knows only the LimitRanges that exist now. This checks objects against those that the apply sets first.
import { childOf, childrenOf, listOf, sameValue, valueAt, type Json, type Path } from '../../../base/json';
import type { KubeObject } from '../../../kube/objects';
import { amountOf, STORAGE_REQUEST } from '../../../kube/quantity';
import { refusal, type Refusal } from '../../../kube/refusal';
import { hasUnknownName } from '../ownership';
import type { WholePlan } from '../plan/whole-plan';
import type { ObjectOperation } from '../upgrade';

/** In floating point, 100m + 200m is a little more than 300m. */
const ROUNDING_TOLERANCE = 1e-6;

export function plannedLimitRefusals(operation: ObjectOperation, plan: WholePlan): Refusal[] {
  const { object } = operation;
  if (!isSubjectToLimitRanges(operation) || hasUnknownName(object)) return [];
  const limitRangeEffects = plan.effects.filter(
    ({ object: other }) => other.kind === 'LimitRange' && other.namespace === object.namespace,
  );
  return plan.relativeTo(operation, limitRangeEffects).flatMap(({ effect, order, isSameCluster }) => {
    const isWritten = effect.action !== 'delete' && effect.action !== 'leave';
    const isUnchanged = effect.action === 'update' && sameValue(effect.before?.body, effect.object.body);
    if (!isWritten || order !== 'before' || !isSameCluster || plan.mayRenderDifferently(effect)) return [];
    // The dry run has already judged the object by a LimitRange that stays as it is.
    if (isUnchanged && operation.dryRun) return [];
    return listOf(valueAt(effect.object.body, ['spec', 'limits']))
      .flatMap(limit => fieldsOutsideLimit(limit, object))
      .map(path => ({ ...refusal('policy', path, "is outside the plan's own LimitRange"), by: effect.object.name }));
  });
}

/** The API server applies LimitRanges to a new Pod, and to a claim that is created or changed. */
function isSubjectToLimitRanges({ action, object, before }: ObjectOperation): boolean {
  const isCreated = action === 'create' || action === 'hook';
  if (object.apiVersion !== 'v1') return false;
  if (object.kind !== 'PersistentVolumeClaim') return object.kind === 'Pod' && isCreated;
  const [oldSize, size] = [before, object].map(side => amountOf(valueAt(side?.body, STORAGE_REQUEST)));
  return isCreated || (before !== undefined && oldSize !== size);
}

function fieldsOutsideLimit(limit: Json, { kind, body }: KubeObject): Path[] {
  const type = childOf(limit, 'type');
  const bound = (name: string, resource: string): number => amountOf(valueAt(limit, [name, resource])) ?? NaN;
  const amountAt = (path: Path): number => amountOf(valueAt(body, path)) ?? NaN;
  // A bound or an amount that is not set is NaN, with which every comparison is false.
  const isOutside = (path: Path, resource: string): boolean =>
    amountAt(path) > bound('max', resource) || amountAt(path) < bound('min', resource);
  if (kind !== 'Pod') return type === kind && isOutside(STORAGE_REQUEST, 'storage') ? [STORAGE_REQUEST] : [];

  const resourcePathsIn = (list: string): Path[] =>
    listOf(valueAt(body, ['spec', list])).map((_, index) => ['spec', list, index, 'resources']);
  if (type === 'Pod') {
    const totalLimit = (resource: string): number =>
      resourcePathsIn('containers').reduce((sum, path) => sum + (amountAt([...path, 'limits', resource]) || 0), 0);
    const isOver = (resource: string): boolean => totalLimit(resource) - bound('max', resource) > ROUNDING_TOLERANCE;
    return childrenOf(childOf(limit, 'max')).some(([name]) => isOver(String(name))) ? [['spec', 'containers']] : [];
  }
  if (type !== 'Container') return [];
  return [...resourcePathsIn('initContainers'), ...resourcePathsIn('containers')].flatMap(resources =>
    ['requests', 'limits'].flatMap(section =>
      childrenOf(valueAt(body, [...resources, section])).flatMap(([key]): Path[] => {
        const resource = String(key);
        const path = [...resources, section, resource];
        // A container without a limit gets the default one, which its request must not exceed.
        const isOverDefault =
          valueAt(body, [...resources, 'limits', resource]) == null && amountAt(path) > bound('default', resource);
        return isOutside(path, resource) || isOverDefault ? [path] : [];
      }),
    ),
  );
}
