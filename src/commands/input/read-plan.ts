import { dirname } from 'node:path';
import { InputError } from '../../base/errors';
import { parsePlan } from '../../terraform/plan/parse';
import { PlanError } from '../../terraform/plan/refusals';
import { isRootModuleOrUnit } from '../../terraform/terragrunt/unit-path';
import type { ReadOptions } from '../options';
import { readFileBytes, readStreamBytes } from './bytes';
import { LoadedPlan } from './loaded-plan';

/**
 * Reads a plan's JSON, or a saved plan through the engine's `show -json`. The path `-` is `options.stdin`.
 * @throws InputError, which names the input, when it is no usable plan.
 */
export async function readPlan(path: string, options: ReadOptions = {}): Promise<LoadedPlan> {
  try {
    const bytes = await (path === '-' && options.stdin ? readStreamBytes(options.stdin()) : readFileBytes(path));
    const folder = path !== '-' && isRootModuleOrUnit(dirname(path)) ? dirname(path) : undefined;
    try {
      return new LoadedPlan(parsePlan(bytes), folder);
    } catch (error) {
      if (!(error instanceof PlanError) || !['saved-plan', 'encrypted'].includes(error.refusal)) throw error;
      return await (await import('./saved-plan')).readSavedPlan(path, bytes, options);
    }
  } catch (error) {
    if (error instanceof InputError) error.message = `${path === '-' ? 'stdin' : path}: ${error.message}`;
    throw error;
  }
}
