import { childOf, childrenOf, isList, isObject, listOf, stringOf, valueAt } from '../../base/json';
import type { Json, JsonObject, Path } from '../../base/json';
import { STORAGE_REQUEST } from '../quantity';
import { refusal, type Refusal } from '../refusal';
import { isAssignedPlaceholder } from './assigned';
import { isBehindFeatureGate } from './feature-gates';
import { needsHealthCheck } from './validation/structs/networking';
import { volumeSourcesOf } from './validation/structs/storage';

/** Two states of an object, both decoded and with their defaults. */
interface Update {
  readonly old: JsonObject;
  readonly updated: JsonObject;
  readonly minor: number;
}

/** Paths with dots, in which `*` matches any key or index. A path also covers every field below it. */
interface ImmutableFields {
  readonly immutable: readonly string[];
  readonly except?: readonly string[];
}

/** Maps in which a key with an empty value differs from an absent key. */
const STRING_MAPS = new Set<unknown>(
  'labels annotations matchLabels nodeSelector data binaryData parameters'.split(' '),
);
/** Fields for which zero, false or the empty string differs from an absent value. */
const KEEPS_ZERO = new Set<unknown>(
  `storageClassName runAsUser runAsGroup fsGroup runAsNonRoot privileged allowPrivilegeEscalation readOnlyRootFilesystem
  automountServiceAccountToken enableServiceLinks shareProcessNamespace optional completions backoffLimitPerIndex
  tolerationSeconds`.split(/\s+/),
);

const SELECTOR = { immutable: ['spec.selector'] };
const ROLE_REF = { immutable: ['roleRef'] };
const CONTAINERS = ['containers', 'initContainers'];

const IMMUTABLE_FIELDS: Readonly<Record<string, ImmutableFields | ((update: Update) => ImmutableFields)>> = {
  Deployment: SELECTOR,
  DaemonSet: SELECTOR,
  ReplicaSet: SELECTOR,
  StatefulSet: ({ minor }) => ({
    immutable: pathsUnder('spec', 'selector serviceName podManagementPolicy volumeClaimTemplates').concat(
      minor < 31 ? ['spec.revisionHistoryLimit'] : [],
    ),
    except: pathsUnder('spec.volumeClaimTemplates.*', 'apiVersion kind'),
  }),
  Job: jobFields,
  Pod: ({ old }) => ({
    immutable: ['spec'],
    except: [
      ...CONTAINERS.map(list => `spec.${list}.*.image`),
      ...pathsUnder('spec', 'activeDeadlineSeconds tolerations schedulingGates'),
      // Admission fills these in, so the manifest cannot tell whether they change.
      ...pathsUnder('spec', 'serviceAccount priority preemptionPolicy overhead'),
      ...(valueAt(old, ['spec', 'schedulingGates']) ? pathsUnder('spec', 'nodeSelector affinity.nodeAffinity') : []),
    ],
  }),
  Service: serviceFields,
  PersistentVolumeClaim: claimFields,
  PersistentVolume: ({ old }) => ({
    immutable: [
      ...volumeSourcesOf('core.v1.PersistentVolumeSpec').map(name => `spec.${name}`),
      'spec.volumeMode',
    ].concat(valueAt(old, ['spec', 'nodeAffinity']) ? ['spec.nodeAffinity'] : []),
    except: valueAt(old, ['spec', 'csi', 'controllerExpandSecretRef']) ? [] : ['spec.csi.controllerExpandSecretRef'],
  }),
  ConfigMap: ({ old }) => ({ immutable: old['immutable'] ? ['data', 'binaryData', 'immutable'] : [] }),
  Secret: ({ old }) => ({ immutable: old['immutable'] ? ['type', 'data', 'immutable'] : ['type'] }),
  RoleBinding: ROLE_REF,
  ClusterRoleBinding: ROLE_REF,
  ResourceQuota: { immutable: ['spec.scopes'] },
  EndpointSlice: { immutable: ['addressType'] },
  IngressClass: { immutable: ['spec.controller'] },
  PriorityClass: { immutable: ['value', 'preemptionPolicy'] },
  RuntimeClass: { immutable: ['handler'] },
  StorageClass: { immutable: ['provisioner', 'parameters', 'reclaimPolicy', 'volumeBindingMode'] },
  VolumeAttributesClass: { immutable: ['driverName', 'parameters'] },
  CSIDriver: ({ minor }) => ({
    immutable: pathsUnder(
      'spec',
      `attachRequired volumeLifecycleModes${minor < 29 ? ' podInfoOnMount fsGroupPolicy' : ''}`,
    ),
  }),
  CustomResourceDefinition: { immutable: ['spec.scope', 'spec.names.kind'] },
};

