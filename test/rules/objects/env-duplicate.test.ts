import { findingsWith, severities, upgradeWithUnknownEnv } from '../../support/apply';
import { deployment, fromField, manifestPlan, plain, podSpec } from '../../support/charts';
import { findingsOf } from '../../support/rules';

const check = (old, fresh, release = {}, make = deployment) =>
  findingsOf(manifestPlan(old && [make(old)], [make(fresh)], release), 'env-duplicate');
const custom = (apiVersion, kind) => env => ({ ...deployment(env), apiVersion, kind });
const [a, b, field] = [plain('A', 'a'), plain('A', 'b'), fromField('A')];

test.each([
  ['a new duplicate', [a], [a, b], {}, 'error', /defines A twice/],
  ['a duplicate in a new release', undefined, [a, b], { actions: ['create'] }, 'error', /twice/],
  ['a third entry', [a, b], [a, b, b], {}, 'error', /3 times/],
  ['an old pair with valueFrom', [field, a], [field, a], {}, 'warning', /twice/],
  ['a new pair of equal entries', [a], [a, a], {}, 'warning', /twice/],
  ['an old pair of plain values', [a, b], [a, b], {}, 'warning', /twice/],
  ['an old pair in a replaced release', [a, b], [a, b], { actions: ['delete', 'create'] }, 'warning', /twice/],
  ['a pair whose past is not known', undefined, [a, b], {}, 'warning', /twice/],
  ['the removal of one of a pair', [a, b], [a], {}, 'error', /deletes them all/],
  ['the removal of one of three', [a, b, b], [a, b], {}, 'error', /one of the 3/],
])('raised for %s', async (_, old, fresh, release, severity, message) => {
  expect(await check(old, fresh, release)).toMatchObject([{ severity, message: expect.stringMatching(message) }]);
});

test.each([
  ['names that differ in case', [a], [a, plain('a', 'b')], {}, deployment],
  ['a removal from the manifest of a failed upgrade', [a, b], [a], { before: { status: 'failed' } }, deployment],
  ['the removal of both', [a, b], [], {}, deployment],
  ['a removal that writes the survivor again', [field, a], [field], {}, deployment],
  ['a removal under force_update', [a, b], [a], { after: { force_update: true } }, deployment],
  ['a removal in a replaced release', [a, b], [a], { actions: ['delete', 'create'] }, deployment],
  ['a removal from a custom resource', [a, b], [a], {}, custom('argoproj.io/v1alpha1', 'Rollout')],
  [
    'one name in two containers',
    [a],
    [a],
    {},
    env => ({ ...deployment(env), spec: { ...podSpec(env), initContainers: podSpec(env).containers } }),
  ],
])('silent for %s', async (_, old, fresh, release, make) => {
  expect(await check(old, fresh, release, make)).toEqual([]);
});

test('an old pair in an object that is only renamed stays a warning', async () => {
  const named = name => [{ ...deployment([a, b]), metadata: { name } }];
  expect(await findingsOf(manifestPlan(named('v1'), named('v2')), 'env-duplicate')).toMatchObject([
    { severity: 'warning' },
  ]);
});

test('it says which entry wins', async () => {
  const [{ details }] = await check([a], [a, b, plain('B', '')]);
  expect(details.slice(0, 2)).toEqual([
    expect.stringContaining('the last one, env[1], wins'),
    expect.stringContaining('keeps the first, env[0]'),
  ]);
});

test('a new entry between the two makes the patch fail', async () => {
  const [{ details }] = await check([a], [a, plain('B', ''), b]);
  expect(details[1]).toContain('the API server refuses');
});

test("an unknown operator's containers get a warning", async () => {
  expect(await check([a], [a, b], {}, custom('example.com/v1', 'Widget'))).toMatchObject([
    { severity: 'warning', confidence: 'likely' },
  ]);
});

test.each([
  [
    plain('A', "it's $HOME"),
    {},
    `kubectl --namespace=platform set env Deployment/web --containers=main 'A=it'\\''s $HOME'`,
  ],
  [
    field,
    {},
    `kubectl --namespace=platform patch Deployment/web --patch '${JSON.stringify({ spec: { template: { spec: { containers: [{ name: 'main', env: [field] }] } } } })}'`,
  ],
  [
    plain('A', 'derived'),
    { after: { set_sensitive: [{ name: 'token', value: 'hunter2' }] } },
    'helm rollback --namespace=platform app 2',
  ],
])('the command restores %j', async (entry, release, snippet) => {
  expect(await check([entry, entry], [entry], release)).toMatchObject([{ snippet }]);
});

test("an old pair is not blamed for a change to a Job's immutable env", async () => {
  const job = env => ({
    apiVersion: 'batch/v1',
    kind: 'Job',
    metadata: { name: 'migrate' },
    spec: { template: { spec: { ...podSpec(env), restartPolicy: 'Never' } } },
  });
  const [old, fresh] = ['1', '2'].map(version => [a, a, plain('VERSION', version)]);
  expect(await check(old, fresh, {}, job)).toMatchObject([{ severity: 'warning' }]);
});

test.each([
  ["another variable's value", '[0].value', 'error'],
  ["another variable's name", '[0].name', 'warning'],
  ['its own value', '[1].value', 'warning'],
])('the removal of one of a pair while %s is unknown', async (_, field, severity) => {
  const host = plain('HOST', 'db');
  const release = upgradeWithUnknownEnv(field, [host, a, b], [host, a]);
  expect(severities(await findingsWith('env-duplicate', release))).toEqual([severity]);
});
