// Works out what to render for the revision that the apply makes.
import { sameValue, valueAt, type Json, type JsonObject, type Path } from '../../base/json';
import { say } from '../../disclosure/shown';
import { visibleValues } from '../../disclosure/values/hidden';
import { valuesWithSource } from '../../disclosure/values/source-documents';
import type { Release } from '../../helm/release';
import { isEmpty } from '../../helm/values/tree';
import { liveValues, plannedValues, type PlannedValues } from '../../helm/values/values';
import { sendsWriteOnly } from '../../helm/values/write-only';
import { lastUpgradeFailed, revisionOf } from '../applied';
import type { ReleaseRecord } from '../cluster/records';
import type { Chart, ChartWithValues } from '../load/chart';
import { recordedValues } from '../load/recorded';
import { NotCheckedError } from '../not-checked';
import type { ReleaseFacts } from '../release-facts';
import type { RenderRequest } from '../render/render';
import { defaultsOf } from '../values/coalesce';
import { mergeOver } from '../values/layers';
import { mayHoldSecrets } from './public-render';
import { effectiveInput, integersIn, type OldInput } from './render-inputs';
import type { RevisionContext } from './revision-context';
import { unknownPathsIn, withPlaceholders, type UnknownValues } from './unknown-values';
import { resentValues } from './write-only';

/** From this size on, the notes can decide whether Helm's record of the release fits in a Secret. */
const LARGE_RELEASE_BYTES = 500_000;

export interface NewRequest extends RenderRequest {
  readonly unknown: UnknownValues;
  /** What Helm stores as the user's values. Under `reuse_values`, `values` holds the old defaults too. */
  readonly userValues: JsonObject;
  /** Old values that `values` lacks, and that `set_wo` may send again. */
  readonly possibleWriteOnlyValues: JsonObject;
  /** `values` without those that may not be shown. */
  readonly visibleValues: () => JsonObject;
}

/** `undefined` if the release is only deleted, or its chart was not found. */
export function newRequestOf(
  context: RevisionContext,
  facts: ReleaseFacts,
  refusedPaths: readonly Path[],
): NewRequest | undefined {
  const { release, capabilities, gate, disclosure } = context;
  const { mode, cluster, record, oldChart, newChart: chart } = facts;
  const fromSource = valuesWithSource(disclosure, release).planned();
  // An entry of `set` may be refused only because it leads into an unknown map.
  const planned = fromSource?.refusals.length === 0 ? fromSource : plannedValues(release);
  if (!release.after || !chart || !planned) return undefined;
  if (planned.refusals.length > 0) {
    throw new NotCheckedError(
      say`its chart was not rendered, since its values cannot be read`,
      say`correct the values, and plan again`,
    );
  }
  const inputForHelm = (tree: JsonObject, old: OldInput): ChartWithValues<Chart> => {
    // Where not even the keys are known, the old values are the best guess.
    const guessedTree = planned.opaque.length > 0 ? mergeOver(tree, old.values) : tree;
    const earlierValueAt = (path: Path): Json | undefined =>
      valueAt(old.values, path) ?? valueAt(defaultsOf(chart), path);
    const values = withPlaceholders(context, guessedTree, earlierValueAt, refusedPaths);
    return effectiveInput(release, { chart, values }, old);
  };
  const oldInput = record ? recordedValues(record) : { chart: oldChart, values: liveValues(release)?.tree ?? {} };
  const newValues = sentValues(context, planned, record);
  const resent = resentValues(context, oldInput.values, newValues);
  const userValues = mergeOver(resent.certain, newValues);
  const input = inputForHelm(userValues, oldInput);
  const { values } = input;
  const latestRevision = cluster?.latest?.revision ?? (release.before ? revisionOf(release.before) : 0);
  const revision = mode === 'install' ? 1 : latestRevision + 1;
  const size = [...chart.files.values()].reduce((sum, { length }) => sum + length, JSON.stringify(values).length);
  return {
    ...input,
    integers: integersIn(values, release.after, gate),
    revision,
    mode,
    capabilities,
    withNotes: mayHoldSecrets(context) || size > LARGE_RELEASE_BYTES,
    unknown: {
      paths: unknownPathsIn(planned.tree),
      guessedPaths: refusedPaths.filter(path => !sameValue(valueAt(values, path), valueAt(oldInput.values, path))),
      affectingAllFields: unknownAffectingAll(release, planned, record),
    },
    userValues,
    possibleWriteOnlyValues: resent.possible,
    visibleValues: () =>
      inputForHelm(visibleValues(disclosure, release, 'after', planned.tree), {
        chart: oldChart ?? chart,
        values: visibleValues(disclosure, release, 'before'),
      }).values,
  };
}

function unknownAffectingAll(
  release: Release,
  planned: PlannedValues,
  record: ReleaseRecord | undefined,
): UnknownValues['affectingAllFields'] {
  if (planned.opaque.length > 0) return 'keys';
  // A new release gets a placeholder for its namespace. Any other is rendered with the old one, which leaves no trace.
  if (release.before && release.after?.isUnknown('namespace')) return 'namespace';
  return lastUpgradeFailed(release) && !record && planned.whyLiveValuesStay === 'reused' ? 'reused-values' : undefined;
}

/**
 * The values that the upgrade uses. Helm may keep those of the old revision, which are then taken from its record if
 * the plan lacks them: because it describes another revision, or because `set_wo` made the provider withhold them.
 */
function sentValues(
  { release, disclosure }: RevisionContext,
  planned: PlannedValues,
  record: ReleaseRecord | undefined,
): JsonObject {
  const { before, after } = release;
  if (!record || !after || (before?.writeOnlyRevision === 0 && !lastUpgradeFailed(release))) return planned.tree;
  const keepsOldValues = before
    ? planned.whyLiveValuesStay !== undefined
    : isEmpty(planned.tree) && planned.opaque.length === 0 && !sendsWriteOnly(release);
  return keepsOldValues
    ? mergeOver(valuesWithSource(disclosure, release).merged(after).tree, record.config)
    : planned.tree;
}
