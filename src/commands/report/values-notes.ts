import { isPastLimit, type RefusedInput } from '../../helm/values/merge';
import type { Release } from '../../helm/release';
import { liveValues, plannedValues } from '../../helm/values/values';
import { sendsWriteOnly } from '../../helm/values/write-only';
import type { Analysis } from '../../analysis/analysis';
import { hasWriteOnlyEntries, omitsWriteOnly } from '../../rules/values/write-only';
import { listShown, say, type Shown } from '../../disclosure/shown';
import { inputLabel, refusalText } from '../../disclosure/values/labels';
import { valuesWithSource } from '../../disclosure/values/source-documents';

/** The notes beside a release's values or their diff: what the plan does not hold, and what Helm keeps. */
export function valuesNotes(analysis: Analysis, release: Release): Shown[] {
  const planned = plannedValues(release);
  const usesWriteOnly = (release.after?.writeOnlyRevision ?? 0) > 0 || sendsWriteOnly(release);
  const dropsWriteOnly = omitsWriteOnly(release);
  const mayHaveEntries = (dropsWriteOnly || usesWriteOnly) && hasWriteOnlyEntries(analysis, release) !== false;
  const computedInputs = valuesWithSource(analysis, release).computedInputs.map(input =>
    inputLabel(input, analysis.gate),
  );
  const notes: [boolean, Shown][] = [
    [
      computedInputs.length > 0,
      say`The plan does not hold ${listShown(computedInputs)}, so what is shown of it comes from the source.`,
    ],
    [planned?.whyLiveValuesStay === 'reused', say`reuse_values keeps the live values that no input overrides.`],
    [
      planned?.whyLiveValuesStay === 'carried-over' && Object.keys(planned.tree).length > 0,
      say`The inputs are empty, so Helm carries the live values over.`,
    ],
    [mayHaveEntries && dropsWriteOnly, say`The upgrade drops any set_wo values, since set_wo_revision does not rise.`],
    [mayHaveEntries && !dropsWriteOnly, say`Helm also holds the set_wo values, which no plan shows.`],
    [
      liveValues(release)?.isFromOldInputs === true,
      say`The plan does not hold the live values, so they are taken to be those of the old inputs.`,
    ],
  ];
  return notes.filter(([applies]) => applies).map(([, note]) => note);
}

/** Says which input keeps a release's values from being computed, and why. */
export function refusalNote({ gate }: Analysis, refusal: RefusedInput): Shown {
  return say`${isPastLimit(refusal) ? say`tfhelm` : say`Helm`} refuses ${refusalText(refusal, gate)}`;
}
