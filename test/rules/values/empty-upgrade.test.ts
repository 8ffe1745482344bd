import { entries, releasePlan } from '../../support/releases';
import { findingsOf } from '../../support/rules';

const TEXT = 'a: 1\nb: 2\n';

const check = ({ before, after, ...change }) =>
  findingsOf(
    releasePlan({
      before: { values: [TEXT], ...before },
      live: { a: 1, b: 2 },
      after: { values: [TEXT], ...after },
      ...change,
    }),
    'empty-upgrade',
  );
const commented = { values: [`# note\n${TEXT}`] };

test.each([
  ['a value changes', { after: { values: ['a: 1\nb: "2"'] } }],
  ['the version changes too', { after: { ...commented, version: '2.0.0' } }],
  ['the version is unknown', { after: commented, unknown: { version: true } }],
  ['another argument changes too', { after: { ...commented, timeout: 600 } }],
  ['a failed release is retried', { before: { status: 'failed' }, after: commented }],
  ['drift is reverted', { after: commented, live: { a: 9, b: 2 } }],
  ['set_wo is dropped', { before: { set_wo_revision: 1 }, after: { ...commented, set_wo_revision: 1 } }],
  ['a local chart renders otherwise', { before: { manifest: '{}' }, after: { ...commented, manifest: '{"a":{}}' } }],
  ['a secret moves to set_sensitive', { after: { values: ['a: 1'], set_sensitive: entries({ b: '2' }) } }],
  ['a removed value is carried over', { after: { values: [] } }],
  ['an input is unknown', { unknown: { values: true } }],
  ['only the spelling of an unset argument differs', { before: { set: [] }, after: { set: null } }],
])('valid: %s', async (_, change) => expect(await check(change)).toEqual([]));

test.each([
  ['line ends', { after: { values: [TEXT.replaceAll('\n', '\r\n')] } }],
  ['comments or blank lines', { after: commented }],
  ['the order of keys', { after: { values: ['b: 2\na: 1\n'] } }],
  ['how the values are written', { after: { values: ['a: 1'], set: entries({ b: '2' }) } }],
  ['the v before the version', { after: { version: 'v1.0.0' } }],
  [
    'the registry credentials',
    {
      before: { chart: 'oci://example.com/app', repository_password: 'x' },
      after: { chart: 'oci://example.com/app', repository_password: 'z' },
    },
  ],
  ['the repository credentials', { unknown: { repository_password: true } }],
])('invalid: %s', async (cause, change) => {
  expect(await check(change)).toMatchObject([
    { severity: 'warning', message: expect.stringMatching(`a change in ${cause}$`) },
  ]);
});

test.each([
  [{ chart: './charts/app' }, 'likely'],
  [{ repository: 'https://charts.example.com' }, 'certain'],
])('a new comment beside the chart %j is %s to change nothing', async (chart, confidence) => {
  expect(await check({ before: chart, after: { ...chart, ...commented } })).toMatchObject([{ confidence }]);
});

describe('the first plan on provider 3', () => {
  const before = { set_wo_revision: 1, postrender: { binary_path: '', args: [] }, set: [] };
  const first = after =>
    check({ before, live: {}, after: { set_wo_revision: null, postrender: null, set: null, ...after } });

  test('is named as the cause', async () => {
    expect(await first({})).toMatchObject([
      { message: expect.stringMatching(/only because of the move from Helm provider 2 to 3$/) },
    ]);
  });

  test('has the old inputs as provider 2 applied them, without the empty items of a list', async () => {
    const withArgs = value => ({ set_list: [{ name: 'args', value }] });
    const toArgs = value =>
      check({
        before: { ...before, ...withArgs(['-a', '']) },
        live: {},
        after: { set_wo_revision: null, postrender: null, set: null, ...withArgs(value) },
      });
    expect(await toArgs(['-a'])).toHaveLength(1);
    expect(await toArgs(['-a', ''])).toEqual([]);
  });

  test.each([
    [{ values: ['a: 2'] }],
    [{ version: '2.0.0' }],
    [{ postrender: { binary_path: './patch' } }],
    [{ set_wo_revision: 2 }],
  ])('is not empty with %j', async after => expect(await first(after)).toEqual([]));
});
