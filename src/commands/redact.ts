import { InputError, systemCause } from '../base/errors';
import { decodeText } from '../base/text';
import { redact as redactText } from '../redact/redact';
import type { PlanInput } from '../terraform/plan/parse';
import { PlanError } from '../terraform/plan/refusals';
import { readStreamBytes, type ByteStream } from './input/bytes';
import { toLoadedPlan, type LoadedPlan } from './input/loaded-plan';
import type { SourceOptions } from './options';
import { prepare } from './prepare/from-plan';

/**
 * Terraform's text of a plan, made safe to post.
 * @throws InputError when the text is not of this plan, or cannot be read with certainty.
 */
export async function redact(
  plan: PlanInput | LoadedPlan,
  text: string | ByteStream,
  { source, sourceWithin, env }: SourceOptions = {},
): Promise<string> {
  const analysis = await prepare(toLoadedPlan(plan), { source, sourceWithin, env });
  return redactText(typeof text === 'string' ? text : await readText(text), analysis);
}

function readText(stream: ByteStream): Promise<string> {
  return readStreamBytes(stream).then(decodeText, (error: unknown) => {
    const cause = error instanceof PlanError ? 'it is larger than 500 MB' : systemCause(error);
    throw new InputError(`cannot read the text: ${cause}, so nothing is printed`);
  });
}
