import { join } from 'node:path';
import { nameInUse } from '../../../src/rules/apply/name-in-use';
import { kubeconfig, record, serveApi } from '../../support/api-server';
import { planWith, releaseWith, renderingObjects, severities } from '../../support/apply';
import { folderWith } from '../../support/cli';
import { findingsOf } from '../../support/rules';
import { sourceOnlyAnalysis } from '../../support/source-only';

const replaced = (actions, after = {}, label = 'app', more = {}) =>
  releaseWith(label, [], [], { actions, after, ...more });
const createFirst = ['create', 'delete'];
const second = after => releaseWith('second', undefined, [], { after: { name: 'app', ...after } });
const staying = releaseWith('app', [], [], { actions: ['no-op'] });

test.each([
  ['create_before_destroy', [replaced(createFirst)], ['error']],
  ['with upgrade_install', [replaced(createFirst, { upgrade_install: true })], ['error']],
  ['with a new name', [replaced(createFirst, { name: 'other' })], []],
  ['with an unknown name', [replaced(createFirst, {}, 'app', { unknown: { name: true } })], []],
  ['an ordinary replacement', [replaced(['delete', 'create'])], []],
  ['forget, then create', [replaced(['forget', 'create'])], ['error']],
  ['the same with upgrade_install', [replaced(['create', 'forget'], { upgrade_install: true })], ['warning']],
  ['the name of a release that stays', [staying, second()], ['error']],
  ['the same in another namespace', [staying, second({ namespace: 'other' })], []],
  ['two new releases', [releaseWith('app', undefined, []), second()], ['error']],
  ['a change of address, which is missing-moved', [releaseWith('app', [], undefined), second()], []],
  [
    'two new releases with the name of one that is deleted',
    [releaseWith('app', [], undefined), second(), releaseWith('third', undefined, [], { after: { name: 'app' } })],
    ['error'],
  ],
  [
    'the name of a release that is forgotten',
    [releaseWith('app', [], undefined, { actions: ['forget'] }), second()],
    ['error'],
  ],
])('from the plan alone: %s', async (_, resources, expected) => {
  expect(severities(await findingsOf(planWith(...resources), 'name-in-use'))).toEqual(expected);
});

test.each([
  ['deployed', {}, ['error', 'import {\n  to = helm_release.app\n  id = "platform/app"\n}']],
  ['deployed', { chart: 'absent' }, ['error', expect.stringContaining('import')]],
  ['deployed', { replace: true }, ['error', expect.stringContaining('import')]],
  ['deployed', { upgrade_install: true }, ['warning', expect.stringContaining('import')]],
  ['failed', {}, ['error', 'helm uninstall --namespace=platform app']],
  ['failed', { replace: true }, []],
  ['uninstalled', { replace: true }, []],
  ['pending-install', { upgrade_install: true }, ['error', 'helm uninstall --namespace=platform app']],
])('a live release that is %s meets %j', async (status, after, expected) => {
  const server = await serveApi({ objects: record({ status }) });
  const env = { KUBE_CONFIG_PATH: join(folderWith({ config: kubeconfig({ one: [server] }) }), 'config') };
  const plan = planWith(releaseWith('app', undefined, [], { after }));
  const findings = await findingsOf(plan, 'name-in-use', renderingObjects({ cluster: true, env }));
  expect(findings.flatMap(({ severity, snippet }) => [severity, snippet])).toEqual(expected);
});

test('without a plan, create_before_destroy is a warning, and equal names are none', async () => {
  const release = (label, setting) =>
    `resource "helm_release" "${label}" {\n  name = "app"\n  lifecycle { create_before_destroy = ${setting} }\n}\n`;
  const analysis = await sourceOnlyAnalysis(release('first', true) + release('second', false));
  expect([...nameInUse.check(analysis)]).toMatchObject([
    {
      severity: 'warning',
      address: 'helm_release.first',
      range: expect.objectContaining({ start: expect.any(Number) }),
    },
  ]);
});
