// Turns a release's arguments into the inputs of `helm template`.
import { leavesOf, valueAt, type JsonObject } from '../../base/json';
import type { Gate } from '../../disclosure/gate';
import { say } from '../../disclosure/shown';
import type { Release, ReleaseState } from '../../helm/release';
import { mergedValues } from '../../helm/values/merge';
import { plannedValues } from '../../helm/values/values';
import type { ChartContent, ChartWithValues } from '../load/chart';
import { NotCheckedError } from '../not-checked';
import type { SetInteger } from '../render/render';
import { withReusedValues } from '../values/coalesce';

/** What a render gets for a string that is unknown until the apply. It is valid as a name, a label and a host. */
export const UNKNOWN_TEXT = 'known-after-apply';

/** The user-supplied values of the old revision, and its chart if that was found. */
export interface OldInput {
  readonly chart: ChartContent | undefined;
  readonly values: JsonObject;
}

/** The integers that came from `set` or `set_sensitive`. */
export function integersIn(values: JsonObject, state: ReleaseState, gate: Gate): SetInteger[] {
  if (state.inputs.every(({ argument }) => argument === 'values')) return [];
  const merged = mergedValues(state);
  const isSecret = (text: string): boolean => gate.secrets.within(text).length > 0;
  return leavesOf(values).flatMap(([path, value]) => {
    const input = typeof value === 'number' && value === valueAt(merged.tree, path) ? merged.inputAt(path) : undefined;
    if (input === undefined || input.argument === 'values' || input.type !== 'auto') return [];
    if (input.nameSensitive || isSecret(input.name ?? '')) return [];
    return [{ path, isHidden: input.sensitive || isSecret(input.value ?? '') }];
  });
}

/** The chart and the values to hand helm, so that templates see what they will see in the apply. */
export function effectiveInput<Content extends ChartContent>(
  release: Release,
  input: ChartWithValues<Content>,
  old: OldInput,
): ChartWithValues<Content> {
  if (plannedValues(release)?.whyLiveValuesStay !== 'reused') return input;
  if (old.chart) return withReusedValues(input, { chart: old.chart, values: old.values });
  throw new NotCheckedError(
    say`reuse_values keeps the old chart's defaults, so the new chart cannot be rendered without it`,
    say`make the old chart available, or set reset_values`,
  );
}
