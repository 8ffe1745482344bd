import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { once } from '../../base/collections';
import { childOf, listOf, objectOf, type Json, type JsonObject } from '../../base/json';
import { statOf } from '../../base/stat';
import { decodeText } from '../../base/text';
import { readYaml } from '../../helm/yaml/read';
import { say, word } from '../../disclosure/shown';
import { filesUnder, type ChartFiles } from './files';
import type { ChartIdentity } from './identity';
import { NotCheckedError } from '../not-checked';
import { readFolder, unpack } from './read';
import { isArchivePath } from './local-path';

/** What Chart.yaml says. */
export interface ChartMetadata extends ChartIdentity {
  readonly appVersion: string;
  /** The range of Kubernetes versions that the chart accepts. Empty if it accepts any. */
  readonly kubeVersion: string;
}

export interface ChartContent extends ChartMetadata {
  /** The chart's own values.yaml. It is parsed on first use, which throws NotCheckedError if it is invalid. */
  readonly values: JsonObject;
  /** Set under `reuse_values`. Then `values` is empty, and a render must hide the file from helm. */
  readonly ignoresValuesFile?: true;
  readonly files: ChartFiles;
  /** The subcharts in Helm's order: those that Chart.yaml does not declare, and then the declared ones. */
  readonly subcharts: readonly Subchart[];
  /** The declared dependencies that are not in `charts/`, as before `helm dependency update`. */
  readonly missingDependencies: readonly Dependency[];
}

export interface Dependency {
  /** The key of the dependency's values: its alias, or else its name. */
  readonly key: string;
  /** The entry in the parent's `dependencies`. Empty for a chart in `charts/` that is not declared. */
  readonly declaration: JsonObject;
}

/** One use of a chart by its parent. A chart with two aliases is two subcharts. */
export interface Subchart extends Dependency {
  readonly chart: ChartContent;
}

export interface Chart extends ChartContent {
  /** A folder or an archive, as an absolute path for helm. */
  readonly path: string;
}

/** A chart with the user-supplied values that it is rendered with. */
export interface ChartWithValues<Content extends ChartContent = ChartContent> {
  readonly chart: Content;
  readonly values: JsonObject;
}

type ChartDocument = 'Chart.yaml' | 'Chart.lock' | 'requirements.yaml' | 'requirements.lock' | 'values.yaml';

const MAX_SUBCHART_DEPTH = 10;
const LINT_REMEDY = say`run helm lint on the chart`;

export function isChartPath(path: string): boolean {
  return isFile(join(path, 'Chart.yaml')) || (isArchivePath(path) && isFile(path));
}

/** `undefined` for anything that is not a readable chart. */
export function chartMetadata(path: string): ChartMetadata | undefined {
  try {
    const files = isFile(path)
      ? unpack(readFileSync(path))
      : new Map([['Chart.yaml', readFileSync(join(path, 'Chart.yaml'))]]);
    const metadata = metadataIn(documentIn(files, 'Chart.yaml'));
    return metadata.name === '' ? undefined : metadata;
  } catch {
    return undefined;
  }
}

export function loadChart(path: string): Chart {
  try {
    return Object.assign(contentOf(isFile(path) ? unpack(readFileSync(path)) : readFolder(path), 0), { path });
  } catch (error) {
    throw error instanceof NotCheckedError
      ? error
      : new NotCheckedError(say`its files are damaged, unreadable or larger than 100 MB`, LINT_REMEDY);
  }
}

/** @throws NotCheckedError if a values.yaml of the chart or of a subchart is invalid. */
export function parseDefaults({ values, subcharts }: ChartContent): JsonObject[] {
  return [values, ...subcharts.flatMap(({ chart }) => parseDefaults(chart))];
}

function isFile(path: string): boolean {
  return statOf(path)?.isFile() === true;
}

function contentOf(files: ChartFiles, depth: number): ChartContent {
  if (depth > MAX_SUBCHART_DEPTH) throw new Error('subcharts nest too deep');
  const metadata = documentIn(files, 'Chart.yaml');
  if (!metadata['name']) throw new Error('no chart name');
  const declarations = listOf(metadata['dependencies'] ?? documentIn(files, 'requirements.yaml')['dependencies']).map(
    objectOf,
  );
  const values = once(() => documentIn(files, 'values.yaml'));
  const bundledCharts = bundledChartsIn(files).map(inner => contentOf(inner, depth + 1));
  const chartFor = (declaration: JsonObject, position: number): ChartContent | undefined => {
    const sameName = bundledCharts.filter(({ name }) => name === declaration['name']);
    if (sameName.length <= 1) return sameName[0];
    const withVersion = (wanted: Json | undefined): ChartContent | undefined =>
      sameName.find(({ version }) => version === wanted);
    return withVersion(declaration['version']) ?? withVersion(lockedVersions(files)[position]) ?? sameName[0];
  };
  const dependencies = declarations.map((declaration, position) => ({
    key: textOf(declaration['alias']) || textOf(declaration['name']),
    declaration,
    chart: chartFor(declaration, position),
  }));
  const undeclaredCharts = bundledCharts.filter(
    ({ name }) => !declarations.some(declaration => declaration['name'] === name),
  );
  return {
    ...metadataIn(metadata),
    get values() {
      return values();
    },
    files,
    subcharts: [
      ...undeclaredCharts.map(chart => ({ key: chart.name, declaration: {}, chart })),
      ...dependencies.flatMap(({ chart, ...dependency }) => (chart ? [{ ...dependency, chart }] : [])),
    ],
    missingDependencies: dependencies.filter(({ chart }) => !chart),
  };
}

function bundledChartsIn(files: ChartFiles): ChartFiles[] {
  return [...filesUnder(files, 'charts')]
    .filter(([path]) => !/^[._]/.test(path))
    .flatMap(([path, bytes]) => {
      if (/^[^/]+\.tgz$/.test(path)) return [unpack(bytes)];
      return /^[^/]+\/Chart\.yaml$/.test(path) ? [filesUnder(files, `charts/${path.slice(0, path.indexOf('/'))}`)] : [];
    });
}

/** The version that the lock file chose for each dependency, in the order of the declarations. */
function lockedVersions(files: ChartFiles): (Json | undefined)[] {
  const lock = documentIn(files, files.has('Chart.lock') ? 'Chart.lock' : 'requirements.lock');
  return listOf(lock['dependencies']).map(entry => childOf(entry, 'version'));
}

export function metadataIn(metadata: JsonObject): ChartMetadata {
  const field = (key: string): string => textOf(childOf(metadata, key));
  return {
    name: field('name'),
    version: field('version'),
    appVersion: field('appVersion'),
    kubeVersion: field('kubeVersion'),
  };
}

function documentIn(files: ChartFiles, name: ChartDocument): JsonObject {
  const bytes = files.get(name);
  const { value, fault } = readYaml(bytes ? decodeText(bytes) : '');
  if (fault) {
    throw new NotCheckedError(
      say`its chart has an invalid ${word(name)}: at line ${fault.line}, ${word(fault.problem)}`,
      LINT_REMEDY,
    );
  }
  return objectOf(value);
}

function textOf(value: Json | undefined): string {
  return typeof value === 'string' || typeof value === 'number' ? String(value) : '';
}
