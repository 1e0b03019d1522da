/** CSV as spreadsheets write it, and as they can safely open it. */

import { parse } from "csv-parse/sync";
import { stringify } from "csv-stringify/sync";
import { HandeyeError, messageOf } from "../core/errors.ts";
import { quote } from "../core/text.ts";

const DELIMITERS = [",", ";", "\t"];
const MOST_ROWS = 200_000;
export const BYTE_ORDER_MARK = "\ufeff";
/** Excel's way to name the delimiter. */
const SEPARATOR_LINE = /^sep=(.)\r?\n/;
const FORMULA = /^['\s]*[=+\-@]|^'*[\t\r]/;
const NEGATIVE_NUMBER = /^-[\d.,][\d.,' ]*(e[-+]?\d+)?%?$/i;

/** An apostrophe makes a spreadsheet show it as text. One that the text has of its own gets another. */
const needsApostrophe = (cell: string): boolean => FORMULA.test(cell) && !NEGATIVE_NUMBER.test(cell);
const unescaped = (cell: string): string =>
  cell.startsWith("'") && needsApostrophe(cell.slice(1)) ? cell.slice(1) : cell;

/** A file as it was read. */
export interface CsvTable {
  /** The `sep=` line, if it has one. */
  head: string;
  body: string;
  delimiter: string;
  /** One for each row of the body, the empty ones too. */
  records: string[][];
  /** The cells that look like formulas, such as phone numbers, and have no apostrophe in the file. */
  unguarded: string[];
}

interface Spelling {
  /** The cell is the only one of its row. */
  isAlone?: boolean;
  trusted?: Set<string>;
}

export const isBlankRow = (cells: string[]): boolean => cells.every((cell) => cell.trim() === "");

function recordsOf(text: string, delimiter: string): string[][] {
  const options = {
    delimiter,
    record_delimiter: ["\r\n", "\n", "\r"],
    relax_column_count: true,
    trim: true,
    to: MOST_ROWS + 1,
  };
  const rows: string[][] = parse(text, { ...options, relax_quotes: true });
  // An inch mark is harmless, but a quote that is never closed has swallowed other cells. The strict reading names its line.
  const maySwallow = (cell: string): boolean =>
    cell.startsWith('"') && (/[\r\n]/.test(cell) || cell.includes(delimiter));
  if (rows.some((row) => row.some(maySwallow))) parse(text, options);
  if (rows.length > MOST_ROWS) throw new HandeyeError(`a CSV file may have ${MOST_ROWS} rows; split it`);
  return rows;
}

export const usualDelimiter = (name: string): string => (/\.tsv$/i.test(name) ? "\t" : ",");

/** The first row decides. Where two delimiters split it, the one that gives every row the same width does. */
export function delimiterOf(text: string, name: string): string {
  const stated = SEPARATOR_LINE.exec(text)?.[1];
  if (stated) return stated;
  // What stands in quotes says nothing.
  const bare = text.replace(/(?<=^|[,;\t\r\n]) *"(?:[^"]|"")*"(?=$|[,;\t\r\n])/g, "\0");
  const lines = bare.split(/[\r\n]+/).filter((line) => /[^\s,;]/.test(line));
  const [first = ""] = lines;
  const inFirst = DELIMITERS.filter((delimiter) => first.includes(delimiter));
  const isEven = (delimiter: string): boolean =>
    lines.every((line) => line.split(delimiter).length === first.split(delimiter).length);
  // The first row may be a title, with a comma of its own.
  const inRest = DELIMITERS.filter(
    (delimiter) => lines.length > 1 && lines.slice(1).every((line) => line.includes(delimiter)),
  );
  const rivals = [...new Set([...inFirst, ...(inFirst.length > 0 ? inRest : [])])];
  const fitting = rivals.length > 1 ? rivals.filter(isEven) : rivals;
  if (fitting.length === 1) return fitting[0] as string;
  const present = DELIMITERS.filter((delimiter) => lines.some((line) => line.includes(delimiter)));
  if (present.length === 0) return usualDelimiter(name);
  if (first === "\0" && present.length === 1) return present[0] as string;
  const cause =
    rivals.length > 1
      ? `its rows split at ${rivals.map((each) => quote(each)).join(" and at ")}`
      : `its first row has one cell, and later ones hold ${quote(present[0] as string)}`;
  throw new HandeyeError(`the delimiter of ${quote(name)} is unclear: ${cause}; name it, as in {delimiter: ";"}`);
}

export function readCsv(text: string, name: string, delimiter = delimiterOf(text, name)): CsvTable {
  try {
    const head = SEPARATOR_LINE.exec(text)?.[0] ?? "";
    const body = text.slice(head.length);
    const records = recordsOf(body, delimiter);
    const unguarded = records.flatMap((row) => row.filter((cell) => unescaped(cell) === cell && needsApostrophe(cell)));
    return { head, body, delimiter, records: records.map((row) => row.map(unescaped)), unguarded };
  } catch (error) {
    if (error instanceof HandeyeError) throw error;
    throw new HandeyeError(
      `${quote(name)} is not valid CSV: ${quote(messageOf(error), 150)}; save it again from the spreadsheet`,
    );
  }
}

/** The rows that a script is given. */
export const rowsOf = ({ records }: CsvTable): string[][] => records.filter((row) => !isBlankRow(row));

export const textOfCell = (cell: unknown): string =>
  typeof cell === "object" ? (cell ? JSON.stringify(cell) : "") : String(cell ?? "");

/** One row without its line end. A formula gets an apostrophe, unless it is among the `trusted` texts. */
export function csvLine(
  cells: string[],
  delimiter: string,
  { isAlone = cells.length === 1, trusted }: Spelling = {},
): string {
  const guarded = cells.map((cell) => (needsApostrophe(cell) && !trusted?.has(cell) ? `'${cell}` : cell));
  // Quotes around any other delimiter, and around a lone cell, keep the file's own delimiter plain to see.
  return stringify([guarded], { delimiter, eof: false, quoted: isAlone, quoted_match: /[,;\t\r\n\ufeff]|^\s|\s$/ });
}

export function csvLines(rows: unknown[][], delimiter: string, lineEnd = "\r\n", trusted?: Set<string>): string {
  return rows.map((row) => csvLine(row.map(textOfCell), delimiter, { trusted }) + lineEnd).join("");
}

/** Without the mark, Excel takes a file for one in the system's old encoding. */
export function csvFile(rows: unknown[][], delimiter: string, trusted?: Set<string>): string {
  return BYTE_ORDER_MARK + csvLines(rows, delimiter, "\r\n", trusted);
}
