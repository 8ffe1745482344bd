import { tmpdir } from 'node:os';
import { cached, once, perObject } from '../../base/collections';
import { valueAt, type JsonObject, type Path } from '../../base/json';
import { say } from '../../disclosure/shown';
import type { Kind } from '../../kube/kinds';
import { isHook, type KubeObject, type InstallOrUpgrade } from '../../kube/objects';
import type { Chart } from '../load/chart';
import { schemaRefersTo, schemasOf } from '../load/schema';
import type { ChartOptions, Environment } from '../options';
import { NotCheckedError } from '../not-checked';
import { withChartNulls } from '../values/coalesce';
import {
  API_LIST_START,
  capabilitiesTemplate,
  integersTemplate,
  NOTES_PATH,
  notesIn,
  notesTemplate,
  revisionTemplate,
  type AddedTemplate,
  type ChartNotes,
} from './added-templates';
import { asksForUnservedApi, kindIn, type Capabilities } from './capabilities';
import { anotherDayZone } from './clock';
import { mayUse } from '../templates/features';
import { isolatedEnvironment, type Helm, type HelmOutput, type Invocation } from './helm';
import { withLookupApi, type MissedLookup, type ReleaseName } from './lookup-api';
import { documentsOf, ManifestParser, sourceOf } from './manifest';
import { overlay } from './overlay';
import { RenderError } from './render-error';

/** What `lookup` finds: objects that are worked out only if the chart looks something up, or the real cluster. */
export type LookupSource =
  { readonly objects: () => Promise<readonly KubeObject[]> } | { readonly cluster: () => Promise<Invocation> };

/** An integer that came from `set`. Templates can tell it from YAML's numbers, which are all floats. */
export interface SetInteger {
  readonly path: Path;
  /** Whether the integer must stay off helm's command line. */
  readonly isHidden: boolean;
}

export interface RenderRequest {
  readonly chart: Chart;
  readonly values: JsonObject;
  readonly integers: readonly SetInteger[];
  readonly revision: number;
  readonly mode: InstallOrUpgrade;
  readonly capabilities: Capabilities;
  /** If this is absent, `lookup` finds nothing. */
  readonly lookups?: LookupSource | undefined;
  readonly skipSchema?: boolean;
  readonly withNotes?: boolean;
  /** Makes `now | date` give another day, hour and minute, to find the fields that hold the time. */
  readonly anotherDay?: boolean;
}

export interface Render {
  /** The YAML of the objects and hooks. */
  readonly manifest: string;
  /** The manifest's objects, which are parsed on first use. */
  readonly objects: () => readonly KubeObject[];
  /** `undefined` if the chart has notes, and they were not asked for or could not be rendered. */
  readonly notes: readonly ChartNotes[] | undefined;
  readonly misses: readonly MissedLookup[];
  /** A Unix time in milliseconds. */
  readonly finishedAt: number;
}

/** `lookup` works only in a dry run on a server. */
type HelmDryRun = 'client' | 'server';

