import { chartDiff } from '../../../src/commands/report/chart-diff';
import { prepare } from '../../../src/commands/prepare/from-plan';
import { parsePlan } from '../../../src/terraform/plan/parse';
import { chartSections } from '../../../src/output/diff/chart-sections';
import {
  chartFolder,
  deployment,
  manifestPlan,
  plain,
  secret,
  standInHelm,
  upgradePlan,
  withoutHelm,
} from '../../support/charts';

async function linesOf(plan, options = {}) {
  const analysis = await prepare(parsePlan(JSON.stringify(plan)), options);
  const diff = chartDiff(analysis, analysis.releases[0]);
  return diff && Object.fromEntries(chartSections(diff).map(({ title, lines }) => [title, lines]));
}
const objectLines = async (...args) => (await linesOf(...args))['Rendered objects'];

test('without charts or a manifest there is nothing to add', async () => {
  expect(await linesOf(upgradePlan())).toBeUndefined();
});

test("upstream's changes and the collisions are listed apart", async () => {
  const charts = chartFolder(
    { values: { tag: 'v1', size: 1, args: ['a'] } },
    { values: { tag: 'v2', size: 2, args: ['a', 'b'] }, templates: { 'a.yaml': '{{ toYaml .Values }}' } },
  );
  expect(await linesOf(upgradePlan({ old: { tag: 'v1', size: 5, args: ['c'] } }), withoutHelm(charts))).toEqual({
    "The chart's defaults": ['+ args[1]: "b"', '~ size: 1 -> 2', '~ tag: "v1" -> "v2"'],
    'Where your values meet the new chart': [
      '! tag: a copy of the old default holds back the new default "v2"',
      '! size: your value overrides the new default 2',
      '! args: yours hides 1 default item',
      '      "b"',
    ],
    'Rendered objects': ['  no object changes'],
  });
});

test('definitions and version labels fold to a line each, but not a selector', async () => {
  const objects = version => {
    const labels = { 'helm.sh/chart': `app-${version}`, 'app.kubernetes.io/version': version };
    return [
      {
        apiVersion: 'apiextensions.k8s.io/v1',
        kind: 'CustomResourceDefinition',
        metadata: { name: 'widgets' },
        spec: { a: version, b: version, c: version },
      },
      { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'web', labels } },
      { apiVersion: 'v1', kind: 'Service', metadata: { name: 'web', labels }, spec: { selector: { version } } },
      { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: `v${version}` } },
    ];
  };
  expect(await objectLines(manifestPlan(objects('1'), objects('2')))).toEqual([
    '- ConfigMap v1',
    '+ ConfigMap v2',
    '~ Service web',
    '~     spec.selector.version: "1" -> "2"',
    '~ 3 changes in 1 CustomResourceDefinition',
    '~ 4 version labels on 2 objects',
  ]);
});

test('a change that three objects share is printed once', async () => {
  const objects = (level, size) =>
    ['a', 'b', 'c'].map(name => ({
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { name },
      data: { level, ...(name === 'b' && { size }) },
    }));
  expect(await objectLines(manifestPlan(objects('info', '1'), objects('warn', '2')))).toEqual([
    '~ ConfigMap b',
    '~     data.size: "1" -> "2"',
    '  The same in each of 3 objects:',
    '~ ConfigMap a',
    '~ ConfigMap b',
    '~ ConfigMap c',
    '~     data.level: "info" -> "warn"',
  ]);
});

test("containers' own names do not keep their changes apart", async () => {
  const objects = image => ['a', 'b', 'c'].map(name => ({ ...deployment([], { name, image }), metadata: { name } }));
  expect((await objectLines(manifestPlan(objects('v1'), objects('v2')))).slice(4)).toEqual([
    '~     spec.template.spec.containers[0].image: "v1" -> "v2"',
  ]);
});

describe('beside a hidden value', () => {
  const hiddenPin = { set_sensitive: [{ name: 'pin', value: 'olden' }] };
  const linesWith = script => {
    const PATH = standInHelm(`
      const [{ pin }, level] = [JSON.parse(input), args.at(-1).endsWith('2.0.0') ? 'warn' : 'info'];
      const print = (name, data) => console.log('---\\n# Source: app/templates/a.yaml\\n' + JSON.stringify({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name }, data }));
      ${script}`);
    const chart = {
      templates: { 'a.yaml': 'kind: ConfigMap\nname: {{ .Release.Name }}-settings\ndata: {level: info}' },
    };
    const plan = upgradePlan({ before: hiddenPin, after: hiddenPin, live: { pin: '(sensitive value)' } });
    return objectLines(plan, { charts: { directories: [chartFolder(chart, chart)], env: { PATH } } });
  };

  test('an object that it names is known by its template, and its other changes show', async () => {
    expect(await linesWith('print(pin.toUpperCase(), { level, sum: pin + level });')).toEqual([
      '~ ConfigMap (sensitive value), from app/templates/a.yaml',
      '~     data.level: "info" -> "warn"',
      '~     data.sum: (sensitive value) -> (sensitive value)',
    ]);
  });

  test("with no witness, names show only if they are the chart's own words", async () => {
    expect(
      await linesWith(
        "if (pin !== 'olden') process.exit(1); print('app-settings', { level, [btoa(pin).slice(1)]: level });",
      ),
    ).toEqual([
      '~ ConfigMap app-settings',
      '~     data["(sensitive value)"]: (sensitive value) -> (sensitive value)',
      '~     data.level: (sensitive value) -> (sensitive value)',
    ]);
  });
});

describe('secrets', () => {
  const objects = text => [deployment([plain('SUM', text)]), secret({ stringData: { KEY: text } })];
  const path = '~     spec.template.spec.containers[0].env[0].value';
  const hidden = '(sensitive value) -> (sensitive value)';

  test("the provider's hash of a secret shows neither as a value nor as a key", async () => {
    const hashed = hash => [
      {
        apiVersion: 'v1',
        kind: 'ConfigMap',
        metadata: { name: 'web' },
        data: { dsn: `pg://(sensitive value ${hash})`, [`(sensitive value ${hash})`]: 'a' },
      },
    ];
    const lines = await objectLines(manifestPlan(hashed('39bfa31781e6b134'), hashed('0c4d2e8a71b95f36')));
    expect(lines).toContain(`~     data.dsn: ${hidden}`);
    expect(lines.join()).not.toMatch(/39bf|0c4d/);
  });

  test("a Secret's data never shows", async () => {
    expect(await objectLines(manifestPlan(objects('a'), objects('b')))).toEqual([
      '~ Deployment web',
      `${path} (name=SUM): "a" -> "b"`,
      '~ Secret env',
      `~     stringData.KEY: ${hidden}`,
    ]);
  });

  test.each([
    ['a hidden value', { after: { set_sensitive: [{ name: 'pin', value: '7' }] } }],
    ['a value set by hand', { live: { password: 'by-hand' } }],
    ['set_wo', { after: { set_wo_revision: 1 } }],
    ['a mark on the manifest', { sensitive: { manifest: true } }],
  ])('no field of a manifest shows beside %s', async (_, release) => {
    expect(await objectLines(manifestPlan(objects('a'), objects('b'), release))).toContain(`${path}: ${hidden}`);
  });

  test('--show-sensitive lifts it', async () => {
    expect(await objectLines(manifestPlan(objects('a'), objects('b')), { showSensitive: true })).toContain(
      '~     stringData.KEY: "a" -> "b"',
    );
  });
});
