// Compiles tfhelm into one file that needs nothing beside it.
//   npm run binary                  build/tfhelm, for this machine
//   npm run binary -- TARGET...     build/tfhelm-TARGET, and their checksums in build/SHA256SUMS
//   npm run binary -- all
import { execFileSync, execSync } from 'node:child_process';
import { hash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { bundle } from './build/bundle.mjs';

const BUN_VERSION = '1.5.0';
const TARGETS = ['linux-x64', 'linux-x64-musl', 'darwin-x64', 'windows-x64'].flatMap(target => [
  target,
  target.replace('x64', 'arm64'),
]);

/** The folder that is being checked may be a pull request's, so nothing in it may configure the runtime. */
const NO_AUTOLOAD = ['dotenv', 'bunfig', 'tsconfig', 'package-json'].map(name => `--no-compile-autoload-${name}`);

/**
 * Machine code runs a check in half the time, since nothing has to warm up. Bun compiles it only for the machine that
 * it runs on, and calls the compiler experimental. So it is used only for the target that CI compares with Node.
 */
const MACHINE_CODE_TARGET = 'linux-x64';

const extensionOf = target => (target.startsWith('windows') ? '.exe' : '');

function hostTarget() {
  const isMusl = process.platform === 'linux' && !process.report.getReport().header.glibcVersionRuntime;
  return `${process.platform.replace('win32', 'windows')}-${process.arch}${isMusl ? '-musl' : ''}`;
}

/** Each is over 100 MB, so it is fetched when it is needed, and not by `npm ci`. */
function bunFor(target) {
  const name = `@oven/bun-${target.replace('arm64', 'aarch64')}`;
  const prefix = `node_modules/.cache/bun/${BUN_VERSION}-${target}`;
  const path = resolve(prefix, 'node_modules', name, 'bin', `bun${extensionOf(target)}`);
  if (!existsSync(path)) {
    // Without --force, npm refuses a package that is for another platform.
    execSync(`npm install --prefix ${prefix} --no-save --force --ignore-scripts --silent ${name}@${BUN_VERSION}`);
  }
  return path;
}

function compile(target, name) {
  const file = `${name}${extensionOf(target)}`;
  const code =
    target === MACHINE_CODE_TARGET && target === hostTarget()
      ? ['--aot', '--aot-harden=bounds-checks']
      : ['--bytecode', `--target=bun-${target}`, `--compile-executable-path=${bunFor(target)}`];
  const flags = ['--compile', ...code, ...NO_AUTOLOAD, `--outfile=${file}`];
  execFileSync(bunFor(hostTarget()), ['build', ...flags, 'program.js'], { cwd: 'build', stdio: 'pipe' });
  console.log(`build/${file}`);
  return file;
}

const asked = process.argv.slice(2).flatMap(name => (name === 'all' ? TARGETS : name));
if (asked.some(target => !TARGETS.includes(target))) {
  console.error(`The targets are ${TARGETS.join(', ')} and all.`);
  process.exit(2);
}

mkdirSync('build', { recursive: true });
await bundle({ program: 'src/cli/main.ts' }, { outdir: 'build' });
if (asked.length === 0) compile(hostTarget(), 'tfhelm');
else {
  const files = asked.map(target => compile(target, `tfhelm-${target}`));
  const lines = files.map(file => `${hash('sha256', readFileSync(`build/${file}`))}  ${file}\n`);
  writeFileSync('build/SHA256SUMS', lines.join(''));
}
rmSync('build/program.js');
