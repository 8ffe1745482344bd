import { analyze } from '../../../src/index';
import { unstableReference } from '../../../src/rules/replace/unstable-reference';
import { folderWith } from '../../support/cli';
import { configured, planOf, releaseChange, resourceChange } from '../../support/plans';
import { findingsOf } from '../../support/rules';
import { argocd, dependencies } from '../../support/scenario';
import { sourceOnlyAnalysis } from '../../support/source-only';

const quiet = (fields = {}) => releaseChange({ address: 'helm_release.argocd', actions: ['no-op'], ...fields });

/** terraform_data.reader has `input`, which reads `reference` and was `value`. */
function planFor({ reference, value = 'platform', cause = quiet(), unknown = false, relevant = [] }) {
  const reader = resourceChange('terraform_data.reader', [unknown ? 'update' : 'no-op'], {
    before: { input: value },
    after: unknown ? {} : { input: value },
    after_unknown: { input: unknown },
  });
  return planOf([cause, reader], {
    module: {
      resources: [configured('helm_release.argocd'), configured('terraform_data.reader', { input: [reference] })],
    },
    prior_state: dependencies({ 'terraform_data.reader': ['helm_release.argocd'] }),
    relevant_attributes: relevant.map(attribute => ({ resource: 'helm_release.argocd', attribute })),
  });
}

test.each([
  ['metadata that is still known', { reference: 'helm_release.argocd.metadata.namespace' }, 'warning', 'namespace'],
  [
    'an update in place',
    { reference: 'helm_release.argocd.metadata.namespace', cause: argocd(), unknown: true },
    'warning',
    'namespace',
  ],
  [
    'a version that equals its argument',
    { reference: 'helm_release.argocd.metadata.version', value: '1.0.0' },
    'warning',
    'version',
  ],
  ['id on provider 3', { reference: 'helm_release.argocd.id', value: 'argocd' }, 'warning', 'name'],
  [
    'id on provider 2',
    { reference: 'helm_release.argocd.id', value: 'argocd', cause: quiet({ provider: 2 }) },
    'note',
    'name',
  ],
])('is raised for %s', async (_, fields, severity, argument) => {
  expect(await findingsOf(planFor(fields), 'unstable-reference')).toMatchObject([
    { address: 'terraform_data.reader', severity, suggestion: { to: `helm_release.argocd.${argument}` } },
  ]);
});

test.each([
  ['the argument itself', { reference: 'helm_release.argocd.namespace' }],
  ['the revision', { reference: 'helm_release.argocd.metadata.revision', value: 1 }],
  ['an argument that stays known', { reference: 'helm_release.argocd.metadata.namespace', cause: argocd() }],
  ['an argument that holds nothing of the field', { reference: 'helm_release.argocd.metadata.name' }],
  [
    'a version that is spelled with a v',
    {
      reference: 'helm_release.argocd.metadata.version',
      value: '1.0.0',
      cause: quiet({ before: { version: 'v1.0.0' }, metadata: { version: '1.0.0' } }),
    },
  ],
  ['a whole release whose field is lost', { reference: 'helm_release.argocd' }],
])('is silent for %s', async (_, fields) => {
  expect(await findingsOf(planFor(fields), 'unstable-reference')).toEqual([]);
});

test('an output that nothing reads gets a note', async () => {
  const outputs = { ns: { expression: { references: ['helm_release.argocd.metadata.namespace'] } } };
  expect(await findingsOf(planOf([quiet()], { module: { outputs } }), 'unstable-reference')).toMatchObject([
    {
      address: 'output.ns',
      severity: 'note',
      trace: [{ address: 'helm_release.argocd.metadata.namespace' }, { address: 'output.ns' }],
    },
  ]);
});

test('a local that only the source could show is listed as not checked', async () => {
  expect((await analyze(planFor({ reference: 'local.ns' }))).notChecked).toMatchObject([
    { subject: 'locals', remedy: expect.stringContaining('--source') },
  ]);
});

describe('behind a local, on provider 2', () => {
  const [ID, NAME, VERSION] = [['id'], ['metadata', 0, 'name'], ['metadata', 0, 'version']];
  const updated = argocd({ provider: 2, metadata: { app_version: '1.0.0' } });
  const renamed = argocd({ provider: 2, actions: ['delete', 'create'], after: { name: 'new' }, unknown: { id: true } });

  test.each([
    ['a field that stays known is not guessed', quiet({ provider: 2 }), false, 'argocd', [NAME], []],
    ['a field that explains the unknown is', updated, true, 'argocd', [NAME, ID, ['name']], ['warning']],
    ['so is a version', updated, true, '1.0.0', [VERSION], ['warning']],
    ['but not if app_version fits too', updated, true, '1.0.0', [VERSION, ['metadata', 0, 'app_version']], []],
    ['what may be id is only a note', renamed, true, 'argocd', [NAME, ID], ['note']],
  ])('%s', async (_, cause, unknown, value, relevant, severities) => {
    const findings = await findingsOf(
      planFor({ reference: 'local.it', cause, unknown, value, relevant }),
      'unstable-reference',
    );
    expect(findings.map(({ severity }) => severity)).toEqual(severities);
  });
});

describe('with source, in a plan that changes nothing', () => {
  const findingsWith = (argument, reference) => {
    const text = `resource "terraform_data" "reader" {\n${argument}\n}\n`;
    return findingsOf(planFor({ reference }), 'unstable-reference', { source: folderWith({ 'reader.tf': text }) });
  };

  test.each([
    ['a splat', 'input = one(helm_release.argocd[*].metadata.namespace)', 'helm_release.argocd'],
    ['a call', 'input = lookup(helm_release.argocd, "metadata").namespace', 'helm_release.argocd'],
    [
      'a trigger',
      'input = helm_release.argocd.namespace\nlifecycle {\nreplace_triggered_by = [helm_release.argocd["metadata"].name]\n}',
      'helm_release.argocd.namespace',
    ],
  ])('a field that the plan omits is found in %s', async (_, argument, reference) => {
    expect(await findingsWith(argument, reference)).toMatchObject([
      { address: 'terraform_data.reader', location: { file: expect.stringContaining('reader.tf') } },
    ]);
  });
});

test('without a plan, an output is a warning, and every branch has its edit', async () => {
  const analysis = await sourceOnlyAnalysis(`
    variable "first" {}
    resource "helm_release" "a" { name = "a" }
    resource "helm_release" "b" { name = "b" }
    output "name" { value = var.first ? helm_release.a.metadata.name : helm_release.b.id }`);
  expect([...unstableReference.check(analysis)]).toMatchObject([
    {
      severity: 'warning',
      address: 'output.name',
      edits: [{ replacement: '.name' }, { replacement: '.name' }],
      unfixed: [],
    },
  ]);
});
