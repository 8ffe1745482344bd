import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { InputError } from '../../base/errors';
import { errorText, userText } from '../../disclosure/outside-plan';
import { say, type Shown } from '../../disclosure/shown';
import type { InputFailure } from '../../output/run';
import { isRootModuleOrUnit, isTerragruntUnit } from '../../terraform/terragrunt/unit-path';
import type { AnalyzeOptions, ReadOptions } from '../options';
import { sourceFolder } from '../prepare/from-plan';
import type { LoadedPlan } from './loaded-plan';
import { distinctPaths } from './paths';
import { isOtherJson, planFilesOf, type PlanFile } from './plan-files';
import { readPlan } from './read-plan';

export interface ManyPlansOptions extends ReadOptions, Pick<AnalyzeOptions, 'onInternalError'> {
  /** Whether this run writes the file. Such a file is skipped when a folder is searched for plans. */
  readonly isOutput?: ((path: string) => boolean) | undefined;
  /** Replaces `readPlan()`. The CLI uses it to free the previous plan's memory first. */
  readonly read?: typeof readPlan | undefined;
}

/** One plan of a run. */
export interface PlanUnit extends PlanFile {
  readonly label: Shown | undefined;
  readonly plan: LoadedPlan;
  readonly source: string | false;
}

export interface PlanResults<Result> {
  readonly results: Result[];
  readonly inputFailures: InputFailure[];
  /** The number of JSON files in the folders that were skipped because they are not plans. */
  readonly passedOver: number;
}

/** Runs `work` on each plan in some files and folders, one plan at a time. A bad plan does not stop the others. */
export async function forEachPlan<Result>(
  paths: readonly string[],
  options: ManyPlansOptions,
  work: (unit: PlanUnit) => Promise<Result>,
): Promise<PlanResults<Result>> {
  const collected: Omit<PlanResults<Result>, 'passedOver'> = { results: [], inputFailures: [] };

  /** Reads one file and records its result or failure. Gives false if the file is not a plan at all. */
  async function visit(file: PlanFile): Promise<boolean> {
    const { path } = file;
    const label = file.label === undefined ? undefined : userText(file.label);
    try {
      const source = sourceOption(file, options.source);
      const plan = await (options.read ?? readPlan)(path, { ...options, source });
      collected.results.push(await work({ ...file, label, plan, source: sourceFolder(plan, { source }) ?? false }));
    } catch (error) {
      if (file.subfolder !== undefined && isOtherJson(path, error)) return false;
      if (!(error instanceof InputError)) options.onInternalError?.(error);
      const message = errorText(error);
      const needsNoLabel = label === undefined || [userText(path), label].some(name => message.startsWith(`${name}: `));
      collected.inputFailures.push({ unit: label, message: needsNoLabel ? message : say`${label}: ${message}` });
    }
    return true;
  }

  // Arguments may overlap, as `plans` and `plans/prod` do.
  const [visitedPlans, otherFiles] = [new Set<string>(), new Set<string>()];
  const uniquePaths = distinctPaths(paths);
  for (const path of uniquePaths) {
    try {
      let planCount = 0;
      for (const file of planFilesOf(path, uniquePaths.length === 1)) {
        if (file.subfolder !== undefined && options.isOutput?.(file.path)) continue;
        const key = file.path === '-' ? file.path : resolve(file.path);
        if (visitedPlans.has(key) || (await visit(file))) {
          visitedPlans.add(key);
          planCount++;
        } else {
          otherFiles.add(key);
        }
      }
      if (planCount === 0) {
        throw new InputError(`${path}: the folder holds no plan. Write one with: terraform plan -out plan.tfplan`);
      }
    } catch (error) {
      collected.inputFailures.push({ unit: userText(path), message: errorText(error) });
    }
  }
  return { ...collected, passedOver: otherFiles.size };
}

/**
 * The source folder of one plan. The source of `plans/prod/plan.json` is `prod` under `--source`, or without that flag,
 * the Terragrunt unit `prod` in the current folder.
 */
function sourceOption({ path, subfolder }: PlanFile, source: ReadOptions['source']): ReadOptions['source'] {
  if (
    source === undefined &&
    subfolder !== undefined &&
    isTerragruntUnit(subfolder) &&
    !isRootModuleOrUnit(dirname(path))
  ) {
    return subfolder;
  }
  if (!source || subfolder === undefined || subfolder === '.') return source;
  const sameSubfolder = join(source, subfolder);
  if (!existsSync(sameSubfolder)) return source;
  return isRootModuleOrUnit(sameSubfolder) && sameSubfolder;
}
