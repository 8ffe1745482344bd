import { newestMinor } from '../../../data/kubernetes/kinds.mjs';
import { once, perObject } from '../../base/collections';
import { leavesOf } from '../../base/json';
import { builtInKinds, capabilityOf, groupOf, minorOf, type Kind } from '../../kube/kinds';
import type { ChartWithValues } from '../load/chart';
import type { ChartOptions } from '../options';
import { callsIn, namesField, stringIn, stringsIn, type TemplateAction } from '../templates/actions';
import { callGraphOf, type ActionTest } from '../templates/call-graph';
import { FEATURES, hasCode, mayUse, searchFor, templatesUsing, templatesWhere } from '../templates/features';

/** What templates see as `.Capabilities`. */
export interface Capabilities {
  readonly kubeVersion: string;
  /** Entries of both forms: `apps/v1` and `apps/v1/Deployment`. */
  readonly apiVersions: readonly string[];
}

interface ChartOnCluster extends ChartWithValues {
  readonly capabilities: Capabilities;
}

/** Without `--kube-version`, the cluster is taken to run this minor version or a later one. */
const OLDEST_MINOR = 25;
/** A version this many minors past the newest is ignored, since charts write versions such as 1.99 for "any". */
const FUTURE_MINORS = 10;
const API_NAME = /^[a-z][\w.-]*\/v\d\w*(?:\/[A-Z]\w*)?$/;

/** The capabilities that the options or the cluster give. The rest is as in the newest Kubernetes that tfhelm knows. */
export function capabilitiesOf(
  options: Pick<ChartOptions, 'kubeVersion' | 'apiVersions'>,
  cluster?: Capabilities,
): Capabilities {
  const givenVersion = options.kubeVersion?.replace(/^v?(\d+\.\d+)$/, '$1.0').replace(/^v?/, 'v');
  const kubeVersion = givenVersion ?? cluster?.kubeVersion ?? `v1.${newestMinor}.0`;
  const servedApis =
    cluster?.apiVersions ?? builtInKinds(kubeVersion).flatMap(kind => [kind.apiVersion, capabilityOf(kind)]);
  // Whatever serves a kind serves its API version too.
  const addedApis = (options.apiVersions ?? []).flatMap(api => [kindIn(api).apiVersion, api]);
  return { kubeVersion, apiVersions: [...new Set([...servedApis, ...addedApis])] };
}

/**
 * Adds to the capabilities every custom API that the chart asks for, except in the actions that `ignores` matches.
 * `undefined` if there is none to add.
 */
export function withRequestedApis(input: ChartOnCluster, ignores?: ActionTest): Capabilities | undefined {
  const templatesReadingApis = templatesWhere(input, FEATURES.apiVersions, ignores);
  if (templatesReadingApis.length === 0) return undefined;
  const missingApis = apisAskedFor(callGraphOf(input).actionsRunBy(templatesReadingApis, ignores), input).filter(
    api => isCustomApi(api) && !input.capabilities.apiVersions.includes(api),
  );
  return missingApis.length > 0 ? capabilitiesOf({ apiVersions: missingApis }, input.capabilities) : undefined;
}

/**
 * The capabilities of the other Kubernetes versions with which the chart may render differently: the oldest supported
 * version, and a future one that the chart names. `manifest` is the render with the newest version, which shows whether
 * the chart prints the version.
 */
export async function withOtherVersions(
  input: ChartWithValues,
  options: ChartOptions,
  manifest: Promise<string | undefined>,
): Promise<Capabilities[]> {
  if (options.kubeVersion !== undefined || !mayUse(input, 'kubeVersion')) return [];
  const versionActions = callGraphOf(input).actionsRunBy(templatesWhere(input, RECENT_VERSION_RANGE));
  const limits = FEATURES.kubeVersion.matches(versionActions) ? versionActions.flatMap(recentLimitsIn) : [];
  const oldestMinor = Math.max(OLDEST_MINOR, minorOf(/1\.\d+/.exec(input.chart.kubeVersion)?.[0]) ?? 0);
  const printsVersion = async (): Promise<boolean> =>
    new RegExp(`\\bv?1\\.${newestMinor}\\b`).test((await manifest) ?? '') &&
    templatesUsing(input, 'kubeVersion').size > 0;
  const mayDifferOnOldest =
    limits.some(minor => minor > oldestMinor && minor <= newestMinor) ||
    templatesWhere(input, VERSION_PARTS).length > 0 ||
    (await printsVersion());
  const highestLimit = Math.max(...limits);
  const minors = [
    ...(mayDifferOnOldest && oldestMinor < newestMinor ? [oldestMinor] : []),
    ...(highestLimit > newestMinor ? [highestLimit] : []),
  ];
  return minors.map(minor => capabilitiesOf({ ...options, kubeVersion: `1.${minor}` }));
}

