// What the service sends to a run's callback URL.
import { truncated } from '../base/wording';
import type { TaskResult } from '../output/ci/run-task';
import { printable } from '../output/printable';
import { patch, StatusError, type ApiAccess } from './api';
import type { TaskRequest } from './request';

/** From HashiCorp's schema of task results. */
const MAX_MESSAGE_LENGTH = 1000;
const REFUSED_CONTENT_STATUSES = [400, 413, 422];

export function callbackBody({ status, message, outcomes }: TaskResult): object {
  const data = outcomes.map(attributes => ({ type: 'task-result-outcomes', attributes }));
  return {
    data: {
      type: 'task-results',
      attributes: { status, message: truncated(printable(message), MAX_MESSAGE_LENGTH) },
      ...(data.length > 0 && { relationships: { outcomes: { data } } }),
    },
  };
}

export async function deliver(result: TaskResult, request: TaskRequest, access: ApiAccess): Promise<void> {
  const outcomes = request.takesOutcomes ? result.outcomes : [];
  try {
    await patch(request.callbackUrl, callbackBody({ ...result, outcomes }), access.limits.verdictAttempts, access);
  } catch (error) {
    // HashiCorp's documents disagree on the limits for outcomes, so a rejected result is sent again without them.
    if (outcomes.length === 0 || !(error instanceof StatusError) || !REFUSED_CONTENT_STATUSES.includes(error.status)) {
      throw error;
    }
    await deliver({ ...result, outcomes: [] }, request, access);
  }
}

/** Reports `running` until the work ends. It waits for the last such report, so that the verdict comes after it. */
export async function withHeartbeat<Result>(
  { callbackUrl }: TaskRequest,
  access: ApiAccess,
  work: Promise<Result>,
): Promise<Result> {
  const runningBody = callbackBody({ status: 'running', message: 'tfhelm is checking the plan.', outcomes: [] });
  let lastHeartbeat: Promise<unknown> = Promise.resolve();
  const timer = setInterval(() => {
    lastHeartbeat = lastHeartbeat
      .then(() => patch(callbackUrl, runningBody, access.limits.downloadAttempts, access))
      .catch(() => undefined);
  }, access.limits.heartbeatMs);
  try {
    return await work;
  } finally {
    clearInterval(timer);
    await lastHeartbeat;
  }
}
