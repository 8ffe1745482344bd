import type { NotChecked } from '../../base/not-checked';
import { say, type Shown } from '../../disclosure/shown';
import { isApplied } from '../../helm/release';
import type { Analysis } from '../analysis';

const UNUSABLE_MANIFEST = {
  reason: say`its manifest is damaged or was rendered from unknown values, so its objects were not examined`,
  remedy: say`pass --charts DIR or --pull`,
};

/** The "not checked" entries about the releases' charts and objects. */
export function objectsNotChecked({ charts, upgrades, forecasts = [], releases, gate }: Analysis): NotChecked<Shown>[] {
  const clusterEntries = new Map(forecasts.map(({ upgrade, notChecked }) => [upgrade.release, notChecked]));
  return releases.flatMap(release => {
    const chartAnalysis = charts?.get(release);
    const isUnusable =
      !chartAnalysis && isApplied(release) && release.after?.manifest !== undefined && !upgrades?.has(release);
    const chartEntries = isUnusable ? [UNUSABLE_MANIFEST] : (chartAnalysis?.notChecked ?? []);
    return [...chartEntries, ...(clusterEntries.get(release) ?? [])].map(entry => ({
      ...entry,
      subject: gate.address(release.address),
    }));
  });
}
