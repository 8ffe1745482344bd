// A `values` document that the plan has as unknown is rendered from what the source writes in it.
import { analyze } from '../../src/commands/analyze';
import { claim, renderingObjects } from '../support/apply';
import { chartFolder } from '../support/charts';
import { folderWith } from '../support/cli';
import { configured, planOf, releaseChange, resourceChange } from '../support/plans';
import { referencesIn } from '../support/scenario';

const ARN = 'terraform_data.role.output';
const WHOLE_LIST = { values: true };
const settings = data => `{ apiVersion = "v1", kind = "ConfigMap", metadata = { name = "settings" }, data = ${data} }`;
const encoded = (...objects) => `[yamlencode({ arn = ${ARN}, objects = [${objects}] })]`;

/** The live release has a claim, and nothing else. */
function check(values, { unknown = { values: [true] }, files = {}, hasSource = true, chart } = {}) {
  const live = { arn: 'old', subnets: ['a'], objects: [claim()] };
  const common = { repository: 'https://charts.example.com' };
  const role = resourceChange('terraform_data.role', ['create'], { after: {}, after_unknown: { output: true } });
  const release = releaseChange({
    live,
    before: { ...common, values: [JSON.stringify(live)] },
    after: { ...common, values: [null] },
    unknown,
  });
  const resources = [
    configured('terraform_data.role'),
    configured('helm_release.app', { values: referencesIn(values) }),
  ];
  const plan = planOf([role, release], { module: { resources }, secrets: { token: 'canary-marked' } });
  const source = folderWith({
    ...files,
    'main.tf': `variable "token" {\n  sensitive = true\n}\nresource "terraform_data" "role" {}\nresource "helm_release" "app" {\n  values = ${values}\n}\n`,
  });
  return analyze(JSON.stringify(plan), {
    ...renderingObjects(chart && { directories: [chartFolder(chart)] }),
    ...(hasSource && { source }),
  });
}

const verdicts = ({ findings }) => findings.map(({ severity, rule }) => `${severity} ${rule}`);

test.each([
  ['yamlencode', encoded(), {}],
  ['a list that is unknown as a whole', encoded(), { unknown: WHOLE_LIST }],
  [
    'templatefile',
    `[templatefile("\${path.module}/values.yaml", { arn = ${ARN} })]`,
    { files: { 'values.yaml': 'arn: "prefix-${arn}"\nobjects: []\n' } },
  ],
])('a claim that %s drops beside an unknown value is an error', async (_, values, options) => {
  // The chart does not read `arn`.
  expect(verdicts(await check(values, options))).toEqual(['error data-deleted', 'warning unused-value']);
});

test.each([
  ['there is no source', encoded(), { hasSource: false }],
  ['a condition is unknown', `[${ARN} == "" ? "objects: []" : ""]`, {}],
  ['the source has nothing unknown', '[yamlencode({ objects = [] })]', {}],
])('the old values are kept where %s', async (_, values, options) => {
  const report = await check(values, options);
  expect(verdicts(report).join()).not.toContain('data-deleted');
  expect(report.notChecked.map(({ reason }) => reason)).toContainEqual(expect.stringContaining('with the old values'));
});

test.each([
  ['keeps its old value', `objects = ${ARN}`, []],
  ['leaves the known values in force', `objects = [], subnets = ${ARN}`, ['error data-deleted']],
  ['makes a warning of them, if it is a key', `objects = [], (${ARN}) = 1`, ['warning data-deleted']],
])('an unknown part of a document %s', async (_, entries, expected) => {
  const report = await check(`[yamlencode({ ${entries} })]`);
  expect(verdicts(report).filter(verdict => verdict.endsWith('data-deleted'))).toEqual(expected);
  expect(report.notChecked.map(({ reason }) => reason)).toContainEqual(expect.stringContaining('after the apply'));
});

test('a template that looks inside an unknown list leaves its objects in doubt', async () => {
  const chart = { templates: { 'all.yaml': '{{ if has "a" .Values.subnets }}{{ toYaml .Values.objects }}{{ end }}' } };
  const report = await check(`[yamlencode({ objects = [], subnets = ${ARN} })]`, { chart });
  expect(verdicts(report)).toEqual(['warning data-deleted']);
});

test.each([
  ['its kind', '"ConfigMap"', ['error data-deleted']],
  ['a name that it may have', '"PersistentVolumeClaim"', ['warning data-deleted']],
])('an object whose name is unknown leaves a claim in doubt only if it has %s', async (_, kind, expected) => {
  const object = JSON.stringify(claim()).replace('"PersistentVolumeClaim"', kind);
  const report = await check(
    `[yamlencode({ objects = [merge(${object}, { metadata = { name = "d${`\${${ARN}}`}" } })] })]`,
  );
  expect(verdicts(report).filter(verdict => verdict.endsWith('data-deleted'))).toEqual(expected);
});

test.each([
  ['a-${ARN}', 'a-known-after-apply'],
  ['a-${ARN}${var.token}', 'known-after-apply'],
  ['canary9x8Zq7Lw2${ARN}', 'known-after-apply'],
])('the text around an unknown value in %s is kept unless it may be secret', async (name, expected) => {
  const invalid = settings('{ a = 1 }').replace('settings', name.replace('ARN', ARN));
  const { findings } = await check(encoded(invalid));
  expect(findings.find(({ rule }) => rule === 'invalid-object').object).toBe(`ConfigMap/${expected}`);
});

test('no secret of the source reaches the report, marked or not', async () => {
  // A name that ends in "_" is refused, so a finding would give it.
  const named = (name, kind) => `{ apiVersion = "v1", kind = "${kind}", metadata = { name = ${name} } }`;
  const report = await check(
    encoded(named('"${var.token}_"', 'ConfigMap'), named('"canary9x8Zq7Lw2_"', 'Secret'), settings('{ a = 1 }')),
  );
  expect(report.findings).toContainEqual(expect.objectContaining({ object: 'ConfigMap/settings', severity: 'error' }));
  expect(JSON.stringify(report)).not.toContain('canary');
});
