// Helm creates what is in `crds/` on an install if it does not exist, and never changes it.
import { once } from '../../base/collections';
import { childOf, isList, isObject, listOf, sameValue, valueAt, type Json, type JsonObject } from '../../base/json';
import { entriesOf } from '../../helm/values/tree';
import { isPathSegment } from '../../kube/client/api';
import { isCrd } from '../../kube/kinds';
import { byId, type KubeObject } from '../../kube/objects';
import type { StaleCrd } from '../chart-analysis';
import type { ReleaseCluster } from '../cluster/api-server';
import type { ChartWithValues } from '../load/chart';
import { crdFiles, type CrdFile } from '../load/crd-files';
import { NotCheckedError } from '../not-checked';
import { unparsedSchema } from '../render/manifest';
import type { Renderer } from '../render/render';
import type { RevisionContext } from './revision-context';

const CRDS_PATH = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';
const TYPE_KEYWORD = /\btype"?: *"?(?:string|object|array|integer|number|boolean)\b/g;
/** The match starts at the `#`, which is much quicker to find than the start of each line. */
const COMMENT_LINE = /#(?<=\n *#).*/g;

export function crdsOf(renderer: Renderer, { chart, values }: ChartWithValues): () => KubeObject[] {
  return once(() => objectsInFiles(renderer, crdFiles(chart, values)));
}

/** The CRDs that the new chart adds or changes in `crds/`, and that the cluster is not known to have already. */
export async function staleCrds(
  { renderer, cluster }: RevisionContext,
  before: ChartWithValues,
  after: ChartWithValues,
): Promise<StaleCrd[]> {
  const [oldFiles, newFiles] = [crdFiles(before.chart, before.values), crdFiles(after.chart, after.values)];
  const without = (files: readonly CrdFile[], others: readonly CrdFile[]): CrdFile[] =>
    files.filter(({ bytes }) => !others.some(other => other.bytes.equals(bytes)));
  const editedFiles = without(newFiles, oldFiles);
  if (editedFiles.length === 0) return [];
  const oldCrds = byId(objectsInFiles(renderer, without(oldFiles, newFiles)));
  const staleCrdLists = await Promise.all(
    editedFiles.flatMap(file =>
      objectsInFiles(renderer, [file])
        .filter(crd => isCrd(crd) && !definesTheSame(oldCrds.get(crd.id)?.body, crd.body))
        .map(async (crd): Promise<StaleCrd[]> => {
          const live = cluster && (await liveCrd(cluster, crd));
          if (live && definesTheSame(live, crd.body)) return [];
          return [{ crd, file: file.path, isNew: live === undefined ? !oldCrds.has(crd.id) : live === null }];
        }),
    ),
  );
  return staleCrdLists.flat();
}

/** A file that is not YAML gives no objects. An upgrade never reads it. */
function objectsInFiles(renderer: Renderer, files: readonly CrdFile[]): KubeObject[] {
  return files.flatMap(({ path, bytes }) => {
    try {
      return renderer.parse(bytes.toString(), path);
    } catch (error) {
      if (error instanceof NotCheckedError) return [];
      throw error;
    }
  });
}

/** The live CRD: `null` if the cluster has none, and `undefined` if it cannot be read. */
async function liveCrd({ server }: ReleaseCluster, { name }: KubeObject): Promise<JsonObject | null | undefined> {
  if (!isPathSegment(name)) return undefined;
  const { status, body } = await server.api.get(`${CRDS_PATH}/${name}`);
  if (status === 404) return null;
  return status === 200 && isObject(body) ? body : undefined;
}

/** Whether two CRDs accept and store the same objects. Descriptions, labels and printer columns do not count. */
function definesTheSame(left: JsonObject | undefined, right: JsonObject): boolean {
  if (!left) return false;
  const [versions = [], otherVersions = []] = [left, right].map(crd => listOf(valueAt(crd, ['spec', 'versions'])));
  const fieldsBesideSchemas = (crd: JsonObject): Json[] => [
    ...['scope', 'validation'].map(key => significantPart(valueAt(crd, ['spec', key])) ?? null),
    valueAt(crd, ['spec', 'conversion', 'strategy']) ?? 'None',
    ...listOf(valueAt(crd, ['spec', 'versions'])).flatMap(version =>
      ['name', 'served', 'storage', 'subresources'].map(key => childOf(version, key) || null),
    ),
  ];
  const schemas = versions.map(
    (version, index) => [childOf(version, 'schema'), childOf(otherVersions[index], 'schema')] as const,
  );
  return (
    sameValue(fieldsBesideSchemas(left), fieldsBesideSchemas(right)) &&
    !schemas.some(([before, after]) => differInFieldCount(before, after)) &&
    schemas.every(([before, after]) => before === after || sameValue(significantPart(before), significantPart(after)))
  );
}

/** Whether two unparsed schemas have different numbers of fields. That proves them different without parsing them. */
function differInFieldCount(left: Json | undefined, right: Json | undefined): boolean {
  const [one, other] = [unparsedSchema(left), unparsedSchema(right)];
  const countFields = (text: string): number | undefined => text.replace(COMMENT_LINE, '').match(TYPE_KEYWORD)?.length;
  return one !== undefined && other !== undefined && one !== other && countFields(one) !== countFields(other);
}

/** A schema without its descriptions, and without the settings that are off, which the API server does not store. */
function significantPart(schema: Json | undefined): Json | undefined {
  if (isList(schema)) return schema.map(item => significantPart(item) ?? null);
  if (!isObject(schema)) return schema;
  const matters = ([key, value]: [string, Json]): boolean =>
    key === 'description' || key === 'title' ? typeof value !== 'string' : value !== false || key === 'default';
  return Object.fromEntries(
    entriesOf(schema)
      .filter(matters)
      .map(([key, value]) => [key, significantPart(value)]),
  );
}
