import { readdirSync } from 'node:fs';
import { compareText } from '../../base/collections';

const CONFIGURATION = /^([^.].*)\.(tf|tofu)(\.json)?$/s;

/** Where `terraform init` installs modules, unless `TF_DATA_DIR` is set. */
export const DATA_FOLDER = '.terraform';

export interface ConfigurationFile {
  readonly name: string;
  readonly isLink: boolean;
}

/** OpenTofu reads `x.tofu` in place of `x.tf`; Terraform never reads it. */
export type Engine = 'terraform' | 'opentofu';

/** Of a folder's file names, the ones that make up its module, in the order that they are loaded. */
export function configurationNames(names: readonly string[], engine: Engine = 'opentofu'): string[] {
  const candidates = new Set(names.filter(name => engine === 'opentofu' || !/\.tofu(\.json)?$/.test(name)));
  return [...candidates].sort(compareText).filter(name => {
    const [, stem, extension, json = ''] = CONFIGURATION.exec(name) ?? [];
    return stem !== undefined && !(extension === 'tf' && candidates.has(`${stem}.tofu${json}`));
  });
}

export function configurationFiles(directory: string, engine?: Engine): ConfigurationFile[] {
  const entries = readdirSync(directory, { withFileTypes: true }).filter(entry => !entry.isDirectory());
  const links = new Set(entries.filter(entry => entry.isSymbolicLink()).map(({ name }) => name));
  const names = entries.map(({ name }) => name);
  return configurationNames(names, engine).map(name => ({ name, isLink: links.has(name) }));
}

export function isOverrideFile(name: string): boolean {
  return /(^|_)override$/.test(CONFIGURATION.exec(name)?.[1] ?? '');
}

export function isTerraformFile(name: string): boolean {
  return CONFIGURATION.test(name) || /\.tf(vars|state)(\.json)?$/.test(name);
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
