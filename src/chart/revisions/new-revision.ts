import { setImmediate } from 'node:timers/promises';
import { childOf } from '../../base/json';
import type { Field } from '../../kube/objects';
import { hasPostRenderer, plannedRendering } from '../applied';
import type { RenderRefusal } from '../chart-analysis';
import {
  assumedApisReason,
  capabilityReasons,
  LATER_UPGRADE,
  lookupReasons,
  POST_RENDERER,
  refusedReason,
  unknownValuesReason,
  WRITE_ONLY,
} from '../reasons';
import { attempt, type NotCheckedReason } from '../not-checked';
import { withOtherApis } from '../render/capabilities';
import { mayUse } from '../templates/features';
import type { Render, RenderRequest } from '../render/render';
import { RenderError } from '../render/render-error';
import type { RevisionContext } from './revision-context';
import { capabilityEffects, missingCapabilities } from './capability-effects';
import { lacksWriteOnlyValues } from './render-inputs';
import { missingEverywhere, missingLookups, missingValues, outsideLookups, missingInputsOf } from './missing-inputs';
import { crdsOf } from './stale-crds';
import type { RevisionResult } from './old-revision';
import { refusalOf, type UnknownValues } from './render-refusal';
import { regeneratedFields, type EarlierObjects } from './regenerated';

export interface NewRevision {
  /** Absent if the chart cannot be rendered. */
  readonly result: RevisionResult | undefined;
  readonly refusal: RenderRefusal | undefined;
  readonly regenerated: readonly Field[];
  /** Why `result` is absent, unless the apply is certain to fail. */
  readonly notChecked: readonly NotCheckedReason[];
}

interface RenderAttempt {
  readonly render?: Render;
  readonly refusal?: RenderRefusal | undefined;
  readonly notChecked: readonly NotCheckedReason[];
}

/** Renders what the apply will. */
export async function renderNewRevision(
  context: RevisionContext,
  base: RenderRequest,
  unknown: UnknownValues,
  earlier: EarlierObjects,
): Promise<NewRevision> {
  const { release, renderer, cluster, options, gate } = context;
  const offline = { ...base, lookups: { objects: earlier.installed } };
  // A replacement first deletes what the cluster would answer with.
  const request =
    cluster && release.resource.action !== 'replace'
      ? { ...base, lookups: { cluster: () => cluster.access() } }
      : offline;
  const attempted = tryRender(context, request, offline, unknown);
  const rendering = attempted.then(
    ({ render }) => render,
    () => undefined,
  );
  const laterUpgrades: NotCheckedReason[] = [];
  // The renders that every rule needs start before the templates are searched for the need of others.
  const [{ render, refusal, notChecked }, unknownParts, effects, regenerated = []] = await Promise.all([
    attempted,
    setImmediate().then(() => missingValues(context, request, rendering, unknown.anywhere ? [] : unknown.paths)),
    setImmediate().then(() => capabilityEffects(context, request, rendering)),
    // A chart may generate just the password that set_wo or an unknown value supplies.
    lacksWriteOnlyValues(context) || unknown.anywhere
      ? []
      : rendering.then(
          first => first && attempt(() => regeneratedFields(renderer, request, first, earlier), laterUpgrades),
        ),
  ]);
  if (!render) {
    const capabilities = refusal?.asksForApis && withOtherApis(base);
    if (!refusal || !capabilities) return { result: undefined, refusal, regenerated: [], notChecked };
    return withApisAssumed(
      refusal,
      await renderNewRevision(context, { ...base, capabilities }, unknown, earlier),
      context,
    );
  }

  const rendered = {
    objects: render.objects(),
    crds: crdsOf(renderer, base),
    manifest: render.manifest,
    notes: notesOf(context, render),
    values: base.values,
    fromCluster: false,
    ...missingInputsOf([
      ...missingEverywhere('unknown-values', unknown.anywhere),
      ...unknownParts,
      ...missingEverywhere('write-only-values', lacksWriteOnlyValues(context)),
      ...missingLookups(request, render),
      ...missingCapabilities(effects),
      ...missingEverywhere('postrender', hasPostRenderer(release, 'after')),
    ]),
  };
  const result: RevisionResult = {
    rendered,
    notChecked: view => [
      ...(rendered.missing.includes('unknown-values') ? [unknownValuesReason(unknown, context)] : []),
      ...capabilityReasons(effects, options, gate),
      ...lookupReasons(outsideLookups(render), view, context),
      ...(lacksWriteOnlyValues(context) ? [WRITE_ONLY] : []),
      ...(hasPostRenderer(release, 'after') && !plannedRendering(release) ? [POST_RENDERER] : []),
      ...(laterUpgrades.length > 0 && outsideLookups(render).length === 0 ? [LATER_UPGRADE] : []),
    ],
  };
  return { result, refusal, regenerated, notChecked: [] };
}

/** Joins a refusal with the render that saw every API that the chart asks for. */
function withApisAssumed(first: RenderRefusal, retried: NewRevision, { options }: RevisionContext): NewRevision {
  const { refusal = first, result } = retried;
  const isCause = refusal === first || (refusal.asksForApis === true && refusal.reason !== first.reason);
  return {
    ...retried,
    refusal: isCause ? { ...refusal, missing: [...new Set([...refusal.missing, 'capabilities' as const])] } : refusal,
    result: result && { ...result, notChecked: view => [assumedApisReason(options), ...result.notChecked(view)] },
  };
}

/** The notes that the release will store. `undefined` if they could not be rendered. */
export function notesOf({ release }: RevisionContext, render: Render): string | undefined {
  const withSubcharts = childOf(release.resource.after, 'render_subchart_notes') !== false;
  return render.notes?.flatMap(({ fromSubchart, text }) => (withSubcharts || !fromSubchart ? [text] : [])).join('\n');
}

/** After a schema's refusal it renders without the schema, so that rules can still say why: a key has moved, say. */
async function tryRender(
  context: RevisionContext,
  request: RenderRequest,
  offline: RenderRequest,
  unknown: UnknownValues,
): Promise<RenderAttempt> {
  try {
    return { render: await context.renderer.render(request), notChecked: [] };
  } catch (error) {
    if (!(error instanceof RenderError)) throw error;
    // Helm 4 fails on kinds that the cluster does not serve yet.
    if (!error.refusal && request !== offline && mayUse(request, 'lookup')) {
      return tryRender(context, offline, offline, unknown);
    }
    const refusal = refusalOf(error, request, unknown, context);
    if (error.refusal !== 'schema' || request.skipSchema) {
      return {
        refusal,
        notChecked: refusal?.missing.length === 0 ? [] : [refusedReason(error, unknown, refusal !== undefined)],
      };
    }
    const lenient = { ...offline, skipSchema: true };
    const next = await tryRender(
      context,
      request === offline ? lenient : { ...request, skipSchema: true },
      lenient,
      unknown,
    );
    return refusal?.missing.length === 0
      ? { ...next, refusal, notChecked: [] }
      : { ...next, refusal: next.refusal ?? refusal };
  }
}
