import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { StringDecoder } from 'node:string_decoder';
import type { Analysis } from '../analysis/analysis';
import { InputError } from '../base/errors';
import { replaceFiles } from '../base/replace-file';
import { createApplyFilter } from '../redact/apply-filter';
import { replacingStateDump } from '../redact/state-dump';
import { assertUsableArguments } from './engine/errors';
import { runEngine, type OutputStream } from './engine/run';
import type { LoadedPlan } from './input/loaded-plan';
import type { AnalyzeOptions, EngineCommandOptions, SourceOptions } from './options';
import { prepare } from './prepare/from-plan';

export interface ApplyOptions extends SourceOptions, EngineCommandOptions, Pick<AnalyzeOptions, 'onInternalError'> {
  /** Gets the engine's output as it comes, redacted. */
  readonly onOutput: (stream: OutputStream, text: string) => void;
}

/**
 * Applies a saved plan from `readPlan()`, and says whether the engine succeeded. It checks nothing, so call
 * `checkPlan()` first. Once the engine has started, this always waits for it to end.
 */
export async function apply(plan: LoadedPlan, options: ApplyOptions): Promise<boolean> {
  const { args = [], colour, source, sourceWithin, env } = options;
  const { engine, path } = plan.saved ?? {};
  if (!engine || path === undefined) {
    throw new InputError('only a saved plan in a file can be applied. Write one with: tfhelm plan --out plan.tfplan');
  }
  assertUsableArguments(args);
  const analysis = await prepare(plan, { source, sourceWithin, env });
  const writers = {
    stdout: redactingWriter('stdout', analysis, options),
    stderr: redactingWriter('stderr', analysis, options),
  };
  const flags = ['-input=false', ...(colour ? [] : ['-no-color']), ...args];
  const status = await runEngine(engine, ['apply', ...flags, resolve(path)], (stream, chunk) => writers[stream](chunk));
  writers.stdout();
  writers.stderr();
  return status === 0;
}

/**
 * Gives a function to call with each chunk, and with no argument at the end. The function never throws, since that
 * would close the apply's pipes.
 */
function redactingWriter(stream: OutputStream, analysis: Analysis, options: ApplyOptions): (chunk?: Buffer) => void {
  const decoder = new StringDecoder();
  const applyFilter = createApplyFilter(analysis, options);
  const filter = stream === 'stderr' ? replacingStateDump(applyFilter, saveState) : applyFilter;
  return chunk => {
    try {
      const text = chunk ? filter.push(decoder.write(chunk)) : filter.push(decoder.end()) + filter.end();
      if (text !== '') options.onOutput(stream, text);
    } catch (error) {
      options.onInternalError?.(error);
    }
  };
}

/**
 * Saves a state that the engine printed, and gives the text to print instead. If it cannot be saved, the state itself
 * is printed: losing the only copy would be worse than showing its secrets.
 */
function saveState(state: string): string {
  const path = join(tmpdir(), `tfhelm-${crypto.randomUUID()}.tfstate`);
  try {
    replaceFiles([{ realPath: path, after: state, mode: 0o600 }], name => name);
    return `tfhelm saved the state that could not be stored to ${path}. It is the only copy, and holds secrets: store it with "state push", then delete it.\n`;
  } catch {
    return `tfhelm could not save the state to a file either, so it follows with its secrets unmasked.\n${state}`;
  }
}
