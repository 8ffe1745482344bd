import { BlockList, isIP } from 'node:net';
import { childOf, type Json } from '../../../../base/json';
import { reason } from '../../../refusal';
import { checkPort, MAX_PORT } from './containers';
import { fieldOfEach, requireUnique, type Cursor, type StructChecks } from '../cursor';
import {
  ABSOLUTE_PATH,
  CIDR,
  DNS_1035_LABEL,
  DNS_LABEL,
  DNS_SUBDOMAIN,
  HOST_NAME,
  IP_ADDRESS,
  PORT_NAME,
  QUALIFIED_NAME,
} from '../text-formats';
import { checkLabels } from './metadata';

export const NETWORKING_CHECKS: StructChecks = {
  'core.v1.Service': service => {
    const ranges = service.at('metadata', 'annotations', 'service.beta.kubernetes.io/load-balancer-source-ranges');
    if (service.at('spec', 'type').text !== 'LoadBalancer') ranges.forbid('may be set only with type LoadBalancer');
  },
  'core.v1.ServiceSpec': spec => {
    checkServicePorts(spec);
    checkServiceType(spec);
    checkLabels(spec.at('selector'));
    if (spec.at('clusterIP').text !== 'None') spec.at('clusterIP').matches(IP_ADDRESS);
    for (const ip of spec.at('clusterIPs').children) if (ip.text !== 'None') ip.matches(IP_ADDRESS);
    spec.at('externalIPs').eachMatches(IP_ADDRESS);
    spec.at('loadBalancerSourceRanges').eachMatches({ ...CIDR, accepts: text => CIDR.accepts(text.trim()) });
    spec.at('loadBalancerClass').matches(QUALIFIED_NAME);
    spec.at('sessionAffinityConfig', 'clientIP', 'timeoutSeconds').between(1, 86400);
    spec.at('trafficDistribution').oneOf('PreferClose', 'PreferSameZone', 'PreferSameNode');
    requireUnique(spec.at('ipFamilies').children);
  },
  'core.v1.ServicePort': port => {
    port.at('name').matches(DNS_LABEL);
    port.at('port').between(1, MAX_PORT);
    const nodePort = port.at('nodePort');
    nodePort.between(0, MAX_PORT);
    if (nodePort.number !== 0 && (nodePort.number < 30000 || nodePort.number > 32767)) {
      nodePort.refuseByDefault('is outside the default range of 30000 to 32767');
    }
    port.at('appProtocol').matches(QUALIFIED_NAME);
    if (port.at('targetPort').value !== port.at('port').number) checkPort(port.at('targetPort'));
  },
  'core.v1.EndpointSubset': subset => {
    if (!subset.at('notReadyAddresses').isSet) subset.at('addresses').require();
    if (subset.at('ports', 1).isSet) for (const name of fieldOfEach(subset.at('ports'), 'name')) name.require();
  },
  'core.v1.EndpointAddress': address => address.at('ip').matches(IP_ADDRESS),
  'core.v1.EndpointPort': port => {
    port.at('name').matches(DNS_LABEL);
    port.at('port').between(1, MAX_PORT);
  },
  'networking.v1.Ingress': ingress => {
    const [annotation, name] = [
      ingress.at('metadata', 'annotations', 'kubernetes.io/ingress.class'),
      ingress.at('spec', 'ingressClassName'),
    ];
    if (ingress.run.isCreation && annotation.isSet && name.isSet && annotation.value !== name.value) {
      annotation.refuse('must equal spec.ingressClassName');
    }
  },
  'networking.v1.IngressSpec': spec => {
    if (!spec.at('rules').isSet && !spec.at('defaultBackend').isSet) spec.refuse('needs rules or a defaultBackend');
    spec.at('ingressClassName').matches(DNS_SUBDOMAIN);
  },
  'networking.v1.IngressRule': rule => {
    const host = rule.at('host').matches(HOST_NAME);
    if (IP_ADDRESS.accepts(host.text)) host.refuse('must be a DNS name, and not an IP address');
  },
  'networking.v1.IngressTLS': tls => {
    tls.at('hosts').eachMatches(HOST_NAME);
    tls.at('secretName').matches(DNS_SUBDOMAIN);
  },
  'networking.v1.HTTPIngressPath': entry => {
    const path = entry.at('path').matches(ABSOLUTE_PATH);
    if (!['Exact', 'Prefix'].includes(entry.at('pathType').text)) return;
    if (/\/\/|\/\.\.?(\/|$)|%2f/i.test(path.require().text)) {
      path.refuse('must not contain "//", "/./", "/../" or "%2f"');
    }
  },
  'networking.v1.IngressBackend': backend => backend.exactlyOne('service', 'resource'),
  'networking.v1.IngressServiceBackend': service => {
    service.at('name').matches(DNS_1035_LABEL);
    const [port, name, number] = [service.at('port'), service.at('port', 'name'), service.at('port', 'number')];
    if (name.isSet === (number.number !== 0)) port.refuse('needs either a name or a number');
    name.matches(PORT_NAME);
    number.between(0, MAX_PORT);
  },
  'networking.v1.IngressClassSpec': spec =>
    spec
      .at('controller')
      .require()
      .matches({
        accepts: text => /^[^/]+\/./.test(text) && DNS_SUBDOMAIN.accepts(text.slice(0, text.indexOf('/'))),
        requirement: reason`must be a domain and a path, such as example.com/controller`,
      }),
  // There are only two policy types, so a third item must be a repeat.
  'networking.v1.NetworkPolicySpec': spec => spec.at('policyTypes', 2).forbid('repeats an earlier item'),
  'networking.v1.NetworkPolicyPort': entry => {
    const [port, end] = [entry.at('port'), entry.at('endPort')];
    checkPort(port);
    if (typeof port.value === 'number') end.between(port.value, MAX_PORT);
    else end.forbid('may be set only with a numeric port');
  },
  'networking.v1.NetworkPolicyPeer': peer => {
    if (peer.children.length === 0) peer.refuse('needs an ipBlock or a selector');
    for (const selector of ['podSelector', 'namespaceSelector']) peer.atMostOne('ipBlock', selector);
  },
  'networking.v1.IPBlock': block => {
    block.at('cidr').matches(CIDR);
    block.at('except').eachMatches(CIDR);
    for (const range of block.at('except').children) {
      if (CIDR.accepts(range.text) && !isWithin(range.text, block.at('cidr').text)) {
        range.refuse('must lie inside cidr');
      }
    }
  },
};

