import { analyze } from '../../src';
import { prepare } from '../../src/commands/prepare/from-plan';
import { assertNoSecrets } from '../../src/disclosure/output-scan';
import { say, word } from '../../src/disclosure/shown';
import { parsePlan } from '../../src/terraform/plan/parse';
import { leakPlan, markedValues } from '../support/leaks';
import { planOf, releaseChange, resourceChange } from '../support/plans';

async function scannerOf(password, options) {
  const changes = [
    releaseChange({ before: { chart: 'nginx2-proxy' } }),
    resourceChange('terraform_data.db2_main["eu1-x9k2"]', ['no-op'], { before: {} }),
  ];
  const analysis = await prepare(parsePlan(planOf(changes, { secrets: { password } })), options);
  return output => () => assertNoSecrets(typeof output === 'function' ? output(analysis.gate) : output, analysis);
}

test.each([
  ['a token', 'canary-7f3a9c1e', 'use canary-7f3a9c1e'],
  ['a poor password', 'hunter2', 'a: hunter2'],
  ['a passphrase', 'correct horse battery staple', 'correct horse battery staple'],
  ['one in JSON', 'p"ss\\w0rd', JSON.stringify({ a: 'p"ss\\w0rd' })],
  ['one in Markdown', 'pa_ss*w0rd', 'pa\\_ss\\*w0rd'],
  ['one in base64', 'canary-7f3a9c1e', btoa('u:canary-7f3a9c1e')],
  ['a key of a sensitive map', { '0CyupbOzJdwihqZy': 'admin' }, '+ 0CyupbOzJdwihqZy:'],
  ['one that is a key in the result', 'canary-7f3a9c1e', [{ values: { 'canary-7f3a9c1e': 1 } }]],
  ['a number', 48151623, { after: 48151623 }],
  ['groups of digits', '4815-1623-4200-0007', { after: '4815-1623-4200-0007' }],
  ['an IP address', '10.48.15.162', { after: '10.48.15.162' }],
  ['one made of parts of shown words', 'erra-b2_m-u1-x9', { after: 'erra-b2_m-u1-x9' }],
  ['a shown word with a year', 'db2_main.2024', { after: 'db2_main.2024' }],
  ['one made of punctuation', '[(:;=)]', { after: '[(:;=)]' }],
])('stops %s, and names only where it comes from', async (_, password, output) => {
  expect((await scannerOf(password))(output)).toThrow(/^the output would show a secret from var\.password, so/);
});

test.each([
  ['short text', 'a1b2', 'a1b2'],
  ["a rule's id", 'secret-in-metadata', 'error[secret-in-metadata]'],
  ["tfhelm's placeholder", 'known after apply', '(known after apply)'],
  ["a phrase of tfhelm's own", 'known only after the apply', say`${1} is known only after the apply`],
  ['a field of the JSON report', 'formatVersion', '{"formatVersion":1}'],
  ['a line of a document', 'a: 1\napp.kubernetes.io/managed-by: Helm\n', 'app.kubernetes.io/managed-by: Helm'],
  ['a field of a sensitive object', { connection_string: 'x' }, 'connection_string'],
  ["a chart's name", 'nginx2-proxy', 'nginx2-proxy 1.0.0'],
  ["a resource's name", 'db2_main', 'terraform_data.db2_main'],
  ["a part of a local's name", 's3_user1', gate => gate.address('local.s3_user1_password')],
  ['an instance key', 'eu1-x9k2', 'terraform_data.db2_main["eu1-x9k2"]'],
  ["a local's name", 's3_key2', gate => say`comes from ${gate.address('local.s3_key2')}`],
  ["an attribute's address", 'random_password.db2.result', gate => gate.address('random_password.db2.result')],
  ['a fixed word', 'a list index is negative', () => word('a list index is negative')],
  ['the syntax of JSON', '"line":3,"column":1', { line: 3, column: 1 }],
])('lets %s pass', async (_, password, output) => {
  expect((await scannerOf(password))(output)).not.toThrow();
});

test('lets everything pass when asked to show secrets', async () => {
  expect((await scannerOf('hunter2', { showSensitive: true }))('hunter2')).not.toThrow();
});

test.each(['s3.bucket2 = "eu1"', 's3.bucket2', 'replicas 1 -> 2'])(
  'lets a report pass in which open pieces add up to the secret %s',
  async password => {
    const change = releaseChange({
      before: { values: ['replicas: 1\ns3: {}'] },
      after: { values: ['replicas: 2\ns3: {bucket2: eu1}'] },
      live: { replicas: 1, s3: {} },
    });
    const { releases } = await analyze(JSON.stringify(planOf([change], { secrets: { password } })));
    expect(releases[0].valueSummary.join()).toContain(password);
  },
);

test.each(['default', 'error', 'app', 'platform', 'helm_release.app', 'secret-in-metadata'])(
  'reports a leak of the secret %s, which the report has for other reasons too',
  async password => {
    const { findings } = await analyze(leakPlan({ ...markedValues({ key: password }), password }), { diffs: true });
    expect(findings).toMatchObject([{ rule: 'secret-in-metadata', severity: 'error', address: 'helm_release.app' }]);
  },
);
