import { spawn } from 'node:child_process';
import { platform } from 'node:os';
import { errorCode, InputError, systemCause } from '../../base/errors';
import type { Environment } from '../../chart/options';

/** Terraform, OpenTofu or Terragrunt, in one root module. */
export interface EngineProgram {
  readonly program: string;
  readonly folder: string;
  readonly env: Environment;
  /** An abort sends the engine one interrupt. The engine is never killed, since it may be writing state. */
  readonly signal: AbortSignal | undefined;
}

export type OutputStream = 'stdout' | 'stderr';

/** Nobody can answer a prompt, and the engine's advice on what to run next would name a temporary file. */
const UNATTENDED_ENV: Environment = {
  TF_INPUT: '0',
  TF_IN_AUTOMATION: '1',
  TG_NON_INTERACTIVE: 'true',
  TG_TF_FORWARD_STDOUT: 'true',
};

/** Waits for the engine without a time limit, and gives its exit status. Its output may hold any secret. @internal */
export function runEngine(
  { program, folder, env, signal }: EngineProgram,
  args: readonly string[],
  onOutput: (stream: OutputStream, chunk: Buffer) => void,
): Promise<number> {
  if (signal?.aborted) return Promise.reject(interrupted());
  return new Promise((resolve, reject) => {
    // A second interrupt makes Terraform exit without saving state. So it runs in its own process group, where Ctrl-C
    // does not reach it, and gets only the interrupt that is sent below. On Windows the console interrupts every
    // process, and no signal can be sent.
    const detached = signal !== undefined && platform() !== 'win32';
    const child = spawn(program, args, {
      cwd: folder,
      env: { ...env, ...UNATTENDED_ENV },
      stdio: ['ignore', 'pipe', 'pipe'],
      detached,
    });
    const stop = (): void => void child.kill('SIGINT');
    if (detached) signal.addEventListener('abort', stop);
    child.stdout.on('data', (chunk: Buffer) => onOutput('stdout', chunk));
    child.stderr.on('data', (chunk: Buffer) => onOutput('stderr', chunk));
    child.on('error', error => {
      const cause = errorCode(error) === 'ENOENT' ? 'it is not on PATH' : systemCause(error);
      reject(new InputError(`cannot run ${program}: ${cause}. --engine names another program.`));
    });
    child.on('close', status => {
      signal?.removeEventListener('abort', stop);
      resolve(status ?? 1);
    });
  });
}

/** Runs a command that changes nothing, and keeps its output in memory. @internal */
export async function captureEngine(
  engine: EngineProgram,
  args: readonly string[],
): Promise<{ readonly status: number } & Readonly<Record<OutputStream, Buffer>>> {
  const chunks: Record<OutputStream, Buffer[]> = { stdout: [], stderr: [] };
  const status = await runEngine(engine, args, (stream, chunk) => chunks[stream].push(chunk));
  if (engine.signal?.aborted) throw interrupted();
  return { status, stdout: Buffer.concat(chunks.stdout), stderr: Buffer.concat(chunks.stderr) };
}

function interrupted(): InputError {
  return new InputError('interrupted; nothing was applied');
}
