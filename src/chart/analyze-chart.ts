import { setImmediate } from 'node:timers/promises';
import { childOf, sameValue, type JsonObject, type Path } from '../base/json';
import { renderView } from '../disclosure/objects/view';
import { isSecretValue, visibleValues } from '../disclosure/values/hidden';
import { valuesWithSource } from '../disclosure/values/source-documents';
import type { Release } from '../helm/release';
import { floatValues } from '../helm/values/floats';
import { liveValues } from '../helm/values/values';
import type { KubeObject } from '../kube/objects';
import type { ChartAnalysis } from './chart-analysis';
import type { ChartContext } from './chart-context';
import { compareValues } from './compare/compare-values';
import { confirmMangledNumbers, findMangledNumbers, type MangledNumber } from './compare/mangled-numbers';
import { parseDefaults } from './load/chart';
import { recordedChart } from './load/recorded';
import { catchNotChecked, type NotCheckedReason } from './not-checked';
import { lookupReasons, NOTES_NOT_RENDERED } from './reasons';
import { gatherFacts, type ReleaseFacts } from './release-facts';
import type { Render, RenderRequest } from './render/render';
import { renderAssumingApis } from './revisions/capability-effects';
import { newRequestOf } from './revisions/new-request';
import { notesOf, renderNewRevision } from './revisions/new-revision';
import { oldRevisionOf } from './revisions/old-revision';
import {
  differsInGeneratedValues,
  mayHoldSecrets,
  publicRenderOf,
  renderPublicly,
  withoutLookups,
} from './revisions/public-render';
import { effectiveInput } from './revisions/render-inputs';
import { revisionContexts, type RevisionContext } from './revisions/revision-context';
import { staleCrds } from './revisions/stale-crds';

export async function analyzeChart(context: ChartContext, release: Release): Promise<ChartAnalysis> {
  const analysis: ChartAnalysis = { valueIssues: [], regenerated: [], notChecked: [] };
  // If the release was uninstalled with --keep-history, only its history is left to delete.
  if (!release.after && release.before?.status === 'uninstalled') return analysis;
  const facts = await gatherFacts(context, release, analysis.notChecked);
  const { mode, record, oldChart, newChart } = facts;
  Object.assign(analysis, { oldChart, newChart }, release.after && { mode });
  if (release.after && newChart) analysis.isLocal = context.finder.isWorkingCopy(newChart, release.after);
  if (record || newChart || (oldChart && release.resource.action !== 'update')) {
    await context.withRenderSlot(() =>
      catchNotChecked(() => renderRevisions(context, release, facts, analysis), analysis.notChecked),
    );
  }
  // Defaults are parsed on first use. Parsing them here lists invalid ones as not checked, before a rule can throw.
  const parseFailures: NotCheckedReason[] = [];
  await catchNotChecked(() => [oldChart, newChart].map(chart => chart && parseDefaults(chart)), parseFailures);
  return parseFailures.length === 0 ? analysis : { valueIssues: [], regenerated: [], notChecked: parseFailures };
}

/**
 * Renders the old and the new revision, compares values and CRDs while helm runs, and fills in `analysis`. If the chart
 * may have refused the placeholders of unknown values, this starts over with their earlier values at `refusedPaths`.
 */