/** Code that takes the Kubernetes version apart, to compare or print its numbers. */
const VERSION_PARTS = searchFor(
  /\b(?:Minor|semver)\b/,
  ({ parts }) =>
    (namesField(parts, 'Minor') || callsIn(parts, /^semver$/).length > 0) && /kube/i.test(JSON.stringify(parts)),
);

const RECENT_VERSION_RANGE = searchFor(/1\.(?:2[5-9]|[3-9]\d)/, action => recentLimitsIn(action).length > 0);

/** The minor versions at which an action's version ranges may start or stop matching, except very old or far ones. */
function recentLimitsIn({ parts }: TemplateAction): number[] {
  const ranges = [
    ...callsIn(parts, /^semverCompare$/).flatMap(({ args }) => stringIn(args[0]) ?? []),
    ...stringsIn(parts).filter(text => /^[<>~^]/.test(text)),
  ];
  return ranges
    .flatMap(range => [...range.matchAll(/(>=|<)? *v?1\.(\d+)(\.[1-9])?/g)])
    .flatMap(([, operator, minor, patch]) =>
      operator && !patch ? [Number(minor)] : [Number(minor), Number(minor) + 1],
    )
    .filter(minor => minor > OLDEST_MINOR && minor < newestMinor + FUTURE_MINORS);
}

/** Whether the chart may ask for an alpha or beta API that `helm template` would list although it is not served. */
export function asksForUnservedApi(input: ChartOnCluster): boolean {
  return mayUse(input, 'apiVersions') && hasCode(input, searchForUnservedApis(input.capabilities));
}

const searchForUnservedApis = perObject(({ apiVersions }: Capabilities) => {
  const isUnserved = (api: string): boolean =>
    API_NAME.test(api) && /(?:alpha|beta)\d+$/.test(api) && !isCustomApi(api) && !apiVersions.includes(api);
  return searchFor(/(?:alpha|beta)\d/, ({ parts }) => stringsIn(parts).some(isUnserved));
});

/** Splits a capability such as `apps/v1/Deployment`. For `apps/v1`, the kind is empty. */
export function kindIn(capability: string): Kind {
  const [, apiVersion = capability, kind = ''] = /^(.*)\/([A-Z]\w*)$/.exec(capability) ?? [];
  return { apiVersion, kind };
}

function apisAskedFor(actions: readonly TemplateAction[], { values }: ChartWithValues): string[] {
  const parts = actions.flatMap(action => action.parts);
  const literalNames = parts
    .filter(part => namesField([part], 'APIVersions'))
    .map(part => (part.kind === 'field' && part.names.at(-1) === 'Has' ? stringIn(part.args[0]) : undefined));
  // A name that is not written at the call may come from anywhere in the code, or from the values.
  const names = literalNames.includes(undefined)
    ? [...stringsIn(parts), ...leavesOf(values).map(([, value]) => value)]
    : literalNames;
  return [...new Set(names)].flatMap(name => (typeof name === 'string' && API_NAME.test(name) ? name : []));
}

function isCustomApi(api: string): boolean {
  const group = groupOf(kindIn(api).apiVersion);
  return !builtInGroups().has(group);
}

/** The built-in API groups, including those that Kubernetes has removed, such as `extensions`. */
const builtInGroups = once(
  () => new Set([...builtInKinds('1.0'), ...builtInKinds()].map(({ apiVersion }) => groupOf(apiVersion))),
);
