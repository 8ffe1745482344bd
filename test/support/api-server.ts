// A stand-in for a Kubernetes API server on loopback, which records what it is asked.
import { once } from 'node:events';
import { createServer } from 'node:https';
import { text } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { generate } from 'selfsigned';

const KINDS = { Secret: true, ConfigMap: true, ServiceAccount: true, PersistentVolumeClaim: true, Namespace: false };
export const FIRST_DEPLOYED = 1_700_000_000;

export const certificate = () =>
  generate([{ name: 'commonName', value: 'api' }], {
    keySize: 2048,
    algorithm: 'sha256',
    extensions: [
      { name: 'basicConstraints', cA: true },
      { name: 'subjectAltName', altNames: [{ type: 7, ip: '127.0.0.1' }] },
    ],
  });
export const TLS = certificate();

const servers = [];
afterEach(() => servers.splice(0).forEach(server => server.close().closeAllConnections()));

/** Helm's record of a revision, as an entry of `objects`. */
export function record({
  name = 'app',
  revision = 1,
  status = 'deployed',
  installed = FIRST_DEPLOYED,
  objects = [],
  driver = 'secrets',
} = {}) {
  const manifest = objects.map(one => `---\n# Source: app/templates/all.yaml\n${JSON.stringify(one)}\n`).join('');
  const info = { status, first_deployed: new Date(installed * 1000).toISOString() };
  const chart = { metadata: { name: 'app', version: '1.0.0' } };
  const encoded = gzipSync(JSON.stringify({ version: revision, info, manifest, chart, config: { objects } })).toString(
    'base64',
  );
  const metadata = {
    name: `sh.helm.release.v1.${name}.v${revision}`,
    labels: { name, status, version: String(revision) },
  };
  const data = { release: driver === 'secrets' ? Buffer.from(encoded).toString('base64') : encoded };
  return { [`/api/v1/namespaces/platform/${driver}/${metadata.name}`]: { metadata, data } };
}

/** `objects` are bodies by their paths. `intercept` gets each request first, and returns true if it has dealt with it. */
export async function serveApi({ objects = {}, intercept = () => false, tls = TLS } = {}) {
  const requests = [];
  const read = ({ pathname, searchParams }) => {
    if (pathname === '/version') return { gitVersion: 'v1.34.3' };
    if (pathname === '/apis') return { groups: [] };
    if (pathname === '/api/v1') {
      const resources = Object.entries(KINDS).map(([kind, namespaced]) => ({
        kind,
        namespaced,
        name: `${kind.toLowerCase()}s`,
        verbs: ['list', 'delete'],
      }));
      return { resources };
    }
    if (searchParams.size === 0) return { '/api/v1/namespaces/platform': {}, ...objects }[pathname];
    const name = /name=(.*)/.exec(searchParams.get('labelSelector') ?? '')?.[1];
    const items = Object.entries(objects).filter(
      ([path, body]) => path.startsWith(`${pathname}/`) && body.metadata?.labels?.name === name,
    );
    return { items: items.map(([, body]) => body) };
  };
  const server = createServer({ key: tls.private, cert: tls.cert }, async (incoming, response) => {
    const { method, url, headers } = incoming;
    const request = { method, url, authorization: headers.authorization, body: await text(incoming) };
    requests.push(request);
    const reply = (status, body, more) => Boolean(response.writeHead(status, more).end(JSON.stringify(body)));
    if (await intercept(request, reply, incoming.socket)) return;
    const body = method === 'GET' ? read(new URL(url, 'https://api')) : {};
    reply(body ? 200 : 404, body ?? { kind: 'Status', reason: 'NotFound' });
  });
  servers.push(server);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const close = () => new Promise(done => server.close(done).closeAllConnections());
  return { url: `https://127.0.0.1:${server.address().port}`, requests, close };
}

/** A kubeconfig with a context for each `{ name: [server, user] }`. The first is the current one. */
export function kubeconfig(contexts) {
  const entries = Object.entries(contexts);
  const authority = { 'certificate-authority-data': Buffer.from(TLS.cert).toString('base64') };
  return JSON.stringify({
    'current-context': entries[0][0],
    contexts: entries.map(([name]) => ({ name, context: { cluster: name, user: name } })),
    clusters: entries.map(([name, [{ url }]]) => ({ name, cluster: { server: url, ...authority } })),
    users: entries.map(([name, [, user = { token: `token-of-${name}` }]]) => ({ name, user })),
  });
}
