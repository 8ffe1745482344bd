import { join } from 'node:path';
import { InputError } from '../base/errors';
import { pathWithin } from '../base/repository';
import { holdsTerraformFiles } from '../commands/input/plan-files';

export interface RootModule {
  /** The root module's folder on disk. */
  readonly directory: string;
  /** The folder that the upload was unpacked into. No source outside it may be read. */
  readonly uploadFolder: string;
  readonly pathInUpload: string;
}

/** Finds the root module of an unpacked upload. */
export function rootModuleIn(upload: string, workingDirectory: string): RootModule {
  const directory = join(upload, workingDirectory);
  const pathInUpload = pathWithin(upload, directory);
  if (pathInUpload === undefined) throw new InputError("the workspace's working directory lies outside it");
  if (!holdsTerraformFiles(directory)) {
    throw new InputError("it has no Terraform files in the workspace's working directory");
  }
  return { directory, uploadFolder: upload, pathInUpload };
}
