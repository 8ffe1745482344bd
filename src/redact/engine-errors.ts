import { knownWithoutPlan, type EngineCall } from './errors/known-text';
import { createStreamFilter } from './errors/stream';

/** What an engine printed when it made no plan, without anything that may quote a secret. */
export function redactEngineErrors(text: string, call: EngineCall = {}): string {
  const filter = createStreamFilter(knownWithoutPlan(call), () => false);
  return filter.push(text) + filter.end();
}
