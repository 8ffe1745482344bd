import {
  account,
  definition,
  findingsWith,
  hook,
  KEEP,
  namespace,
  object,
  otherResource,
  planWith,
  releaseWith,
  renderingObjects,
  service,
  severities,
  widget,
} from '../../support/apply';
import { findingsOf } from '../../support/rules';

const found = (...resources) => findingsWith('object-conflict', ...resources);
const install = (label, objects, change) => releaseWith(label, undefined, objects, change);
const [afterApp, afterEdge] = [{ needs: ['helm_release.app'] }, { needs: ['helm_release.edge'] }];
const TWIN = 'kubernetes_service_account_v1.web';
const typed = (action, block, metadata) =>
  otherResource(TWIN, action, { metadata: [{ name: 'web', namespace: 'platform', ...metadata }] }, block);
const owned = {
  labels: { 'app.kubernetes.io/managed-by': 'Helm' },
  annotations: { 'meta.helm.sh/release-name': 'app', 'meta.helm.sh/release-namespace': 'platform' },
};
const takes = { after: { take_ownership: true } };
const elsewhere = { after: { namespace: 'other' } };
const role = object('rbac.authorization.k8s.io/v1', 'ClusterRole', 'reader');
const applied = otherResource(
  'kubectl_manifest.web',
  'create',
  { yaml_body: JSON.stringify(account('web', { namespace: 'platform' })) },
  afterApp,
);
const renamed = (objects, more) =>
  releaseWith('app', objects, objects, { actions: ['delete', 'create'], after: { name: 'other' }, ...more });
const undeleted = account('web', hook('pre-install,pre-upgrade', 'hook-failed'));

/** Service `a` stops naming its node port, and then the new Service `b` asks for that port. */
const handsOverPort = (spec, oldSpec = service('a', 30080).spec) => [
  releaseWith(
    'app',
    [object('v1', 'Service', 'a', { spec: oldSpec })],
    [object('v1', 'Service', 'a', { spec: { type: 'NodePort', ports: [{ port: 80 }], ...spec } }), service('b', 30080)],
  ),
];
const localBalancer = { type: 'LoadBalancer', externalTrafficPolicy: 'Local', ports: [{ port: 80 }] };

const withIp = (name, clusterIP = '10.96.0.10') =>
  object('v1', 'Service', name, { spec: { clusterIP, ports: [{ port: 53 }] } });

