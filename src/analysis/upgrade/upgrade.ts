import type { JsonObject, Path } from '../../base/json';
import type { MissingInput } from '../../chart/chart-analysis';
import type { RenderView } from '../../disclosure/objects/view';
import type { Release, Side } from '../../helm/release';
import type { DryRun } from '../../kube/client/dry-run';
import type { KubeObject } from '../../kube/objects';
import type { ApplyStep } from './plan/order';

/**
 * `replace` is the PUT of `force_update`. `adopt` patches an object that exists but is not in the old manifest. `keep`
 * takes an object out of the release and leaves it in the cluster. A `hook` is created anew each time that it runs.
 */
export type HelmAction = 'create' | 'patch' | 'replace' | 'adopt' | 'delete' | 'keep' | 'hook';

/** What Helm does to one object, and when. Nothing here is masked. */
export interface ObjectOperation extends ApplyStep {
  readonly action: HelmAction;
  /** What Helm sends, or for `delete` and `keep`, the object in the old manifest. */
  readonly object: KubeObject;
  /** The object in the old manifest. Absent for a new object, and when the old manifest is not known. */
  readonly before: KubeObject | undefined;
  /** What the cluster holds now: `null` if it has no such object, and `undefined` if that is not known. */
  readonly live: JsonObject | null | undefined;
  /** Absent if the API server was not asked, or if its answer depends on what the apply does first. */
  readonly dryRun?: DryRun | undefined;
}

/** What the apply does to one release's objects. Nothing here is masked: show it through `view`. */
export interface ReleaseUpgrade {
  readonly release: Release;
  /** A `reinstall` uninstalls the old release and installs the new one. */
  readonly helmCommand: 'install' | 'upgrade' | 'reinstall' | 'uninstall';
  /** Whether the objects come from the plan's `manifest` attribute or from rendering the chart. */
  readonly source: 'manifest' | 'render';
  /** Whether the new objects are known, or for an uninstall, the old ones. If not, some operations are missing. */
  readonly isComplete: boolean;
  /** The old manifest and hooks: empty for an install, and `undefined` when they are not known. */
  readonly before: readonly KubeObject[] | undefined;
  /** The new manifest, and the new hooks that this apply runs. */
  readonly after: readonly KubeObject[];
  /** What an install sends from `crds/`, whether or not the cluster has it. */
  readonly newCrds: readonly KubeObject[];
  /**
   * The operations in Helm's order. An object appears twice if a `reinstall` deletes and creates it, or if it is a hook
   * of two events. Helm's record, the namespace of `create_namespace` and a CRD of `crds/` that exists appear only if
   * the cluster refuses them.
   */
  readonly operations: readonly ObjectOperation[];
  /** The inputs that either side's render lacked. A refusal that one of these may cause or prevent is a warning. */
  readonly missing: readonly MissingInput[];
  /**
   * The inputs in `missing` that can change an object or one of its fields. The path `['kind']` stands for whether the
   * object is rendered at all.
   */
  readonly missingAt: (object: KubeObject, path?: Path, side?: Side) => readonly MissingInput[];
  /** Whether a new object's template calls `lookup` or reads the cluster's APIs. */
  readonly asksCluster: (object: KubeObject) => boolean;
  /** From `--kube-version`, or else from the cluster. */
  readonly kubeVersion: string | undefined;
  readonly view: RenderView;
}

export function sendsObject({ action }: ObjectOperation): boolean {
  return action !== 'delete' && action !== 'keep';
}
