// test/live/advice/stale-metadata.test.ts holds each kind against the real apply.
import { folderWith } from '../../support/cli';
import { configured, planOf, releaseChange, resourceChange } from '../../support/plans';
import { findingsOf } from '../../support/rules';
import { dependencies } from '../../support/scenario';

const check = (changes, sections, options) => findingsOf(planOf(changes, sections), 'stale-metadata', options);

/** An update whose `metadata` stays as it is. */
function keepingMetadata(options) {
  const release = releaseChange(options);
  Object.assign(release.change.after, { id: 'app', metadata: release.change.before.metadata });
  release.change.after_unknown = {};
  return release;
}

test.each([
  ['a new version of a local chart', { after: { version: '1.1.0' } }, ['error']],
  ['a retry', { before: { status: 'failed' }, after: { status: 'deployed' } }, ['error']],
  ['a pending release', { before: { status: 'pending-upgrade' }, after: { status: 'deployed' } }, []],
  ['a release uninstalled with its history', { before: { status: 'uninstalled' }, after: { status: 'deployed' } }, []],
  ['a change of marks alone', {}, []],
  ['provider 2, with no reader', { provider: 2, after: { version: '1.1.0' } }, []],
])('known metadata in %s', async (_, options, severities) => {
  expect((await check([keepingMetadata(options)])).map(({ severity }) => severity)).toEqual(severities);
});

describe('a reader on provider 2', () => {
  const read = (field, action, { after = { version: '2.0.0' }, unknown = {} } = {}) =>
    check(
      [
        keepingMetadata({ provider: 2, after }),
        resourceChange('terraform_data.seen', [action], {
          before: { input: 1 },
          after: { input: 1 },
          after_unknown: unknown,
        }),
      ],
      {
        module: {
          resources: [
            configured('helm_release.app'),
            configured('terraform_data.seen', {
              input: [
                `helm_release.app.metadata[0].${field}`,
                'helm_release.app.metadata[0]',
                'helm_release.app.metadata',
                'helm_release.app',
              ],
            }),
          ],
        },
        prior_state: dependencies({ 'terraform_data.seen': ['helm_release.app'] }),
      },
      {
        source: folderWith({
          'main.tf': `resource "helm_release" "app" {}\nresource "terraform_data" "seen" { input = helm_release.app.metadata[0].${field} }`,
        }),
      },
    );

  test.each([
    ['revision', 'no-op', 'warning', 'certain'],
    ['revision', 'update', 'error', 'certain'],
    ['version', 'update', 'error', 'certain'],
    ['app_version', 'update', 'warning', 'likely'],
  ])('of %s, in a %s', async (field, action, severity, confidence) => {
    expect(await read(field, action)).toMatchObject([{ address: 'terraform_data.seen', severity, confidence }]);
  });

  test.each([
    ['a field that stays', 'namespace', {}],
    ['a version that stays', 'version', { after: { timeout: 5 } }],
    ['an argument that is unknown anyway', 'revision', { unknown: { input: true } }],
  ])('is right with %s', async (_, field, options) => expect(await read(field, 'update', options)).toEqual([]));
});

describe('the manifest experiment', () => {
  const HELM = { 'app.kubernetes.io/managed-by': 'Helm' };
  const object = (kind, fields = {}, labels = HELM) => ({
    apiVersion: kind === 'Job' ? 'batch/v1' : 'v1',
    kind,
    metadata: { name: 'web', labels },
    ...fields,
  });
  const manifest = item => JSON.stringify({ web: item });
  const planned = (item, dryRun, old, more) =>
    check([
      releaseChange({
        actions: [old ? 'update' : 'create'],
        before: { manifest: old && manifest(old) },
        after: { ...more, manifest: manifest(item), resources: dryRun ? { web: JSON.stringify(dryRun) } : {} },
      }),
    ]);
  const ports = port => object('Service', { spec: { ports: [port] } });
  const data = keys => object('ConfigMap', { data: keys });
  const env = (...names) =>
    object('Pod', { spec: { containers: [{ name: 'main', env: names.map(name => ({ name })) }] } });

  test.each([
    ['its namespace does not exist', data({}), undefined],
    ['lacks the label', object('ConfigMap', {}, {}), object('ConfigMap', {}, {})],
    ['a node port', ports({ port: 80 }), ports({ port: 80, nodePort: 30001 })],
    ['selector of Job web', object('Job'), object('Job')],
    ['keeps a field', data({ b: '' }), data({ a: '', b: '' }), data({ a: '' })],
    ['keeps a field', env('B'), env('A', 'B'), env('A')],
  ])('fails: %s', async (reason, item, dryRun, old = undefined) => {
    expect(await planned(item, dryRun, old)).toMatchObject([
      { severity: 'error', details: [expect.stringContaining(reason)] },
    ]);
  });

  test.each([
    ['a labelled object', data({}), data({})],
    ['a Secret without the label', object('Secret', {}, {}), object('Secret', {}, {})],
    [
      'a key that moves to stringData',
      object('Secret', { stringData: { a: '' } }),
      ...Array(2).fill(object('Secret', { data: { a: '' } })),
    ],
    ['a node port that the chart sets', ports({ nodePort: 30001 }), ports({ nodePort: 30001 })],
    ['a node port that exists', ports({ port: 80 }), ports({ port: 80, nodePort: 30001 }), ports({ port: 80 })],
    ['a removed field that has a default', ports({}), ports({ protocol: 'TCP' }), ports({ protocol: 'TCP' })],
  ])('passes %s', async (_, item, dryRun, old = undefined) => expect(await planned(item, dryRun, old)).toEqual([]));

  test('passes a key that the provider begins to mask', async () => {
    const more = { set_sensitive: [{ name: 'token', value: 'made-up' }] };
    expect(await planned(data({ '(sensitive value)': '' }), data({ token: '' }), data({ token: '' }), more)).toEqual(
      [],
    );
  });
});