/** The immutable fields that an update of a built-in kind changes. */
export function immutableChanges(kind: string, update: Update): Refusal[] {
  const entry = IMMUTABLE_FIELDS[kind];
  const { immutable, except = [] } = typeof entry === 'function' ? entry(update) : (entry ?? { immutable: [] });
  const exceptions = except.map(pattern => pattern.split('.'));
  const isException = (path: Path): boolean =>
    exceptions.some(steps =>
      steps.every((step, index) => index < path.length && (step === '*' || step === path[index])),
    );
  const changes = immutable
    .map(pattern => pattern.split('.'))
    .flatMap(path => differences(valueAt(update.old, path), valueAt(update.updated, path), path))
    .filter(path => !isException(path) && !isBehindFeatureGate(path, update.minor))
    .map((path): Refusal => {
      const [old, updated] = [valueAt(update.old, path), valueAt(update.updated, path)];
      const change = refusal('immutable', path, 'cannot change');
      // The new manifest may name the very value that the cluster assigned, in which case nothing changes. That is
      // impossible for a clusterIP of "None" and for a Job's generated selector.
      return isAssignedPlaceholder(old) && updated !== 'None' && kind !== 'Job'
        ? { ...change, isUnproven: true }
        : change;
    });
  return kind === 'PersistentVolumeClaim' ? [...changes, ...shrinkRefusals(update)] : changes;
}

function pathsUnder(parent: string, names: string): string[] {
  return names.split(' ').map(name => `${parent}.${name}`);
}

function jobFields({ old, updated }: Update): ImmutableFields {
  const spec = (name: string): Json | undefined => valueAt(updated, ['spec', name]);
  // An indexed Job may be scaled, and a suspended Job that never started may change where its pods are scheduled.
  const isElastic = spec('completionMode') === 'Indexed' && spec('completions') === spec('parallelism');
  const isSuspendedBeforeStart = valueAt(old, ['spec', 'suspend']) && !valueAt(old, ['status', 'startTime']);
  const scheduling = 'metadata.labels metadata.annotations spec.nodeSelector spec.tolerations spec.schedulingGates';
  return {
    immutable: pathsUnder(
      'spec',
      'selector template completions completionMode podFailurePolicy backoffLimitPerIndex successPolicy managedBy',
    ),
    except: [
      ...(isElastic ? ['spec.completions'] : []),
      ...(isSuspendedBeforeStart ? pathsUnder('spec.template', `${scheduling} spec.affinity.nodeAffinity`) : []),
    ],
  };
}

function serviceFields({ old, updated }: Update): ImmutableFields {
  const specs = [old['spec'], updated['spec']];
  const conditions = {
    'spec.clusterIP': specs.every(spec => childOf(spec, 'type') !== 'ExternalName' && childOf(spec, 'clusterIP')),
    'spec.loadBalancerClass': specs.every(spec => childOf(spec, 'type') === 'LoadBalancer'),
    'spec.healthCheckNodePort': specs.every(spec => needsHealthCheck(spec) && childOf(spec, 'healthCheckNodePort')),
  };
  return { immutable: Object.entries(conditions).flatMap(([path, holds]) => (holds ? [path] : [])) };
}

function claimFields({ old, updated }: Update): ImmutableFields {
  const isBound = valueAt(old, ['status', 'phase']) === 'Bound';
  const unsetFields = ['volumeName', 'storageClassName'].filter(name => valueAt(old, ['spec', name]) === undefined);
  // The server copies dataSource and dataSourceRef to each other, and drops a dataSource of an unsupported kind.
  const hasSupportedDataSource = [old, updated].every(claim =>
    ['PersistentVolumeClaim', 'VolumeSnapshot'].includes(
      stringOf(valueAt(claim, ['spec', 'dataSource', 'kind'])) ?? '',
    ),
  );
  const sources = `dataSourceRef ${hasSupportedDataSource ? 'dataSource.apiGroup' : 'dataSource'}`;
  return {
    immutable: ['spec'],
    except: [
      ...pathsUnder('spec', `${sources}${isBound ? ' resources.requests.storage volumeAttributesClassName' : ''}`),
      ...unsetFields.map(name => `spec.${name}`),
    ],
  };
}

function shrinkRefusals({ old, updated, minor }: Update): Refusal[] {
  const [before, after] = [old, updated].map(claim => valueAt(claim, STORAGE_REQUEST));
  const capacity = valueAt(old, ['status', 'capacity', 'storage']);
  // After a failed expansion the request may be lowered again, as long as it stays above the volume's capacity.
  const undoesExpansion = minor >= 32 && Number(after) > Number(capacity);
  return Number(after) < Number(before) && !undoesExpansion
    ? [refusal('immutable', STORAGE_REQUEST, 'cannot shrink')]
    : [];
}

/** The paths at which two values differ. As in Go, most empty fields are the same as absent ones. */
function differences(old: Json | undefined, updated: Json | undefined, path: Path): Path[] {
  if (old === updated) return [];
  if (isList(old) || isList(updated)) {
    if (listOf(old).length !== listOf(updated).length) return [path];
  } else if (!isObject(old) && !isObject(updated)) {
    return old || updated || KEEPS_ZERO.has(path.at(-1)) || STRING_MAPS.has(path.at(-2)) ? [path] : [];
  }
  const steps = new Set([...childrenOf(old), ...childrenOf(updated)].map(([step]) => step));
  return [...steps].flatMap(step => differences(childOf(old, step), childOf(updated, step), [...path, step]));
}
