import { InputError } from '../../base/errors';
import { coalesce, overridesOf } from '../../chart/values/coalesce';
import { requireEnv, type ChartOptions } from '../../chart/options';
import { catchNotChecked, type NotCheckedReason } from '../../chart/not-checked';
import { effectiveInput } from '../../chart/revisions/render-inputs';
import { withChartContext } from '../../chart/analyze-charts';
import type { Release } from '../../helm/release';
import { liveValues } from '../../helm/values/values';
import { valuesWithSource } from '../../disclosure/values/source-documents';
import type { Analysis } from '../../analysis/analysis';
import { visibleValues } from '../../disclosure/values/hidden';
import { shownDefault } from '../../disclosure/objects/defaults';
import type { ShownValue } from '../../disclosure/shown-change';

/**
 * Compares a release's planned values with its chart's defaults. `overrides` gives the values that differ from them,
 * and `all` gives both, coalesced. It finds the chart itself and renders nothing, so prepare the analysis without
 * `charts`.
 * @throws InputError when the chart cannot be found or pulled.
 */
export async function chartValues(
  analysis: Analysis,
  release: Release,
  extent: 'overrides' | 'all',
  options: ChartOptions,
): Promise<ShownValue> {
  requireEnv(options);
  const { before, after } = release;
  const planned = valuesWithSource(analysis, release).planned();
  const address = analysis.gate.address(release.address);
  if (!after || !planned) throw new InputError(`${address} has no values after this plan`);
  // Values are masked before they are coalesced, so that a hidden global stays hidden in every subchart. Otherwise
  // `overrides` would also reveal, by leaving a key out, that a secret equals the chart's default.
  const maskedTree = visibleValues(analysis, release, 'after', planned.tree);
  const reasons: NotCheckedReason[] = [];
  const releaseCount = 1;
  const values = await withChartContext(analysis, options, releaseCount, ({ finder }) =>
    catchNotChecked(async () => {
      const chart = await finder.plannedChart(release, after);
      const oldChart =
        before && planned.whyLiveValuesStay === 'reused' ? await finder.installedChart(release) : undefined;
      if (extent === 'overrides') {
        return shownDefault(analysis.gate, overridesOf(maskedTree, coalesce(oldChart ?? chart, {}, planned.tree)));
      }
      const oldMaskedInput = { chart: oldChart, values: visibleValues(analysis, release, 'before') };
      const oldRealInput = { chart: oldChart, values: liveValues(release)?.tree ?? {} };
      const maskedInput = effectiveInput(release, { chart, values: maskedTree }, oldMaskedInput);
      const realInput = effectiveInput(release, { chart, values: planned.tree }, oldRealInput);
      return shownDefault(analysis.gate, coalesce(maskedInput.chart, maskedInput.values, realInput.values));
    }, reasons),
  );
  if (values === undefined) {
    throw new InputError(`${address}: ${reasons.map(({ reason, remedy }) => `${reason}; ${remedy}.`).join(' ')}`);
  }
  return values;
}
