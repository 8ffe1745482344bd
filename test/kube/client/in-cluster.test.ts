// Logging in with the service account of the pod that tfhelm runs in.
import { generate } from 'selfsigned';
import { analyze } from '../../../src/commands/analyze';
import { record, serveApi, TLS } from '../../support/api-server';
import { account, planWith, releaseWith, renderingObjects } from '../../support/apply';
import { folderWith } from '../../support/cli';

const fs = jest.requireActual('node:fs');
const MOUNT = '/var/run/secrets/kubernetes.io/serviceaccount';
const FILES = { token: 'token-of-the-pod\n', 'ca.crt': TLS.cert };

afterEach(() => jest.restoreAllMocks());

/** Checks an install in a pod that has these files mounted. The real mount, if there is one, is never read. */
function checkInPod(server, files, kubernetes) {
  const folder = folderWith(files);
  for (const name of ['statSync', 'readFileSync']) {
    const real = fs[name];
    jest
      .spyOn(fs, name)
      .mockImplementation((path, ...rest) =>
        real(typeof path === 'string' ? path.replace(MOUNT, folder) : path, ...rest),
      );
  }
  const release = releaseWith('app', undefined, [account()]);
  const plan = planWith(release);
  if (kubernetes) {
    release.block.provider_config_key = 'helm';
    plan.configuration.provider_config = {
      helm: { name: 'helm', expressions: { kubernetes: { constant_value: kubernetes } } },
    };
  }
  const { hostname, port } = new URL(server.url);
  const env = { HOME: folder, KUBERNETES_SERVICE_HOST: hostname, KUBERNETES_SERVICE_PORT: port };
  return analyze(JSON.stringify(plan), renderingObjects({ cluster: true, env }));
}

test("a provider without settings uses the pod's token, for reads and dry runs", async () => {
  const server = await serveApi({ objects: record() });
  const { findings } = await checkInPod(server, FILES);
  expect(findings).toContainEqual(expect.objectContaining({ rule: 'name-in-use', severity: 'error' }));
  expect(new Set(server.requests.map(({ method, authorization }) => `${method} ${authorization}`))).toEqual(
    new Set(['GET Bearer token-of-the-pod', 'POST Bearer token-of-the-pod']),
  );
});

test("a server that the pod's certificate authority did not sign gets no token, whatever the plan says", async () => {
  const server = await serveApi();
  const files = { ...FILES, 'ca.crt': generate([{ name: 'commonName', value: 'other' }], { keySize: 2048 }).cert };
  await expect(checkInPod(server, files, { insecure: true })).rejects.toThrow('its certificate');
  expect(server.requests).toEqual([]);
});

test('a host that the plan names gets no token', async () => {
  const [own, named] = [await serveApi(), await serveApi()];
  const { notChecked } = await checkInPod(own, FILES, { host: named.url, insecure: true });
  expect([own.requests, named.requests]).toEqual([[], []]);
  expect(notChecked).toContainEqual(expect.objectContaining({ reason: expect.stringContaining('was not asked') }));
});

test.each([
  ['no token', { 'ca.crt': TLS.cert }, 'no kubeconfig or context was found'],
  ['no certificate authority', { token: FILES.token }, 'cannot read a certificate, key or token file of the cluster'],
  ['an expired token', { ...FILES, token: 'expired' }, 'the cluster refused the credentials'],
])('a pod with %s gets an error that says so', async (_, files, message) => {
  const server = await serveApi({
    intercept: ({ authorization }, reply) => authorization === 'Bearer expired' && reply(401, {}),
  });
  await expect(checkInPod(server, files)).rejects.toThrow(message);
});
