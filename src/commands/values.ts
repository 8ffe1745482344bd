import { InputError } from '../base/errors';
import type { ChartOptions } from '../chart/options';
import type { Release } from '../helm/release';
import { UNKNOWN } from '../helm/values/tree';
import type { Analysis } from '../analysis/analysis';
import { assertNoSecrets } from '../disclosure/output-scan';
import { say, word, type Shown } from '../disclosure/shown';
import type { ShownValue } from '../disclosure/shown-change';
import { valuesWithSource } from '../disclosure/values/source-documents';
import { valuesView } from '../disclosure/values/view';
import { inputLabel } from '../disclosure/values/labels';
import type { PlanInput } from '../terraform/plan/parse';
import { releaseNamed } from './input/find-releases';
import { toLoadedPlan, type LoadedPlan } from './input/loaded-plan';
import type { ShowSensitive, SourceOptions } from './options';
import { prepare } from './prepare/from-plan';
import { refusalNote, valuesNotes } from './report/values-notes';

export interface ShownValues {
  readonly values: ShownValue;
  readonly notes: readonly Shown[];
}

export interface ValuesOptions extends SourceOptions, ShowSensitive {
  /** Gives only the `overrides` of the chart's defaults, or `all` values coalesced with them. */
  readonly besideChart?: { readonly extent: 'overrides' | 'all'; readonly options: ChartOptions } | undefined;
}

/**
 * The user-supplied values that Helm will hold after the apply, for the release with this address or name.
 * @throws InputError if there is no such release, the plan removes it, or Helm refuses one of its inputs.
 */
export async function values(
  plan: PlanInput | LoadedPlan,
  release: string,
  options: ValuesOptions = {},
): Promise<ShownValues> {
  const analysis = await prepare(toLoadedPlan(plan), options);
  const result = await releaseValues(analysis, releaseNamed(analysis, release), options.besideChart);
  assertNoSecrets(result, analysis);
  return result;
}

/** @internal */
export async function releaseValues(
  analysis: Analysis,
  release: Release,
  besideChart?: ValuesOptions['besideChart'],
): Promise<ShownValues> {
  const { gate } = analysis;
  const address = gate.address(release.address);
  const plannedValues = valuesWithSource(analysis, release).planned();
  if (!plannedValues) {
    throw new InputError(
      `this plan removes ${address}, so it has no values after the apply. "tfhelm diff" shows the old ones.`,
    );
  }
  const [refusal] = plannedValues.refusals;
  if (refusal) throw new InputError(`${address}: ${refusalNote(analysis, refusal)}`);
  const shownValues = besideChart
    ? await (
        await import('./values/chart-values')
      ).chartValues(analysis, release, besideChart.extent, besideChart.options)
    : valuesView(analysis, release).planned(plannedValues.tree, []);
  const unknownEntry: Record<string, Shown> = plannedValues.opaque.length > 0 ? { [UNKNOWN]: word(UNKNOWN) } : {};
  const unknownInputNotes = plannedValues.opaque.map(
    input => say`The input ${inputLabel(input, gate)} has keys that are unknown until the apply, and may set anything.`,
  );
  return {
    values: { ...(shownValues as Record<string, ShownValue>), ...unknownEntry },
    notes: [...unknownInputNotes, ...valuesNotes(analysis, release)],
  };
}
