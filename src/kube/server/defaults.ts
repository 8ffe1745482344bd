import { childOf, isList, isObject, listOf, objectOf, stringOf } from '../../base/json';
import type { Json, JsonObject } from '../../base/json';
import { elementTypeOf, fieldTypeOf, isStruct } from '../types';
import { RBAC_GROUP } from '../kinds';
import { storedSecret } from '../secret-keys';

/** Adds to a struct the defaults that the API server sets in it. */
type Defaulter = (struct: JsonObject) => JsonObject;

const unlessSet =
  (defaults: JsonObject): Defaulter =>
  struct => ({ ...defaults, ...struct });

/** Sets defaults for numeric fields in which Go cannot tell zero from unset. */
const unlessNonZero =
  (defaults: JsonObject): Defaulter =>
  struct => ({ ...struct, ...Object.fromEntries(Object.entries(defaults).filter(([name]) => !struct[name])) });

const rollingUpdate =
  (limits: JsonObject): Defaulter =>
  strategy =>
    (strategy['type'] ?? 'RollingUpdate') === 'RollingUpdate'
      ? { type: 'RollingUpdate', rollingUpdate: { ...limits, ...objectOf(strategy['rollingUpdate']) } }
      : strategy;

const WITH_FILE_MODE = unlessSet({ defaultMode: 0o644 });
const WITH_TCP = unlessSet({ protocol: 'TCP' });
/** In Go, `spec` is a struct that is always there, so its own defaults and checks apply even if it is left out. */
const WITH_SPEC = unlessSet({ spec: {} });

/** The defaults by struct. Only those that an immutable field or a validation depends on are listed. */
const DEFAULTS: Readonly<Record<string, Defaulter>> = {
  'core.v1.PodTemplateSpec': WITH_SPEC,
  'core.v1.PodSpec': spec => {
    const account = spec['serviceAccountName'] ?? spec['serviceAccount'];
    return {
      dnsPolicy: 'ClusterFirst',
      restartPolicy: 'Always',
      schedulerName: 'default-scheduler',
      terminationGracePeriodSeconds: 30,
      ...spec,
      ...(account !== undefined && { serviceAccount: account, serviceAccountName: account }),
    };
  },
  'core.v1.Container': container => ({
    imagePullPolicy: pullPolicyFor(stringOf(container['image']) ?? ''),
    terminationMessagePath: '/dev/termination-log',
    terminationMessagePolicy: 'File',
    ...container,
  }),
  'core.v1.ContainerPort': WITH_TCP,
  'core.v1.Probe': unlessNonZero({ timeoutSeconds: 1, periodSeconds: 10, successThreshold: 1, failureThreshold: 3 }),
  'core.v1.HTTPGetAction': unlessSet({ path: '/', scheme: 'HTTP' }),
  'core.v1.ObjectFieldSelector': unlessSet({ apiVersion: 'v1' }),
  'core.v1.Volume': volume => (Object.keys(volume).every(key => key === 'name') ? { ...volume, emptyDir: {} } : volume),
  'core.v1.SecretVolumeSource': WITH_FILE_MODE,
  'core.v1.ConfigMapVolumeSource': WITH_FILE_MODE,
  'core.v1.DownwardAPIVolumeSource': WITH_FILE_MODE,
  'core.v1.ProjectedVolumeSource': WITH_FILE_MODE,
  'core.v1.ServiceAccountTokenProjection': unlessSet({ expirationSeconds: 3600 }),
  'core.v1.AzureDiskVolumeSource': unlessSet({ cachingMode: 'ReadWrite', fsType: 'ext4', kind: 'Shared' }),
  'core.v1.Pod': pod => ({ ...pod, spec: podDefaults(objectOf(pod['spec'])) }),
  'core.v1.PersistentVolumeClaim': claim => ({
    spec: {},
    ...claim,
    status: { phase: 'Pending', ...objectOf(claim['status']) },
  }),
  'core.v1.PersistentVolumeClaimSpec': unlessSet({ volumeMode: 'Filesystem' }),
  'core.v1.PersistentVolume': WITH_SPEC,
  'core.v1.PersistentVolumeSpec': unlessSet({ volumeMode: 'Filesystem' }),
  'core.v1.Secret': storedSecret,
  // The server compares the scopes as a set.
  'core.v1.ResourceQuotaSpec': spec => ({ ...spec, scopes: [...new Set(listOf(spec['scopes']))].sort() }),
  'core.v1.Service': WITH_SPEC,
  'core.v1.ServiceSpec': ({ sessionAffinityConfig, ...spec }) => ({
    type: 'ClusterIP',
    ...spec,
    ...(spec['sessionAffinity'] === 'ClientIP' && sessionAffinityConfig && { sessionAffinityConfig }),
  }),
  'core.v1.ServicePort': port => ({ ...WITH_TCP(port), targetPort: port['targetPort'] || (port['port'] ?? 0) }),
  'apps.v1.Deployment': WITH_SPEC,
  'apps.v1.DeploymentSpec': unlessSet({ strategy: {}, progressDeadlineSeconds: 600 }),
  'apps.v1.DeploymentStrategy': rollingUpdate({ maxSurge: '25%', maxUnavailable: '25%' }),
  'apps.v1.DaemonSet': WITH_SPEC,
  'apps.v1.DaemonSetSpec': unlessSet({ updateStrategy: {} }),
  'apps.v1.DaemonSetUpdateStrategy': rollingUpdate({ maxSurge: 0, maxUnavailable: 1 }),
  'apps.v1.StatefulSet': WITH_SPEC,
  'apps.v1.StatefulSetSpec': unlessSet({
    podManagementPolicy: 'OrderedReady',
    revisionHistoryLimit: 10,
    updateStrategy: {},
  }),
  // The server adds no default rollingUpdate to a strategy whose type is set.
  'apps.v1.StatefulSetUpdateStrategy': strategy =>
    strategy['type'] ? strategy : rollingUpdate({ partition: 0 })(strategy),
  'batch.v1.Job': job => ({ ...job, spec: jobDefaults(objectOf(job['spec'])) }),
  'batch.v1.PodFailurePolicyOnPodConditionsPattern': unlessSet({ status: 'True' }),
  'batch.v1.CronJob': WITH_SPEC,
  'batch.v1.JobTemplateSpec': WITH_SPEC,
  'autoscaling.v1.HorizontalPodAutoscaler': WITH_SPEC,
  'autoscaling.v2.HorizontalPodAutoscaler': WITH_SPEC,
  'networking.v1.Ingress': WITH_SPEC,
  'networking.v1.IngressClass': WITH_SPEC,
  'rbac.v1.RoleRef': ref => ({ ...ref, apiGroup: ref['apiGroup'] || RBAC_GROUP }),
  'scheduling.v1.PriorityClass': unlessSet({ value: 0, preemptionPolicy: 'PreemptLowerPriority' }),
  'storage.v1.StorageClass': unlessSet({ reclaimPolicy: 'Delete', volumeBindingMode: 'Immediate' }),
  'storage.v1.CSIDriver': WITH_SPEC,
  'storage.v1.CSIDriverSpec': unlessSet({
    attachRequired: true,
    fsGroupPolicy: 'ReadWriteOnceWithFSType',
    volumeLifecycleModes: ['Persistent'],
  }),
};

