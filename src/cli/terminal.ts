import { fstatSync, writeSync } from 'node:fs';
import { cached } from '../base/collections';
import { errorCode, InputError, stackFrames, systemCause } from '../base/errors';
import { statOf } from '../base/stat';
import { printable, printableLog } from '../output/printable';

export const EXIT_FINDINGS = 1;
export const EXIT_UNCHECKED = 2;

const CLEAR_LINE = '\r\u001b[K';

type StreamName = 'stdout' | 'stderr';

const DESCRIPTORS = { stdout: 1, stderr: 2 } as const;

/** Opening `process.stdout` takes about 4 ms, so a stream is opened only when it is needed. */
const openStreams = new Map<StreamName, NodeJS.WriteStream>();

/** Opens a stream and ignores its errors. Otherwise a failed write would end the process in the middle of its work. */
function open(name: StreamName): NodeJS.WriteStream {
  return cached(openStreams, name, () => process[name].on('error', () => undefined));
}

/** The stream, if it is a terminal. Files, pipes and /dev/null are ruled out first, to save opening the stream. */
function terminalAt(name: StreamName): NodeJS.WriteStream | undefined {
  const stats = fstatSync(DESCRIPTORS[name]);
  const mayBeTerminal = stats.isCharacterDevice() && stats.rdev !== statOf('/dev/null')?.rdev;
  return mayBeTerminal && process[name].isTTY ? open(name) : undefined;
}

/** Counted here, since Bun's `writableLength` is 0 even while text waits for a full pipe. */
let unfinishedWrites = 0;

/** Writes text without escaping it. A failed write is ignored. */
export function write(name: StreamName, text: string): void {
  unfinishedWrites++;
  open(name).write(text, () => unfinishedWrites--);
}

export function isAllWritten(): boolean {
  return unfinishedWrites === 0;
}

/** The colour and width for text that goes to stdout. */
export function terminalStyle(): { readonly colour: boolean; readonly width: number | undefined } {
  const { env } = process;
  const terminal = terminalAt('stdout');
  return {
    colour: terminal !== undefined && !env['NO_COLOR'] && env['TERM'] !== 'dumb',
    width: (terminal ? terminal.columns : Number(env['COLUMNS'])) || undefined,
  };
}

/** Writes the engine's redacted text. A failed write is ignored. */
export function printEngineText(stream: StreamName, text: string): void {
  write(stream, printableLog(text));
}

/** Writes a result. A reader that has gone away, as `head` does, is no failure. */
export function print(text: string): Promise<void> {
  const bytes = Buffer.from(text);
  const bytesWritten = (terminalAt('stdout') ?? openStreams.has('stdout')) ? 0 : writeToDescriptor(bytes);
  if (bytesWritten === bytes.length) return Promise.resolve();
  return new Promise((resolve, reject) => {
    open('stdout').write(bytes.subarray(bytesWritten), error => {
      if (!error || ['EPIPE', 'ERR_STREAM_DESTROYED'].includes(errorCode(error) ?? '')) resolve();
      else reject(new InputError(`cannot write the result: ${systemCause(error)}`));
    });
  });
}

/**
 * Writes without opening the stream, and gives the number of bytes written. `print` passes the rest to the stream,
 * which can wait for a full pipe and reports failures.
 */
function writeToDescriptor(bytes: Buffer): number {
  try {
    return writeSync(DESCRIPTORS.stdout, bytes);
  } catch {
    return 0;
  }
}

/** Writes a line to stderr, where everything but the result goes. */
export function printNote(message: string): void {
  write('stderr', `${printable(message)}\n`);
}

export function printError(message: string): void {
  printNote(`tfhelm: ${message}`);
}

/** With `TFHELM_DEBUG=1`, says where an internal error was thrown. */
export function printStackFrames(error: unknown): void {
  if (process.env['TFHELM_DEBUG'] === '1' && !(error instanceof InputError)) stackFrames(error).forEach(printNote);
}

/** Replaces the progress line, if stderr is a terminal. An empty `line` clears it. */
export function showProgress(line: string): void {
  const terminal = process.env['TERM'] === 'dumb' ? undefined : terminalAt('stderr');
  terminal?.write(`${CLEAR_LINE}${line.slice(0, (terminal.columns || Infinity) - 1)}`);
}
