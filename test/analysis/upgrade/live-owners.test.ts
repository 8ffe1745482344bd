// The annotations of a live object tell which release has it, even one that the plan leaves alone.
import { join } from 'node:path';
import { analyze } from '../../../src/commands/analyze';
import { kubeconfig, record, serveApi } from '../../support/api-server';
import { account, claim, KEEP, otherResource, planWith, releaseWith, renderingObjects } from '../../support/apply';
import { folderWith } from '../../support/cli';

const ACCOUNT = '/api/v1/namespaces/platform/serviceaccounts/web';
const CLAIM = '/api/v1/namespaces/platform/persistentvolumeclaims/data';
const ownedBy = (name, annotations = {}) => ({
  labels: { 'app.kubernetes.io/managed-by': 'Helm' },
  annotations: { 'meta.helm.sh/release-name': name, 'meta.helm.sh/release-namespace': 'platform', ...annotations },
});
const unchanged = releaseWith('edge', [account()], [account()], { actions: ['no-op'] });

async function check(resources, objects, intercept) {
  const records = resources.flatMap(({ change: { type, change } }) => {
    if (type !== 'helm_release' || !change.before) return [];
    const { name, metadata, values } = change.before;
    const installed = metadata.first_deployed;
    return Object.entries(record({ name, revision: metadata.revision, installed, ...JSON.parse(values[0]) }));
  });
  const server = await serveApi({ objects: { ...Object.fromEntries(records), ...objects }, intercept });
  const env = { KUBE_CONFIG_PATH: join(folderWith({ config: kubeconfig({ one: [server] }) }), 'config') };
  const report = await analyze(JSON.stringify(planWith(...resources)), renderingObjects({ cluster: true, env }));
  const findings = report.findings.filter(({ object }) => object);
  return { ...report, findings, server, summary: findings.map(({ severity, rule }) => `${severity} ${rule}`) };
}

describe('a resource creates an object', () => {
  const values = { metadata: [{ name: 'web', namespace: 'platform' }] };
  const creation = (...needs) => otherResource('kubernetes_service_account_v1.web', 'create', values, { needs });
  const manifest = account('web', { namespace: 'platform' });
  const script = otherResource('terraform_data.script', 'create', {}, { provisioners: [{ type: 'local-exec' }] });
  const ofEdge = { [ACCOUNT]: account('web', ownedBy('edge')) };
  const ERROR = ['error object-conflict'];

  test.each([
    ['that an unchanged release has', [unchanged, creation()], ofEdge, ERROR],
    ['from a manifest', [unchanged, otherResource('kubernetes_manifest.web', 'create', { manifest })], ofEdge, ERROR],
    ['of a release outside the plan', [unchanged, creation()], { [ACCOUNT]: account('web', ownedBy('far')) }, ERROR],
    ['that an upgraded release has', [releaseWith('edge', [account()], [account()]), creation()], ofEdge, ERROR],
    [
      'after a provisioner',
      [unchanged, script, creation('terraform_data.script')],
      ofEdge,
      ['warning object-conflict'],
    ],
    ['that a release drops first', [releaseWith('edge', [account()], []), creation('helm_release.edge')], ofEdge, []],
    ['that does not exist', [unchanged, creation()], {}, []],
    ['that no release has', [unchanged, creation()], { [ACCOUNT]: account() }, []],
  ])('%s', async (_, resources, objects, expected) => {
    expect((await check(resources, objects)).summary).toEqual(expected);
  });

  test('that the account may not read', async () => {
    const forbid = ({ url }, reply) => url === ACCOUNT && reply(403, {});
    const { notChecked } = await check([unchanged, creation()], ofEdge, forbid);
    expect(notChecked).toContainEqual(expect.objectContaining({ subject: 'kubernetes_service_account_v1.web' }));
  });

  test('whose name is sensitive', async () => {
    const marked = creation();
    marked.change.change.after_sensitive = { metadata: [{ name: true }] };
    const { findings } = await check([unchanged, marked], ofEdge);
    expect(findings).toMatchObject([{ object: 'ServiceAccount/(sensitive value)' }]);
  });

  test('and without one, an unchanged release costs no request', async () => {
    expect((await check([unchanged], ofEdge)).server.requests).toEqual([]);
  });
});

describe('a release deletes an object', () => {
  const [uninstall, upgrade] = [
    releaseWith('app', [account()]),
    needs => releaseWith('app', [account()], [], { needs }),
  ];
  const upgraded = (objects, needs) => releaseWith('edge', [account()], objects, { needs });
  const ERROR = ['error object-conflict'];

  test.each([
    ['in an uninstall', [unchanged, uninstall], ownedBy('edge'), ERROR],
    ['in an upgrade', [unchanged, upgrade()], ownedBy('edge'), ERROR],
    ['that is still its own', [unchanged, upgrade()], ownedBy('app'), []],
    ['that is marked keep', [unchanged, upgrade()], ownedBy('edge', KEEP.annotations), []],
    ['of a release outside the plan', [upgrade()], ownedBy('far'), ['warning object-conflict']],
    [
      'after its new owner is upgraded',
      [upgraded([account()]), upgrade(['helm_release.edge'])],
      ownedBy('edge'),
      ERROR,
    ],
    [
      'that its new owner then creates again',
      [upgraded([account()], ['helm_release.app']), upgrade()],
      ownedBy('edge'),
      [],
    ],
    ['that its new owner drops too', [upgraded([]), upgrade()], ownedBy('edge'), []],
    [
      'that was handed to a release which this plan installs',
      [releaseWith('edge', undefined, [account()]), upgrade(['helm_release.edge'])],
      ownedBy('edge'),
      ['warning object-conflict'],
    ],
  ])('%s', async (_, resources, metadata, expected) => {
    expect((await check(resources, { [ACCOUNT]: account('web', metadata) })).summary).toEqual(expected);
  });

  test('with data, which is one finding', async () => {
    const { findings } = await check([unchanged, releaseWith('app', [claim()], [])], {
      [CLAIM]: claim(ownedBy('edge')),
    });
    expect(findings).toMatchObject([
      { rule: 'data-deleted', details: expect.arrayContaining([expect.stringContaining('has taken it over')]) },
    ]);
  });
});
