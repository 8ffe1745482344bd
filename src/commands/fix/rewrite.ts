import { readFileSync, realpathSync } from 'node:fs';
import { compareText, groupBy, perObject } from '../../base/collections';
import { InputError, systemCause } from '../../base/errors';
import { statOf } from '../../base/stat';
import { decodeText } from '../../base/text';
import type { Shown } from '../../disclosure/shown';
import { type AppliedEdits, applyEdits } from '../../hcl/edit/apply';
import type { Edit } from '../../hcl/edit/edit';
import { ParseError, tryParse } from '../../hcl/parse-error';
import type { SourceFile } from '../../hcl/syntax';

/** One file's edits, applied in memory. */
export interface Rewrite extends AppliedEdits {
  readonly file: SourceFile;
  /** The file's path, with symbolic links resolved. */
  readonly realPath: string;
  /** The file's name in messages. */
  readonly name: Shown;
  readonly before: Buffer;
}

/** Identifies a file by its resolved path, since links can make one file a part of several modules. */
export const realPathOf = perObject(({ path }: SourceFile) => (statOf(path) ? realpathSync.native(path) : path));

/** Applies the edits in memory. Throws an `InputError` unless every edited file still parses. */
export function rewritesOf(edits: readonly Edit[], nameOf: (path: string) => Shown): Rewrite[] {
  const readBytes = (path: string): Buffer => {
    try {
      return readFileSync(path);
    } catch (error) {
      throw new InputError(`cannot read ${nameOf(path)}: ${systemCause(error)}. Nothing was changed.`);
    }
  };
  const editsOfOwnFiles = edits.filter(({ range }) => !range.file.downloaded);

  return [...groupBy(editsOfOwnFiles, ({ range }) => realPathOf(range.file))]
    .sort(([left], [right]) => compareText(left, right))
    .flatMap(([realPath, fileEdits]) => {
      const file = fileEdits[0]?.range.file;
      if (!file) return [];
      const name = nameOf(realPath);
      const before = readBytes(realPath);
      if (decodeText(before) !== file.text) {
        throw new InputError(`${name} changed while tfhelm ran. Nothing was changed; run it again.`);
      }
      const appliedEdits = tryParse(() => applyEdits(file, before, fileEdits));
      if (appliedEdits instanceof ParseError) {
        throw new InputError(
          `${name} would not parse after the fix, so nothing was changed. Run "terraform validate".`,
        );
      }
      return { file, realPath, name, before, ...appliedEdits };
    });
}
