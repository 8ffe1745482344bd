import { findingsWith, severities, upgradeWithUnknownEnv } from '../../support/apply';
import {
  chartFolder,
  deployment,
  fromField,
  manifestPlan,
  plain,
  podSpec,
  standInHelm,
  upgradePlan,
} from '../../support/charts';
import { findingsOf } from '../../support/rules';

const check = object => findingsOf(manifestPlan([], [object]), 'env-not-string');
const env = [plain('PORT', 8080)];
const object = (apiVersion, kind, fields) => ({ apiVersion, kind, metadata: { name: 'web' }, ...fields });

test.each([
  [8080, 'a number'],
  [0, 'a number'],
  [false, 'a boolean'],
  [['a'], 'a list'],
  [{}, 'a map'],
])('raised for %j', async (value, type) => {
  const message = `helm_release.app renders PORT as ${type} in container main of Deployment web`;
  expect(await check(deployment([plain('PORT', value)]))).toMatchObject([{ severity: 'error', message }]);
});

test.each([
  object('v1', 'Pod', { spec: podSpec(env) }),
  object('v1', 'PodTemplate', { template: { spec: podSpec(env) } }),
  object('apps/v1', 'StatefulSet', { spec: { template: { spec: { initContainers: podSpec(env).containers } } } }),
  object('batch/v1', 'CronJob', { spec: { jobTemplate: { spec: { template: { spec: podSpec(env) } } } } }),
  object('argoproj.io/v1alpha1', 'Rollout', { spec: { template: { spec: podSpec(env) } } }),
  object('v1', 'List', { items: [deployment(env)] }),
])('raised in a $kind', async workload => {
  expect(await check(workload)).toMatchObject([{ severity: 'error' }]);
});

test.each([
  ['strings, null and valueFrom', deployment([plain('A', '8080'), plain('B', null), { name: 'C' }, fromField('D')])],
  ['an env that is empty', deployment(null)],
  ['an env outside any container', object('example.com/v1', 'Widget', { spec: { env } })],
  [
    'an example in a definition',
    object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', { spec: { default: podSpec(env) } }),
  ],
])('silent for %s', async (_, workload) => {
  expect(await check(workload)).toEqual([]);
});

test.each([
  [{ A: 'b' }, 'renders env as a map'],
  [['A=b'], 'renders env[0] as a string'],
  [[plain(true, 'b')], 'renders the name of env[0] as a boolean'],
])('raised for the shape %j, but not for an unknown operator', async (env, text) => {
  const findingsFor = kind => findingsOf(manifestPlan([], [{ ...deployment(env), ...kind }]), 'env-not-string');
  expect(await findingsFor({})).toMatchObject([{ severity: 'error', message: expect.stringContaining(text) }]);
  expect(await findingsFor({ apiVersion: 'example.com/v1', kind: 'Widget' })).toEqual([]);
});

test.each([
  ['is not at hand', undefined, [{ severity: 'warning' }]],
  ['wants a string', { type: 'string' }, [{ severity: 'error' }]],
  ['takes a number', { 'x-kubernetes-int-or-string': true }, []],
])('a custom resource whose CRD %s', async (_, value, findings) => {
  const map = properties => ({ type: 'object', properties });
  const list = properties => ({ type: 'array', items: map(properties) });
  const openAPIV3Schema = map({ spec: map({ containers: list({ env: list({ name: { type: 'string' }, value }) }) }) });
  const crd = object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', {
    metadata: { name: 'widgets.example.com' },
    spec: {
      group: 'example.com',
      scope: 'Namespaced',
      names: { kind: 'Widget', plural: 'widgets' },
      versions: [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema } }],
    },
  });
  const objects = [...(value ? [crd] : []), object('example.com/v1', 'Widget', { spec: podSpec(env) })];
  expect(await findingsOf(manifestPlan([], objects), 'env-not-string')).toMatchObject(findings);
});

test.each([
  [false, 1],
  [true, 0],
])('a hook, with disable_webhooks = %s', async (disabled, count) => {
  const hook = {
    ...deployment([plain('A', 1)]),
    metadata: { name: 'migrate', annotations: { 'helm.sh/hook': 'pre-upgrade' } },
  };
  const PATH = standInHelm(`console.log(${JSON.stringify(JSON.stringify(hook))});`);
  const plan = upgradePlan({ after: { disable_webhooks: disabled } });
  expect(
    await findingsOf(plan, 'env-not-string', { charts: { directories: [chartFolder({}, {})], env: { PATH } } }),
  ).toHaveLength(count);
});

test.each([
  ['another value', '[0].value', 'error'],
  ['that very value', '[1].value', 'warning'],
])('a number while %s is unknown', async (_, field, severity) => {
  const entries = [plain('HOST', 'db'), plain('PORT', 8080)];
  const release = upgradeWithUnknownEnv(field, entries, entries);
  expect(severities(await findingsWith('env-not-string', release))).toEqual([severity]);
});
