import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect, createServer as createTcpServer } from 'node:net';
import { setTimeout } from 'node:timers/promises';
import { proxyFromEnvironment } from '../../../src/kube/client/agent';
import { KubeApi } from '../../../src/kube/client/api';
import { discover } from '../../../src/kube/client/discovery';
import { certificate, serveApi, TLS } from '../../support/api-server';

let closing;
beforeEach(() => (closing = new AbortController()));
afterEach(() => closing.abort());

const clientFor = ({ url }, { user = { token: 'token' }, cluster = {}, timeoutSeconds = 30, env = {} } = {}) =>
  new KubeApi(
    {
      cluster: { server: url, caData: Buffer.from(TLS.cert).toString('base64'), ...cluster },
      user: { name: 'me', ...user },
    },
    { env, timeoutSeconds, signal: closing.signal },
  );
const plugin = script => ({
  exec: { command: process.execPath, args: ['-e', script], env: [{ name: 'OWN', value: 'own' }] },
});

test('a write is always a dry run', async () => {
  const server = await serveApi();
  await clientFor(server).dryRun({ method: 'POST', path: '/api/v1/namespaces', body: { a: 1 } });
  expect(server.requests).toEqual([
    {
      method: 'POST',
      url: '/api/v1/namespaces?dryRun=All&fieldValidation=Ignore',
      authorization: 'Bearer token',
      body: '{"a":1}',
    },
  ]);
});

test('a deletion is a dry run both in its query and in its body', async () => {
  const server = await serveApi();
  await clientFor(server).dryRunDeletion('/api/v1/namespaces/a');
  expect(server.requests).toMatchObject([{ method: 'DELETE', url: '/api/v1/namespaces/a?dryRun=All' }]);
  expect(JSON.parse(server.requests[0].body).dryRun).toEqual(['All']);
});

test('a slow server gets at most eight requests at once', async () => {
  let [open, most] = [0, 0];
  const server = await serveApi({
    async intercept() {
      most = Math.max(most, ++open);
      await setTimeout(50);
      open--;
    },
  });
  const client = clientFor(server);
  await Promise.all(Array.from({ length: 40 }, () => client.get('/version')));
  expect(most).toBeGreaterThan(1);
  expect(most).toBeLessThanOrEqual(8);
});

test.each([
  ['a 429', reply => reply(429, {}, { 'Retry-After': '0' })],
  ['a 429 without Retry-After', reply => reply(429, {})],
  ['a dropped connection', (_, socket) => socket.destroy()],
])('%s is tried again', async (_, fail) => {
  const server = await serveApi({ intercept: (_, reply, socket) => server.requests.length < 3 && fail(reply, socket) });
  expect(await clientFor(server).get('/version')).toEqual({ status: 200, body: { gitVersion: 'v1.34.3' } });
  expect(server.requests).toHaveLength(3);
});

test.each([
  ['stays busy', (_, reply) => reply(429, {}, { 'Retry-After': '0' }), {}, 'it keeps answering 429'],
  ['keeps dropping connections', (_, __, socket) => socket.destroy(), {}, 'it keeps dropping the connection'],
  ['never answers', () => true, { timeoutSeconds: 0.2 }, 'it did not answer within 0.2 s'],
  ['refuses the token', (_, reply) => reply(401, { message: 'canary' }), {}, 'refused the credentials'],
  ['is no API server', (_, reply) => reply(200, 'canary'), {}, 'does not answer as Kubernetes does'],
  ['has another certificate', () => false, { cluster: { caData: undefined } }, 'its certificate does not match'],
  ['has another name', () => false, { cluster: { tlsServerName: 'other.test' } }, 'is for another host name'],
])('a server that %s is an input error', async (_, intercept, options, cause) => {
  const error = await discover(clientFor(await serveApi({ intercept }), options)).catch(thrown => thrown);
  expect(error).toMatchObject({ name: 'InputError', message: expect.stringContaining(cause) });
  expect(error.message).not.toContain('canary');
});

test('an expired certificate is named as the cause', async () => {
  jest.useFakeTimers({ now: new Date('2020-01-01') });
  const tls = certificate();
  jest.useRealTimers();
  const client = clientFor(await serveApi({ tls }), { cluster: { caData: Buffer.from(tls.cert).toString('base64') } });
  await expect(client.get('/version')).rejects.toThrow('its certificate has expired');
});

test('a closed port is an input error', async () => {
  const server = await serveApi();
  await server.close();
  await expect(clientFor(server).get('/version')).rejects.toThrow(
    'the cluster cannot be reached: it refused the connection',
  );
});

