import fc from 'fast-check';
import { closingLines, countsLine } from '../../../src/output/content/closing';
import { runVerdict } from '../../../src/output/content/verdict';
import { finding, NOT_CHECKED, row, runOf, unit } from '../../support/reports';

const closingLine = run => closingLines(run).at(-1);
const fails = (address, fields) => finding(address, { outcome: { kind: 'fails', summary: 'x' }, ...fields });
const deletes = (address, fields) => finding(address, { outcome: { kind: 'deletes', summary: 'x' }, ...fields });
const warning = finding('a.w', { severity: 'warning' });
const releases = [row('a'), row('b'), row('new', { action: 'create' })];
const inputFailures = [{ message: 'cut short' }];

test.each([
  [{ releaseCount: 0 }, {}, 'No findings in the plan. There are no Helm releases.'],
  [{ examined: ['plan', 'source'] }, {}, 'No findings in the plan and the source. No release changes.'],
  [{ releases, releaseCount: 9 }, {}, 'No findings in the plan. 3 of 9 releases change.'],
  [{ ignored: [finding()] }, {}, 'No findings in the plan; 1 ignored. No release changes.'],
  [{ notChecked: [NOT_CHECKED] }, {}, 'Partly checked: no findings so far; 1 item not checked. No release changes.'],
  [{ findings: [warning] }, {}, 'No errors, but 1 warning. No release changes.'],
  [{ findings: [warning] }, { failOn: 'warning' }, 'Do not apply: 1 warning, and fail-on is warning.'],
  [{ findings: [finding()] }, { failOn: 'never' }, 'Passed only because fail-on is never: 1 error.'],
  [{}, { inputFailures }, 'Do not apply yet: the check is incomplete.'],
  [{ findings: [finding()] }, { inputFailures }, 'Do not apply: 1 error; the check is incomplete.'],
  [
    { releases, findings: [fails('a'), fails('a'), deletes('b', { object: 'Namespace/x' }), finding()] },
    {},
    'Do not apply: 1 upgrade will fail, 1 upgrade will delete data, and there is 1 other error.',
  ],
  [{ releases, findings: [fails('a'), fails('new')] }, {}, 'Do not apply: 2 changes will fail.'],
  [{ releases, findings: [fails('new', { confidence: 'likely' })] }, {}, 'Do not apply: 1 install will likely fail.'],
  [
    { releases, findings: [fails('a'), fails('b', { confidence: 'likely' })] },
    {},
    'Do not apply: 2 upgrades will fail (1 of them likely).',
  ],
  [
    { releases, findings: [fails('a', { confidence: 'likely' }), fails('a')] },
    {},
    'Do not apply: 1 upgrade will fail.',
  ],
  [
    { releases, findings: [deletes('a', { severity: 'warning' })] },
    {},
    'No errors, but 1 release will be uninstalled. 3 releases change.',
  ],
  [{ examined: ['source'], findings: [finding(), warning] }, {}, '1 error, 1 warning in the source.'],
  [{ examined: ['source'] }, {}, 'No findings in the source.'],
])('verdict %#', (report, run, message) => {
  expect(runVerdict(runOf([unit(report)], run)).message).toBe(message);
});

test('it says "Do not apply" exactly when the run does not pass', () => {
  const severities = fc.array(fc.constantFrom('error', 'warning', 'note'), { maxLength: 3 });
  const thresholds = fc.constantFrom('error', 'warning', 'note', 'never');
  fc.assert(
    fc.property(severities, thresholds, fc.boolean(), fc.boolean(), (levels, failOn, hasFailed, hasOutcome) => {
      const findings = levels.map(severity => (hasOutcome ? fails : finding)('a', { severity }));
      const run = runOf([unit({ findings })], { failOn, inputFailures: hasFailed ? inputFailures : [] });
      const { status, message } = runVerdict(run);
      expect(message.startsWith('Do not apply')).toBe(status !== 'passed');
      expect(message).not.toMatch(/safe|: [.,;]|but \./i);
    }),
    { seed: 13, numRuns: 300 },
  );
});

test.each([
  [
    ['plan'],
    'Checked the plan. Add --source DIR to read the source, and --pull or --charts DIR to render the charts too.',
  ],
  [
    ['plan', 'source', 'charts'],
    'Checked the plan, the source and the charts. Add --cluster to ask the API server too.',
  ],
  [['plan', 'source', 'charts', 'cluster'], 'Checked the plan, the source, the charts and the cluster.'],
  [['source'], 'Checked the source. Run "tfhelm plan" to see what an apply will do.'],
])('the closing line for %j', (examined, line) => {
  expect(closingLine(runOf([unit({ examined, releases })]))).toBe(line);
});

test('of many plans, only what was examined for all that have releases counts', () => {
  const withSource = unit({ examined: ['plan', 'source'] });
  expect(closingLine(runOf([withSource, unit({ releaseCount: 0 })]))).toBe('Checked the plan and the source.');
  expect(closingLine(runOf([withSource, unit()]))).toMatch(/^Checked the plan\. Add --source/);
});

test('tfhelm fix is mentioned only where it has an edit', () => {
  const lineFor = (...findings) => countsLine(runOf([unit({ findings })]));
  expect(lineFor(finding())).toBe('1 error in 1 release.');
  expect(lineFor(finding('a', { fixable: true }), warning)).toMatch(
    /"tfhelm fix" can rewrite the source for 1 of them/,
  );
});
