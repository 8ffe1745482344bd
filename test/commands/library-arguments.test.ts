import {
  analyze,
  check,
  diff,
  diffPlans,
  fixPlans,
  formatDiff,
  formatReport,
  formatValues,
  InputError,
  lint,
  values,
} from '../../src';
import { planOf, releaseChange } from '../support/plans';

const PLAN = planOf([releaseChange()]);

describe.each([check, diffPlans, fixPlans, lint])('%p', command => {
  test.each([
    ['an empty list, as from a glob that matched nothing', []],
    ['a string in place of a list', 'missing'],
  ])('refuses %s', async (_, paths) => {
    const result = command(paths);
    await expect(result).rejects.toThrow(InputError);
    await expect(result).rejects.toThrow('no path was given');
  });
});

test.each([
  ['formatReport', async () => formatReport(await analyze(PLAN), { format: 'xml' }), 'text, json, markdown, github'],
  ['formatDiff', async () => formatDiff(await diff(PLAN), { format: 'xml' }), 'text, markdown, json'],
  ['formatValues', () => formatValues({}, 'xml'), 'yaml, json'],
])('%s refuses an unknown format', async (_, format, formats) => {
  await expect(format()).rejects.toThrow(InputError);
  await expect(format()).rejects.toThrow(`there is no format "xml". Use ${formats}`);
});

test.each([
  ['analyze', () => analyze(PLAN, { charts: { pull: true } })],
  ['analyze with the cluster', () => analyze(PLAN, { charts: { cluster: true } })],
  ['diff', () => diff(PLAN, { charts: { pull: true } })],
  ['values', () => values(PLAN, 'helm_release.app', { besideChart: { extent: 'all', options: { pull: true } } })],
])('%s refuses chart options without env', async (_, command) => {
  await expect(command()).rejects.toThrow(InputError);
  await expect(command()).rejects.toThrow('the chart options have no env');
});