test.each([
  ['two releases', [install('app', [account()]), install('edge', [account()])], ['error']],
  ['two namespaces', [install('app', [account()]), install('edge', [account()], elsewhere)], []],
  ['two namespaces and a ClusterRole', [install('app', [role]), install('edge', [role], elsewhere)], ['error']],
  [
    'two namespaces and a custom kind without one',
    [
      install('base', [definition({ scope: 'Cluster' })]),
      install('app', [widget()]),
      install('edge', [widget()], elsewhere),
    ],
    ['error'],
  ],
  [
    'a release that the plan leaves alone',
    [releaseWith('app', [role], [role], { actions: ['no-op'] }), install('edge', [role], elsewhere)],
    ['error'],
  ],
  [
    'a later release that takes ownership',
    [install('app', [account()]), install('edge', [account()], { ...afterApp, ...takes })],
    [],
  ],
  ['the giver first', [releaseWith('app', [account()], []), releaseWith('edge', [], [account()], afterApp)], []],
  ['the giver last', [releaseWith('app', [account()], [], afterEdge), releaseWith('edge', [], [account()])], ['error']],
  [
    'giver and receiver in a race',
    [releaseWith('app', [account()], []), releaseWith('edge', [], [account()])],
    ['warning'],
  ],
  [
    'a giver that keeps it',
    [releaseWith('app', [account('web', KEEP)], []), releaseWith('edge', [], [account()], afterApp)],
    ['error'],
  ],
  [
    'a giver that deletes what was taken over',
    [releaseWith('app', [account()], [], afterEdge), releaseWith('edge', [], [account()], takes)],
    ['warning'],
  ],
  [
    'a giver that is uninstalled',
    [releaseWith('app', [account()], undefined, afterEdge), releaseWith('edge', [], [account()])],
    [],
  ],
  ['an earlier kubernetes resource', [typed('create'), install('app', [account()], { needs: [TWIN] })], ['error']],
  [
    "one with Helm's label and annotations",
    [typed('create', {}, owned), install('app', [account()], { needs: [TWIN] })],
    [],
  ],
  ['a later kubernetes resource', [typed('create', afterApp), install('app', [account()])], ['error']],
  ['one that exists', [typed('no-op'), releaseWith('app', [], [account()])], ['error']],
  ['one that is destroyed first', [typed('delete'), releaseWith('app', [], [account()], { needs: [TWIN] })], []],
  ['one that takes over from the chart', [typed('create', afterApp), releaseWith('app', [account()], [])], []],
  [
    'one that comes too early for that',
    [typed('create'), releaseWith('app', [account()], [], { needs: [TWIN] })],
    ['error'],
  ],
  ['a later kubectl_manifest', [applied, install('app', [account()])], []],
  ['twice in an install', [install('app', [account(), account()], takes)], ['error']],
  ['twice in an upgrade that had it', [releaseWith('app', [account()], [account(), account()])], []],
  ['as a hook too', [install('app', [account('web', hook('pre-install')), account()])], ['error']],
  [
    'as a hook that removes itself',
    [install('app', [account('web', hook('pre-install', 'hook-succeeded')), account()])],
    [],
  ],
  ['left by an old hook', [releaseWith('app', [account('web', hook('pre-install'))], [account()])], ['error']],
  ['a hook that is not deleted first', [releaseWith('app', [undeleted], [undeleted])], ['error']],
  [
    'a hook that runs twice',
    [install('app', [account('web', hook('pre-install,post-install', 'hook-failed'))])],
    ['error'],
  ],
  ['the same, deleted in between', [install('app', [account('web', hook('pre-install,post-install'))])], []],
  [
    'the namespace of create_namespace',
    [install('app', [namespace('platform')], { after: { create_namespace: true } })],
    ['error'],
  ],
  ["the release's namespace, which has to exist", [install('app', [namespace('platform')])], ['error']],
  ['a rename', [renamed([account()])], []],
  ['a rename with keep', [renamed([account('web', KEEP)])], ['error']],
  ['a rename with create_before_destroy', [renamed([account()], { actions: ['create', 'delete'] })], ['error']],
  ['a reinstall with keep', [renamed([account('web', KEEP)], { after: {} })], []],
  ['a renamed Service', [releaseWith('app', [service('old', 30080)], [service('new', 30080)])], ['error']],
  [
    'a port that an earlier Service gives up',
    [releaseWith('app', [service('a', 30080)], [service('a', 30081), service('b', 30080)])],
    [],
  ],
  ['a node port that an update leaves out, and keeps', handsOverPort({}), ['error']],
  ['a node port that a new LoadBalancer type keeps', handsOverPort({ type: 'LoadBalancer' }), ['error']],
  ['a node port that a renamed port gives up', handsOverPort({ ports: [{ name: 'web', port: 80 }] }), []],
  ['a node port that a ClusterIP gives up', handsOverPort({ type: 'ClusterIP' }), []],
  [
    'a node port that a LoadBalancer without any gives up',
    handsOverPort({ type: 'LoadBalancer', allocateLoadBalancerNodePorts: false }),
    [],
  ],
  [
    'a health check port that an update keeps',
    handsOverPort(localBalancer, { ...localBalancer, healthCheckNodePort: 30080 }),
    ['error'],
  ],
  ['a renamed Service with a fixed IP', [releaseWith('app', [withIp('old')], [withIp('new')])], ['error']],
  [
    'an IP that an update leaves out, and keeps',
    [releaseWith('app', [withIp('a')], [withIp('a', null), withIp('b')])],
    ['error'],
  ],
  [
    'an IP that an earlier Service gives up',
    [
      releaseWith(
        'app',
        [withIp('a')],
        [object('v1', 'Service', 'a', { spec: { type: 'ExternalName' } }), withIp('b')],
      ),
    ],
    [],
  ],
  ['one IP in two releases', [install('app', [withIp('a')]), install('edge', [withIp('b')])], ['error']],
  ['two headless Services', [install('app', [withIp('a', 'None'), withIp('b', 'None')])], []],
  ['one port twice', [install('app', [service('a', 30080), service('b', 30080)])], ['error']],
  [
    'one port in two releases',
    [install('app', [service('a', 30080)]), install('edge', [service('b', 30080)])],
    ['error'],
  ],
  [
    'a port in a reinstall',
    [releaseWith('app', [service('a', 30080)], [service('b', 30080)], { actions: ['delete', 'create'] })],
    [],
  ],
])('%s', async (_, resources, expected) => {
  expect(severities(await found(...resources))).toEqual(expected);
});

