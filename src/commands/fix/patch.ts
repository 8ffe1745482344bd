import { FILE_HEADERS_ONLY, formatPatch, type StructuredPatchHunk } from 'diff';
import { isUtf8 } from 'node:buffer';
import { foldersUpFrom, pathWithin, repositoryRoot } from '../../base/repository';
import { printable } from '../../output/printable';
import type { Gate } from '../../disclosure/gate';
import { say, type Shown } from '../../disclosure/shown';
import { lineStarts, positionOf } from '../../hcl/position';
import type { Range } from '../../hcl/syntax';
import type { Edit } from '../../hcl/edit/edit';
import { editedText } from '../../hcl/edit/pieces';
import { textIn } from '../../hcl/edit/layout';
import type { Rewrite } from './rewrite';

const MAX_CONTEXT_LINES = 3;
const BOM = '\ufeff';

/** A patch and the folder that its paths start from, or the reason why it may not be shown. */
type Patch = { readonly text: string; readonly baseFolder: string } | { readonly refusal: Shown };

/** Lines that change together, from `first` to `last` inclusive, counted from 0. */
interface ChangedLines {
  readonly first: number;
  last: number;
  readonly edits: Edit[];
}

export function patchOf(rewrites: readonly Rewrite[], root: string, gate: Gate): Patch {
  // Paths start from the top of the repository, since `git apply` silently skips those outside the current folder.
  const commonFolder =
    foldersUpFrom(root).find(folder => rewrites.every(({ realPath }) => pathWithin(folder, realPath) !== undefined)) ??
    root;
  const baseFolder = repositoryRoot(commonFolder) ?? commonFolder;
  let text = '';
  for (const rewrite of rewrites) {
    const hunks = hunksOf(rewrite, gate);
    if (!Array.isArray(hunks)) return { refusal: hunks };
    const path = pathWithin(baseFolder, rewrite.realPath) ?? rewrite.realPath;
    // Git needs a tab after a file name that has spaces, and `formatPatch` writes the tab only if there is a header.
    const header = path.includes(' ') ? ' ' : undefined;
    text += formatPatch(
      { oldFileName: `a/${path}`, newFileName: `b/${path}`, oldHeader: header, newHeader: header, hunks },
      FILE_HEADERS_ONLY,
    );
  }
  // A secret can also be in a file's name, or span lines.
  return gate.holdsSecret(text) ? { refusal: say`it would show a secret` } : { text, baseFolder };
}

/**
 * A file's hunks, or the reason why they may not be shown. Any line may hold a password that tfhelm does not know of.
 * So apart from the one line of context that `git apply` needs, a line is added only if the gate would show all of it.
 */
function hunksOf({ file, name, edits, before }: Rewrite, gate: Gate): StructuredPatchHunk[] | Shown {
  if (!isUtf8(before)) return say`${name} is not UTF-8`;
  const starts = lineStarts(file);
  const rangeOf = (first: number, last = first): Range => ({
    file,
    start: starts[first] ?? file.text.length,
    end: starts[last + 1] ?? file.text.length,
  });
  const exists = (line: number): boolean => line >= 0 && textIn(rangeOf(line)) !== '';
  const isSafeContext = (line: number): boolean =>
    exists(line) && gate.sourceLine(rangeOf(line)) === 'open' && isPrintable(textIn(rangeOf(line)));

  const changes = changesOf(edits);
  const quotedLines = new Set<number>();
  for (const { first, last } of changes) {
    // Git takes a hunk with nothing after the change to be the end of the file, so the next line is quoted too.
    for (let line = first; line <= last + 1 && exists(line); line++) {
      const refusal = (why: Shown): Shown => say`it would show ${name}:${line + 1}, which ${why}`;
      if (gate.sourceLine(rangeOf(line)) === 'secret') return refusal(say`may hold a secret`);
      if (!isPrintable(textIn(rangeOf(line)))) return refusal(say`a terminal or a CI log could act on`);
      quotedLines.add(line);
    }
    for (let line = first - 1; line >= first - MAX_CONTEXT_LINES && isSafeContext(line); line--) quotedLines.add(line);
    for (let line = last + 2; line <= last + MAX_CONTEXT_LINES && isSafeContext(line); line++) quotedLines.add(line);
  }

  const bom = before.toString('utf8', 0, 3) === BOM ? BOM : '';
  const changeAt = new Map(changes.map(change => [change.first, change]));
  const hunks: StructuredPatchHunk[] = [];
  let [nextLine, addedLineCount] = [0, 0];
  for (const line of [...quotedLines].sort((left, right) => left - right)) {
    if (line < nextLine) continue;
    const hunk = (line === nextLine ? hunks.at(-1) : undefined) ?? {
      oldStart: line + 1,
      oldLines: 0,
      newStart: line + 1 + addedLineCount,
      newLines: 0,
      lines: [],
    };
    if (hunk.oldLines === 0) hunks.push(hunk);
    const change = changeAt.get(line);
    const range = rangeOf(line, change?.last);
    const [oldLines = [], newLines = []] = [textIn(range), editedText(range, change?.edits ?? [])].map(text =>
      (line === 0 ? bom + text : text).split(/(?<=\n)/),
    );
    for (const patchLine of prefixedLines(change ? '-' : ' ', oldLines)) hunk.lines.push(patchLine);
    if (change) for (const patchLine of prefixedLines('+', newLines)) hunk.lines.push(patchLine);
    hunk.oldLines += oldLines.length;
    hunk.newLines += newLines.length;
    addedLineCount += newLines.length - oldLines.length;
    nextLine = line + oldLines.length;
  }
  return hunks;
}

function changesOf(edits: readonly Edit[]): ChangedLines[] {
  const changes: ChangedLines[] = [];
  for (const edit of edits) {
    const { file, start, end } = edit.range;
    // Text that is added after the final line end counts as a change of the last line, since no line follows it.
    const lineAt = (offset: number): number => positionOf(file, Math.min(offset, file.text.length - 1)).line - 1;
    const [first, last] = [lineAt(start), lineAt(end)];
    const previous = changes.at(-1);
    if (previous && first <= previous.last + 1) {
      previous.last = last;
      previous.edits.push(edit);
    } else changes.push({ first, last, edits: [edit] });
  }
  return changes;
}

function prefixedLines(mark: '-' | '+' | ' ', lines: readonly string[]): string[] {
  return lines.flatMap(line =>
    line.endsWith('\n') ? mark + line.slice(0, -1) : [mark + line, '\\ No newline at end of file'],
  );
}

/**
 * Whether a line is free of control codes and CI commands. A patch must quote lines exactly, so it cannot escape them.
 */
function isPrintable(line: string): boolean {
  const text = line.replace(/\r?\n$/, '').replaceAll('\t', ' ');
  return printable(text) === text && !text.trimStart().startsWith('::');
}
