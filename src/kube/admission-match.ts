import { childOf, listOf, objectOf, valueAt, type Json } from '../base/json';
import { groupOf, type ApiResource } from './kinds';
import { selectsLabels } from './selectors';

/** What the API server goes by to choose the webhooks and policies for a request. */
export interface AdmissionRequest {
  readonly verb: 'CREATE' | 'UPDATE' | 'DELETE';
  readonly resource: ApiResource;
  /** The API versions in which the cluster serves the kind, the request's own included. */
  readonly servedApiVersions: readonly string[];
  readonly name: string;
  /** The new object and the old one, as far as the request has them. */
  readonly bodies: readonly (Json | undefined)[];
  /** The object's Namespace. Absent for a kind outside any namespace, and if it could not be read. */
  readonly namespace: Json | undefined;
}

/** No webhook is called for the kinds that configure admission. */
export function isExemptFromWebhooks({ apiVersion }: ApiResource): boolean {
  return groupOf(apiVersion) === 'admissionregistration.k8s.io';
}

/** A policy judges webhook configurations, but neither policies nor their bindings. */
export function isExemptFromPolicies(resource: ApiResource): boolean {
  return isExemptFromWebhooks(resource) && !resource.kind.endsWith('WebhookConfiguration');
}

/**
 * Whether a webhook, a policy's `matchConstraints` or a binding's `matchResources` may select a request. Without
 * `rules`, it selects every kind. `matchConditions` are not evaluated.
 */
export function matchesRequest(match: Json | undefined, rules: Json | undefined, request: AdmissionRequest): boolean {
  const { resource, bodies } = request;
  const isNamespace = resource.kind === 'Namespace';
  // The API server gives a Namespace this label before admission.
  const defaultLabels = isNamespace ? { 'kubernetes.io/metadata.name': request.name } : {};
  const selects = (selector: string, body: Json): boolean =>
    selectsLabels(childOf(match, selector), { ...objectOf(valueAt(body, ['metadata', 'labels'])), ...defaultLabels });
  const namespace = isNamespace ? bodies.find(Boolean) : request.namespace;
  // By default, a rule for one version of a kind also gets the requests for its other versions.
  const apiVersions = childOf(match, 'matchPolicy') === 'Exact' ? [resource.apiVersion] : request.servedApiVersions;
  const matches = (rule: Json): boolean => matchesRule(rule, request, apiVersions);
  return (
    (rules == null || listOf(rules).some(matches)) &&
    !listOf(childOf(match, 'excludeResourceRules')).some(matches) &&
    (namespace == null || selects('namespaceSelector', namespace)) &&
    bodies.some(body => body != null && selects('objectSelector', body))
  );
}

function matchesRule(rule: Json, { verb, resource, name }: AdmissionRequest, apiVersions: readonly string[]): boolean {
  const listsAny = (field: string, ...wanted: string[]): boolean =>
    listOf(childOf(rule, field)).some(entry => entry === '*' || wanted.some(one => one === entry));
  return (
    listsAny('operations', verb) &&
    listsAny('apiGroups', groupOf(resource.apiVersion)) &&
    listsAny('apiVersions', ...apiVersions.map(apiVersion => apiVersion.replace(/^.*\//, ''))) &&
    listsAny('resources', resource.resource, `${resource.resource}/*`, '*/*') &&
    (listOf(childOf(rule, 'resourceNames')).length === 0 || listsAny('resourceNames', name)) &&
    childOf(rule, 'scope') !== (resource.namespaced ? 'Cluster' : 'Namespaced')
  );
}
