import { request as httpRequest, type IncomingMessage } from 'node:http';
import { request as httpsRequest, type RequestOptions } from 'node:https';
import { setTimeout } from 'node:timers/promises';
import pLimit from 'p-limit';
import { once } from '../../base/collections';
import { errorCode, InputError } from '../../base/errors';
import { parseJson, type Json } from '../../base/json';
import type { ApiResource } from '../kinds';
import { agentFor } from './agent';
import { credentialsOf, type ClientOptions } from './credentials';
import { type Connection } from './kubeconfig';
import { serverUrl } from './server-url';

/** The body can quote secrets, even in an error, so it must never be printed. */
export interface ApiResponse {
  readonly status: number;
  readonly body: Json | undefined;
}

export interface WriteRequest {
  readonly method: 'POST' | 'PUT' | 'PATCH';
  readonly path: string;
  readonly body: Json;
  readonly contentType?: string;
}

/** The Accept header that asks for only the metadata of a list's items, if the server supports that. */
export const METADATA_ONLY = 'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json';

const JSON_HEADERS = { Accept: 'application/json', 'Content-Type': 'application/json' };
const PARALLEL_REQUESTS = 8;
const MAX_ATTEMPTS = 6;
const BACKOFF_BASE_SECONDS = 0.05;
const MAX_WAIT_SECONDS = 10;
const MAX_RESPONSE_MB = 100;
/** The error codes of a connection that the server dropped. */
const DROPPED_CONNECTION_CODES = new Set<unknown>(['ECONNRESET', 'EPIPE']);

const CONNECTION_FAILURES: readonly (readonly [code: RegExp, cause: string])[] = [
  [/^ECONNREFUSED$|^ConnectionRefused$/, 'it refused the connection'],
  [/^(?:ENOTFOUND|EAI_AGAIN)$/, 'its name does not resolve'],
  [/^(?:EHOSTUNREACH|ENETUNREACH|ETIMEDOUT)$/, 'there is no route to it'],
  [/^(?:ECONNRESET|EPIPE)$/, 'it keeps dropping the connection'],
  [/^CERT_HAS_EXPIRED$/, 'its certificate has expired'],
  [/^CERT_NOT_YET_VALID$/, "its certificate is not valid yet, by this machine's clock"],
  [/^ERR_TLS_CERT_ALTNAME_INVALID$/, 'its certificate is for another host name'],
  [/CERT|SIGNATURE|ISSUER/, 'its certificate does not match the certificate authority given for it'],
  [/SSL|TLS|^EPROTO$/, 'the TLS handshake failed'],
];

/**
 * A client that can only read and make dry runs, so nothing is ever stored. It throws an InputError if the API server
 * cannot be reached or refuses the credentials.
 */
export class KubeApi {
  readonly #limit = pLimit(PARALLEL_REQUESTS);
  /** The first failure that retries did not cure. Queued requests then fail at once. */
  #failure: InputError | undefined;

  constructor(
    private readonly connection: Connection,
    private readonly options: ClientOptions,
  ) {}

  get(path: string, accept = 'application/json'): Promise<ApiResponse> {
    return this.#request('GET', path, { Accept: accept });
  }

  /** Unknown fields are dropped without a warning, as they are for Helm. */
  dryRun({ method, path, body, contentType = 'application/json' }: WriteRequest): Promise<ApiResponse> {
    const headers = { ...JSON_HEADERS, 'Content-Type': contentType };
    return this.#request(method, `${path}?dryRun=All&fieldValidation=Ignore`, headers, JSON.stringify(body));
  }

  /** The server ignores the query of a DELETE that has a body, and a proxy may drop the body, so both say `dryRun`. */
  dryRunDeletion(path: string): Promise<ApiResponse> {
    const body = JSON.stringify({ dryRun: ['All'], propagationPolicy: 'Background' });
    // Node sends the body of a DELETE only with its length.
    const headers = { ...JSON_HEADERS, 'Content-Length': String(body.length) };
    return this.#request('DELETE', `${path}?dryRun=All`, headers, body);
  }

