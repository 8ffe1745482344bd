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
 * The fields that will change again on every later upgrade. `mainRender` is the render of the apply.
 * `installedObjects` gives the release's objects as a lookup finds them before the apply.
 */
export async function regeneratedFields(
  renderer: Renderer,
  request: RenderRequest,
  mainRender: Render,
  installedObjects: LazyObjects,
  oldObjects: readonly KubeObject[] | undefined,
): Promise<Field[]> {
  const varyingTemplates = templatesUsing(request, 'random', 'mapOrder', 'date', 'clock', 'revision');
  if (!rendersLastingObject(mainRender, varyingTemplates) || repeatsPreviousRevision(request, mainRender, oldObjects)) {
    return [];
  }
  const changesAfter = async (
    earlierRender: Render,
    requestChanges: Partial<RenderRequest>,
  ): Promise<{ render: Render; fields: Field[] }> => {
    // Helm's clock cannot be set, so a time in seconds changes only by waiting.
    if (rendersLastingObject(earlierRender, templatesUsing(request, 'clock'))) {
      await setTimeout(Math.max(0, (Math.floor(earlierRender.finishedAt / 1000) + 1) * 1000 + 1 - Date.now()));
    }
    const render = await renderer.renderAgain({ ...request, skipSchema: true, ...requestChanges });
    const fields =
      earlierRender.manifest === render.manifest ? [] : differingFields(earlierRender.objects(), render.objects());
    return {
      render,
      fields: fields.filter(({ object }) => varyingTemplates.has(object.template ?? '') && outlivesApply(object)),
    };
  };
  const nthUpgrade = (count: number, objects: LazyObjects): Partial<RenderRequest> => ({
    mode: 'upgrade',
    revision: request.revision + count,
    lookups: { objects },
    anotherDay: count === 1,
  });

  // A field that the real cluster's lookups keep the same now stays the same in later upgrades.
  const looksUpInCluster = request.lookups && 'cluster' in request.lookups && mayUse(request, 'lookup');
  const fieldsChangingNow = looksUpInCluster
    ? (await changesAfter(mainRender, { revision: request.revision + 1, anotherDay: true })).fields
    : undefined;
  if (fieldsChangingNow?.length === 0) return [];

  const appliedObjects = once(async () => afterApplying(mainRender.objects(), request.mode, await installedObjects()));
  let laterUpgrade = await changesAfter(mainRender, nthUpgrade(1, appliedObjects));
  // The apply may differ from the next upgrade only because it installs, or creates what later upgrades look up. Then
  // the next upgrade is compared with the one after it.
  if (
    laterUpgrade.fields.length > 0 &&
    (mayUse(request, 'lookup') || (request.mode === 'install' && mayUse(request, 'mode')))
  ) {
    const { render } = laterUpgrade;
    const objectsAfterUpgrade = async (): Promise<KubeObject[]> =>
      afterApplying(render.objects(), 'upgrade', await appliedObjects());
    laterUpgrade = await changesAfter(render, nthUpgrade(2, objectsAfterUpgrade));
  }
  if (fieldsChangingNow) {
    const keysChangingNow = new Set(fieldsChangingNow.map(fieldKey));
    return laterUpgrade.fields.filter(field => keysChangingNow.has(fieldKey(field)));
  }
  const lookupTemplates = templatesUsing(request, 'lookup');
  const { misses } = laterUpgrade.render;
  return laterUpgrade.fields.filter(
    ({ object }) => !lookupTemplates.has(object.template ?? '') || !misses.some(miss => mayHoldValueOf(miss, object)),
  );
}

/** Whether the templates that generate random values render as in the old revision, so that they keep those values. */
function repeatsPreviousRevision(
  request: RenderRequest,
  mainRender: Render,
  oldObjects: readonly KubeObject[] | undefined,
): boolean {
  if (
    !oldObjects ||
    rendersLastingObject(mainRender, templatesUsing(request, 'mapOrder', 'date', 'clock', 'revision'))
  ) {
    return false;
  }
  const randomTemplates = templatesWhere(request, FEATURES.random, isChecksum).map(({ path }) => path);
  const objects = mainRender.objects().filter(({ template = '' }) => randomTemplates.includes(template));
  const oldById = byId(oldObjects);
  return (
    // Two sides with the same inputs share one render, and then their being equal proves nothing.
    objects.every(object => oldById.get(object.id) !== object || mayUse(request, 'lookup')) &&
    differingFields(oldObjects, objects).every(
      ({ path }) => path.at(-2) === 'labels' && VERSION_LABELS.has(path.at(-1)),
    )
  );
}

/** Whether one of the templates renders an object that outlives the apply. */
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
