import { valueAt, type JsonObject } from '../../base/json';
import type { KubeObject } from '../../kube/objects';
import type { Restart } from './release-effects';
import { qualifiedKind } from './fields';

/** How a kind makes its pods. Fields are patterns for `pathsAt`. */
export interface Workload {
  /** The fields that hold pod templates. */
  readonly templates?: readonly string[];
  /** Fields from which an operator builds the pods. */
  readonly operatorFields?: readonly string[];
  /** When the pods restart after a change. The default is `now`. */
  readonly when?: (body: JsonObject) => Restart['when'];
}

const TEMPLATE = ['spec.template'];

const manualIf =
  (field: string, value: string | boolean): Workload['when'] =>
  body =>
    valueAt(body, field.split('.')) === value ? 'manual' : 'now';

const specFields = (fields: string): string[] => fields.split(' ').map(field => `spec.${field}`);

const PAUSABLE: Workload = { templates: TEMPLATE, when: manualIf('spec.paused', true) };
const WITH_UPDATE_STRATEGY: Workload = { templates: TEMPLATE, when: manualIf('spec.updateStrategy.type', 'OnDelete') };
const WITHOUT_ROLLOUT: Workload = { templates: TEMPLATE, when: () => 'manual' };

const POD_FIELDS = 'image version resources affinity tolerations nodeSelector securityContext volumes volumeMounts';
const PROMETHEUS: Workload = {
  operatorFields: specFields(
    `${POD_FIELDS} podMetadata containers initContainers secrets configMaps serviceAccountName priorityClassName ` +
      'topologySpreadConstraints hostNetwork storage retention retentionSize logLevel externalUrl enableFeatures additionalArgs',
  ),
  when: manualIf('spec.paused', true),
};

/** Job is left out: its template is immutable, so a change to it is a finding and not a restart. */
const WORKLOADS = new Map<string, Workload>([
  ['Deployment.apps', PAUSABLE],
  ['StatefulSet.apps', WITH_UPDATE_STRATEGY],
  ['DaemonSet.apps', WITH_UPDATE_STRATEGY],
  ['ReplicaSet.apps', WITHOUT_ROLLOUT],
  ['ReplicationController', WITHOUT_ROLLOUT],
  ['CronJob.batch', { templates: ['spec.jobTemplate.spec.template'], when: () => 'next-run' }],
  ['ScaledJob.keda.sh', { templates: ['spec.jobTargetRef.template'], when: () => 'next-run' }],
  ['Rollout.argoproj.io', PAUSABLE],
  ['DeploymentConfig.apps.openshift.io', PAUSABLE],
  ['Service.serving.knative.dev', { templates: TEMPLATE }],
  ['CloneSet.apps.kruise.io', { templates: TEMPLATE, when: manualIf('spec.updateStrategy.paused', true) }],
  ['StatefulSet.apps.kruise.io', WITH_UPDATE_STRATEGY],
  ['DaemonSet.apps.kruise.io', WITH_UPDATE_STRATEGY],
  ['Prometheus.monitoring.coreos.com', PROMETHEUS],
  ['PrometheusAgent.monitoring.coreos.com', PROMETHEUS],
  ['Alertmanager.monitoring.coreos.com', PROMETHEUS],
  ['ThanosRuler.monitoring.coreos.com', PROMETHEUS],
  [
    'Elasticsearch.elasticsearch.k8s.elastic.co',
    { templates: ['spec.nodeSets.*.podTemplate'], operatorFields: specFields('image version nodeSets.*.config') },
  ],
  [
    'Kibana.kibana.k8s.elastic.co',
    { templates: ['spec.podTemplate'], operatorFields: specFields('image version config') },
  ],
  ['Cluster.postgresql.cnpg.io', { operatorFields: specFields('imageName resources affinity env') }],
  [
    'OpenTelemetryCollector.opentelemetry.io',
    { operatorFields: specFields(`${POD_FIELDS} env config podAnnotations`) },
  ],
  ['RabbitmqCluster.rabbitmq.com', { operatorFields: specFields(`${POD_FIELDS} rabbitmq override.statefulSet`) }],
  [
    'Kafka.kafka.strimzi.io',
    { operatorFields: specFields('kafka.image kafka.version kafka.resources kafka.template.pod') },
  ],
]);

export function workloadOf(object: KubeObject): Workload | undefined {
  return WORKLOADS.get(qualifiedKind(object));
}
