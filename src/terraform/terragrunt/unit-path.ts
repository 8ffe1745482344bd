import { existsSync } from 'node:fs';
import { dirname, join, resolve, sep } from 'node:path';
import { holdsTerraformFiles } from '../config/files';

export const UNIT_FILE = 'terragrunt.hcl';
export const CACHE_FOLDER = '.terragrunt-cache';
/** A file in the folder where the engine runs, with the absolute paths of the files that were copied from the unit. */
export const MANIFEST = '.terragrunt-module-manifest';
const STACK_FOLDER = '.terragrunt-stack';

/** A copy in Terragrunt's cache has a `terragrunt.hcl` too, but is not a unit: there the engine is run directly. */
export function isUnit(folder: string): boolean {
  const holds = (name: string): boolean => existsSync(join(folder, name));
  return holds(UNIT_FILE) && !holds(MANIFEST) && folderAbove(folder, CACHE_FOLDER) === undefined;
}

/** A unit need hold no Terraform file: its `terraform { source }` may bring them all. */
export function isRootModuleOrUnit(folder: string): boolean {
  return holdsTerraformFiles(folder) || isUnit(folder);
}

/** The unit that a folder is, or in whose cache it lies. */
export function unitFolderOf(folder: string): string | undefined {
  const unit = folderAbove(folder, CACHE_FOLDER) ?? folder;
  return isUnit(unit) ? unit : undefined;
}

/** The file that a person edits to change the unit. The units of a stack are generated from the stack's file. */
export function unitFileOf(unit: string): string {
  const stack = folderAbove(unit, STACK_FOLDER);
  return stack === undefined ? join(unit, UNIT_FILE) : join(stack, 'terragrunt.stack.hcl');
}

export function isGeneratedUnit(unit: string): boolean {
  return dirname(resolve(unitFileOf(unit))) !== resolve(unit);
}

/** The parent of the outermost folder called `name` on a path. It stays relative if the path spells that name out. */
function folderAbove(path: string, name: string): string | undefined {
  const steps = [join(path).split(sep), resolve(path).split(sep)].find(names => names.includes(name));
  return steps && (steps.slice(0, steps.indexOf(name)).join(sep) || '.');
}
