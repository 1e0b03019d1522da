import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { deltaBetween } from "../../src/core/delta.ts";
import { isSameItem } from "../../src/core/item.ts";
import { parseChord } from "../../src/core/keys.ts";
import { Progress } from "../../src/core/progress.ts";
import { Redactor } from "../../src/core/redaction.ts";
import { findText } from "../../src/core/search.ts";
import { quote } from "../../src/core/text.ts";
import { paginate, splitLongTexts } from "../../src/engine/paging.ts";
import { present } from "../support/present.ts";

const SEEDED = { seed: 1, numRuns: 300 };
const anyText = fc.oneof(
  fc.string({ unit: "binary" }),
  fc.string({ unit: fc.constantFrom('"', "\\", "\n", "\r", "\u2028", "\u0085", "\u202e", " ", "a") }),
);

test("quoted text is one line, and reads back unchanged", () => {
  const property = fc.property(anyText, (text) => {
    expect(quote(text)).not.toMatch(/[\p{Cc}\u2028\u2029\u202e]/u);
    expect(JSON.parse(quote(text))).toBe(text);
  });
  fc.assert(property, SEEDED);
});

test("applying a delta to one look gives the lines of the next", () => {
  const line = fc.record({ id: fc.option(fc.nat(9), { nil: undefined }), word: fc.constantFrom("a", "b", "c") });
  const look = fc
    .uniqueArray(line, { selector: (entry) => entry.id ?? entry, maxLength: 12 })
    .map((lines) => lines.map(({ id, word }) => ({ id, text: id === undefined ? word : `[${id}] ${word}` })));
  const property = fc.property(look, look, (before, after) => {
    const lines = before.map(({ text }) => text);
    const delta = present(deltaBetween(before, after), "a delta").map((entry) => [entry[0], entry.slice(2)] as const);
    for (const [sign, text] of delta) if (sign === "-") lines.splice(lines.indexOf(text), 1);
    for (const [sign, text] of delta)
      if (sign === "~") lines[lines.findIndex((old) => old.startsWith(text.slice(0, 3)))] = text;
    for (const [sign, text] of delta) if (sign === "+") lines.push(text);
    expect(lines.toSorted()).toEqual(after.map(({ text }) => text).toSorted());
  });
  fc.assert(property, SEEDED);
});

test("splitting and paging lose no text", () => {
  const property = fc.property(anyText, fc.integer({ min: 1, max: 3000 }), (piece, times) => {
    const name = piece.repeat(times);
    const lines = splitLongTexts([{ role: "text", name }], new Redactor()).map((node) => quote(node.name));
    const pages = paginate(lines, 31_000);
    expect(pages.flatMap((page) => page.split("\n").map((line) => JSON.parse(line))).join("")).toBe(name);
  });
  fc.assert(property, { ...SEEDED, numRuns: 60 });
});

describe("an item is the same", () => {
  const item = (texts: string[], anchors: string[], recordId?: string) => ({ texts, anchors, recordId });
  test.each([
    [
      "when only amounts change",
      item(["Apples", "1", "$2"], ["Apples"]),
      item(["Apples", "2", "$4"], ["Apples"]),
      true,
    ],
    ["when it gains a message", item(["Email"], ["Email"]), item(["Email", "Required"], ["Email"]), true],
    ["not when a numbered name changes", item(["Ann", "Order 17"], ["Ann"]), item(["Ann", "Order 18"], ["Ann"]), false],
    [
      "not when only amounts told it from its neighbours",
      item(["Backup", "12:00"], []),
      item(["Backup", "13:00"], []),
      false,
    ],
    [
      "not when its position stays and its name changes",
      item(["1", "Ann"], ["Ann"]),
      item(["1", "Bob"], ["Bob"]),
      false,
    ],
    ["not when the app's own id changes", item(["Draft"], [], "a"), item(["Draft"], [], "b"), false],
  ])("%s", (_name, before, now, expected) => expect(isSameItem(before, now)).toBe(expected));
});

test.each([
  ["ctrl+shift+z", { modifiers: ["Control", "Shift"], key: "z" }],
  ["ControlOrMeta + A", { modifiers: [process.platform === "darwin" ? "Meta" : "Control"], key: "A" }],
  ["Control++", { modifiers: ["Control"], key: "+" }],
  ["+", { modifiers: [], key: "+" }],
  ["esc", { modifiers: [], key: "Escape" }],
  ["Space", { modifiers: [], key: " " }],
])("the key %j is read", (text, chord) => expect(parseChord(text)).toEqual(chord));

test.each(["", "Hyper+A", "Control+", "Enter Enter", "constructor"])("%j is no key", (text) => {
  expect(() => parseChord(text)).toThrow(/is not a key/);
});

test.each([
  ["hello, ADA!", 1],
  ["it's (a+b)", 1],
  ["Total: 15", 0],
  ["保存しました", 1],
])("%j is found %i times across nodes", (text, count) => {
  const nodes = ["Hello,", "Ada", "!", "It’s (a+b)", "Total: 1", "5 items", "保存しました。"].map((name) => ({
    role: "text",
    name,
  }));
  expect(findText(nodes, text).count).toBe(count);
});

test("no time is left once a race has been lost to the deadline", async () => {
  const left = new Set<number>();
  for (let round = 0; round < 200; round++) {
    const progress = new Progress(new AbortController().signal, 3);
    // A busy loop runs its timers at the first moment that it may.
    const busy = (async () => {
      while (progress.remainingMs > 0) await new Promise((resolve) => setImmediate(resolve));
    })();
    await progress.race(new Promise(() => {}), "late").catch(() => left.add(progress.remainingMs));
    await busy;
  }
  expect([...left]).toEqual([0]);
});
