import Table from 'cli-table3';
import { printable } from '../printable';
import { TABLE_HEAD, type TableRow } from '../content/table-rows';
import type { Style } from './style';
import { wrap } from './wrap';

const GAP = 2;

/** Addresses up to this share of the width keep their column, at the cost of wrapping a long chart. */
const ADDRESS_SHARE = 0.35;

/** cli-table3 compares each cell with all before it, so it is given a few rows at a time. */
const BATCH = 25;

/** Where `1 error, 2 warnings` and `app 1.0.0 -> 2.0.0` break. */
const BETWEEN_HALVES = /(?<=,) | (?=-> )/;

const BORDERS = [
  'top',
  'top-mid',
  'top-left',
  'top-right',
  'bottom',
  'bottom-mid',
  'bottom-left',
  'bottom-right',
  'left',
  'left-mid',
  'mid',
  'mid-mid',
  'right',
  'right-mid',
];

/**
 * The table of changing releases. An address that is too long for its column takes a line of its own, so that it stays
 * whole.
 */
export function tableLines(table: readonly TableRow[], { paint, width }: Style): string[] {
  const [addressHead, ...otherHeads] = TABLE_HEAD;
  const rows = table.map(({ address, action, chart, values, findings, severity }) => ({
    address: printable(address),
    cells: [action, printable(chart), values, findings],
    paintAddress: severity ? paint[severity] : String,
  }));
  const allCells = [otherHeads, ...rows.map(row => row.cells)];
  const widestAddress = (room: number): number =>
    rows.reduce(
      (most, { address }) => (address.length > room ? most : Math.max(most, address.length)),
      addressHead.length,
    );
  const cellWidths = fitColumns(allCells, width - widestAddress(width * ADDRESS_SHARE));
  const cellsWidth = cellWidths.reduce((sum, columnWidth) => sum + GAP + columnWidth, 0);
  const addressWidth = widestAddress(width - cellsWidth);
  const linesOfCells = drawCells(allCells, cellWidths);

  const draw = ({
    address,
    cells,
    paintAddress,
  }: {
    address: string;
    cells: readonly string[];
    paintAddress: (text: string) => string;
  }): string[] => {
    const fits = address.length <= addressWidth;
    const lines = linesOfCells(cells).map((line, position) => {
      const lead = fits && position === 0 ? address : '';
      return `${lead && paintAddress(lead)}${' '.repeat(addressWidth - lead.length + GAP)}${line}`;
    });
    return fits
      ? lines
      : [
          ...wrap(address, width - GAP, width).map(
            (part, position) => ' '.repeat(position && GAP) + paintAddress(part),
          ),
          ...lines,
        ];
  };
  return [
    ...draw({ address: addressHead, cells: otherHeads, paintAddress: String }).map(paint.strong),
    paint.frame('─'.repeat(addressWidth + cellsWidth)),
    ...rows.flatMap(draw),
  ];
}

/** Each column's natural width, with the widest narrowed until all fit: first those that can break between halves. */
function fitColumns(rows: readonly (readonly string[])[], room: number): number[] {
  const measure = (lengthOf: (cell: string) => number): number[] =>
    (rows[0] ?? []).map((_, column) =>
      rows.reduce((most, row) => Math.max(most, Math.min(room, lengthOf(row[column] ?? ''))), 0),
    );
  const widths = measure(cell => cell.length);
  const halved = measure(cell => cell.split(BETWEEN_HALVES).reduce((most, half) => Math.max(most, half.length), 0));
  for (let excess = widths.reduce((sum, width) => sum + GAP + width, -room); excess > 0; excess--) {
    const breakable = widths.map((width, column) => (width > (halved[column] ?? 0) ? width : 0));
    const candidates = breakable.some(Boolean) ? breakable : widths;
    const widest = Math.max(...candidates);
    widths[candidates.indexOf(widest)] = widest - 1;
  }
  return widths;
}

function cellLines(cell: string, width: number): string[] {
  return cell.length <= width ? [cell] : cell.split(BETWEEN_HALVES).flatMap(half => wrap(half, width));
}

/** Drawing is slow and large plans repeat themselves, so equal rows are drawn once. */
function drawCells(
  rows: readonly (readonly string[])[],
  widths: readonly number[],
): (cells: readonly string[]) => string[] {
  const distinct = [...new Map(rows.map(cells => [cells.join('\n'), cells]))];
  const drawn = new Map<string, string[]>();
  for (let start = 0; start < distinct.length; start += BATCH) {
    const batch = distinct
      .slice(start, start + BATCH)
      .map(([key, cells]) => ({ key, wrapped: cells.map((cell, column) => cellLines(cell, widths[column] ?? 0)) }));
    const table = new Table({
      chars: { ...Object.fromEntries(BORDERS.map(name => [name, ''])), middle: ' '.repeat(GAP) },
      style: { border: [], 'padding-left': 0, 'padding-right': 0 },
      colWidths: [...widths],
    });
    table.push(...batch.map(({ wrapped }) => wrapped.map(cell => cell.join('\n'))));
    const lines = table
      .toString()
      .split('\n')
      .map(line => line.trimEnd());
    for (const { key, wrapped } of batch) {
      drawn.set(key, lines.splice(0, Math.max(...wrapped.map(cell => cell.length))));
    }
  }
  return cells => drawn.get(cells.join('\n')) ?? [];
}
