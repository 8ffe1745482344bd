// `helm pull` goes wherever an index or a redirect sends it, so a restricted run downloads charts itself.
import { createHash } from 'node:crypto';
import { childOf, listOf, parseJson, stringOf, valueAt, type Json } from '../../base/json';
import { decodeText } from '../../base/text';
import { say } from '../../disclosure/shown';
import { readYaml } from '../../helm/yaml/read';
import type { ChartOptions } from '../options';
import { NotCheckedError } from '../not-checked';
import { DEFAULT_TIMEOUT_SECONDS } from '../render/helm';
import { sameVersion, type RemoteChart } from '../load/identity';

const MAX_REDIRECTS = 5;
const MAX_DOWNLOAD_MB = 100;
const CHART_LAYER = 'application/vnd.cncf.helm.chart.content.v1.tar+gzip';

/** The URL that a chart's download starts at. */
export function startUrl({ repository, chart }: RemoteChart, options: ChartOptions): URL {
  const [base, name] = chart.includes('://') ? [chart, ''] : [repository?.replace(/\/?(\?|$)/, '/$1') ?? '', chart];
  if (!base.startsWith('oci://')) return allowedUrl(base, options);
  return allowedUrl(`${options.plainHttp ? 'http' : 'https'}${base.slice('oci'.length)}${name}`, options);
}

/** Gives a chart's archive. It sends no credentials, and every request goes to an allowed origin. */
export async function downloadChart(remote: RemoteChart, options: ChartOptions): Promise<Buffer> {
  const timeout = AbortSignal.timeout((options.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS) * 1000);
  const client = new ChartClient(options, options.signal ? AbortSignal.any([timeout, options.signal]) : timeout);
  const url = startUrl(remote, options);
  try {
    if ((remote.chart.includes('://') ? remote.chart : remote.repository)?.startsWith('oci://')) {
      return await fromRegistry(client, url, remote.version);
    }
    return await (remote.chart.includes('://') ? client.read(url) : fromRepository(client, url, remote));
  } catch (error) {
    if (error instanceof NotCheckedError) throw error;
    throw new NotCheckedError(
      timeout.aborted ? say`the repository did not answer in time` : say`the repository could not be read`,
      say`check again, or keep a copy of the chart in the configuration`,
    );
  }
}

async function fromRepository(client: ChartClient, repository: URL, { chart, version }: RemoteChart): Promise<Buffer> {
  const index = decodeText(await client.read(new URL(`index.yaml${repository.search}`, repository)));
  const entry = listOf(indexEntries(index, chart)).find(one => {
    const listedVersion = childOf(one, 'version');
    return typeof listedVersion === 'string' && sameVersion(listedVersion, version);
  });
  const location = stringOf(valueAt(entry, ['urls', 0]));
  if (location === undefined) throw notInRepositoryError();
  return location.startsWith('oci://')
    ? fromRegistry(client, startUrl({ repository: undefined, chart: location, version }, client.options), version)
    : client.read(new URL(location, repository));
}

