import {
  account,
  claim,
  definition,
  findingsWith,
  hook,
  KEEP,
  namespace,
  object,
  otherResource,
  planWith,
  releaseWith,
  severities,
  statefulSet,
} from '../../support/apply';
import { manifestPlan } from '../../support/charts';
import { findingsOf } from '../../support/rules';

const found = (...parts) => findingsWith('data-deleted', releaseWith('app', ...parts));

test('an upgrade that drops what holds data gives an error for each object', async () => {
  const old = [
    claim(),
    object('v1', 'PersistentVolume', 'disk'),
    definition(),
    namespace('tenant'),
    statefulSet({ whenDeleted: 'Delete' }),
  ];
  expect((await found(old, [])).map(({ severity, message }) => `${severity}: ${message}`).sort()).toEqual([
    'error: helm_release.app deletes CustomResourceDefinition widgets.example.test with every object of its kind',
    'error: helm_release.app deletes Namespace tenant with every object in it',
    'error: helm_release.app deletes PersistentVolume disk',
    'error: helm_release.app deletes PersistentVolumeClaim data',
    'error: helm_release.app deletes StatefulSet db with its claims',
  ]);
});

test('the finding names the object, and gives the command that keeps it', async () => {
  expect(await found([claim()], [])).toMatchObject([
    {
      object: 'PersistentVolumeClaim/data',
      snippet:
        'kubectl --namespace=platform annotate PersistentVolumeClaim/data --overwrite helm.sh/resource-policy=keep',
    },
  ]);
});

const otherPolicy = { annotations: { 'helm.sh/resource-policy': 'Keep' } };
const everyTime = claim(hook('pre-install,pre-upgrade'));
const renamed = { actions: ['delete', 'create'], after: { name: 'other' } };

test.each([
  ['a claim that stays', [claim()], [claim({ namespace: 'platform' })], {}, []],
  ['a kept claim', [claim(KEEP)], [], {}, []],
  ['another spelling of keep, on an upgrade', [claim(otherPolicy)], [], {}, ['error']],
  ['another spelling of keep, on an uninstall', [claim(otherPolicy)], undefined, {}, []],
  ['a StatefulSet that leaves its claims', [statefulSet()], [], {}, []],
  [
    'a scale-down that deletes claims',
    [statefulSet({ whenScaled: 'Delete' })],
    [statefulSet({ whenScaled: 'Delete' }, 1)],
    {},
    ['warning'],
  ],
  ['an uninstall', [claim()], undefined, {}, ['error']],
  ['a -destroy plan', [claim()], undefined, { entry: {} }, ['warning']],
  ['a replacement', [claim()], [claim()], renamed, ['error']],
  ['a release that is forgotten', [claim()], undefined, { actions: ['forget'] }, []],
  ['an install that fails on its own name first', [claim()], [claim()], { actions: ['create', 'delete'] }, []],
  ['a hook that runs again', [everyTime], [everyTime], {}, ['error']],
  ["the release's namespace as a hook", undefined, [namespace('platform', hook('pre-install'))], {}, ['error']],
  ['a new hook', [], [everyTime], {}, []],
  ['an install hook that is dropped', [claim(hook('pre-install'))], [], {}, []],
  ['a claim that becomes a hook', [claim()], [everyTime], {}, ['error']],
  ['a definition that is a hook', [definition({}, hook('pre-install'))], [definition({}, hook('pre-upgrade'))], {}, []],
  ['a post-renderer', [claim()], [], { before: { postrender: { binary_path: 'kustomize' } } }, ['warning']],
])('%s', async (_, old, fresh, change, expected) => {
  expect(severities(await found(old, fresh, change))).toEqual(expected);
});

test.each([
  [{}, ['error']],
  [{ actions: ['delete'], entry: { action_reason: 'delete_because_no_resource_config' } }, ['error']],
  [{ before: { status: 'failed' } }, []],
])("the plan's manifest is enough, unless it is that of a failed revision: %j", async (change, expected) => {
  expect(severities(await findingsOf(manifestPlan([claim()], [], change), 'data-deleted'))).toEqual(expected);
});

test.each([
  ['kubectl delete pvc --all', ['warning']],
  ['kubectl delete -n prod pvc --all', ['warning']],
  ['kubectl delete --namespace "$NS" -l app=db --wait=false secret,pvc', ['warning']],
  ['kubectl delete \\\n  --ignore-not-found \\\n  crd widgets.example.test', ['warning']],
  ['kubectl delete --ignore-not-found job pvc', []],
  ['kubectl delete -n ns job migrate', []],
  ['kubectl delete -l namespace=prod pod', []],
])('a delete hook that runs %j', async (script, expected) => {
  const spec = { containers: [{ name: 'clean', image: 'example.test/kubectl', command: ['sh', '-c', script] }] };
  expect(severities(await found([object('v1', 'Pod', 'clean', { spec }, hook('pre-delete'))], undefined))).toEqual(
    expected,
  );
});

