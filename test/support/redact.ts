import { prepare } from '../../src/commands/prepare/from-plan';
import { parsePlan } from '../../src/terraform/plan/parse';
import { redact } from '../../src/redact/redact';

/** A function that redacts texts of one plan. */
export async function redactorOf(plan, options) {
  const analysis = await prepare(parsePlan(plan), options);
  return text => redact(text, analysis);
}
