import fc from "fast-check";
import { expect, test } from "vitest";
import { csvFile, readCsv, rowsOf } from "../../src/macros/csv.ts";
import { rewriteCsv } from "../../src/macros/csv-rewrite.ts";

const parse = (text: string, delimiter?: string): string[][] => rowsOf(readCsv(text, "x", delimiter));
const RUNS = { seed: 1, numRuns: 500 };
const cell = fc.string({ unit: fc.constantFrom(..."a1 ,;\t\n\"'=-+@"), maxLength: 5 });
const row = fc.array(cell, { minLength: 1, maxLength: 3 }).filter((cells) => cells.some((each) => each.trim()));

test("an inch mark, empty cells between tabs and negative numbers stay what they are", () => {
  expect(parse('size\tnote\tn\n5" nail\t\t1\n')[1]).toEqual(['5" nail', "", "1"]);
  expect(csvFile([[-1e-7, "-1,234.50", "-5%"]], ";")).toBe('\ufeff-1e-7;"-1,234.50";-5%\r\n');
});

test("whatever is written reads back", () => {
  const property = fc.property(fc.array(row, { maxLength: 4 }), fc.constantFrom(",", ";"), (rows, delimiter) => {
    expect(parse(csvFile(rows, delimiter).slice(1))).toEqual(rows);
  });
  fc.assert(property, { ...RUNS, numRuns: 2000 });
});

const source = fc.constantFrom(
  "",
  " ",
  "a",
  " 007 ",
  "+49 1",
  "'=x",
  '"b,c"',
  ' "two\r\nlines" ',
  '5" nail',
  '""',
  '"a""b"',
);
const line = fc.tuple(fc.array(source, { maxLength: 3 }), fc.constantFrom("\n", "\r\n"));
const file = fc
  .tuple(fc.array(line, { maxLength: 5 }), fc.constantFrom("", "last", ",", " "))
  .map(([lines, last]) => lines.map(([cells, end]) => cells.join(",") + end).join("") + last);

test("any file that is written back unchanged is the same, byte for byte", () => {
  const property = fc.property(file, (text) => {
    expect(rewriteCsv(readCsv(text, "x", ","), parse(text, ","))).toBe(text);
  });
  fc.assert(property, RUNS);
});

test("whatever is written over a file reads back", () => {
  // Beside a cell that begins with a quote, a bare inch mark is refused as ambiguous.
  const wellQuoted = file.filter((text) => !text.includes("nail"));
  const property = fc.property(wellQuoted, fc.array(row, { maxLength: 3 }), cell, (text, added, extra) => {
    const rows = [
      ...added,
      ...parse(text, ",")
        .reverse()
        .map((cells, at) => (at % 2 ? cells : [extra, ...cells])),
    ];
    expect(parse(rewriteCsv(readCsv(text, "x", ","), rows), ",")).toEqual(rows);
  });
  fc.assert(property, RUNS);
});

const PEOPLE = 'name, phone\n\nBob, +49 2\n,\n"Ann",+49 1 \n,\n';

test.each<[string, (rows: string[][]) => unknown[][], string]>([
  ["a changed cell", (rows) => rows.with(1, ["Bob", "=1"]), 'name, phone\n\nBob,\'=1\n,\n"Ann",+49 1 \n,\n'],
  ["a replaced row", (rows) => rows.with(2, ["Cy", "3"]), "name, phone\n\nBob, +49 2\n,\nCy,3\n,\n"],
  ["a deleted row", (rows) => rows.toSpliced(1, 1), 'name, phone\n\n,\n"Ann",+49 1 \n,\n'],
  ["an added row", (rows) => [...rows, ["Cy", "+49 1"]], 'name, phone\n\nBob, +49 2\n,\n"Ann",+49 1 \nCy,\'+49 1\n,\n'],
  ["sorted rows", (rows) => rows.toSorted(), '"Ann",+49 1 \n\nBob, +49 2\n,\nname, phone\n,\n'],
  [
    "a new first column",
    (rows) => rows.map((cells, at) => [at, ...cells]),
    '0,name, phone\n\n1,Bob, +49 2\n,\n2,"Ann",+49 1 \n,\n',
  ],
  ["an empty row of the script's own", (rows) => rows.toSpliced(1, 0, []), PEOPLE],
])("all else stays as it was beside %s", (_, edit, expected) => {
  expect(rewriteCsv(readCsv(PEOPLE, "x"), edit(parse(PEOPLE)))).toBe(expected);
});

test.each([
  [
    'n,q\n 007 ,1\n007,1\n"007",1\n',
    [
      ["n", "q"],
      ["007", "2"],
      ["007", "1"],
      ["007", "3"],
    ],
    'n,q\n 007 ,2\n007,1\n"007",3\n',
  ],
  ["n\n1\n\n3\n", [["n"], ["1"], ["4"]], "n\n1\n\n4\n"],
])("%j is edited in place", (text, rows, expected) => {
  expect(rewriteCsv(readCsv(text, "x"), rows)).toBe(expected);
});
