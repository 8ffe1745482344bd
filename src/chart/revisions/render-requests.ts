// Works out what to render for the old and the new side of a release.
import { once } from '../../base/collections';
import { leavesOf, valueAt, type JsonObject } from '../../base/json';
import { visibleValues } from '../../disclosure/values/hidden';
import { say } from '../../disclosure/shown';
import type { Release, ReleaseState } from '../../helm/release';
import { mergedValues } from '../../helm/values/merge';
import { isEmpty } from '../../helm/values/tree';
import { liveValues, plannedValues, type PlannedValues } from '../../helm/values/values';
import { sendsWriteOnly } from '../../helm/values/write-only';
import { revisionOf } from '../applied';
import type { ChartAnalysis } from '../chart-analysis';
import { attempt, NotCheckedError } from '../not-checked';
import type { RenderRequest } from '../render/render';
import type { ReleaseSources } from '../release-sources';
import { defaultsOf } from '../values/coalesce';
import { mergeOver } from '../values/layers';
import type { RevisionContext } from './revision-context';
import { withHeldWriteOnlyValues } from './held-write-only';
import { renderNewRevision, type NewRevision } from './new-revision';
import { objectsOfInstall, oldRequest, recordedRevision, renderedRevision, type OldRevision } from './old-revision';
import { mayHoldSecrets } from './public-render';
import type { UnknownValues } from './render-refusal';
import { sourceValues } from './source-values';
import { effectiveValues, integersIn, unknownPathsIn, withoutUnknowns } from './render-inputs';

/** From here on, the notes can decide whether Helm's record of the release fits in a Secret. */
const LARGE_RELEASE_BYTES = 500_000;

export interface OldSide {
  readonly context: RevisionContext;
  readonly request: RenderRequest | undefined;
  readonly revision: OldRevision | undefined;
}

export interface NewSide {
  readonly context: RevisionContext;
  readonly request: RenderRequest;
  readonly planned: PlannedValues;
  readonly unknown: UnknownValues;
  readonly visibleValues: () => JsonObject;
}

export function oldSideOf(
  context: RevisionContext,
  { release, record, oldChart, newChart, lastUpgradeFailed, sharesWorkingCopy }: ReleaseSources,
): OldSide {
  // Beside a record, the request only shows which values are public, and either chart can do that.
  const chart = oldChart ?? (record && newChart);
  const request = chart && release.before && oldRequest(context, chart, release.before);
  if (record) return { context, request, revision: recordedRevision(context, record, oldChart) };
  if (!request || lastUpgradeFailed) return { context, request: undefined, revision: undefined };
  return { context, request, revision: renderedRevision(context, request, sharesWorkingCopy && renamesKeys(release)) };
}

export function newSideOf(
  context: RevisionContext,
  sources: ReleaseSources,
  { mode = 'install' }: ChartAnalysis,
): NewSide | undefined {
  const { release, cluster, oldChart, newChart: chart } = sources;
  const planned = plannedValues(release);
  if (!release.after || !planned || !chart) return undefined;
  if (planned.refusals.length > 0) {
    throw new NotCheckedError(
      say`its chart was not rendered, since its values cannot be read`,
      say`correct the values, and plan again`,
    );
  }
  const fromSource = sourceValues(context, planned, chart);
  const lacksKeys = planned.opaque.length > 0 && !fromSource;
  const forHelm = (tree: JsonObject, old: JsonObject): JsonObject => {
    // Where not even the keys are known, the old values are the best guess.
    const guessed = lacksKeys ? mergeOver(tree, old) : tree;
    const known =
      unknownPathsIn(guessed).length === 0
        ? guessed
        : withoutUnknowns(guessed, path => valueAt(old, path) ?? valueAt(defaultsOf(chart), path));
    return effectiveValues(known, planned, oldChart, chart);
  };
  const values = forHelm(
    withHeldWriteOnlyValues(fromSource?.tree ?? sentValues(release.after, planned, sources), context),
    liveValues(release)?.tree ?? {},
  );
  const latest = cluster?.latest?.revision ?? (release.before ? revisionOf(release.before) : 0);
  const revision = mode === 'install' ? 1 : latest + 1;
  const { capabilities, gate, disclosure } = context;
  const size = [...chart.files.values()].reduce((sum, { length }) => sum + length, JSON.stringify(values).length);
  const withNotes = mayHoldSecrets(context) || size > LARGE_RELEASE_BYTES;
  const keepsUnknownValues = sources.lastUpgradeFailed && !sources.record && planned.keeps === 'reused';
  return {
    context,
    planned,
    unknown: {
      paths: unknownPathsIn((fromSource ?? planned).tree),
      anywhere: lacksKeys || keepsUnknownValues || release.after.isUnknown('namespace'),
    },
    request: {
      chart,
      values,
      integers: integersIn(values, release.after, gate),
      revision,
      mode,
      capabilities,
      withNotes,
    },
    visibleValues: () =>
      forHelm(
        fromSource?.visible() ?? visibleValues(disclosure, release, 'after'),
        visibleValues(disclosure, release, 'before'),
      ),
  };
}

export async function renderNewSide({ context, request, unknown }: NewSide, old: OldSide): Promise<NewRevision> {
  const ofNewChart = objectsOfInstall(context.renderer, request);
  const oldResult = once(() => attempt(() => old.revision?.result()));
  const isUpgrade = request.mode === 'upgrade';
  const revision = await renderNewRevision(context, request, unknown, {
    installed: async () => (isUpgrade ? ((await old.revision?.inCluster()) ?? ofNewChart()) : []),
    previous: async () => (isUpgrade ? (await oldResult())?.rendered.objects : undefined),
  });
  const isServed = revision.result && revision.refusal?.asksForApis && (await oldResult())?.neededOtherApis;
  return isServed ? { ...revision, refusal: undefined } : revision;
}

/**
 * Helm may keep the values of the revision that it upgrades from. The plan lacks those if it describes another revision,
 * or if `set_wo` made the provider withhold them.
 */
function sentValues(
  after: ReleaseState,
  planned: PlannedValues,
  { release, record, lastUpgradeFailed }: ReleaseSources,
): JsonObject {
  if (!record || (release.before?.writeOnlyRevision === 0 && !lastUpgradeFailed)) return planned.tree;
  const keeps = release.before
    ? planned.keeps !== undefined
    : isEmpty(planned.tree) && planned.opaque.length === 0 && !sendsWriteOnly(release);
  return keeps ? mergeOver(mergedValues(after).tree, record.config) : planned.tree;
}

/** When keys both go and come, a local chart has most likely changed with them. */
function renamesKeys(release: Release): boolean {
  const [old = {}, planned = {}] = [liveValues(release)?.tree, plannedValues(release)?.tree];
  const hasOwnKey = (one: JsonObject, other: JsonObject): boolean =>
    leavesOf(one).some(([path]) => path.every(step => typeof step === 'string') && valueAt(other, path) === undefined);
  return hasOwnKey(old, planned) && hasOwnKey(planned, old);
}
