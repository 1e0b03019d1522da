import { readFileSync } from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { csvFile, parseCsv } from "../../src/macros/csv.ts";
import { put, useMacros } from "../support/macros.ts";

const web = useMacros();

const ROWS = [
  ["name", "note"],
  ["Zoë", "1,5 kg; ripe"],
  ["Ola", 'two\n"lines"'],
];

test.each([
  ["a clean file", 'name,note\nZoë,"1,5 kg; ripe"\nOla,"two\n""lines"""\n'],
  ["Excel's, with semicolons", '\ufeffname;note\r\nZoë;"1,5 kg; ripe"\r\n;\r\n\r\nOla;"two\r\n""lines"""\r\n;\r\n'],
  ["one with tabs and no last line end", 'name\tnote\nZoë\t1,5 kg; ripe\nOla\t"two\n""lines"""'],
  ["one typed with spaces", 'name, note\nZoë, "1,5 kg; ripe"\nOla, "two\n""lines"""\n'],
  ["one that names its delimiter", 'sep=|\r\nname|note\r\nZoë|1,5 kg; ripe\r\nOla|"two\n""lines"""\r\n'],
])("a form is filled for each row of %s", async (_, content) => {
  put(path.join(web.user.cwd, "people.csv"), content);
  await web.show(
    `<form onsubmit="report([this.who.value, this.note.value]); this.reset(); return false"><input name=who><textarea name=note></textarea><button>Add</button></form>`,
  );
  await web.value(
    `for (const [who, note] of uiv.csv.read("people.csv").slice(1)) { uiv.page.fill("name=who", who); uiv.page.fill("name=note", note); uiv.page.click("button") }`,
  );
  expect(web.reports).toEqual(ROWS.slice(1));
});

test.each([
  ["Zoë;1,5\nOla;2,5\n", /delimiter of "odd.csv" is unclear: its rows split at "," and at ";"/],
  ["Sales, Q1\nname;n\nOla;1\n", /is unclear/],
  ["name\nNordmann, Ola\n", /its first row has one cell/],
  ['a,b\n1,"2\n', /not valid CSV/],
  ['size,item\n"6 inch,b\n7,c\n8,"d"\n', /not valid CSV.*line 4/],
  [Buffer.from("a,b\nZo\xeb,1\n", "latin1"), /not UTF-8 text. Save it as UTF-8/],
])("%j is refused by its cause", async (content, message) => {
  put(web.inHome("data/odd.csv"), content);
  expect(await web.failure(`uiv.csv.read("odd.csv")`)).toMatch(message);
});

test("a page's text stays text in a spreadsheet, and reads back unchanged", async () => {
  const texts = ["=1+1", "@SUM(A1)", "+49 30", "-2+3", "-5", "'=quoted", "a;b"];
  await web.show(texts.map((text) => `<li>${text}`).join(""));
  const script = `const texts = uiv.$$("li").map((each) => each.text); uiv.csv.write("out", [texts]); uiv.csv.append("out.csv", [1, null, "=x"]); uiv.csv.append("out.csv", [["a"], ["b"]]);
    return [uiv.csv.read("out.csv"), uiv.csv.exists("out.csv"), uiv.csv.exists("none"), uiv.csv.list().includes("out.csv")]`;
  expect(await web.value(script)).toEqual([[texts, ["1", "", "=x"], ["a"], ["b"]], true, false, true]);
  expect(readFileSync(web.inHome("data/out.csv"), "utf8")).toMatch(
    /^\ufeff'=1\+1,'@SUM\(A1\),'\+49 30,'-2\+3,-5,''=quoted,"a;b"\r\n1,,'=x\r\n/,
  );
});

test("an inch mark, empty cells between tabs and negative numbers stay what they are", () => {
  expect(parseCsv('size\tnote\tn\n5" nail\t\t1\n', "x")[1]).toEqual(['5" nail', "", "1"]);
  expect(csvFile([[-1e-7, "-1,234.50", "-5%"]], ";")).toBe('\ufeff-1e-7;"-1,234.50";-5%\r\n');
});

test("a file keeps its delimiter whatever its name, and a new .tsv gets tabs", async () => {
  put(web.inHome("data/old.txt"), "a;b\n");
  await web.value(`for (const name of ["old.txt", "new.tsv"]) uiv.csv.write(name, [["x", "y"]]); return 0`);
  const contents = ["old.txt", "new.tsv"].map((name) => readFileSync(web.inHome(`data/${name}`), "utf8"));
  expect(contents).toEqual(["\ufeffx;y\r\n", "\ufeffx\ty\r\n"]);
});

test("adding a row does not entitle an agent's script to write over the rest", async () => {
  const file = path.join(web.user.cwd, "ledger.csv");
  put(file, "a,b\n");
  const script = `uiv.csv.append("./ledger.csv", [1, 2]); uiv.csv.write("./ledger.csv", [["z"]])`;
  expect(await web.failure(script)).toContain("has not read it");
  expect(readFileSync(file, "utf8")).toBe("a,b\n1,2\n");
});

test("whatever is written reads back", () => {
  const cell = fc.string({ unit: fc.constantFrom(..."a1 ,;\t\n\"'=-+@"), maxLength: 5 });
  const row = fc.array(cell, { minLength: 1, maxLength: 3 }).filter((cells) => cells.some((each) => each.trim()));
  const isKept = (rows, delimiter) => void expect(parseCsv(csvFile(rows, delimiter).slice(1), "x")).toEqual(rows);
  fc.assert(fc.property(fc.array(row, { maxLength: 4 }), fc.constantFrom(",", ";"), isKept), {
    seed: 1,
    numRuns: 2000,
  });
});

test("a row is appended in the file's own manner", async () => {
  const file = put(path.join(web.user.cwd, "kept.csv"), "a;b\n1;2");
  await web.value(`uiv.csv.append("kept.csv", ["3", "4"])`);
  expect(readFileSync(file, "utf8")).toBe("a;b\n1;2\n3;4\n");
});

test("a bare name replaces a file of the working folder only after reading it, and keeps its delimiter", async () => {
  const file = put(path.join(web.user.cwd, "prices.csv"), "id;price\r\n1;2,5\r\n");
  await web.value(`uiv.csv.write("prices.csv", uiv.csv.read("prices.csv").slice(0, 1))`);
  expect((await web.script(`uiv.csv.write("prices.csv", [["x"]])`)).text).toContain(
    `wrote "${web.inHome("data/prices.csv")}"`,
  );
  expect(readFileSync(file, "utf8")).toBe("\ufeffid;price\r\n");
});

test("text is written and read, and a name that two files have is refused", async () => {
  expect(await web.value(`uiv.text.write("twice.txt", "Zoë"); return uiv.text.read("twice")`)).toBe("Zoë");
  put(path.join(web.user.cwd, "twice.txt"), "other");
  expect(await web.failure(`uiv.text.read("twice.txt")`)).toContain("is both");
  expect(await web.value(`return uiv.text.read("./twice.txt")`)).toBe("other");
});

test("an agent's script writes over a file that it has not read only when it says so", async () => {
  const file = `${web.user.cwd}/requirements.txt`;
  put(file, "flask");
  expect(await web.failure(`uiv.text.write("./requirements.txt", "x")`)).toContain("add { replace: true }");
  expect(readFileSync(file, "utf8")).toBe("flask");
  await web.value(`uiv.text.write("./requirements.txt", "x", { replace: true })`);
  expect(readFileSync(file, "utf8")).toBe("x");
});
