// A case's temporary folder: its root module in `source`, with `charts` and the chart `repository` beside it.
import { execFile } from 'node:child_process';
import { chmodSync, cpSync, existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { ENV } from '../measure.mjs';

/** The provider's version and the variable `step`, for a case that has no setup.tf of its own. */
const DEFAULT_SETUP = new URL('setup.tf', import.meta.url);

export const oneLine = text => text.replace(/\s+/g, ' ').trim().slice(0, 200);

/** Cases may be stored read-only, and their commands edit the copy. */
function copyWritable(from, to) {
  cpSync(from, to, { recursive: true });
  for (const path of ['.', ...readdirSync(to, { recursive: true })]) chmodSync(join(to, path), 0o755);
}

export function openWorkspace(caseFolder, folder) {
  const source = join(folder, 'source');
  mkdirSync(source, { recursive: true });
  mkdirSync(join(folder, 'charts'));
  if (existsSync(join(caseFolder, 'charts'))) copyWritable(join(caseFolder, 'charts'), join(folder, 'charts'));
  const helmHome = join(folder, 'helm');
  const env = { ...ENV, HELM_CACHE_HOME: helmHome, HELM_CONFIG_HOME: helmHome, HELM_DATA_HOME: helmHome };

  const run = ([program, ...args], extraEnv = {}) =>
    new Promise(resolve => {
      const options = { cwd: source, env: { ...env, ...extraEnv }, maxBuffer: 2 ** 28 };
      execFile(program, args, options, (error, stdout, stderr) =>
        resolve({ status: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
      );
    });

  async function succeed(...argv) {
    const { status, stdout, stderr } = await run(argv);
    if (status !== 0) throw new Error(`${oneLine(argv.join(' '))} ended with ${status}: ${oneLine(stderr)}`);
    return stdout;
  }

  /** Swaps the configuration, and leaves the state and the providers. */
  function useSource(name) {
    for (const entry of readdirSync(source)) {
      if (entry !== '.terraform' && !entry.includes('.tfstate')) rmSync(join(source, entry), { recursive: true });
    }
    cpSync(DEFAULT_SETUP, join(source, 'setup.tf'));
    copyWritable(join(caseFolder, name), source);
  }

  return { folder, run, succeed, useSource, script: async text => text && succeed('bash', '-ec', text) };
}
