// change-not-applied: ports that share a number, held against what the real upgrade leaves.
import { withPorts } from '../../support/apply';
import { releasesIn } from '../support/objects';
import { withWorkspace } from '../support/workspace.mjs';

const [TCP, DEFAULTED, UDP, HTTP] = ['tcp 53 TCP', 'tcp 53', 'udp 53 UDP', 'http 80 TCP'];
const CHANGES = [
  [[TCP], [TCP, UDP]],
  [[TCP], [UDP, TCP]],
  [[TCP], [UDP]],
  [[DEFAULTED], [DEFAULTED, UDP]],
  [[HTTP], [HTTP, DEFAULTED, UDP]],
  [[DEFAULTED, UDP], [DEFAULTED]],
  [
    [DEFAULTED, UDP],
    [DEFAULTED, UDP, HTTP],
  ],
  [[HTTP], [HTTP, TCP, UDP]],
  [
    [TCP, UDP, HTTP],
    [TCP, HTTP],
  ],
  [
    [TCP, UDP, HTTP],
    [UDP, HTTP],
  ],
  [
    [TCP, UDP],
    [TCP, UDP, HTTP],
  ],
  [
    [TCP, UDP],
    ['other 53 TCP', UDP],
  ],
  [
    [TCP, UDP],
    [TCP, 'other 53 UDP'],
  ],
  [
    [TCP, UDP],
    ['tcp 54 TCP', 'udp 54 UDP'],
  ],
];
const objectsOn = side =>
  CHANGES.flatMap((change, index) =>
    ['Service', 'Deployment'].map(kind => withPorts(kind, change[side], `dns-${index}`)),
  );
const portsOf = ({ spec }) =>
  (spec.ports ?? spec.template.spec.containers[0].ports ?? [])
    .map(({ name, port, containerPort, protocol = 'TCP' }) => `${name} ${port ?? containerPort} ${protocol}`)
    .join();

test('exactly the objects that the upgrade gets wrong are reported, and the commands mend them', () =>
  withWorkspace({}, async workspace => {
    const { put, report, paste, kubectl } = releasesIn(workspace);
    const wrongObjects = async () => {
      const { items } = JSON.parse(await kubectl('get', 'services,deployments', '--output=json'));
      const referenceTo = ({ kind, metadata }) => `${kind}/${metadata.name}`;
      const live = new Map(items.map(item => [referenceTo(item), portsOf(item)]));
      return objectsOn(1)
        .filter(one => live.get(referenceTo(one)) !== portsOf(one))
        .map(referenceTo);
    };
    put('app', objectsOn(0));
    await workspace.kubectl('create', 'namespace', workspace.namespace);
    await workspace.init();
    await workspace.apply();
    put('app', objectsOn(1));
    await workspace.plan();
    const findings = (await report()).findings.filter(({ rule }) => rule === 'change-not-applied');
    const offline = await workspace.tfhelm(['check', 'plan.json', '--format=json', '--charts=.']);
    await workspace.apply();

    const messagesOf = some => some.filter(({ object }) => object).map(({ message }) => message);
    expect(messagesOf(JSON.parse(offline.stdout).findings)).toEqual(messagesOf(findings));
    expect(findings).toHaveLength(18);
    expect(findings.map(({ object }) => object).sort()).toEqual((await wrongObjects()).sort());
    for (const finding of findings) await paste(finding);
    expect(await wrongObjects()).toEqual([]);
  }));
