import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import type { Config } from '../config/config';
import { faultOf } from './api';
import { deliver, withHeartbeat } from './callback';
import type { ServiceCharts } from './job';
import type { Limits } from './limits';
import type { TaskRequest } from './request';
import { downloadAndCheck } from './run';
import { createWorkers } from './workers';

export interface QueueOptions {
  /** The origins to which a run's token may be sent. */
  readonly origins: readonly string[];
  readonly config: Config;
  readonly limits: Limits;
  readonly charts?: ServiceCharts | undefined;
  readonly workerScript: string;
  readonly log: (line: string) => void;
}

export interface Queue {
  /** An `accepted` run will get a verdict. */
  add(request: TaskRequest): 'accepted' | 'duplicate' | 'full';
  /** Takes no more runs, and waits for the accepted ones. */
  drain(): Promise<void>;
}

export function createQueue({ origins, config, limits, charts, workerScript, log }: QueueOptions): Queue {
  const workers = createWorkers(workerScript, limits, charts?.env);
  const whenSlotIsFree = pLimit(limits.activeRuns);
  const unfinishedRuns = new Map<string, Promise<void>>();
  const reportedIds = new Set<string>();
  let isDraining = false;

  async function run(request: TaskRequest): Promise<void> {
    const startTime = performance.now();
    await sleep(limits.startDelayMs);
    const access = { token: request.token, origins, limits };
    const pendingVerdict = whenSlotIsFree(() =>
      downloadAndCheck(request, access, files =>
        workers.run({ ...files, workspace: request.workspace, config, limits, charts }),
      ),
    );
    const verdict = await withHeartbeat(request, access, pendingVerdict);
    const fault = await faultOf(deliver(verdict, request, access));
    // A run whose verdict was lost is forgotten, so that it is checked again if HCP Terraform repeats the request.
    if (!fault) remember(request.id);
    const deliveryNote = fault ? `, NOT DELIVERED (${fault})` : '';
    log(
      `${request.label} ${request.stage} ${verdict.status} in ${Math.round(performance.now() - startTime)} ms${deliveryNote}: ${verdict.message}`,
    );
  }

  function remember(id: string): void {
    reportedIds.add(id);
    // A Set keeps its items in the order in which they were added.
    const [oldest] = reportedIds;
    if (oldest !== undefined && reportedIds.size > limits.rememberedRuns) reportedIds.delete(oldest);
  }

  return {
    add(request) {
      if (unfinishedRuns.has(request.id) || reportedIds.has(request.id)) return 'duplicate';
      if (isDraining || unfinishedRuns.size >= limits.acceptedRuns) return 'full';
      unfinishedRuns.set(
        request.id,
        run(request).finally(() => unfinishedRuns.delete(request.id)),
      );
      return 'accepted';
    },
    async drain() {
      isDraining = true;
      await Promise.all(unfinishedRuns.values());
      workers.close();
    },
  };
}
