import { readdirSync, type Dirent } from 'node:fs';
import { compareText } from '../../base/collections';

const CONFIGURATION_FILE = /^([^.].*)\.(tf|tofu)(\.json)?$/s;
const TOFU_FILE = /\.tofu(\.json)?$/;

/** Where `terraform init` installs modules, unless `TF_DATA_DIR` is set. */
export const DATA_FOLDER = '.terraform';

/** OpenTofu reads `x.tofu` in place of `x.tf`; Terraform never reads it. */
export type Engine = 'terraform' | 'opentofu';

export function isConfiguration(name: string, engine?: Engine): boolean {
  return CONFIGURATION_FILE.test(name) && (engine !== 'terraform' || !TOFU_FILE.test(name));
}

/** Picks the files that make up a folder's module, in Terraform's load order. Of two with one name, the last wins. */
export function configurationAmong<File extends { name: string }>(files: File[], engine?: Engine): File[] {
  const byName = new Map(files.filter(({ name }) => isConfiguration(name, engine)).map(file => [file.name, file]));
  for (const name of byName.keys()) if (TOFU_FILE.test(name)) byName.delete(name.replace(TOFU_FILE, '.tf$1'));
  return [...byName.values()].sort((left, right) => compareText(left.name, right.name));
}

/** @internal */
export function configurationFiles(directory: string, engine?: Engine): Dirent[] {
  const entries = readdirSync(directory, { withFileTypes: true }).filter(entry => !entry.isDirectory());
  return configurationAmong(entries, engine);
}

export function isOverrideFile(name: string): boolean {
  return /(^|_)override$/.test(CONFIGURATION_FILE.exec(name)?.[1] ?? '');
}

export function isTerraformFile(name: string): boolean {
  return CONFIGURATION_FILE.test(name) || /\.tf(vars|state)(\.json)?$/.test(name);
}

/** Whether a module call's `source` is a path, and not something that `terraform init` fetches. */
export function isLocalSource(source: string): boolean {
  return /^\.\.?[/\\]/.test(source);
}

export function holdsTerraformFiles(directory: string): boolean {
  try {
    return configurationFiles(directory).length > 0;
  } catch {
    return false;
  }
}
