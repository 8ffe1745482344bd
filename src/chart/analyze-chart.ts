import { setImmediate } from 'node:timers/promises';
import { childOf, type JsonObject } from '../base/json';
import { renderView } from '../disclosure/objects/view';
import { isSecretValue, visibleValues } from '../disclosure/values/hidden';
import type { Release } from '../helm/release';
import { floatValues } from '../helm/values/floats';
import { liveValues } from '../helm/values/values';
import type { KubeObject } from '../kube/objects';
import type { ChartAnalysis } from './chart-analysis';
import { compareValues } from './compare/compare-values';
import { confirmMangledNumbers, findMangledNumbers, type MangledNumber } from './compare/mangled-numbers';
import { revisionContexts, type ChartContext } from './chart-context';
import { NOTES } from './reasons';
import { parseDefaults } from './load/chart';
import { recordedChart } from './load/recorded';
import { attempt, type NotCheckedReason } from './not-checked';
import type { Render } from './render/render';
import { staleCrds } from './revisions/stale-crds';
import { notesOf } from './revisions/new-revision';
import { differsInGeneratedValues, mayHoldSecrets, publicRenderOf, renderPublicly } from './revisions/public-render';
import { effectiveValues } from './revisions/render-inputs';
import { newSideOf, oldSideOf, renderNewSide, type NewSide, type OldSide } from './revisions/render-requests';
import { findSources, type ReleaseSources } from './release-sources';

export async function analyzeChart(context: ChartContext, release: Release): Promise<ChartAnalysis> {
  const analysis: ChartAnalysis = { valueIssues: [], regenerated: [], notChecked: [] };
  // Only its history is left to delete.
  if (!release.after && release.before?.status === 'uninstalled') return analysis;
  const sources = await findSources(context, release, analysis.notChecked);
  const { record, oldChart, newChart } = sources;
  if (release.after) {
    analysis.mode = release.resource.action === 'update' || (!release.before && record) ? 'upgrade' : 'install';
  }
  Object.assign(analysis, oldChart && { oldChart }, newChart && { newChart });
  if (release.after && newChart) analysis.isLocal = context.finder.isWorkingCopy(newChart, release.after);
  if (record || newChart || (oldChart && release.resource.action !== 'update')) {
    await context.withRenderSlot(() => attempt(() => renderSides(context, sources, analysis), analysis.notChecked));
  }
  // Defaults are parsed on first use, which must not fail in a rule.
  const unreadable: NotCheckedReason[] = [];
  await attempt(() => [oldChart, newChart].map(chart => chart && parseDefaults(chart)), unreadable);
  return unreadable.length === 0 ? analysis : { valueIssues: [], regenerated: [], notChecked: unreadable };
}

