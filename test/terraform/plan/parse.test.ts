import { readFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { analyze } from '../../../src/index';
import { parsePlan } from '../../../src/terraform/plan/parse';
import { readPlan } from '../../../src/commands/input/read-plan';
import { folderWith, ROOT } from '../../support/cli';
import { planOf, releaseChange, resourceChange } from '../../support/plans';

const recorded = name => readFileSync(join(ROOT, 'fixtures', 'provider-upgrade', name), 'utf8');
const PLAN = recorded('plan.json');
const withChange = change => JSON.stringify(planOf([change]));
const utf16 = text => Buffer.from(`\uFEFF${text}`, 'utf16le');

test.each([
  ['a BOM', Buffer.from(`\uFEFF${PLAN}`)],
  ['a BOM in a string', `\uFEFF${PLAN}`],
  ['UTF-16 with CRLF', utf16(`${PLAN.trim()}\r\n`)],
  ['big-endian UTF-16', utf16(PLAN).swap16()],
  ['indented JSON', JSON.stringify(JSON.parse(PLAN), null, 2)],
  ['a parsed document', JSON.parse(PLAN)],
])('%s reads as the clean file does', async (_, input) => {
  expect(await analyze(input)).toEqual(await analyze(PLAN));
});

test.each([
  ['empty', ' \n'],
  ['truncated', PLAN.slice(0, 5000)],
  ['invalid-json', PLAN.replace('"variables":', '"variables"')],
  ['saved-plan', Buffer.from('PK\x03\x04\x14\x00canary')],
  ['encrypted', '{"meta":{},"encrypted_data":"canary"}'],
  ['state', '{"format_version":"1.0","values":{"canary":1}}'],
  ['state', '{"format_version":"1.0"}'],
  ['state', '{"version":4,"serial":1,"lineage":"canary","resources":[]}'],
  ['plan-text', recorded('plan.txt')],
  ['event-stream', '{"@level":"info","@message":"canary"}\n{"@level":"info"}\n'],
  ['event-stream', '{"@level":"info","@message":"canary"}\n'],
  ['text-around-json', `[command]/usr/bin/terraform show -json\n${PLAN}`],
  ['text-around-json', `${PLAN}\n::debug::stdout: canary`],
  ['not-a-plan', '["canary"]'],
  ['not-a-plan', 'canary: 1'],
  ['errored', JSON.stringify(planOf([], { errored: true }))],
  ['unknown-format-version', JSON.stringify(planOf([], { format_version: '2.0' }))],
  ['wrong-shape', JSON.stringify(planOf({ canary: 1 }))],
  ['wrong-shape', withChange('canary')],
  ['wrong-shape', withChange(resourceChange('a.b', 'canary'))],
  ['wrong-shape', withChange(resourceChange('a.b', ['update'], { before: 'canary' }))],
  ['wrong-shape', withChange(resourceChange('a.b', ['update'], { after_sensitive: 'canary' }))],
  ['wrong-shape', withChange(resourceChange('a.b', ['update'], { replace_paths: ['canary'] }))],
  ['wrong-shape', withChange(resourceChange('helm_release.b', ['update']))],
  ['wrong-shape', withChange(resourceChange('helm_release.b', ['create'], { after: { values: 'canary' } }))],
  ['wrong-shape', withChange(resourceChange('helm_release.b', ['delete'], { before: { set: { canary: 1 } } }))],
  [
    'too-deep',
    withChange(resourceChange('a.b', ['create'], { after: { a: 'HERE' } })).replace(
      '"HERE"',
      '['.repeat(5000) + ']'.repeat(5000),
    ),
  ],
])('refuses %s input (%#) with a command and without quoting it', (refusal, input) => {
  expect(() => parsePlan(input)).toThrow(
    expect.objectContaining({ refusal, message: expect.stringMatching(/(terraform|tofu|npm) \w+/) }),
  );
  expect(() => parsePlan(input)).not.toThrow(/canary/);
});

test('a missing file is named as such', async () => {
  await expect(readPlan(join(folderWith(), 'plan.json'))).rejects.toThrow('no such file');
});

test('a file over the limit is refused unread', async () => {
  const path = join(folderWith({ 'plan.json': '' }), 'plan.json');
  truncateSync(path, 501e6);
  await expect(readPlan(path)).rejects.toThrow('larger than 500 MB');
});

test('an endless stream is refused', async () => {
  const chunk = new Uint8Array(1e7);
  async function* endless() {
    for (;;) yield chunk;
  }
  await expect(readPlan('-', { stdin: endless })).rejects.toThrow('larger than 500 MB');
});

describe('what a plan cannot show', () => {
  const reasons = async plan => (await analyze(plan)).notChecked.map(({ reason }) => reason).join('\n');
  const stateOnly = {
    values: {
      root_module: {
        resources: [{ address: 'helm_release.other', mode: 'managed', type: 'helm_release', name: 'other' }],
      },
    },
  };
  const unmarked = { change: { before_sensitive: undefined, after_sensitive: undefined } };

  test.each([
    ['-target', planOf([releaseChange()], { complete: false }), 'partial'],
    ['-target in OpenTofu', planOf([releaseChange()], { prior_state: stateOnly }), 'partial'],
    [
      'deferred changes',
      planOf([], { complete: false, deferred_changes: [{ resource_change: releaseChange() }] }),
      'deferred',
    ],
    ['format 0.1', planOf([releaseChange(unmarked)], { format_version: '0.1' }), 'which values are sensitive'],
    ['a new action', planOf([releaseChange({ actions: ['migrate'] })]), 'does not know'],
    ['no configuration', { ...planOf([releaseChange()]), configuration: undefined }, 'no configuration'],
  ])('%s', async (_, plan, reason) => {
    expect(await reasons(plan)).toContain(reason);
  });

  test('a plan without releases is clean, unfamiliar fields and all', async () => {
    const plan = planOf([resourceChange('a.b', ['migrate'], { later: 1 }, { action_reason: 'later' })], {
      format_version: '1.9',
      later: [],
    });
    expect(await analyze(plan)).toEqual({
      formatVersion: 1,
      examined: ['plan'],
      findings: [],
      releases: [],
      releaseCount: 0,
      notChecked: [],
    });
  });
});

describe('planned_values is skipped', () => {
  const decoy = { a: 1, planned_values: { b: {} }, resource_changes: [] };

  test.each([
    ['as Terraform lays a plan out', {}],
    ['when a variable looks like a plan', { variables: { it: { value: decoy } } }],
    ['when it holds something that looks like its own end', { planned_values: { root_module: decoy } }],
  ])('%s', (_, sections) => {
    const { format_version, variables, planned_values, ...rest } = { ...JSON.parse(PLAN), ...sections };
    const text = JSON.stringify({ format_version, variables, planned_values, ...rest });
    const bytes = Buffer.from(text);
    expect(parsePlan(bytes)).toEqual(parsePlan(text));
    expect(bytes.toString()).toBe(text);
  });
});

test('a plan with its keys in another order loses no section', () => {
  const { variables, planned_values = {}, ...rest } = planOf([releaseChange({})], { secrets: { a: 'b' } });
  const { resource_changes, ...others } = rest;
  const text = JSON.stringify({ ...others, planned_values, variables, resource_changes });
  expect([...parsePlan(Buffer.from(text)).variables]).toEqual([['a', 'b']]);
});

test('an output is read as Terraform writes it and as it documents it', () => {
  const change = { actions: ['update'], before: 'old', after: 'new' };
  const { outputs } = parsePlan(planOf([], { output_changes: { written: change, documented: { change } } }));
  expect(outputs).toMatchObject(['written', 'documented'].map(name => ({ name, action: 'update', after: 'new' })));
});
