import { printable } from '../printable';

/**
 * Untrusted text as printable lines of at most `width` characters, or `firstWidth` for the first line.
 * An address stays whole if a line can hold it, and otherwise breaks before a dot or a slash.
 */
export function wrap(text: string, width: number, firstWidth = width): string[] {
  const escaped = printable(text).trimStart();
  if (escaped.length <= Math.min(width, firstWidth)) return [escaped];
  const lines: string[] = [];
  let line = '';
  for (const word of escaped.split(' ')) {
    const parts = word.length > width ? partsOf(word, width) : [word];
    for (const [position, part] of parts.entries()) {
      const extendedLine = line === '' || position > 0 ? line + part : `${line} ${part}`;
      const fits = extendedLine.length <= (lines.length === 0 ? firstWidth : width);
      if (!fits) lines.push(line);
      line = fits ? extendedLine : part;
    }
  }
  return [...lines, line];
}

function partsOf(word: string, width: number): string[] {
  const fullLine = new RegExp(`.{1,${width}}`, 'gu');
  return word.split(/(?=[./])/).flatMap(part => (part.length > width ? (part.match(fullLine) ?? []) : part));
}
