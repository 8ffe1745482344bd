import { entries, releasePlan } from '../../support/releases';
import { releaseChange } from '../../support/plans';
import { findingsOf } from '../../support/rules';
import { withUnknownDocument } from './support';

const inputs = (values, more) => ({ values: [JSON.stringify(values)], ...more });

/** `lastValues` is what the state held before this plan's refresh. */
function check({ lastValues, ...change }) {
  const drift = lastValues ? [releaseChange({ before: change.before, live: lastValues })] : [];
  return findingsOf(releasePlan(change, { resource_drift: drift }), 'values-drift');
}

test.each([
  ['nothing drifted', { before: inputs({ a: 1 }), live: { a: 1 }, after: inputs({ a: 2 }) }],
  ['the drift is adopted', { before: inputs({ a: 1, b: 1 }), live: { a: 9, b: 1 }, after: inputs({ a: 9, b: 2 }) }],
  [
    'the drift is adopted and added to',
    { before: inputs({ a: 1 }), live: { a: 1, m: { x: 1 } }, after: inputs({ a: 1, m: { x: 1, z: 2 } }) },
  ],
  [
    'the last upgrade failed',
    { before: inputs({ a: 1 }, { status: 'failed' }), lastValues: { a: 1 }, live: { a: 2 }, after: inputs({ a: 3 }) },
  ],
  ['no upgrade runs', { actions: ['no-op'], before: inputs({ a: 1 }), live: { a: 9 } }],
  [
    'reuse_values keeps it',
    { before: inputs({ a: 1 }), live: { a: 1, b: 9 }, after: inputs({ a: 2 }, { reuse_values: true }) },
  ],
  ['the value was carried over', { before: {}, live: { a: 5 }, after: inputs({ b: 1 }) }],
  [
    'the value is masked',
    {
      before: { set_sensitive: entries({ 'l[0]': 'x' }) },
      live: { l: ['x'], 'l[0]': '(sensitive value)' },
      after: inputs({ l: ['z'] }),
    },
  ],
  [
    'set_wo withholds the values',
    { before: inputs({ a: 1 }, { set_wo_revision: 1 }), live: {}, after: inputs({ a: 2 }, { set_wo_revision: 2 }) },
  ],
])('valid: %s', async (_, change) => expect(await check(change)).toEqual([]));

const env = (...names) => ({ env: names.map(name => ({ name })) });

test.each([
  [
    'a is 9 in the live release, and will be 1',
    'certain',
    { before: inputs({ a: 1 }), lastValues: { a: 1 }, live: { a: 9 } },
  ],
  [
    'a is (sensitive value) in the live release, and will be "x"',
    'likely',
    { before: inputs({ a: 'x' }), live: { a: 'by hand' } },
  ],
  [
    'b is set in the live release, and will be removed',
    'certain',
    { before: {}, lastValues: {}, live: { b: 1 }, after: inputs({ a: 1 }) },
  ],
  [
    'env[1] is not in the live release, and will come back',
    'likely',
    { before: inputs(env('A', 'B')), live: env('A') },
  ],
  [
    'env[0] is set in the live release, and will be removed',
    'likely',
    { before: inputs(env('A')), live: env('Z', 'A'), after: inputs(env('A', 'B')) },
  ],
])('invalid: %s', async (detail, confidence, change) => {
  expect(await check(change)).toMatchObject([{ severity: 'warning', confidence, details: [detail] }]);
});

describe('an import', () => {
  const imported = { before: { description: 'Install complete' }, live: { a: 1, b: 1 } };
  const block = { ...imported, change: { importing: { id: 'platform/app' } } };

  test.each([
    ['an import block', block, 'certain'],
    ['terraform import', imported, 'likely'],
  ])('by %s drops a live value', async (_, change, confidence) => {
    expect(await check({ ...change, after: inputs({ a: 1, c: 1 }) })).toMatchObject([
      { confidence, message: 'helm_release.app is imported, and will lose its live values at b' },
    ]);
  });

  test.each([
    ['repeats them all', inputs({ a: 1, b: 1, c: 1 })],
    ['reuses them', inputs({ a: 1 }, { reuse_values: true })],
    ['has no values, so that Helm carries them over', { timeout: 5 }],
  ])('that %s loses nothing', async (_, after) => expect(await check({ ...block, after })).toEqual([]));
});

test.each([
  ['a set block on provider 2', { provider: 2 }, false],
  ['a set entry on provider 3', { provider: 3 }, true],
  ['a change that the refresh saw', { provider: 2, lastValues: { tls: true } }, true],
  ['a values document', { provider: 2, before: inputs({ tls: true }) }, true],
])('a failed upgrade is a possible cause only where it can be: %s', async (_, change, blamesOthers) => {
  const [finding] = await check({ before: { set: entries({ tls: 'true' }) }, live: { tls: false }, ...change });
  expect(finding.details[0]).toBe('tls is false in the live release, and will be true');
  expect(finding.message.includes('outside Terraform')).toBe(blamesOthers);
});

describe('beside a document that is unknown until the apply', () => {
  const drifted = { before: { values: ['a: 1', 'id: old'] }, live: { a: 1, id: 'old', extra: 9 } };
  const check = (change, expression) => withUnknownDocument('values-drift', change, expression);

  test('without drift there is nothing to say', async () => {
    expect(await check({ ...drifted, live: { a: 1, id: 'old' } })).toEqual({ findings: [], notChecked: [] });
  });

  test('a drifted value that a known document sets is a finding', async () => {
    expect(await check({ ...drifted, live: { a: 9, id: 'old' } })).toMatchObject({
      findings: [{ confidence: 'likely', details: ['a is 9 in the live release, and will be 1'] }],
      notChecked: [],
    });
  });

  test.each([
    ['drift', drifted],
    ['an import', { before: {}, live: { a: 1, extra: 9 }, change: { importing: { id: 'platform/app' } } }],
  ])('%s that only the unknown document could keep is not checked', async (_, change) => {
    expect(await check(change)).toMatchObject({
      findings: [],
      notChecked: [{ reason: expect.stringMatching(/^values\[1\] .* outside Terraform under extra$/) }],
    });
  });

  test('reuse_values keeps it whatever the document holds', async () => {
    expect(await check({ ...drifted, after: { reuse_values: true } })).toEqual({ findings: [], notChecked: [] });
  });

  test('the source decides it', async () => {
    expect(await check(drifted, 'yamlencode({ id = terraform_data.new.id })')).toMatchObject({
      findings: [{ details: ['extra is set in the live release, and will be removed'] }],
      notChecked: [],
    });
    expect(await check(drifted, 'yamlencode({ id = terraform_data.new.id, extra = 9 })')).toEqual({
      findings: [],
      notChecked: [],
    });
  });
});
