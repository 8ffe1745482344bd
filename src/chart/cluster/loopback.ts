import { randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { ApiResponse } from '../../kube/client/api';

export interface LoopbackApi {
  /** The URL ends in a random token, since the answers hold secrets and helm sends no bearer token without TLS. */
  readonly url: string;
  close(): void;
}

/** Serves a read-only Kubernetes API to helm. `answer` gets the path with its query. */
export async function serveOnLoopback(
  answer: (path: string) => ApiResponse | Promise<ApiResponse>,
): Promise<LoopbackApi> {
  const prefix = Buffer.from(`/${randomBytes(24).toString('hex')}`);
  const respond = async ({ method, url = '' }: IncomingMessage): Promise<ApiResponse> => {
    const requestPrefix = Buffer.from(url).subarray(0, prefix.length);
    if (requestPrefix.length !== prefix.length || !timingSafeEqual(requestPrefix, prefix)) {
      return failure(401, 'Unauthorized');
    }
    const path = url.slice(prefix.length);
    if (method !== 'GET' || !path.startsWith('/')) return failure(405, 'MethodNotAllowed');
    return answer(path);
  };
  const server = createServer((request, response) => {
    void respond(request)
      .catch(() => failure(502, 'BadGateway'))
      .then(({ status, body }) => {
        response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
      });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}${prefix.toString()}`,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

export function failure(code: number, reason: string): ApiResponse {
  return { status: code, body: { kind: 'Status', apiVersion: 'v1', status: 'Failure', reason, code } };
}
