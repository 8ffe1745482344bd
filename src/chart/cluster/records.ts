import { gunzipSync } from 'node:zlib';
import { perObject } from '../../base/collections';
import { childOf, listOf, objectOf, parseJson, stringOf, valueAt, type Json, type JsonObject } from '../../base/json';
import { say, word } from '../../disclosure/shown';
import { isPathSegment, METADATA_ONLY, resourcePath, type KubeApi } from '../../kube/client/api';
import { NotCheckedError } from '../not-checked';

/** One revision of a release, as Helm stores it in the cluster. Nothing here is masked. */
export interface ReleaseRecord {
  readonly storedIn: 'Secret' | 'ConfigMap';
  readonly revision: number;
  readonly status: string;
  /** A Unix time in seconds, as in the provider's `metadata`. */
  readonly firstDeployed: number;
  readonly manifest: string;
  readonly hooks: readonly { readonly path: string; readonly manifest: string }[];
  /** The user-supplied values. */
  readonly config: JsonObject;
  /** `metadata`, `values`, and `templates` and `files` as `{name, data}` in base64. Helm stores no subcharts. */
  readonly chart: JsonObject;
}

/** The revisions of a release that matter here. All are absent if the cluster has no release of that name. */
export interface ReleaseHistory {
  /** The newest revision, which an uninstall deletes and the plan's `metadata` describes. */
  readonly latest?: ReleaseRecord | undefined;
  /** The revision that an upgrade starts from: the last deployed one, or else the latest. */
  readonly deployed?: ReleaseRecord | undefined;
  /** The newest revision that the provider made, and that is not later than `deployed`. */
  readonly appliedByProvider?: ReleaseRecord | undefined;
}

const MAX_UNZIPPED_BYTES = 200e6;

/** `undefined` for a driver that keeps the records outside the cluster. */
export function recordKindOf(driver: string): ReleaseRecord['storedIn'] | undefined {
  if (/^(?:secrets?)?$/i.test(driver)) return 'Secret';
  return /^configmaps?$/i.test(driver) ? 'ConfigMap' : undefined;
}

/** @throws NotCheckedError if the records cannot be read. */
export async function readHistory(
  api: KubeApi,
  driver: string,
  namespace: string,
  name: string,
): Promise<ReleaseHistory> {
  const kind = recordKindOf(driver);
  if (!kind) {
    throw new NotCheckedError(
      say`its provider's helm_driver keeps Helm's records outside the cluster, so they were not read`,
      say`compare the release with "helm get manifest" by hand`,
    );
  }
  if (!isPathSegment(namespace) || !/^[a-z0-9.-]{1,63}$/.test(name)) return {};
  const resource = { apiVersion: 'v1', kind, resource: `${kind.toLowerCase()}s`, namespaced: true };
  const getBody = async (path: string, accept?: string): Promise<Json | undefined> => {
    const { status, body } = await api.get(path, accept);
    if (status === 200) return body;
    throw new NotCheckedError(
      say`Helm's record of it was not read: the cluster answered ${status}`,
      status === 403 ? say`use an account that may read ${word(kind)}s in its namespace` : say`check again`,
    );
  };

  const selector = encodeURIComponent(`owner=helm,name=${name}`);
  const list = await getBody(`${resourcePath(resource, namespace)}?labelSelector=${selector}`, METADATA_ONLY);
  const label = (item: Json, key: string): Json | undefined => valueAt(item, ['metadata', 'labels', key]);
  const items = listOf(childOf(list, 'items'))
    .map(objectOf)
    .sort((left, right) => Number(label(right, 'version')) - Number(label(left, 'version')));
  const recordOf = perObject(async (item: JsonObject): Promise<ReleaseRecord> => {
    const path = resourcePath(resource, namespace, stringOf(valueAt(item, ['metadata', 'name'])));
    const text = stringOf(valueAt(await getBody(path), ['data', 'release'])) ?? '';
    return { storedIn: kind, ...decodeRecord(kind === 'Secret' ? Buffer.from(text, 'base64').toString() : text) };
  });
  const lastDeployed = items.find(item => label(item, 'status') === 'deployed') ?? items[0];
  const lastApplied = lastDeployed && items.slice(items.indexOf(lastDeployed)).find(isCreatedByProvider);
  const [latest, deployed, appliedByProvider] = await Promise.all(
    [items[0], lastDeployed, lastApplied].map(async item => item && recordOf(item)),
  );
  return { latest, deployed, appliedByProvider };
}

/** Any later upgrade rewrites a record's status, but the `owner` label keeps the field manager that created it. */
function isCreatedByProvider(item: JsonObject): boolean {
  return listOf(valueAt(item, ['metadata', 'managedFields'])).some(
    entry =>
      stringOf(childOf(entry, 'manager'))?.startsWith('terraform-provider-helm') &&
      valueAt(entry, ['fieldsV1', 'f:metadata', 'f:labels', 'f:owner']) !== undefined,
  );
}

function decodeRecord(base64: string): Omit<ReleaseRecord, 'storedIn'> {
  const record = parseJson(unzip(Buffer.from(base64, 'base64')));
  const revision = childOf(record, 'version');
  if (typeof revision !== 'number') {
    throw new NotCheckedError(say`Helm's record of it is damaged`, say`look at it with "helm history"`);
  }
  const text = (value: Json | undefined, ...path: string[]): string => stringOf(valueAt(value, path)) ?? '';
  return {
    revision,
    status: text(record, 'info', 'status'),
    firstDeployed: Math.floor(Date.parse(text(record, 'info', 'first_deployed')) / 1000),
    manifest: text(record, 'manifest'),
    hooks: listOf(childOf(record, 'hooks')).map(hook => ({
      path: text(hook, 'path'),
      manifest: text(hook, 'manifest'),
    })),
    config: objectOf(childOf(record, 'config')),
    chart: objectOf(childOf(record, 'chart')),
  };
}

/** Empty if the bytes are not gzip. */
function unzip(bytes: Buffer): string {
  try {
    return gunzipSync(bytes, { maxOutputLength: MAX_UNZIPPED_BYTES }).toString();
  } catch {
    return '';
  }
}
