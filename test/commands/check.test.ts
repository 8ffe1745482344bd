import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { DEFAULT_CONFIG } from '../../src/config/config';
import { check as checkPlans } from '../../src/commands/check';
import { moduleLocationOf } from '../../src/commands/input/module-location';
import { chartFolder, withoutHelm } from '../support/charts';
import { folderWith } from '../support/cli';
import { planOf, releaseChange } from '../support/plans';

const PLAN = JSON.stringify(planOf([releaseChange()]));
const STATE = '{"format_version":"1.0","values":{}}';

async function check(top, names = ['.'], config = DEFAULT_CONFIG) {
  const options = { workspace: top, config };
  const results = await checkPlans(
    names.map(name => join(top, name)),
    options,
  );
  const short = label => label?.replace(`${top}/`, '');
  return {
    results,
    checked: results.units.map(({ label }) => short(label)),
    bad: results.inputFailures.map(({ unit }) => short(unit)),
  };
}

test.each([
  [['plan.json'], [undefined]],
  [['plan.json', './plan.json'], [undefined]],
  [['.'], ['a/b', 'a/other.json', 'c/plan.json', 'c/tfplan.json', 'plan.json']],
  [
    ['a', 'plan.json'],
    ['a/b', 'a/other.json', 'plan.json'],
  ],
])('%j is labelled %j', async (names, labels) => {
  const files = [
    'plan.json',
    'a/b/tfplan.json',
    'a/other.json',
    'c/plan.json',
    'c/tfplan.json',
    '.terraform/modules/x/plan.json',
    'notes.txt',
  ];
  expect((await check(folderWith(Object.fromEntries(files.map(name => [name, PLAN]))), names)).checked).toEqual(labels);
});

test.each([
  ['package.json', '{"name":"x"}'],
  ['list.json', '[1]'],
  ['state.json', STATE],
  ['tsconfig.json', '{\n  // a comment\n  "a": 1,\n}'],
  ['lines.json', '{"a":1}\n{"a":2}\n'],
  ['other.json', '{"format_version":"7.0"}'],
])('%s is passed over', async (name, content) => {
  const { checked, bad, results } = await check(folderWith({ [name]: content, 'ok.json': PLAN }));
  expect({ checked, bad, passedOver: results.passedOver }).toEqual({ checked: ['ok.json'], bad: [], passedOver: 1 });
});

test.each([
  ['empty', 'bad.json', ''],
  ['cut', 'bad.json', PLAN.slice(0, 200)],
  ['cut at once', 'bad.json', PLAN.slice(0, 9)],
  ['noisy', 'bad.json', `[command]terraform show\n${PLAN}`],
  ['errored', 'bad.json', JSON.stringify(planOf([], { errored: true }))],
  ['from the future', 'bad.json', PLAN.replace('1.2', '2.0')],
  ['a state', 'bad.tfplan.json', STATE],
])('a plan that is %s fails the run, and hides no other', async (_, name, content) => {
  expect(await check(folderWith({ [name]: content, 'ok.json': PLAN }))).toMatchObject({
    checked: ['ok.json'],
    bad: [name],
  });
});

test('a folder without a plan fails the run', async () => {
  const { results, checked } = await check(folderWith({ 'none/package.json': '{}', 'ok.json': PLAN }), [
    'none',
    'ok.json',
  ]);
  expect(checked).toEqual(['ok.json']);
  expect(results.inputFailures[0].message).toContain('the folder holds no plan');
});

test('links are followed, but not in circles', async () => {
  const top = folderWith({ 'plans/ok.json': PLAN, 'elsewhere/tfplan.json': PLAN });
  symlinkSync('.', join(top, 'plans/loop'));
  symlinkSync('../elsewhere', join(top, 'plans/linked'));
  expect((await check(top, ['plans'])).checked).toEqual(['linked', 'ok.json']);
});

test('a folder goes by its own name, not by that of a link to it', async () => {
  const top = folderWith({ 'prod/plan.json': PLAN });
  symlinkSync('prod', join(top, 'current'));
  expect((await check(top)).checked).toEqual(['prod']);
});

test.each([
  ['plan.json', 'plan.tfplan', []],
  ['a/plan.json', 'a/tfplan', []],
  ['prod.plan.json', 'prod.tfplan', []],
  ['dev/plan.json', 'prod/plan.tfplan', ['prod']],
  ['dev.json', 'prod.tfplan', ['prod.tfplan']],
])('beside %s, the damaged %s fails the units %j', async (json, saved, bad) => {
  const result = await check(folderWith({ [json]: PLAN, [saved]: 'PK\x03\x04' }));
  expect([result.checked.length, result.bad]).toEqual([1, bad]);
});

test('no ignore is called unused while a plan is unread', async () => {
  const config = { ...DEFAULT_CONFIG, ignores: [{ rule: 'set-syntax', address: 'a.b', reason: 'why', place: 'c:1' }] };
  const stale = async files => (await check(folderWith(files), ['.'], config)).results.staleIgnores;
  expect(await stale({ 'ok.json': PLAN })).toHaveLength(1);
  expect(await stale({ 'ok.json': PLAN, 'bad.json': '' })).toHaveLength(0);
});

test('no ignore is called unused if its rule lacked the charts', async () => {
  const ignores = ['unused-value', 'immutable-field'].map(rule => ({
    rule,
    address: '*',
    reason: 'why',
    place: 'c:1',
  }));
  const options = { config: { ...DEFAULT_CONFIG, ignores } };
  const path = join(folderWith({ 'ok.json': PLAN }), 'ok.json');
  expect((await checkPlans([path], options)).staleIgnores).toEqual([]);
  expect((await checkPlans([path], { ...options, ...withoutHelm(chartFolder({})) })).staleIgnores).toHaveLength(2);
});

test('a root module is placed in the repository, whatever the current folder', () => {
  const top = folderWith({ '.git/HEAD': '', 'infra/releases.tf': '', 'out/plan.json': PLAN });
  expect(moduleLocationOf('-', join(top, 'infra'), '/')).toMatchObject({
    folderInRepository: 'infra',
    fallbackFile: 'infra/releases.tf',
  });
  expect(moduleLocationOf(join(top, 'out/plan.json'), undefined, join(top, 'infra')).fallbackFile).toBe(
    'out/plan.json',
  );
  expect(moduleLocationOf('/elsewhere/plan.json', undefined, top).fallbackFile).toBe('plan.json');
});

test('a signed URL that is given in place of a path loses its credentials in the report', async () => {
  const { inputFailures } = await checkPlans(['https://ci:hunter2@plans.example.com/plan.json?sig=Zq8vT2mLx91pW']);
  expect(inputFailures).toMatchObject([{ message: expect.stringContaining('plans.example.com/plan.json') }]);
  expect(JSON.stringify(inputFailures)).not.toMatch(/hunter2|Zq8v/);
});
