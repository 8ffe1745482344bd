import { reason } from '../../../refusal';
import { fieldOfEach, requireUnique, type Cursor, type StructChecks } from '../cursor';
import {
  DATA_KEY,
  DNS_LABEL,
  DNS_SUBDOMAIN,
  PORT_NAME,
  QUALIFIED_NAME,
  RELATIVE_PATH,
  type TextFormat,
} from '../text-formats';

export const MAX_PORT = 65535;
export const MAX_INT32 = 2 ** 31 - 1;

const ENV_NAME: TextFormat = {
  accepts: text => /^[ -<>-~]*$/.test(text),
  requirement: reason`must be printable ASCII without "="`,
};
const OLD_ENV_NAME: TextFormat = {
  accepts: text => /^(?!\.$|\.\.)(?!\d)[-\w.]*$/.test(text),
  requirement: reason`must be letters, digits, "-", "_" and ".", and not start with a digit`,
};
const ENV_FIELDS =
  /^(metadata\.(name|namespace|uid|(labels|annotations)\['.+'\])|spec\.(nodeName|host|serviceAccountName)|status\.(host|pod)IPs?)$/;
const STANDARD_RESOURCE = /^(cpu|memory|ephemeral-storage|hugepages-.+)$/;

export const CONTAINER_CHECKS: StructChecks = {
  'core.v1.Container': container => {
    container.at('name').matches(DNS_LABEL);
    const image = container.at('image').require();
    if (container.run.kind === 'Pod' && image.text !== image.text.trim()) {
      image.refuse('must not have spaces around it');
    }
    requireUnique(fieldOfEach(container.at('ports'), 'name'));
    requireUnique(fieldOfEach(container.at('volumeMounts'), 'mountPath'));
    for (const probe of ['livenessProbe', 'startupProbe']) {
      const threshold = container.at(probe, 'successThreshold');
      if (threshold.number > 1) threshold.refuse('must be 1');
    }
    container.at('readinessProbe', 'terminationGracePeriodSeconds').forbid('must not be set in a readiness probe');
    for (const propagation of fieldOfEach(container.at('volumeMounts'), 'mountPropagation')) {
      if (propagation.text === 'Bidirectional' && !container.at('securityContext', 'privileged').value) {
        propagation.refuse('may be Bidirectional only in a privileged container');
      }
    }
    checkResources(container.at('resources'));
  },
  'core.v1.ContainerPort': port => {
    port.at('name').matches(PORT_NAME);
    port.at('containerPort').between(1, MAX_PORT);
    port.at('hostPort').between(0, MAX_PORT);
  },
  'core.v1.ContainerResizePolicy': policy => {
    policy.at('resourceName').oneOf('cpu', 'memory');
    policy.at('restartPolicy').oneOf('NotRequired', 'RestartContainer');
  },
  'core.v1.EnvVar': variable => {
    variable.at('name').matches(envNameFormat(variable));
    variable.atMostOne('value', 'valueFrom');
  },
  'core.v1.EnvVarSource': source => {
    source.exactlyOne('fieldRef', 'resourceFieldRef', 'configMapKeyRef', 'secretKeyRef', 'fileKeyRef');
    source
      .at('fieldRef', 'fieldPath')
      .matches({ accepts: text => ENV_FIELDS.test(text), requirement: reason`is not a field that env can read` });
  },
  'core.v1.ObjectFieldSelector': selector => selector.at('apiVersion').oneOf('v1'),
  'core.v1.ResourceFieldSelector': selector => {
    const [, scope, name = ''] = /^(limits|requests)\.(.*)$/.exec(selector.at('resource').text) ?? [];
    if (!scope || !STANDARD_RESOURCE.test(name)) selector.at('resource').refuse('is not a limit or a request');
    const divisor = selector.at('divisor');
    const units = name === 'cpu' ? [0.001] : [1, 2, 3, 4, 5, 6].flatMap(power => [1000 ** power, 1024 ** power]);
    if (![0, 1, ...units].includes(divisor.number)) divisor.refuse('must be one unit, such as 1, 1m or 1Mi');
  },
  'core.v1.ConfigMapKeySelector': checkKeySelector,
  'core.v1.SecretKeySelector': checkKeySelector,
  'core.v1.EnvFromSource': source => {
    source.exactlyOne('configMapRef', 'secretRef');
    source.at('prefix').matches(envNameFormat(source));
  },
  'core.v1.ConfigMapEnvSource': checkEnvSource,
  'core.v1.SecretEnvSource': checkEnvSource,
  'core.v1.VolumeMount': mount => {
    mount.atMostOne('subPath', 'subPathExpr');
    mount.at('subPath').matches(RELATIVE_PATH);
    mount.at('subPathExpr').matches(RELATIVE_PATH);
    mount.at('recursiveReadOnly').oneOf('Disabled', 'IfPossible', 'Enabled');
  },
  'core.v1.Probe': probe => {
    probe.exactlyOne('exec', 'httpGet', 'tcpSocket', 'grpc');
    for (const field of probe.children) field.atLeast(field.key === 'terminationGracePeriodSeconds' ? 1 : 0);
  },
  'core.v1.LifecycleHandler': handler => handler.exactlyOne('exec', 'httpGet', 'tcpSocket', 'sleep'),
  'core.v1.ExecAction': action => action.at('command').require(),
  'core.v1.HTTPGetAction': action => checkPort(action.at('port')),
  'core.v1.TCPSocketAction': action => checkPort(action.at('port')),
  'core.v1.GRPCAction': action => checkPort(action.at('port')),
  'core.v1.HTTPHeader': header =>
    header
      .at('name')
      .matches({ accepts: text => /^[-A-Za-z0-9]+$/.test(text), requirement: reason`is not a header name` }),
  'core.v1.SecurityContext': context => {
    for (const id of ['runAsUser', 'runAsGroup']) context.at(id).between(0, MAX_INT32);
    const escalation = context.at('allowPrivilegeEscalation');
    const isAdmin = context.at('capabilities', 'add').children.some(({ text }) => text === 'CAP_SYS_ADMIN');
    if (escalation.value === false && (context.at('privileged').value || isAdmin)) {
      escalation.refuse('must not be false in a container that is privileged or adds CAP_SYS_ADMIN');
    }
  },
  'core.v1.SeccompProfile': checkProfile,
  'core.v1.AppArmorProfile': checkProfile,
};

