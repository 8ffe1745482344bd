import type { ConfigurationSnapshot } from '../../terraform/config/source';
import { parsePlan, type PlanInput } from '../../terraform/plan/parse';
import type { Plan } from '../../terraform/plan/plan';
import type { EngineProgram } from '../engine/run';

/** The result of `readPlan()`. It holds every secret of the plan: pass it to a command, and never log it. */
export class LoadedPlan {
  /** @internal */
  constructor(
    /** @internal */
    readonly plan: Plan,
    /** The root module that the plan lies in or was shown from. */
    readonly rootModule?: string,
    /** @internal */
    readonly saved?: SavedPlan,
  ) {}
}

/** The extra data of a plan that was saved by `terraform plan -out`. @internal */
export interface SavedPlan {
  readonly engine: EngineProgram;
  /** Absent when the plan came through a pipe. */
  readonly path: string | undefined;
  readonly snapshot: ConfigurationSnapshot | undefined;
}

export function toLoadedPlan(input: PlanInput | LoadedPlan): LoadedPlan {
  return input instanceof LoadedPlan ? input : new LoadedPlan(parsePlan(input));
}
