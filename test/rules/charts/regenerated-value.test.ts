// Lookups and hooks need real templates: see test/live/chart-renders.test.ts.
import { chartFolder, standInHelm, upgradePlan } from '../../support/charts';
import { findingsOf } from '../../support/rules';

const directories = [chartFolder({ templates: { 'settings.yaml': '{{ .Values.stamp | default now }}' } })];
const PATH = standInHelm(`
  const data = { level: 'info', stamp: JSON.parse(input).stamp ?? String(Math.floor(Date.now() / 1000)) };
  console.log('# Source: app/templates/settings.yaml');
  console.log(JSON.stringify({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'settings' }, data }));`);
const check = values =>
  findingsOf(upgradePlan({ values, version: '1.0.0' }), 'regenerated-value', {
    charts: { directories, env: { PATH } },
  });

test('raised for a field that changes with the second', async () => {
  expect(await check({})).toMatchObject([
    { severity: 'warning', message: 'helm_release.app changes data.stamp of ConfigMap settings on every upgrade' },
  ]);
});

test('silent when a value takes its place', async () => {
  expect(await check({ stamp: 'fixed' })).toEqual([]);
});

const template = { metadata: { annotations: { stamp: 'STAMP' } } };

test.each([
  ['apps/v1', 'Deployment', { spec: { template } }, true],
  ['apps/v1', 'StatefulSet', { spec: { template, updateStrategy: { type: 'OnDelete' } } }, false],
  ['batch/v1', 'CronJob', { spec: { jobTemplate: { spec: { template } } } }, false],
  ['v1', 'ConfigMap', { data: { template: 'STAMP' } }, false],
])('a restart is foretold only where pods restart: %s %s', async (apiVersion, kind, fields, restarts) => {
  const object = JSON.stringify({ apiVersion, kind, metadata: { name: 'web' }, ...fields });
  const PATH = standInHelm(`
    console.log('# Source: app/templates/settings.yaml');
    console.log('${object}'.replace('STAMP', Math.floor(Date.now() / 1000)));`);
  const [{ details }] = await findingsOf(upgradePlan({ values: { a: 1 }, version: '1.0.0' }), 'regenerated-value', {
    charts: { directories, env: { PATH } },
  });
  expect(details.join().includes('restarts the pods')).toBe(restarts);
});
