import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { InputError } from '../base/errors';
import { inPrivateFolder } from '../base/private-folder';
import { replaceFiles } from '../base/replace-file';
import { decodeText } from '../base/text';
import { errorText } from '../disclosure/outside-plan';
import type { Shown } from '../disclosure/shown';
import { isTerraformFile } from '../terraform/config/files';
import { engineFor } from './engine/choose';
import { assertUsableArguments, EngineError, reportsError } from './engine/errors';
import { captureEngine } from './engine/run';
import type { LoadedPlan } from './input/loaded-plan';
import { readPlan } from './input/read-plan';
import type { EngineCommandOptions, ReadOptions } from './options';
import { redact } from './redact';

export interface PlanOptions extends ReadOptions, EngineCommandOptions {
  /** Where to keep the saved plan, readable by its owner alone. Default: nowhere. */
  readonly out?: string | undefined;
}

export interface PlanResult {
  /** For `checkPlan()` or any other function that takes a plan. */
  readonly plan: LoadedPlan;
  /** The engine's text of the plan, redacted. Empty if redaction was refused. */
  readonly text: string;
  /** Why the text could not be redacted. */
  readonly refusal?: Shown;
}

/** 2 is what `-detailed-exitcode` gives for a plan with changes. */
const SUCCESS_STATUSES = [0, 2];
const REFRESH_LINE =
  // eslint-disable-next-line no-control-regex -- A line may start with colour codes.
  /^(?:\x1b\[[\d;]*m)*[\w-]+\.\S.*: (?:Refreshing state\.\.\.|Reading\.\.\.|Still reading\.\.\.|Read complete after ).*\n/gm;

/**
 * Runs the engine's `plan` in `options.source`, or else in the current folder.
 * @throws EngineError when planning fails.
 */
export async function plan(options: PlanOptions = {}): Promise<PlanResult> {
  const { args = [], out, colour } = options;
  assertUsableArguments(args);
  if (out !== undefined && isTerraformFile(basename(out))) {
    throw new InputError(`--out would overwrite one of Terraform's files, ${out}. Name another.`);
  }
  const engine = engineFor(options.source || '.', options);
  // The folder is not given the abort signal: after an abort, the engine may still write there until it ends.
  return inPrivateFolder(async scratch => {
    const file = join(scratch, 'plan.tfplan');
    const flags = ['-input=false', ...(colour ? [] : ['-no-color']), ...args, `-out=${file}`];
    const { status, stdout, stderr } = await captureEngine(engine, ['plan', ...flags]);
    // Stdout is dropped, since a failed plan prints a partial plan there, which cannot be redacted without its JSON.
    if (!SUCCESS_STATUSES.includes(status) || reportsError(stderr)) {
      throw new EngineError(`${engine.program} could not make a plan`, stderr, options);
    }
    const savedPlan = await readPlan(file, { ...options, source: engine.folder, engine: engine.program });
    if (out !== undefined) replaceFiles([{ realPath: out, after: readFileSync(file), mode: 0o600 }], () => out);
    return redact(savedPlan, decodeText(stdout), options).then(
      text => ({ plan: savedPlan, text: text.replace(REFRESH_LINE, '').trimStart() }),
      (error: unknown) => ({ plan: savedPlan, text: '', refusal: errorText(error) }),
    );
  });
}