/** A decoded object with the defaults that the API server gives it. */
export function withDefaults(body: JsonObject, struct: string): JsonObject {
  const fields: Record<string, Json | undefined> = { ...(DEFAULTS[struct]?.(body) ?? body) };
  for (const name in fields) {
    const value = fields[name];
    const type = typeof value === 'object' ? (fieldTypeOf(struct, name)?.type ?? '') : '';
    if (isObject(value) && isStruct(type) && name !== 'openAPIV3Schema') fields[name] = withDefaults(value, type);
    else if (isList(value) && isStruct(elementTypeOf(type))) {
      fields[name] = value.map(item => withDefaults(objectOf(item), elementTypeOf(type)));
    }
  }
  return fields;
}

function pullPolicyFor(image: string): string {
  const hasVersion = image.includes('@') || /:[^/]+$/.test(image);
  return image !== '' && (!hasVersion || /:latest(@|$)/.test(image)) ? 'Always' : 'IfNotPresent';
}

/** The defaults that the server sets in a Pod, but not in a pod template. */
function podDefaults(spec: JsonObject): JsonObject {
  const withRequests = (container: Json): Json => {
    const resources = objectOf(childOf(container, 'resources'));
    const requests = { ...objectOf(resources['limits']), ...objectOf(resources['requests']) };
    const ports = listOf(childOf(container, 'ports')).map(objectOf);
    return {
      ...objectOf(container),
      resources: { ...resources, requests },
      ...(spec['hostNetwork'] && {
        ports: ports.map(port => ({ ...port, hostPort: port['hostPort'] || port['containerPort'] })),
      }),
    };
  };
  return {
    enableServiceLinks: true,
    ...spec,
    containers: listOf(spec['containers']).map(withRequests),
    initContainers: listOf(spec['initContainers']).map(withRequests),
  };
}

function jobDefaults(spec: JsonObject): JsonObject {
  const hasCounts = spec['completions'] !== undefined || spec['parallelism'] !== undefined;
  return { completionMode: 'NonIndexed', parallelism: 1, ...(!hasCounts && { completions: 1 }), ...spec };
}
