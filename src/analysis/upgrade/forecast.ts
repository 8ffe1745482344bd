import type { ReleaseHistory, ReleaseRecord } from '../../chart/cluster/records';
import type { NotCheckedReason } from '../../chart/not-checked';
import type { Conflict } from './checks/conflicts';
import type { DataLoss } from './checks/data-loss';
import type { MergedPorts } from './checks/merged-ports';
import type { MissingApi } from './checks/missing-apis';
import type { MissingNamespace } from './checks/missing-namespaces';
import type { AllocationClash } from './checks/allocations';
import type { CrdInForce } from './refusals/crds-in-force';
import type { RefusedObject } from './refusals/refused-object';
import type { ReleaseUpgrade } from './upgrade';

/** What will make a release's apply fail or lose data, with the whole plan and the cluster taken into account. */
export interface ReleaseForecast {
  readonly upgrade: ReleaseUpgrade;
  /** The cluster's records under the name that the release has after the apply. Absent if they were not read. */
  readonly history: ReleaseHistory | undefined;
  /** The record that Helm upgrades from or uninstalls, if it was read. */
  readonly oldRecord: ReleaseRecord | undefined;
  /** The size of the new record, unless it is far below the limit or not known. */
  readonly newRecord: RecordSize | undefined;
  /** The definitions against which tfhelm validated the custom resources that had no dry run. */
  readonly crds: readonly CrdInForce[];
  readonly refusedObjects: readonly RefusedObject[];
  readonly mergedPorts: readonly MergedPorts[];
  readonly conflicts: readonly Conflict[];
  readonly allocationClashes: readonly AllocationClash[];
  readonly missingApis: readonly MissingApi[];
  readonly missingNamespaces: readonly MissingNamespace[];
  readonly dataLosses: readonly DataLoss[];
  readonly notChecked: readonly NotCheckedReason[];
}

/** The size limit of a Secret or a ConfigMap, and so of Helm's record of a revision. */
export const MAX_RECORD_BYTES = 1 << 20;

export interface RecordSize {
  readonly bytes: number;
  /** The largest chart files in the record. The entry without a `file` stands for the manifest and the values. */
  readonly largestParts: readonly { readonly file: string | undefined; readonly bytes: number }[];
}
