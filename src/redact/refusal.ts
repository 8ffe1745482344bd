import { InputError } from '../base/errors';

const USAGE = 'Run: terraform show plan.tfplan | tfhelm redact plan.json';

/** The error for text that cannot be redacted with certainty. `reason` must not quote the text. */
export function refusal(reason: string, line?: number): InputError {
  return new InputError(`${reason}${line === undefined ? '' : ` (line ${line + 1})`}, so nothing is printed. ${USAGE}`);
}

export function unreadableLayout(line: number): InputError {
  return refusal('the text is cut short, or not laid out as Terraform prints a plan', line);
}

export function notOfThisPlan(difference: string, line?: number): InputError {
  return refusal(`the text is not of this plan: ${difference}`, line);
}
