import { deployment, manifestPlan, podSpec, secret } from '../../support/charts';
import { findingsOf } from '../../support/rules';

const check = (old, fresh, release = {}, rule = 'immutable-field') =>
  findingsOf(manifestPlan([old], [fresh], release), rule);
const selecting = (matchLabels, labels = matchLabels) => ({
  ...deployment(),
  spec: { selector: { matchLabels }, template: { metadata: { labels }, spec: podSpec([]) } },
});
const statefulSet = (storage, spec = {}, name = 'data') => ({
  ...deployment(),
  kind: 'StatefulSet',
  spec: {
    ...deployment().spec,
    volumeClaimTemplates: [
      { metadata: { name }, spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage } } } },
    ],
    ...spec,
  },
});
const job = (image, spec = {}) => ({
  apiVersion: 'batch/v1',
  kind: 'Job',
  metadata: { name: 'migrate' },
  spec: { template: { spec: { ...podSpec([], { image }), restartPolicy: 'Never' } }, ...spec },
});

test('a changed selector is a likely error that names the object and the field', async () => {
  expect(await check(selecting({ app: 'a' }), selecting({ app: 'b' }))).toMatchObject([
    {
      severity: 'error',
      confidence: 'likely',
      object: 'Deployment/web',
      message: 'helm_release.app cannot update Deployment web: spec.selector.matchLabels.app cannot change',
      snippet: 'kubectl --namespace=platform delete Deployment/web',
    },
  ]);
});

test('pods that the new selector matches are left running', async () => {
  const labels = { app: 'a', tier: 'b' };
  const [{ snippet }] = await check(selecting(labels), selecting({ app: 'a' }, labels));
  expect(snippet).toBe('kubectl --namespace=platform delete Deployment/web --cascade=orphan');
});

test("the commands grow each of a StatefulSet's claims", async () => {
  const [{ snippet }] = await check(statefulSet('1Gi', { replicas: 2 }), statefulSet('2Gi', { replicas: 3 }));
  expect(snippet.split('\n')).toEqual([
    `kubectl --namespace=platform patch pvc data-web-0 data-web-1 --patch '{"spec":{"resources":{"requests":{"storage":"2Gi"}}}}'`,
    'kubectl --namespace=platform delete StatefulSet/web --cascade=orphan',
  ]);
});

test('a renamed claim template comes with a word about its data', async () => {
  const [{ details }] = await check(statefulSet('1Gi'), statefulSet('1Gi', {}, 'storage'));
  expect(details.join()).toContain('no longer mount the data');
});

test.each([
  [{}, 'error'],
  [{ ttlSecondsAfterFinished: 60 }, 'warning'],
])('a Job with %j gets an image: %s', async (spec, severity) => {
  expect(await check(job('a:1', spec), job('a:2', spec))).toMatchObject([{ severity }]);
});

test('force_update on a Job gives one finding, which says to remove it', async () => {
  const forced = [job('a:1'), job('a:1'), { after: { force_update: true } }];
  expect(await check(...forced)).toMatchObject([
    { severity: 'error', fix: expect.stringContaining('remove force_update') },
  ]);
  expect(await check(...forced, 'invalid-object')).toEqual([]);
});

test.each([
  ['an equal quantity', statefulSet('1Gi'), statefulSet('1024Mi'), {}],
  [
    'a default that is spelled out',
    statefulSet('1Gi'),
    statefulSet('1Gi', { podManagementPolicy: 'OrderedReady' }),
    {},
  ],
  ['a release that is replaced', job('a:1'), job('a:2'), { actions: ['delete', 'create'] }],
  ['a Secret that only now becomes immutable', secret({ data: { a: 'YQ==' } }), secret({ immutable: true }), {}],
  ['a value that the manifest masks on one side', job('a:1'), job('a:(sensitive value 1f2e)'), {}],
])('silent for %s', async (_, old, fresh, release) => {
  expect(await check(old, fresh, release)).toEqual([]);
});

test('a key that comes from a hidden value is not shown', async () => {
  const hidden = { set_sensitive: [{ name: 'user', value: 'alice' }] };
  const release = { before: hidden, after: hidden, live: { user: '(sensitive value)' } };
  const findings = await check(selecting({ app: 'a' }), selecting({ app: 'a', 'team-alice': 'b' }), release);
  expect(findings).toHaveLength(1);
  expect(JSON.stringify(findings)).not.toContain('alice');
});

test.each([
  ['kubectl delete statefulset web --cascade=orphan', 'warning'],
  ['kubectl delete sts -l app=db --cascade=orphan', 'warning'],
  ['kubectl delete statefulsets.apps -l app=db', 'warning'],
  ['kubectl delete pods -l app=db', 'error'],
  ['migrate --delete-old web', 'error'],
])('with a pre-upgrade hook that runs "%s": %s', async (command, severity) => {
  const hook = job('a:1');
  hook.metadata.annotations = { 'helm.sh/hook': 'pre-upgrade' };
  hook.spec.template.spec.containers[0].command = ['sh', '-c', command];
  const plan = manifestPlan([statefulSet('1Gi')], [statefulSet('2Gi'), hook]);
  expect(await findingsOf(plan, 'immutable-field')).toMatchObject([{ severity }]);
});
