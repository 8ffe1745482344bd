import { analyze, formatReport } from '../../../src';
import { releasePlan } from '../../support/releases';

const object = (apiVersion, kind, name, rest = {}) => ({ apiVersion, kind, metadata: { name }, ...rest });
const template = (container = {}, metadata = {}, spec = {}) => ({
  metadata,
  spec: { containers: [{ name: 'app', image: 'example.com/app:1', ...container }], ...spec },
});
const workload = (kind, podTemplate, spec = {}) =>
  object('apps/v1', kind, 'web', { spec: { template: podTemplate, ...spec } });
const deployment = (...parts) => workload('Deployment', template(...parts));
const role = (...rules) => object('rbac.authorization.k8s.io/v1', 'ClusterRole', 'app', { rules });
const rule = (verbs, resources, more = {}) => ({ apiGroups: [''], verbs, resources, ...more });
const binding = (name, ...subjects) =>
  object('rbac.authorization.k8s.io/v1', 'ClusterRoleBinding', 'app', {
    roleRef: { kind: 'ClusterRole', name },
    subjects: subjects.map(subject => ({ kind: 'ServiceAccount', name: subject })),
  });
const service = spec => object('v1', 'Service', 'web', { spec: { ports: [{ port: 80 }], ...spec } });
const ingress = spec => object('networking.k8s.io/v1', 'Ingress', 'web', { spec });

function reportOn(before, after, change = {}) {
  const side = objects => ({ manifest: JSON.stringify({ ...objects }) });
  return analyze(releasePlan({ before: side(before), after: side(after), ...change }));
}

/** The lines of one topic in the text report. */
async function linesOf(topic, ...sides) {
  const text = await formatReport(await reportOn(...sides), { width: 200 });
  const block = new RegExp(`^  ${topic} +(.*(?:\\n {13}.*)*)`, 'm').exec(text)?.[1];
  return block?.split(/\n +/) ?? [];
}

const newImage = template({ image: 'example.com/app:2' });
const cronJob = podTemplate =>
  object('batch/v1', 'CronJob', 'web', { spec: { jobTemplate: { spec: { template: podTemplate } } } });
const prometheus = spec => object('monitoring.coreos.com/v1', 'Prometheus', 'web', { spec });
const rollout = podTemplate => object('argoproj.io/v1alpha1', 'Rollout', 'web', { spec: { template: podTemplate } });
const onDelete = { updateStrategy: { type: 'OnDelete' } };

test.each([
  ['a new image', deployment(), workload('Deployment', newImage), ['Deployment web']],
  [
    'a version label',
    deployment({}, { labels: { version: 'a' } }),
    deployment({}, { labels: { version: 'b' } }),
    ['Deployment web (only a pod label changes)'],
  ],
  [
    'a checksum',
    deployment(),
    deployment({}, { annotations: { 'checksum/config': 'b' } }),
    ['Deployment web (only a checksum or other pod annotation changes)'],
  ],
  ['more replicas', deployment(), workload('Deployment', template(), { replicas: 3 }), []],
  [
    'empty fields',
    deployment(),
    deployment({ env: [], resources: {} }, { annotations: null }, { securityContext: {} }),
    [],
  ],
  [
    'defaults that are spelt out',
    deployment({ ports: [{ containerPort: 80 }], resources: { limits: { cpu: 1 } } }),
    deployment(
      { ports: [{ containerPort: 80, protocol: 'TCP' }], resources: { limits: { cpu: '1000m' } } },
      {},
      { dnsPolicy: 'ClusterFirst' },
    ),
    [],
  ],
  ['a field newer than tfhelm', deployment(), deployment({ futureField: true }), ['Deployment web']],
  ['no pods', deployment(), workload('Deployment', newImage, { replicas: 0 }), []],
  [
    'OnDelete',
    workload('StatefulSet', template(), onDelete),
    workload('StatefulSet', newImage, onDelete),
    ['StatefulSet web (not until its pods are deleted or its rollout is resumed)'],
  ],
  ['a CronJob', cronJob(template()), cronJob(newImage), ['CronJob web (from its next run)']],
  ['a Rollout', rollout(template()), rollout(newImage), ['Rollout web']],
  ["an operator's version", prometheus({ version: 'v1' }), prometheus({ version: 'v2' }), ['Prometheus web (likely)']],
  ["an operator's selector", prometheus({}), prometheus({ ruleSelector: { a: 'b' } }), []],
])('restarts for %s', async (_, before, after, lines) => {
  expect(await linesOf('restarts', [before], [after])).toEqual(lines);
});

