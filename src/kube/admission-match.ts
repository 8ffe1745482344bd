import { childOf, listOf, valueAt, type Json } from '../base/json';
import { groupOf, type ApiResource } from './kinds';
import { selectsLabels } from './selectors';

/** What the API server goes by to choose the webhooks and policies for a request. */
export interface AdmissionRequest {
  readonly verb: 'CREATE' | 'UPDATE' | 'DELETE';
  readonly resource: ApiResource;
  readonly name: string;
  /** The new object and the old one, as far as the request has them. */
  readonly bodies: readonly (Json | undefined)[];
  /** The object's Namespace. Absent for a kind outside any namespace, and if it could not be read. */
  readonly namespace: Json | undefined;
}

/**
 * Whether a webhook, a policy's `matchConstraints` or a binding's `matchResources` may select a request. Without
 * `rules`, it selects every kind. `matchConditions` are not evaluated, and any version of a kind matches.
 */
export function matchesRequest(match: Json | undefined, rules: Json | undefined, request: AdmissionRequest): boolean {
  const { resource, bodies } = request;
  const selects = (selector: string, body: Json): boolean =>
    selectsLabels(childOf(match, selector), valueAt(body, ['metadata', 'labels']));
  const namespace = resource.kind === 'Namespace' ? bodies.find(Boolean) : request.namespace;
  return (
    (rules == null || listOf(rules).some(rule => matchesRule(rule, request))) &&
    !listOf(childOf(match, 'excludeResourceRules')).some(rule => matchesRule(rule, request)) &&
    (namespace == null || selects('namespaceSelector', namespace)) &&
    bodies.some(body => body != null && selects('objectSelector', body))
  );
}

function matchesRule(rule: Json, { verb, resource, name }: AdmissionRequest): boolean {
  const listsAny = (field: string, ...wanted: string[]): boolean =>
    listOf(childOf(rule, field)).some(entry => entry === '*' || wanted.some(one => one === entry));
  return (
    listsAny('operations', verb) &&
    listsAny('apiGroups', groupOf(resource.apiVersion)) &&
    listsAny('resources', resource.resource, `${resource.resource}/*`, '*/*') &&
    (listOf(childOf(rule, 'resourceNames')).length === 0 || listsAny('resourceNames', name)) &&
    childOf(rule, 'scope') !== (resource.namespaced ? 'Cluster' : 'Namespaced')
  );
}
