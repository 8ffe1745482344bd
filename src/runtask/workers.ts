import { fork, type ChildProcess } from 'node:child_process';
import pLimit from 'p-limit';
import { InputError } from '../base/errors';
import type { Environment } from '../chart/options';
import type { TaskResult } from '../output/ci/run-task';
import type { Answer, Job } from './job';
import type { Limits } from './limits';

export interface Workers {
  /** @throws InputError when the job fails, or its worker dies or runs out of time. */
  run(job: Job): Promise<TaskResult>;
  /** Ends the idle workers. */
  close(): void;
}

/**
 * A pool of worker processes, not threads: a thread that ran out of memory inside JSON.parse would end the whole
 * service. `script` must answer each `Job` message with an `Answer`.
 */
export function createWorkers(script: string, limits: Limits, env: Environment = {}): Workers {
  const whenSlotIsFree = pLimit(limits.workers);
  const idleTimers = new Map<ChildProcess, NodeJS.Timeout>();

  function takeFromIdle(worker: ChildProcess): ChildProcess {
    clearTimeout(idleTimers.get(worker));
    idleTimers.delete(worker);
    return worker;
  }

  function end(worker: ChildProcess): void {
    takeFromIdle(worker).kill('SIGKILL');
  }

  function start(): ChildProcess {
    const worker = fork(script, {
      execArgv: [`--max-old-space-size=${limits.workerHeapMegabytes}`],
      env: { ...env, TFHELM_WORKER_MEMORY: String(limits.workerHeapMegabytes) },
      // What Node prints as it dies may quote the plan.
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
      // The worker gets its own process group, so that Ctrl-C does not stop a run that was already accepted.
      detached: true,
    });
    return worker.on('exit', () => takeFromIdle(worker)).on('error', () => end(worker));
  }

  async function run(job: Job): Promise<TaskResult> {
    const [idleWorker] = idleTimers.keys();
    const worker = idleWorker ? takeFromIdle(idleWorker) : start();
    try {
      const verdict = await sendJob(worker, job, limits);
      idleTimers.set(worker, setTimeout(end, limits.idleWorkerMs, worker));
      return verdict;
    } catch (error) {
      // Whatever went wrong may have left the worker unfit for another run.
      end(worker);
      throw error;
    }
  }

  return { run: job => whenSlotIsFree(run, job), close: () => [...idleTimers.keys()].forEach(end) };
}

function sendJob(worker: ChildProcess, job: Job, { analysisMs, workerHeapMegabytes }: Limits): Promise<TaskResult> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(fail, analysisMs, `the analysis took longer than ${analysisMs / 1000} s`);
    function fail(reason: string): void {
      clearTimeout(timer);
      reject(new InputError(reason));
    }
    const onError = (): void => fail('no worker could be started for the analysis');
    const onExit = (): void =>
      fail(
        `the analysis ended early, most likely because it ran out of memory (--worker-memory is ${workerHeapMegabytes} MB)`,
      );
    worker
      .on('error', onError)
      .on('exit', onExit)
      .once('message', (answer: Answer) => {
        clearTimeout(timer);
        worker.off('error', onError).off('exit', onExit);
        if ('fault' in answer) fail(answer.fault);
        else resolve(answer);
      });
    worker.send(job);
  });
}