test.each([
  ['registry:5000/app:1', 'registry:5000/app:2', 'registry:5000/app 1 -> 2'],
  ['old/app:1', 'new/app:1', 'old/app:1 -> new/app:1'],
  ['app', 'app:2', 'app latest -> 2'],
  [
    `app:1@sha256:${'a'.repeat(64)}`,
    `app:1@sha256:${'b'.repeat(64)}`,
    'app 1@sha256:aaaaaaaaaaaa -> 1@sha256:bbbbbbbbbbbb',
  ],
])('the image %s becomes %s', async (before, after, line) => {
  expect(await linesOf('images', [deployment({ image: before })], [deployment({ image: after })])).toEqual([line]);
});

test('a renamed container keeps its image, and a sidecar brings a new one', async () => {
  const after = deployment({ name: 'main' }, {}, { initContainers: [{ name: 'init', image: 'busybox:1' }] });
  expect(await linesOf('images', [deployment()], [after])).toEqual(['busybox:1 is new']);
});

test.each([
  [
    'the riskiest comes first',
    role(rule(['get'], ['pods'])),
    role(rule(['get', 'list'], ['pods']), rule(['get'], ['secrets'])),
    ['ClusterRole app gains get on secrets', 'ClusterRole app gains list on pods'],
  ],
  [
    "a wildcard in one API group is not the whole cluster's",
    role(),
    role(rule(['*'], ['*'], { apiGroups: ['example.com'] })),
    ['ClusterRole app gains * on *.example.com'],
  ],
  [
    'a wildcard in one API group does not lend its verbs to another',
    role(),
    role(rule(['*'], ['*'], { apiGroups: ['example.com'] }), rule(['get'], ['*'], { apiGroups: ['*'] })),
    ['ClusterRole app gains * on *.example.com', 'ClusterRole app gains get on *'],
  ],
  ['a wildcard covered it', role(rule(['*'], ['*'])), role(rule(['get'], ['secrets'])), []],
  [
    'rules are only split',
    role(rule(['get', 'list'], ['pods'])),
    role(rule(['list'], ['pods']), rule(['get'], ['pods'])),
    [],
  ],
  [
    'a list of names is dropped',
    role(rule(['get'], ['secrets'], { resourceNames: ['a'] })),
    role(rule(['get'], ['secrets'])),
    ['ClusterRole app gains get on secrets'],
  ],
  [
    'a list of names is added',
    role(rule(['get'], ['secrets'])),
    role(rule(['get'], ['secrets'], { resourceNames: ['a'] })),
    [],
  ],
  [
    'a subject is added',
    binding('view', 'a'),
    binding('view', 'a', 'b'),
    ['ClusterRoleBinding app grants ClusterRole view to ServiceAccount b'],
  ],
])('access where %s', async (_, before, after, lines) => {
  expect(await linesOf('access', [before], [after])).toEqual(lines);
});

const balancer = { type: 'LoadBalancer' };
const withScheme = scheme => ({
  ...ingress({}),
  metadata: { name: 'web', annotations: { 'alb.ingress.kubernetes.io/scheme': scheme } },
});
const rules = (...hosts) => hosts.map(host => ({ host }));