function checkServicePorts(spec: Cursor): void {
  const ports = spec.at('ports');
  if (spec.at('clusterIP').text !== 'None' && spec.at('type').text !== 'ExternalName') ports.require();
  const names = fieldOfEach(ports, 'name');
  if (names.length > 1) for (const name of names) name.require();
  requireUnique(names);
  for (const field of ['port', 'nodePort']) {
    const portsWithField = ports.children.filter(port => port.at(field).number !== 0);
    requireUnique(portsWithField, port => `${port.at(field).number}/${port.at('protocol').text}`);
  }
}

function checkServiceType(spec: Cursor): void {
  const [type, clusterIp] = [spec.at('type').text, spec.at('clusterIP')];
  const hasNodePorts = type === 'NodePort' || type === 'LoadBalancer';
  if (hasNodePorts && clusterIp.text === 'None') clusterIp.refuse('must not be None with this type');
  if (!hasNodePorts && !(type === 'ClusterIP' && spec.at('externalIPs').isSet)) {
    spec.at('externalTrafficPolicy').forbid('may be set only for a Service that is reached from outside');
  }
  for (const nodePort of type === 'ClusterIP' ? fieldOfEach(spec.at('ports'), 'nodePort') : []) {
    if (nodePort.number !== 0) nodePort.refuse('must not be set with type ClusterIP');
  }
  if (type === 'ExternalName') {
    const name = spec.at('externalName').require();
    name.matches({ ...HOST_NAME, accepts: text => DNS_SUBDOMAIN.accepts(text.replace(/\.$/, '')) });
    for (const field of ['clusterIP', 'clusterIPs', 'ipFamilies', 'ipFamilyPolicy']) {
      spec.at(field).forbid('must not be set with type ExternalName');
    }
  }
  if (type !== 'LoadBalancer') {
    for (const field of ['loadBalancerSourceRanges', 'loadBalancerClass', 'allocateLoadBalancerNodePorts']) {
      spec.at(field).forbid('may be set only with type LoadBalancer');
    }
  }
  if (spec.at('healthCheckNodePort').number !== 0 && !needsHealthCheck(spec.value)) {
    spec.at('healthCheckNodePort').refuse('may be set only for a LoadBalancer with externalTrafficPolicy Local');
  }
}

export function needsHealthCheck(spec: Json | undefined): boolean {
  return childOf(spec, 'type') === 'LoadBalancer' && childOf(spec, 'externalTrafficPolicy') === 'Local';
}

/** Whether a range lies strictly inside another. True for one that does not parse, since that is refused elsewhere. */
function isWithin(inner: string, outer: string): boolean {
  const [[address = '', bits], [network = '', networkBits]] = [inner.split('/'), outer.split('/')];
  if (!CIDR.accepts(outer) || !isIP(address) || !isIP(network)) return true;
  const familyOf = (ip: string): 'ipv4' | 'ipv6' => (ip.includes(':') ? 'ipv6' : 'ipv4');
  const block = new BlockList();
  block.addSubnet(network, Number(networkBits), familyOf(network));
  return Number(bits) > Number(networkBits) && block.check(address, familyOf(address));
}
