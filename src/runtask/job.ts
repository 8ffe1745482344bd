import { readFileSync } from 'node:fs';
import { describeError, InputError } from '../base/errors';
import type { ChartOptions } from '../chart/options';
import { checkPlan } from '../commands/check';
import type { Config } from '../config/config';
import { formatTaskResult, type TaskResult } from '../output/ci/run-task';
import { inputFailureOf } from '../output/run';
import { unpack } from './archive';
import type { Limits } from './limits';
import { rootModuleIn, type RootModule } from './root-module';

interface Upload {
  readonly archive: string;
  readonly unpackTo: string;
  readonly workingDirectory: string;
}

interface Fault {
  readonly fault: string;
}

/** Where the service may take charts from. A run cannot change that, and is never checked against a cluster. */
export interface ServiceCharts extends Pick<
  ChartOptions,
  'directories' | 'pull' | 'plainHttp' | 'apiVersions' | 'kubeVersion' | 'timeoutSeconds' | 'env'
> {
  readonly origins: readonly string[];
}

/** What a worker is sent. */
export interface Job {
  /** The path of the downloaded plan JSON. */
  readonly plan: string;
  /** The run's configuration archive. Absent when the request has no URL for it. */
  readonly upload?: Upload | Fault;
  /** The name of the HCP Terraform workspace, which an ignore's `unit` is matched against. */
  readonly workspace: string;
  /** The service's own configuration. A `.tfhelm.yaml` in the upload is never read. */
  readonly config: Config;
  readonly limits: Limits;
  readonly charts?: ServiceCharts | undefined;
}

export type Answer = TaskResult | Fault;

export async function runJob({ plan, upload, workspace, config, limits, charts }: Job): Promise<Answer> {
  try {
    const root: Partial<RootModule & Fault> =
      upload && 'archive' in upload ? unpackRootModule(upload, limits, charts !== undefined) : (upload ?? {});
    // Without `sourceWithin`, a module's `source` could lead to the server's own files, which findings would quote.
    const run = await checkPlan(readFileSync(plan), {
      config,
      unit: workspace,
      source: root.directory,
      sourceWithin: root.uploadFolder,
      charts: charts && { ...charts, restricted: { origins: charts.origins, folder: root.uploadFolder } },
    });
    const strictFailures =
      root.fault && config.strict ? [inputFailureOf(new InputError('Strict mode needs the configuration'))] : [];
    const result = formatTaskResult(
      { ...run, inputFailures: [...run.inputFailures, ...strictFailures] },
      root.pathInUpload,
    );
    const remark = root.fault ? ` The plan was checked without the configuration, since ${root.fault}.` : '';
    return { ...result, message: result.message + remark };
  } catch (error) {
    return { fault: describeError(error) };
  }
}

function unpackRootModule(
  { archive, unpackTo, workingDirectory }: Upload,
  limits: Limits,
  withCharts: boolean,
): RootModule | Fault {
  try {
    unpack(archive, unpackTo, limits, withCharts);
    return rootModuleIn(unpackTo, workingDirectory);
  } catch (error) {
    if (error instanceof InputError) return { fault: error.message };
    throw error;
  }
}