test.each([
  [[service()], [service(balancer)], ['Service web: ClusterIP -> LoadBalancer']],
  [[service()], [service({ type: 'ClusterIP' })], []],
  [[], [service()], []],
  [[], [service(balancer)], ['Service web is a new LoadBalancer', 'Service web serves port 80']],
  [[service()], [service({ ports: [{ port: 8080 }] })], ['Service web gains port 8080, and loses port 80']],
  [
    [service({ ...balancer, loadBalancerSourceRanges: ['10.0.0.0/8'] })],
    [service(balancer)],
    ['Service web accepts every source address', 'Service web loses source range 10.0.0.0/8'],
  ],
  [
    [ingress({ rules: rules('a.example.com'), tls: [{}] })],
    [ingress({ rules: rules('a.example.com', 'b.example.com') })],
    ['Ingress web no longer has TLS', 'Ingress web gains host b.example.com'],
  ],
  [
    [deployment()],
    [deployment({ ports: [{ containerPort: 80, hostPort: 80 }] }, {}, { hostNetwork: true })],
    ['Deployment web joins the host network', 'Deployment web opens host port 80'],
  ],
  [[ingress({})], [withScheme('internet-facing')], ['Ingress web is now marked internet-facing']],
  [[withScheme('internal')], [withScheme('internet-facing')], ['Ingress web is no longer marked internal']],
  [[ingress({})], [withScheme('internal')], []],
  [[object('networking.k8s.io/v1', 'NetworkPolicy', 'web')], [], ['NetworkPolicy web is deleted']],
])('exposure %#', async (before, after, lines) => {
  const other = object('v1', 'ConfigMap', 'other');
  expect(await linesOf('exposure', [other, ...before], [other, ...after])).toEqual(lines);
});

test('objects are counted, and the deleted ones named', async () => {
  const [stays, goes, comes] = ['stays', 'goes', 'comes'].map(name => object('v1', 'ConfigMap', name));
  const sides = [
    [stays, goes, service(), deployment()],
    [stays, comes, workload('Deployment', newImage)],
  ];
  expect(await linesOf('objects', ...sides)).toEqual(['1 added, 1 changed, 2 deleted']);
  expect(await linesOf('deletes', ...sides)).toEqual(['Service web and ConfigMap goes']);
});

test('a sensitive value stays hidden in an image, a host and a role', async () => {
  const secret = 'zq81kfj3m2x9w7';
  const objects = [
    deployment({ image: `app:${secret}` }),
    ingress({ rules: rules(secret) }),
    role(rule(['get'], [secret])),
  ];
  const report = await reportOn([deployment(), ingress({}), role()], [], {
    after: { values: [`tag: ${secret}`], manifest: JSON.stringify({ ...objects }) },
    sensitive: { values: true },
  });
  expect(report.releases[0].effects).toMatchObject({ images: [{}], exposure: [{}], access: [{}] });
  expect(JSON.stringify(report)).not.toContain(secret);
});

test('recreate_pods restarts what exists already, whether it changes or not', async () => {
  const labels = { app: 'web' };
  const named = (name, body) => ({ ...body, metadata: { name } });
  const existing = [
    workload('Deployment', template({}, { labels })),
    named('idle', workload('Deployment', template(), { replicas: 0 })),
    service({ selector: labels }),
    named('operated', service({ selector: { app: 'other' } })),
    named('external', service({})),
  ];
  const side = objects => ({ manifest: JSON.stringify({ ...objects }), recreate_pods: true });
  const { releases } = await reportOn([], [], {
    before: side([...existing, workload('StatefulSet', template(), onDelete)]),
    after: side([...existing, workload('StatefulSet', newImage, onDelete), workload('DaemonSet', template())]),
  });
  expect(releases[0].effects.restarts.map(({ kind, name, cause, when }) => [kind, name, cause, when])).toEqual([
    ['Deployment', 'web', 'recreate_pods', 'now'],
    ['StatefulSet', 'web', 'recreate_pods', 'now'],
    ['Service', 'operated', 'recreate_pods', 'now'],
  ]);
});
