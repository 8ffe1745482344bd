import { InputError } from '../base/errors';
import type { ChartOptions } from '../chart/options';
import type { Release } from '../helm/release';
import { assertNoSecrets } from '../disclosure/output-scan';
import { valuesWithSource } from '../disclosure/values/source-documents';
import type { ReleaseRow } from '../output/report';
import type { DiffReport, ReleaseDiff } from '../output/diff/diff-report';
import type { Analysis } from '../analysis/analysis';
import { say } from '../disclosure/shown';
import type { OnlyShown } from '../disclosure/shown-change';
import { rowsByRelease } from './report/rows';
import { refusalNote, valuesNotes } from './report/values-notes';
import type { PlanInput } from '../terraform/plan/parse';
import { didYouMean, releasesFitting } from './input/find-releases';
import { forEachPlan, type ManyPlansOptions, type PlanResults } from './input/each-plan';
import { toLoadedPlan, type LoadedPlan } from './input/loaded-plan';
import type { ShowSensitive, SourceOptions } from './options';
import { prepare, withKubeObjects } from './prepare/from-plan';

export interface DiffOptions extends SourceOptions, ShowSensitive {
  /** Only the releases whose address or name fits one of these patterns, in which `*` is any text. */
  readonly releases?: readonly string[] | undefined;
  readonly charts?: ChartOptions | undefined;
}

interface PlanDiff {
  readonly releases: readonly ReleaseDiff[];
  /** The error message for each pattern that matches no release of this plan. */
  readonly patternErrors: ReadonlyMap<string, string>;
}

/**
 * What really changes in each release that the plan touches.
 * @throws InputError for a pattern that fits no release, changing or not.
 */
export async function diff(plan: PlanInput | LoadedPlan, options: DiffOptions = {}): Promise<DiffReport> {
  const diffs = [await diffPlan(toLoadedPlan(plan), options)];
  assertPatternsFit(diffs);
  return joinDiffs(diffs);
}

/** Like `diff()`, for files and folders of plans. With several plans, a release's `unit` is the label of its plan. */
export async function diffPlans(
  paths: readonly string[],
  options: DiffOptions & ManyPlansOptions = {},
): Promise<Omit<PlanResults<never>, 'results'> & { readonly report: DiffReport | undefined }> {
  const { results, ...rest } = await forEachPlan(paths, options, async ({ plan, label, source }) => {
    const { releases, patternErrors } = await diffPlan(plan, { ...options, source });
    return { patternErrors, releases: label === undefined ? releases : releases.map(row => ({ unit: label, ...row })) };
  });
  const errors = rest.inputFailures.length > 0 && { errors: rest.inputFailures };
  // A pattern that fits nothing may be meant for a plan that could not be read.
  if (!errors) assertPatternsFit(results);
  return { ...rest, report: results.length > 0 ? { ...joinDiffs(results), ...errors } : undefined };
}

function assertPatternsFit(diffs: readonly PlanDiff[]): void {
  for (const [pattern, message] of diffs[0]?.patternErrors ?? []) {
    if (diffs.every(({ patternErrors }) => patternErrors.has(pattern))) throw new InputError(message);
  }
}

function joinDiffs(diffs: readonly PlanDiff[]): OnlyShown<DiffReport> {
  return { formatVersion: 1, releases: diffs.flatMap(({ releases }) => releases) };
}

async function diffPlan(
  plan: LoadedPlan,
  { releases: patterns = [], charts, ...options }: DiffOptions,
): Promise<PlanDiff> {
  const fullAnalysis = await prepare(plan, options);
  const releasesByPattern = new Map(patterns.map(pattern => [pattern, releasesFitting(fullAnalysis, pattern)]));
  const matchingReleases = new Set([...releasesByPattern.values()].flat());
  const chosenReleases = fullAnalysis.releases.filter(
    release => patterns.length === 0 || matchingReleases.has(release),
  );
  const analysis = charts ? await withChartsOf(chosenReleases, fullAnalysis, charts) : fullAnalysis;
  const rows = await rowsByRelease(analysis, chosenReleases, { withDiffs: true });
  const releases = [...rows].map(([release, row]) => releaseDiff(analysis, release, row));
  const patternErrors = patterns
    .filter(pattern => releasesByPattern.get(pattern)?.length === 0)
    .map(
      pattern =>
        [pattern, `no release in the plan fits --release ${pattern}${didYouMean(fullAnalysis, pattern)}`] as const,
    );
  assertNoSecrets(releases, analysis);
  return { releases, patternErrors: new Map(patternErrors) };
}

/** Adds charts to the analysis, but renders them only for the given releases. */
async function withChartsOf(releases: readonly Release[], analysis: Analysis, charts: ChartOptions): Promise<Analysis> {
  const plan = { ...analysis.plan, resources: releases.map(({ resource }) => resource) };
  return {
    ...(await withKubeObjects({ ...analysis, plan, releases }, charts)),
    plan: analysis.plan,
    releases: analysis.releases,
  };
}

function releaseDiff(analysis: Analysis, release: Release, { chartDiff, ...row }: ReleaseRow): ReleaseDiff {
  const refusals = (valuesWithSource(analysis, release).planned()?.refusals ?? []).map(refusal =>
    refusalNote(analysis, refusal),
  );
  if (!row.changes && refusals.length === 0) refusals.push(say`tfhelm does not know what this action does`);
  return {
    ...row,
    changes: row.changes ?? [],
    refusals,
    notes: refusals.length > 0 ? [] : valuesNotes(analysis, release),
    ...chartDiff,
  };
}
