import { UNKNOWN_TEXT } from '../../../src/chart/revisions/render-inputs';
import {
  chartFolder,
  deployment,
  fromField,
  manifestPlan,
  plain,
  secret,
  standInHelm,
  upgradePlan,
} from '../../support/charts';
import { findingsOf } from '../../support/rules';

const check = (old, fresh, release = {}, rule = 'invalid-object') =>
  findingsOf(manifestPlan(old, fresh, release), rule);
const limited = memory => deployment([], { resources: { limits: { memory } } });
const labelled = labels => ({ ...deployment([]), metadata: { name: 'web', labels } });
const crd = spec => ({
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: 'widgets.example.com' },
  spec: {
    group: 'example.com',
    scope: 'Namespaced',
    names: { kind: 'Widget', plural: 'widgets' },
    versions: [
      {
        name: 'v1',
        served: true,
        storage: true,
        schema: { openAPIV3Schema: { type: 'object', properties: { spec } } },
      },
    ],
  },
});
const widget = spec => ({ apiVersion: 'example.com/v1', kind: 'Widget', metadata: { name: 'a' }, spec });

test('a bad quantity is an error that names the field and not the value', async () => {
  const findings = await check([limited('1Gi')], [limited('256MB')]);
  expect(findings).toMatchObject([
    {
      severity: 'error',
      confidence: 'certain',
      object: 'Deployment/web',
      message:
        'helm_release.app cannot apply Deployment web: spec.template.spec.containers[0].resources.limits.memory must be a quantity, such as 500m, 256Mi or 2G',
    },
  ]);
  expect(JSON.stringify(findings)).not.toContain('256MB');
});

test.each([
  [8080, 'quote it'],
  [{ 'io/port': '8080' }, 'not a map or a list'],
])('the label %j, where a string is wanted', async (value, advice) => {
  expect(await check([], [labelled({ prometheus: value })])).toMatchObject([{ fix: expect.stringContaining(advice) }]);
});

test('the faults of one object are one finding', async () => {
  const labels = Object.fromEntries([...'abcdefg'].map(key => [key, 'two words']));
  const findings = await check([], [labelled(labels)]);
  expect(findings).toHaveLength(1);
  expect(findings[0].details).toContain('and 2 more');
});

test('a custom resource is checked against a CRD of the same release', async () => {
  const definition = crd({ type: 'object', properties: { size: { type: 'integer' } } });
  expect(await check([], [definition, widget({ size: 'big', unknown: 1 })])).toMatchObject([
    { severity: 'error', message: expect.stringContaining('Widget a: spec.size must be a whole number') },
  ]);
});

test.each([
  ['an env value that is a number', [plain('A', 'a')], [plain('A', 1)], 'env-not-string'],
  ['entries of one name that merge', [plain('A', 'a')], [plain('A', 'a'), fromField('A')], 'env-duplicate'],
])('%s is left to its own rule', async (_, old, fresh, rule) => {
  const sides = [[deployment(old)], [deployment(fresh)], {}];
  expect(await check(...sides)).toEqual([]);
  expect(await check(...sides, rule)).toMatchObject([{ severity: 'error' }]);
});

test.each([
  ['a masked label', labelled({ a: '(sensitive value 1f2e)' })],
  [
    "a Secret's masked data",
    secret({ type: 'kubernetes.io/dockerconfigjson', data: { '.dockerconfigjson': 'KHNlbik=' } }),
  ],
  ['an unknown field', deployment([], { colour: 'red' })],
])('silent for %s', async (_, object) => {
  expect(await check([], [object])).toEqual([]);
});

test.each([
  ['deployed', 0],
  ['failed', 1],
])('a fault that the old manifest of a %s release has too', async (status, count) => {
  const sides = [[labelled({ a: 'b c' })], [labelled({ a: 'b c', d: 'e' })]];
  expect(await check(...sides, { before: { status } })).toHaveLength(count);
});

test.each([
  [{}, 'error'],
  [{ postrender: { binary_path: './mend' } }, 'warning'],
])('a render with %j gives an %s', async (after, severity) => {
  const PATH = standInHelm(`console.log(${JSON.stringify(JSON.stringify(limited('256MB')))});`);
  const options = { charts: { directories: [chartFolder({}, {})], env: { PATH } } };
  expect(await findingsOf(upgradePlan({ after }), 'invalid-object', options)).toMatchObject([{ severity }]);
});

test('a document that loses its apiVersion to a comment is the only finding', async () => {
  const text =
    '# Source: app/templates/settings.yaml\n# SettingsapiVersion: v1\nkind: ConfigMap\nmetadata: { name: a }';
  const PATH = standInHelm(`console.log(${JSON.stringify(text)});`);
  const options = { charts: { directories: [chartFolder({}, {})], env: { PATH } } };
  const plan = upgradePlan({ actions: ['create'] });
  expect(await findingsOf(plan, 'invalid-object', options)).toMatchObject([
    { severity: 'error', message: 'helm_release.app cannot apply ConfigMap a: apiVersion is required' },
  ]);
  expect(await findingsOf(plan, 'api-missing', options)).toEqual([]);
});

test.each([
  [30080, []],
  [8080, [{ severity: 'warning' }]],
  [70000, [{ severity: 'error' }]],
])('the node port %d', async (nodePort, findings) => {
  const spec = { type: 'NodePort', ports: [{ port: 80, nodePort }] };
  expect(await check([], [{ apiVersion: 'v1', kind: 'Service', metadata: { name: 'a' }, spec }])).toMatchObject(
    findings,
  );
});

test.each([
  ['in a new manifest', undefined],
  ['in both manifests', '7'],
])('the resourceVersion of an exported object, %s', async (_, old) => {
  const exported = resourceVersion => ({ ...deployment([]), metadata: { name: 'web', resourceVersion } });
  expect(await check([exported(old)], [exported('7')])).toMatchObject([
    { severity: 'error', message: expect.stringContaining('metadata.resourceVersion must be left out') },
  ]);
});

test('the advice never deletes a Namespace', async () => {
  const namespace = a => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'shop' }, spec: { extra: { a } } });
  const findings = await check([namespace(1)], [namespace(2)]);
  expect(findings).toMatchObject([{ fix: 'keep the old value' }]);
  expect(JSON.stringify(findings)).not.toContain('kubectl');
});

test('a number in an env entry without a name is reported, which env-not-string cannot do', async () => {
  expect(await check([deployment([])], [deployment([{ value: 8080 }])])).toMatchObject([
    { severity: 'error', message: expect.stringContaining('env[0].value must be a string') },
  ]);
});

test('the placeholder of an unknown value is not blamed', async () => {
  expect(await check([], [limited(`${UNKNOWN_TEXT}Gi`)])).toEqual([]);
});
