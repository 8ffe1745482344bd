// Builders of plans in which releases and other resources meet over Kubernetes objects.
import { chartFolder, deployment, standInHelm } from './charts';
import { configured, planOf, releaseChange, resourceChange } from './plans';
import { findingsOf } from './rules';

export const object = (apiVersion, kind, name, fields = {}, metadata = {}) => ({
  apiVersion,
  kind,
  metadata: { name, ...metadata },
  ...fields,
});

export const hook = (events, policy) => ({
  annotations: { 'helm.sh/hook': events, ...(policy && { 'helm.sh/hook-delete-policy': policy }) },
});
export const KEEP = { annotations: { 'helm.sh/resource-policy': 'keep' } };

export const account = (name = 'web', metadata) => object('v1', 'ServiceAccount', name, {}, metadata);
export const namespace = (name, metadata) => object('v1', 'Namespace', name, {}, metadata);
export const claim = (metadata, storage = '1Gi') =>
  object(
    'v1',
    'PersistentVolumeClaim',
    'data',
    { spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage } } } },
    metadata,
  );
export const service = (name, nodePort) =>
  object('v1', 'Service', name, { spec: { type: 'NodePort', ports: [{ port: 80, nodePort }] } });
/** A Service or a Deployment with ports such as `udp 53 UDP`: a name, a number and, optionally, a protocol. */
export function withPorts(kind, list, name = 'dns') {
  const ports = list
    .map(text => text.split(' '))
    .map(([name, number, protocol]) => ({ name, [kind === 'Service' ? 'port' : 'containerPort']: +number, protocol }));
  if (kind === 'Service') return object('v1', kind, name, { spec: { ports } });
  const containers = [{ name: 'main', image: 'example.test/dns', ports }];
  const template = { metadata: { labels: { app: name } }, spec: { containers } };
  return object('apps/v1', kind, name, { spec: { selector: { matchLabels: { app: name } }, template } });
}
export const widget = (group = 'example.test', version = 'v1') => object(`${group}/${version}`, 'Widget', 'precious');

export const definition = ({ group = 'example.test', versions = ['v1'], scope = 'Namespaced' } = {}, metadata) => {
  const schema = { openAPIV3Schema: { type: 'object' } };
  const spec = {
    group,
    scope,
    names: { kind: 'Widget', plural: 'widgets' },
    versions: versions.map((name, position) => ({ name, served: true, storage: position === 0, schema })),
  };
  return object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', `widgets.${group}`, { spec }, metadata);
};

export const statefulSet = (policy, replicas = 2) =>
  object('apps/v1', 'StatefulSet', 'db', {
    spec: {
      replicas,
      serviceName: 'db',
      selector: { matchLabels: { app: 'db' } },
      template: {
        metadata: { labels: { app: 'db' } },
        spec: { containers: [{ name: 'db', image: 'example.test/db' }] },
      },
      persistentVolumeClaimRetentionPolicy: policy,
      volumeClaimTemplates: [{ metadata: { name: 'data' }, spec: claim().spec }],
    },
  });

/** A release whose chart renders the objects in its values. A side that is `undefined` does not exist. */
export function releaseWith(label, old, fresh, { needs = [], before = {}, after = before, ...change } = {}) {
  const inputs = objects => ({ repository: 'https://charts.example.com', values: [JSON.stringify({ objects })] });
  const address = `helm_release.${label}`;
  return {
    block: configured(address, {}, { depends_on: needs }),
    change: releaseChange({
      address,
      actions: old && fresh ? ['update'] : [old ? 'delete' : 'create'],
      live: { objects: old },
      before: { ...inputs(old), ...before },
      after: { ...inputs(fresh), description: 'changed', ...after },
      entry: { action_reason: fresh ? undefined : 'delete_because_count_index' },
      ...change,
    }),
  };
}

/** An upgrade of a Deployment, in which `set` gives a field below `env`, such as `[0].value`, an unknown value. */
export function upgradeWithUnknownEnv(field, oldEnv, env) {
  const name = `objects[0].spec.template.spec.containers[0].env${field}`;
  const inputs = { after: { set: [{ name }] }, unknown: { set: [{ value: true }] } };
  return releaseWith('app', [deployment(oldEnv)], [deployment(env)], inputs);
}

/** A resource of another provider. Its `values` are on whichever sides the action has. */
export function otherResource(address, action, values, { needs = [], ...block } = {}) {
  const sides = { before: action === 'create' ? null : values, after: action === 'delete' ? null : values };
  return {
    block: configured(address, {}, { depends_on: needs, ...block }),
    change: resourceChange(address, [action], sides),
  };
}

export const planWith = (...resources) =>
  planOf(
    resources.map(({ change }) => change),
    { module: { resources: resources.map(({ block }) => block) } },
  );

let options;

/** Chart options under which a release renders the `objects` of its values. */
export function renderingObjects(more = {}) {
  options ??= {
    directories: [chartFolder({})],
    env: {
      PATH: standInHelm(
        `for (const one of JSON.parse(input).objects ?? []) console.log('---\\n# Source: app/templates/all.yaml\\n' + JSON.stringify(one));`,
      ),
    },
  };
  return { charts: { ...options, kubeVersion: '1.34.3', ...more, env: { ...options.env, ...more.env } } };
}

/** What one rule finds in a plan of these resources. */
export const findingsWith = (rule, ...resources) => findingsOf(planWith(...resources), rule, renderingObjects());

export const severities = findings => findings.map(({ severity }) => severity);
