import { objectOf, valueAt, type JsonObject } from '../../../base/json';
import { isPathSegment, resourcePath, type WriteRequest } from '../../../kube/client/api';
import { readDryRun, type DryRun, type NoVerdict } from '../../../kube/client/dry-run';
import type { ApiResource } from '../../../kube/kinds';
import { isSecret, type KubeObject } from '../../../kube/objects';
import { helmPatch } from '../../../kube/patch/helm-patch';
import type { ObjectRequest } from '../../../kube/server/verdict';
import { isTerminating } from '../checks/missing-namespaces';
import { hasUnknownName } from '../ownership';
import { namespaceObject } from '../plan/object-effects';
import { changesBefore, type WholePlan } from '../plan/whole-plan';
import { MANIFEST_MASK } from '../release-objects';
import { requestOf } from '../request';
import { sendsObject, type ObjectOperation, type ReleaseUpgrade } from '../upgrade';
import type { LiveObjects } from './live-objects';
import { lastingRefusals } from './lasting-refusals';

/**
 * The API server's verdict, or why there is none:
 * - `no-namespace`: the object's namespace does not exist yet.
 * - `needs-earlier-step`: the answer depends on something that the apply does first.
 * - `masked`: the plan hides part of the object.
 */
export type DryRunAnswer = DryRun | NoVerdict | 'no-namespace' | 'needs-earlier-step' | 'masked';

/** Sends Helm's request as a dry run. `undefined` if Helm would send nothing, or would fail before sending. */
export async function dryRunOf(
  upgrade: ReleaseUpgrade,
  operation: ObjectOperation,
  liveObjects: LiveObjects,
  plan: WholePlan,
): Promise<DryRunAnswer | undefined> {
  const { object, live } = operation;
  if (!sendsObject(operation)) return undefined;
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
  const answer = readDryRun(response);
  if (typeof answer === 'string' || answer.verdict === 'accepted') return answer;
  const refusals = lastingRefusals(answer.refusals, { upgrade, operation, response, plan });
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
  return isSecret(object) || JSON.stringify(object.body).includes(MANIFEST_MASK);
}
