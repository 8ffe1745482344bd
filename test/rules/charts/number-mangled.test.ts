// Real templates are in test/live/advice/chart-values.test.ts.
import { chartFolder, manifestPlan, secret, upgradePlan, withRenders } from '../../support/charts';
import { findingsOf } from '../../support/rules';

const settings = text => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'settings' }, data: { a: text } });
const check = (yaml, object, more = {}) =>
  findingsOf(manifestPlan([], [object], { after: { values: [yaml] }, ...more }), 'number-mangled');

test.each([
  ['n1: 21600000', 'ms=2.16e+07', 'n1 is 21600000, and becomes 2.16e+07', 'certain'],
  ['n1: 0.00001', '1e-05', 'n1 is 0.00001, and becomes 1e-05', 'certain'],
  ['n1: 012345678909', 'arn:12345678909:role', 'n1 is 012345678909, and becomes 12345678909', 'certain'],
  ['n1: 12345678901234567891', 'id: 12345678901234567000', 'becomes 12345678901234567000', 'certain'],
  ['n1: 5', '%!d(float64=5)', 'n1 is 5, and becomes an error text of printf', 'certain'],
  ['n1: 1.10', 'web:1.1-alpine', 'n1 is 1.10, and becomes 1.1', 'likely'],
  ['base: &base {tag: 1.10}\nweb: {<<: *base}', 'web:1.1', 'base.tag is 1.10', 'likely'],
])('raised for %j as %s', async (yaml, text, detail, confidence) => {
  const [finding] = await check(yaml, settings(text));
  expect(finding).toMatchObject({ severity: 'warning', object: 'ConfigMap/settings', confidence });
  expect(finding.details[0]).toContain(detail);
});

test.each([
  ['a number that is kept', 'n1: 21600000', settings('21600000')],
  ['a longer number', 'n1: 1.10', settings('11.1 1.1.2 1.12')],
  ['the same number in a document', 'n1: 0.50', settings('ratio: 0.5\n')],
  ['a quantity', 'n1: 2000000', { ...settings(''), spec: { limits: { memory: '2e+06' } } }],
  ['a field that is a number', 'n1: 1.10', { ...settings(''), spec: { weight: 1.1 } }],
])('silent for %s', async (_, yaml, object) => {
  expect(await check(yaml, object)).toEqual([]);
});

test('a hidden number is found in a Secret, and not shown', async () => {
  const findings = await check('pin: 73519284', secret({ data: { pin: btoa('7.3519284e+07') } }), {
    sensitive: { values: [true] },
  });
  expect(findings).toHaveLength(1);
  expect(JSON.stringify(findings)).not.toContain('3519284');
});

test.each([
  [1, ({ tag }) => ({ image: `db:${tag}` })],
  [0, () => ({ image: 'db:8' })],
])('a render tells whether a short text comes from the number (%i)', async (count, render) => {
  const plan = upgradePlan({ version: '1.0.0', after: { values: ['tag: 8.0'] } });
  expect(await findingsOf(plan, 'number-mangled', withRenders(chartFolder({}), render))).toHaveLength(count);
});

test.each([
  ['raw', ({ raw, cast }) => ({ a: raw.toExponential().replace('+', '+0'), b: String(cast) })],
  ['raw and cast', ({ raw, cast }) => ({ a: [raw, cast].map(one => one.toExponential().replace('+', '+0')).join() })],
])('a render tells which of two equal numbers is mangled: %s', async (names, render) => {
  const plan = upgradePlan({ version: '1.0.0', after: { values: ['raw: 21600000\ncast: 21600000'] } });
  expect(await findingsOf(plan, 'number-mangled', withRenders(chartFolder({}), render))).toMatchObject([
    { message: `helm_release.app will not get ${names} as written`, confidence: 'certain' },
  ]);
});

test('without the chart, either of two equal numbers may be the mangled one', async () => {
  expect(await check('raw: 21600000\ncast: 21600000', settings('2.16e+07'))).toMatchObject([{ confidence: 'likely' }]);
});