async function renderRevisions(
  chartContext: ChartContext,
  release: Release,
  facts: ReleaseFacts,
  analysis: ChartAnalysis,
  refusedPaths: readonly Path[] = [],
): Promise<void> {
  const { record, oldChart } = facts;
  const { before: oldContext, after: context } = revisionContexts(chartContext, release, facts.cluster);
  const { disclosure } = context;
  const request = await catchNotChecked(() => newRequestOf(context, facts, refusedPaths), analysis.notChecked);
  const old = oldRevisionOf(oldContext, facts);
  const renderBothPublicly = (): Promise<(Render | undefined)[]> =>
    Promise.all([
      old?.request && renderPublicly(oldContext.renderer, old.request, visibleValues(disclosure, release, 'before')),
      request && renderPublicly(context.renderer, request, request.visibleValues()),
    ]);
  const compareCharts = async (newRequest: RenderRequest): Promise<void> => {
    await catchNotChecked(() => findValueIssues(context, facts, analysis));
    const oldInput = record ? { chart: oldChart ?? recordedChart(record), values: record.config } : old?.request;
    if (oldInput) analysis.staleCrds = await staleCrds(context, oldInput, newRequest);
  };

  const [before, after, earlyPublicRenders] = await Promise.all([
    old?.result(),
    request && catchNotChecked(() => renderNewRevision(context, request, old), analysis.notChecked),
    setImmediate().then(() => (mayHoldSecrets(context) ? renderBothPublicly() : undefined)),
    request && afterRendersStart().then(() => compareCharts(request)),
  ]);
  const { rendered, refusal, regenerated = [] } = after ?? {};
  const newlyRefused = refusal?.unknownPaths?.filter(path => !refusedPaths.some(other => sameValue(other, path))) ?? [];
  if (newlyRefused.length > 0) {
    return renderRevisions(chartContext, release, facts, analysis, [...refusedPaths, ...newlyRefused]);
  }
  const requests = [old?.request, request].filter(one => one !== undefined);
  const diffHasGeneratedValues = (): boolean | undefined =>
    before?.rendered &&
    rendered &&
    differsInGeneratedValues(requests, before.rendered.objects, rendered.objects, regenerated);
  const publicRenders = earlyPublicRenders ?? (diffHasGeneratedValues() && (await renderBothPublicly()));
  if (publicRenders) {
    const charts = [...requests.map(({ chart }) => chart), ...(record ? [recordedChart(record)] : [])];
    const names = [oldContext, context].flatMap(({ renderer }) => [renderer.release.name, renderer.release.namespace]);
    analysis.publicRender = publicRenderOf(publicRenders, charts, names);
  }
  Object.assign(analysis, { before: before?.rendered, after: rendered, refusal, regenerated });
  if (rendered && request) analysis.mangledNumbers = await mangledNumbersIn(rendered.objects, context, request);

  const sides = [before, after].filter(side => side !== undefined);
  const view = renderView(disclosure, release, analysis.publicRender);
  analysis.notChecked.push(
    ...sides.flatMap(side => side.notChecked),
    ...lookupReasons(
      sides.flatMap(side => side.missedLookups ?? []),
      view,
      context,
    ),
  );
  if (!rendered || !earlyPublicRenders || !storesNotes(release)) return;
  if (rendered.notes === undefined) analysis.notChecked.push(NOTES_NOT_RENDERED);
  else {
    analysis.notes = {
      text: rendered.notes,
      publicText: (earlyPublicRenders[1] && notesOf(context, earlyPublicRenders[1])) ?? '',
      hadEveryInput: rendered.missing.every(input => input === 'postrender' || input === 'capabilities'),
    };
  }
}

/**
 * Waits two turns of the event loop, so that long work on this thread delays no render. The renders that wait for
 * `setImmediate` start in the first turn, and the stdin of their helm processes is closed in the second.
 */
async function afterRendersStart(): Promise<void> {
  await setImmediate();
  await setImmediate();
}

function findValueIssues(
  { release, disclosure }: RevisionContext,
  { oldChart, newChart }: ReleaseFacts,
  analysis: ChartAnalysis,
): void {
  const planned = valuesWithSource(disclosure, release).planned();
  if (!newChart || !planned || planned.opaque.length > 0) return;
  const old = { chart: oldChart ?? newChart, values: liveValues(release)?.tree ?? {} };
  const { chart, values } = effectiveInput(release, { chart: newChart, values: planned.tree }, old);
  const change = { before: oldChart, after: newChart, afterAsRendered: chart, oldValues: old.values, values };
  // To say that a secret equals the old default would give it away.
  analysis.valueIssues = compareValues(change).filter(
    ({ kind, path }) => kind !== 'pinned' || !isSecretValue(disclosure, release, path),
  );
  analysis.change = change;
}

function mangledNumbersIn(
  objects: readonly KubeObject[],
  { release, renderer, disclosure }: RevisionContext,
  request: RenderRequest,
): Promise<readonly MangledNumber[]> {
  const render = async (values: JsonObject): Promise<readonly KubeObject[] | undefined> =>
    (await renderAssumingApis({ ...withoutLookups(request), values }, one => renderer.render(one)))?.render.objects();
  const { planned, detailsAt } = valuesWithSource(disclosure, release);
  return confirmMangledNumbers(findMangledNumbers(floatValues(planned(), detailsAt), objects), request.values, render);
}

/**
 * Whether the provider stores `metadata.notes`, as it does from 2.14. A new release has no `metadata` yet, so the sign
 * there is the argument `upgrade_install`, which came in 2.15.
 */
function storesNotes({ provider, before, resource }: Release): boolean {
  return (
    provider.alwaysStoresNotes ||
    childOf(before?.metadata, 'notes') !== undefined ||
    childOf(resource.after, 'upgrade_install') !== undefined
  );
}
