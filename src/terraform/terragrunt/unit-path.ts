import { existsSync } from 'node:fs';
import { dirname, join, resolve, sep } from 'node:path';
import { holdsTerraformFiles } from '../config/files';

export const UNIT_FILE = 'terragrunt.hcl';
export const CACHE_FOLDER = '.terragrunt-cache';
/** A file in the folder where the engine runs, with the absolute paths of the files that were copied from the unit. */
export const MANIFEST = '.terragrunt-module-manifest';
const STACK_FOLDER = '.terragrunt-stack';

/** A copy in Terragrunt's cache has a `terragrunt.hcl` too, but is not a unit: there the engine is run directly. */
export function isTerragruntUnit(folder: string): boolean {
  const holds = (name: string): boolean => existsSync(join(folder, name));
  return holds(UNIT_FILE) && !holds(MANIFEST) && folderAbove(folder, CACHE_FOLDER) === undefined;
}

/** A unit may have no Terraform files of its own, since its `terraform { source }` can supply all of them. */
export function isRootModuleOrUnit(folder: string): boolean {
  return holdsTerraformFiles(folder) || isTerragruntUnit(folder);
}

/** The folder itself if it is a unit, or else the unit whose cache contains it. */
export function unitFolderOf(folder: string): string | undefined {
  const unit = folderAbove(folder, CACHE_FOLDER) ?? folder;
  return isTerragruntUnit(unit) ? unit : undefined;
}

/** The file that a person edits to change the unit. The units of a stack are generated from the stack's file. */
export function unitFileOf(unit: string): string {
  const stack = folderAbove(unit, STACK_FOLDER);
  return stack === undefined ? join(unit, UNIT_FILE) : join(stack, 'terragrunt.stack.hcl');
}

export function isGeneratedUnit(unit: string): boolean {
  return dirname(resolve(unitFileOf(unit))) !== resolve(unit);
}

/** The parent of the outermost folder called `name` on a path. A relative path that contains `name` stays relative. */
function folderAbove(path: string, name: string): string | undefined {
  const steps = [join(path).split(sep), resolve(path).split(sep)].find(names => names.includes(name));
  return steps && (steps.slice(0, steps.indexOf(name)).join(sep) || '.');
}
