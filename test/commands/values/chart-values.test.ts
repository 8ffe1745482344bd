import { chartValues } from '../../../src/commands/values/chart-values';
import { prepare } from '../../../src/commands/prepare/from-plan';
import { parsePlan } from '../../../src/terraform/plan/parse';
import { chartFiles, chartFolder, upgradePlan, withoutHelm } from '../../support/charts';

const charts = chartFolder(
  { values: { tag: 'v1' } },
  { values: { tag: 'v2', user: 'admin' }, files: chartFiles({ name: 'db', folder: 'charts/db', values: { port: 1 } }) },
);
const HIDDEN = '(sensitive value)';
const secrets = {
  after: {
    set_sensitive: [
      { name: 'global.pin', value: '7' },
      { name: 'user', value: 'admin' },
    ],
  },
  values: { tag: 'v2', db: { port: 2 } },
};

async function valuesOf(release, extent, folder = charts) {
  const analysis = await prepare(parsePlan(JSON.stringify(upgradePlan(release))));
  return chartValues(analysis, analysis.releases[0], extent, withoutHelm(folder).charts);
}

test('overrides drop copied defaults, and do not tell that a secret is one', async () => {
  expect(await valuesOf(secrets, 'overrides')).toEqual({ db: { port: 2 }, global: { pin: HIDDEN }, user: HIDDEN });
});

test("overrides keep a copy of a disabled subchart's default, which the parent may read", async () => {
  const files = chartFiles({ name: 'db', folder: 'charts/db', values: { port: 1 } });
  const optional = chartFolder({}, { metadata: { dependencies: [{ name: 'db', condition: 'db.enabled' }] }, files });
  const values = { db: { enabled: false, port: 1 } };
  expect(await valuesOf({ values }, 'overrides', optional)).toEqual(values);
});

test('a hidden global is hidden in the subchart too', async () => {
  expect(await valuesOf(secrets, 'all')).toEqual({
    tag: 'v2',
    user: HIDDEN,
    global: { pin: HIDDEN },
    db: { port: 2, global: { pin: HIDDEN } },
  });
});

test("reuse_values keeps the old chart's defaults", async () => {
  expect(await valuesOf({ after: { reuse_values: true } }, 'all')).toEqual({ tag: 'v1', db: { port: 1, global: {} } });
});

test('a missing chart is an error with its remedy', async () => {
  await expect(valuesOf({ version: '3.0.0' }, 'all')).rejects.toThrow(
    'helm_release.app: the chart app 3.0.0 was not found; pass --pull',
  );
});
