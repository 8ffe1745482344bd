import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { folderWith, ROOT, SHELL_COMMAND, tfhelm } from '../support/cli';

const PLAN = 'fixtures/provider-upgrade/plan.json';
const ESCAPE = '\x1b';
const AS_TERMINAL = "process.stdout.isTTY = true; require('node:fs').Stats.prototype.isCharacterDevice = () => true";
const PRELOAD = join(folderWith({ 'tty.cjs': AS_TERMINAL }), 'tty.cjs');
const UNSET = { CI: undefined, FORCE_COLOR: undefined, NO_COLOR: undefined, TERM: 'xterm' };

/** Node is told that its stdout is a terminal. The binary cannot be, so `script` gives it a real one. */
function printedAtTerminal(args, env) {
  if (!process.env.TFHELM) return tfhelm(args, { env: { ...env, NODE_OPTIONS: `--require=${PRELOAD}` } }).stdout;
  const command = `${SHELL_COMMAND} ${args.join(' ')} 2>/dev/null`;
  const options = { cwd: ROOT, encoding: 'utf8', env: { ...process.env, ...env } };
  return spawnSync('script', ['--quiet', '--command', command, '/dev/null'], options).stdout.replaceAll('\r\n', '\n');
}

describe.each([
  ['check', ['check', PLAN]],
  ['diff', ['diff', PLAN]],
])('%s', (_, args) => {
  const printed = env => tfhelm(args, { env: { ...UNSET, ...env } }).stdout;

  test.each([{}, { CI: 'true' }, { FORCE_COLOR: '1' }])('writes no colour to a pipe, with %j', env => {
    const text = printed(env);
    expect(text).toContain('helm_release.argocd');
    expect(text).not.toContain(ESCAPE);
  });

  test('colours a terminal', () => {
    expect(printedAtTerminal(args, UNSET)).toContain(ESCAPE);
  });

  test.each([{ NO_COLOR: '1' }, { TERM: 'dumb' }])('leaves a terminal plain, with %j', env => {
    expect(printedAtTerminal(args, { ...UNSET, ...env })).toBe(printed({}));
  });
});
