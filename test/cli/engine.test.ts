import { zipSync } from 'fflate';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { COMMAND, folderWith, tfhelm } from '../support/cli';
import { planOf } from '../support/plans';

const SAVED = Buffer.from(zipSync({ tfplan: new Uint8Array(8) }));
const PROGRESS = 'terraform_data.a: Still creating... [10s elapsed]';

/** A root module with a stand-in for each engine. `apply` is the shell code of that command. */
function rootModule(files = {}, apply = '') {
  const script = `#!/bin/sh
echo "$(basename "$0") $1" >> calls
case $1 in
  show) cat empty.json ;;
  plan) cat plan.stderr >&2 2>/dev/null; for flag; do case $flag in -out=*) cp plan.tfplan "\${flag#-out=}" ;; esac; done
    echo 'terraform_data.a: Refreshing state... [id=1]'; echo 'No changes. Your infrastructure matches the configuration.' ;;
  apply) ${apply} ;;
esac`;
  const engines = ['terraform', 'tofu', 'terragrunt'].map(name => `bin/${name}`);
  const cwd = folderWith({
    'main.tf': '',
    'plan.tfplan': SAVED,
    'empty.json': JSON.stringify(planOf([])),
    ...Object.fromEntries(engines.map(path => [path, script])),
    ...files,
  });
  for (const path of engines) chmodSync(join(cwd, path), 0o755);
  const env = { PATH: `${join(cwd, 'bin')}${delimiter}${process.env.PATH}`, TMPDIR: folderWith() };
  const read = name => (existsSync(join(cwd, name)) ? readFileSync(join(cwd, name), 'utf8') : '');
  const start = args =>
    spawn(COMMAND[0], [...COMMAND.slice(1), ...args], { cwd, env: { ...process.env, ...env }, detached: true });
  return { cwd, env, read, start };
}

test.each([
  ['terraform', {}, []],
  ['tofu', { '.terraform.lock.hcl': '# This file is maintained automatically by "tofu init".' }, []],
  ['tofu', { 'a.tofu': '' }, []],
  ['terragrunt', { 'terragrunt.hcl': '' }, []],
  ['tofu', {}, ['--engine', './bin/tofu']],
])('plan runs %s with %j %j, and leaves no plan behind', (engine, files, flags) => {
  const root = rootModule(files);
  const { status, stdout } = tfhelm(['plan', ...flags], root);
  expect([status, root.read('calls')]).toEqual([0, `${engine} plan\n${engine} show\n`]);
  expect(stdout).toMatch(/^No changes\./);
  expect(readdirSync(root.env.TMPDIR)).toEqual([]);
});

test('plan fails if the engine reports an error and still exits 0, unless Terragrunt tried again', () => {
  const error = '\nError: Failed to read variables file\n\nGiven variables file a.tfvars does not exist.\n';
  const root = rootModule({ 'plan.stderr': error });
  expect(tfhelm(['plan', '--out', 'new.tfplan'], root)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('a.tfvars does not exist'),
  });
  expect(root.read('new.tfplan')).toBe('');
  const retried = `${error}Attempt 1 of 2. Waiting 1 second(s) before retrying...\n`;
  expect(tfhelm(['plan'], rootModule({ 'plan.stderr': retried, 'terragrunt.hcl': '' })).status).toBe(0);
});

test('a saved plan is read from a file, a folder or a pipe', () => {
  const root = rootModule({ 'saved/a/plan.tfplan': SAVED });
  for (const path of ['plan.tfplan', 'saved', '-']) {
    expect(tfhelm(['check', path], { ...root, input: SAVED })).toMatchObject({ status: 0, stderr: '' });
  }
  expect(root.read('calls')).toBe('terraform show\n'.repeat(3));
  expect(readdirSync(root.env.TMPDIR)).toEqual([]);
});

test.each([
  [['plan', '--', '-out=x'], /tfhelm's own --out/],
  [['plan', '-var-file=prod.tfvars'], /the engine's own flags go after --/],
  [['plan', '--out', 'terraform.tfstate'], /would overwrite/],
  [['plan', '--out', 'new.tfplan', '--output', 'json=./new.tfplan'], /--output would overwrite/],
  [['plan', '--engine', 'no-such-engine'], /cannot run no-such-engine: it is not on PATH/],
  [['apply', 'empty.json'], /only a saved plan/],
  [['apply', 'plan.tfplan', '--', '-json'], /-json cannot be passed/],
  [['check', 'cut.tfplan'], /cut\.tfplan: the saved plan is damaged/],
])('%j exits 2, and applies nothing', (args, message) => {
  const root = rootModule({ 'cut.tfplan': SAVED.subarray(0, 40) });
  expect(tfhelm(args, root)).toMatchObject({ status: 2, stderr: expect.stringMatching(message) });
  expect(root.read('calls')).not.toContain('apply');
});

test.each(['SIGINT', 'SIGTERM', 'SIGHUP'])('%s reaches the engine once, and tfhelm waits for it', async signal => {
  const root = rootModule(
    {},
    `trap 'echo signal >> signals' INT TERM HUP; touch started; until [ -e stop ]; do sleep 0.02; done; echo saved > state; exit 1`,
  );
  const child = root.start(['apply', 'plan.tfplan']);
  const closed = once(child, 'close');
  while (!existsSync(join(root.cwd, 'started'))) await sleep(20);
  process.kill(-child.pid, signal);
  while (root.read('signals') === '') await sleep(20);
  process.kill(-child.pid, signal);
  expect(String(await once(child.stderr, 'data'))).toContain('Still waiting');
  await once(spawn('sh', ['-c', 'sleep 0.1; touch stop'], { cwd: root.cwd }), 'close');
  expect(await closed).toEqual([2, null]);
  expect([root.read('signals'), root.read('state')]).toEqual(['signal\n', 'saved\n']);
});

test('closed pipes do not end an apply', async () => {
  const root = rootModule(
    {},
    `for _ in $(seq 3000); do echo '${PROGRESS}'; echo '${PROGRESS}' >&2; done; echo saved > state`,
  );
  const child = root.start(['apply', 'plan.tfplan']);
  child.stdout.destroy();
  child.stderr.destroy();
  expect(await once(child, 'exit')).toEqual([0, null]);
  expect(root.read('state')).toBe('saved\n');
});

describe('a state that the engine prints as a last resort', () => {
  const state = JSON.stringify(
    { version: 4, terraform_version: '1.15.5', outputs: { a: { value: 'zq8Hk2Lm' } } },
    null,
    2,
  );
  const failing = before =>
    rootModule({ state }, `${before} cat state >&2; printf '\\n\\nError: Failed to save state\\n' >&2; exit 1`);

  test('is saved to a private file, which is named', () => {
    const root = failing('');
    const { status, stdout, stderr } = tfhelm(['apply', 'plan.tfplan'], root);
    const [path] = readdirSync(root.env.TMPDIR).map(name => join(root.env.TMPDIR, name));
    expect([status, readFileSync(path, 'utf8'), statSync(path).mode & 0o777]).toEqual([2, `${state}\n`, 0o600]);
    expect(stderr).toContain(path);
    expect(stderr).toContain('Error: Failed to save state');
    expect(stdout + stderr).not.toMatch(/zq8Hk2Lm|terraform_version/);
  });

  test('is printed whole if no file can be written', () => {
    expect(tfhelm(['apply', 'plan.tfplan'], failing('rmdir "$TMPDIR";')).stderr).toContain(state);
  });
});
