import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { quote } from "../../src/core/text.ts";
import { plainData } from "../../src/macros/api/plain-data.ts";
import { toJson } from "../../src/page/builtins/language.ts";
import { quote as quoteInPage } from "../../src/page/builtins/quote.ts";
import { unsafeUses } from "./builtins-rule.ts";

const PAGE_WORLD = ["src/page/tracker/main.ts", "src/page/openai.ts", "extension/firefox/page/main.ts"];

test("code for the page's own world reaches built-ins only through src/page/builtins", () => {
  expect(unsafeUses(PAGE_WORLD.map((file) => path.resolve(file)))).toEqual([]);
});

test("that rule finds each way to reach one", () => {
  const folder = mkdtempSync(path.join(tmpdir(), "handeye-test-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const lines = {
    "const { Set: Taken } = globalThis;": undefined,
    "const early = new Map();": "Map",
    "() => ({ Request });": "Request",
    "() => globalThis;": "globalThis",
    "() => new Taken().add(1);": ".add",
    "(list: number[], event: Event) => list.length + list[0] + Number.NaN;": ["Number", ".NaN"],
    "({ type }: Event) => type;": ".type",
    "([first]: number[]) => first;": "an iterator",
    "(list: number[]) => { for (const item of list) item };": "an iterator",
    "(value: object) => value instanceof Taken;": "instanceof",
    "() => /a/;": "a regular expression",
  };
  const file = path.join(folder, "sample.ts");
  writeFileSync(file, `${Object.keys(lines).join("\n")}\nexport {}`);
  const faults = Object.values(lines).flatMap((what = [], i) =>
    [what].flat().map((one) => `sample.ts:${i + 1} ${one}`),
  );
  expect(unsafeUses([file])).toEqual(faults);
});

test("the page's world writes JSON and quotes as the hub does", () => {
  fc.assert(fc.property(fc.jsonValue(), (data) => void expect(toJson(data)).toBe(JSON.stringify(data))));
  const edges = fc.constantFrom(...'a"\n~\u007f\u009f\u00a0\u2027\u2028\u202e\u202f\u2065\u2066\u2069\u206a😀');
  fc.assert(
    fc.property(fc.oneof(fc.string({ unit: edges }), fc.string({ unit: "binary" })), fc.nat(12), (text, limit) => {
      expect(quoteInPage(text, limit)).toBe(quote(text, limit));
    }),
  );
});

test("a script's result is what JSON would keep of it", () => {
  fc.assert(
    fc.property(fc.anything({ withDate: true, withMap: true, withSparseArray: true }), (value) => {
      expect(JSON.stringify(plainData(value))).toBe(JSON.stringify(value));
    }),
  );
  const loop: unknown[] = [];
  loop.push({ loop });
  expect(() => plainData(loop)).toThrow("circular");
});
