import { setImmediate } from 'node:timers/promises';
import { once } from '../../base/collections';
import { say } from '../../disclosure/shown';
import type { ReleaseState } from '../../helm/release';
import { valuesInHelm } from '../../helm/values/values';
import { afterApplying, type KubeObject } from '../../kube/objects';
import { hasPostRenderer, revisionOf } from '../applied';
import type { RenderedRelease } from '../chart-analysis';
import type { ReleaseRecord } from '../cluster/records';
import { capabilityReasons, lookupReasons } from '../reasons';
import { useCluster } from '../load/remedies';
import type { Chart } from '../load/chart';
import { recordedChart, recordedManifest } from '../load/recorded';
import { NotCheckedError, type NotCheckedReason } from '../not-checked';
import { templatesUsing } from '../templates/features';
import type { LookupSource, Renderer, RenderRequest } from '../render/render';
import type { RenderView } from '../../disclosure/objects/view';
import { renderAssumingApis } from './assumed-apis';
import { capabilityEffects, missingCapabilities } from './capability-effects';
import type { RevisionContext } from './revision-context';
import { crdsOf } from './stale-crds';
import { missingEverywhere, missingLookups, outsideLookups, missingInputsOf } from './missing-inputs';
import { integersIn } from './render-inputs';

/** One side of a release, and what could not be examined of it. */
export interface RevisionResult {
  readonly rendered: RenderedRelease;
  /** It is installed, and renders only with custom APIs, so the cluster serves them. */
  readonly neededOtherApis?: boolean;
  readonly notChecked: (view: RenderView) => NotCheckedReason[];
}

/** The revision that Helm upgrades from or uninstalls. */
export interface OldRevision {
  /** @throws NotCheckedError if its objects cannot be known. */
  readonly result: () => Promise<RevisionResult>;
  /** What a lookup finds of it. `undefined` if its objects cannot be known. */
  readonly inCluster: () => Promise<readonly KubeObject[] | undefined>;
}

const EMPTY_CLUSTER: LookupSource = { objects: () => Promise.resolve([]) };

export function oldRequest({ capabilities, gate }: RevisionContext, chart: Chart, before: ReleaseState): RenderRequest {
  const [values, revision] = [valuesInHelm(before).tree, revisionOf(before)];
  const mode = revision === 1 ? 'install' : 'upgrade';
  return { chart, values, integers: integersIn(values, before, gate), revision, mode, capabilities, skipSchema: true };
}

export function recordedRevision({ renderer }: RevisionContext, record: ReleaseRecord, chart?: Chart): OldRevision {
  const manifest = recordedManifest(record);
  const objects = once(() => renderer.parse(manifest));
  const rendered = (): RenderedRelease => ({
    objects: objects(),
    crds: crdsOf(renderer, { chart: chart ?? recordedChart(record), values: record.config }),
    manifest,
    values: record.config,
    fromCluster: true,
    ...missingInputsOf([]),
  });
  return {
    result: () => Promise.resolve({ rendered: rendered(), notChecked: () => [] }),
    inCluster: () => Promise.resolve(afterApplying(objects(), 'upgrade', afterApplying(objects(), 'install'))),
  };
}

/** Replays the release's history in short: its last upgrade and, only if that looks something up, its install. */
export function renderedRevision(context: RevisionContext, request: RenderRequest, mayBeEdited: boolean): OldRevision {
  const { renderer, release, options, gate } = context;
  const installed = objectsOfInstall(renderer, request);
  const last = { ...request, lookups: request.mode === 'install' ? EMPTY_CLUSTER : { objects: installed } };
  const replay = once(() => renderAssumingApis(last, one => renderer.render(one)));
  const result = async (): Promise<RevisionResult> => {
    const rendering = replay().then(found => found?.render);
    // Started only by the lookup itself, the install would hold up every other render.
    void setImmediate()
      .then(async () => request.mode === 'upgrade' && templatesUsing(request, 'lookup').size > 0 && installed())
      .catch(() => undefined);
    // An upgrade renders both sides with the same answers, and tries others on the new side.
    const effects = release.after ? [] : capabilityEffects(context, last, rendering);
    const [render, found] = await Promise.all([rendering, effects]);
    if (!render) {
      throw new NotCheckedError(
        say`helm could not render the old chart, so the old objects are not known`,
        useCluster(options),
      );
    }
    const rendered = {
      objects: render.objects(),
      crds: crdsOf(renderer, request),
      manifest: render.manifest,
      values: request.values,
      fromCluster: false,
      ...missingInputsOf([
        ...missingLookups(last, render),
        ...missingCapabilities(found),
        ...missingEverywhere('write-only-values', (release.before?.writeOnlyRevision ?? 0) > 0),
        ...missingEverywhere('postrender', hasPostRenderer(release, 'before')),
        ...missingEverywhere('old-chart', mayBeEdited),
      ]),
    };
    return {
      rendered,
      neededOtherApis: (await replay())?.request !== last,
      notChecked: view =>
        release.after
          ? []
          : [...capabilityReasons(found, options, gate), ...lookupReasons(outsideLookups(render), view, context)],
    };
  };
  const inCluster = once(async () => {
    const [first, { render } = {}] = await Promise.all([installed(), replay()]);
    if (!render) return undefined;
    return request.mode === 'upgrade' ? afterApplying(render.objects(), 'upgrade', first) : first;
  });
  return { result: once(result), inCluster };
}

/** What a first install of the chart leaves in the cluster. It is rendered on first use. */
export function objectsOfInstall(renderer: Renderer, request: RenderRequest): () => Promise<readonly KubeObject[]> {
  return once(async () => {
    const install = { ...request, mode: 'install', revision: 1, lookups: EMPTY_CLUSTER, skipSchema: true } as const;
    return afterApplying(
      (await renderAssumingApis(install, one => renderer.render(one)))?.render.objects() ?? [],
      'install',
    );
  });
}