/** A port that is given by number or by name. */
export function checkPort(port: Cursor): void {
  port.matches(PORT_NAME).between(1, MAX_PORT);
}

export function checkResources(resources: Cursor): void {
  const [limits, requests] = [resources.at('limits'), resources.at('requests')];
  for (const amount of [...limits.children, ...requests.children]) {
    amount.atLeast(0);
    checkResourceName(amount);
    if (isExtended(amount.key) && !Number.isInteger(amount.number)) amount.refuse('must be a whole number');
  }
  for (const request of requests.children) {
    const limit = limits.at(request.key);
    if (isExtended(request.key) || request.key.startsWith('hugepages-')) {
      if (limit.value !== request.value) request.refuse('must equal its limit');
    } else if (limit.isSet && inThousandths(request) > inThousandths(limit)) {
      request.refuse('must not exceed its limit');
    }
  }
}

export function checkResourceName(amount: Cursor): void {
  if (amount.key.includes('/')) amount.keyMatches(QUALIFIED_NAME);
  else if (!STANDARD_RESOURCE.test(amount.key)) amount.refuse('is not a resource that a container can have');
}

/** The server rounds resources up to this precision. */
function inThousandths({ number }: Cursor): number {
  return Math.ceil(Number((number * 1000).toPrecision(15)));
}

/** An extended resource, such as `nvidia.com/gpu`. */
function isExtended(resource: string): boolean {
  return resource.includes('/') && !resource.includes('kubernetes.io/');
}

function envNameFormat({ run }: Cursor): TextFormat {
  return run.minor >= 32 ? ENV_NAME : OLD_ENV_NAME;
}

function checkKeySelector(selector: Cursor): void {
  selector.at('name').require().matches(DNS_SUBDOMAIN);
  selector.at('key').matches(DATA_KEY);
}

/** The server checks this name as a prefix, which may end with "-". Like the server, this swaps that end for "a". */
function checkEnvSource(source: Cursor): void {
  const name = source.at('name').require();
  name.matches({ ...DNS_SUBDOMAIN, accepts: text => DNS_SUBDOMAIN.accepts(text.replace(/.-$/, 'a')) });
}

function checkProfile(profile: Cursor): void {
  const file = profile.at('localhostProfile');
  if (profile.at('type').text !== 'Localhost') file.forbid('may be set only with type Localhost');
  else if (!file.isSet) file.require();
}