test('after one request has failed for good, those that wait are not sent', async () => {
  const server = await serveApi({ intercept: (_, reply) => reply(401, {}) });
  const client = clientFor(server);
  await Promise.allSettled(Array.from({ length: 40 }, () => client.get('/version')));
  expect(server.requests.length).toBeLessThanOrEqual(8);
});

test('a dry run that makes the server drop the connection has no verdict, and the client goes on', async () => {
  const client = clientFor(
    await serveApi({ intercept: ({ method }, _, socket) => method === 'POST' && socket.destroy() }),
  );
  expect(await client.dryRun({ method: 'POST', path: '/api/v1/namespaces', body: {} })).toMatchObject({ status: 502 });
  expect(await client.get('/version')).toMatchObject({ status: 200 });
});

test('an exec plugin runs once, in the given environment', async () => {
  const server = await serveApi();
  const user = plugin(`const { OWN, GIVEN, KUBERNETES_EXEC_INFO: info } = process.env;
    console.log(JSON.stringify({ status: { token: [OWN, GIVEN, JSON.parse(info).kind, process.pid].join('-') } }))`);
  await discover(clientFor(server, { user, env: { GIVEN: 'given' } }));
  expect([...new Set(server.requests.map(({ authorization }) => authorization))]).toEqual([
    expect.stringMatching(/^Bearer own-given-ExecCredential-\d+$/),
  ]);
});

test.each([
  [plugin('console.error("canary"); process.exit(1)'), 30, 'failed'],
  [plugin('console.log("canary")'), 30, 'failed'],
  [plugin('setInterval(() => {}, 1000)'), 0.3, 'did not finish within 0.3 s'],
  [{ exec: { command: 'no-such-plugin' } }, 30, 'is not on PATH'],
])('a failing exec plugin is an input error that quotes nothing (%#)', async (user, timeoutSeconds, cause) => {
  await expect(clientFor(await serveApi(), { user, timeoutSeconds }).get('/version')).rejects.toThrow(
    new Error(`the kubeconfig's exec plugin ${cause}. Try it with: kubectl version`),
  );
});

test("requests go through the kubeconfig's proxy", async () => {
  const server = await serveApi();
  const tunnels = [];
  const proxy = createServer().on('connect', ({ url }, socket) => {
    tunnels.push(url);
    const upstream = connect(Number(new URL(server.url).port), '127.0.0.1').on('error', () => {});
    socket.on('error', () => {}).write('HTTP/1.1 200 OK\r\n\r\n');
    socket.pipe(upstream).pipe(socket);
  });
  await once(proxy.listen(0, '127.0.0.1').unref(), 'listening');
  const client = clientFor(server, { cluster: { proxyUrl: `http://127.0.0.1:${proxy.address().port}` } });
  expect(await client.get('/version')).toMatchObject({ status: 200 });
  expect(tunnels).toEqual([new URL(server.url).host]);
  proxy.close();
});

test('or through a SOCKS proxy', async () => {
  const server = await serveApi();
  const ports = [];
  const proxy = createTcpServer(async socket => {
    await once(socket, 'data');
    socket.write(Buffer.from([5, 0]));
    const [request] = await once(socket, 'data');
    ports.push(request.readUInt16BE(request.length - 2));
    socket.on('error', () => {}).write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
    socket.pipe(connect(ports[0], '127.0.0.1').on('error', () => {})).pipe(socket);
  });
  await once(proxy.listen(0, '127.0.0.1').unref(), 'listening');
  const client = clientFor(server, { cluster: { proxyUrl: `socks5://127.0.0.1:${proxy.address().port}` } });
  expect(await client.get('/version')).toMatchObject({ status: 200 });
  expect(ports).toEqual([Number(new URL(server.url).port)]);
  proxy.close();
});

test.each([
  ['https://api.example.test', '', true],
  ['https://api.example.test', 'other.test, example.test', false],
  ['https://api.example.test', '.example.test', false],
  ['https://api.example.test', 'ample.test', true],
  ['https://api.example.test:6443', 'api.example.test:443', true],
  ['https://192.0.2.7', '192.0.2.0/24', false],
  ['https://192.0.2.7', '192.0.2.0/30,a/99', true],
  ['https://api.example.test', '*', false],
  ['https://127.0.0.1:6443', '', false],
])('%s with NO_PROXY=%j uses the proxy: %s', (server, NO_PROXY, isProxied) => {
  expect(proxyFromEnvironment(new URL(server), { https_proxy: 'proxy.test:3128', NO_PROXY })).toBe(
    isProxied ? 'http://proxy.test:3128' : undefined,
  );
});