const EMPTY_VALUES_FILE = { path: 'values.yaml', text: '{}' };
const MAX_DISCOVERY_ROUNDS = 5;
const UNKNOWN_KIND =
  /no matches for kind "([^"]+)" in version "([^"]+)"|apiresource from unstructured: (\S+), Kind=(\w+)/g;

const overlaysOf = perObject<Helm, Map<string, string | undefined>>(() => new Map());

/** Renders the charts of one release. It never runs a post-renderer. */
export class Renderer {
  readonly #renders = new Map<LookupSource | undefined, Map<string, Promise<Render>>>();
  readonly #discoveredKinds: Kind[] = [];
  readonly #parser: ManifestParser;

  constructor(
    private readonly helm: Helm,
    private readonly options: ChartOptions,
    readonly release: ReleaseName,
    private readonly runsHooks: boolean,
  ) {
    this.#parser = new ManifestParser(release.namespace);
  }

  /**
   * Renders the request, or reuses an earlier render that had the same inputs.
   * @throws RenderError if helm fails.
   */
  render(request: RenderRequest): Promise<Render> {
    const { chart, values, integers, revision, mode, capabilities, lookups, skipSchema = false } = request;
    const key = JSON.stringify([
      [chart.path, chart.ignoresValuesFile],
      mayUse(request, 'revision') && revision,
      mayUse(request, 'mode') && mode,
      skipSchema && schemasOf(chart).length > 0,
      request.withNotes === true && notesTemplateOf(chart) !== undefined,
      [capabilities, integers, values],
    ]);
    const source = mayUse(request, 'lookup') ? lookups : undefined;
    const renders = cached(this.#renders, source, () => new Map<string, Promise<Render>>());
    return cached(renders, key, () => this.renderAgain(request));
  }

  parse(manifest: string, file?: string): KubeObject[] {
    return this.#parser.parse(manifest, file).filter(object => this.runsHooks || !isHook(object));
  }

  /**
   * Always runs helm, so that random values and times come out anew.
   * @throws RenderError if helm fails.
   */
  async renderAgain(request: RenderRequest): Promise<Render> {
    const { chart, revision } = request;
    const notes = notesTemplateOf(chart);
    const withNotes = request.withNotes === true && notes !== undefined;
    const renderWithoutNotes = (): Promise<Render> => this.renderAgain({ ...request, withNotes: false });
    const hiddenIntegers = integersOf(request).flatMap(({ path, isHidden }) =>
      isHidden && typeof path.at(-1) === 'string' ? [path] : [],
    );
    const requiredTemplates = [
      ...(hiddenIntegers.length > 0 ? [integersTemplate(chart, hiddenIntegers)] : []),
      ...(revision > 1 && mayUse(request, 'revision') ? [revisionTemplate(chart, revision)] : []),
      ...(asksForUnservedApi(request) ? [capabilitiesTemplate(chart)] : []),
    ];
    const addedTemplates = withNotes ? [...requiredTemplates, notes] : requiredTemplates;
    const path = this.#chartPathWith(chart, addedTemplates);
    if (path === undefined) {
      if (withNotes) return renderWithoutNotes();
      throw new NotCheckedError(
        say`its chart could not be set up for rendering in the temporary folder`,
        say`set TMPDIR to a folder that has room`,
      );
    }
    const [{ ok, stdout, stderr }, misses] = await this.#runWithLookups(request, path);
    if (!ok && withNotes && /^Error: .*/ms.exec(stderr)?.[0].includes(NOTES_PATH)) return renderWithoutNotes();
    if (!ok) throw new RenderError(stderr, request, misses);

    const documents = documentsOf(stdout);
    const outputOf = (template: AddedTemplate | undefined): string | undefined =>
      template && documents.find(document => sourceOf(document)?.endsWith(`/${template.path}`));
    const outputs = addedTemplates.map(outputOf);
    if (!requiredTemplates.every(outputOf)) {
      throw new NotCheckedError(
        say`its chart's .helmignore hides a template that tfhelm adds to render it`,
        say`narrow the patterns in .helmignore`,
      );
    }
    const manifest = documents.filter(document => !outputs.includes(document)).join('---');
    const notesOutput = outputOf(notes);
    return {
      manifest,
      objects: once(() => this.parse(manifest)),
      notes: notes && notesOutput === undefined ? undefined : notesIn(notesOutput ?? ''),
      misses,
      finishedAt: Date.now(),
    };
  }

  #chartPathWith(chart: Chart, addedTemplates: readonly AddedTemplate[]): string | undefined {
    const files = chart.ignoresValuesFile ? [...addedTemplates, EMPTY_VALUES_FILE] : addedTemplates;
    if (files.length === 0) return chart.path;
    return cached(overlaysOf(this.helm), JSON.stringify([chart.path, files]), () =>
      overlay(chart, files, this.helm.scratchFolder(tmpdir())),
    );
  }

  async #runWithLookups(request: RenderRequest, path: string): Promise<[HelmOutput, MissedLookup[]]> {
    const { lookups, capabilities } = request;
    const run = (dryRun: HelmDryRun, invocation: Invocation): Promise<HelmOutput> =>
      this.#run(request, path, dryRun, invocation);
    if (!lookups || !mayUse(request, 'lookup')) {
      return [await run('client', { env: isolatedEnvironment(this.options.env) }), []];
    }
    if ('cluster' in lookups) return [await run('server', await lookups.cluster()), []];

    // The fake API must list every kind that is looked up, and for Helm 4 every rendered kind too. Helm's errors name
    // the kinds that it lacks, so those are added for the next round.
    const servedKinds = capabilities.apiVersions.map(kindIn);
    for (let round = 1; ; round++) {
      const contents = once(async () => {
        const objects = await lookups.objects();
        return {
          release: this.release,
          objects,
          kinds: [...servedKinds.filter(({ kind }) => kind !== ''), ...objects, ...this.#discoveredKinds],
          apiVersions: servedKinds.map(({ apiVersion }) => apiVersion),
          kubeVersion: capabilities.kubeVersion,
        };
      });
      const result = await withLookupApi(contents, url =>
        run('server', { env: isolatedEnvironment(this.options.env, url) }),
      );
      const unknownKinds = [...result[0].stderr.matchAll(UNKNOWN_KIND)].map(match => ({
        kind: match[1] ?? match[4] ?? '',
        apiVersion: match[2] ?? match[3] ?? '',
      }));
      if (result[0].ok || unknownKinds.length === 0 || round === MAX_DISCOVERY_ROUNDS) return result;
      this.#discoveredKinds.push(...unknownKinds);
    }
  }

  async #run(request: RenderRequest, path: string, dryRun: HelmDryRun, invocation: Invocation): Promise<HelmOutput> {
    const { chart, values, mode, capabilities } = request;
    const isRestricted = this.options.restricted !== undefined;
    const hasExternalSchemas = schemaRefersTo(chart, isRestricted ? /^[^#]/ : /^https?:/);
    if (hasExternalSchemas && isRestricted && !(await this.helm.isAtLeast(3, 16))) {
      throw new NotCheckedError(
        say`its chart's schema refers to another document, which this Helm would load`,
        say`give the service Helm 3.16 or later`,
      );
    }
    const withNulls = withChartNulls(chart, values);
    const input = asYaml(withNulls !== values && (await this.helm.isAtLeast(4, 0)) ? withNulls : values);
    const apiVersions = mayUse(request, 'apiVersions') ? [API_LIST_START, ...capabilities.apiVersions] : [];
    const args = [
      `--namespace=${this.release.namespace}`,
      '--skip-tests',
      '--values=-',
      `--kube-version=${capabilities.kubeVersion}`,
      ...inChunks(apiVersions).map(chunk => `--api-versions=${chunk.join(',')}`),
      `--dry-run=${dryRun}`,
      '--disable-openapi-validation',
      ...integersOf(request).flatMap(({ path, isHidden }) => (isHidden ? [] : integerFlag(values, path))),
      ...(mode === 'upgrade' ? ['--is-upgrade'] : []),
      ...['--', this.release.name, path],
    ];
    const newerFlags = [
      ...((request.skipSchema && schemasOf(chart).length > 0) || hasExternalSchemas
        ? ['--skip-schema-validation']
        : []),
      // Without this flag, Helm 4 refuses to render objects that exist and do not belong to the release.
      ...(dryRun === 'server' ? ['--take-ownership'] : []),
    ];
    const env = { ...invocation.env, ...this.#timeZone(request) };
    return this.helm.template(args, newerFlags, { ...invocation, env, input });
  }

  /** The shifted zone differs from UTC only in the present, so a fixed date is the same in every render. */
  #timeZone(request: RenderRequest): Environment {
    if (!mayUse(request, 'date') || mayUse(request, 'zoneOffset')) return {};
    return { TZ: request.anotherDay ? anotherDayZone(this.helm.scratchFolder(tmpdir()), Date.now()) : 'UTC' };
  }
}

const notesTemplateOf = perObject(notesTemplate);

/** Linux refuses an argument of over 128 KB, and the API list of a cluster with many CRDs is longer than that. */
function inChunks(apiVersions: readonly string[]): string[][] {
  const apisPerArgument = 500;
  return Array.from({ length: Math.ceil(apiVersions.length / apisPerArgument) }, (_, n) =>
    apiVersions.slice(n * apisPerArgument, (n + 1) * apisPerArgument),
  );
}

/** JSON is YAML, once the characters that YAML forbids or takes for line breaks are escaped. */
function asYaml(values: JsonObject): string {
  return JSON.stringify(values).replace(
    /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g,
    character => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** The request's `integers` that are still in its values. A public render, for one, lacks the hidden ones. */
function integersOf({ values, integers }: RenderRequest): SetInteger[] {
  return integers.filter(({ path }) => Number.isSafeInteger(valueAt(values, path)));
}

function integerFlag(values: JsonObject, path: Path): string {
  const name = path
    .map(step => (typeof step === 'number' ? `[${step}]` : `.${step.replace(/[\\.,=[]/g, '\\$&')}`))
    .join('')
    .slice(1);
  return `--set=${name}=${JSON.stringify(valueAt(values, path))}`;
}
