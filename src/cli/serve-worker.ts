// The process in which `tfhelm serve` analyses plans. It ends by itself when the service is gone.
import { Worker } from 'node:worker_threads';
import { runJob, type Job } from '../runtask/job';
import { STOP_SIGNALS } from './signals';

/** Kills the worker when it uses too much memory. It runs in a second thread, since the analysis blocks the first. */
const MEMORY_WATCH_SCRIPT = `
  const { workerData: maxBytes } = require('node:worker_threads');
  const atStart = process.memoryUsage.rss();
  setInterval(() => process.memoryUsage.rss() - atStart > maxBytes && process.kill(process.pid, 'SIGKILL'), 50);
`;

export function serveJobs(maxMegabytes: number): Promise<unknown> {
  // A supervisor such as systemd signals every process of a service, and accepted work must still finish.
  for (const name of STOP_SIGNALS) process.on(name, () => undefined);
  // Bun, which runs the binary, has no --max-old-space-size.
  if ('bun' in process.versions) {
    new Worker(MEMORY_WATCH_SCRIPT, { eval: true, workerData: maxMegabytes * 1e6 }).unref();
  }
  process.on('message', (job: Job) => {
    void runJob(job).then(answer => process.send?.(answer));
  });
  return new Promise(resolve => process.on('disconnect', resolve));
}
