import type { Analysis } from '../../analysis/analysis';
import type { ChartOptions } from '../../chart/options';
import { createGate } from '../../disclosure/gate';
import { takesHelmValues } from '../../disclosure/unmasked';
import { releasesOf, type Release } from '../../helm/release';
import { loadWriteOnlyLists } from '../../helm/values/write-only';
import type { Source } from '../../terraform/config/source';
import { createEvaluator } from '../../helm/evaluator';
import type { Plan } from '../../terraform/plan/plan';
import { unitFolderOf } from '../../terraform/terragrunt/unit-path';
import { LoadedPlan } from '../input/loaded-plan';
import type { AnalyzeOptions, ShowSensitive, SourceOptions } from '../options';

/** Builds the analysis. All asynchronous work, such as running helm, is done here, so that rules can be pure. */
export async function prepare(
  input: Plan | LoadedPlan,
  options: AnalyzeOptions & ShowSensitive = {},
): Promise<Analysis> {
  const loadedPlan = input instanceof LoadedPlan ? input : new LoadedPlan(input);
  const { plan } = loadedPlan;
  const source = await sourceOf(loadedPlan, options);
  const evaluator = createEvaluator(plan, source);
  loadWriteOnlyLists(evaluator);
  const analysis = { plan, source, evaluator, releases: releasesOf(plan), gate: createGate(plan, evaluator, options) };
  return withKubeObjects(analysis, options.charts);
}

/** Adds each release's objects, from the charts, the cluster or the plan's `manifest`, if any of those is given. */
export async function withKubeObjects(analysis: Analysis, options: ChartOptions | undefined): Promise<Analysis> {
  const hasManifest = ({ resource, before, after }: Release): boolean =>
    resource.action !== 'no-op' && (after?.manifest ?? before?.manifest) !== undefined;
  if (!options && !analysis.releases.some(hasManifest)) return analysis;
  return (await import('../../analysis/upgrade/foresee')).foreseeApply(analysis, options);
}

export function sourceFolder({ rootModule }: LoadedPlan, { source }: SourceOptions): string | undefined {
  return source === false ? undefined : (source ?? rootModule);
}

/** A plan without Helm resources needs no source, but the folder is still opened so that a wrong one is refused. */
async function sourceOf(loadedPlan: LoadedPlan, options: SourceOptions): Promise<Source | undefined> {
  const { plan } = loadedPlan;
  const source = sourceFolder(loadedPlan, options);
  if (source === undefined) return undefined;
  const unitFolder = options.sourceWithin === undefined ? unitFolderOf(source) : undefined;
  const unit =
    unitFolder === undefined
      ? undefined
      : (await import('../../terraform/terragrunt/unit')).openUnit(
          unitFolder,
          source,
          options.env?.['TG_DOWNLOAD_DIR'],
        );
  if (unitFolder !== undefined && !unit && !loadedPlan.saved?.snapshot) return undefined;
  const { openSource } = await import('../../terraform/config/open');
  const openedSource = openSource(source, {
    engine: plan.byTerraform ? 'terraform' : undefined,
    within: options.sourceWithin,
    dataDirectory: options.env?.['TF_DATA_DIR'],
    snapshot: loadedPlan.saved?.snapshot,
    unit,
  });
  return plan.resources.some(takesHelmValues) ? openedSource : undefined;
}
