import { join } from 'node:path';
import { describeError } from '../base/errors';
import { inPrivateFolder } from '../base/private-folder';
import type { TaskResult } from '../output/ci/run-task';
import { download, faultOf, type ApiAccess } from './api';
import type { Job } from './job';
import type { TaskRequest } from './request';

const STAGES_WITH_A_PLAN = ['post_plan', 'pre_apply'];

/** Downloads a run's plan and configuration, and passes them to `check`. Any error gives a `failed` result. */
export async function downloadAndCheck(
  { stage, planUrl, configurationUrl, workingDirectory }: TaskRequest,
  access: ApiAccess,
  check: (files: Pick<Job, 'plan' | 'upload'>) => Promise<TaskResult>,
): Promise<TaskResult> {
  if (!STAGES_WITH_A_PLAN.includes(stage)) {
    const message = 'Nothing was checked: tfhelm works at the post-plan and pre-apply stages only.';
    return { status: 'passed', message, outcomes: [] };
  }
  if (planUrl === undefined) return failure('the request has no plan_json_api_url');
  return inPrivateFolder(async folder => {
    const [plan, archive] = [join(folder, 'plan.json'), join(folder, 'configuration.tar.gz')];
    const [planFault, archiveFault] = await Promise.all([
      faultOf(download(planUrl, plan, access.limits.planBytes, access)),
      configurationUrl && faultOf(download(configurationUrl, archive, access.limits.archiveBytes, access)),
    ]);
    if (planFault) return failure(`it could not be downloaded: ${planFault}`);
    if (configurationUrl === undefined) return check({ plan });
    if (archiveFault) return check({ plan, upload: { fault: `it could not be downloaded: ${archiveFault}` } });
    return check({ plan, upload: { archive, unpackTo: join(folder, 'source'), workingDirectory } });
  }).catch((error: unknown) => failure(describeError(error)));
}

function failure(reason: string): TaskResult {
  return { status: 'failed', message: `tfhelm could not check the plan: ${reason}`, outcomes: [] };
}
