// Deletions that a policy denies, and the webhooks and policies that a dry run does not meet.
import { join } from 'node:path';
import { analyze } from '../../../src/commands/analyze';
import { kubeconfig, record, serveApi } from '../../support/api-server';
import {
  account,
  hook,
  namespace,
  object,
  planWith,
  releaseWith,
  renderingObjects,
  severities,
  widget,
} from '../../support/apply';
import { deployment } from '../../support/charts';
import { folderWith } from '../../support/cli';

const GROUP = 'admissionregistration.k8s.io/v1';
const settings = (metadata, name = 'settings') => object('v1', 'ConfigMap', name, {}, metadata);

/** Makes the stand-in server list an API version. `objects` must have its resources. */
const serving =
  groupVersion =>
  ({ url }, reply) =>
    url === '/apis' && reply(200, { groups: [{ versions: [{ groupVersion }] }] });

async function check(resources, options) {
  const server = await serveApi(options);
  const env = { KUBE_CONFIG_PATH: join(folderWith({ config: kubeconfig({ one: [server] }) }), 'config') };
  const report = await analyze(JSON.stringify(planWith(...resources)), renderingObjects({ cluster: true, env }));
  return {
    findings: report.findings.filter(({ rule }) => rule === 'invalid-object'),
    notChecked: report.notChecked.map(({ reason }) => reason).join('\n'),
    deleted: server.requests.flatMap(({ method, url }) => (method === 'DELETE' ? url : [])),
  };
}

describe('a deletion', () => {
  const DENIED = `configmaps "settings" is forbidden: ValidatingAdmissionPolicy 'keep' with binding 'keep' denied request: canary`;
  const change = (old, fresh, message = DENIED) =>
    check([releaseWith('app', old, fresh)], {
      objects: {
        ...record({ objects: old }),
        ...Object.fromEntries(old.map(one => [`/api/v1/namespaces/platform/configmaps/${one.metadata.name}`, one])),
      },
      intercept: ({ method, url }, reply) =>
        method === 'DELETE' && url.includes('/configmaps/') && reply(403, { kind: 'Status', message }),
    });

  test('that one policy denies for two objects is one error', async () => {
    const { findings } = await change([settings(), settings({}, 'more')], undefined);
    expect(findings).toMatchObject([
      { severity: 'error', message: expect.stringContaining('cannot delete ConfigMap') },
    ]);
    expect(JSON.stringify(findings)).not.toContain('canary');
  });

  test('is not tried for an upgrade, which passes over a refusal', async () => {
    expect(await change([settings()], [account()])).toMatchObject({ findings: [], deleted: [] });
  });

  test('is not tried for a kind without a CRD, whose server may not honour a dry run', async () => {
    const old = [widget()];
    const { deleted, notChecked } = await check([releaseWith('app', old, undefined)], {
      objects: {
        ...record({ objects: old }),
        '/apis/example.test/v1': { resources: [{ name: 'widgets', kind: 'Widget', namespaced: true }] },
        '/apis/example.test/v1/namespaces/platform/widgets/precious': old[0],
      },
      intercept: serving('example.test/v1'),
    });
    expect(deleted).toEqual([expect.stringContaining('/secrets/sh.helm.release.v1.app.v1')]);
    expect(notChecked).toContain('no dry run was made of deleting Widget precious');
  });

  test('that the account may not make is listed as not checked', async () => {
    const { findings, notChecked } = await change([settings()], undefined, 'User "me" cannot delete resource');
    expect(findings).toEqual([]);
    expect(notChecked).toContain('may not make a dry run of ConfigMap settings');
  });
});

