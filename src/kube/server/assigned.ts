import { childOf, listOf, objectOf, sameValue, valueAt, type Json, type JsonObject } from '../../base/json';
import { applyJsonMergePatch } from '../patch/json-merge';
import { needsHealthCheck } from './validation/structs/networking';

/** Placeholders for the values that the cluster chose, for when the live object was not read. */
const ASSIGNED_NAME = 'assigned-by-the-cluster';
const ASSIGNED_IP = '192.0.2.1';

export function isAssignedPlaceholder(value: Json | undefined): boolean {
  return value === ASSIGNED_NAME || value === ASSIGNED_IP;
}

/** A created object as a working cluster leaves it: a claim is bound, a Job has started, a Pod has a node. */
export function withAssignedFields(body: JsonObject, struct: string): JsonObject {
  const spec = objectOf(body['spec']);
  const add = (fields: JsonObject): JsonObject => applyJsonMergePatch(body, fields);
  switch (struct) {
    case 'core.v1.Service':
      return spec['type'] === 'ExternalName' ? body : add({ spec: { clusterIP: ASSIGNED_IP, ...spec } });
    case 'core.v1.PersistentVolumeClaim':
      return add({
        spec: { volumeName: ASSIGNED_NAME, storageClassName: ASSIGNED_NAME, ...spec },
        status: { phase: 'Bound', capacity: valueAt(spec, ['resources', 'requests']) ?? {} },
      });
    case 'core.v1.Pod':
      return add({ spec: { nodeName: ASSIGNED_NAME, ...spec } });
    case 'batch.v1.Job': {
      const labels = { 'batch.kubernetes.io/controller-uid': ASSIGNED_NAME };
      const generatedFields = spec['manualSelector']
        ? {}
        : { selector: { matchLabels: labels }, template: { metadata: { labels } } };
      return add({ spec: generatedFields, status: spec['suspend'] ? {} : { startTime: '2000-01-01T00:00:00Z' } });
    }
    case 'apiextensions.v1.CustomResourceDefinition': {
      const storageVersions = listOf(spec['versions']).filter(version => childOf(version, 'storage'));
      return add({ status: { storedVersions: storageVersions.map(version => childOf(version, 'name') ?? '') } });
    }
    default:
      return body;
  }
}

/** What the API server carries over from the old object into an update, or drops from it, before it validates. */
export function preparedForUpdate(body: JsonObject, old: JsonObject, struct: string): JsonObject {
  const updated = { ...body, status: old['status'] };
  if (struct !== 'core.v1.Service') return updated;
  return { ...updated, spec: preparedServiceSpec(objectOf(body['spec']), objectOf(old['spec'])) };
}

/** The server keeps a Service's cluster IP, and drops the unchanged fields that its new type does not allow. */
function preparedServiceSpec(spec: JsonObject, old: JsonObject): JsonObject {
  const hasNodePorts = ({ type }: JsonObject): boolean => type === 'NodePort' || type === 'LoadBalancer';
  const isExternal = (one: JsonObject): boolean =>
    hasNodePorts(one) || (one['type'] === 'ClusterIP' && 'externalIPs' in one);
  const hasIp = ({ type }: JsonObject): boolean => type !== 'ExternalName';
  const isBalancer = ({ type }: JsonObject): boolean => type === 'LoadBalancer';
  const loses = (has: (one: JsonObject) => boolean): boolean => has(old) && !has(spec);
  const droppedFields = [
    ...(loses(hasIp) ? ['clusterIP', 'clusterIPs', 'ipFamilies', 'ipFamilyPolicy'] : []),
    ...(loses(isExternal) ? ['externalTrafficPolicy'] : []),
    ...(loses(needsHealthCheck) ? ['healthCheckNodePort'] : []),
    ...(loses(isBalancer) ? ['loadBalancerClass', 'allocateLoadBalancerNodePorts'] : []),
  ].filter(name => sameValue(spec[name], old[name] ?? SERVICE_DEFAULTS[name]) || name === 'ipFamilyPolicy');
  const nodePortsOf = ({ ports }: JsonObject): Json[] => listOf(ports).flatMap(port => childOf(port, 'nodePort') || []);
  const dropsNodePorts = loses(hasNodePorts) && nodePortsOf(spec).every(port => nodePortsOf(old).includes(port));
  return {
    ...(hasIp(spec) && { clusterIP: old['clusterIP'] }),
    ...Object.fromEntries(Object.entries(spec).filter(([name]) => !droppedFields.includes(name))),
    ...(dropsNodePorts && { ports: listOf(spec['ports']).map(port => ({ ...objectOf(port), nodePort: undefined })) }),
  };
}

const SERVICE_DEFAULTS: JsonObject = {
  externalTrafficPolicy: 'Cluster',
  allocateLoadBalancerNodePorts: true,
  ipFamilies: ['IPv4'],
};
