import Table from 'cli-table3';
import { cached } from '../../base/collections';
import { TABLE_HEAD, type TableRow } from '../content/table-rows';
import { printable } from '../printable';
import { hangingLines, type Paint, type Style } from './style';
import { wrap } from './wrap';

const GAP = 2;

/** Addresses up to this share of the width keep their column, at the cost of wrapping a long chart. */
const ADDRESS_SHARE = 0.35;

/** The points at which cells such as `1 error, 2 warnings` and `app 1.0.0 -> 2.0.0` may wrap. */
const WRAP_POINT = /(?<=,) | (?=-> )/;

/** Turns off the outer borders. Each row is drawn as a table of its own, so there are no lines between rows either. */
const NO_BORDERS = {
  ...{ top: '', 'top-mid': '', 'top-left': '', 'top-right': '', left: '' },
  ...{ bottom: '', 'bottom-mid': '', 'bottom-left': '', 'bottom-right': '', right: '' },
};

/** An address that is too long for its column takes a line of its own, so that it stays whole. */
export function tableLines(table: readonly TableRow[], { paint, width }: Style): string[] {
  const [addressHead, ...otherHeads] = TABLE_HEAD;
  const rows = table.map(({ cells: [address, ...cells], severity }) => ({
    address: printable(address),
    cells: cells.map(printable),
    paintAddress: severity ? paint[severity] : String,
  }));
  const widestAddressWithin = (room: number): number =>
    longestLength([addressHead, ...rows.map(({ address }) => address).filter(({ length }) => length <= room)]);
  const columns = otherHeads.map((head, column) => [
    ...new Set([head, ...rows.map(({ cells }) => cells[column] ?? '')]),
  ]);
  const cellWidths = fitColumns(columns, width - widestAddressWithin(width * ADDRESS_SHARE));
  const cellsWidth = cellWidths.reduce((sum, columnWidth) => sum + GAP + columnWidth, 0);
  const addressWidth = widestAddressWithin(width - cellsWidth);

  // Drawing is slow and large plans repeat themselves, so equal cells are drawn once.
  const drawnRows = new Map<string, string[]>();
  const rowLines = (address: string, cells: readonly string[], paintAddress: Paint): string[] => {
    const fits = address.length <= addressWidth;
    const lines = cached(drawnRows, cells.join('\n'), () => drawRow(cells, cellWidths)).map((line, position) => {
      const lead = fits && position === 0 ? address : '';
      return `${lead && paintAddress(lead)}${' '.repeat(addressWidth - lead.length + GAP)}${line}`;
    });
    return fits ? lines : [...hangingLines(address, width, GAP, paintAddress), ...lines];
  };
  return [
    ...rowLines(addressHead, otherHeads, String).map(paint.strong),
    paint.frame('─'.repeat(addressWidth + cellsWidth)),
    ...rows.flatMap(({ address, cells, paintAddress }) => rowLines(address, cells, paintAddress)),
  ];
}

function longestLength(texts: readonly string[]): number {
  return texts.reduce((most, { length }) => Math.max(most, length), 0);
}

/** The width of each column. The widest are narrowed until all fit, starting with those that have a `WRAP_POINT`. */
function fitColumns(columns: readonly (readonly string[])[], room: number): number[] {
  const widths = columns.map(cells => Math.min(room, longestLength(cells)));
  const wrappedWidths = columns.map(cells => longestLength(cells.flatMap(cell => cell.split(WRAP_POINT))));
  for (let excess = widths.reduce((sum, width) => sum + GAP + width, -room); excess > 0; excess--) {
    const wrappableWidths = widths.map((width, column) => (width > (wrappedWidths[column] ?? 0) ? width : 0));
    const candidates = wrappableWidths.some(Boolean) ? wrappableWidths : widths;
    const widest = Math.max(...candidates);
    widths[candidates.indexOf(widest)] = widest - 1;
  }
  return widths;
}

/** cli-table3 takes quadratic time in the number of cells, so it is given one row at a time. */
function drawRow(cells: readonly string[], colWidths: number[]): string[] {
  const table = new Table({
    chars: { ...NO_BORDERS, middle: ' '.repeat(GAP) },
    style: { border: [], 'padding-left': 0, 'padding-right': 0 },
    colWidths,
  });
  const wrapCell = (cell: string, width = 0): string[] =>
    cell.length <= width ? [cell] : cell.split(WRAP_POINT).flatMap(piece => wrap(piece, width));
  table.push(cells.map((cell, column) => wrapCell(cell, colWidths[column]).join('\n')));
  return table
    .toString()
    .split('\n')
    .map(line => line.trimEnd());
}
