import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { describeError, errorCode, InputError, systemCause } from '../base/errors';
import type { Limits } from './limits';

const REDIRECT_STATUSES = [301, 302, 303, 307, 308];
const MAX_REDIRECTS = 5;

/** A run's token, the origins to which it may be sent, and the limits on a transfer. */
export interface ApiAccess {
  readonly token: string;
  readonly origins: readonly string[];
  readonly limits: Limits;
}

/** An unexpected HTTP status. Like every error here it names no URL, since a signed URL is a secret. */
export class StatusError extends InputError {
  readonly status: number;
  readonly retryAfterMs: number;

  constructor({ status, headers }: Response) {
    super(status === 204 ? 'it is still not ready (HTTP 204)' : `the server answered HTTP ${status}`);
    this.status = status;
    this.retryAfterMs = Number(headers.get('retry-after')) * 1000 || 0;
  }
}

export function hasAllowedOrigin(url: string, origins: readonly string[]): boolean {
  return URL.canParse(url) && origins.includes(new URL(url).origin);
}

/** Saves a download to a file that only this user can read. */
export async function download(url: string, file: string, maxBytes: number, access: ApiAccess): Promise<void> {
  const { downloadAttempts, downloadMs } = access.limits;
  const deadline = AbortSignal.timeout(downloadMs);
  // The API redirects to a signed URL that expires in a minute, so each attempt starts again from the API's URL.
  await withRetries(downloadAttempts, access.limits, deadline, async (signal, onProgress) => {
    const response = await send(url, { method: 'GET', signal }, access);
    if (response.status !== 200 || !response.body) throw new StatusError(response);
    const refuseAbove = (size: number): void => {
      if (size > maxBytes) throw new InputError(`it is larger than ${maxBytes / 1e6} MB`);
    };
    refuseAbove(Number(response.headers.get('content-length')));
    await pipeline(
      response.body,
      async function* (chunks: AsyncIterable<Uint8Array>) {
        let size = 0;
        for await (const chunk of chunks) {
          onProgress();
          refuseAbove((size += chunk.byteLength));
          yield chunk;
        }
      },
      createWriteStream(file, { mode: 0o600 }),
    );
  });
}

export async function patch(url: string, document: object, maxAttempts: number, access: ApiAccess): Promise<void> {
  await withRetries(maxAttempts, access.limits, undefined, async signal => {
    const response = await send(url, { method: 'PATCH', body: JSON.stringify(document), signal }, access);
    if (!response.ok) throw new StatusError(response);
  });
}

/** Why a transfer failed, or `undefined` if it did not. */
export function faultOf(transfer: Promise<void>): Promise<string | undefined> {
  return transfer.then(() => undefined, describeError);
}

/** Follows redirects by hand. On a redirect to another origin, a GET drops the token, and a PATCH fails. */
async function send(url: string, init: RequestInit, { token, origins }: ApiAccess): Promise<Response> {
  if (!hasAllowedOrigin(url, origins)) {
    throw new InputError('its URL is not on an origin that tfhelm serve allows (see --origin)');
  }
  const headers = new Headers({ authorization: `Bearer ${token}`, 'content-type': 'application/vnd.api+json' });
  let target = new URL(url);
  for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
    // `keepalive` is off because Bun, which runs the binary, resends a request when a reused connection drops.
    const response = await fetch(target, { ...init, headers, redirect: 'manual', keepalive: false });
    const location = response.headers.get('location');
    if (!REDIRECT_STATUSES.includes(response.status) || location === null) return response;
    await response.body?.cancel();
    const next = URL.parse(location, target.href);
    if (!next || ![target.protocol, 'https:'].includes(next.protocol)) {
      throw new InputError('the server redirected to a URL that is not HTTPS');
    }
    if (next.origin !== target.origin) {
      if (init.method !== 'GET') throw new InputError('the server redirected to another origin');
      headers.delete('authorization');
    }
    target = next;
  }
  throw new InputError(`the server redirected more than ${MAX_REDIRECTS} times`);
}

type Transfer = (signal: AbortSignal, onProgress: () => void) => Promise<void>;

async function withRetries(
  maxAttempts: number,
  limits: Limits,
  deadline: AbortSignal | undefined,
  transfer: Transfer,
): Promise<void> {
  for (let attemptNumber = 1; ; attemptNumber++) {
    try {
      await withSilenceTimeout(limits.silenceMs, deadline, transfer);
      return;
    } catch (error) {
      if (deadline?.aborted) throw new InputError(`it took longer than ${limits.downloadMs / 1000} s`);
      if (attemptNumber >= maxAttempts || !isWorthRetrying(error)) {
        throw error instanceof InputError ? error : new InputError(transferCause(error));
      }
      // The jitter keeps runs that failed together from coming back together.
      const backOff = (limits.firstRetryMs * 2 ** (attemptNumber - 1) * (1 + Math.random())) / 2;
      await sleep(
        Math.min(Math.max(backOff, error instanceof StatusError ? error.retryAfterMs : 0), limits.longestRetryMs),
      );
    }
  }
}

async function withSilenceTimeout(
  silenceMs: number,
  deadline: AbortSignal | undefined,
  transfer: Transfer,
): Promise<void> {
  const controller = new AbortController();
  const timer = setTimeout(() => controller.abort(), silenceMs);
  try {
    await transfer(deadline ? AbortSignal.any([controller.signal, deadline]) : controller.signal, () =>
      timer.refresh(),
    );
  } finally {
    clearTimeout(timer);
    // Frees the connection of a reply whose body was not read.
    controller.abort();
  }
}

function isWorthRetrying(error: unknown): boolean {
  if (error instanceof StatusError) return [204, 408, 429].includes(error.status) || error.status >= 500;
  return !(error instanceof InputError);
}

function transferCause(error: unknown): string {
  const { name, cause } = error as Error;
  if (name === 'AbortError') return 'the server stopped answering';
  return `the transfer failed: ${systemCause(errorCode(cause) ? cause : error)}`;
}