  readonly #transport = once(async (): Promise<RequestOptions & { server: string }> => {
    const { cluster } = this.connection;
    const server = serverUrl(cluster.server);
    if (server === undefined) throw new InputError("the cluster's server is not an http or https address");
    const url = new URL(server);
    const isSecure = url.protocol === 'https:';
    // As in client-go, credentials are sent over TLS only.
    const { headers, ...tls } = isSecure ? await credentialsOf(this.connection, this.options) : { headers: {} };
    const agent = await agentFor(url, cluster.proxyUrl, tls, this.options.env);
    this.options.signal.addEventListener('abort', () => agent.destroy());
    return { ...tls, headers, agent, server };
  });

  #request(method: string, path: string, headers: Record<string, string>, body?: string): Promise<ApiResponse> {
    return this.#limit(async () => {
      if (this.#failure) throw this.#failure;
      try {
        return await this.#withRetries(() => this.#send(method, path, headers, body));
      } catch (error) {
        // The server drops the connection when one object makes it panic, which says nothing about the others.
        if (method !== 'GET' && DROPPED_CONNECTION_CODES.has(errorCode(error))) return { status: 502, body: undefined };
        throw (this.#failure ??= this.#unreachable(error));
      }
    });
  }

  async #withRetries(send: () => Promise<[IncomingMessage, string]>): Promise<ApiResponse> {
    for (let attempt = 1; ; attempt++) {
      let seconds = BACKOFF_BASE_SECONDS * 2 ** attempt;
      try {
        const [{ statusCode: status = 0, headers }, text] = await send();
        const retryAfter = Number.parseInt(headers['retry-after'] ?? '');
        if (status === 401) throw new InputError('the cluster refused the credentials. They may have expired');
        if (status !== 429 && !(status >= 500 && retryAfter >= 0)) return { status, body: parseJson(text) };
        if (attempt === MAX_ATTEMPTS) throw new InputError(`the cluster is too busy: it keeps answering ${status}`);
        if (retryAfter >= 0) seconds = Math.min(retryAfter, MAX_WAIT_SECONDS);
      } catch (error) {
        if (!DROPPED_CONNECTION_CODES.has(errorCode(error)) || attempt === MAX_ATTEMPTS) throw error;
      }
      await setTimeout(seconds * 1000, undefined, { signal: this.options.signal });
    }
  }

  async #send(
    method: string,
    path: string,
    headers: Record<string, string>,
    body: string | undefined,
  ): Promise<[IncomingMessage, string]> {
    const { server, ...transport } = await this.#transport();
    const { timeoutSeconds } = this.options;
    const timeout = AbortSignal.timeout(timeoutSeconds * 1000);
    const options = {
      ...transport,
      method,
      headers: { ...(transport.headers as object), ...headers, 'User-Agent': 'tfhelm' },
      signal: AbortSignal.any([this.options.signal, timeout]),
    };
    try {
      const response = await new Promise<IncomingMessage>((resolve, reject) => {
        const request = server.startsWith('https:') ? httpsRequest : httpRequest;
        request(`${server}${path}`, options, resolve).on('error', reject).end(body);
      });
      return [response, await textOf(response)];
    } catch (error) {
      if (!timeout.aborted) throw error;
      throw new InputError(`the cluster cannot be reached: it did not answer within ${timeoutSeconds} s`);
    }
  }

  #unreachable(error: unknown): InputError {
    if (this.options.signal.aborted) return new InputError('the cluster analysis was interrupted');
    if (error instanceof InputError) return error;
    const code = errorCode(error) ?? '';
    const cause = CONNECTION_FAILURES.find(([pattern]) => pattern.test(code))?.[1] ?? 'the connection failed';
    return new InputError(`the cluster cannot be reached: ${cause}`);
  }
}

async function textOf(response: IncomingMessage): Promise<string> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of response as AsyncIterable<Buffer>) {
    bytes += chunk.length;
    if (bytes > MAX_RESPONSE_MB * 1e6) throw new InputError(`the cluster's answer is over ${MAX_RESPONSE_MB} MB`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}

/** `/api/v1` or `/apis/apps/v1`. */
export function apiVersionPath(apiVersion: string): string {
  return `/${apiVersion.includes('/') ? 'apis' : 'api'}/${apiVersion.split('/').map(encodeURIComponent).join('/')}`;
}

/** The path of a collection, or of one object in it. Without a namespace, the collection spans them all. */
export function resourcePath(resource: ApiResource, namespace?: string, name?: string): string {
  const scope = resource.namespaced && namespace !== undefined ? ['namespaces', namespace] : [];
  const segments = [...scope, resource.resource, ...(name === undefined ? [] : [name])];
  return `${apiVersionPath(resource.apiVersion)}/${segments.map(encodeURIComponent).join('/')}`;
}

/** Whether a name is safe in a URL's path. No object has a name such as `..`, which would lead to another path. */
export function isPathSegment(name: string): boolean {
  return !/^\.{0,2}$|[/%]|\p{Surrogate}/u.test(name);
}
