// A dry run sees the cluster as it is now, so an earlier step of the apply may remove the cause of a refusal.
import { valueAt, type Json, type JsonObject } from '../../../base/json';
import type { ApiResponse } from '../../../kube/client/api';
import { namesNotFound } from '../../../kube/client/dry-run';
import { groupOf } from '../../../kube/kinds';
import type { Refusal } from '../../../kube/refusal';
import { servicesWithSamePort } from '../checks/node-ports';
import { changesBefore, type WholePlan } from '../plan/whole-plan';
import type { ObjectEffect } from '../plan/object-effects';
import type { ObjectOperation, ReleaseUpgrade } from '../upgrade';

interface RefusalContext {
  readonly upgrade: ReleaseUpgrade;
  readonly operation: ObjectOperation;
  /** The dry run's response. Absent if tfhelm found the refusal itself, by adding up a ResourceQuota's usage. */
  readonly response?: ApiResponse;
  readonly plan: WholePlan;
}

const POLICY_GROUPS = /^admissionregistration\.k8s\.io$|kyverno\.io$|gatekeeper\.sh$|kubewarden\.io$/;
/** The kinds that the API server's own admission plugins read. */
const POLICY_KINDS = new Set(['LimitRange', 'StorageClass', 'PriorityClass', 'RuntimeClass', 'IngressClass']);

/** The refusals whose cause will still be there when the apply reaches the operation. */
export function lastingRefusals(refusals: readonly Refusal[], context: RefusalContext): Refusal[] {
  const { operation, plan, response } = context;
  const earlierEffects = changesBefore(operation, plan.relativeTo(operation, plan.effects));
  return refusals.filter(refusal => {
    if (refusal.kind === 'allocated') return !mayFreePortOrIp(refusal, context, earlierEffects);
    const isAdmission = refusal.kind === 'quota' || refusal.kind === 'policy' || response?.status === 403;
    if (!isAdmission) return true;
    if (plan.unpredictableResourceBefore(operation)) return false;
    return refusal.kind === 'quota'
      ? !mayFreeQuota(operation, earlierEffects)
      : !mayBeAdmitted(refusal, context, earlierEffects);
  });
}

/** Whether the Service that holds the node port or the cluster IP gives it up. */
function mayFreePortOrIp({ path }: Refusal, context: RefusalContext, earlierEffects: readonly ObjectEffect[]): boolean {
  const { upgrade, operation, plan } = context;
  if (replacesLive(operation)) return true;
  if (servicesWithSamePort(upgrade, operation, plan).some(({ holdsNow }) => holdsNow)) return true;
  const clusterIpOf = (body: JsonObject): Json | undefined => valueAt(body, ['spec', 'clusterIP']);
  const givesUpIp = ({ action, operation: otherOperation, before, object }: ObjectEffect): boolean =>
    (action === 'delete' || (action === 'update' && valueAt(object.body, ['spec', 'type']) === 'ExternalName')) &&
    clusterIpOf(otherOperation?.live ?? (before ?? object).body) === clusterIpOf(operation.object.body);
  return String(path[1]).startsWith('clusterIP') && earlierEffects.some(givesUpIp);
}

function mayFreeQuota(operation: ObjectOperation, earlierEffects: readonly ObjectEffect[]): boolean {
  const { kind, namespace } = operation.object;
  const freesQuota = ({ action, object }: ObjectEffect): boolean =>
    ['ResourceQuota', 'LimitRange'].includes(object.kind) ||
    // An update lowers quota usage only for a Service, by changing its type or ports.
    (object.kind === kind && (action === 'delete' || (action === 'update' && kind === 'Service')));
  return (
    replacesLive(operation) ||
    earlierEffects.some(effect => effect.object.namespace === namespace && freesQuota(effect))
  );
}

/** Whether an earlier step changes the policy, the object's namespace, or an object that the server did not find. */
function mayBeAdmitted(
  { by }: Refusal,
  { operation, response }: RefusalContext,
  earlierEffects: readonly ObjectEffect[],
): boolean {
  const notFound = response ? namesNotFound(response) : [];
  return earlierEffects.some(({ object, resource, action, stage }) => {
    // The webhook that did not answer may be installed by another release of the plan.
    const mayServeWebhook = response?.status === 500 && resource !== operation.resource;
    const addsValidation = action === 'create' && object.kind.startsWith('Validating');
    const isPolicy =
      by === undefined
        ? POLICY_KINDS.has(object.kind)
        : POLICY_GROUPS.test(groupOf(object.apiVersion)) && !addsValidation;
    // create_namespace leaves an existing namespace as it is.
    const isNamespace =
      object.kind === 'Namespace' && object.name === operation.object.namespace && stage !== 'namespace';
    return mayServeWebhook || isPolicy || isNamespace || notFound.includes(object.name);
  });
}

/** The dry run of a creation still counts the live object of that name, although Helm deletes it first. */
function replacesLive({ action, live }: ObjectOperation): boolean {
  return (action === 'create' || action === 'hook') && live != null;
}
