/** CSV as spreadsheets write it, and as they can safely open it. */

import { parse } from "csv-parse/sync";
import { stringify } from "csv-stringify/sync";
import { HandeyeError, messageOf } from "../core/errors.ts";
import { quote } from "../core/text.ts";

const DELIMITERS = [",", ";", "\t"];
const MOST_ROWS = 200_000;
const BYTE_ORDER_MARK = "\ufeff";
/** Excel's way to name the delimiter. */
const SEPARATOR_LINE = /^sep=(.)\r?\n/;
const FORMULA = /^['\s]*[=+\-@]|^'*[\t\r]/;
const NEGATIVE_NUMBER = /^-[\d.,][\d.,' ]*(e[-+]?\d+)?%?$/i;

/** An apostrophe makes a spreadsheet show it as text. One that the text has of its own gets another. */
const needsApostrophe = (cell: string): boolean => FORMULA.test(cell) && !NEGATIVE_NUMBER.test(cell);
const escaped = (cell: string): string => (needsApostrophe(cell) ? `'${cell}` : cell);
const unescaped = (cell: string): string =>
  cell.startsWith("'") && needsApostrophe(cell.slice(1)) ? cell.slice(1) : cell;

function rowsOf(text: string, delimiter: string): string[][] {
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
  return rows.filter((row) => row.some((cell) => cell.trim() !== ""));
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

export function parseCsv(text: string, name: string, delimiter = delimiterOf(text, name)): string[][] {
  try {
    const rows = rowsOf(text.replace(SEPARATOR_LINE, ""), delimiter);
    return rows.map((row) => row.map(unescaped));
  } catch (error) {
    if (error instanceof HandeyeError) throw error;
    throw new HandeyeError(
      `${quote(name)} is not valid CSV: ${quote(messageOf(error), 150)}; save it again from the spreadsheet`,
    );
  }
}

export function csvLines(rows: unknown[][], delimiter: string, lineEnd = "\r\n"): string {
  const textOf = (cell: unknown): string =>
    typeof cell === "object" ? (cell ? JSON.stringify(cell) : "") : String(cell ?? "");
  const lineOf = (row: unknown[]): string =>
    // Quotes around any other delimiter, and around a lone cell, keep the file's own delimiter plain to see.
    stringify([row.map((cell) => escaped(textOf(cell)))], {
      delimiter,
      record_delimiter: lineEnd,
      quoted: row.length === 1,
      quoted_match: /[,;\t\r\n\ufeff]|^\s|\s$/,
    });
  return rows.map(lineOf).join("");
}

/** Without the mark, Excel takes a file for one in the system's old encoding. */
export function csvFile(rows: unknown[][], delimiter: string): string {
  return BYTE_ORDER_MARK + csvLines(rows, delimiter);
}
