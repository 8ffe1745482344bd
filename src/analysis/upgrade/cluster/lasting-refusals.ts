// A dry run sees the cluster as it is now, so an earlier step of the apply may remove the cause of a refusal.
import type { ApiResponse } from '../../../kube/client/api';
import { isWebhookDenial, namesNotFound } from '../../../kube/client/dry-run';
import { builtInKind, definesKind, groupOf } from '../../../kube/kinds';
import type { Refusal } from '../../../kube/refusal';
import { rivalServices } from '../checks/allocations';
import { podOf } from '../hooks';
import { changesBefore, type WholePlan } from '../plan/whole-plan';
import type { ObjectEffect } from '../plan/object-effects';
import type { ObjectOperation, ReleaseUpgrade } from '../upgrade';

export interface OperationContext {
  readonly upgrade: ReleaseUpgrade;
  readonly operation: ObjectOperation;
  readonly plan: WholePlan;
}

interface RefusalContext extends OperationContext {
  /** The dry run's response. Absent if tfhelm found the refusal itself, from the cluster's quotas or Services. */
  readonly response?: ApiResponse;
}

const POLICY_GROUPS = /^admissionregistration\.k8s\.io$|kyverno\.io$|gatekeeper\.sh$|kubewarden\.io$/;
/** The kinds that the API server's own admission plugins read. */
const ADMISSION_PLUGIN_KINDS = new Set(['LimitRange', 'StorageClass', 'PriorityClass', 'RuntimeClass', 'IngressClass']);

/** The refusals whose cause will still be there when the apply reaches the operation. */
export function lastingRefusals(refusals: readonly Refusal[], context: RefusalContext): Refusal[] {
  if (refusals.length === 0) return [];
  const { operation, plan, response } = context;
  const earlierEffects = changesBefore(operation, plan.relativeTo(operation, plan.effects));
  return refusals.filter(refusal => {
    const dependsOnOtherObjects = ['allocated', 'quota', 'policy'].includes(refusal.kind) || response?.status === 403;
    if (!dependsOnOtherObjects) return true;
    if (plan.unpredictableResourceBefore(operation)) return false;
    if (refusal.kind === 'allocated') return !isHeldInPlan(context);
    if (refusal.kind === 'quota') return !mayFreeQuota(operation, earlierEffects);
    if (refusal.deniesDeletion && mayAllowDeletion(context, earlierEffects)) return false;
    return !mayBeAdmitted(refusal, context, earlierEffects);
  });
}

/** Whether the Service that holds the node port or the cluster IP is in the plan, where object-conflict judges it. */
function isHeldInPlan({ upgrade, operation, plan }: OperationContext): boolean {
  return replacesLiveObject(operation) || rivalServices(upgrade, operation, plan).some(({ holdsNow }) => holdsNow);
}

function mayFreeQuota(operation: ObjectOperation, earlierEffects: readonly ObjectEffect[]): boolean {
  const { kind, namespace } = operation.object;
  const freesQuota = ({ action, object }: ObjectEffect): boolean =>
    ['ResourceQuota', 'LimitRange'].includes(object.kind) ||
    // An update lowers quota usage only for a Service, by changing its type or ports.
    (object.kind === kind && (action === 'delete' || (action === 'update' && kind === 'Service')));
  return (
    replacesLiveObject(operation) ||
    earlierEffects.some(effect => effect.object.namespace === namespace && freesQuota(effect))
  );
}

/** Whether an earlier step changes the policy, the object's namespace, or an object that the server did not find. */
function mayBeAdmitted(
  { by }: Refusal,
  { operation, response }: RefusalContext,
  earlierEffects: readonly ObjectEffect[],
): boolean {
  const missingNames = response ? namesNotFound(response) : [];
  return earlierEffects.some(({ object, resource, action, stage }) => {
    // The webhook that did not answer may be installed by another release of the plan.
    const mayServeWebhook = response?.status === 500 && resource !== operation.resource && action !== 'delete';
    const addsValidation = action === 'create' && object.kind.startsWith('Validating');
    const mayRelaxPolicy =
      by === undefined
        ? ADMISSION_PLUGIN_KINDS.has(object.kind)
        : POLICY_GROUPS.test(groupOf(object.apiVersion)) && !addsValidation;
    // create_namespace leaves an existing namespace as it is.
    const changesNamespace =
      object.kind === 'Namespace' && object.name === operation.object.namespace && stage !== 'namespace';
    return mayServeWebhook || mayRelaxPolicy || changesNamespace || missingNames.includes(object.name);
  });
}

/** Whether an earlier step may lift what protects an object from deletion, or may delete the object itself. */
function mayAllowDeletion({ operation, response }: RefusalContext, earlierEffects: readonly ObjectEffect[]): boolean {
  const { object } = operation;
  // An operator's webhook may protect an object only while another one uses it.
  const mayBeInUse = response !== undefined && isWebhookDenial(response);
  return earlierEffects.some(({ object: other, operation: otherOperation }) => {
    const runsCommand = otherOperation?.action === 'hook' && podOf(other) !== undefined;
    const mayBeItsUser = mayBeInUse && !(builtInKind(object) && builtInKind(other));
    return runsCommand || mayBeItsUser || other.id === object.id || definesKind(other.body, object);
  });
}

/** The dry run of a creation still counts the live object of that name, although Helm deletes it first. */
function replacesLiveObject({ action, live }: ObjectOperation): boolean {
  return (action === 'create' || action === 'hook') && live != null;
}
