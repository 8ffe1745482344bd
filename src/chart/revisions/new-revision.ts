import { setImmediate } from 'node:timers/promises';
import { childOf } from '../../base/json';
import type { Field, KubeObject } from '../../kube/objects';
import { hasPostRenderer, plannedObjects } from '../applied';
import type { NewRelease, RenderRefusal } from '../chart-analysis';
import { catchNotChecked } from '../not-checked';
import {
  assumedApisReason,
  capabilityReasons,
  failedRenderReason,
  LATER_UPGRADE_NOT_RENDERED,
  POST_RENDERER_NOT_RUN,
  RENDER_REFUSED,
  unknownValuesReasons,
  WRITE_ONLY_NOT_IN_PLAN,
} from '../reasons';
import { withRequestedApis } from '../render/capabilities';
import type { LookupSource, Render } from '../render/render';
import { RenderError } from '../render/render-error';
import { mayUse, templatesUsing } from '../templates/features';
import { capabilityEffects, missingCapabilities } from './capability-effects';
import {
  missingEverywhere,
  missingInputsOf,
  missingLookups,
  missingResentValues,
  unansweredLookups,
} from './missing-inputs';
import { missingNamespace, missingValues } from './missing-values';
import type { NewRequest } from './new-request';
import { objectsOfInstall, type OldRevision, type RevisionResult } from './old-revision';
import { regeneratedFields } from './regenerated';
import { refusalOf } from './render-refusal';
import type { RevisionContext } from './revision-context';
import { crdsOf } from './stale-crds';
import { lacksWriteOnlyValues } from './write-only';

/** Where `rendered` is absent, `notChecked` says why, unless the apply is certain to fail. */
export interface NewRevision extends RevisionResult {
  readonly rendered?: NewRelease;
  readonly refusal?: RenderRefusal | undefined;
  readonly regenerated?: readonly Field[];
}

interface RenderAttempt extends Pick<NewRevision, 'refusal' | 'notChecked'> {
  readonly render?: Render;
}

/** Renders the new revision. If the chart fails for lack of an API, it is rendered again as if that API were served. */
export async function renderNewRevision(
  context: RevisionContext,
  request: NewRequest,
  old: OldRevision | undefined,
): Promise<NewRevision> {
  const firstAttempt = await renderAndExamine(context, request, old);
  if (firstAttempt.rendered || !firstAttempt.refusal?.asksForApis) return firstAttempt;
  const capabilities = withRequestedApis(request);
  if (!capabilities) return firstAttempt;

  const retry = await renderAndExamine(context, { ...request, capabilities }, old);
  const { refusal = firstAttempt.refusal, rendered } = retry;
  const notChecked = rendered ? [assumedApisReason(context.options), ...retry.notChecked] : retry.notChecked;
  const areApisServed = rendered && refusal.asksForApis && (await old?.needsCustomApis?.());
  if (areApisServed) return { ...retry, refusal: undefined, notChecked };
  const mayBeCausedByApis =
    refusal === firstAttempt.refusal || (refusal.asksForApis && refusal.reason !== firstAttempt.refusal.reason);
  const missing = mayBeCausedByApis ? [...new Set([...refusal.missing, 'capabilities' as const])] : refusal.missing;
  return { ...retry, refusal: { ...refusal, missing }, notChecked };
}

