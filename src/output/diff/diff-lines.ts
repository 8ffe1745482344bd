import { pairItems } from '../../helm/diff/pairing';
import { changedParts, MAX_WHOLE_LINE_LENGTH, withEllipsis } from './long-text';

export interface DiffLine {
  readonly sign: '+' | '-' | ' ';
  readonly text: string;
}

const CONTEXT_LINES = 2;

/** The lines that differ between two texts, with a little context. It stays quick when thousands differ. */
export function lineDiff(before: string, after: string): DiffLine[] {
  const bothEndInNewline = before.endsWith('\n') && after.endsWith('\n');
  const linesOf = (text: string): string[] => (bothEndInNewline ? text.slice(0, -1) : text).split('\n');
  const lines = editScript(linesOf(before), linesOf(after));
  const isNearChange = (position: number): boolean =>
    lines.slice(Math.max(0, position - CONTEXT_LINES), position + CONTEXT_LINES + 1).some(({ sign }) => sign !== ' ');
  return lines.flatMap(({ sign, text }, position): DiffLine[] => {
    if (sign !== ' ') return [{ sign, text: text === '' || /\s$/.test(text) ? JSON.stringify(text) : text }];
    if (isNearChange(position)) {
      return [{ sign, text: text.length > MAX_WHOLE_LINE_LENGTH ? withEllipsis(text) : text }];
    }
    return position === 0 || isNearChange(position - 1) ? [{ sign, text: '...' }] : [];
  });
}

function editScript(oldLines: readonly string[], newLines: readonly string[]): DiffLine[] {
  const { partners, unmovedIndexes } = pairItems(oldLines, newLines);
  const lines: DiffLine[] = [];
  let [oldIndex, newIndex] = [0, 0];
  const addChangedUpTo = (oldEnd: number, newEnd: number): void => {
    const [removed, added] = [oldLines.slice(oldIndex, oldEnd), newLines.slice(newIndex, newEnd)];
    for (const [index, oldLine] of removed.entries()) {
      const newLine = added[index] ?? '';
      if (Math.min(oldLine.length, newLine.length) > MAX_WHOLE_LINE_LENGTH) {
        [removed[index], added[index]] = changedParts(oldLine, newLine);
      }
    }
    for (const text of removed) lines.push({ sign: '-', text });
    for (const text of added) lines.push({ sign: '+', text });
  };
  for (const [index, text] of newLines.entries()) {
    const partner = partners[index];
    if (partner === undefined || !unmovedIndexes.has(index) || oldLines[partner] !== text) continue;
    addChangedUpTo(partner, index);
    lines.push({ sign: ' ', text });
    [oldIndex, newIndex] = [partner + 1, index + 1];
  }
  addChangedUpTo(oldLines.length, newLines.length);
  return lines;
}