test.each([
  [2, ['warning']],
  [1, []],
  [null, []],
])(
  'a StatefulSet with %j replicas leaves them to an autoscaler, which resets them to 1',
  async (replicas, expected) => {
    const [old, fresh] = [replicas, null].map(count => statefulSet({ whenScaled: 'Delete' }, count));
    expect(severities(await found([old], [fresh]))).toEqual(expected);
  },
);

test.each([
  ['comes first', 'create', ['kubernetes_annotations.keep'], []],
  ['races with the upgrade', 'create', [], ['error']],
  ['is applied already', 'no-op', [], []],
  ['is updated, but had keep before', 'update', [], []],
  ['is destroyed', 'delete', ['kubernetes_annotations.keep'], ['error']],
])('a resource that annotates the claim with keep and %s', async (_, action, needs, expected) => {
  const target = {
    api_version: 'v1',
    kind: 'PersistentVolumeClaim',
    metadata: [{ name: 'data', namespace: 'platform' }],
  };
  const annotation = otherResource('kubernetes_annotations.keep', action, { ...target, ...KEEP });
  const findings = await findingsWith('data-deleted', annotation, releaseWith('app', [claim()], [], { needs }));
  expect(severities(findings)).toEqual(expected);
});

test.each([
  ['kubernetes_persistent_volume_claim', 'app', ['error']],
  ['kubernetes_config_map', 'app', ['warning']],
  ['kubernetes_persistent_volume_claim', 'other', []],
])('a %s is deleted, and its annotations name the release %s', async (type, owner, expected) => {
  const annotations = { 'meta.helm.sh/release-name': owner, 'meta.helm.sh/release-namespace': 'platform' };
  const metadata = [{ name: 'data', labels: { 'app.kubernetes.io/managed-by': 'Helm' }, annotations }];
  const plan = planWith(otherResource(`${type}.old`, 'delete', { metadata }), releaseWith('app', [], []));
  expect(severities(await findingsOf(plan, 'data-deleted'))).toEqual(expected);
});

test("a new release does not own a deleted object that has only Helm's label", async () => {
  const crd = definition({}, { labels: { 'app.kubernetes.io/managed-by': 'Helm' } });
  const deleted = otherResource('kubectl_manifest.crd', 'delete', { yaml_body: JSON.stringify(crd) });
  expect(await findingsWith('data-deleted', deleted, releaseWith('app', undefined, []))).toEqual([]);
});

describe('a namespace that another provider deletes, from the plan alone', () => {
  const typed = (action, name = 'platform') =>
    otherResource('kubernetes_namespace.own', action, { metadata: [{ name }] });
  const byKubectl = values =>
    otherResource('kubectl_manifest.own', 'delete', { yaml_body: JSON.stringify(namespace('platform')), ...values });
  const unchanged = releaseWith('app', [], [], { actions: ['no-op'] });

  test.each([
    ['under a release that stays', [typed('delete'), unchanged], ['error']],
    ['under one that is upgraded', [typed('delete'), releaseWith('app', [], [])], ['error']],
    ['through kubectl_manifest', [byKubectl(), unchanged], ['error']],
    ['not with apply_only', [byKubectl({ apply_only: true }), unchanged], []],
    ['not if it is only forgotten', [typed('forget'), unchanged], []],
    ['not if it is another', [typed('delete', 'other'), unchanged], []],
    ['not if the release is uninstalled too', [typed('delete'), releaseWith('app', [], undefined)], []],
    ['not if the release is new', [typed('delete'), releaseWith('app', undefined, [])], []],
  ])('%s', async (_, resources, expected) => {
    expect(severities(await findingsOf(planWith(...resources), 'data-deleted'))).toEqual(expected);
  });
});

describe('a deleted namespace in which a release of another namespace has objects', () => {
  const deleted = otherResource('kubernetes_namespace.data', 'delete', { metadata: [{ name: 'data' }] });
  const [inside, outside] = [{ namespace: 'data' }, { namespace: 'other' }];
  const withAccount = [account('web', inside)];

  test.each([
    ['a claim', [...withAccount, claim(inside)], [...withAccount, claim(inside)], ['error']],
    ['an object without data', withAccount, withAccount, ['warning']],
    ['one that the upgrade removes', withAccount, [], []],
    ['a claim elsewhere', [claim(outside)], [claim(outside)], []],
  ])('%s', async (_, old, fresh, expected) => {
    expect(severities(await findingsWith('data-deleted', deleted, releaseWith('app', old, fresh)))).toEqual(expected);
  });
});
