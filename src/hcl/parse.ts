import { perObject } from '../base/collections';
import { parseJsonFile } from './json';
import { parseNativeFile } from './native/body';
import { readBareTemplate } from './native/expression';
import { Scanner } from './native/scanner';
import { ParseError, tryParse } from './parse-error';
import type { Expression, ParsedFile, SourceFile } from './syntax';

export function isJsonSyntax({ path }: SourceFile): boolean {
  return path.endsWith('.json');
}

/** Parses a file once, in the syntax that its name gives. Throws a `ParseError`. */
export const parseFile = perObject((file: SourceFile): ParsedFile =>
  isJsonSyntax(file) ? parseJsonFile(file) : parseNativeFile(file),
);

/**
 * Parses the text of a file that `templatefile` renders. It gets no ranges, so it is never quoted or edited as if it
 * were a Terraform file. `undefined` if it does not parse.
 */
export function parseTemplate(text: string): Expression | undefined {
  const template = tryParse(() => readBareTemplate(new Scanner(text, () => undefined)));
  return template instanceof ParseError ? undefined : template;
}
