import { checkPlan, formatTaskResult, loadConfig } from '../../../src';
import { truncated } from '../../../src/base/wording';
import { callbackBody } from '../../../src/runtask/callback';
import { schemaFaults } from '../../support/hcp.mjs';
import { planOf, releaseChange } from '../../support/plans';
import { runOf, unit } from '../../support/reports';

const finding = (fields = {}) => ({
  rule: 'needless-replace',
  severity: 'error',
  address: 'helm_release.app',
  message: 'it is replaced',
  confidence: 'certain',
  details: [],
  trace: [],
  ...fields,
});
const unchecked = subject => ({ subject, reason: 'the module is not installed', remedy: 'Run init.' });

function judged(findings, { notChecked = [], releases = [], config = {} } = {}) {
  const result = formatTaskResult(runOf([unit({ findings, releases, releaseCount: 1, notChecked })], config));
  expect(schemaFaults(callbackBody(result))).toEqual([]);
  return result;
}

test.each([
  ['error', 'error', 'failed', 'error'],
  ['warning', 'error', 'passed', 'warning'],
  ['note', 'warning', 'passed', 'info'],
  ['warning', 'warning', 'failed', 'warning'],
  ['error', 'never', 'passed', 'error'],
])('a finding of severity %s with the threshold %s gives %s', (severity, failOn, status, level) => {
  expect(judged([finding({ severity })], { config: { failOn } })).toMatchObject({
    status,
    outcomes: [{ tags: { Severity: [{ level }] } }],
  });
});

test("an ignore's unit is the workspace", async () => {
  const ignores = [{ rule: 'release-uninstalled', address: '*', unit: 'dev-*', reason: 'throwaway', place: '' }];
  const config = { ...(await loadConfig()), failOn: 'warning', ignores };
  const plan = planOf([releaseChange({ actions: ['delete'] })]);
  const resultIn = async workspace => formatTaskResult(await checkPlan(plan, { config, unit: workspace }));
  expect(await resultIn('dev-1')).toMatchObject({
    status: 'passed',
    message: expect.stringContaining('1 ignored'),
    outcomes: [{ 'outcome-id': 'release' }],
  });
  expect((await resultIn('prod')).status).toBe('failed');
});

test('past 250 outcomes, the worst findings and what was not checked are kept', () => {
  const findings = [...Array(300).fill(finding({ severity: 'warning' })), finding()];
  const { message, outcomes } = judged(findings, {
    notChecked: Array.from({ length: 500 }, (_, index) => unchecked(`module.m${index}`)),
  });
  expect(message).toMatch(/^Do not apply: 1 error; 500 items not checked.*Only the worst 249/);
  expect(outcomes[0].tags.Severity[0].level).toBe('error');
  expect(outcomes.at(-1)).toMatchObject({
    description: '500 items could not be checked',
    body: expect.stringMatching(/module\.m0.*to see the rest/s),
  });
});

test('each changing release has an outcome, before the findings', () => {
  const releases = [{ address: 'helm_release.app', action: 'update', after: { chart: 'app' }, changedValues: 2 }];
  const stuck = finding({ outcome: { kind: 'fails', summary: 'it is pending' } });
  expect(judged([stuck], { releases })).toMatchObject({
    message: 'Do not apply: 1 upgrade will fail. 1 error in 1 release. Checked the plan.',
    outcomes: [
      {
        description: 'helm_release.app: app; fails: it is pending',
        body: expect.stringContaining('**values:** 2 changed'),
      },
      { 'outcome-id': 'needless-replace' },
    ],
  });
});

test('a long finding loses whole parts and keeps its fix', () => {
  const [{ body }] = judged([finding({ fix: 'use the name', snippet: '<img src=x>\n'.repeat(2000) })]).outcomes;
  expect(body).toMatch(/use the name.*to see the rest/s);
  expect(body).not.toContain('<img');
  expect(judged([finding({ message: 'm'.repeat(5000), fix: 'f'.repeat(20_000) })]).outcomes[0].body).toContain(
    'too long',
  );
});

test('hostile names stay text', () => {
  const name = 'helm_release.a["<img src=x>\n\u001b[31m`|"]';
  const [{ description, body }, notChecked] = judged([finding({ message: name, details: [name] })], {
    notChecked: [unchecked(name)],
  }).outcomes;
  expect(description).not.toMatch(/\p{Cc}/u);
  expect(body + notChecked.body).not.toContain('<img');
  expect(body + notChecked.body).not.toContain('\u001b');
});

test('a cut never splits a character', () => {
  expect(truncated('ab🙂cd', 4)).toBe('ab…');
});
