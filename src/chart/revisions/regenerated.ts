import { setTimeout } from 'node:timers/promises';
import { once } from '../../base/collections';
import {
  afterApplying,
  byId,
  differingFields,
  fieldKey,
  isHook,
  isSentOn,
  type Field,
  type KubeObject,
} from '../../kube/objects';
import { FEATURES, isChecksum, mayUse, templatesUsing, templatesWhere } from '../templates/features';
import type { MissedLookup } from '../render/lookup-api';
import type { Render, Renderer, RenderRequest } from '../render/render';

const VERSION_LABELS = new Set<unknown>(['helm.sh/chart', 'chart', 'app.kubernetes.io/version']);

type LazyObjects = () => Promise<readonly KubeObject[]>;

/**
 * The fields that will change again on every later upgrade. `rendered` is the render of the apply. `installed` gives
 * the release's objects as a lookup finds them before the apply. `previous` are the old revision's objects, if known.
 */
export async function regeneratedFields(
  renderer: Renderer,
  request: RenderRequest,
  rendered: Render,
  installed: LazyObjects,
  previous: readonly KubeObject[] | undefined,
): Promise<Field[]> {
  const generating = templatesUsing(request, 'random', 'mapOrder', 'date', 'clock', 'revision');
  if (!rendersLastingObject(rendered, generating) || repeatsPreviousRevision(request, rendered, previous)) return [];
  const changesAfter = async (
    earlier: Render,
    next: Partial<RenderRequest>,
  ): Promise<{ render: Render; fields: Field[] }> => {
    // Helm's clock cannot be set, so a time in seconds changes only by waiting.
    if (rendersLastingObject(earlier, templatesUsing(request, 'clock'))) {
      await setTimeout(Math.max(0, (Math.floor(earlier.finishedAt / 1000) + 1) * 1000 + 1 - Date.now()));
    }
    const render = await renderer.renderAgain({ ...request, skipSchema: true, ...next });
    const fields = earlier.manifest === render.manifest ? [] : differingFields(earlier.objects(), render.objects());
    return {
      render,
      fields: fields.filter(({ object }) => generating.has(object.template ?? '') && outlivesApply(object)),
    };
  };
  const upgrade = (count: number, objects: LazyObjects): Partial<RenderRequest> => ({
    mode: 'upgrade',
    revision: request.revision + count,
    lookups: { objects },
    anotherDay: count === 1,
  });

  // A field that the real cluster's lookups keep the same now stays the same in later upgrades.
  const looksUpInCluster = request.lookups && 'cluster' in request.lookups && mayUse(request, 'lookup');
  const changingNow = looksUpInCluster
    ? (await changesAfter(rendered, { revision: request.revision + 1, anotherDay: true })).fields
    : undefined;
  if (changingNow?.length === 0) return [];

  const applied = once(async () => afterApplying(rendered.objects(), request.mode, await installed()));
  let later = await changesAfter(rendered, upgrade(1, applied));
  // The apply may differ from the next upgrade only because it installs, or creates what later upgrades look up. Then
  // it takes two later upgrades to tell.
  if (
    later.fields.length > 0 &&
    (mayUse(request, 'lookup') || (request.mode === 'install' && mayUse(request, 'mode')))
  ) {
    const { render } = later;
    const upgraded = async (): Promise<KubeObject[]> => afterApplying(render.objects(), 'upgrade', await applied());
    later = await changesAfter(render, upgrade(2, upgraded));
  }
  if (changingNow) {
    const confirmed = new Set(changingNow.map(fieldKey));
    return later.fields.filter(field => confirmed.has(fieldKey(field)));
  }
  const lookingUp = templatesUsing(request, 'lookup');
  const { misses } = later.render;
  return later.fields.filter(
    ({ object }) => !lookingUp.has(object.template ?? '') || !misses.some(miss => mayHoldValueOf(miss, object)),
  );
}

/** Whether no field differs from the previous revision. A random value would, so no further render is needed. */
function repeatsPreviousRevision(
  request: RenderRequest,
  rendered: Render,
  previous: readonly KubeObject[] | undefined,
): boolean {
  if (!previous || rendersLastingObject(rendered, templatesUsing(request, 'mapOrder', 'date', 'clock', 'revision'))) {
    return false;
  }
  const random = templatesWhere(request, FEATURES.random, isChecksum).map(({ path }) => path);
  const objects = rendered.objects().filter(({ template = '' }) => random.includes(template));
  const earlier = byId(previous);
  return (
    // Two sides with the same inputs share one render, and then their being equal proves nothing.
    objects.every(object => earlier.get(object.id) !== object || mayUse(request, 'lookup')) &&
    differingFields(previous, objects).every(({ path }) => path.at(-2) === 'labels' && VERSION_LABELS.has(path.at(-1)))
  );
}

function rendersLastingObject(render: Render, templates: ReadonlySet<string>): boolean {
  return (
    templates.size > 0 && render.objects().some(object => templates.has(object.template ?? '') && outlivesApply(object))
  );
}

/** Whether an object that a lookup did not find could store a generated value. A Namespace or a Node could not. */
function mayHoldValueOf({ kind }: MissedLookup, object: KubeObject): boolean {
  return [undefined, 'Secret', 'ConfigMap', object.kind].includes(kind);
}

/** Whether a change to the object matters. A hook is recreated anyway, but pods may read its Secret or ConfigMap. */
function outlivesApply(object: KubeObject): boolean {
  return !isHook(object) || (isSentOn('upgrade', object) && (object.kind === 'Secret' || object.kind === 'ConfigMap'));
}
