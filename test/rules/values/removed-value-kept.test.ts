import { releasePlan } from '../../support/releases';
import { findingsOf } from '../../support/rules';
import { withUnknownDocument } from './support';

const live = { a: 1, m: { x: 1, l: [1, 2] } };
const check = (after, change) =>
  findingsOf(releasePlan({ before: { values: [JSON.stringify(live)] }, live, after, ...change }), 'removed-value-kept');

test.each([
  ['other values remain', { values: ['a: 1'] }, {}],
  ['reset_values is on', { reset_values: true }, {}],
  ['a key that is not live is nulled', { reuse_values: true, values: [JSON.stringify({ ...live, b: null })] }, {}],
  ['a key is nulled without reuse_values', { values: ['a: 1\nm: null'] }, {}],
  ['a list shrinks', { reuse_values: true, values: ['a: 1\nm: {x: 1, l: [1]}'] }, {}],
  ['the new values are unknown', { reuse_values: true }, { unknown: { values: true } }],
  ['the release is replaced', {}, { actions: ['delete', 'create'] }],
  ['it is not live anyway', {}, { live: {} }],
])('valid: %s', async (_, after, change) => expect(await check(after, change)).toEqual([]));

test.each([
  [{ values: ['{}'] }, 'values at a and m,', 'reset_values'],
  [{ reuse_values: true, values: ['a: 1\nm: {l: []}'] }, 'values at m.x,', 'drop reuse_values'],
  [
    { reuse_values: true, values: ['a: 1\nm: null'] },
    'at m, although this plan sets them to null',
    'drop reuse_values',
  ],
  [{ reuse_values: true, values: ['m: {x: null, l: [null]}'] }, 'at a and m.x, although', 'drop reuse_values'],
])('invalid: %j', async (after, words, advice) => {
  expect(await check(after)).toMatchObject([
    { severity: 'warning', message: expect.stringContaining(words), fix: expect.stringContaining(advice) },
  ]);
});

describe('beside a document that is unknown until the apply', () => {
  const change = {
    before: { values: ['{a: 1, b: 1}', '{id: old, c: 1}'] },
    after: { reuse_values: true },
    live: { a: 1, b: 1, id: 'old', c: 1 },
  };

  test("a key that leaves a known document is likely kept, and the unknown one's keys are not checked", async () => {
    expect(await withUnknownDocument('removed-value-kept', change)).toMatchObject({
      findings: [{ confidence: 'likely', message: expect.stringContaining('values at b,') }],
      notChecked: [{ reason: expect.stringMatching(/^values\[1\] .*reuse_values/) }],
    });
  });

  test('the source tells which keys leave it', async () => {
    const expression = 'yamlencode({ id = terraform_data.new.id })';
    expect(await withUnknownDocument('removed-value-kept', change, expression)).toMatchObject({
      findings: [{ confidence: 'certain', message: expect.stringContaining('values at b and c,') }],
      notChecked: [],
    });
  });
});
