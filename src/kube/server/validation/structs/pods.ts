import { reason } from '../../../refusal';
import { checkResources, MAX_INT32 } from './containers';
import { fieldOfEach, requireUnique, type Cursor, type StructChecks } from '../cursor';
import { DNS_LABEL, DNS_SUBDOMAIN, IP_ADDRESS, LABEL_VALUE, QUALIFIED_NAME } from '../text-formats';
import { checkLabels, checkLabelsAndAnnotations, checkOperatorValues } from './metadata';

const APP_ARMOR_PREFIX = 'container.apparmor.security.beta.kubernetes.io/';
const SYSCTL = /^([a-z0-9]([-\w]*[a-z0-9])?[./])*[a-z0-9]([-\w]*[a-z0-9])?$/;

export const POD_CHECKS: StructChecks = {
  'core.v1.Pod': checkAppArmor,
  'core.v1.PodTemplateSpec': template => {
    checkLabelsAndAnnotations(template.at('metadata'));
    checkAppArmor(template);
  },
  'core.v1.PodSpec': spec => {
    const containers = containersOf(spec);
    requireUnique(containers.map(container => container.at('name')));
    requireUnique(spec.at('volumes').children.flatMap(volume => (volume.at('image').isSet ? [] : volume.at('name'))));
    checkInitContainers(spec.at('initContainers'));
    checkHostPorts(spec);
    checkLabels(spec.at('nodeSelector'));
    checkResources(spec.at('resources'));
    for (const name of ['serviceAccountName', 'nodeName', 'priorityClassName', 'runtimeClassName']) {
      spec.at(name).matches(DNS_SUBDOMAIN);
    }
    spec.at('activeDeadlineSeconds').between(1, MAX_INT32);
    spec.at('ephemeralContainers').forbid('cannot be set in a manifest');
    spec.at('os', 'name').oneOf('linux', 'windows');
    if (spec.at('dnsPolicy').text === 'None') spec.at('dnsConfig', 'nameservers').require();
    if (spec.at('hostPID').value && spec.at('shareProcessNamespace').value) {
      spec.at('shareProcessNamespace').refuse('must not be true together with hostPID');
    }
    for (const name of spec.at('hostUsers').value === false ? ['hostNetwork', 'hostPID', 'hostIPC'] : []) {
      if (spec.at(name).value) spec.at(name).refuse('must not be true when hostUsers is false');
    }
    requireUnique(spec.at('topologySpreadConstraints').children, constraint =>
      JSON.stringify([constraint.at('topologyKey').text, constraint.at('whenUnsatisfiable').text]),
    );
    // A StatefulSet overwrites its pods' host names and adds volumes, so its own check looks at the mounts.
    if (spec.run.kind === 'StatefulSet') return;
    for (const name of ['hostname', 'subdomain']) spec.at(name).matches(DNS_LABEL);
    checkMounts(spec, []);
  },
  'core.v1.PodSecurityContext': context => {
    const ids = ['runAsUser', 'runAsGroup', 'fsGroup'].map(name => context.at(name));
    for (const id of [...ids, ...context.at('supplementalGroups').children]) id.between(0, MAX_INT32);
    context.at('seLinuxChangePolicy').oneOf('Recursive', 'MountOption');
    requireUnique(fieldOfEach(context.at('sysctls'), 'name'));
  },
  'core.v1.Sysctl': sysctl =>
    sysctl.at('name').matches({ accepts: text => SYSCTL.test(text), requirement: reason`is not the name of a sysctl` }),
  'core.v1.HostAlias': alias => {
    alias.at('ip').matches(IP_ADDRESS);
    alias.at('hostnames').eachMatches(DNS_SUBDOMAIN);
  },
  'core.v1.PodDNSConfig': config => {
    config.at('nameservers').eachMatches(IP_ADDRESS);
    config.at('nameservers', 3).forbid('is one more than the 3 that a pod may have');
    config.at('searches').eachMatches({
      ...DNS_SUBDOMAIN,
      accepts: text => text === '.' || DNS_SUBDOMAIN.accepts(text.replace(/\.$/, '').replaceAll('_', 'a')),
    });
    for (const name of fieldOfEach(config.at('options'), 'name')) name.require();
  },
  'core.v1.PodReadinessGate': gate => gate.at('conditionType').matches(QUALIFIED_NAME),
  'core.v1.PodSchedulingGate': gate => gate.at('name').matches(QUALIFIED_NAME),
  'core.v1.PodResourceClaim': claim => {
    claim.at('name').matches(DNS_LABEL);
    claim.exactlyOne('resourceClaimName', 'resourceClaimTemplateName', 'source');
  },
  'core.v1.Toleration': toleration => {
    const [key, value] = [toleration.at('key').matches(QUALIFIED_NAME), toleration.at('value')];
    if (toleration.at('operator').text === 'Exists') value.forbid('must be empty when the operator is Exists');
    else if (key.isSet) value.matches(LABEL_VALUE);
    else toleration.at('operator').refuse('must be Exists when there is no key');
    if (toleration.at('effect').text !== 'NoExecute') {
      toleration.at('tolerationSeconds').forbid('may be set only with the effect NoExecute');
    }
  },
  'core.v1.TopologySpreadConstraint': constraint => {
    constraint.at('maxSkew').atLeast(1);
    constraint.at('minDomains').atLeast(1);
    if (constraint.at('whenUnsatisfiable').text !== 'DoNotSchedule') {
      constraint.at('minDomains').forbid('may be set only with DoNotSchedule');
    }
    checkLabelKeys(constraint);
  },
  'core.v1.PreferredSchedulingTerm': term => term.at('weight').between(1, 100),
  'core.v1.WeightedPodAffinityTerm': term => term.at('weight').between(1, 100),
  'core.v1.PodAffinityTerm': term => {
    term.at('topologyKey').matches(QUALIFIED_NAME);
    term.at('namespaces').eachMatches(DNS_LABEL);
    checkLabelKeys(term);
  },
  'core.v1.NodeSelectorTerm': term => {
    for (const requirement of term.at('matchExpressions').children) {
      const [operator, values] = [requirement.at('operator'), requirement.at('values')];
      requirement.at('key').matches(QUALIFIED_NAME);
      checkOperatorValues(operator, values);
      if (['Gt', 'Lt'].includes(operator.text) && values.children.length !== 1) values.refuse('must be one value');
      if (term.run.minor >= 33 && term.key !== 'preference') values.eachMatches(LABEL_VALUE);
    }
    for (const requirement of term.at('matchFields').children) {
      requirement.at('key').oneOf('metadata.name');
      requirement.at('operator').oneOf('In', 'NotIn');
      if (requirement.at('values').children.length !== 1) requirement.at('values').refuse('must be one value');
    }
  },
};

