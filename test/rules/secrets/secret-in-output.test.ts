import { analyze } from '../../../src';
import { folderWith } from '../../support/cli';
import { leakPlan, markedValues, SECRET, wordsOf } from '../../support/leaks';
import { resourceChange } from '../../support/plans';
import { findingsOf } from '../../support/rules';

const RULE = 'secret-in-output';
const leaking = markedValues({ password: SECRET });
const stored = JSON.stringify(leaking.live);
const install = { ...leaking, actions: ['create'] };
const created = { actions: ['create'] };

const planWith = (release, reference, change) =>
  leakPlan({
    ...release,
    outputs: reference && { out: { expression: { references: [reference] } } },
    sections: {
      output_changes: {
        out: { actions: ['update'], after_unknown: true, before_sensitive: false, after_sensitive: false, ...change },
      },
    },
  });

describe('invalid', () => {
  test.each([
    [
      'the values',
      leaking,
      'helm_release.app.metadata.values',
      { before: stored },
      'error',
      /prints a secret in this plan[^]*var\.password/,
    ],
    [
      'the decoded secret',
      leaking,
      'helm_release.app.metadata.values',
      { before: SECRET },
      'error',
      /prints a secret in this plan/,
    ],
    [
      'the secret in capitals',
      leaking,
      'helm_release.app.metadata.values',
      { before: `key=${SECRET.toUpperCase()}` },
      'error',
      /prints a secret in this plan/,
    ],
    [
      'a derived secret, encoded',
      markedValues({ a: '9c41e7', b: 'y-2' }),
      'helm_release.app.metadata.values',
      { before: btoa('{"a":"9c41e7","b":"y-2","replicas":1}') },
      'error',
      /prints a secret in this plan/,
    ],
    [
      'a secret that is being added',
      { ...markedValues({}, { password: SECRET }), beforeSensitive: {} },
      'helm_release.app.metadata.values',
      { before: '{"replicas":1}' },
      'error',
      /every apply prints/,
    ],
    ['metadata on a first install', install, 'helm_release.app.metadata', created, 'error', /every apply prints/],
    [
      'a secret that leaves the release',
      { ...markedValues({ password: SECRET }, {}), afterSensitive: {} },
      'helm_release.app.metadata.values',
      { before: stored },
      'warning',
      /one last time/,
    ],
    [
      'an output that is rewritten to read the name',
      leaking,
      'helm_release.app.name',
      { before: stored, after: 'app', after_unknown: false },
      'warning',
      /one last time/,
    ],
    [
      'an output of one value that is rewritten',
      leaking,
      'helm_release.app.name',
      { before: SECRET, after: 'app', after_unknown: false },
      'warning',
      /one last time[^]*its old value shares a secret/,
    ],
    [
      'an output of the notes that is rewritten',
      {
        before: { set_sensitive: [{ name: 'password', value: SECRET }] },
        after: { set_sensitive: [{ name: 'password', value: SECRET }] },
        live: { password: '(sensitive value)' },
        metadata: { notes: `Log in with ${SECRET}` },
        sensitive: { set_sensitive: [{ value: true }] },
        reads: { set_sensitive: ['var.password'] },
      },
      'helm_release.app.metadata.revision',
      { before: `Log in with ${SECRET}` },
      'warning',
      /one last time[^]*metadata\.notes/,
    ],
    [
      'an output that is narrowed to a harmless value',
      { ...leaking, after: leaking.before, actions: ['no-op'] },
      'helm_release.app.metadata.values',
      { before: stored, after: 1, after_unknown: false },
      'warning',
      /one last time/,
    ],
    [
      'a secret that leaves the values and stays in the notes',
      {
        before: leaking.before,
        after: { values: [], set_sensitive: [{ name: 'password', value: SECRET }] },
        live: leaking.live,
        metadata: { notes: `Log in with ${SECRET}` },
        beforeSensitive: leaking.sensitive,
        afterSensitive: { set_sensitive: [{ value: true }] },
        reads: { set_sensitive: ['var.password'] },
      },
      'helm_release.app.metadata',
      { before: { values: stored, notes: `Log in with ${SECRET}` } },
      'error',
      /after every apply[^]*metadata\.notes/,
    ],
    [
      'an output that is removed',
      leaking,
      undefined,
      { actions: ['delete'], before: stored, after_unknown: false },
      'warning',
      /one last time/,
    ],
  ])('%s', async (_, release, reference, change, severity, words) => {
    const findings = await findingsOf(planWith(release, reference, change), RULE);
    expect(findings.map(finding => [finding.address, finding.severity])).toEqual([['output.out', severity]]);
    expect(wordsOf(findings[0])).toMatch(words);
    expect(JSON.stringify(findings)).not.toContain('canary');
  });
});

