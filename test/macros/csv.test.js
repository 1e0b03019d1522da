import { readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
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

test("rows that are read and written back change only where the script has changed them", async () => {
  const before = '\ufeffname;phone;code\nAnn;+49 30 1234; 007 \n;;\n"Bob";-5 EUR;=A2\n';
  const file = put(path.join(web.user.cwd, "book.csv"), before);
  await web.value(`uiv.csv.write("./book.csv", uiv.csv.read("./book.csv"))`);
  expect(readFileSync(file, "utf8")).toBe(before);
  await web.value(
    `const rows = uiv.csv.read("book"); for (const row of rows) { row.push("=1+1"); uiv.csv.write("book", rows) }`,
  );
  expect(readFileSync(file, "utf8")).toBe(before.replace(/(?<!;;)\n/g, ";'=1+1\n"));
});

test("a copy keeps the cells of the user's own file, and guards those of a download", async () => {
  put(path.join(web.user.cwd, "own.csv"), "Ann,+49 30 1234\n");
  const downloaded = put(web.inHome("downloads/export.csv"), "Eve,=cmd\n");
  await web.value(`uiv.csv.write("both", [...uiv.csv.read("own"), ...uiv.csv.read(uiv.args.file)])`, {
    file: downloaded,
  });
  expect(readFileSync(web.inHome("data/both.csv"), "utf8")).toBe("\ufeffAnn,+49 30 1234\r\nEve,'=cmd\r\n");
});

test("a text that is read and written back keeps its byte-order mark", async () => {
  const file = put(path.join(web.user.cwd, "marked.txt"), "\ufeffZoë\r\n");
  await web.value(`uiv.text.write("./marked.txt", uiv.text.read("./marked.txt"))`);
  expect(readFileSync(file, "utf8")).toBe("\ufeffZoë\r\n");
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
  expect(readFileSync(file, "utf8")).toBe("id;price\r\n");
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
