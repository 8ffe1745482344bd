import type { NotChecked } from '../../base/not-checked';
import type { Expression, ParsedFile, Range, WrittenBlock } from '../../hcl/syntax';
import type { Engine } from './files';

/**
 * The configuration that a saved plan holds: the entries of its zip archive below `tfconfig/`, by their path from
 * there. These are `modules.json`, and `m-KEY/FILE` for each module.
 */
export type ConfigurationSnapshot = ReadonlyMap<string, Uint8Array>;

/** Where Terragrunt ran the engine for a unit, and where the files there came from. All paths are absolute. */
export interface TerragruntUnit {
  readonly folder: string;
  /** The folder in the cache where the engine ran. If there is none, the module that the unit's `source` names. */
  readonly workingDirectory: string;
  /** Terragrunt's cache holds a copy of the unit. */
  readonly isCopied: boolean;
  /** The user's file that a file in the cache was copied from. Generated files and remote sources have none. */
  originalOf(path: string): string | undefined;
  /** For a file without an original, the block of the unit's configuration that brings it in. */
  declarationOf(path: string): Range | undefined;
}

export interface OpenSourceOptions {
  /** The tool that made the plan. Unless it is Terraform, `.tofu` files count. */
  readonly engine?: Engine | undefined;
  /** Nothing outside this folder is read, wherever a module's `source`, `modules.json` or a link points. */
  readonly within?: string | undefined;
  /** The value of `TF_DATA_DIR`: absolute, or from the root module. */
  readonly dataDirectory?: string | undefined;
  /** A saved plan's copy of the configuration, read instead of the disk. `file()` and the like still read the disk. */
  readonly snapshot?: ConfigurationSnapshot | undefined;
  /** The unit that the folder belongs to. */
  readonly unit?: TerragruntUnit | undefined;
  /** A cache that several `openSource` calls can share, so that each module's folder is read only once. */
  readonly sharedModules?: Map<string, ModuleSource> | undefined;
}

/** The kinds of thing that a module declares by name. `ModuleSource` has a method of the same name for each. */
export type LookupKind = 'resource' | 'call' | 'output' | 'variable' | 'local';

/** What one module declares, with override files applied. */
export interface ModuleSource {
  /** The module's folder, as an absolute path. */
  readonly directory: string;
  readonly downloaded: boolean;
  /** The names of the module's declarations of one kind, in the order that Terraform loads them. */
  names(kind: LookupKind): readonly string[];
  /** Looks a block up by `type.name`, `data.type.name` or `ephemeral.type.name`. */
  resource(address: string): WrittenBlock | undefined;
  /** A quick text search. It is false only if no file that declares or overrides the resource matches the pattern. */
  mayMention(address: string, pattern: RegExp): boolean;
  call(name: string): WrittenBlock | undefined;
  output(name: string): WrittenBlock | undefined;
  variable(name: string): WrittenBlock | undefined;
  local(name: string): Expression | undefined;
  /** The top-level blocks of a type that has no method above, such as `provider`, `terraform`, `moved` or `import`. */
  blocks(type: string): readonly WrittenBlock[];
  /** The files that parse, as they are written. */
  files(): readonly ParsedFile[];
}

/** Reads files for functions such as `file`, by their path from the root module. `undefined` means not known. */
export interface NamedFiles {
  bytes(path: string): Buffer | undefined;
  template(path: string): Expression | undefined;
  exists(path: string): boolean | undefined;
  /** Every regular file below a folder, by its path from there with forward slashes, in order. */
  list(folder: string): readonly string[] | undefined;
}

export interface Source {
  /** The folder of the root module or of the Terragrunt unit, absolute. Files are named by their path from it. */
  readonly root: string;
  /** Where the engine ran, and so where the configuration's relative paths start. */
  readonly workingDirectory: string;
  readonly unit?: TerragruntUnit | undefined;
  /** A module, by the names of the calls that lead to it; `[]` is the root. A missing one is recorded as a problem. */
  module(calls: readonly string[]): ModuleSource | undefined;
  readonly files: NamedFiles;
  /** The files and modules that could not be read so far. A subject is an absolute path or a module's address. */
  problems(): readonly NotChecked[];
}
