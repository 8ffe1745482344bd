// The binary is made by another compiler than the code that the unit tests run, so its answers are compared with Node's.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { CLI, ROOT } from '../support/cli';
import { FIXTURES } from '../support/fixtures';

const BINARY = join(ROOT, 'build', 'tfhelm');

function expectSameAsNode(args, input = '') {
  const [expected, actual] = [[process.execPath, CLI], [BINARY]].map(([program, ...leading]) => {
    const options = { cwd: ROOT, input, encoding: 'utf8', maxBuffer: 1 << 28 };
    const { status, stdout, stderr } = spawnSync(program, [...leading, ...args], options);
    return { status, stdout, stderr };
  });
  expect([0, 1]).toContain(expected.status);
  expect(actual).toEqual(expected);
}

test.each([
  ...['text', 'json', 'markdown', 'sarif'].map(format => `check fixtures --format ${format}`),
  'check fixtures --no-source --format json',
  'diff fixtures',
  'diff fixtures --format json',
  'fix fixtures',
  'fix fixtures/provider-upgrade/plan.json',
  'lint fixtures --format json',
  'migrate fixtures',
  'migrate fixtures/chart-by-path',
])('%s', command => expectSameAsNode(command.split(' ')));

test.each(FIXTURES)('redact $name', ({ folder, planText }) => {
  expectSameAsNode(['redact', join(folder, 'plan.json')], planText);
});
