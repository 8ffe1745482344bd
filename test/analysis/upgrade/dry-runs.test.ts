// What the API server refuses now is not held against an object if the plan changes that first.
import { join } from 'node:path';
import { analyze } from '../../../src/commands/analyze';
import { kubeconfig, serveApi } from '../../support/api-server';
import { account, hook, object, otherResource, planWith, releaseWith, renderingObjects } from '../../support/apply';
import { folderWith } from '../../support/cli';

const settings = metadata => object('v1', 'ConfigMap', 'settings', {}, metadata);
const binding = object('admissionregistration.k8s.io/v1', 'ValidatingAdmissionPolicyBinding', 'strict');
const DENIED = `ValidatingAdmissionPolicy 'strict' with binding 'strict' denied request: no`;
const NO_ACCOUNT = 'error looking up service account platform/web: serviceaccount "web" not found';
const firstAndTemporary = hook('pre-install', 'hook-succeeded');
firstAndTemporary.annotations['helm.sh/hook-weight'] = '-1';
const install = (objects, ...needs) => releaseWith('app', undefined, objects, { needs });
const removal = (...needs) => otherResource('kubernetes_manifest.policy', 'delete', { manifest: binding }, { needs });
const addition = otherResource('kubernetes_manifest.policy', 'create', { manifest: binding });
const script = otherResource('terraform_data.script', 'create', {}, { provisioners: [{ type: 'local-exec' }] });

test.each([
  ['nothing comes first', DENIED, [install([settings()])], true],
  ['a policy is deleted first', DENIED, [removal(), install([settings()], 'kubernetes_manifest.policy')], false],
  ['a policy is added first', DENIED, [addition, install([settings()], 'kubernetes_manifest.policy')], true],
  [
    'create_namespace finds the namespace',
    DENIED,
    [releaseWith('app', undefined, [settings()], { after: { create_namespace: true } })],
    true,
  ],
  [
    'a typed resource updates a LimitRange first',
    'maximum storage usage per PersistentVolumeClaim is 5Gi',
    [
      otherResource('kubernetes_limit_range.sizes', 'update', { metadata: [{ name: 'sizes', namespace: 'platform' }] }),
      install([settings()], 'kubernetes_limit_range.sizes'),
    ],
    false,
  ],
  ['a provisioner runs first', DENIED, [script, install([settings()], 'terraform_data.script')], false],
  ['what it needs is missing', NO_ACCOUNT, [install([account('other'), settings()])], true],
  ['what it needs is sent first', NO_ACCOUNT, [install([account(), settings()])], false],
  [
    'what it needs is a hook that goes again',
    NO_ACCOUNT,
    [install([settings(hook('pre-install')), account('web', firstAndTemporary)])],
    false,
  ],
  [
    'what it needs is a hook with a later name',
    NO_ACCOUNT,
    [install([account('web', hook('pre-install')), settings(hook('pre-install'))])],
    true,
  ],
  ['what it needs comes afterwards', NO_ACCOUNT, [install([account(), settings(hook('pre-install'))])], true],
])('%s', async (_, reason, resources, isBlamed) => {
  const refusal = { kind: 'Status', message: `configmaps "settings" is forbidden: ${reason}` };
  const server = await serveApi({
    intercept: ({ method, url }, reply) => method === 'POST' && url.includes('/configmaps') && reply(403, refusal),
  });
  const env = { KUBE_CONFIG_PATH: join(folderWith({ config: kubeconfig({ one: [server] }) }), 'config') };
  const { findings, notChecked } = await analyze(
    JSON.stringify(planWith(...resources)),
    renderingObjects({ cluster: true, env }),
  );
  expect(findings.some(({ rule, severity }) => rule === 'invalid-object' && severity === 'error')).toBe(isBlamed);
  expect(notChecked.some(entry => entry.reason.includes('cannot judge ConfigMap settings'))).toBe(!isBlamed);
});

test('an object in a namespace that is still to come is listed with that cause', async () => {
  const env = { KUBE_CONFIG_PATH: join(folderWith({ config: kubeconfig({ one: [await serveApi({})] }) }), 'config') };
  const release = releaseWith('app', undefined, [settings()], { after: { namespace: 'new', create_namespace: true } });
  const { notChecked } = await analyze(JSON.stringify(planWith(release)), renderingObjects({ cluster: true, env }));
  expect(notChecked).toContainEqual(
    expect.objectContaining({
      reason: expect.stringContaining('ConfigMap settings in a namespace that does not exist yet'),
      remedy: 'create the namespace first, and check again',
    }),
  );
});
