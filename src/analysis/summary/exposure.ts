import { uniqueBy } from '../../base/collections';
import { objectOf, sameValue, stringOf, valueAt, type Path } from '../../base/json';
import type { RenderView } from '../../disclosure/objects/view';
import { listShown, say, type Shown } from '../../disclosure/shown';
import { containersOf } from '../../kube/env';
import { isCrd } from '../../kube/kinds';
import type { KubeObject } from '../../kube/objects';
import type { ObjectNote } from './release-effects';
import {
  objectName,
  pathsAt,
  qualifiedKind,
  riskiestFirst,
  scalarsAt,
  shownScalar,
  type ObjectScalar,
  type ObjectVersions,
  type RankedNote,
} from './fields';

type RiskyChange = readonly [change: Shown, risk: number];

/** A field that says how an object is reached, such as its hosts or ports: a noun for it, and its `pathsAt` pattern. */
type EndpointField = readonly [noun: Shown, pattern: string];

const RISK = { closes: 0, insideCluster: 1, opens: 2, opensWide: 3 };

const HOSTNAME_FIELDS: readonly EndpointField[] = [[say`host`, 'spec.hostnames.*']];
const TRAEFIK_ROUTE_FIELDS: readonly EndpointField[] = [[say`route`, 'spec.routes.*.match']];

const ENDPOINT_FIELDS = new Map<string, readonly EndpointField[]>([
  [
    'Service',
    [
      [say`port`, 'spec.ports.*.port'],
      [say`external IP`, 'spec.externalIPs.*'],
      [say`source range`, 'spec.loadBalancerSourceRanges.*'],
    ],
  ],
  [
    'Ingress.networking.k8s.io',
    [
      [say`host`, 'spec.rules.*.host'],
      [say`path`, 'spec.rules.*.http.paths.*.path'],
      [say`class`, 'spec.ingressClassName'],
    ],
  ],
  [
    'Gateway.gateway.networking.k8s.io',
    [
      [say`host`, 'spec.listeners.*.hostname'],
      [say`port`, 'spec.listeners.*.port'],
    ],
  ],
  ['HTTPRoute.gateway.networking.k8s.io', [...HOSTNAME_FIELDS, [say`gateway`, 'spec.parentRefs.*.name']]],
  ['GRPCRoute.gateway.networking.k8s.io', [...HOSTNAME_FIELDS, [say`gateway`, 'spec.parentRefs.*.name']]],
  ['TLSRoute.gateway.networking.k8s.io', HOSTNAME_FIELDS],
  ['Gateway.networking.istio.io', [[say`host`, 'spec.servers.*.hosts.*']]],
  ['VirtualService.networking.istio.io', [[say`host`, 'spec.hosts.*']]],
  ['Route.route.openshift.io', [[say`host`, 'spec.host']]],
  ['HTTPProxy.projectcontour.io', [[say`host`, 'spec.virtualhost.fqdn']]],
  ['IngressRoute.traefik.io', TRAEFIK_ROUTE_FIELDS],
  ['IngressRoute.traefik.containo.us', TRAEFIK_ROUTE_FIELDS],
]);

/** The annotations by which AWS, Azure and Google Cloud are told whether a load balancer faces the internet. */
const SCHEME_ANNOTATION = /load-balancer-(internal|scheme|type)$|^alb\.ingress\.kubernetes\.io\/scheme$/;

/** The ways to reach the release's pods over the network that the apply opens or closes. */
export function exposureChanges(
  view: RenderView,
  objects: readonly ObjectVersions[],
  deleted: readonly KubeObject[],
): ObjectNote[] {
  const notes = (object: KubeObject, changes: readonly RiskyChange[]): RankedNote[] =>
    changes.map(([change, risk]) => ({ note: { ...objectName(view, object), change }, risk }));
  return riskiestFirst([
    ...objects.flatMap(versions =>
      notes(versions.after, [
        ...serviceChanges(view, versions),
        ...endpointChanges(view, versions),
        ...protectionChanges(versions),
        ...hostNetworkChanges(view, versions),
      ]),
    ),
    ...deleted.flatMap(object => notes(object, deletionChanges(object))),
  ]);
}

function serviceType(object: KubeObject | undefined): string | undefined {
  if (!object || qualifiedKind(object) !== 'Service') return undefined;
  return stringOf(valueAt(object.body, ['spec', 'type'])) || 'ClusterIP';
}

function isReachableFromOutside(object: KubeObject): boolean {
  const type = serviceType(object);
  if (type === undefined) return ENDPOINT_FIELDS.has(qualifiedKind(object));
  return type === 'LoadBalancer' || type === 'NodePort' || pathsAt(object.body, 'spec.externalIPs.*').length > 0;
}

function isNetworkPolicy({ kind }: KubeObject): boolean {
  return kind.endsWith('NetworkPolicy');
}

