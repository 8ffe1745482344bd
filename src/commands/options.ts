import type { ChartOptions, Environment } from '../chart/options';
import type { ByteStream } from './input/bytes';

export interface SourceOptions {
  /** The root module's folder, or `false` for none. Default: the one that `readPlan()` found the plan in. */
  readonly source?: string | false | undefined;
  /** Read no source outside this folder, wherever a module call or a link leads. */
  readonly sourceWithin?: string | undefined;
  /** The environment, usually `process.env`: for `TF_DATA_DIR`, and for the engine. */
  readonly env?: Environment | undefined;
}

export interface EngineOptions {
  /** `terraform`, `tofu`, `terragrunt` or the path of one. Default: the one that the folder was initialised with. */
  readonly engine?: string | undefined;
  readonly env?: Environment | undefined;
  /** An abort sends the engine one interrupt. */
  readonly signal?: AbortSignal | undefined;
}

export interface EngineCommandOptions {
  /** More arguments for the engine, such as `-var-file=prod.tfvars`. */
  readonly args?: readonly string[] | undefined;
  /** Whether the engine is to colour its text. */
  readonly colour?: boolean | undefined;
}

export interface ReadOptions extends SourceOptions, EngineOptions {
  /** Gives the stream to read for the path `-`. */
  readonly stdin?: (() => ByteStream) | undefined;
}

export interface AnalyzeOptions extends SourceOptions {
  /** Add each release's changed values to its row. */
  readonly diffs?: boolean | undefined;
  /** Find and render the charts of the releases that change. */
  readonly charts?: ChartOptions | undefined;
  /** The ids of rules that are not to run. */
  readonly skipRules?: readonly string[] | undefined;
  /** Called with each internal error that did not end the run. The error's message may quote the plan. */
  readonly onInternalError?: ((error: unknown) => void) | undefined;
}

export interface ShowSensitive {
  /** Mask nothing. Only for a person at their own terminal. */
  readonly showSensitive?: boolean | undefined;
}
