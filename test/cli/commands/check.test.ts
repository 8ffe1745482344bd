import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { folderWith, ROOT, tfhelm } from '../../support/cli';
import { planOf, releaseChange } from '../../support/plans';
import { atlantisVerdicts } from '../../support/reports';

const ERRORS = readFileSync(join(ROOT, 'fixtures/provider-upgrade/plan.json'), 'utf8');
const WARNING = JSON.stringify(planOf([releaseChange({ actions: ['delete'] })]));

function project(files = {}) {
  const cwd = folderWith({ 'errors.json': ERRORS, 'warning.json': WARNING, ...files });
  return {
    cwd,
    check: (args, options) => tfhelm(['check', ...args.split(' ')], { cwd, ...options }),
    read: name => readFileSync(join(cwd, name), 'utf8'),
  };
}

test.each([
  ['errors.json', undefined, 1],
  ['warning.json', undefined, 0],
  ['warning.json', 'fail-on: warning', 1],
  ['warning.json --fail-on error', 'fail-on: warning', 0],
  ['warning.json --no-config', 'fail-on: warning', 0],
  ['errors.json --fail-on never', undefined, 0],
  ['warning.json missing.json --fail-on never', undefined, 2],
])('check %s with the configuration %j exits %d', (args, config, status) => {
  expect(project(config && { '.tfhelm.yaml': config }).check(args)).toMatchObject({
    status,
    stdout: expect.stringMatching(/release/),
  });
});

test.each([
  ['missing.json', 'missing.json: cannot read the plan'],
  ['warning.json --config missing.yaml', 'missing.yaml: cannot read the configuration'],
  ['warning.json --output html=a', 'Write FORMAT=FILE'],
  ['warning.json --output json=a --output text=./a', 'Another --output'],
  ['warning.json --output json=main.tf', "one of Terraform's files"],
  ['warning.json --plain-http', 'no effect without --pull'],
  ['warning.json --max-size 1k', 'number of bytes'],
  ['warning.json --config=', 'Give the name of a file'],
  ['warning.json --no-config --write-ignores', 'cannot go with --no-config'],
  ['warning.json --output json=./warning.json', 'would overwrite this input'],
])('check %s is refused', (args, cause) => {
  const { check, read } = project();
  expect(check(args)).toEqual({ status: 2, stdout: '', stderr: expect.stringContaining(cause) });
  expect(read('warning.json')).toBe(WARNING);
});

test.each(['plans plans/prod', 'plans/prod plans', 'plans plans/prod/plan.json'])('check %s reads prod once', args => {
  const { check } = project({ 'plans/prod/plan.json': WARNING, 'plans/dev/plan.json': WARNING });
  const { stdout, status } = check(`${args} --format json`);
  expect(status).toBe(0);
  expect(JSON.parse(stdout).units).toHaveLength(2);
});

test('a file that a folder passes over is still refused if it is named', () => {
  const { check } = project({ 'plans/plan.json': WARNING, 'plans/package.json': '{"name":"a"}' });
  expect([check('plans').status, check('plans plans/package.json').status]).toEqual([0, 2]);
});

test('--output spares a plan inside a folder too', () => {
  const { check, read } = project();
  expect(check('. --output json=warning.json').status).toBe(2);
  expect(read('warning.json')).toBe(WARNING);
});

test('each --output holds what --format would print', () => {
  const { check, read } = project();
  expect(check('- --output json=out/a.json --output markdown=b.md', { input: ERRORS }).stdout).toContain(
    'error[needless-replace]',
  );
  expect(read('out/a.json')).toBe(check('errors.json --format json').stdout);
  expect(read('b.md')).toBe(check('errors.json --format markdown').stdout);
});

test('an unusable plan leaves no earlier result in a file', () => {
  const { check, read } = project({ 'comment.md': 'No findings' });
  expect(check('missing.json --output markdown=comment.md').status).toBe(2);
  expect(read('comment.md')).toContain('Nothing was checked');
});

test('a file that cannot be written gives exit code 2, and hides no result', () => {
  const { check, read } = project();
  expect(check('warning.json --output json=. --output text=a.txt')).toMatchObject({
    status: 2,
    stdout: expect.stringContaining('release-uninstalled'),
  });
  expect(read('a.txt')).toContain('release-uninstalled');
});

test('the job summary is appended within what is left of its limit', () => {
  const earlier = 'x'.repeat(1024 * 1024 - 1000);
  const { check, read } = project({ summary: earlier });
  check('errors.json --format github', { env: { GITHUB_STEP_SUMMARY: 'summary' } });
  expect(Buffer.byteLength(read('summary'))).toBeLessThanOrEqual(1024 * 1024);
  expect(read('summary').slice(earlier.length)).toMatch(/^\n<!-- tfhelm -->.*Cut to fit/s);
});

test("the step's outputs count an unusable plan as not checked", () => {
  const partial = { ...JSON.parse(WARNING), complete: false };
  const { check, read } = project({ 'partial.json': JSON.stringify(partial) });
  check('partial.json missing.json --format github', { env: { GITHUB_OUTPUT: 'outputs' } });
  expect(read('outputs')).toBe('errors=0\nwarnings=1\nnotes=0\nignored=0\nnot-checked=2\n');
});

test.each([
  '--format atlantis-policy',
  'warning.json --typo --format=atlantis-policy',
  'warning.json --fail-on bad --format atlantis-policy',
  'warning.json --kube-context a --format atlantis-policy',
  'missing.json --format atlantis-policy',
])('check %s blocks through its text', args => {
  const { status, stdout, stderr } = project().check(args);
  expect({ status, ...atlantisVerdicts(stderr + stdout) }).toEqual({ status: 0, old: true, current: true });
});

describe('--write-ignores', () => {
  test("accepts today's findings, once, and no new one", () => {
    const { check, read } = project({
      '.tfhelm.yaml': '# ours\nfail-on: warning\nrules:\n  needless-replace: warning\n',
    });
    expect(check('errors.json --write-ignores')).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/No findings.*\d+ ignored/i),
    });
    const written = read('.tfhelm.yaml');
    expect(written).toMatch(/^# ours\n/);
    expect(check('errors.json --write-ignores')).toMatchObject({
      status: 0,
      stderr: 'Added 0 ignores to .tfhelm.yaml.\n',
    });
    expect(read('.tfhelm.yaml')).toBe(written);
    expect(check('warning.json')).toMatchObject({ status: 1, stdout: expect.stringContaining('unused') });
  });

  test('writes nothing unless every plan was checked', () => {
    const { check, cwd } = project();
    expect(check('errors.json missing.json --write-ignores').status).toBe(2);
    expect(readdirSync(cwd)).toEqual(['errors.json', 'warning.json']);
  });
});

test('--strict and strict: give exit 2 only when something is not checked', () => {
  const whole = planOf([releaseChange({ actions: ['no-op'] })]);
  const cwd = folderWith({
    'whole.json': JSON.stringify(whole),
    'partial.json': JSON.stringify({ ...whole, complete: false }),
    'strict.yaml': 'strict: true',
  });
  const statusOf = (...args) => tfhelm(['check', ...args], { cwd }).status;
  expect([statusOf('partial.json'), statusOf('whole.json', '--strict')]).toEqual([0, 0]);
  expect([statusOf('partial.json', '--strict'), statusOf('partial.json', '--config', 'strict.yaml')]).toEqual([2, 2]);
  expect(tfhelm(['check', 'partial.json', '--strict', '--format', 'atlantis-policy'], { cwd }).stdout).toMatch(/^FAIL/);
});
