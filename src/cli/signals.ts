import { once } from '../base/collections';
import { printNote } from './terminal';

/** The signals that ask a process to stop, and end it at once unless they are handled. */
export const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'] as const;

/** Aborts on a stop signal, to clean up temporary files and child processes, and then lets the process end. */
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
