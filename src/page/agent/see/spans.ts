const ROWS_LOOKED_BACK = 50;

const widthOf = (row: Element): number =>
  [...row.children].reduce((sum, cell) => sum + ((cell as HTMLTableCellElement).colSpan ?? 0), 0);

/** The columns of a row that cells from the rows above reach into. */
export function coveredColumns(row: Element): Set<number> {
  const first = row.parentElement?.firstElementChild;
  if (!(row instanceof HTMLTableRowElement) || !first || widthOf(row) >= widthOf(first)) return new Set();
  const above: Element[] = [];
  for (
    let other = row.previousElementSibling;
    other && above.length < ROWS_LOOKED_BACK;
    other = other.previousElementSibling
  )
    above.unshift(other);
  /** For each column, the rows that it is still taken for. */
  let taken: number[] = [];
  for (const other of above) {
    let column = 0;
    for (const { rowSpan, colSpan } of (other as HTMLTableRowElement).cells ?? []) {
      while (taken[column]) column++;
      for (let span = 0; span < colSpan; span++) taken[column++] = rowSpan;
    }
    taken = taken.map((rows) => Math.max(0, rows - 1));
  }
  return new Set(taken.flatMap((rows, column) => (rows > 0 ? column : [])));
}
