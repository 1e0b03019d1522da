import { expect, test } from "vitest";
import { linesThatSpell } from "../../src/sight/ocr/spelling.ts";

const box = { x: 0, y: 0, width: 1, height: 1 };

test.each([
  ["correcthorse", ["Welcome", "Key: CORRECT horse", "end"], ["Key: CORRECT horse"]],
  ["correcthorse", ["Welcome", "corr", "ectho", "rse", "end"], ["corr", "ectho", "rse"]],
  ["correcthorse", ["c0rreothose", "Welcome"], ["c0rreothose"]],
  ["correcthorse", ["correct answer", "horse"], []],
  ["481516", ["48 15 16"], ["48 15 16"]],
  ["481516", ["481517"], []],
  ["4815", ["148150"], []],
])("%s among %j is spelt by %j", (text, read, expected) => {
  const lines = read.map((line) => ({ text: line, box, words: [] }));
  expect(linesThatSpell(lines, text).map((line) => line.text)).toEqual(expected);
});
