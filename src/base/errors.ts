/** tfhelm cannot do the job. The message is printed: it names the cause and remedy, and never quotes the input. */
export class InputError extends Error {
  override readonly name: string = 'InputError';
}

const SYSTEM_CAUSES: Readonly<Record<string, string>> = {
  ENOENT: 'no such file or folder',
  EACCES: 'permission denied',
  EPERM: 'permission denied',
  EISDIR: 'it is a folder',
  ENOTDIR: 'a part of the path is not a folder',
  ENOSPC: 'the disk is full',
  EDQUOT: 'the disk quota is used up',
  EFBIG: 'the file would be too large',
  EROFS: 'the file system is read-only',
};

export function errorCode(error: unknown): string | undefined {
  const code = (error as { code?: unknown } | null | undefined)?.code;
  return typeof code === 'string' ? code : undefined;
}

/** Says why a system call failed. Node's own message is not used, because it quotes paths. */
export function systemCause(error: unknown): string {
  const code = errorCode(error) ?? 'unknown error';
  return SYSTEM_CAUSES[code] ?? code;
}

export const TOO_DEEP =
  'locals, modules or values nest too deeply to follow. tfhelm handles several hundred levels; try --no-source.';

export function isStackOverflow(error: unknown): boolean {
  return String(error).startsWith('RangeError: Maximum call stack');
}

/** The stack frames of an error. The message is left out, because it can quote the plan and can span lines. */
export function stackFrames(error: unknown): string[] {
  const { message = '', stack = '' } = (error ?? {}) as Partial<Error>;
  if (!stack.includes(message)) return [];
  const lines = stack.slice(stack.indexOf(message) + message.length).split('\n');
  return lines.filter(line => line.startsWith('    at '));
}

/** What may be printed for any thrown value. Other errors' messages can quote the plan, so only their kind is given. */
export function describeError(error: unknown): string {
  if (error instanceof InputError) return error.message;
  if (isStackOverflow(error)) return TOO_DEEP;
  const kind = errorCode(error) ?? (error instanceof Error ? error.name : 'unknown');
  return `internal error (${kind}); its details are withheld because they may quote the plan. Please report it, with the stack frames that TFHELM_DEBUG=1 prints.`;
}
