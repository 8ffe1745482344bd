import { analyze } from '../../../src/commands/analyze';
import { join } from 'node:path';
import { kubeconfig, serveApi } from '../../support/api-server';
import {
  account,
  findingsWith,
  hook,
  namespace,
  otherResource,
  planWith,
  releaseWith,
  renderingObjects,
  severities,
} from '../../support/apply';
import { folderWith } from '../../support/cli';

const MAKER = 'kubernetes_namespace.fresh';
const maker = block => otherResource(MAKER, 'create', { metadata: [{ name: 'fresh' }] }, block);
const install = (objects, { needs, ...after } = {}) =>
  releaseWith('app', undefined, objects, { needs, after: { namespace: 'fresh', ...after } });
const inOwn = objects => install(objects, { namespace: 'platform' });

async function withCluster(...resources) {
  const KUBE_CONFIG_PATH = join(folderWith({ config: kubeconfig({ one: [await serveApi()] }) }), 'config');
  const report = await analyze(
    JSON.stringify(planWith(...resources)),
    renderingObjects({ cluster: true, env: { KUBE_CONFIG_PATH } }),
  );
  return { ...report, findings: report.findings.filter(({ rule }) => rule === 'namespace-missing') };
}

test.each([
  ['nothing creates it', [install([])], ['error']],
  ['no chart is at hand', [install([], { chart: 'absent' })], ['error']],
  ['create_namespace', [install([account()], { create_namespace: true })], []],
  ['an earlier resource', [maker(), install([], { needs: [MAKER] })], []],
  ['a resource in a race', [maker(), install([])], ['warning']],
  [
    'an earlier release',
    [
      releaseWith('base', undefined, [], { after: { namespace: 'fresh', create_namespace: true } }),
      install([], { needs: ['helm_release.base'] }),
    ],
    [],
  ],
  ["the chart, for the release's own", [install([namespace('fresh')])], ['error']],
  ['a second namespace', [inOwn([account('web', { namespace: 'fresh' })])], ['error']],
  ['a second one from the chart', [inOwn([namespace('fresh'), account('web', { namespace: 'fresh' })])], []],
  [
    'a hook that runs before that',
    [inOwn([namespace('fresh'), account('web', { namespace: 'fresh', ...hook('pre-install') })])],
    ['error'],
  ],
])('with the cluster: %s', async (_, resources, expected) => {
  expect(severities((await withCluster(...resources)).findings)).toEqual(expected);
});

test('an earlier provisioner may create it, so the release is not checked', async () => {
  const script = provisioners => otherResource('terraform_data.script', 'create', {}, { provisioners });
  const release = install([], { needs: ['terraform_data.script'] });
  expect(await withCluster(script([{ type: 'local-exec' }]), release)).toMatchObject({
    findings: [],
    notChecked: expect.arrayContaining([
      expect.objectContaining({ reason: expect.stringContaining('terraform_data.script may create first') }),
    ]),
  });
  expect(severities((await withCluster(script([]), release)).findings)).toEqual(['error']);
});

test.each([
  ['an upgraded release', [], 'data-deleted'],
  ['a new release', undefined, 'namespace-missing'],
])('deleting the namespace of %s first is one error', async (_, old, rule) => {
  const deleted = otherResource('kubernetes_namespace.own', 'delete', { metadata: [{ name: 'platform' }] });
  const plan = planWith(deleted, releaseWith('app', old, [], { needs: ['kubernetes_namespace.own'] }));
  const { findings } = await analyze(JSON.stringify(plan), renderingObjects());
  expect(findings.filter(({ severity }) => severity === 'error')).toMatchObject([{ rule }]);
});

test('a name that no namespace can have needs no cluster', async () => {
  const release = install([], { namespace: 'my_app', create_namespace: true });
  expect(await findingsWith('namespace-missing', release)).toMatchObject([
    { severity: 'error', fix: 'give it such a name' },
  ]);
});

test('without the cluster, only a later creation shows it', async () => {
  expect(await findingsWith('namespace-missing', install([]))).toEqual([]);
  expect(await findingsWith('namespace-missing', maker({ needs: ['helm_release.app'] }), install([]))).toMatchObject([
    { severity: 'error', snippet: `depends_on = [${MAKER}]` },
  ]);
});

test.each([
  ['shell_script.setup', []],
  ['flux_bootstrap_git.this', []],
  ['aws_sns_topic_subscription.alerts', ['error']],
  ['aws_timestreaminfluxdb_db_instance.metrics', ['error']],
])('only a type that acts on clusters may create it: %s', async (address, expected) => {
  const { findings } = await withCluster(otherResource(address, 'create', {}), install([], { needs: [address] }));
  expect(severities(findings)).toEqual(expected);
});
