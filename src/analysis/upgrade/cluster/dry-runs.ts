import { objectOf, valueAt, type JsonObject } from '../../../base/json';
import type { AdmissionRequest } from '../../../kube/admission-match';
import { isPathSegment, resourcePath, type ApiResponse, type WriteRequest } from '../../../kube/client/api';
import { readDeletionDryRun, readDryRun, type DryRun, type NoVerdict } from '../../../kube/client/dry-run';
import { builtInKind, type ApiResource } from '../../../kube/kinds';
import { isDeletedOn, isSecret, type KubeObject } from '../../../kube/objects';
import { helmPatch } from '../../../kube/patch/helm-patch';
import type { ObjectRequest } from '../../../kube/server/verdict';
import { isTerminating } from '../checks/missing-namespaces';
import { hasUnknownName } from '../ownership';
import { namespaceObject } from '../plan/object-effects';
import { isDestroying } from '../plan/order';
import { changesBefore } from '../plan/whole-plan';
import { MANIFEST_MASK_PREFIX } from '../release-objects';
import { requestOf } from '../request';
import { sendsObject, type ObjectOperation } from '../upgrade';
import type { LiveObjects } from './live-objects';
import { lastingRefusals, type OperationContext } from './lasting-refusals';
import { plannedAdmissionOf } from './planned-admission';

/**
 * The API server's verdict, or why there is none:
 * - `no-namespace`: the object's namespace does not exist yet.
 * - `needs-earlier-step`: the answer depends on something that the apply does first.
 * - `masked`: the plan hides part of the object.
 * - `unasked-admission`: the server accepts it now, but the apply first adds a webhook or a policy that applies to it.
 * - `aggregated`: the object is to be deleted, and its API server may not honour a dry run.
 */
export type DryRunAnswer =
  DryRun | NoVerdict | 'no-namespace' | 'needs-earlier-step' | 'masked' | 'aggregated' | 'unasked-admission';

/** Sends Helm's requests as dry runs. `undefined` if Helm would send nothing, or would fail before sending. */
export async function dryRunOf(context: OperationContext, liveObjects: LiveObjects): Promise<DryRunAnswer | undefined> {
  const { operation } = context;
  const deletion = failsUnlessDeleted(operation) ? await deletionDryRun(context, liveObjects) : undefined;
  if (isRefused(deletion) || !sendsObject(operation)) return deletion;
  const write = await writeDryRun(context, liveObjects);
  return typeof deletion === 'string' && !isRefused(write) ? deletion : write;
}

function isRefused(answer: DryRunAnswer | undefined): boolean {
  return typeof answer === 'object' && answer.verdict === 'refused';
}

/** Whether Helm fails if it cannot delete the object. An upgrade skips an old object that it cannot delete. */
function failsUnlessDeleted(operation: ObjectOperation): boolean {
  const { action, object, live } = operation;
  if (action === 'hook') return live != null && isDeletedOn(object, 'before-hook-creation');
  return action === 'delete' && isDestroying(operation) && live != null;
}

async function deletionDryRun(context: OperationContext, liveObjects: LiveObjects): Promise<DryRunAnswer | undefined> {
  const { object } = context.operation;
  const { server, discovery } = liveObjects.cluster;
  const resource = discovery.resourceOf(object);
  if (!resource) return undefined;
  if (!builtInKind(object) && !(await liveObjects.definitionOf(object))) return 'aggregated';
  const response = await server.api.dryRunDeletion(resourcePath(resource, object.namespace, object.name));
  return answerAtApply('DELETE', response, context, liveObjects);
}

async function writeDryRun(context: OperationContext, liveObjects: LiveObjects): Promise<DryRunAnswer | undefined> {
  const { upgrade, operation, plan } = context;
  const { object, live } = operation;
  const { server, discovery } = liveObjects.cluster;
  const resource = discovery.resourceOf(object);
  const namespace = resource?.namespaced ? object.namespace : undefined;
  const liveNamespace = namespace === undefined ? undefined : liveObjects.of(namespaceObject(namespace));
  if (liveNamespace === null) return 'no-namespace';
  // The rule namespace-missing reports this. The server would answer 403, which looks like a lack of permission.
  if (!live && isTerminating(liveNamespace)) return undefined;
  const isRedefined = changesBefore(operation, plan.effectsOnCrdOf(object, operation)).length > 0;
  if (isRedefined || hasUnknownName(object)) return 'needs-earlier-step';
  if (!resource || live === undefined || (namespace !== undefined && !isPathSegment(namespace))) return undefined;
  if (upgrade.source === 'manifest' && isMasked(object)) return 'masked';

  const request = httpRequestOf(requestOf(upgrade, operation), object, resource);
  if (request === 'unchanged') return { verdict: 'accepted' };
  if (!request) return undefined;
  const response = await server.api.dryRun(request);
  return answerAtApply(request.method === 'POST' ? 'CREATE' : 'UPDATE', response, context, liveObjects);
}

/** The response's verdict, corrected for what the apply does before the request. */
async function answerAtApply(
  verb: AdmissionRequest['verb'],
  response: ApiResponse,
  context: OperationContext,
  liveObjects: LiveObjects,
): Promise<DryRunAnswer> {
  const answer = verb === 'DELETE' ? readDeletionDryRun(response) : readDryRun(response);
  if (typeof answer === 'string') return answer;
  if (answer.verdict === 'accepted') {
    const admission = await plannedAdmissionOf(context, verb, liveObjects);
    if (admission === 'unasked') return 'unasked-admission';
    return admission ? { verdict: 'refused', refusals: [{ ...admission, deniesDeletion: verb === 'DELETE' }] } : answer;
  }
  const refusals = lastingRefusals(answer.refusals, { ...context, response });
  return refusals.length > 0 ? { verdict: 'refused', refusals } : 'needs-earlier-step';
}

/** `undefined` if Helm fails to make the patch, which the model of the API server then reports. */
function httpRequestOf(
  { action, before, after, live }: ObjectRequest,
  { name, namespace }: KubeObject,
  resource: ApiResource,
): WriteRequest | 'unchanged' | undefined {
  const inNamespace = (body: JsonObject): JsonObject =>
    resource.namespaced ? withMetadata(body, { namespace }) : body;
  const body = inNamespace(after);
  if (!live) return { method: 'POST', path: resourcePath(resource, namespace), body };
  const path = resourcePath(resource, namespace, name);
  if (action === 'replace') {
    const resourceVersion = valueAt(live, ['metadata', 'resourceVersion']);
    return { method: 'PUT', path, body: withMetadata(body, { resourceVersion }) };
  }
  const patch = helmPatch(inNamespace(before ?? after), body, live);
  if (!patch) return 'unchanged';
  return 'reason' in patch ? undefined : { method: 'PATCH', path, ...patch };
}

function withMetadata(body: JsonObject, fields: JsonObject): JsonObject {
  return { ...body, metadata: { ...objectOf(body['metadata']), ...fields } };
}

/** The provider replaces a Secret's data, and `set_sensitive` values, by hashes. */
function isMasked(object: KubeObject): boolean {
  return isSecret(object) || JSON.stringify(object.body).includes(MANIFEST_MASK_PREFIX);
}
