import type { Command } from 'commander';
import { InputError } from '../../base/errors';
import { statOf } from '../../base/stat';
import type { LoadedPlan } from '../../commands/input/loaded-plan';
import { readPlan } from '../../commands/input/read-plan';
import type { ReadOptions } from '../../commands/options';
import { abortAndExit } from '../signals';
import { collectGarbage, optimiseSooner } from '../v8';

export interface PlanFlags {
  /** `false` after --no-source. */
  readonly source?: string | false;
  readonly engine?: string;
}

export const PLAN_HELP = 'a saved plan or its JSON, or - for stdin';
export const PLANS_HELP = 'saved plans or their JSON, folders of them, or - for stdin';

const LARGE_PLAN_BYTES = 1e6;
const BYTES_BETWEEN_GARBAGE_COLLECTIONS = 10e6;

export function addEngineFlag(command: Command): Command {
  return command.option(
    '--engine <program>',
    'terraform, tofu, terragrunt or a path (default: the one that initialised the folder)',
  );
}

export function addPlanFlags(command: Command): Command {
  return addEngineFlag(command)
    .option('--source <dir>', "the root module (default: the plan's folder, if it holds Terraform files)")
    .option('--no-source', 'use the plan alone');
}

export function readOptions({ source, engine }: PlanFlags): ReadOptions {
  return { source, engine, env: process.env, stdin };
}

function stdin(): typeof process.stdin {
  if (!process.stdin.isTTY) return process.stdin;
  throw new InputError('nothing is piped in. Run: terraform show -json plan.tfplan | tfhelm check -');
}

let bytesSinceGarbageCollection = 0;

/** `readPlan()`, with the tuning of V8 and the signal handlers that a library must leave alone. */
export function readPlanArgument(path: string, options: ReadOptions = {}): Promise<LoadedPlan> {
  if (bytesSinceGarbageCollection > BYTES_BETWEEN_GARBAGE_COLLECTIONS) {
    collectGarbage();
    bytesSinceGarbageCollection = 0;
  }
  const size = statOf(path)?.size ?? 0;
  bytesSinceGarbageCollection += size;
  if (size > LARGE_PLAN_BYTES) optimiseSooner();
  // A pipe has size 0. A saved plan from one is written to a temporary file, which must be removed on a signal.
  return readPlan(path, size > 0 ? options : { ...options, signal: options.signal ?? abortAndExit() });
}
