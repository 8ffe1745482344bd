// Terraform does not read a local chart's files, so an edit to them plans nothing.
import { isDeepStrictEqual } from 'node:util';
import { childOf, leavesOf, sameValue, stringOf, valueAt } from '../base/json';
import { visibleValues } from '../disclosure/values/hidden';
import type { Release, ReleaseState } from '../helm/release';
import { byId, differingFields, isHook, type KubeObject } from '../kube/objects';
import { hasPostRenderer } from './applied';
import type { ChartAnalysis } from './chart-analysis';
import type { ReleaseRecord } from './cluster/records';
import type { ReleaseCluster } from './cluster/api-server';
import type { ChartContext } from './chart-context';
import type { Chart } from './load/chart';
import { dataEntryTest } from './load/files';
import { sameVersion } from './load/identity';
import { recordedChart, recordedValues } from './load/recorded';
import { catchNotChecked, type NotCheckedReason } from './not-checked';
import { templatesUsing } from './templates/features';
import { oldRequest } from './revisions/old-revision';
import { publicRenderOf, renderPublicly } from './revisions/public-render';
import { revisionContexts } from './revisions/revision-context';
import { isPartial } from './templates/templates';
import { withReusedValues } from './values/coalesce';

/**
 * The files that are not compared byte by byte. Metadata and defaults are compared as data, subcharts are not recorded,
 * and the schema, CRDs and notes render no object in an upgrade.
 */
const NOT_COMPARED =
  /^(?:(?:Chart|requirements)\.(?:yaml|lock)|values\.(?:yaml|schema\.json)|(?:charts|crds)\/.*|templates\/NOTES\.txt)$/;

const BYTE_ORDER_MARK = Buffer.from('\ufeff');

/** Compares an unchanged release's local chart with the installed one. `undefined` if there is nothing to report. */
export async function analyzeUnchanged(context: ChartContext, release: Release): Promise<ChartAnalysis | undefined> {
  const { before } = release;
  const identity = before && !release.resource.unlisted && context.finder.localMetadata(before);
  if (!before || !identity) return undefined;
  const installedField = (field: string): string | undefined => stringOf(childOf(before.metadata, field));
  const isOtherVersion =
    !sameVersion(identity.version, installedField('version') ?? identity.version) ||
    !sameVersion(identity.appVersion, installedField('app_version') ?? identity.appVersion);
  const reasons: NotCheckedReason[] = [];
  const cluster = await catchNotChecked(() => context.clusters?.of(release), reasons);
  const record = cluster?.deployed;
  const comparison =
    cluster &&
    record &&
    (await catchNotChecked(() => compareWithRecord(context, release, before, cluster, record), reasons));
  const unappliedChart = comparison?.unappliedChart ?? (isOtherVersion ? { chart: identity, objects: [] } : undefined);
  reasons.push(...(cluster?.notChecked ?? []));
  return unappliedChart || reasons.length > 0
    ? {
        ...comparison,
        ...(unappliedChart && { unappliedChart }),
        valueIssues: [],
        regenerated: [],
        notChecked: reasons,
      }
    : undefined;
}

/**
 * Renders the local chart only if its files differ from the recorded ones, or if it has subcharts, which Helm does not
 * record. An edit counts only if it changes an object.
 */
async function compareWithRecord(
  context: ChartContext,
  release: Release,
  before: ReleaseState,
  cluster: ReleaseCluster,
  record: ReleaseRecord,
): Promise<Pick<ChartAnalysis, 'unappliedChart' | 'publicRender'> | undefined> {
  const chart = await context.finder.plannedChart(release, before);
  const editedPaths = editedFiles(chart, record);
  const keepsDefaults = before.reuseValues && !before.resetValues;
  const hasSameDefaults = keepsDefaults || hasRecordedDefaults(chart, record);
  if (editedPaths.size === 0 && hasSameDefaults && chart.subcharts.length === 0) return undefined;
  // The record holds the post-renderer's output, which no render here can match.
  if (hasPostRenderer(release, 'after')) {
    return editedPaths.size > 0 || !hasSameDefaults ? { unappliedChart: { chart, objects: [] } } : undefined;
  }

  return context.withRenderSlot(async () => {
    const revision = revisionContexts(context, release, cluster).before;
    const { renderer } = revision;
    const input = { chart, values: record.config };
    const request = {
      ...oldRequest(revision, chart, before),
      ...(keepsDefaults ? withReusedValues(input, recordedValues(record)) : input),
      lookups: { cluster: cluster.server.helmAccess },
    };
    const localObjects = (await renderer.render(request)).objects().filter(object => !isHook(object));
    const recordedObjects = renderer.parse(record.manifest);
    // These templates can give another result than at the last apply without any edit.
    const varyingTemplates = templatesUsing(
      request,
      'random',
      'mapOrder',
      'date',
      'clock',
      'lookup',
      'mode',
      'revision',
      'apiVersions',
      'kubeVersion',
    );
    const hasEditedHelper = [...editedPaths].some(path => isPartial({ path }));
    const mayComeFromEdit = ({ template = '' }: KubeObject): boolean =>
      !varyingTemplates.has(template) || editedPaths.has(template) || hasEditedHelper || !hasSameDefaults;
    const changedObjects = [
      ...differingFields(recordedObjects, localObjects),
      ...differingFields(localObjects, recordedObjects),
    ].map(({ object }) => object);
    const objects = [...byId(changedObjects.filter(mayComeFromEdit)).values()];
    if (objects.length === 0) return undefined;
    const visible = visibleValues(context.disclosure, release, 'before');
    const publicRender = await renderPublicly(renderer, { ...request, chart }, visible);
    return {
      unappliedChart: { chart, objects },
      publicRender: publicRenderOf([publicRender], [chart, recordedChart(record)], [renderer.release.name]),
    };
  });
}

/** With subcharts, only the chart's own keys are compared, since Helm's record has their defaults mixed in. */
function hasRecordedDefaults({ values, subcharts }: Chart, record: ReleaseRecord): boolean {
  const recordedDefaults = record.chart['values'] ?? {};
  return subcharts.length === 0
    ? sameValue(values, recordedDefaults)
    : leavesOf(values).every(([path, value]) => value === null || value === valueAt(recordedDefaults, path));
}

/** The files that differ from the recorded ones, by their paths in `# Source:` comments. */
function editedFiles({ name, files }: Chart, record: ReleaseRecord): Set<string> {
  const recordedFiles = recordedChart(record).files;
  // Of a folder's other files, only those that templates may read are loaded, so no other counts as deleted.
  const isData = dataEntryTest(files);
  const isLoaded = (path: string): boolean => path.startsWith('templates/') || isData(path.split('/')[0] ?? '');
  const paths = [...files.keys(), ...[...recordedFiles.keys()].filter(isLoaded)];
  return new Set(
    paths
      .filter(path => !NOT_COMPARED.test(path))
      .filter(path => !isDeepStrictEqual(asRecorded(files.get(path)), recordedFiles.get(path)))
      .map(path => `${name}/${path}`),
  );
}

/** Helm drops a byte order mark when it loads a file. */
function asRecorded(bytes: Buffer | undefined): Buffer | undefined {
  const { length } = BYTE_ORDER_MARK;
  return bytes?.subarray(0, length).equals(BYTE_ORDER_MARK) ? bytes.subarray(length) : bytes;
}
