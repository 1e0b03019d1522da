/** Writes rows back to the CSV text that they were read from, so that what a script has not touched stays as it was. */

import { type CsvTable, csvLine, isBlankRow, textOfCell } from "./csv.ts";

const LINES = /[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+/g;
const LINE_ENDS = /\r\n|\r|\n/g;

/** A row of the file that `uiv.csv.read` gave to the script. */
interface OldRow {
  cells: string[];
  /** As it stands in the file, with its quotes, spaces and apostrophes. */
  source: string;
  lineEnd: string;
  /** The empty rows above it, which the script never saw. */
  blanksAbove: string[];
}

function oldRowsOf({ body, records }: CsvTable): { rows: OldRow[]; blanksBelow: string[] } {
  const lines = body.match(LINES) ?? [];
  const rows: OldRow[] = [];
  let blanks: string[] = [];
  let next = 0;
  for (const cells of records) {
    const count = 1 + (cells.join(" ").match(LINE_ENDS)?.length ?? 0);
    const text = lines.slice(next, next + count).join("");
    next += count;
    if (isBlankRow(cells)) blanks.push(text);
    else {
      const source = text.replace(/(\r\n|\r|\n)$/, "");
      rows.push({ cells, source, lineEnd: text.slice(source.length), blanksAbove: blanks });
      blanks = [];
    }
  }
  return { rows, blanksBelow: [...blanks, ...lines.slice(next)] };
}

const isSameRow = (one: string[], other: string[]): boolean =>
  one.length === other.length && one.every((cell, at) => cell === other[at]);

/** The places at which each key occurs, the last first. */
function placesOf(keysOfEach: string[][]): Map<string, number[]> {
  const places = new Map<string, number[]>();
  for (const [at, keys] of keysOfEach.entries())
    for (const key of keys) if (!places.get(key)?.push(at)) places.set(key, [at]);
  for (const list of places.values()) list.reverse();
  return places;
}

/** For each new row, the place of the old row that it comes from. A script may sort, filter, add and edit rows. */
function pairRows(old: string[][], rows: string[][]): (number | undefined)[] {
  const origins: (number | undefined)[] = rows.map(() => undefined);
  const taken = new Set<number>();
  const pair = (row: number, origin: number): void => {
    if (origins[row] !== undefined || taken.has(origin) || !old[origin] || isBlankRow(rows[row] ?? [])) return;
    origins[row] = origin;
    taken.add(origin);
  };
  const pairByKeys = (keysOf: (cells: string[]) => string[]): void => {
    const places = placesOf(old.map((cells, at) => (taken.has(at) ? [] : keysOf(cells))));
    // A value that few rows hold, such as an id, says more than one that many do.
    const weights = new Map([...places].map(([key, list]) => [key, 1 / list.length]));
    const candidates = rows.flatMap((cells, row) => {
      const scores = new Map<number, number>();
      for (const key of origins[row] === undefined ? keysOf(cells) : []) {
        const origin = places.get(key)?.pop();
        if (origin !== undefined) scores.set(origin, (scores.get(origin) ?? 0) + (weights.get(key) ?? 0));
      }
      return [...scores].map(([origin, score]) => ({ row, origin, score }));
    });
    for (const { row, origin } of candidates.sort((a, b) => b.score - a.score)) pair(row, origin);
  };
  // Rows that read the same may be spelt differently, and most scripts edit rows in place.
  if (rows.length === old.length)
    for (const [at, cells] of rows.entries()) if (isSameRow(cells, old[at] ?? [])) pair(at, at);
  pairByKeys((cells) => [JSON.stringify(cells)]);
  pairByKeys((cells) => cells.filter(Boolean));
  // A row whose every cell is new stands for the old one in the same place.
  for (const row of rows.keys()) pair(row, row === 0 ? 0 : (origins[row - 1] ?? old.length) + 1);
  return origins;
}

function editedLine(cells: string[], old: OldRow, delimiter: string, spell: (cell: string) => string): string {
  if (isSameRow(cells, old.cells)) return old.source;
  const pieces = old.source.split(delimiter);
  // A quoted cell that holds the delimiter has been split into several pieces.
  const sources = old.cells.map((cell) => pieces.splice(0, cell.split(delimiter).length).join(delimiter));
  const isUnchanged = (at: number): boolean => at < cells.length && cells[at] === old.cells[at];
  const moved = placesOf(old.cells.map((cell, at) => (isUnchanged(at) ? [] : [cell])));
  return cells
    .map((cell, at) => sources[isUnchanged(at) ? at : (moved.get(cell)?.pop() ?? -1)] ?? spell(cell))
    .join(delimiter);
}

/** The text of the file with `given` as its rows, without a byte-order mark. */
export function rewriteCsv(table: CsvTable, given: unknown[][], trusted?: Set<string>): string {
  const { head, body, delimiter } = table;
  const { rows: old, blanksBelow } = oldRowsOf(table);
  const rows = given.map((cells) => cells.map(textOfCell));
  const origins = pairRows(
    old.map(({ cells }) => cells),
    rows,
  );
  const hasColumns = old.some(({ cells }) => cells.length > 1);
  const usualEnd = old[0]?.lineEnd || "\r\n";
  const endOf = (line: string): string => (/[\r\n]$/.test(line) ? line : line + usualEnd);

  // Empty rows keep their place among the rows that remain, in whichever order those now come.
  const remaining = new Set(origins);
  const gaps: string[][] = [[]];
  for (const [at, { blanksAbove }] of old.entries()) {
    for (const blank of blanksAbove) gaps.at(-1)?.push(blank);
    if (remaining.has(at)) gaps.push([]);
  }
  gaps.reverse();

  const lines: string[] = [];
  let ownBlanks = 0;
  // Empty rows that the script writes itself take the place of the file's, or each run would add more.
  const addGap = (blanks: string[] = []): number => lines.push(blanks.slice(ownBlanks).map(endOf).join(""));
  for (const [at, cells] of rows.entries()) {
    const origin = old[origins[at] ?? -1];
    const spell = (cell: string): string =>
      csvLine([cell], delimiter, { isAlone: cells.length === 1 && hasColumns, trusted });
    if (origin) addGap(gaps.pop());
    const line = origin
      ? editedLine(cells, origin, delimiter, spell)
      : csvLine(cells, delimiter, { isAlone: cells.length === 1 && hasColumns, trusted });
    lines.push(line + (origin?.lineEnd || usualEnd));
    ownBlanks = isBlankRow(cells) ? ownBlanks + 1 : 0;
  }
  addGap([...(gaps.pop() ?? []), ...blanksBelow]);
  const text = lines.join("");
  return head + (/[^\r\n]$/.test(body) ? text.replace(/(\r\n|\r|\n)$/, "") : text);
}
