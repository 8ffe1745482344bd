import { knownTextWithoutPlan, type EngineCall } from './errors/known-text';
import { createStreamFilter } from './errors/stream';

/** Redacts the errors of an engine that failed before it made a plan. */
export function redactEngineErrors(text: string, call: EngineCall = {}): string {
  const filter = createStreamFilter(knownTextWithoutPlan(call), () => false);
  return filter.push(text) + filter.end();
}