describe('a webhook or a policy that the apply adds', () => {
  const rule = { apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE'], resources: ['configmaps'] };
  const webhook = (fields, metadata) => {
    const clientConfig = { service: { name: 'operator', namespace: 'platform' } };
    const webhooks = [{ name: 'check.example.test', clientConfig, rules: [rule], ...fields }];
    return object(GROUP, 'ValidatingWebhookConfiguration', 'check', { webhooks }, metadata);
  };
  const policy = (actions, matchResources) => [
    object(GROUP, 'ValidatingAdmissionPolicy', 'strict', { spec: { matchConstraints: { resourceRules: [rule] } } }),
    object(GROUP, 'ValidatingAdmissionPolicyBinding', 'bound', {
      spec: { policyName: 'strict', validationActions: actions, matchResources },
    }),
  ];
  const service = object('v1', 'Service', 'operator', { spec: { ports: [{ port: 443 }] } });
  const last = settings(hook('post-install'));
  const install = (...objects) => [releaseWith('app', undefined, objects)];
  const otherTeam = { matchLabels: { team: 'other' } };

  test.each([
    ['has no Service', install(webhook(), last), 'error'],
    ['gets its Service too late', install(webhook({}, hook('pre-install')), settings(), service), 'error'],
    ['has a Service', install(webhook(), service, last), 'not checked'],
    ['may get its Service from a pod', install(webhook(), deployment([]), last), 'not checked'],
    ['has conditions', install(webhook({ matchConditions: [{ name: 'a', expression: 'true' }] }), last), 'not checked'],
    ['comes after the object', install(webhook(), settings()), 'passes'],
    ['is for another kind', install(webhook({ rules: [{ ...rule, resources: ['pods'] }] }), last), 'passes'],
    [
      'is for a version that is not served',
      install(webhook({ rules: [{ ...rule, apiVersions: ['v2'] }] }), last),
      'passes',
    ],
    ['is for exactly this version', install(webhook({ matchPolicy: 'Exact' }), last), 'error'],
    ['is for updates', install(webhook({ rules: [{ ...rule, operations: ['UPDATE'] }] }), last), 'passes'],
    ['is for other namespaces', install(webhook({ namespaceSelector: otherTeam }), last), 'passes'],
    ['is for other labels', install(webhook({ objectSelector: otherTeam }), last), 'passes'],
    ['may fail', install(webhook({ failurePolicy: 'Ignore' }), last), 'passes'],
    [
      'races with another release',
      [releaseWith('operator', undefined, [webhook()]), ...install(settings())],
      'not checked',
    ],
    ['is a policy that denies', install(...policy(['Deny']), last), 'not checked'],
    ['is a policy that warns', install(...policy(['Warn']), last), 'passes'],
    ['is a policy bound elsewhere', install(...policy(['Deny'], { namespaceSelector: otherTeam }), last), 'passes'],
  ])('%s', async (_, resources, expected) => {
    const { findings, notChecked } = await check(resources);
    const aboutSettings = findings.filter(finding => finding.object === 'ConfigMap/settings');
    expect(severities(aboutSettings)).toEqual(expected === 'error' ? ['error'] : []);
    expect(notChecked.includes('may judge ConfigMap settings')).toBe(expected === 'not checked');
  });

  const forAnyKind = { ...rule, apiGroups: ['*'], resources: ['*'] };
  const first = fields => webhook({ rules: [forAnyKind], ...fields }, hook('pre-install'));
  const refusedByWebhook = ({ findings }) =>
    findings.filter(one => JSON.stringify(one).includes('whose Service does not exist')).map(one => one.object);

  test('is not called for another webhook configuration', async () => {
    const kind = 'MutatingWebhookConfiguration';
    const result = await check(install(first(), object(GROUP, kind, 'other'), last), {
      objects: { [`/apis/${GROUP}`]: { resources: [{ name: 'mutatingwebhookconfigurations', kind }] } },
      intercept: serving(GROUP),
    });
    expect(refusedByWebhook(result)).toEqual(['ConfigMap/settings']);
  });

  test.each([
    ['ops', []],
    ['apps', ['Namespace/apps']],
  ])('sees the name label of the new Namespace %s', async (name, expected) => {
    const matchExpressions = [{ key: 'kubernetes.io/metadata.name', operator: 'NotIn', values: ['ops'] }];
    const result = await check(install(first({ namespaceSelector: { matchExpressions } }), namespace(name)));
    expect(refusedByWebhook(result)).toEqual(expected);
  });

  test.each([
    ['Equivalent', ['Widget/precious']],
    ['Exact', []],
  ])('is for another served version, with matchPolicy %s', async (matchPolicy, expected) => {
    const groupVersions = ['example.test/v1', 'example.test/v2'];
    const resources = [{ name: 'widgets', kind: 'Widget', namespaced: true }];
    const result = await check(install(first({ matchPolicy }), widget('example.test', 'v2')), {
      objects: Object.fromEntries(groupVersions.map(groupVersion => [`/apis/${groupVersion}`, { resources }])),
      intercept: ({ url }, reply) =>
        url === '/apis' &&
        reply(200, { groups: [{ versions: groupVersions.map(groupVersion => ({ groupVersion })) }] }),
    });
    expect(refusedByWebhook(result)).toEqual(expected);
  });

  test('is not new if only its certificate changes', async () => {
    const signed = caBundle => webhook({ clientConfig: { url: 'https://check.example.test', caBundle } });
    const [old, fresh] = [[signed('YQ==')], [signed('Yg=='), settings(hook('post-upgrade'))]];
    const resources = [{ name: 'validatingwebhookconfigurations', kind: 'ValidatingWebhookConfiguration' }];
    const { notChecked } = await check([releaseWith('app', old, fresh)], {
      objects: {
        ...record({ objects: old }),
        [`/apis/${GROUP}`]: { resources },
        [`/apis/${GROUP}/validatingwebhookconfigurations/check`]: old[0],
      },
      intercept: serving(GROUP),
    });
    expect(notChecked).toBe('');
  });
});

test.each([
  ['pods', ['pre-install', 'pre-install'], []],
  ['pods', ['pre-install', undefined], []],
  ['pods', [undefined, 'post-install'], ['Pod/p1']],
  ['count/pods', ['pre-install', 'pre-install'], ['Pod/p1']],
])('a quota of one on %s, and two Pods with the hooks %j', async (name, events, expected) => {
  const spec = { restartPolicy: 'Never', containers: [{ name: 'run', image: 'example.test/run' }] };
  const pods = events.map((event, index) => object('v1', 'Pod', `p${index}`, { spec }, event && hook(event)));
  const quota = { metadata: { name: 'small' }, status: { hard: { [name]: '1' }, used: { [name]: '0' } } };
  const resources = ['Pod', 'Secret', 'Namespace'].map(kind => ({
    kind,
    name: `${kind.toLowerCase()}s`,
    namespaced: kind !== 'Namespace',
  }));
  const { findings } = await check([releaseWith('app', undefined, pods)], {
    objects: { '/api/v1/namespaces/platform/resourcequotas': { items: [quota] } },
    intercept: ({ url }, reply) => url === '/api/v1' && reply(200, { resources }),
  });
  expect(findings.map(finding => finding.object)).toEqual(expected);
});

test('a fixed cluster IP is listed as not checked if the Services cannot be listed', async () => {
  const service = object('v1', 'Service', 'dns', { spec: { clusterIP: '10.96.0.10', ports: [{ port: 53 }] } });
  const { notChecked } = await check([releaseWith('app', undefined, [service])], {
    intercept: ({ url }, reply) => url === '/api/v1/services' && reply(403, {}),
  });
  expect(notChecked).toContain('another may have the cluster IP of Service dns');
});
