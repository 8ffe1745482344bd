import { renderGithub } from '../../../src/output/ci/github';
import { renderGitlab } from '../../../src/output/ci/gitlab';
import { renderSarif } from '../../../src/output/ci/sarif';
import { at, finding, NOT_CHECKED, runOf, unit, replaced } from '../../support/reports';

const moduleLocation = { folder: '.', folderInRepository: 'infra/eu west', fallbackFile: 'infra/eu west/main.tf' };
const runWith = (...findings) => runOf([unit({ moduleLocation, findings })]);
const FAILED = { inputFailures: [{ unit: 'db', message: 'db/tfplan.json: the plan is empty' }] };

describe('github', () => {
  test("an annotation has its place in the repository, and the runner's escapes", () => {
    const made = finding('a.b', { message: '100% replaced', fix: 'do this', location: at(14, '../a,b:c/x.tf') });
    expect(renderGithub(runWith(made))).toBe(
      '::error file=infra/a%2Cb%3Ac/x.tf,line=14,endLine=14,col=15,endColumn=55,title=tfhelm needless-replace::100%25 replaced%0Afix: do this\nDo not apply: 1 error.\n1 error in 1 release.\nChecked the plan. Add --source DIR to read the source too.\n',
    );
  });

  test('a range of several lines has no columns, and a note is a notice', () => {
    expect(renderGithub(runWith(finding('a.b', { severity: 'note', location: { ...at(3), endLine: 9 } })))).toMatch(
      /^::notice file=[^,]*,line=3,endLine=9,title=/,
    );
  });

  test('past ten of a level, the worst are annotated and the others counted and logged', () => {
    const findings = [
      ...Array.from({ length: 12 }, (_, index) => finding(`a.b[${index}]`, { location: at(1) })),
      finding('a.other', { location: at(2) }),
      finding('a.worst', { location: at(3), outcome: { kind: 'fails', summary: 'x' } }),
    ];
    const lines = renderGithub(runWith(...findings)).split('\n');
    const commands = lines.filter(line => line.startsWith('::error'));
    expect(commands).toHaveLength(10);
    expect(commands.slice(0, 3).map(line => /a\.\S+/.exec(line.split('::')[2])[0])).toEqual([
      'a.worst',
      'a.b[0]',
      'a.other',
    ]);
    expect(commands.at(-1)).toContain('5 more errors');
    expect(lines.filter(line => line.startsWith('- error['))).toHaveLength(5);
  });

  test('what was not checked is annotated', () => {
    const run = runOf([unit({ notChecked: [NOT_CHECKED], findings: [finding()] })], FAILED);
    expect(renderGithub(run)).toMatch(
      /^::error title=tfhelm::db\/tfplan.json.*\n::error file.*\n::warning title=tfhelm::not checked.*-target/,
    );
  });
});

describe('sarif', () => {
  test('results have a rule, a place in the repository or the fallback, and what GitHub requires', () => {
    const {
      version,
      runs: [{ tool, results }],
    } = JSON.parse(renderSarif(runWith(replaced('a.b'), finding('c.d'))));
    expect(version).toBe('2.1.0');
    expect(results.map(({ locations: [{ physicalLocation }] }) => physicalLocation)).toEqual([
      {
        artifactLocation: { uri: 'infra/eu%20west/main.tf' },
        region: { startLine: 14, startColumn: 15, endLine: 14, endColumn: 55 },
      },
      {
        artifactLocation: { uri: 'infra/eu%20west/main.tf' },
        region: { startLine: 1, startColumn: 1, endLine: 1, endColumn: 1 },
      },
    ]);
    const someText = { text: expect.stringMatching(/^.{1,1024}$/) };
    expect(tool.driver.rules.find(rule => rule.id === results[0].ruleId)).toMatchObject({
      shortDescription: someText,
      fullDescription: someText,
      help: someText,
    });
  });

  test('a name makes no link', () => {
    const [result] = JSON.parse(renderSarif(runWith(finding('a.b["[x](https://example.com)"]')))).runs[0].results;
    expect(result.message.text).toContain('a.b["[x\\]\\(https://example.com)"]');
  });

  test('braces are doubled, and columns have a unit', () => {
    const [run] = JSON.parse(renderSarif(runWith(finding('a.b', { message: 'moved { to = {0} }' })))).runs;
    expect(run).toMatchObject({
      columnKind: 'utf16CodeUnits',
      results: [{ message: { text: 'moved {{ to = {{0}} }}' } }],
    });
  });

  test('an unusable plan makes the run unsuccessful', () => {
    expect(JSON.parse(renderSarif(runOf([], FAILED))).runs[0].invocations).toEqual([
      {
        executionSuccessful: false,
        toolExecutionNotifications: [{ level: 'error', message: { text: FAILED.inputFailures[0].message } }],
      },
    ]);
  });
});

describe('gitlab', () => {
  test('an item has the fields that Code Quality requires', () => {
    expect(JSON.parse(renderGitlab(runWith(finding('a.b', { fix: 'do this', location: at(14) }))))).toMatchObject([
      {
        description: 'a.b is replaced. Fix: do this',
        check_name: 'needless-replace',
        severity: 'critical',
        fingerprint: expect.stringMatching(/^[\da-f]{64}$/),
        location: { path: 'infra/eu west/main.tf', lines: { begin: 14 } },
      },
    ]);
  });

  test('an unusable plan is a blocker, not an empty report', () => {
    expect(JSON.parse(renderGitlab(runOf([], FAILED)))).toMatchObject([{ severity: 'blocker' }]);
  });

  test('two failures of one plan have a fingerprint each', () => {
    const inputFailures = ['a rule failed', 'strict mode'].map(message => ({ unit: 'db', message }));
    const [first, second] = JSON.parse(renderGitlab(runOf([], { inputFailures })));
    expect(first.fingerprint).not.toBe(second.fingerprint);
  });
});

describe.each([
  ['gitlab', run => JSON.parse(renderGitlab(run)).map(item => item.fingerprint)],
  ['sarif', run => JSON.parse(renderSarif(run)).runs[0].results.map(result => result.partialFingerprints['tfhelm/v1'])],
])('%s fingerprints', (_, fingerprints) => {
  test('outlast moved lines, new wording and other findings', () => {
    const later = runWith(replaced('x.y'), replaced('a.b', 99, { message: 'other words' }));
    expect(fingerprints(later)[1]).toBe(fingerprints(runWith(replaced('a.b')))[0]);
  });

  test('do not pass from one deleted object to the next', () => {
    const deletes = object => runWith(replaced('a.b', 1, { object, outcome: { kind: 'deletes', summary: object } }));
    expect(fingerprints(deletes('Namespace/one'))).not.toEqual(fingerprints(deletes('Namespace/two')));
  });

  test('differ between plans, and between duplicates in one plan', () => {
    const duplicates = label => unit({ label, findings: [replaced('a.b'), replaced('a.b')] });
    expect(new Set(fingerprints(runOf([duplicates('one'), duplicates('two')]))).size).toBe(4);
  });
});
