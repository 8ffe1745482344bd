import { releasePlan } from '../../support/releases';
import { findingsOf } from '../../support/rules';
import { withUnknownDocument } from './support';

const check = (values, change) => findingsOf(releasePlan({ after: { values }, ...change }), 'values-syntax');

test.each([
  [['a: [\n  1,\n]\n', '', '# nothing', 'a: 1\na: 2', 'a: 1\n---\n['], {}],
  [[null], { unknown: { values: [true] } }],
  [['['], { actions: ['no-op'] }],
])('valid: %j', async (values, change) => expect(await check(values, change)).toEqual([]));

test.each([
  [['a: 1', 'a: 1\np: *hunter2'], 'error', 'values[1] at line 2, column 4'],
  [['- hunter2'], 'error', 'the top level is not a map'],
  [[`a: ${'['.repeat(500)}hunter2`], 'warning', "past tfhelm's limits"],
])('invalid: %#', async (values, severity, words) => {
  const findings = await check(values);
  expect(findings).toMatchObject([{ severity, message: expect.stringContaining(words) }]);
  expect(JSON.stringify(findings)).not.toContain('hunter2');
});

describe('a document that is unknown until the apply', () => {
  const ID = '${terraform_data.new.id}';
  const checked = (...lines) =>
    withUnknownDocument('values-syntax', { before: { values: ['a: 1'] } }, `"${lines.join('\\n')}"`);

  test('is refused for a fault in what the source writes out', async () => {
    const { findings } = await checked(`role: ${ID}`, 'a:', '    b: 1', '  password: hunter2');
    expect(findings).toMatchObject([
      { severity: 'error', confidence: 'likely', message: expect.stringContaining('values[1] at line 4') },
    ]);
    expect(JSON.stringify(findings)).not.toContain('hunter2');
  });

  test('is refused for a fault in the key of an unknown value', async () => {
    expect((await checked('a: 1', `  b: ${ID}`)).findings).toHaveLength(1);
  });

  test.each([
    ['a scalar', [`role: ${ID}`, `url: https://${ID}/a`]],
    ['an anchor, or nothing', [`a: ${ID}`, '  b: 1']],
    ['the name of an anchor', [`a: &${ID} 1`, `b: *${ID}`]],
    ['the start of a block', [`a: ${ID}`, '  b: c: d']],
    ['a map', [`a: &a ${ID}`, 'b:', '  <<: *a']],
    ['the first keys of an item', ['l:', `  - ${ID}`, '', '    b: 1']],
    ['further keys', ['a: 1', ID, '  b: 1']],
    ['the whole document', [ID]],
  ])('passes if the unknown part may be %s', async (_, lines) => {
    expect(await checked(...lines)).toEqual({ findings: [], notChecked: [] });
  });
});
