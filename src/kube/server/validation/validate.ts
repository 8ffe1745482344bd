import { isObject, sameValue, valueAt, type Json, type JsonObject } from '../../../base/json';
import type { Refusal } from '../../refusal';
import { elementTypeOf, fieldNamesOf, fieldTypeOf, isListType, isStruct } from '../../types';
import { isBehindFeatureGate } from '../feature-gates';
import { ACCESS_CHECKS } from './structs/access';
import { AUTOSCALING_CHECKS } from './structs/autoscaling';
import { CONFIGURATION_CHECKS } from './structs/configuration';
import { CONTAINER_CHECKS } from './structs/containers';
import { CRD_CHECKS } from './structs/crds';
import { Cursor, type StructChecks, type ValidationRun } from './cursor';
import { checkMetadata, METADATA_CHECKS } from './structs/metadata';
import { NETWORKING_CHECKS } from './structs/networking';
import { POD_CHECKS } from './structs/pods';
import { STORAGE_CHECKS } from './structs/storage';
import { FIRST_MINOR_CHECKING_STATEFUL_SET_PODS, WORKLOAD_CHECKS } from './structs/workloads';

const CHECKS: StructChecks = {
  ...ACCESS_CHECKS,
  ...AUTOSCALING_CHECKS,
  ...CONFIGURATION_CHECKS,
  ...CONTAINER_CHECKS,
  ...CRD_CHECKS,
  ...METADATA_CHECKS,
  ...NETWORKING_CHECKS,
  ...POD_CHECKS,
  ...STORAGE_CHECKS,
  ...WORKLOAD_CHECKS,
};

/** The kinds whose checks are tested against the API server. Others get only their types and metadata checked. */
const VALIDATED_KINDS = new Set(
  `APIService CSIDriver ClusterRole ClusterRoleBinding ConfigMap CronJob CustomResourceDefinition DaemonSet Deployment
  Endpoints HorizontalPodAutoscaler Ingress IngressClass Job LimitRange MutatingWebhookConfiguration NetworkPolicy
  PersistentVolume PersistentVolumeClaim Pod PodDisruptionBudget PriorityClass ResourceQuota Role RoleBinding
  RuntimeClass Secret Service StatefulSet StorageClass ValidatingWebhookConfiguration`.split(/\s+/),
);

/** Fields that OpenAPI calls required, but that the server accepts when they are empty. */
const MAY_BE_EMPTY = new Set([
  'core.v1.HTTPHeader.value',
  'core.v1.Sysctl.value',
  'core.v1.SleepAction.seconds',
  'core.v1.PreferredSchedulingTerm.preference',
  'core.v1.ISCSIVolumeSource.lun',
  'core.v1.ISCSIPersistentVolumeSource.lun',
  'core.v1.LimitRangeSpec.limits',
  'storage.v1.TokenRequest.audience',
]);

/** Fields that the server drops when they are wrong, or that the check of their parent covers. */
const NOT_VISITED = new Set(['status', 'metadata', 'dataSource', 'dataSourceRef', 'openAPIV3Schema']);

/**
 * Validates a decoded object that has its defaults, as the API server does. `struct` is the object's built-in type. The
 * parts that are the same in `old` are skipped.
 */
export function validate(
  body: JsonObject,
  struct: string | undefined,
  settings: Omit<ValidationRun, 'refusals'>,
  old?: JsonObject,
): Refusal[] {
  const root = new Cursor({ ...settings, refusals: [] }, body);
  checkMetadata(root.at('metadata'), struct !== undefined);
  if (struct !== undefined && VALIDATED_KINDS.has(settings.kind) && !struct.includes('beta')) visit(root, struct, old);
  return root.run.refusals.filter(({ path }) => !isBehindFeatureGate(path, settings.minor));
}

function visit(cursor: Cursor, struct: string, old: Json | undefined): void {
  if (sameValue(cursor.value, old)) return;
  for (const name of fieldNamesOf(struct)) {
    const field = fieldTypeOf(struct, name);
    if (!field || (!field.required && isObject(cursor.value) && cursor.value[name] === undefined)) continue;
    const child = cursor.at(name);
    if (field.required && field.type !== 'boolean' && !MAY_BE_EMPTY.has(`${struct}.${name}`)) child.require();
    if (!child.isSet || isSkipped(child)) continue;
    const [type, items] = isListType(field.type) ? [elementTypeOf(field.type), child.children] : [field.type, [child]];
    for (const item of items) {
      if (field.enum) item.oneOf(...field.enum);
      else if (isStruct(type)) visit(item, type, valueAt(old, item.path.slice(cursor.path.length)));
    }
  }
  CHECKS[struct]?.(cursor);
}

/** Whether this version of the API server leaves a field unchecked. */
function isSkipped({ key, path, run }: Cursor): boolean {
  if (NOT_VISITED.has(key) || (key === 'selector' && path.includes('metric'))) return true;
  if (key === 'labelSelector' && path.includes('topologySpreadConstraints') && run.minor < 29) return true;
  const isUncheckedPart = key === 'volumeClaimTemplates' || (key === 'spec' && path.includes('template'));
  return run.kind === 'StatefulSet' && run.minor < FIRST_MINOR_CHECKING_STATEFUL_SET_PODS && isUncheckedPart;
}
