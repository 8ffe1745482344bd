// A rendered value is shown only if a render without the hidden values and without the cluster has it too.
import { once, perObject } from '../../base/collections';
import { leavesOf, valueAt, type JsonObject } from '../../base/json';
import { type PublicRender } from '../../disclosure/objects/view';
import { hiddenLeaves } from '../../disclosure/values/hidden';
import { HIDDEN } from '../../disclosure/shown';
import { sendsWriteOnly } from '../../helm/values/write-only';
import { differingFields, fieldKey, isSecret, type Field, type KubeObject } from '../../kube/objects';
import type { ChartContent } from '../load/chart';
import { FEATURES, isChecksum, mayUse, templatesUsing, templatesWhere } from '../templates/features';
import type { Render, Renderer, RenderRequest } from '../render/render';
import { templatesOf } from '../templates/templates';
import { defaultsOf } from '../values/coalesce';
import { renderAssumingApis } from './capability-effects';
import type { RevisionContext } from './revision-context';
import { withLeaves } from '../../helm/values/tree';

export const mayHoldSecrets = perObject(
  ({ release, cluster, disclosure }: RevisionContext): boolean =>
    cluster !== undefined ||
    sendsWriteOnly(release) ||
    (release.before?.writeOnlyRevision ?? 0) > 0 ||
    hiddenLeaves(disclosure, release).length > 0,
);

/**
 * Renders from `visibleValues` alone. The first try has a placeholder for each hidden string, since charts require
 * some of them. If the chart refuses that, the second try leaves them out. `undefined` if the chart refuses both.
 */
export async function renderPublicly(
  renderer: Renderer,
  realRequest: RenderRequest,
  visibleValues: JsonObject,
): Promise<Render | undefined> {
  const hasHidden = leavesOf(visibleValues).some(([, value]) => value === HIDDEN);
  for (const keepsPlaceholders of hasHidden ? [true, false] : [true]) {
    const values = withLeaves(visibleValues, (value, path) => {
      if (value !== HIDDEN) return value;
      const realValue = valueAt(realRequest.values, path);
      return keepsPlaceholders && typeof realValue === 'string' && realValue !== '' ? HIDDEN : undefined;
    });
    const request = { ...withoutLookups(realRequest), values };
    // If the real render were reused, a generated value would be in both, and so count as public.
    const found = await renderAssumingApis(request, one =>
      generatingTemplates(realRequest).size > 0 ? renderer.renderAgain(one) : renderer.render(one),
    );
    if (found) return found.render;
  }
  return undefined;
}

/** On an upgrade, a chart may refuse to go on without the objects that it looks up, so it is rendered as an install. */
export function withoutLookups(request: RenderRequest): RenderRequest {
  const mode = mayUse(request, 'lookup') ? 'install' : request.mode;
  return { ...request, mode, lookups: undefined, skipSchema: true };
}

/**
 * An object that a hidden value switches on is in no public render. So that its kind and its fields can still be named,
 * the words in the charts' files count as public too.
 */
export function publicRenderOf(
  renders: readonly (Render | undefined)[],
  charts: readonly ChartContent[],
  releaseNames: readonly string[],
): PublicRender {
  const vocabularies = once(() => [new Set(releaseNames.flatMap(name => name.split(/[-.]/))), ...charts.map(wordsIn)]);
  return {
    objects: renders.flatMap(render => render?.objects() ?? []),
    hasWord: word => vocabularies().some(words => words.has(word)),
  };
}

/** Whether the diff may hold values that were generated for these renders, and would be mistaken for the real ones. */
export function differsInGeneratedValues(
  requests: readonly RenderRequest[],
  before: readonly KubeObject[],
  after: readonly KubeObject[],
  regenerated: readonly Field[],
): boolean {
  const templates = new Set(
    requests.flatMap(request => templatesWhere(request, FEATURES.random, isChecksum)).map(({ path }) => path),
  );
  const regeneratedKeys = new Set(regenerated.map(fieldKey));
  const candidates = after.filter(object => templates.has(object.template ?? '') && !isSecret(object));
  return differingFields(before, candidates).some(
    field => field.path.length > 0 && !regeneratedKeys.has(fieldKey(field)),
  );
}

function generatingTemplates(request: RenderRequest): Set<string> {
  return templatesUsing(request, 'random', 'date', 'clock');
}

const wordsIn = perObject(
  (chart: ChartContent): ReadonlySet<string> =>
    new Set(
      [chart.name, JSON.stringify(defaultsOf(chart)), ...templatesOf(chart).map(({ text }) => text)].flatMap(
        text => text.match(/\w+/g) ?? [],
      ),
    ),
);
