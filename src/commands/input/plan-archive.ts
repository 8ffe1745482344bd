import { unzipSync } from 'fflate';
import { InputError } from '../../base/errors';
import { decodeText } from '../../base/text';
import type { ConfigurationSnapshot } from '../../terraform/config/source';

/** What tfhelm takes from a saved plan's zip archive. An encrypted plan gives nothing. */
export interface PlanArchive {
  readonly lockFile?: string;
  readonly snapshot?: ConfigurationSnapshot;
}

const LOCK_FILE = '.terraform.lock.hcl';
const SOURCE_FOLDER = 'tfconfig/';
const MAX_SOURCE_MEGABYTES = 200;
const MAX_ENTRIES = 200_000;

export function readPlanArchive(bytes: Uint8Array): PlanArchive {
  // A zip archive starts with `PK`.
  if (bytes[0] !== 'P'.charCodeAt(0)) return {};
  const { [LOCK_FILE]: lockFile, ...source } = unzipSource(bytes);
  const files = Object.entries(source).map(([name, content]) => [name.slice(SOURCE_FOLDER.length), content] as const);
  return { lockFile: lockFile && decodeText(lockFile), snapshot: files.length > 0 ? new Map(files) : undefined };
}

/** The state and the plan itself, which are most of the archive, stay packed. */
function unzipSource(bytes: Uint8Array): Record<string, Uint8Array> {
  let [size, entries] = [0, 0];
  try {
    return unzipSync(bytes, {
      filter({ name, originalSize }) {
        if (++entries > MAX_ENTRIES) throw new InputError(`the saved plan holds more than ${MAX_ENTRIES} files`);
        if (name !== LOCK_FILE && !name.startsWith(SOURCE_FOLDER)) return false;
        if ((size += originalSize) <= MAX_SOURCE_MEGABYTES * 1e6) return true;
        throw new InputError(`the saved plan holds more than ${MAX_SOURCE_MEGABYTES} MB of Terraform files`);
      },
    });
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw new InputError(
      'the saved plan is damaged or cut short. Write it again with: terraform plan -out plan.tfplan',
    );
  }
}
