import { InputError } from '../../base/errors';
import { decodeText } from '../../base/text';
import { redactEngineErrors } from '../../redact/engine-errors';
import type { EngineCall } from '../../redact/errors/known-text';
import { MESSAGE_START } from '../../redact/errors/message';
import { withoutColour } from '../../redact/lines';

/** The engine failed before there was a plan. */
export class EngineError extends InputError {
  /** The engine's own errors, redacted. */
  readonly diagnostics: string;

  /** @internal */
  constructor(message: string, stderr: Uint8Array, call: EngineCall) {
    super(message);
    this.diagnostics = redactEngineErrors(decodeText(stderr), call);
  }
}

/**
 * Whether the engine reported an error. Terraform exits 0 after it fails to read a `-var-file`, with a plan made from
 * the defaults. Errors after which Terragrunt tried again do not count.
 * @internal
 */
export function reportsError(stderr: Uint8Array): boolean {
  const lastAttempt = withoutColour(decodeText(stderr)).split(' before retrying').at(-1) ?? '';
  return lastAttempt.split('\n').some(line => MESSAGE_START.exec(line)?.[1] === 'Error');
}

/** Flags that would take the plan or the output away from tfhelm, and why each is refused. */
const REFUSED_FLAGS = new Map([
  ['out', "give tfhelm's own --out FILE, before the --"],
  ['json', "give tfhelm's own --format json, before the --"],
  ['json-into', 'the file would hold text that is not redacted'],
]);

export function assertUsableArguments(args: readonly string[]): void {
  for (const argument of args) {
    const name = /^--?([^=]+)/.exec(argument)?.[1] ?? '';
    const reason = REFUSED_FLAGS.get(name);
    if (reason !== undefined) throw new InputError(`-${name} cannot be passed to the engine: ${reason}`);
  }
}
