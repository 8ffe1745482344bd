import { releaseRows } from '../../../src/commands/report/rows';
import { analysisOf, releasePlan } from '../../support/releases';

const rowsOf = async (change, withDiffs = false) => releaseRows(await analysisOf(releasePlan(change)), withDiffs);
const chart = { chart: 'app', version: '1.0.0' };
const address = 'helm_release.app';

test.each([
  [{ actions: ['no-op'] }, []],
  [
    { actions: ['no-op'], entry: { previous_address: 'helm_release.old' } },
    [{ address, action: 'move', before: chart, after: chart, changedValues: 0 }],
  ],
  [
    { actions: ['no-op'], change: { importing: { id: 'x' } } },
    [{ address, action: 'import', before: chart, after: chart, changedValues: 0 }],
  ],
  [{ actions: ['delete'], live: { a: 1, b: 2 } }, [{ address, action: 'delete', before: chart, changedValues: 2 }]],
  [
    { actions: ['create'], unknown: { values: true, version: true } },
    [{ address, action: 'create', after: { chart: 'app' } }],
  ],
  [
    { after: { values: ['['] }, sensitive: { chart: true } },
    [{ address, action: 'update', before: { version: '1.0.0' }, after: { version: '1.0.0' } }],
  ],
])('%j', async (change, rows) => {
  expect(await rowsOf(change)).toEqual(rows);
});

test('changes come on request', async () => {
  expect((await rowsOf({ after: { values: ['a: 1'] } }, true))[0].changes).toEqual([
    { path: ['a'], kind: 'added', after: 1 },
  ]);
});

const withValues = { values: ['a: 1'], set_wo_revision: 1 };

test.each([
  ['sends', { after: { set_wo_revision: 2 } }, undefined],
  ['drops', { before: withValues, live: { a: 1 }, after: withValues }, undefined],
  ['installs', { actions: ['create'], after: { set_wo_revision: 1 } }, undefined],
  ['has no', { before: { set_wo_revision: null }, after: { set_wo_revision: null } }, 0],
])('an apply that %s set_wo values and changes no others', async (_, change, changedValues) => {
  const [row] = await rowsOf({ before: { set_wo_revision: 1 }, ...change });
  expect(row.changedValues).toBe(changedValues);
});
