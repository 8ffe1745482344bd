import { once } from '../../../base/collections';
import { childOf, listOf, objectOf, stringOf, valueAt, type Json } from '../../../base/json';
import { readYaml } from '../../../helm/yaml/read';
import { builtInKinds } from '../../../kube/kinds';
import { objectsIn, RESOURCE_POLICY, type KubeObject } from '../../../kube/objects';
import { parseModulePath } from '../../../terraform/plan/address';
import { isMarked } from '../../../terraform/plan/marks';
import { blockAddress, type Plan, type Resource } from '../../../terraform/plan/plan';
import { plannedBlock, plannedModule } from '../../../terraform/plan/providers';

/** Resource types that are known to act on a cluster, or to run commands: cluster add-ons, GitOps tools and scripts. */
const CLUSTER_CHANGING_TYPES =
  /kube|k8s|eks_addon|(?:eks|container|aks|gke)_cluster|gke_hub|helm|kustom|rancher|argocd|carvel|openshift|shell|command|ansible|(?:^|_)(?:flux|script)|^ssh_/;

const kindsByLowerCaseName = once(
  () => new Map(builtInKinds().map(({ apiVersion, kind }) => [kind.toLowerCase(), { apiVersion, kind }])),
);

/**
 * The object that a resource of the kubernetes or kubectl provider manages on one side of the apply. `undefined` for
 * any other resource, and while its name or namespace is unknown.
 */
export function objectOfResource(resource: Resource, side: 'before' | 'after'): KubeObject | undefined {
  if (resource.mode !== 'managed' || !/^(?:kubernetes|kubectl)_/.test(resource.type)) return undefined;
  const values = resource[side];
  const isUnknown = (...path: (string | number)[]): boolean => side === 'after' && isMarked(resource.unknown, path);
  const isNameUnknownAt = (...path: (string | number)[]): boolean =>
    isUnknown(...path, 'name') || isUnknown(...path, 'namespace');
  let document: Json | undefined;
  if (resource.type === 'kubernetes_manifest') {
    document = isNameUnknownAt('manifest', 'metadata') ? undefined : childOf(values, 'manifest');
  } else if (resource.type === 'kubectl_manifest') {
    document = isUnknown('override_namespace') ? undefined : kubectlDocument(values);
  } else document = isNameUnknownAt('metadata', 0) ? undefined : typedDocument(resource.type, values);
  // Helm does not manage this object, so it is not a hook, whatever its annotations say.
  const [object] = objectsIn(document, 'default');
  return object?.name ? { ...object, hooks: [] } : undefined;
}

function kubectlDocument(values: Json | undefined): Json | undefined {
  const document = objectOf(readYaml(stringOf(childOf(values, 'yaml_body')) ?? '').value);
  const namespace = stringOf(childOf(values, 'override_namespace'));
  return namespace ? { ...document, metadata: { ...objectOf(document['metadata']), namespace } } : document;
}

/**
 * The object of a resource such as `kubernetes_service_v1`. Its spec holds only a Service's type, IP and node ports,
 * and a LimitRange's limits.
 */
function typedDocument(type: string, values: Json | undefined): Json | undefined {
  const kind = kindsByLowerCaseName().get(type.replace(/^kubernetes_|_v\d(?:beta\d)?$|_/g, ''));
  const { name, namespace, labels, annotations } = objectOf(valueAt(values, ['metadata', 0]));
  const ports = listOf(valueAt(values, ['spec', 0, 'port'])).map(port => ({
    name: childOf(port, 'name'),
    nodePort: childOf(port, 'node_port'),
  }));
  const { type: serviceType, cluster_ip: clusterIP, limit: limits } = objectOf(valueAt(values, ['spec', 0]));
  const spec = { type: serviceType, clusterIP, ports, limits };
  return kind && { ...kind, metadata: { name, namespace, labels, annotations }, spec };
}

/** The object that a `kubernetes_annotations` resource gives `helm.sh/resource-policy: keep`, on one side of the apply. */
export function objectMarkedKeepBy(resource: Resource, side: 'before' | 'after'): KubeObject | undefined {
  if (resource.type !== 'kubernetes_annotations') return undefined;
  const { api_version: apiVersion, kind, annotations } = objectOf(resource[side]);
  const metadata = { ...objectOf(valueAt(resource[side], ['metadata', 0])), annotations };
  const [object] = objectsIn({ apiVersion, kind, metadata }, 'default');
  return valueAt(object?.body, RESOURCE_POLICY) === 'keep' ? object : undefined;
}

/** Whether a resource that is not a release, and whose object is not known, may change a cluster in some way. */
export function mayChangeCluster(plan: Plan, resource: Resource): boolean {
  if (resource.mode === 'data') return resource.action === 'read' && /^external$|shell|script/.test(resource.type);
  if (resource.action === 'no-op' || resource.action === 'forget') return false;
  return CLUSTER_CHANGING_TYPES.test(resource.type) || provisionersOf(plan, resource).length > 0;
}

/** The provisioners that the apply may run for a resource. */
export function provisionersOf(plan: Plan, resource: Resource): readonly Json[] {
  if (['no-op', 'forget', 'update', 'read'].includes(resource.action)) return [];
  const calls = parseModulePath(resource.moduleAddress).map(({ name }) => name);
  const block = plannedBlock(plannedModule(plan, calls), blockAddress(resource));
  return listOf(childOf(block, 'provisioners'));
}
