import { setImmediate } from 'node:timers/promises';
import { once } from '../../base/collections';
import { leavesOf, valueAt, type JsonObject } from '../../base/json';
import { say } from '../../disclosure/shown';
import type { Release, ReleaseState } from '../../helm/release';
import { liveValues, plannedValues, valuesInHelm } from '../../helm/values/values';
import { afterApplying, type KubeObject } from '../../kube/objects';
import { hasPostRenderer, lastUpgradeFailed, revisionOf } from '../applied';
import type { RenderedRelease } from '../chart-analysis';
import type { ReleaseRecord } from '../cluster/records';
import type { Chart, ChartContent } from '../load/chart';
import { recordedChart, recordedManifest } from '../load/recorded';
import { catchNotChecked, useCluster, type NotCheckedReason } from '../not-checked';
import { capabilityReasons } from '../reasons';
import type { ReleaseFacts } from '../release-facts';
import type { MissedLookup } from '../render/lookup-api';
import type { LookupSource, Renderer, RenderRequest } from '../render/render';
import { templatesUsing } from '../templates/features';
import { capabilityEffects, missingCapabilities, renderAssumingApis } from './capability-effects';
import { missingEverywhere, missingInputsOf, missingLookups, unansweredLookups } from './missing-inputs';
import { integersIn } from './render-inputs';
import type { RevisionContext } from './revision-context';
import { crdsOf } from './stale-crds';
import { mayHoldWriteOnlyValues } from './write-only';

/** One side of a release, and what could not be examined of it. */
export interface RevisionResult {
  /** Absent if its objects are not known. */
  readonly rendered?: RenderedRelease;
  readonly notChecked: readonly NotCheckedReason[];
  /** The lookups to list as not checked. Only the public render can tell whether their names may be shown. */
  readonly missedLookups?: readonly MissedLookup[];
}

/** The revision that Helm upgrades from or uninstalls. */
export interface OldRevision {
  /** The request that renders the revision. If Helm's record was read, it is used only for the public render. */
  readonly request: RenderRequest | undefined;
  readonly result: () => Promise<RevisionResult>;
  /** The revision's objects as a lookup finds them. `undefined` if they cannot be known. */
  readonly objectsInCluster: () => Promise<readonly KubeObject[] | undefined>;
  /** Whether the revision renders only with custom APIs. Since it is installed, the cluster then serves them. */
  readonly needsCustomApis?: () => Promise<boolean>;
}

const EMPTY_CLUSTER: LookupSource = { objects: () => Promise.resolve([]) };

/** `undefined` if there is no old revision, or if neither Helm's record nor the old chart is available. */
export function oldRevisionOf(context: RevisionContext, facts: ReleaseFacts): OldRevision | undefined {
  const { release } = context;
  const { record, oldChart, newChart, sharesWorkingCopy } = facts;
  const requestFor = (chart: Chart | undefined): RenderRequest | undefined =>
    chart && release.before && oldRequest(context, chart, release.before);
  if (record) {
    const revision = recordedRevision(context, record, oldChart ?? recordedChart(record));
    return { ...revision, request: requestFor(oldChart ?? newChart) };
  }
  const request = lastUpgradeFailed(release) ? undefined : requestFor(oldChart);
  return request && renderedRevision(context, request, sharesWorkingCopy && renamesKeys(release));
}

export function oldRequest({ capabilities, gate }: RevisionContext, chart: Chart, before: ReleaseState): RenderRequest {
  const [values, revision] = [valuesInHelm(before).tree, revisionOf(before)];
  const mode = revision === 1 ? 'install' : 'upgrade';
  return { chart, values, integers: integersIn(values, before, gate), revision, mode, capabilities, skipSchema: true };
}

