import { listOf, objectOf, type Json } from '../../base/json';
import type { NotChecked } from '../../base/not-checked';

/** Where a configuration's `.tf` files come from: the disk, or a saved plan. */
export interface ModuleStore {
  readonly root: ModuleFolder;
  /** The module at the end of these calls. `source` is the last call's argument, if that is a literal. */
  find(calls: readonly string[], parentDirectory: string, source: string | undefined): ModuleFolder | MissingModule;
}

export interface ModuleFolder {
  /** The absolute path, with links resolved, since Terraform follows links before it resolves a module's `../`. */
  readonly path: string;
  /** The module is not the user's own: `terraform init` installed it, or Terragrunt fetched it. */
  readonly downloaded: boolean;
  /** In the order that Terraform loads them. */
  readonly files: readonly StoredFile[];
}

export interface StoredFile {
  readonly name: string;
  /**
   * Reads the file. It is `downloaded` even in the user's own module if it is a link into an installed module. If
   * Terragrunt copied the file, `path` is that of the original.
   */
  read(): { readonly bytes: Uint8Array; readonly downloaded?: boolean; readonly path?: string } | NotChecked;
}

export type MissingModule = Omit<NotChecked, 'subject'>;

/** A module call as `terraform init` recorded it. */
export interface ManifestEntry {
  readonly source: string;
  /** Absolute, or from the root module. */
  readonly directory: string;
}

/** Reads the records of a `modules.json`. A key is the names of the calls that lead to a module, joined by dots. */
export function manifestOf(records: Json | undefined): ReadonlyMap<string, ManifestEntry> {
  return new Map(
    listOf(records)
      .map(objectOf)
      .flatMap(({ Key, Source, Dir }) => {
        if (typeof Key !== 'string' || typeof Dir !== 'string') return [];
        const source = typeof Source === 'string' ? Source : '';
        return [[Key, { source, directory: Dir.replaceAll('\\', '/') }] as const];
      }),
  );
}
