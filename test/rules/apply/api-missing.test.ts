import {
  definition,
  findingsWith,
  hook,
  object,
  otherResource,
  planWith,
  releaseWith,
  renderingObjects,
  severities,
  widget,
} from '../../support/apply';
import { findingsOf } from '../../support/rules';

const found = (...resources) => findingsWith('api-missing', ...resources);
const install = (label, objects, change) => releaseWith(label, undefined, objects, change);
const budget = (version, metadata) => object(`policy/${version}`, 'PodDisruptionBudget', 'web', {}, metadata);
const [afterApp, afterBase] = [{ needs: ['helm_release.app'] }, { needs: ['helm_release.base'] }];
const twoVersions = definition({ versions: ['v1', 'v2'] });

test.each([
  ['a removed API', [install('app', [budget('v1beta1')])], ['error']],
  ['its successor', [install('app', [budget('v1')])], []],
  ['a removed API in a hook that does not run', [install('app', [budget('v1beta1', hook('pre-upgrade'))])], []],
  [
    'a removed API behind a post-renderer',
    [install('app', [budget('v1beta1')], { after: { postrender: { binary_path: 'sed' } } })],
    ['warning'],
  ],
  ['a removed API in the stored manifest', [releaseWith('app', [budget('v1beta1')], [budget('v1')])], ['error']],
  ['the same in an uninstall', [releaseWith('app', [budget('v1beta1')], undefined)], ['error']],
  [
    'a version that the same upgrade stops serving',
    [releaseWith('app', [twoVersions], [definition(), widget(undefined, 'v2')])],
    ['error'],
  ],
  ['the version that stays', [releaseWith('app', [twoVersions], [definition(), widget()])], []],
  [
    'a version that only the old manifest uses',
    [releaseWith('app', [twoVersions, widget(undefined, 'v2')], [definition(), widget()])],
    [],
  ],
  ['a custom kind that the cluster may serve', [install('app', [widget()])], []],
  ["a definition in the chart's own templates", [install('app', [definition(), widget()])], ['error']],
  [
    'the same for a hook that runs first',
    [install('app', [definition(), { ...widget(), metadata: { name: 'w', ...hook('pre-install') } }])],
    ['error'],
  ],
  [
    'the same for a hook that runs last',
    [install('app', [definition(), { ...widget(), metadata: { name: 'w', ...hook('post-install') } }])],
    [],
  ],
  ['one that the old revision had', [releaseWith('app', [definition()], [definition(), widget()])], []],
  [
    'one that a reinstall deletes first',
    [releaseWith('app', [definition(), widget()], [definition(), widget()], { actions: ['delete', 'create'] })],
    ['error'],
  ],
  [
    'a version that the upgrade adds',
    [releaseWith('app', [definition()], [twoVersions, widget('example.test', 'v2')])],
    ['error'],
  ],
  [
    'a definition from an earlier release',
    [install('base', [definition()]), install('app', [widget()], afterBase)],
    [],
  ],
  ['one from a later release', [install('base', [definition()], afterApp), install('app', [widget()])], ['error']],
  ['one from a release in a race', [install('base', [definition()]), install('app', [widget()])], ['warning']],
  [
    'one from a later kubernetes_manifest',
    [
      otherResource('kubernetes_manifest.crd', 'create', { manifest: definition() }, afterApp),
      install('app', [widget()]),
    ],
    ['error'],
  ],
  [
    'a version that an earlier release removes',
    [releaseWith('base', [twoVersions], [definition()]), install('app', [widget('example.test', 'v2')], afterBase)],
    ['error'],
  ],
  [
    'a destroy in the right order',
    [releaseWith('base', [definition()], undefined), releaseWith('app', [widget()], undefined, afterBase)],
    [],
  ],
])('%s', async (_, resources, expected) => {
  expect(severities(await found(...resources))).toEqual(expected);
});

test('the finding names the version that serves the kind', async () => {
  expect(await found(install('app', [budget('v1beta1')]))).toMatchObject([
    { details: ['Kubernetes 1.25 removed that API'], fix: 'use values or a chart version that render it in policy/v1' },
  ]);
});

test.each([
  ['1.24.0', undefined, []],
  [undefined, undefined, ['error']],
  [undefined, [budget('v1beta1')], ['warning']],
])('with the version %s and the old objects %j', async (kubeVersion, old, expected) => {
  const plan = planWith(releaseWith('app', old, [budget('v1beta1')]));
  expect(severities(await findingsOf(plan, 'api-missing', renderingObjects({ kubeVersion })))).toEqual(expected);
});
