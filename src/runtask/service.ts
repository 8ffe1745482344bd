import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { describeError, InputError, systemCause } from '../base/errors';
import { hasAllowedOrigin } from './api';
import { createQueue, type Queue, type QueueOptions } from './queue';
import { isSigned, parseRequest } from './request';

/**
 * Longer than the idle timeout of common load balancers, which answer 502 if the server closes the connection first.
 */
const KEEP_ALIVE_MS = 75_000;

export interface ServiceOptions extends QueueOptions {
  readonly key: string;
  readonly host: string;
  readonly port: number;
}

export interface Service {
  readonly url: string;
  /** Stops listening at once, and resolves when every accepted run has its verdict. */
  close(): Promise<void>;
}

interface Reply {
  readonly status: number;
  readonly text: string;
  readonly headers?: Readonly<Record<string, string>>;
}

export async function startService(options: ServiceOptions): Promise<Service> {
  const { host, port, limits } = options;
  const queue = createQueue(options);
  const server = createServer({
    requestTimeout: limits.requestMs,
    connectionsCheckingInterval: limits.requestMs / 2,
    keepAliveTimeout: KEEP_ALIVE_MS,
  });
  server.maxConnections = limits.connections;
  server.on('request', (request, response) => {
    replyTo(request, queue, options).then(
      ({ status, text, headers }) => {
        if (!server.listening) response.setHeader('connection', 'close');
        response.writeHead(status, { 'content-type': 'text/plain; charset=utf-8', ...headers }).end(`${text}\n`);
      },
      () => response.destroy(),
    );
  });
  await once(server.listen({ host, port, backlog: limits.connections }), 'listening').catch((error: unknown) => {
    throw new InputError(
      `cannot listen on ${host}, port ${port}: ${systemCause(error).replace('EADDRINUSE', 'the port is in use')}`,
    );
  });
  server.on('error', error => options.log(`a connection could not be accepted: ${systemCause(error)}`));
  return {
    url: `http://${host.includes(':') ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    async close() {
      server.close();
      await queue.drain();
      server.closeAllConnections();
    },
  };
}

/** Runs are taken at any path, so that a proxy in front may add or keep a prefix. */
async function replyTo(request: IncomingMessage, queue: Queue, options: ServiceOptions): Promise<Reply> {
  if (request.method !== 'POST') {
    const isProbe = request.url?.split('?')[0] === '/healthz' && ['GET', 'HEAD'].includes(request.method ?? '');
    return isProbe
      ? { status: 200, text: 'ok' }
      : { status: 405, text: 'POST a run task request, or GET /healthz', headers: { allow: 'POST' } };
  }
  const body = await bodyOf(request, options.limits.requestBytes);
  if (!body) return { status: 413, text: `the body is larger than ${options.limits.requestBytes} bytes` };
  const reply = replyToTask(body, String(request.headers['x-tfc-task-signature']), queue, options);
  if (reply.status !== 200) options.log(`refused a request with ${reply.status}: ${reply.text}`);
  return reply;
}

function replyToTask(body: Buffer, signature: string, queue: Queue, { key, origins, log }: ServiceOptions): Reply {
  if (!isSigned(body, signature, key)) {
    return {
      status: 401,
      text: "the signature is missing or wrong; the run task's HMAC key must equal TFHELM_HMAC_KEY",
    };
  }
  try {
    const task = parseRequest(body);
    if (task === 'verification') {
      log('answered the verification request');
      return { status: 200, text: 'verified' };
    }
    if (!hasAllowedOrigin(task.callbackUrl, origins)) {
      return { status: 400, text: 'the callback URL is not on an allowed origin; add it with --origin' };
    }
    const admission = queue.add(task);
    return admission === 'full'
      ? { status: 503, text: 'no more runs can be taken now', headers: { 'retry-after': '5' } }
      : { status: 200, text: admission };
  } catch (error) {
    return { status: 400, text: describeError(error) };
  }
}

/**
 * The request's body, or `undefined` as soon as it is too large. The rest is still read, or the sender would never see
 * the reply.
 */
function bodyOf(request: IncomingMessage, maxBytes: number): Promise<Buffer | undefined> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    request.on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (size > maxBytes) resolve(undefined);
      else chunks.push(chunk);
    });
    request.on('end', () => resolve(Buffer.concat(chunks))).on('error', reject);
  });
}
