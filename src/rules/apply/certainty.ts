import type { Certainty } from '../../analysis/upgrade/plan/absence';
import { isDestroying } from '../../analysis/upgrade/plan/order';
import type { ReleaseUpgrade } from '../../analysis/upgrade/upgrade';
import type { Shown } from '../../disclosure/shown';
import { isSecret, type KubeObject } from '../../kube/objects';
import { doubtsFrom } from '../objects/doubts';
import type { RuleResult } from '../rule';

/** An error if the apply is sure to meet the problem. A warning, with the reasons, if the real render may differ. */
export function errorUnlessUnsure(
  upgrade: ReleaseUpgrade,
  object: KubeObject | undefined,
  certainty: Certainty,
  details: readonly Shown[],
  outcome: RuleResult['outcome'],
): Pick<RuleResult, 'severity' | 'confidence' | 'details' | 'outcome'> {
  const reasons = object ? doubtsAboutObject(upgrade, object) : [];
  if (certainty === 'possible' || reasons.length > 0) {
    return { severity: 'warning', confidence: 'likely', details: [...details, ...reasons] };
  }
  return { severity: 'error', confidence: certainty, details, outcome };
}

/** Why the real render may lack this object. `set_wo` is for secrets, so it is assumed to add or drop only Secrets. */
export function doubtsAboutObject({ missingAt, operations }: ReleaseUpgrade, object: KubeObject): Shown[] {
  const paths = [['kind'], ['apiVersion'], ['metadata', 'name'], ['metadata', 'namespace']];
  // What an uninstall does cannot depend on the new chart.
  const isUninstalled = operations.some(one => one.object === object && isDestroying(one));
  const missing = [...new Set(paths.flatMap(path => missingAt(object, path, isUninstalled ? 'before' : undefined)))];
  return doubtsFrom(missing.filter(input => input !== 'write-only-values' || isSecret(object)));
}
