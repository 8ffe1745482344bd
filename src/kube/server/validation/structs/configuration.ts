import { isObject, parseJson } from '../../../../base/json';
import { reason } from '../../../refusal';
import { checkResourceName } from './containers';
import type { Cursor, StructChecks } from '../cursor';
import { DATA_KEY, DNS_LABEL, QUALIFIED_NAME } from '../text-formats';
import { checkLabels } from './metadata';

const MAX_DATA_BYTES = 1024 * 1024;
const REQUIRED_KEYS_BY_SECRET_TYPE = new Map([
  ['kubernetes.io/tls', ['tls.crt', 'tls.key']],
  ['kubernetes.io/ssh-auth', ['ssh-privatekey']],
  ['kubernetes.io/dockercfg', ['.dockercfg']],
  ['kubernetes.io/dockerconfigjson', ['.dockerconfigjson']],
]);
const QUOTA_RESOURCE =
  /\/|^((limits\.|requests\.)?(cpu|memory|ephemeral-storage)|(requests\.)?(storage|hugepages-.+)|pods|services(\.nodeports|\.loadbalancers)?|secrets|configmaps|persistentvolumeclaims|replicationcontrollers|resourcequotas)$/;

export const CONFIGURATION_CHECKS: StructChecks = {
  'core.v1.ConfigMap': configMap => {
    const [data, binaryData] = [configMap.at('data'), configMap.at('binaryData')];
    for (const entry of data.children) binaryData.at(entry.key).forbid('is also in data');
    checkData(data, sizeOf(data, 'utf8') + sizeOf(binaryData, 'base64'));
    checkData(binaryData, 0);
  },
  'core.v1.Secret': secret => {
    const [data, type] = [secret.at('data'), secret.at('type').text];
    checkData(data, sizeOf(data, 'base64'));
    for (const entry of (REQUIRED_KEYS_BY_SECRET_TYPE.get(type) ?? []).map(key => data.at(key))) {
      if (!entry.isSet || (type.endsWith('ssh-auth') && entry.text === '')) entry.refuse('is required for this type');
      else if (type.includes('docker') && !isJsonMap(entry)) entry.refuse('must be a JSON object');
    }
    if (type === 'kubernetes.io/basic-auth' && !data.at('username').isSet && !data.at('password').isSet) {
      data.refuse('needs a username or a password for this type');
    }
    if (type === 'kubernetes.io/service-account-token') {
      secret.at('metadata', 'annotations', 'kubernetes.io/service-account.name').require();
    }
  },
  'core.v1.ResourceQuotaSpec': spec => {
    for (const amount of spec.at('hard').children) {
      amount.keyMatches(QUALIFIED_NAME).atLeast(0);
      if (!QUOTA_RESOURCE.test(amount.key)) amount.refuse('is not a resource that a quota can limit');
    }
  },
  'core.v1.LimitRangeItem': item => {
    const type = item.at('type');
    if (!type.text.includes('/')) type.oneOf('Container', 'Pod', 'PersistentVolumeClaim');
    const isCompute = type.text === 'Container' || type.text === 'Pod';
    const boundsInAscendingOrder = ['min', 'defaultRequest', 'default', 'max'];
    for (const [position, lowerBound] of boundsInAscendingOrder.entries()) {
      for (const amount of item.at(lowerBound).children) {
        if (isCompute) checkResourceName(amount);
        const higherBound = boundsInAscendingOrder.slice(position + 1).find(name => item.at(name, amount.key).isSet);
        if (higherBound && amount.number > item.at(higherBound, amount.key).number) {
          amount.refuse(reason`must not exceed ${[higherBound]}`);
        }
      }
    }
    for (const name of type.text === 'Pod' ? ['default', 'defaultRequest'] : []) {
      item.at(name).forbid('must not be set with type Pod');
    }
  },
  'scheduling.v1.PriorityClass': priorityClass => {
    const name = priorityClass.at('metadata', 'name');
    if (['system-node-critical', 'system-cluster-critical'].includes(name.text)) return;
    if (name.text.startsWith('system-')) name.refuse('must not start with "system-"');
    if (priorityClass.at('value').number > 1e9) priorityClass.at('value').refuse('must be at most 1000000000');
  },
  'node.v1.RuntimeClass': runtimeClass => {
    runtimeClass.at('handler').matches(DNS_LABEL);
    checkLabels(runtimeClass.at('scheduling', 'nodeSelector'));
    runtimeClass.at('overhead', 'podFixed').children.forEach(checkResourceName);
  },
};

function checkData(data: Cursor, bytes: number): void {
  for (const entry of data.children) entry.keyMatches(DATA_KEY);
  if (bytes > MAX_DATA_BYTES) data.refuse('must be at most 1 MiB in all');
}

function sizeOf(data: Cursor, encoding: 'utf8' | 'base64'): number {
  return data.children.reduce((sum, { text }) => sum + Buffer.byteLength(text, encoding), 0);
}

function isJsonMap({ text }: Cursor): boolean {
  const value = parseJson(Buffer.from(text, 'base64').toString());
  return value === null || isObject(value);
}