function recordedRevision(
  { renderer }: RevisionContext,
  record: ReleaseRecord,
  chart: ChartContent,
): Omit<OldRevision, 'request'> {
  const result = once(async (): Promise<RevisionResult> => {
    const notChecked: NotCheckedReason[] = [];
    const objects = await catchNotChecked(() => renderer.parse(recordedManifest(record)), notChecked);
    const crds = crdsOf(renderer, { chart, values: record.config });
    return objects ? { rendered: { objects, crds, ...missingInputsOf([]) }, notChecked } : { notChecked };
  });
  const objectsInCluster = async (): Promise<KubeObject[] | undefined> => {
    const objects = (await result()).rendered?.objects;
    return objects && afterApplying(objects, 'upgrade', afterApplying(objects, 'install'));
  };
  return { result, objectsInCluster };
}

/** Renders the release's last revision again. If that was an upgrade, its lookups find what an install renders. */
function renderedRevision(context: RevisionContext, request: RenderRequest, mayBeEdited: boolean): OldRevision {
  const { renderer, release, options, gate } = context;
  const installObjects = objectsOfInstall(renderer, request);
  const lastRequest = { ...request, lookups: request.mode === 'install' ? EMPTY_CLUSTER : { objects: installObjects } };
  const renderOnce = once(() => renderAssumingApis(lastRequest, one => renderer.render(one)));
  const result = once(async (): Promise<RevisionResult> => {
    const mainRender = renderOnce().then(found => found?.render);
    // The render of the install starts early. If it started only at the first lookup, the other renders would wait.
    void setImmediate()
      .then(async () => request.mode === 'upgrade' && templatesUsing(request, 'lookup').size > 0 && installObjects())
      .catch(() => undefined);
    // Other capabilities are tried on the old side only if there is no new side.
    const [render, effects] = await Promise.all([
      mainRender,
      release.after ? [] : capabilityEffects(context, lastRequest, mainRender),
    ]);
    if (!render) {
      const reason = say`helm could not render the old chart, so the old objects are not known`;
      return { notChecked: [{ reason, remedy: useCluster(options) }] };
    }
    const parseFailures: NotCheckedReason[] = [];
    const objects = await catchNotChecked(render.objects, parseFailures);
    if (!objects) return { notChecked: parseFailures };
    const rendered = {
      objects,
      crds: crdsOf(renderer, request),
      ...missingInputsOf([
        ...missingLookups(lastRequest, render),
        ...missingCapabilities(effects),
        ...missingEverywhere('write-only-values', mayHoldWriteOnlyValues(release)),
        ...missingEverywhere('postrender', hasPostRenderer(release, 'before')),
        ...missingEverywhere('old-chart', mayBeEdited),
      ]),
    };
    const missedLookups = release.after ? [] : unansweredLookups(render);
    return { rendered, notChecked: capabilityReasons(effects, options, gate), missedLookups };
  });
  const objectsInCluster = once(async () => {
    const [objectsAfterInstall, { render } = {}] = await Promise.all([installObjects(), renderOnce()]);
    if (!render) return undefined;
    return request.mode === 'upgrade'
      ? afterApplying(render.objects(), 'upgrade', objectsAfterInstall)
      : objectsAfterInstall;
  });
  return { request, result, objectsInCluster, needsCustomApis: async () => (await renderOnce())?.assumesApis === true };
}

/** What a first install of the chart leaves in the cluster. It is rendered on first use. */
export function objectsOfInstall(renderer: Renderer, request: RenderRequest): () => Promise<readonly KubeObject[]> {
  return once(async () => {
    const install = { ...request, mode: 'install', revision: 1, lookups: EMPTY_CLUSTER, skipSchema: true } as const;
    const found = await renderAssumingApis(install, one => renderer.render(one));
    return afterApplying(found?.render.objects() ?? [], 'install');
  });
}

/** When the plan both removes keys and adds others, a local chart has most likely been edited along with them. */
function renamesKeys(release: Release): boolean {
  const [old = {}, planned = {}] = [liveValues(release)?.tree, plannedValues(release)?.tree];
  const hasExtraKey = (one: JsonObject, other: JsonObject): boolean =>
    leavesOf(one).some(([path]) => path.every(step => typeof step === 'string') && valueAt(other, path) === undefined);
  return hasExtraKey(old, planned) && hasExtraKey(planned, old);
}
