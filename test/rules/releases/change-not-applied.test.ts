// A local chart's files are compared with the cluster in test/live/advice/releases.test.ts.
import { findingsWith, releaseWith, withPorts } from '../../support/apply';
import { chartFiles, withoutHelm } from '../../support/charts';
import { folderWith } from '../../support/cli';
import { releaseChange } from '../../support/plans';
import { entries, releasePlan } from '../../support/releases';
import { findingsOf } from '../../support/rules';

const check = (before, live, release = {}, sections = {}, options = {}) =>
  findingsOf(
    releasePlan({ actions: ['no-op'], provider: 2, before, live, ...release }, sections),
    'change-not-applied',
    options,
  );

test.each([
  ['values that are live', { set: entries({ tls: 'true', 'a.b[0]': '1' }) }, { tls: true, a: { b: [1] } }],
  [
    'a masked secret',
    { set: entries({ a: 'x' }), set_sensitive: entries({ pin: 'canary' }) },
    { a: 'x', pin: '(sensitive value)' },
  ],
  ['a value that reuse_values keeps', { set: entries({ a: 'x' }), reuse_values: true }, { a: 'x', old: 1 }],
  ['a key that a null has removed', { set: entries({ a: 'null', b: 'x' }), reuse_values: true }, { b: 'x' }],
  ['values that Helm carried over', {}, { old: 1 }],
  [
    'a later set that overrides values',
    { values: ['a: {b: 1, c: 2}'], set: entries({ 'a.b': '3' }) },
    { a: { b: 3, c: 2 } },
  ],
])('valid: %s', async (_, before, live) => expect(await check(before, live)).toEqual([]));

test('valid: an update applies the configuration', async () => {
  expect(await check({ set: entries({ tls: 'true' }) }, { tls: false }, { actions: ['update'], after: {} })).toEqual(
    [],
  );
});

test.each([
  ['a changed entry', { set: entries({ tls: 'true' }) }, { tls: false }, 'tls'],
  ['an added entry beside values', { values: ['a: 1'], set: entries({ 'b.c': 'x' }) }, { a: 1 }, 'b'],
  ['a removed entry', { set: entries({ a: 'x' }) }, { a: 'x', debug: true }, 'debug'],
])('invalid: %s', async (_, before, live, path) => {
  expect(await check(before, live)).toMatchObject([
    { severity: 'warning', message: expect.stringMatching(new RegExp(` in ${path}$`)) },
  ]);
});

test('invalid: values that the refresh found changed, which are not shown', async () => {
  const before = { values: ['token: one'] };
  const drift = { resource_drift: [releaseChange({ provider: 2, before, live: { token: 'one' } })] };
  const findings = await check(before, { token: 'canary' }, {}, drift);
  expect(findings).toMatchObject([{ details: [expect.stringContaining('outside Terraform'), expect.anything()] }]);
  expect(JSON.stringify(findings)).not.toContain('canary');
});

test.each([
  ['1.0.0', 0],
  ['1.1.0', 1],
])('a local chart with the appVersion %s gives %i', async (appVersion, count) => {
  const source = folderWith({ 'main.tf': '', ...chartFiles({ folder: 'chart', metadata: { appVersion } }) });
  expect(await check({ chart: './chart' }, {}, {}, {}, { source, ...withoutHelm(folderWith()) })).toHaveLength(count);
});

describe('ports that share a number', () => {
  const [TCP, UDP, HTTP] = ['tcp 53 TCP', 'udp 53 UDP', 'http 80'];
  const found = (kind, old, fresh, change, rule = 'change-not-applied') =>
    findingsWith(rule, releaseWith('app', old && [withPorts(kind, old)], [withPorts(kind, fresh)], change));

  test.each([
    ['Service', [TCP], [TCP, UDP], 'warning', 'Service dns will not get port 53/UDP'],
    ['Service', [TCP], [UDP, TCP], 'error', 'Service dns will lose port 53/TCP'],
    ['Service', [HTTP], [HTTP, TCP, UDP], 'warning', 'will not get port 53/UDP'],
    ['Service', [TCP, UDP, HTTP], [UDP, HTTP], 'error', 'will lose port 53/UDP'],
    ['Service', [TCP, UDP], [TCP, 'other 53 UDP'], 'warning', 'will have the wrong settings for port 53/UDP'],
    ['Deployment', [TCP, UDP], [TCP], 'warning', 'container main of Deployment dns will lose port 53/TCP'],
  ])('a %s from %j to %j', async (kind, old, fresh, severity, text) => {
    expect(await found(kind, old, fresh)).toMatchObject([{ severity, message: expect.stringContaining(text) }]);
  });

  test.each([
    ['an install', undefined, [TCP, UDP]],
    ['a pair that stays', [TCP, UDP], [TCP, UDP, HTTP]],
    ['a pair that goes', [TCP, UDP, HTTP], [HTTP]],
    ['a changed protocol', [TCP], [UDP]],
    ['a change to the first of a pair', [TCP, UDP], ['other 53', UDP]],
    ['force_update', [TCP], [TCP, UDP], { after: { force_update: true } }],
  ])('valid: %s', async (_, old, fresh, change = {}) => {
    expect(await found('Service', old, fresh, change)).toEqual([]);
  });

  test('a refused patch is left to invalid-object', async () => {
    expect(await found('Service', [TCP, UDP], [TCP])).toEqual([]);
    expect(await found('Service', [TCP, UDP], [TCP], {}, 'invalid-object')).toMatchObject([{ severity: 'error' }]);
  });
});
