import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { statOf } from '../../base/stat';
import type { Environment } from '../../chart/options';
import { isTerragruntUnit } from '../../terraform/terragrunt/unit-path';
import type { EngineOptions } from '../options';
import type { EngineProgram } from './run';

/** A lock file's header names the program that wrote it, and each provider's address names its registry. */
const LOCKED_BY_TOFU = /"tofu init"|^provider "registry\.opentofu\.org\//m;

/** The program that `--engine` names, or else the program that wrote the saved plan's or the folder's lock file. */
export function engineFor(
  folder: string,
  { engine, env = {}, signal }: EngineOptions,
  lockFile?: string,
): EngineProgram {
  // The engine runs in the folder, where a relative path would lead elsewhere.
  const namedProgram = engine !== undefined && /[/\\]/.test(engine) ? resolve(engine) : engine;
  return { program: namedProgram ?? programFor(folder, lockFile), folder, env, signal };
}

export function isInitialised(folder: string, env: Environment): boolean {
  return isTerragruntUnit(folder) || existsSync(resolve(folder, env['TF_DATA_DIR'] || '.terraform'));
}

function programFor(folder: string, lockFile = lockFileIn(folder)): string {
  if (isTerragruntUnit(folder)) return 'terragrunt';
  const isTofu =
    lockFile === undefined
      ? readdirSync(folder).some(name => /\.tofu(\.json)?$/.test(name))
      : LOCKED_BY_TOFU.test(lockFile);
  return isTofu ? 'tofu' : 'terraform';
}

function lockFileIn(folder: string): string | undefined {
  const path = join(folder, '.terraform.lock.hcl');
  return statOf(path)?.isFile() ? readFileSync(path, 'utf8') : undefined;
}
