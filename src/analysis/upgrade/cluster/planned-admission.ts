// A dry run meets only the webhooks and policies that exist now, and not those that the apply adds first.
import { childOf, listOf, objectOf, sameValue, stringOf, valueAt, type Json } from '../../../base/json';
import {
  isExemptFromPolicies,
  isExemptFromWebhooks,
  matchesRequest,
  type AdmissionRequest,
} from '../../../kube/admission-match';
import { containersOf } from '../../../kube/env';
import { groupOf } from '../../../kube/kinds';
import { namedObject } from '../../../kube/objects';
import { refusal, type Refusal } from '../../../kube/refusal';
import { absenceOf } from '../plan/absence';
import { namespaceObject, type ObjectEffect } from '../plan/object-effects';
import { changesBefore, type OrderedEffect } from '../plan/whole-plan';
import { requestOf } from '../request';
import type { OperationContext } from './lasting-refusals';
import type { LiveObjects } from './live-objects';

/**
 * What the plan's own webhooks and policies mean for a request that the dry run accepted: a refusal, `unasked` if one
 * of them applies and its answer cannot be known, and `undefined` if none applies.
 */
export async function plannedAdmissionOf(
  context: OperationContext,
  verb: AdmissionRequest['verb'],
  liveObjects: LiveObjects,
): Promise<Refusal | 'unasked' | undefined> {
  const { upgrade, operation, plan } = context;
  const { object, live } = operation;
  const { discovery } = liveObjects.cluster;
  const resource = discovery.resourceOf(object);
  const admissionEffects = plan
    .relativeTo(operation, plan.admissionEffects())
    .filter(({ effect }) => effect.action !== 'delete');
  const earlierChanges = admissionEffects.filter(one => changesBefore(operation, [one]).length > 0);
  if (!resource || earlierChanges.length === 0) return undefined;
  const request: AdmissionRequest = {
    verb,
    resource,
    servedApiVersions: discovery.apiVersions.filter(
      apiVersion =>
        groupOf(apiVersion) === groupOf(object.apiVersion) && discovery.resourceOf({ apiVersion, kind: object.kind }),
    ),
    name: object.name,
    bodies: [verb === 'DELETE' ? null : requestOf(upgrade, operation).after, verb === 'CREATE' ? null : live],
    namespace: resource.namespaced ? liveObjects.of(namespaceObject(object.namespace ?? '')) : undefined,
  };
  let isUnasked = earlierChanges.some(({ effect }) => changesPolicyFor(request, effect, admissionEffects));
  for (const change of earlierChanges) {
    for (const webhook of newWebhooksFor(request, change.effect)) {
      const failsClosed = childOf(webhook, 'failurePolicy') !== 'Ignore';
      if (failsClosed && (await isSureToFail(webhook, change, context, liveObjects))) {
        const by = stringOf(childOf(webhook, 'name')) ?? '';
        return { ...refusal('policy', [], 'needs an admission webhook whose Service does not exist by then'), by };
      }
      // Charts set failurePolicy: Ignore so that their own objects pass while the webhook starts.
      isUnasked ||= failsClosed || change.effect.resource !== operation.resource;
    }
  }
  return isUnasked ? 'unasked' : undefined;
}

/** The webhooks of a configuration that apply to the request, and did not when the dry run was made. */
function newWebhooksFor(request: AdmissionRequest, effect: ObjectEffect): Json[] {
  if (isExemptFromWebhooks(request.resource)) return [];
  const matchingIn = (body: Json | undefined): Json[] =>
    listOf(childOf(body, 'webhooks')).filter(webhook =>
      matchesRequest(webhook, childOf(webhook, 'rules') ?? [], request),
    );
  const namesAskedByDryRun = matchingIn(currentBody(effect)).map(webhook => childOf(webhook, 'name'));
  return matchingIn(effect.object.body).filter(webhook => !namesAskedByDryRun.includes(childOf(webhook, 'name')));
}

function currentBody({ operation, before }: ObjectEffect): Json | undefined {
  return operation?.live === undefined ? before?.body : operation.live;
}

/** Whether the effect changes a policy, or a binding of one, that may deny the request. */
function changesPolicyFor(
  request: AdmissionRequest,
  effect: ObjectEffect,
  admissionEffects: readonly OrderedEffect[],
): boolean {
  const { kind, name, body } = effect.object;
  if (!kind.startsWith('ValidatingAdmissionPolicy') || isExemptFromPolicies(request.resource)) return false;
  if (effect.action === 'update' && sameValue(effect.before?.body['spec'], body['spec'])) return false;
  const specsOf = (wantedKind: string, policyName: Json | undefined): Json[] =>
    admissionEffects
      .map(one => one.effect.object)
      .filter(one => one.kind === wantedKind && (valueAt(one.body, ['spec', 'policyName']) ?? one.name) === policyName)
      .map(one => objectOf(one.body['spec']));
  const policyName = valueAt(body, ['spec', 'policyName']) ?? name;
  const selects = (match: Json | undefined): boolean => matchesRequest(match, childOf(match, 'resourceRules'), request);
  const bindings = specsOf('ValidatingAdmissionPolicyBinding', policyName);
  const denies = (binding: Json): boolean =>
    listOf(childOf(binding, 'validationActions')).includes('Deny') && selects(childOf(binding, 'matchResources'));
  // A policy or a binding that is not in the plan may be in the cluster.
  return (
    specsOf('ValidatingAdmissionPolicy', policyName).every(policy => selects(childOf(policy, 'matchConstraints'))) &&
    (bindings.length === 0 || bindings.some(denies))
  );
}

/** Whether the API server is sure to call the webhook, and to find no Service for it. */
async function isSureToFail(
  webhook: Json,
  { effect, order, isSameCluster }: OrderedEffect,
  { operation, plan }: OperationContext,
  liveObjects: LiveObjects,
): Promise<boolean> {
  const { name, namespace } = objectOf(valueAt(webhook, ['clientConfig', 'service']));
  if (typeof name !== 'string' || typeof namespace !== 'string' || order !== 'before' || !isSameCluster) return false;
  const earlierEffects = changesBefore(operation, plan.relativeTo(operation, plan.effects));
  const objectNamespace = namespaceObject(operation.object.namespace ?? '');
  const mayNotMatch =
    listOf(childOf(webhook, 'matchConditions')).length > 0 ||
    (operation.object.namespace !== undefined && !liveObjects.of(objectNamespace)) ||
    earlierEffects.some(({ object, stage }) => object.id === objectNamespace.id && stage !== 'namespace');
  if (mayNotMatch || plan.mayRenderDifferently(effect) || plan.unpredictableResourceBefore(operation, 'services')) {
    return false;
  }
  const service = namedObject({ apiVersion: 'v1', kind: 'Service' }, name, namespace);
  await liveObjects.load([service]);
  const absence = liveObjects.of(service) === null ? absenceOf(plan.effectsOn(service, operation), false) : undefined;
  // If no step of the plan creates the Service, a pod that starts earlier may.
  const mayBeCreatedByPod = !absence?.other && earlierEffects.some(({ object }) => containersOf(object).length > 0);
  return absence?.certainty === 'certain' && !mayBeCreatedByPod;
}