/** `claimNames` are the volumes that a StatefulSet adds to its pods. */
export function checkMounts(spec: Cursor, claimNames: readonly string[]): void {
  const volumes = new Set([...claimNames, ...fieldOfEach(spec.at('volumes'), 'name').map(({ text }) => text)]);
  const claims = new Set(fieldOfEach(spec.at('resourceClaims'), 'name').map(({ text }) => text));
  for (const container of containersOf(spec)) {
    for (const name of ['volumeMounts', 'volumeDevices'].flatMap(list => fieldOfEach(container.at(list), 'name'))) {
      if (name.text !== '' && !volumes.has(name.text)) name.refuse('names no volume of the pod');
    }
    for (const name of fieldOfEach(container.at('resources', 'claims'), 'name')) {
      if (!claims.has(name.text)) name.refuse('names no resource claim of the pod');
    }
  }
}

function containersOf(spec: Cursor): Cursor[] {
  return [...spec.at('containers').children, ...spec.at('initContainers').children];
}

function checkInitContainers(containers: Cursor): void {
  for (const container of containers.children.filter(item => item.at('restartPolicy').text !== 'Always')) {
    // Kubernetes 1.28 can have sidecars, but the table of types has their restartPolicy only from 1.29.
    if (container.run.minor === 28) continue;
    for (const name of ['livenessProbe', 'readinessProbe', 'startupProbe', 'lifecycle']) {
      container.at(name).forbid('may be set in an init container only with restartPolicy Always');
    }
  }
}

function checkHostPorts(spec: Cursor): void {
  const ports = spec.at('containers').children.flatMap(container => container.at('ports').children);
  const hostPorts = ports.filter(port => port.at('hostPort').number !== 0);
  requireUnique(hostPorts, port => JSON.stringify(['hostIP', 'hostPort', 'protocol'].map(name => port.at(name).value)));
  for (const port of spec.at('hostNetwork').value ? hostPorts : []) {
    if (port.at('hostPort').value !== port.at('containerPort').value) {
      port.at('hostPort').refuse('must equal containerPort when hostNetwork is true');
    }
  }
}

function checkLabelKeys(term: Cursor): void {
  for (const keys of [term.at('matchLabelKeys'), term.at('mismatchLabelKeys')]) {
    keys.eachMatches(QUALIFIED_NAME);
    if (!term.at('labelSelector').isSet) keys.forbid('may be set only with a labelSelector');
  }
}

function checkAppArmor(pod: Cursor): void {
  const names = containersOf(pod.at('spec')).map(container => container.at('name').text);
  for (const annotation of pod.at('metadata', 'annotations').children) {
    if (!annotation.key.startsWith(APP_ARMOR_PREFIX)) continue;
    if (!names.includes(annotation.key.slice(APP_ARMOR_PREFIX.length))) {
      annotation.refuse('names no container of the pod');
    }
    if (!/^(|runtime\/default|unconfined|localhost\/.*)$/.test(annotation.text)) {
      annotation.refuse('must be runtime/default, unconfined or localhost/NAME');
    }
  }
}
