import { chartFiles, chartFolder, upgradePlan, withoutHelm } from '../../support/charts';
import { folderWith } from '../../support/cli';
import { findingsOf } from '../../support/rules';

const configuredWith = expressions => ({
  module: {
    resources: [{ address: 'helm_release.app', mode: 'managed', type: 'helm_release', name: 'app', expressions }],
  },
});
const check = (from, version, { written = version, before, ...release } = {}, options = {}) =>
  findingsOf(
    upgradePlan({
      before: { version: from, ...before },
      version,
      plan: configuredWith(written === null ? {} : { version: { constant_value: written } }),
      ...release,
    }),
    'version-surprise',
    options,
  );

test.each([
  ['1.9.0', '1.10.0', {}],
  ['v1.2.0', '1.2.0', { written: null }],
  ['1.2.0', '1.2.0-1', {}],
  ['1.0.0', '1.1.0', { written: 'v1.1.0' }],
  ['2.0.0', '1.0.0', { before: { status: 'failed' } }],
  ['2.0.0', '1.0.0', { after: { chart: 'other' } }],
  ['9.0.0', '1.0.0', { after: { repository: 'https://other.example.com' } }],
  [
    '1.0.0',
    '1.1.0',
    { written: null, before: { chart: './app', repository: null }, after: { chart: './app', repository: null } },
  ],
  ['1.0.0', '1.1.0', { plan: {} }],
])('valid: %s to %s with %j', async (from, to, release) => expect(await check(from, to, release)).toEqual([]));

test.each([
  ['1.10.0', '1.9.0', {}, 'back from version 1.10.0 to 1.9.0'],
  ['1.0.0', '2.0.0', { written: null }, 'not pinned'],
  ['1.0.0', '1.4.0', { written: '~> 1.0' }, 'not pinned'],
  ['2.0.0', '1.0.0', { actions: ['delete', 'create'] }, 'back from'],
])('invalid: %s to %s with %j', async (from, to, release, message) => {
  expect(await check(from, to, release)).toMatchObject([
    { severity: 'warning', message: expect.stringContaining(message), snippet: `version = "${from}"` },
  ]);
});

test.each([{ version: true }, {}])('a sensitive version is not shown (old marks: %j)', async beforeSensitive => {
  const findings = await check('7.7.7', '6.6.6', { sensitive: { version: true }, beforeSensitive });
  expect(findings).toHaveLength(1);
  expect(JSON.stringify(findings)).not.toMatch(/7\.7|6\.6/);
});

test.each([
  ['3.10', '3.9', 1],
  ['3.9', '3.10', 0],
  ['3.9.1', '3.9.1-alpine', 0],
  ['9f3c2a1', '1b2c3d4', 0],
])('an app version from %s to %s gives %i', async (from, appVersion, count) => {
  const options = withoutHelm(chartFolder({}, { metadata: { appVersion } }));
  expect(await check('1.0.0', '2.0.0', { metadata: { app_version: from } }, options)).toHaveLength(count);
});

test.each([
  ['https://charts.example.com', 'app', 1],
  ['https://charts.example.com', 'charts/app', 0],
  ['oci://example.com/charts', 'app', 0],
  [null, 'app', 0],
])('with the repository %s, a chart in the folder %s gives %i', async (repository, folder, count) => {
  const source = folderWith({ 'main.tf': 'resource "helm_release" "app" {}', ...chartFiles({ folder }) });
  expect(await check('1.0.0', '1.0.0', { actions: ['create'], after: { repository } }, { source })).toHaveLength(count);
});
