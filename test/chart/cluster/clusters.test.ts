import { existsSync, symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { analyze } from '../../../src/commands/analyze';
import { FIRST_DEPLOYED, kubeconfig, record, serveApi, TLS } from '../../support/api-server';
import { account, planWith, releaseWith, renderingObjects } from '../../support/apply';
import { folderWith } from '../../support/cli';
import { offVoice } from '../../support/rules';

const created = (label = 'app') => releaseWith(label, undefined, [account(label)]);
const upgraded = (metadata = {}) =>
  releaseWith('app', [], [account()], { metadata: { first_deployed: FIRST_DEPLOYED, ...metadata } });
const fileWith = contexts => join(folderWith({ config: kubeconfig(contexts) }), 'config');
const writes = ({ requests }) => requests.filter(({ method }) => method !== 'GET');
const chartWrites = server => writes(server).filter(({ body }) => !body.includes('sh.helm.release'));
const tokens = ({ requests }) => [...new Set(requests.map(({ authorization }) => authorization))];
const twoServers = (first, second) => Promise.all([serveApi(first), serveApi(second)]);

/** `providers` has the `kubernetes` settings of each alias, or whole expressions. A release uses the alias of its label. */
async function check(resources, { providers = { helm: {} }, env = {}, ...options } = {}) {
  const plan = planWith(...resources);
  plan.configuration.provider_config = Object.fromEntries(
    Object.entries(providers).map(([key, { expressions, ...settings }]) => [
      key,
      { name: 'helm', expressions: expressions ?? { kubernetes: { constant_value: settings } } },
    ]),
  );
  for (const { block } of resources) {
    block.provider_config_key = `helm.${block.name}` in providers ? `helm.${block.name}` : 'helm';
  }
  const report = await analyze(
    JSON.stringify(plan),
    renderingObjects({ cluster: true, env: { HOME: folderWith(), ...env }, ...options }),
  );
  expect(offVoice(report)).toEqual([]);
  return report.notChecked.filter(({ reason }) => /cluster|record|account/.test(reason));
}

function execPlugin() {
  const marker = join(folderWith(), 'ran');
  const script = `require('fs').writeFileSync(${JSON.stringify(marker)}, ''); console.log('{"status":{"token":"from-plugin"}}')`;
  return { user: { exec: { command: process.execPath, args: ['-e', script] } }, hasRun: () => existsSync(marker) };
}

describe("the provider's own settings", () => {
  test('KUBE_CONFIG_PATH and KUBE_CTX win over KUBECONFIG', async () => {
    const [right, wrong] = await twoServers();
    const env = {
      KUBECONFIG: fileWith({ wrong: [wrong] }),
      KUBE_CONFIG_PATH: fileWith({ wrong: [wrong], right: [right] }),
      KUBE_CTX: 'right',
    };
    expect(await check([created()], { env })).toEqual([]);
    expect([chartWrites(right).length, tokens(right), wrong.requests]).toEqual([1, ['Bearer token-of-right'], []]);
  });

  test('each alias goes to its own context, and ~ is the home folder', async () => {
    const [east, west] = await twoServers();
    const HOME = folderWith({ '.kube/config': kubeconfig({ west: [west], east: [east] }) });
    const settings = config_context => ({ config_path: '~/.kube/config', config_context });
    await check([created('east'), created('west')], {
      env: { HOME },
      providers: { 'helm.east': settings('east'), 'helm.west': settings('west') },
    });
    expect([east, west].map(server => chartWrites(server).map(({ body }) => JSON.parse(body).metadata.name))).toEqual([
      ['east'],
      ['west'],
    ]);
  });

  test.each([
    [2, 'in the plan'],
    [3, 'in the variable'],
  ])('between config_path and KUBE_CONFIG_PATHS, provider %d takes the one %s', async (provider, winner) => {
    const [inPlan, inVariable] = await twoServers();
    const config_path = fileWith({ one: [inPlan] });
    const expressions = provider === 2 ? { kubernetes: [{ config_path: { constant_value: config_path } }] } : undefined;
    const env = { KUBE_CONFIG_PATHS: [fileWith({ one: [inVariable] }), config_path].join(delimiter) };
    await check([releaseWith('app', undefined, [account()], { provider })], {
      env,
      providers: { helm: { config_path, expressions } },
    });
    expect([inPlan, inVariable].map(server => chartWrites(server).length)).toEqual(
      winner === 'in the plan' ? [1, 0] : [0, 1],
    );
  });

  test('with several providers, the error for a cluster names its release', async () => {
    const providers = { 'helm.east': { config_path: fileWith({ east: [await serveApi()] }) }, 'helm.west': {} };
    await expect(check([created('east'), created('west')], { providers })).rejects.toThrow(
      /^for helm_release\.west, the cluster cannot be reached/,
    );
  });

  test('helm_driver says where the records are', async () => {
    const env = {
      KUBE_CONFIG_PATH: fileWith({ one: [await serveApi({ objects: record({ driver: 'configmaps' }) })] }),
    };
    const providers = driver => ({ helm: { expressions: { helm_driver: { constant_value: driver } } } });
    expect(await check([upgraded()], { env, providers: providers('configmap') })).toEqual([]);
    expect(await check([upgraded()], { env, providers: providers('sql') })).toMatchObject([
      { reason: expect.stringContaining('helm_driver') },
    ]);
  });

  test.each([
    [
      'has a newer revision',
      record({ revision: 2 }),
      'the cluster has revision 2, and the plan was made against revision 1',
    ],
    [
      'was installed at another time',
      record({ installed: 5 }),
      'the cluster does not have the release that the plan saw',
    ],
    ['is not there', {}, 'the cluster does not have the release that the plan saw'],
  ])('a release that %s is not checked, and nothing is sent', async (_, objects, reason) => {
    const server = await serveApi({ objects });
    expect(await check([upgraded()], { env: { KUBE_CONFIG_PATH: fileWith({ one: [server] }) } })).toMatchObject([
      { reason },
    ]);
    expect(writes(server)).toEqual([]);
  });
});

describe('another kubeconfig', () => {
  test('is not used for a new release', async () => {
    const server = await serveApi();
    expect(await check([created()], { env: { KUBECONFIG: fileWith({ one: [server] }) } })).toMatchObject([
      { subject: 'helm_release.app', remedy: "name the plan's cluster with --kube-context" },
    ]);
    expect(writes(server)).toEqual([]);
  });

  test('is used once a live release proves it, for new releases too', async () => {
    const server = await serveApi({ objects: record() });
    expect(await check([upgraded(), created('other')], { env: { KUBECONFIG: fileWith({ one: [server] }) } })).toEqual(
      [],
    );
    expect(chartWrites(server)).toHaveLength(2);
  });

  test('is not proven by a revision alone', async () => {
    const server = await serveApi({ objects: record() });
    expect(
      await check([upgraded({ first_deployed: undefined })], { env: { KUBECONFIG: fileWith({ one: [server] }) } }),
    ).toHaveLength(1);
    expect(writes(server)).toEqual([]);
  });

  test("is used for the provider's host", async () => {
    const [right, wrong] = await twoServers();
    const env = { KUBECONFIG: fileWith({ wrong: [wrong], right: [right] }) };
    expect(await check([created()], { env, providers: { helm: { host: `${right.url}/` } } })).toEqual([]);
    expect([chartWrites(right).length, wrong.requests]).toEqual([1, []]);
  });

  test('is used when --kube-context names it, and the remedy then names no flag', async () => {
    const [right, wrong] = await twoServers();
    const options = { env: { KUBECONFIG: fileWith({ wrong: [wrong], right: [right] }) }, kubeContext: 'right' };
    expect(await check([created()], options)).toEqual([]);
    expect([chartWrites(right).length, wrong.requests]).toEqual([1, []]);
    expect(await check([upgraded()], options)).toMatchObject([{ remedy: expect.not.stringContaining('--') }]);
  });

  test('--kube-context is not for an alias with another server', async () => {
    const [east, west] = await twoServers();
    const providers = { 'helm.east': { host: east.url }, 'helm.west': { host: west.url } };
    const options = { env: { KUBECONFIG: fileWith({ east: [east] }) }, kubeContext: 'east', providers };
    expect(await check([created('east'), created('west')], options)).toMatchObject([{ subject: 'helm_release.west' }]);
    expect([chartWrites(east).length, west.requests]).toEqual([1, []]);
  });
});

describe('what only the plan names', () => {
  test.each([
    ['a local kubeconfig', own => ({ KUBE_CONFIG_PATH: fileWith({ own: [own] }) })],
    ['KUBE_TOKEN', own => ({ KUBE_TOKEN: 'local', KUBE_HOST: own.url })],
  ])('a host gets no credentials from %s', async (_, environment) => {
    const [own, foreign] = await twoServers();
    expect(
      await check([created()], { env: environment(own), providers: { helm: { host: foreign.url, insecure: true } } }),
    ).toHaveLength(1);
    expect([foreign.requests, writes(own)]).toEqual([[], []]);
  });

  test("a host gets the plan's own token", async () => {
    const server = await serveApi();
    const helm = { host: server.url, token: 'in-plan', cluster_ca_certificate: TLS.cert };
    expect(await check([created()], { env: { KUBE_TOKEN: 'local' }, providers: { helm } })).toEqual([]);
    expect(tokens(server)).toEqual(['Bearer in-plan']);
  });

  test('a proxy is not used with a local kubeconfig', async () => {
    const [own, proxy] = await twoServers();
    const env = { KUBE_CONFIG_PATH: fileWith({ own: [own] }) };
    expect(await check([created()], { env, providers: { helm: { proxy_url: proxy.url } } })).toEqual([]);
    expect(chartWrites(own)).toHaveLength(1);
  });

  test('a kubeconfig is used with its own token, but cannot borrow a local user or file', async () => {
    const [own, foreign] = await twoServers();
    const local = fileWith({ own: [own] });
    const tokenFile = join(folderWith({ token: 'local' }), 'token');
    const borrowing = [
      { config_paths: [fileWith({ foreign: [foreign] }), local], config_context_auth_info: 'own' },
      { config_path: fileWith({ foreign: [foreign, { tokenFile }] }) },
    ];
    for (const helm of borrowing) {
      expect(await check([created()], { env: { KUBECONFIG: local }, providers: { helm } })).toHaveLength(1);
    }
    expect(foreign.requests).toEqual([]);
    expect(
      await check([created()], { providers: { helm: { config_path: fileWith({ foreign: [foreign] }) } } }),
    ).toEqual([]);
    expect(tokens(foreign)).toEqual(['Bearer token-of-foreign']);
  });

  test('an exec plugin runs only from a local kubeconfig', async () => {
    const server = await serveApi();
    const { user, hasRun } = execPlugin();
    const config_path = fileWith({ one: [server, user] });
    const HOME = folderWith({ '.kube/cache': '' });
    symlinkSync(config_path, join(HOME, '.kube', 'link'));
    const settings = [
      { config_path },
      { config_path: '~/.kube/link' },
      { config_path: `~/.kube/../../${config_path.split('/').slice(-2).join('/')}` },
      { host: server.url, ...user },
    ];
    for (const helm of settings) {
      expect(await check([created()], { env: { HOME }, providers: { helm } })).toHaveLength(1);
    }
    expect([hasRun(), server.requests]).toEqual([false, []]);

    expect(
      await check([created()], { env: { KUBECONFIG: config_path }, providers: { helm: { config_path } } }),
    ).toEqual([]);
    expect(tokens(server)).toEqual(['Bearer from-plugin']);
  });
});

describe('a cluster that cannot be asked', () => {
  test('is an input error', async () => {
    const server = await serveApi();
    await server.close();
    const path = fileWith({ one: [server] });
    const refusals = [
      [[created()], { env: { KUBE_CONFIG_PATH: path } }, 'it refused the connection'],
      [[upgraded()], { env: { KUBECONFIG: path } }, 'it refused the connection'],
      [[created()], {}, 'no kubeconfig or context was found'],
      [[created()], { env: { KUBE_CONFIG_PATH: path }, kubeContext: 'absent' }, '--kube-context names no context'],
      [
        [created()],
        { env: { KUBE_CONFIG_PATH: join(folderWith({ config: 'a: "canary' }), 'config') } },
        'the kubeconfig is not valid YAML',
      ],
    ];
    for (const [resources, options, cause] of refusals) {
      await expect(check(resources, options)).rejects.toMatchObject({
        name: 'InputError',
        message: expect.stringContaining(cause),
      });
    }
  });

  test('is not checked while its host is unknown', async () => {
    const expressions = { kubernetes: { references: ['aws_eks_cluster.main.endpoint', 'aws_eks_cluster.main'] } };
    expect(await check([created()], { providers: { helm: { expressions } } })).toMatchObject([
      { reason: expect.stringContaining('do not tell which it is') },
    ]);
  });

  test('an account that may not read Secrets still gets its dry runs', async () => {
    const server = await serveApi({ intercept: ({ url }, reply) => url.includes('/secrets') && reply(403, {}) });
    expect(await check([upgraded()], { env: { KUBE_CONFIG_PATH: fileWith({ one: [server] }) } })).toMatchObject([
      { remedy: 'use an account that may read Secrets in its namespace' },
    ]);
    expect(chartWrites(server)).toHaveLength(1);
  });
});
