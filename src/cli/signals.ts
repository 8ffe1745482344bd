import { once } from '../base/collections';
import { printNote } from './terminal';

/** Each of these would end the process at once. */
export const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'] as const;

/**
 * Aborts on a stop signal, so that temporary files and child processes are cleaned up, and then lets the process end.
 */
export const abortAndExit = once((): AbortSignal => {
  const controller = new AbortController();
  for (const name of STOP_SIGNALS) {
    process.once(name, () => {
      controller.abort();
      // With the handler gone the signal ends the process, so a shell sees the usual status.
      process.kill(process.pid, name);
    });
  }
  return controller.signal;
});

/** Aborts on the first stop signal, and keeps the process alive through any more, so that the engine can save state. */
export function abortAndWait(): AbortSignal {
  const controller = new AbortController();
  for (const name of STOP_SIGNALS) {
    process.on(name, () => {
      if (controller.signal.aborted) printNote('Still waiting for the engine to stop, so that no state is lost.');
      controller.abort();
    });
  }
  return controller.signal;
}
