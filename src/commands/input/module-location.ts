import { basename, join, relative, resolve } from 'node:path';
import { pathWithin, repositoryRoot, withForwardSlashes } from '../../base/repository';
import { userTexts } from '../../disclosure/outside-plan';
import type { ModuleLocation } from '../../output/run';
import { configurationFiles } from '../../terraform/config/files';
import { unitFileOf, unitFolderOf } from '../../terraform/terragrunt/unit-path';

/** Locates a root module in its repository, or in `workspace` without a `.git`. `planPath` is `-` for no plan file. */
export function moduleLocationOf(planPath: string, source: string | undefined, workspace: string): ModuleLocation {
  if (source === undefined) {
    const root = repositoryRoot(workspace) ?? workspace;
    const plan = planPath === '-' ? 'plan.json' : planPath;
    const fallbackFile = pathWithin(root, resolve(plan)) ?? basename(plan);
    return userTexts({ folder: '', folderInRepository: '', fallbackFile });
  }
  const terragruntUnit = unitFolderOf(source);
  const folder = terragruntUnit ?? source;
  const folderInRepository = pathWithin(repositoryRoot(folder) ?? workspace, folder) ?? '';
  const file = terragruntUnit === undefined ? mainFileOf(folder) : relative(terragruntUnit, unitFileOf(terragruntUnit));
  return userTexts({
    folder: withForwardSlashes(folder),
    folderInRepository,
    fallbackFile: withForwardSlashes(join(folderInRepository, file)),
  });
}

function mainFileOf(folder: string): string {
  const names = configurationFiles(folder).map(file => file.name);
  return names.includes('main.tf') ? 'main.tf' : (names[0] ?? 'main.tf');
}