/** Starts the two renders that every rule needs. All else runs beside them. */
async function renderSides(context: ChartContext, sources: ReleaseSources, analysis: ChartAnalysis): Promise<void> {
  const { release, record } = sources;
  const { notChecked: reasons } = analysis;
  const contexts = revisionContexts(context, release, sources.cluster);
  const newSide = await attempt(() => newSideOf(contexts.after, sources, analysis), reasons);
  const oldSide = oldSideOf(contexts.before, sources);
  const renderBothPublicly = (): Promise<(Render | undefined)[]> =>
    Promise.all([
      oldSide.request &&
        renderPublicly(oldSide.context.renderer, oldSide.request, visibleValues(context.disclosure, release, 'before')),
      newSide && renderPublicly(newSide.context.renderer, newSide.request, newSide.visibleValues()),
    ]);

  const [oldReasons, newReasons]: [NotCheckedReason[], NotCheckedReason[]] = [[], []];
  const [before, after, earlyPublic] = await Promise.all([
    attempt(() => oldSide.revision?.result(), oldReasons),
    newSide && attempt(() => renderNewSide(newSide, oldSide), newReasons),
    setImmediate().then(() => (mayHoldSecrets(contexts.after) ? renderBothPublicly() : undefined)),
    afterRendersStart().then(() => newSide && attempt(() => findValueIssues(newSide, sources, analysis))),
    afterRendersStart().then(() => newSide && compareCrds(oldSide, newSide, sources, analysis)),
  ]);
  const rendered = after?.result?.rendered;
  const requests = [oldSide.request ?? [], newSide?.request ?? []].flat();
  const publicRenders =
    earlyPublic ??
    (before &&
    after &&
    rendered &&
    differsInGeneratedValues(requests, before.rendered.objects, rendered.objects, after.regenerated)
      ? await renderBothPublicly()
      : undefined);
  if (publicRenders) {
    const charts = [...requests.map(({ chart }) => chart), ...(record ? [recordedChart(record)] : [])];
    const names = [contexts.before, contexts.after].flatMap(({ renderer }) => [
      renderer.release.name,
      renderer.release.namespace,
    ]);
    analysis.publicRender = publicRenderOf(publicRenders, charts, names);
  }
  Object.assign(analysis, before && { before: before.rendered }, rendered && { after: rendered });
  Object.assign(analysis, after?.refusal && { refusal: after.refusal }, after && { regenerated: after.regenerated });
  if (rendered && newSide) analysis.mangledNumbers = await mangledNumbersIn(rendered.objects, newSide);

  const view = renderView(context.disclosure, release, analysis.publicRender);
  reasons.push(
    ...oldReasons,
    ...newReasons,
    ...(after?.notChecked ?? []),
    ...[before, after?.result].flatMap(side => side?.notChecked(view) ?? []),
  );
  if (rendered && earlyPublic && storesNotes(release)) {
    const publicText = (earlyPublic[1] && notesOf(contexts.after, earlyPublic[1])) ?? '';
    if (rendered.notes === undefined) reasons.push(NOTES);
    else {
      analysis.notes = {
        text: rendered.notes,
        publicText,
        complete: rendered.missing.every(input => input === 'postrender' || input === 'capabilities'),
      };
    }
  }
}

/** Further renders start in the event loop's next turn, and helm sees the end of its input only in the turn after. */
async function afterRendersStart(): Promise<void> {
  await setImmediate();
  await setImmediate();
}

function findValueIssues(
  { context, request, planned }: NewSide,
  { oldChart }: ReleaseSources,
  analysis: ChartAnalysis,
): void {
  const { release, disclosure } = context;
  if (planned.opaque.length > 0) return;
  const values = effectiveValues(planned.tree, planned, oldChart, request.chart);
  const change = { before: oldChart, after: request.chart, oldValues: liveValues(release)?.tree ?? {}, values };
  analysis.valueIssues = compareValues(change).filter(
    ({ kind, path }) => kind !== 'pinned' || !isSecretValue(disclosure, release, path),
  );
  analysis.change = change;
}

function mangledNumbersIn(objects: readonly KubeObject[], { context, request }: NewSide): Promise<MangledNumber[]> {
  const render = async (values: JsonObject): Promise<readonly KubeObject[] | undefined> =>
    (await attempt(() => context.renderer.render({ ...request, values, skipSchema: true })))?.objects();
  return confirmMangledNumbers(findMangledNumbers(floatValues(context.release), objects), request.values, render);
}

async function compareCrds(
  old: OldSide,
  { context, request }: NewSide,
  { record, oldChart }: ReleaseSources,
  analysis: ChartAnalysis,
): Promise<void> {
  const before = record ? { chart: oldChart ?? recordedChart(record), values: record.config } : old.request;
  if (before) analysis.staleCrds = await staleCrds(context, before, request);
}

/** Provider 2.14 added `metadata.notes`. Before an install, only an argument that came in 2.15 shows it. */
function storesNotes({ provider, before, resource }: Release): boolean {
  return (
    provider.alwaysStoresNotes ||
    childOf(before?.metadata, 'notes') !== undefined ||
    childOf(resource.after, 'upgrade_install') !== undefined
  );
}