describe('valid', () => {
  test.each([
    [
      'a sensitive output',
      leaking,
      'helm_release.app.metadata.values',
      { before: stored, before_sensitive: true, after_sensitive: true },
    ],
    ['another field', leaking, 'helm_release.app.metadata.revision', { before: 1 }],
    ['a harmless part of the values', leaking, 'helm_release.app.metadata.values', { before: 1 }],
    ['notes without the secret', leaking, 'helm_release.app.metadata.notes', { before: 'Welcome' }],
    [
      'a release without a secret',
      { ...markedValues({}), sensitive: {} },
      'helm_release.app.metadata.values',
      { before: '{"replicas":1}' },
    ],
    [
      'nonsensitive() of the variable',
      leaking,
      'var.password',
      { before: SECRET, after: SECRET, after_unknown: false, actions: ['no-op'] },
    ],
    [
      'nonsensitive() of the variable, which is rotated',
      markedValues({ password: 'canary-0b5d2e8f' }, { password: SECRET }),
      'var.password',
      { before: 'canary-0b5d2e8f', after: SECRET, after_unknown: false },
    ],
    [
      'a host name that is in a Kubernetes Secret too',
      {
        ...markedValues({ host: 'db.shop.svc.cluster.local', password: SECRET }),
        others: [
          resourceChange('kubernetes_secret.db', ['no-op'], {
            after: { data: { host: 'db.shop.svc.cluster.local' } },
            after_sensitive: { data: true },
          }),
        ],
      },
      'helm_release.app.metadata.values',
      { before: 'db://db.shop.svc.cluster.local/1' },
    ],
    ['a splat whose field the plan lost', install, 'helm_release.app', created],
  ])('%s', async (_, release, reference, change) => {
    expect(await findingsOf(planWith(release, reference, change), RULE)).toEqual([]);
  });
});

test.each([
  ['%s', 1],
  ['base64encode(%s)', 1],
  ['jsondecode(%s).auth', 1],
  ['jsondecode(%s).auth.password', 1],
  ['try(jsondecode(%s), [])', 1],
  ['{ all = "values: ${%s}" }', 1],
  ['jsondecode(%s).auth.user', 0],
  ['keys(jsondecode(%s))', 0],
  ['length(%s)', 0],
])('on a first install the source settles %s', async (expression, count) => {
  const source = folderWith({
    'main.tf': `output "out" {\n  value = ${expression.replace('%s', 'helm_release.app.metadata.values')}\n}\n`,
  });
  const nested = { ...markedValues({ auth: { user: 'admin', password: SECRET } }), actions: ['create'] };
  expect(
    await findingsOf(planWith(nested, 'helm_release.app.metadata.values', created), RULE, { source }),
  ).toHaveLength(count);
});

test('without the source, a new output that reads the values is not checked: it may take one harmless key', async () => {
  const { findings, notChecked } = await analyze(
    JSON.stringify(planWith(install, 'helm_release.app.metadata.values', created)),
  );
  expect(findings.map(({ rule }) => rule)).not.toContain(RULE);
  expect(notChecked.map(({ subject }) => subject)).toContain('output.out');
});

test('an output whose nonsensitive() secret becomes unknown is not taken for a rewritten one', async () => {
  const source = folderWith({ 'main.tf': 'output "out" {\n  value = nonsensitive(var.password)\n}\n' });
  expect(await findingsOf(planWith(leaking, 'var.password', { before: SECRET }), RULE, { source })).toEqual([]);
});