/** Makes the main render, and the extra renders that show which inputs it lacked and what later upgrades change. */
async function renderAndExamine(
  context: RevisionContext,
  baseRequest: NewRequest,
  old: OldRevision | undefined,
): Promise<NewRevision> {
  const { release, renderer, cluster, options, gate } = context;
  const { unknown } = baseRequest;
  const isUpgrade = baseRequest.mode === 'upgrade';
  const objectsOfNewInstall = objectsOfInstall(renderer, baseRequest);
  const installedObjects = async (): Promise<readonly KubeObject[]> =>
    isUpgrade ? ((await old?.objectsInCluster()) ?? objectsOfNewInstall()) : [];
  const fakeLookups = { objects: installedObjects };
  // A replacement uninstalls the old release first, so its lookups must not find the live objects.
  const looksUpInCluster = cluster && release.resource.action !== 'replace';
  const request = { ...baseRequest, lookups: looksUpInCluster ? { cluster: cluster.server.helmAccess } : fakeLookups };
  const renderAttempt = tryRender(context, request, fakeLookups);
  const mainRender = renderAttempt.then(
    ({ render }) => render,
    () => undefined,
  );
  const lacksWriteOnly = lacksWriteOnlyValues(context);
  const findRegenerated = async (render: Render | undefined): Promise<Field[] | undefined> => {
    // A chart may generate a password only because the set_wo or unknown value that supplies it is missing here.
    if (!render || lacksWriteOnly || unknown.affectingAllFields) return [];
    const oldObjects = isUpgrade ? (await old?.result())?.rendered?.objects : undefined;
    return catchNotChecked(() => regeneratedFields(renderer, request, render, installedObjects, oldObjects));
  };
  // `setImmediate` lets the render that every rule needs start before the templates are searched.
  const [{ render, refusal, notChecked }, unknownValueScopes, effects, regenerated] = await Promise.all([
    renderAttempt,
    setImmediate().then(() =>
      missingValues(context, request, mainRender, unknown.affectingAllFields ? [] : unknown.paths),
    ),
    setImmediate().then(() => capabilityEffects(context, request, mainRender)),
    mainRender.then(findRegenerated),
  ]);
  if (!render) return { refusal, notChecked };

  const rendered: NewRelease = {
    objects: render.objects(),
    crds: crdsOf(renderer, baseRequest),
    manifest: render.manifest,
    notes: notesOf(context, render),
    values: baseRequest.userValues,
    templatesUsing: (...features) => templatesUsing(baseRequest, ...features),
    ...missingInputsOf([
      ...missingEverywhere('unknown-values', unknown.affectingAllFields !== undefined),
      ...unknownValueScopes,
      ...missingNamespace(context, request, render),
      ...missingEverywhere('write-only-values', lacksWriteOnly),
      ...(await missingResentValues(context, request, mainRender)),
      ...missingLookups(request, render),
      ...missingCapabilities(effects),
      ...missingEverywhere('postrender', hasPostRenderer(release, 'after')),
    ]),
  };
  const missedLookups = unansweredLookups(render);
  const reasons = [
    ...(rendered.missing.includes('unknown-values') ? unknownValuesReasons(unknown, context) : []),
    ...capabilityReasons(effects, options, gate),
    ...(lacksWriteOnly ? [WRITE_ONLY_NOT_IN_PLAN] : []),
    ...(hasPostRenderer(release, 'after') && !plannedObjects(release) ? [POST_RENDERER_NOT_RUN] : []),
    ...(!regenerated && missedLookups.length === 0 ? [LATER_UPGRADE_NOT_RENDERED] : []),
  ];
  return { rendered, refusal, regenerated: regenerated ?? [], notChecked: reasons, missedLookups };
}

/** The notes that the release will store. `undefined` if they could not be rendered. */
export function notesOf({ release }: RevisionContext, render: Render): string | undefined {
  const withSubcharts = childOf(release.resource.after, 'render_subchart_notes') !== false;
  return render.notes?.flatMap(({ fromSubchart, text }) => (withSubcharts || !fromSubchart ? [text] : [])).join('\n');
}

/** If the schema refuses the values, this renders again without it, so that rules can still find a moved key. */
async function tryRender(
  context: RevisionContext,
  request: NewRequest,
  fakeLookups: LookupSource,
): Promise<RenderAttempt> {
  try {
    return { render: await context.renderer.render(request), notChecked: [] };
  } catch (error) {
    if (!(error instanceof RenderError)) throw error;
    // With a real cluster, Helm 4 fails on kinds that the cluster does not serve yet.
    if (!error.refusalCause && request.lookups !== fakeLookups && mayUse(request, 'lookup')) {
      return tryRender(context, { ...request, lookups: fakeLookups }, fakeLookups);
    }
    const refusal = refusalOf(error, request, context);
    const isCertain = refusal?.missing.length === 0;
    if (error.refusalCause !== 'schema' || request.skipSchema) {
      return {
        refusal,
        notChecked: isCertain ? [] : [refusal ? RENDER_REFUSED : failedRenderReason(error, request.unknown)],
      };
    }
    const next = await tryRender(context, { ...request, skipSchema: true }, fakeLookups);
    return isCertain ? { ...next, refusal, notChecked: [] } : { ...next, refusal: next.refusal ?? refusal };
  }
}