function serviceChanges(view: RenderView, { before, after }: ObjectVersions): RiskyChange[] {
  if (serviceType(before) === serviceType(after)) return [];
  const type = (service: KubeObject): Shown =>
    serviceType(service) === 'ClusterIP' ? say`ClusterIP` : shownScalar(view, service, ['spec', 'type']);
  const risk = isReachableFromOutside(after) ? RISK.opensWide : RISK.closes;
  if (before) return [[say`${type(before)} -> ${type(after)}`, risk]];
  return risk === RISK.closes ? [] : [[say`is a new ${type(after)}`, risk]];
}

function endpointChanges(view: RenderView, { before, after }: ObjectVersions): RiskyChange[] {
  const isExternal = isReachableFromOutside(after);
  if (!before && !isExternal) return [];
  const endpointsOnlyIn = (
    object: KubeObject | undefined,
    other: KubeObject | undefined,
    [noun, pattern]: EndpointField,
  ): Shown[] => {
    const items = itemsNotIn(scalarsAt(object, pattern), scalarsAt(other, pattern));
    if (!object || items.length === 0) return [];
    return [say`${noun} ${listShown(items.map(({ path }) => shownScalar(view, object, path)))}`];
  };
  const fields = ENDPOINT_FIELDS.get(qualifiedKind(after)) ?? [];
  const gained = fields.flatMap(field => endpointsOnlyIn(after, before, field));
  const lost = fields.flatMap(field => endpointsOnlyIn(before, after, field));
  const gains = before ? say`gains ${listShown(gained)}` : say`serves ${listShown(gained)}`;
  const loses = say`loses ${listShown(lost)}`;
  if (gained.length > 0) {
    return [[lost.length > 0 ? say`${gains}, and ${loses}` : gains, isExternal ? RISK.opens : RISK.insideCluster]];
  }
  if (lost.length > 0) return [[loses, RISK.closes]];
  return before || serviceType(after) || !isExternal ? [] : [[say`is new`, RISK.opens]];
}

function itemsNotIn(items: readonly ObjectScalar[], others: readonly ObjectScalar[]): ObjectScalar[] {
  const otherTexts = new Set(others.map(({ text }) => text));
  return uniqueBy(items, ({ text }) => text).filter(({ text }) => !otherTexts.has(text));
}

/** Changed network policies, and lost source ranges, TLS or internal annotations. */
function protectionChanges({ before, after }: ObjectVersions): RiskyChange[] {
  if (!before) return [];
  if (isNetworkPolicy(after)) {
    return sameValue(before.body['spec'], after.body['spec']) ? [] : [[say`changes its rules`, RISK.insideCluster]];
  }
  if (!isReachableFromOutside(after)) return [];
  const loses = (pattern: string): boolean =>
    pathsAt(before.body, pattern).length > 0 && pathsAt(after.body, pattern).length === 0;
  const changes: [boolean, Shown][] = [
    [isInternal(before) && !isInternal(after), say`is no longer marked internal`],
    // The AWS Load Balancer Controller makes an internal load balancer unless it is told otherwise.
    [
      !hasScheme(before, /^internal$|^internet-facing$/) && hasScheme(after, /^internet-facing$/),
      say`is now marked internet-facing`,
    ],
    [loses('spec.loadBalancerSourceRanges.*'), say`accepts every source address`],
    [loses('spec.tls.*'), say`no longer has TLS`],
  ];
  return changes.filter(([applies]) => applies).map(([, change]) => [change, RISK.opensWide]);
}

function isInternal(object: KubeObject): boolean {
  return hasScheme(object, /^(true|internal|0\.0\.0\.0\/0)$/i);
}

function hasScheme({ body }: KubeObject, scheme: RegExp): boolean {
  return Object.entries(objectOf(valueAt(body, ['metadata', 'annotations']))).some(
    ([key, value]) => SCHEME_ANNOTATION.test(key) && scheme.test(stringOf(value) ?? ''),
  );
}

function hostNetworkChanges(view: RenderView, { before, after }: ObjectVersions): RiskyChange[] {
  const containerPaths = (object: KubeObject | undefined): Path[] =>
    object && !isCrd(object) ? containersOf(object).map(({ path }) => path) : [];
  const podSpecPath = (containerPath: Path): Path => containerPath.slice(0, -2);
  const usesHostNetwork = (object: KubeObject | undefined): boolean =>
    containerPaths(object).some(path => valueAt(object?.body, [...podSpecPath(path), 'hostNetwork']) === true);
  const hostPorts = (object: KubeObject | undefined): ObjectScalar[] =>
    containerPaths(object).flatMap(path => scalarsAt(object, 'ports.*.hostPort', path));
  const ports = itemsNotIn(hostPorts(after), hostPorts(before)).map(({ path }) => shownScalar(view, after, path));
  const changes: [boolean, Shown][] = [
    [usesHostNetwork(after) && !usesHostNetwork(before), say`joins the host network`],
    [ports.length > 0, say`opens host port ${listShown(ports)}`],
  ];
  return changes.filter(([applies]) => applies).map(([, change]) => [change, RISK.opens]);
}

function deletionChanges(object: KubeObject): RiskyChange[] {
  if (isNetworkPolicy(object)) return [[say`is deleted`, RISK.opensWide]];
  return isReachableFromOutside(object) ? [[say`is deleted`, RISK.closes]] : [];
}
