import { createIgnoreFilter } from '../../src/config/apply';
import { DEFAULT_CONFIG } from '../../src/config/config';

const TODAY = '2027-03-31';
beforeAll(() => jest.useFakeTimers({ now: new Date(`${TODAY}T23:59:00Z`) }));
afterAll(() => jest.useRealTimers());

const leak = { rule: 'secret-in-metadata', address: 'module.a["x"].helm_release.app[0]' };

function apply(entry, found, { unit, rules = {} } = {}) {
  const ignoreFilter = createIgnoreFilter({
    ...DEFAULT_CONFIG,
    rules,
    ignores: [{ ...leak, reason: 'why', ...entry }],
  });
  const { kept, ignored } = ignoreFilter.apply([{ ...leak, severity: 'warning', ...found }], unit);
  expect(kept.length + ignored.length).toBe(1);
  return [kept[0]?.severity ?? 'ignored', ...ignoreFilter.staleIgnores().map(({ state }) => state)].join(' ');
}

test.each([
  ['the address as typed', {}, {}, {}, 'ignored'],
  ['a pattern', { address: 'module.a[*].*' }, {}, {}, 'ignored'],
  ['another address', { address: 'module.a["x"].helm_release.app' }, {}, {}, 'warning unused'],
  ['another rule', { rule: 'secret-in-manifest' }, {}, {}, 'warning unused'],
  ['its last day', { until: TODAY }, {}, {}, 'ignored'],
  ['the day after', { until: '2027-03-30' }, {}, {}, 'warning expired'],
  ['a warning that became an error', {}, { severity: 'error' }, {}, 'error outgrown'],
  ['the same under an override', {}, { severity: 'error' }, { rules: { [leak.rule]: 'note' } }, 'note outgrown'],
  ['a note that became a warning', { severity: 'note' }, {}, {}, 'warning outgrown'],
  ['an error, knowingly', { severity: 'error' }, { severity: 'error' }, {}, 'ignored'],
  ['an error that became a warning', { severity: 'error' }, {}, {}, 'ignored'],
  [
    'a rule that raises only errors',
    { rule: 'needless-replace' },
    { rule: 'needless-replace', severity: 'error' },
    {},
    'ignored',
  ],
  ['its unit', { unit: 'prod/*' }, {}, { unit: 'prod/eu' }, 'ignored'],
  ['another unit', { unit: 'prod/*' }, {}, { unit: 'dev' }, 'warning unused'],
  ['any unit', {}, {}, { unit: 'dev' }, 'ignored'],
  ['its object, as an error', { object: 'Secret/a' }, { object: 'Secret/a', severity: 'error' }, {}, 'ignored'],
  ['the next object', { object: 'Secret/a' }, { object: 'Secret/b' }, {}, 'warning unused'],
  [
    'a hidden object',
    { object: 'Secret/(sensitive value)' },
    { object: 'Secret/(sensitive value)' },
    {},
    'warning unused',
  ],
  [
    'a pattern that covers a hidden object',
    { object: 'Secret/*' },
    { object: 'Secret/(sensitive value)' },
    {},
    'ignored',
  ],
  ['a pattern of objects', { object: 'Secret/*' }, { object: 'Secret/b' }, {}, 'ignored'],
  ['a finding about no object', { object: 'Secret/a' }, {}, {}, 'warning unused'],
  ['any object', {}, { object: 'Secret/b' }, {}, 'ignored'],
])('an entry and %s', (_, entry, found, options, outcome) => {
  expect(apply(entry, found, options)).toBe(outcome);
});

test('findings are ordered by their configured severity', () => {
  const ignoreFilter = createIgnoreFilter({ ...DEFAULT_CONFIG, rules: { a: 'note', c: 'error' } });
  const { kept } = ignoreFilter.apply(['a', 'b', 'c'].map(rule => ({ rule, severity: 'warning', address: 'x' })));
  expect(kept.map(({ rule, severity }) => `${rule} ${severity}`)).toEqual(['c error', 'b warning', 'a note']);
});

test('an entry for a rule that is off is not called unused', () => {
  const config = { ...DEFAULT_CONFIG, rules: { [leak.rule]: 'off' }, ignores: [{ ...leak, reason: 'why' }] };
  expect(createIgnoreFilter(config).staleIgnores()).toEqual([]);
});
