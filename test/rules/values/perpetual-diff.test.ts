import { folderWith } from '../../support/cli';
import { configured, planOf, releaseChange, resourceChange } from '../../support/plans';
import { findingsOf } from '../../support/rules';

const password = (actions, unknown) =>
  resourceChange('random_password.it', actions, { before: {}, after: {}, after_unknown: { result: unknown } });

function check(references, others = [], options = {}) {
  const release = releaseChange({
    before: { values: ['a: 1'] },
    after: { values: [null] },
    unknown: { values: [true] },
  });
  const module = { resources: [configured('helm_release.app', { values: references })] };
  return findingsOf(
    planOf([release, ...others], { module, variables: { it: { value: 'x' } } }),
    'perpetual-diff',
    options,
  );
}

test.each([
  ['nothing', [], [], 'certain'],
  ['a variable', ['var.it'], [], 'certain'],
  ['a known attribute', ['random_password.it.result'], [password(['no-op'], false)], 'certain'],
  ['a local, in a plan with nothing else unknown', ['local.hash'], [], 'likely'],
])('is raised when an unknown input refers to %s', async (_, references, others, confidence) => {
  expect(await check(references, others)).toMatchObject([
    { severity: 'warning', address: 'helm_release.app', confidence },
  ]);
});

test.each([
  ['an unknown attribute', ['random_password.it.result']],
  ['a local that may read a new resource', ['local.hash']],
])('is silent when it refers to %s', async (_, references) => {
  expect(await check(references, [password(['create'], true)])).toEqual([]);
});

test('the source names the function and its line', async () => {
  const source = folderWith({
    'main.tf':
      'resource "helm_release" "app" {\n  values = [local.stamp]\n}\nlocals {\n  stamp = "at: ${timestamp()}"\n}\n',
  });
  expect(await check(['local.stamp'], [], { source })).toMatchObject([
    {
      confidence: 'certain',
      details: [expect.stringContaining('timestamp()')],
      location: { file: 'main.tf', line: 5 },
    },
  ]);
});

test('is silent for a version that is left to the provider', async () => {
  const module = { resources: [configured('helm_release.app', { version: ['var.it'] })] };
  const plan = planOf([releaseChange({ actions: ['create'], unknown: { version: true } })], {
    module,
    variables: { it: { value: null } },
  });
  expect(await findingsOf(plan, 'perpetual-diff')).toEqual([]);
});

describe('a new release', () => {
  const plan = planOf(
    [releaseChange({ actions: ['create'], after: { values: [null] }, unknown: { values: [true] } })],
    {
      module: { resources: [configured('helm_release.app', { values: [] })] },
    },
  );

  test.each([
    ['[values]', 0],
    ['[values[0]]', 0],
    ['["values"]', 0],
    ['["version"]', 1],
    ['all', 0],
    ['[version]', 1],
  ])('with ignore_changes = %s', async (ignored, count) => {
    const source = folderWith({
      'main.tf': `resource "helm_release" "app" {\n  values = [timestamp()]\n  lifecycle {\n    ignore_changes = ${ignored}\n  }\n}\n`,
    });
    expect(await findingsOf(plan, 'perpetual-diff', { source })).toHaveLength(count);
  });

  test('may ignore the input, which the plan alone does not show', async () => {
    expect(await findingsOf(plan, 'perpetual-diff')).toMatchObject([{ confidence: 'likely' }]);
  });
});

test.each([
  ['plantimestamp()', '2026-03-04T05:06:07Z', 1],
  ['formatdate("YYYYMMDD-hhmm", plantimestamp())', '20260304-0506', 1],
  ['formatdate("YYYY", plantimestamp())', '2026', 0],
  ['"2026-03-04T05:06:07Z"', '2026-03-04T05:06:07Z', 0],
])('a known input of %s', async (expression, text, count) => {
  const plan = planOf([releaseChange({ before: { values: ['at: 1'] }, after: { values: [`at: ${text}`] } })], {
    module: { resources: [configured('helm_release.app', { values: ['local.at'] })] },
    timestamp: '2026-03-04T05:06:07Z',
  });
  const source = folderWith({
    'main.tf': `resource "helm_release" "app" {\n  values = ["at: \${local.at}"]\n}\nlocals {\n  at = ${expression}\n}\n`,
  });
  expect(await findingsOf(plan, 'perpetual-diff', { source })).toHaveLength(count);
});

test('is silent for an unknown value that has no effect on the input', async () => {
  const document = 'yamlencode(merge(random_password.it.result == "" ? { a = 1 } : { a = 2 }, { a = 3 }))';
  const source = folderWith({
    'main.tf': `resource "helm_release" "app" {\n  values = [${document}]\n}\nresource "random_password" "it" {}\n`,
  });
  const references = ['random_password.it.result', 'random_password.it'];
  expect(await check(references, [password(['create'], true)], { source })).toEqual([]);
});
