import type { JsonObject, Path } from '../base/json';
import type { PublicRender } from '../disclosure/objects/view';
import type { Shown } from '../disclosure/shown';
import type { Field, KubeObject, InstallOrUpgrade } from '../kube/objects';
import type { ChartChange, ValueIssue } from './compare/chart-change';
import type { MangledNumber } from './compare/mangled-numbers';
import type { Chart, ChartMetadata } from './load/chart';
import type { NotCheckedReason } from './not-checked';
import type { RefusalCause } from './render/render-error';
import type { Feature } from './templates/features';

/**
 * What the charts and their renders tell about a release that the plan installs, upgrades, replaces or deletes. Where
 * a part is absent and should exist, `notChecked` or `refusal` says why. Nothing here is masked.
 */
export interface ChartAnalysis {
  /** Whether Helm installs or upgrades. Absent for a release that is only deleted. */
  mode?: InstallOrUpgrade;
  /** The chart of the installed revision. */
  oldChart?: Chart | undefined;
  newChart?: Chart | undefined;
  /** The revision that Helm upgrades from or uninstalls. */
  before?: RenderedRelease | undefined;
  after?: NewRelease | undefined;
  /** Why Helm will not render the new chart. After a schema's refusal, `after` is rendered without the schema. */
  refusal?: RenderRefusal | undefined;
  /** The charts and values that `valueIssues` compares. Absent when not even the keys of the new values are known. */
  change?: ChartChange;
  valueIssues: readonly ValueIssue[];
  /** The numbers in the values that an object of `after` spells differently, such as 1e+06 for 1000000. */
  mangledNumbers?: readonly MangledNumber[];
  /** Absent when no hidden value can have reached the objects. */
  publicRender?: PublicRender;
  /** The fields that change again on every later upgrade. */
  regenerated: readonly Field[];
  /** Present only if the release may hold secrets and its provider stores notes. */
  notes?: RenderedNotes;
  /** What the new chart adds or changes in `crds/`. */
  staleCrds?: readonly StaleCrd[];
  /** Whether the new chart was found at the local path that the release's `chart` and `repository` name. */
  isLocal?: boolean;
  /** For a release that the plan leaves as it is: how its local chart differs from the installed one. */
  unappliedChart?: UnappliedChart;
  readonly notChecked: NotCheckedReason[];
}

/** One revision of a release. */
export interface RenderedRelease {
  /** The manifest's objects and the hooks (`isHook`), without tests. With `disable_webhooks` there are no hooks. */
  readonly objects: readonly KubeObject[];
  /** The objects in `crds/` of the chart and its enabled subcharts, whatever `skip_crds` says. Parsed on first use. */
  readonly crds: () => readonly KubeObject[];
  /** The inputs that the apply's render has and this one lacked. Empty if the objects are exactly what Helm sends. */
  readonly missing: readonly MissingInput[];
  /**
   * The inputs in `missing` that can change an object or one of its fields. For an object that is not in this render,
   * the path `['kind']` gives the inputs that may make the apply render it.
   */
  readonly missingAt: (object: KubeObject, path?: Path) => readonly MissingInput[];
}

/** The revision that the apply makes. */
export interface NewRelease extends RenderedRelease {
  /** The YAML of the manifest and the hooks. */
  readonly manifest: string;
  /** The user-supplied values. */
  readonly values: JsonObject;
  /** The rendered NOTES.txt, if the release may hold secrets or is large. */
  readonly notes: string | undefined;
  /** The paths of the templates that can use one of the features with this revision's values. */
  readonly templatesUsing: (...features: readonly Feature[]) => ReadonlySet<string>;
}

/** The notes that the apply will store. Nothing here is masked. */
export interface RenderedNotes {
  readonly text: string;
  /** The notes of the public render. A secret that occurs here too only happens to equal the chart's own text. */
  readonly publicText: string;
  /** Whether the render had every input that the apply will have. */
  readonly hadEveryInput: boolean;
}

export interface StaleCrd {
  readonly crd: KubeObject;
  /** The path of the CRD's file in the packaged chart. */
  readonly file: string;
  /** Whether the cluster lacks the CRD, or if the cluster was not asked, whether the old chart does. */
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
 * - `resent-values`: `set_wo` may send an old value again, and only the source has its names.
 * - `lookup`: the chart looks up something that only the cluster has.
 * - `capabilities`: another Kubernetes version or other APIs give another render.
 * - `postrender`: the command is never run.
 * - `old-chart`: the local chart stood in for the old one, and seems to have been edited along with the values.
 */
export type MissingInput =
  'unknown-values' | 'write-only-values' | 'resent-values' | 'lookup' | 'capabilities' | 'postrender' | 'old-chart';

export interface RenderRefusal {
  readonly cause: RefusalCause;
  /** Made of tfhelm's own wording and text from the chart's files, since Helm's message can quote values. */
  readonly reason: Shown;
  /** The paths of the values that Helm's message names. They are not masked. */
  readonly paths: readonly Path[];
  /** The inputs that the render lacked and that may be the cause. Empty if the apply is certain to fail. */
  readonly missing: readonly MissingInput[];
  /** Whether the failing code reads `.Capabilities.APIVersions`, and the cluster may serve more than the render saw. */
  readonly asksForApis?: boolean;
  /** The unknown values that the failing template code may read. */
  readonly unknownPaths?: readonly Path[];
}
