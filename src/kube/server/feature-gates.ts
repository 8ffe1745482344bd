import { newestMinor } from '../../../data/kubernetes/kinds.mjs';
import type { Path } from '../../base/json';
import { firstMinorWith } from '../types';

/** Fields whose feature gate is off by default in the newest known version. `a.b` is field `b` of list `a`'s items. */
const GATED_FIELDS = new Set<unknown>(
  `clusterTrustBundle fileKeyRef hostnameOverride podCertificate restartPolicyRules stopSignal volumes.image
  containers.restartPolicy`.split(/\s+/),
);

/** OpenAPI does not say when a feature gate was switched on, so a new field counts as off for this many minors. */
const MINORS_BEHIND_FEATURE_GATE = 5;

/** Whether the path has a field that may be behind a feature gate, which the server then drops without checking. */
export function isBehindFeatureGate(path: Path, minor: number): boolean {
  return path.some((step, index) => {
    if (GATED_FIELDS.has(step) || GATED_FIELDS.has(`${path[index - 2] ?? ''}.${step}`)) return true;
    return minor < newestMinor && typeof step === 'string' && minor < firstMinorWith(step) + MINORS_BEHIND_FEATURE_GATE;
  });
}
