import { once } from '../base/collections';
import type { DisclosureContext } from '../disclosure/values/inputs';
import { knownTextFromPlan, type EngineCall } from './errors/known-text';
import { createStreamFilter } from './errors/stream';
import type { StreamFilter } from './lines';
import { createRedactions } from './plan/redactions';

/** A filter for the stdout or stderr of `terraform apply FILE`. Each stream needs its own filter. */
export function createApplyFilter(context: DisclosureContext, call: EngineCall = {}): StreamFilter {
  const redactions = once(() => createRedactions(context));
  const outputs = new Map(context.plan.outputs.map(output => [output.name, output]));
  return createStreamFilter(knownTextFromPlan(context, call), (name, text) => {
    const output = outputs.get(name);
    return output !== undefined && redactions().mayShowAppliedOutput(output, text);
  });
}
