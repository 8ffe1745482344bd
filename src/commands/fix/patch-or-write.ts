import { relative } from 'node:path';
import { replaceFiles } from '../../base/replace-file';
import { withForwardSlashes } from '../../base/repository';
import type { Gate } from '../../disclosure/gate';
import { say, type Shown } from '../../disclosure/shown';
import type { Edit } from '../../hcl/edit/edit';
import { positionOf } from '../../hcl/position';
import { rewritesOf, type Rewrite } from './rewrite';

export interface EditOptions {
  /** The root module's folder, absolute. Files are named by their path from it. */
  readonly root: string;
  /** Decides which lines a patch may quote. */
  readonly gate: Gate;
  /** Whether to change the files instead of making a patch. */
  readonly write: boolean;
}

export interface EditOutcome {
  /** The patch is empty if the files were written, if there is no edit, or if the gate does not let it be shown. */
  readonly patch: string;
  /** Sentences that say what was done. There are none if there is no edit. */
  readonly notes: readonly Shown[];
}

/**
 * Makes a patch of the edits, or writes them to all files or none.
 * @throws InputError if a file cannot be read or written, or would no longer parse. No file has changed then.
 */
export async function patchOrWrite(edits: readonly Edit[], { root, gate, write }: EditOptions): Promise<EditOutcome> {
  const nameOf = (path: string): Shown => gate.file(withForwardSlashes(relative(root, path)));
  const rewrites = rewritesOf(edits, nameOf);
  if (rewrites.length === 0) return { patch: '', notes: [] };
  if (write) {
    replaceFiles(rewrites, nameOf);
    const notes = rewrites.map(rewrite => say`${rewrite.name}: changed ${changedLines([rewrite])}`);
    return { patch: '', notes };
  }

  const { patchOf } = await import('./patch');
  const patch = patchOf(rewrites, root, gate);
  const lines = changedLines(rewrites);
  if ('refusal' in patch) {
    const note = say`No patch is printed: ${patch.refusal}. Run this again with --write to change ${lines}.`;
    return { patch: '', notes: [note] };
  }
  const usage = say`The patch changes ${lines}. Give it to "git apply" in ${gate.file(patch.baseFolder)}, or run this again with --write.`;
  return { patch: patch.text, notes: [usage] };
}

function changedLines(rewrites: readonly Rewrite[]): Shown {
  const count = rewrites.reduce(
    (sum, { file, edits }) => sum + new Set(edits.map(({ range }) => positionOf(file, range.start).line)).size,
    0,
  );
  return count === 1 ? say`1 line` : say`${count} lines`;
}