/** An index can hold tens of megabytes, so only the chart's own section is parsed if that can be found. */
function indexEntries(index: string, chart: string): Json | undefined {
  const start = index.indexOf(`\n  ${chart}:\n`);
  const length = start < 0 ? -1 : index.slice(start + 1).search(/\n(?: {2})?[^\s#-]/);
  const section = length < 0 ? undefined : childOf(readYaml(index.slice(start, start + length + 2)).value, chart);
  return section ?? valueAt(readYaml(index).value, ['entries', chart]);
}

async function fromRegistry(client: ChartClient, reference: URL, version: string): Promise<Buffer> {
  const [, name = '', digest] = /^\/([^:@]*)(?::[^@]*)?(?:@(.*))?$/.exec(reference.pathname) ?? [];
  const urlOf = (path: string): URL => new URL(`/v2/${name}/${path}`, reference);
  const manifestUrl = urlOf(`manifests/${digest ?? version.replace('+', '_')}`);
  const headers = { accept: 'application/vnd.oci.image.manifest.v1+json' };
  let response = await client.get(manifestUrl, headers);
  if (response.status === 401) {
    await response.body?.cancel();
    const token = await anonymousToken(client, response.headers.get('www-authenticate') ?? '', name);
    Object.assign(headers, { authorization: `Bearer ${token}` });
    response = await client.get(manifestUrl, headers);
  }
  const layers = listOf(childOf(parseJson((await bodyOf(response)).toString()), 'layers'));
  const layerDigest =
    stringOf(
      childOf(
        layers.find(layer => childOf(layer, 'mediaType') === CHART_LAYER),
        'digest',
      ),
    ) ?? '';
  if (!/^sha256:[\da-f]{64}$/.test(layerDigest)) throw notInRepositoryError();
  const archive = await client.read(urlOf(`blobs/${layerDigest}`), { ...headers, accept: '*/*' });
  if (`sha256:${createHash('sha256').update(archive).digest('hex')}` === layerDigest) return archive;
  throw new NotCheckedError(say`the download does not match its digest`, say`check again`);
}

/** Registries want a token even for public charts. */
async function anonymousToken(client: ChartClient, challenge: string, name: string): Promise<string> {
  const parameter = (key: string): string | undefined => new RegExp(`\\b${key}="([^"]*)"`).exec(challenge)?.[1];
  const realm = /^Bearer /i.test(challenge) ? parameter('realm') : undefined;
  if (realm === undefined) throw needsLoginError();
  const url = allowedUrl(realm, client.options);
  url.searchParams.set('service', parameter('service') ?? '');
  url.searchParams.set('scope', `repository:${name}:pull`);
  const answer = parseJson((await client.read(url)).toString());
  return stringOf(childOf(answer, 'token') ?? childOf(answer, 'access_token')) ?? '';
}

class ChartClient {
  constructor(
    readonly options: ChartOptions,
    private readonly signal: AbortSignal,
  ) {}

  async read(url: URL, headers?: Record<string, string>): Promise<Buffer> {
    return bodyOf(await this.get(url, headers));
  }

  /** The headers go only to the first origin. */
  async get(firstUrl: URL, headers: Record<string, string> = {}): Promise<Response> {
    let url = firstUrl;
    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      const response = await fetch(allowedUrl(url.href, this.options), {
        redirect: 'manual',
        signal: this.signal,
        headers: url.origin === firstUrl.origin ? headers : {},
      });
      const location = response.status >= 300 && response.status < 400 ? response.headers.get('location') : null;
      if (location === null) return response;
      await response.body?.cancel();
      url = new URL(location, url);
    }
    throw new NotCheckedError(say`the repository redirects more than ${MAX_REDIRECTS} times`, say`use its final URL`);
  }
}

async function bodyOf(response: Response): Promise<Buffer> {
  if (!response.ok) {
    await response.body?.cancel();
    if (response.status === 404) throw notInRepositoryError();
    if (response.status === 401 || response.status === 403) throw needsLoginError();
    throw new NotCheckedError(say`the repository answered ${response.status}`, say`check again`);
  }
  const chunks: Uint8Array[] = [];
  let byteCount = 0;
  for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
    byteCount += chunk.length;
    if (byteCount > MAX_DOWNLOAD_MB * 1e6) {
      throw new NotCheckedError(say`the download is larger than ${MAX_DOWNLOAD_MB} MB`, say`use a smaller repository`);
    }
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

function allowedUrl(text: string, { restricted }: ChartOptions): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  const isAllowed = (origin: string): boolean => URL.canParse(origin) && new URL(origin).origin === url?.origin;
  if (url && /^https?:$/.test(url.protocol) && restricted?.origins.some(isAllowed)) return url;
  throw new NotCheckedError(
    say`its repository, or a place that the repository points to, is not an allowed origin`,
    say`allow every origin that the download passes through`,
  );
}

function notInRepositoryError(): NotCheckedError {
  return new NotCheckedError(say`the repository does not have it`, say`keep a copy of the chart in the configuration`);
}

function needsLoginError(): NotCheckedError {
  return new NotCheckedError(
    say`the repository requires a login`,
    say`add the chart to the service's folder of charts`,
  );
}
