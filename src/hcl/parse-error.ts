import { positionOf } from './position';
import type { SourceFile } from './syntax';

/**
 * Limits the depth of a syntax tree, since the code that walks it recurses. Each block, bracket, operator and selector
 * counts as a level.
 */
export const MAX_DEPTH = 500;

export const NESTS_TOO_DEEPLY = `it nests more than ${MAX_DEPTH} levels deep`;

/** Text that is not valid HCL. The message never quotes it, since any part of a file can be a secret. */
export class ParseError extends Error {
  constructor(
    readonly offset: number,
    message: string,
  ) {
    super(message);
  }

  describe(file: SourceFile): string {
    return `the file does not parse at line ${positionOf(file, this.offset).line}: ${this.message}`;
  }
}

/** Returns a `ParseError` instead of throwing it. */
export function tryParse<Result>(parse: () => Result): Result | ParseError {
  try {
    return parse();
  } catch (error) {
    if (error instanceof ParseError) return error;
    throw error;
  }
}