test.each([
  ['absent', {}, ['error']],
  ['unknown', { override_namespace: true }, []],
])('a kubectl_manifest whose override_namespace is %s', async (_, unknown, expected) => {
  const twin = otherResource('kubectl_manifest.web', 'create', { yaml_body: JSON.stringify(account()) });
  twin.change.change.after_unknown = unknown;
  const release = install('app', [account()], { after: { namespace: 'default' }, needs: ['kubectl_manifest.web'] });
  expect(severities(await found(twin, release))).toEqual(expected);
});

test('objects with one cause share a finding', async () => {
  const objects = [account('a'), account('b'), account('c')];
  expect(await found(install('app', objects), install('edge', objects, afterApp))).toMatchObject([
    {
      address: 'helm_release.edge',
      message: 'helm_release.edge has ServiceAccount a, which is also created by helm_release.app',
      details: expect.arrayContaining(['the same goes for ServiceAccount b and ServiceAccount c']),
    },
  ]);
});

test('releases in two clusters do not meet', async () => {
  const resources = [install('app', [account()]), install('edge', [account()])];
  const plan = planWith(...resources);
  const provider = config_context => ({
    name: 'helm',
    expressions: { kubernetes: { constant_value: { config_context } } },
  });
  plan.configuration.provider_config = { 'helm.app': provider('east'), 'helm.edge': provider('west') };
  for (const { block } of resources) block.provider_config_key = `helm.${block.name}`;
  expect(await findingsOf(plan, 'object-conflict', renderingObjects())).toEqual([]);
});

test.each([
  ['https://east.example.com', 1],
  ['https://east.example.com:443/', 1],
  ['https://west.example.com', 0],
  ['https://east.example.com/clusters/b', 0],
])('a release at east.example.com and one at %s have %i conflicts', async (otherHost, count) => {
  const resources = [install('app', [account()]), install('edge', [account()])];
  const plan = planWith(...resources);
  const provider = host => ({ name: 'helm', expressions: { kubernetes: { constant_value: { host } } } });
  plan.configuration.provider_config = { 'helm.app': provider('east.example.com'), 'helm.edge': provider(otherHost) };
  for (const { block } of resources) block.provider_config_key = `helm.${block.name}`;
  expect(await findingsOf(plan, 'object-conflict', renderingObjects())).toHaveLength(count);
});

test.each([
  ['is installed', releaseWith('app', [], []), ['error']],
  ['is still to come', install('app', [], { needs: ['kubernetes_namespace.own'] }), []],
])('a resource creates the namespace of a release that %s', async (_, release, expected) => {
  const creation = otherResource('kubernetes_namespace.own', 'create', { metadata: [{ name: 'platform' }] });
  expect(severities(await found(creation, release))).toEqual(expected);
});
