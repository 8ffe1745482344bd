// When Helm runs each hook, and what the hook finds at that moment.
import { analyze } from '../../../src/commands/analyze';
import {
  account,
  claim,
  hook,
  KEEP,
  object,
  otherResource,
  planWith,
  releaseWith,
  renderingObjects,
} from '../../support/apply';
import { offVoice } from '../../support/rules';

const job = (metadata, { container, ...spec } = {}) => {
  const containers = [{ name: 'main', image: 'example.test/app', ...container }];
  return object(
    'batch/v1',
    'Job',
    'task',
    { spec: { template: { spec: { restartPolicy: 'Never', containers, ...spec } } } },
    metadata,
  );
};
const weighted = (weight, { annotations }) => ({ annotations: { ...annotations, 'helm.sh/hook-weight': weight } });
const budget = events => object('policy/v1beta1', 'PodDisruptionBudget', 'web', {}, hook(events));
const install = (...objects) => releaseWith('app', undefined, objects);
const uninstall = (...objects) => releaseWith('app', objects, undefined);
const replacement = (old, change) => releaseWith('app', old, [], { actions: ['delete', 'create'], ...change });

async function found(...resources) {
  const report = await analyze(JSON.stringify(planWith(...resources)), renderingObjects());
  expect(offVoice(report)).toEqual([]);
  return report.findings.filter(finding => finding.object).map(({ severity, rule }) => `${severity} ${rule}`);
}

describe('delete hooks', () => {
  const running = (events, ...args) => job(hook(events), { container: { args } });
  const numberInEnv = job(hook('pre-delete'), { container: { env: [{ name: 'A', value: 1 }] } });

  test.each([
    ['a removed API', uninstall(budget('pre-delete')), ['error api-missing']],
    ['the same in a replacement', replacement([budget('post-delete')]), ['error api-missing']],
    [
      'the same with hooks off in the old release',
      replacement([budget('pre-delete')], { before: { disable_webhooks: true }, after: {} }),
      [],
    ],
    [
      'the same with hooks off in the new one',
      replacement([budget('pre-delete')], { after: { disable_webhooks: true } }),
      ['error api-missing'],
    ],
    ['the same in an upgrade', releaseWith('app', [budget('pre-delete')], []), []],
    ['the same in the new chart', install(budget('pre-delete')), []],
    [
      'the same in a release that is forgotten',
      replacement([budget('pre-delete')], { actions: ['forget', 'create'], after: { name: 'other' } }),
      [],
    ],
    ['an invalid object', uninstall(account('Web', hook('Post-Delete'))), ['error invalid-object']],
    ['a number in env', uninstall(numberInEnv), ['error invalid-object']],
    [
      'one that the install left',
      uninstall(account('web', hook('pre-install,pre-delete', 'hook-failed'))),
      ['error object-conflict'],
    ],
    ['the same, deleted first', uninstall(account('web', hook('pre-install,pre-delete'))), []],
    [
      'one with the name of a deleted object',
      uninstall(account(), account('web', hook('post-delete', 'hook-failed'))),
      [],
    ],
    ['a claim that the install left', uninstall(claim(hook('pre-install,post-delete'))), ['error data-deleted']],
    ['a new claim', uninstall(claim(hook('post-delete'))), []],
    [
      'a command that deletes claims',
      uninstall(running('post-delete', 'delete', 'pvc', '--all')),
      ['warning data-deleted'],
    ],
    [
      'one in a script',
      uninstall(running('pre-delete', 'kubectl delete --wait=false sts,crds -l a')),
      ['warning data-deleted'],
    ],
    ['one that deletes other things', uninstall(running('post-delete', 'kubectl delete pod pvc-1 --namespace a')), []],
  ])('%s', async (_, release, expected) => {
    expect(await found(release)).toEqual(expected);
  });

  test('the new release meets what a delete hook of the old one leaves', async () => {
    const replaced = policy =>
      releaseWith('app', [account('web', hook('post-delete', policy))], [account()], { actions: ['delete', 'create'] });
    expect(await found(replaced())).toEqual(['error object-conflict']);
    expect(await found(replaced('hook-succeeded'))).toEqual([]);
  });
});

describe("what a hook's pod needs", () => {
  const withAccount = events => job(hook(events), { serviceAccountName: 'web' });
  const secret = object('v1', 'Secret', 'login');
  const reading = secretRef => job(hook('pre-upgrade'), { container: { envFrom: [{ secretRef }] } });
  const mounting = (...volumeMounts) =>
    job(hook('pre-install'), {
      volumes: [{ name: 'login', secret: { secretName: 'login' } }],
      container: { volumeMounts },
    });

  test.each([
    ['an account from the manifest', install(account(), withAccount('pre-install')), true],
    ['the same after the manifest', install(account(), withAccount('post-install')), false],
    ['an account from elsewhere', install(withAccount('pre-install')), false],
    [
      'an account that the release may take over',
      releaseWith('app', undefined, [account(), withAccount('pre-install')], { after: { take_ownership: true } }),
      false,
    ],
    [
      'an earlier hook',
      install(account('web', weighted('-1', hook('pre-install', 'hook-succeeded'))), withAccount('pre-install')),
      false,
    ],
    [
      'a later hook',
      install(account('web', weighted('1', hook('pre-install', 'hook-succeeded'))), withAccount('pre-install')),
      true,
    ],
    ['an account that is still there', uninstall(account(), withAccount('pre-delete')), false],
    ['an account that is deleted', uninstall(account(), withAccount('post-delete')), true],
    ['an account that is kept', uninstall(account('web', KEEP), withAccount('post-delete')), false],
    ['a Secret that the upgrade adds', releaseWith('app', [], [secret, reading({ name: 'login' })]), true],
    ['an optional one', releaseWith('app', [], [secret, reading({ name: 'login', optional: true })]), false],
    ['one that the release has', releaseWith('app', [secret], [secret, reading({ name: 'login' })]), false],
    ['a mounted volume', install(secret, mounting({ name: 'login', mountPath: '/login' })), true],
    ['a volume that is not mounted', install(secret, mounting()), false],
  ])('%s', async (_, release, fails) => {
    expect(await found(release)).toEqual(fails ? ['error invalid-object'] : []);
  });

  test.each([
    [['helm_release.app'], ['error invalid-object']],
    [[], []],
  ])('an account from a resource that depends on %j', async (needs, expected) => {
    const metadata = [{ name: 'web', namespace: 'platform' }];
    const maker = otherResource('kubernetes_service_account_v1.web', 'create', { metadata }, { needs });
    expect(await found(maker, install(withAccount('pre-install')))).toEqual(expected);
  });
});

test.each([
  ['an object of the manifest', {}, ['error invalid-object']],
  ['a hook that is deleted first', hook('pre-install'), ['error invalid-object']],
  ['a hook that is deleted afterwards', hook('pre-install', 'hook-succeeded'), ['error invalid-object']],
  ['a hook that stays', hook('pre-install', 'hook-failed'), []],
])('generateName in %s', async (_, metadata, expected) => {
  expect(await found(install({ ...account(), metadata: { generateName: 'web-', ...metadata } }))).toEqual(expected);
});

test('a LimitRange needs a name, though the API server would give it one', async () => {
  const limits = { apiVersion: 'v1', kind: 'LimitRange', metadata: {}, spec: { limits: [] } };
  expect(await found(install(limits))).toEqual(['error invalid-object']);
});
