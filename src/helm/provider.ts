import { childOf, isList, type Path } from '../base/json';
import type { Resource } from '../terraform/plan/plan';

/** How the major versions of the Helm provider differ. Code reads a field and never compares `major`. */
export interface Provider {
  /** The major version, for use in messages. */
  readonly major: 2 | 3;
  /** `set`, `set_list`, `set_sensitive` and `postrender` are written as blocks, not as attributes. */
  readonly usesBlocks: boolean;
  /** `metadata` is a list of one object, not the object itself. */
  readonly metadataIsList: boolean;
  /** Where the fields of `metadata` are. */
  readonly metadataPath: Path;
  /** Every update makes `id` and `metadata` unknown. If false, `id` stays known, and sometimes `metadata` does too. */
  readonly everyUpdateMakesMetadataUnknown: boolean;
  /** Terraform fails the apply if the result differs from the plan. It tolerates that from the old plugin SDK. */
  readonly failsOnInconsistentResult: boolean;
  /** Every release of this major version has `metadata.notes`. Provider 2 has it only from 2.14. */
  readonly alwaysStoresNotes: boolean;
  /** `set_sensitive` values are replaced by a hash in `manifest`. */
  readonly masksSetSensitiveInManifest: boolean;
  /** `manifest` is removed from the state once the manifest experiment is turned off. */
  readonly clearsManifest: boolean;
  /** `set` and `set_list` are saved in the state even when the upgrade fails. */
  readonly savesSetOnFailure: boolean;
  /** A release has the arguments `set_wo` and `set_wo_revision`. */
  readonly hasWriteOnly: boolean;
  /** `set` and `set_sensitive` are applied in the order of their entries' hashes, not as written. */
  readonly appliesSetInHashOrder: boolean;
  /** Empty strings are left out of a `set_list`. */
  readonly dropsEmptyListItems: boolean;
  /**
   * `config_paths` adds to `config_path`, and `KUBE_CONFIG_PATHS` replaces both. If false, only the first of the three
   * that is set counts.
   */
  readonly mergesKubeconfigPaths: boolean;
  /** The version of Helm whose `--set` parser the provider uses. Helm 2's has no limits, and panics on some names. */
  readonly setParser: 'helm2' | 'helm3';
}

export const METADATA_FIELDS = [
  'namespace',
  'name',
  'version',
  'chart',
  'app_version',
  'revision',
  'first_deployed',
  'last_deployed',
  'notes',
  'values',
] as const;

export const PROVIDERS: Readonly<Record<Provider['major'], Provider>> = {
  2: {
    major: 2,
    usesBlocks: true,
    metadataIsList: true,
    metadataPath: ['metadata', 0],
    everyUpdateMakesMetadataUnknown: false,
    failsOnInconsistentResult: false,
    alwaysStoresNotes: false,
    masksSetSensitiveInManifest: true,
    clearsManifest: false,
    savesSetOnFailure: true,
    hasWriteOnly: false,
    appliesSetInHashOrder: true,
    dropsEmptyListItems: true,
    mergesKubeconfigPaths: false,
    setParser: 'helm3',
  },
  3: {
    major: 3,
    usesBlocks: false,
    metadataIsList: false,
    metadataPath: ['metadata'],
    everyUpdateMakesMetadataUnknown: true,
    failsOnInconsistentResult: true,
    alwaysStoresNotes: true,
    masksSetSensitiveInManifest: false,
    clearsManifest: true,
    savesSetOnFailure: false,
    hasWriteOnly: true,
    appliesSetInHashOrder: false,
    dropsEmptyListItems: false,
    mergesKubeconfigPaths: true,
    setParser: 'helm2',
  },
};

/** A plan does not name the provider's version, so the shape of a `helm_release` or `helm_template` decides. */
export function providerOf({ before, after }: Resource): Provider {
  const metadata = childOf(before, 'metadata') ?? childOf(after, 'metadata');
  if (metadata != null) return PROVIDERS[isList(metadata) ? 2 : 3];
  const attributes = after ?? before;
  const hasWriteOnly = ['set_wo', 'set_wo_revision'].some(name => childOf(attributes, name) !== undefined);
  return PROVIDERS[hasWriteOnly ? 3 : 2];
}
