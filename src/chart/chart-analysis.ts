import type { JsonObject, Path } from '../base/json';
import type { PublicRender } from '../disclosure/objects/view';
import type { Shown } from '../disclosure/shown';
import type { Field, KubeObject, Mode } from '../kube/objects';
import type { ChartChange, ValueIssue } from './compare/chart-change';
import type { MangledNumber } from './compare/mangled-numbers';
import type { Chart, ChartMetadata } from './load/chart';
import type { NotCheckedReason } from './not-checked';
import type { RefusalCause } from './render/render-error';

/**
 * What the charts and their renders tell about a release that the plan installs, upgrades, replaces or deletes. Where
 * a part is absent and should exist, `notChecked` or `refusal` says why. Nothing here is masked.
 */
export interface ChartAnalysis {
  /** What Helm does with the new chart. Absent for a release that is only deleted. */
  mode?: Mode;
  /** The chart of the installed revision. */
  oldChart?: Chart | undefined;
  newChart?: Chart | undefined;
  /** The revision that Helm upgrades from or uninstalls. */
  before?: RenderedRelease | undefined;
  /** The revision that the apply makes. */
  after?: RenderedRelease | undefined;
  /** Why Helm will not render the new chart. After a schema's refusal, `after` is rendered without the schema. */
  refusal?: RenderRefusal | undefined;
  /** The charts and values that `valueIssues` compares. Absent when not even the keys of the new values are known. */
  change?: ChartChange;
  valueIssues: readonly ValueIssue[];
  /** The numbers that reach an object of `after` as other text. */
  mangledNumbers?: readonly MangledNumber[];
  /** Absent when no hidden value can have reached the objects. */
  publicRender?: PublicRender;
  /** The fields that change again on every later upgrade. */
  regenerated: readonly Field[];
  /** Only for a release that may hold secrets, and whose provider stores notes. */
  notes?: RenderedNotes;
  /** What the new chart adds or changes in `crds/`. */
  staleCrds?: readonly StaleCrd[];
  /** The new chart was found at the release's own path. */
  isLocal?: boolean;
  /** For a release that the plan leaves as it is: how its local chart differs from the installed one. */
  unapplied?: UnappliedChart;
  readonly notChecked: NotCheckedReason[];
}

/** One revision of a release. */
export interface RenderedRelease {
  /** The manifest's objects and the hooks (`isHook`), without tests. With `disable_webhooks` there are no hooks. */
  readonly objects: readonly KubeObject[];
  /** The objects in `crds/` of the chart and its enabled subcharts, whatever `skip_crds` says. Parsed on first use. */
  readonly crds: () => readonly KubeObject[];
  /** The YAML of the manifest and the hooks. */
  readonly manifest: string;
  /** The rendered NOTES.txt, for a new revision that may hold secrets or is large. */
  readonly notes?: string | undefined;
  /** The user-supplied values. */
  readonly values: JsonObject;
  /** What the real render has and this one lacked. Empty when the objects are just what Helm sends. */
  readonly missing: readonly MissingInput[];
  /**
   * Those of `missing` that can change an object, or one field of it. For an object that is not in this render, the
   * path `['kind']` tells whether the real render may have it.
   */
  readonly missingAt: (object: KubeObject, path?: Path) => readonly MissingInput[];
}

/** The notes that the apply will store. Nothing here is masked. */
export interface RenderedNotes {
  readonly text: string;
  /** The same without the hidden values. A secret that is there too is the chart's own text, equal by coincidence. */
  readonly publicText: string;
  /** The render had every input that the apply will have. */
  readonly complete: boolean;
}

export interface StaleCrd {
  readonly crd: KubeObject;
  /** Its path in the packaged chart. */
  readonly file: string;
  /** Neither the old chart nor, where it was asked, the cluster has it. */
  readonly isNew: boolean;
}

export interface UnappliedChart {
  readonly chart: ChartMetadata;
  /** The objects that an upgrade would add, change or delete. Empty if only the chart's version is known to differ. */
  readonly objects: readonly KubeObject[];
}

/**
 * - `unknown-values`: some values are known only after the apply.
 * - `write-only-values`: `set_wo` values are not in the plan.
 * - `lookup`: the chart looks up something that only the cluster has.
 * - `capabilities`: another Kubernetes version or other APIs give another render.
 * - `postrender`: the command is never run.
 * - `old-chart`: the local chart stood in for the old one, and seems to have been edited along with the values.
 */
export type MissingInput =
  'unknown-values' | 'write-only-values' | 'lookup' | 'capabilities' | 'postrender' | 'old-chart';

export interface RenderRefusal {
  readonly cause: RefusalCause;
  /** In tfhelm's words and those of the chart's files, since Helm's message can quote values. */
  readonly reason: Shown;
  /** The values that Helm names. Not masked. */
  readonly paths: readonly Path[];
  /** What the render lacked that may be the cause. Empty when the apply is certain to fail. */
  readonly missing: readonly MissingInput[];
  /** The failing code asks for APIs, and the cluster may serve more of them than the render saw. */
  readonly asksForApis?: boolean;
}
