import { valueChanges } from '../../../src/helm/values/changes';
import { maskSetSensitive, PROVIDER_MASK } from '../../../src/helm/values/mask-set-sensitive';
import { liveValues, plannedValues } from '../../../src/helm/values/values';
import { entries, releaseWith } from '../../support/releases';

const live = { a: 1, m: { x: 1, y: 2 } };

test.each([
  ['new values alone', { after: { values: ['b: 2'] } }, { b: 2 }],
  ['the old ones, when there are no new', { after: { values: ['# none'] } }, live],
  ['nothing, with reset_values', { after: { reset_values: true, reuse_values: true } }, {}],
  ['nothing, after a replacement', { actions: ['delete', 'create'], after: { reuse_values: true } }, {}],
  ['nothing beside set_wo that is sent', { after: { set_wo_revision: 1 } }, {}],
  [
    'both, with reuse_values',
    { after: { reuse_values: true, values: ['m: {x: null, z: 3}\nn2: null'] } },
    { a: 1, m: { y: 2, z: 3 }, n2: null },
  ],
  [
    'what is live, when only marks change',
    { actions: ['no-op'], before: { values: ['a: 9'] }, change: { actions: ['update'] } },
    live,
  ],
  ['what is live, when nothing is applied', { actions: ['no-op'], before: { values: ['a: 9'] } }, live],
])('Helm will hold %s', (_, change, tree) => {
  expect(plannedValues(releaseWith({ live, ...change })).tree).toEqual(tree);
});

test('masking misses escaped dots and indexes, and is undone for the live values', () => {
  const before = { set_sensitive: entries({ 'a.b': 's1', 'a.c\\.d': 's2', 'a.keys[0]': 's3', 'env[0].value': 's4' }) };
  const held = { a: { b: 's1', 'c.d': 's2', keys: ['s3'] }, env: [{ value: 's4' }] };
  const stored = maskSetSensitive(held, releaseWith({ before }).before);
  expect(stored).toEqual({ ...held, a: { ...held.a, b: PROVIDER_MASK, 'keys[0]': PROVIDER_MASK } });
  expect(liveValues(releaseWith({ before, live: stored }))).toEqual({ tree: held, isFromOldInputs: false });
});

test.each([
  ['set_wo withholds them', { before: { values: ['a: 1'], set_wo_revision: 1 } }],
  ['they are not JSON', { before: { values: ['a: 1'] }, metadata: { values: '{' } }],
  [
    'they nest without end',
    { before: { values: ['a: 1'] }, metadata: { values: `${'{"a":'.repeat(500)}1${'}'.repeat(500)}` } },
  ],
])('the old inputs stand in for the live values when %s', (_, change) => {
  expect(liveValues(releaseWith(change))).toEqual({ tree: { a: 1 }, isFromOldInputs: true });
});

test('refused inputs give no changes at all, rather than none', () => {
  expect(valueChanges(releaseWith({ after: { values: ['a: ['] } }))).toBeUndefined();
});

test('beside an unknown document, only what is likely to hold is a change', () => {
  const changes = valueChanges(
    releaseWith({
      before: { values: ['edited: 1\noverridden: 1', 'overridden: 5\nsecond: 1'], set: entries({ last: '1' }) },
      live: { edited: 1, overridden: 5, second: 1, last: 1 },
      after: { values: ['edited: 2\noverridden: 1', null], set: entries({ last: '2' }) },
      unknown: { values: [false, true] },
    }),
  );
  expect(changes.map(({ kind, path }) => `${kind} ${path}`)).toEqual([
    'unknown ',
    'changed edited',
    'changed last',
    'unknown overridden',
  ]);
});
