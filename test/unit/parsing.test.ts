import fc from "fast-check";
import { parse as parseJsonc } from "jsonc-parser";
import * as toml from "smol-toml";
import { expect, test } from "vitest";
import type { ClientConfig } from "../../src/cli/setup/clients.ts";
import type { Json } from "../../src/cli/setup/editor.ts";
import { register, unregister } from "../../src/cli/setup/merge.ts";
import { UsageError } from "../../src/core/errors.ts";
import { parseChord } from "../../src/core/keys.ts";
import { isReformatted } from "../../src/core/reformatting.ts";
import { VERBS } from "../../src/core/step.ts";
import { stepsSchema } from "../../src/engine/step-schema.ts";
import { validateSteps } from "../../src/engine/validate.ts";
import { present } from "../support/present.ts";

function holds<Values extends [unknown, ...unknown[]]>(...parts: Parameters<typeof fc.property<Values>>) {
  fc.assert(fc.property<Values>(...parts), { seed: 1, numRuns: 500 });
}

const anyText = fc.string({ unit: "binary" });

/** Gives nothing where the input is refused, which must be by one line that names the fault. */
function unlessRefused<Parsed>(parse: () => Parsed): { parsed: Parsed } | undefined {
  try {
    return { parsed: parse() };
  } catch (error) {
    expect(error).toBeInstanceOf(UsageError);
    expect(String(error)).not.toMatch(/[\r\n]/);
    return undefined;
  }
}

test("a chord reads the same in any spelling, case and spacing", () => {
  const modifier = fc.constantFrom(["ctrl", "Control"], ["CMD", "Meta"], ["option", "Alt"], ["Shift", "Shift"]);
  const key = fc.constantFrom(["+", "+"], ["esc", "Escape"], ["F5", "F5"], ["Space", " "], ["é", "é"], ["😀", "😀"]);
  holds(fc.uniqueArray(modifier), key, fc.constantFrom("+", " + "), (modifiers, [typed, meant], plus) => {
    const text = [...modifiers.map(([spelling]) => spelling), typed].join(plus);
    expect(parseChord(text)).toEqual({ modifiers: modifiers.map(([, name]) => name), key: meant });
  });
});

test("any text is one key, or is refused", () => {
  const piece = fc.oneof(anyText, fc.constantFrom("+", "Alt", "Enter", " ", "constructor"));
  holds(fc.array(piece, { maxLength: 4 }), (pieces) => {
    const { key = "x" } = unlessRefused(() => parseChord(pieces.join("")))?.parsed ?? {};
    expect([...key].length === 1 || /^[A-Z]\w+$/.test(key)).toBe(true);
  });
});

test("a step that is taken has what its verb needs, and any other is refused", () => {
  const text = fc.oneof(anyText, fc.constantFrom("Enter", "down", "4", "{}"));
  const fields = { on: text, text, to: text, args: text, values: fc.array(text), x: fc.nat(), y: fc.nat() };
  const some = fc.subarray(Object.keys(fields), { maxLength: 3 });
  let taken = 0;
  holds(fc.constantFrom(...VERBS), fc.record(fields), some, (verb, all, names) => {
    const { data: steps } = stepsSchema.safeParse([
      { do: verb, ...Object.fromEntries(Object.entries(all).filter(([name]) => names.includes(name))) },
    ]);
    if (!steps || !unlessRefused(() => validateSteps(steps))) return;
    const { on, x, y, text: given, to } = present(steps[0], "the step");
    taken++;
    expect(x === undefined).toBe(y === undefined);
    if (/click|hover|drag|check|select|upload|call/.test(verb))
      expect([on, x].filter((part) => part !== undefined)).toHaveLength(1);
    if (/type|press|goto/.test(verb)) expect(given).toBeTypeOf("string");
    expect(to !== undefined).toBe(verb === "drag");
  });
  expect(taken).toBeGreaterThan(20);
});

const name = fc.oneof(fc.stringMatching(/^[a-z][\w. -]{0,8}$/), fc.constantFrom("handeye2", "é", 'a"b'));
const value = fc.oneof(fc.string({ unit: "grapheme" }), fc.integer(), fc.boolean(), fc.array(fc.string()));
const table = fc.dictionary(name, value, { maxKeys: 3, noNullPrototype: true });

test.each<[string, (content: Json, comment: string) => string, (text: string) => unknown]>([
  ["a.json", (content, comment) => `// ${comment}\n${JSON.stringify(content, null, "\t")}`, parseJsonc],
  ["b.json", (content, comment) => `${JSON.stringify(content)} // ${comment}`, parseJsonc],
  ["c.toml", (content, comment) => `# ${comment}\n${toml.stringify(content)}`, toml.parse],
])("registering in %s keeps all else, is the same when repeated, and can be undone", (file, write, parse) => {
  const config: ClientConfig = {
    client: "Test",
    file,
    serversAt: () => ["servers"],
    entry: ({ command, args }) => ({ command, args }),
    envField: "env",
  };
  const read = (text: string): unknown => JSON.parse(JSON.stringify(parse(text)));
  const others = fc.dictionary(name, table, { minKeys: 1, maxKeys: 3, noNullPrototype: true });
  holds(
    table,
    others,
    fc.string({ unit: "grapheme" }),
    fc.constantFrom("\n", "\r\n"),
    (top, servers, command, lineEnd) => {
      const before = write({ ...top, servers }, "my own note").replaceAll("\n", lineEnd);
      const launch = { command, args: ["C:\\Program Files\\cli.js", "mcp"], env: {} };
      const after = register(config, before, launch);
      expect(read(after)).toEqual({ ...top, servers: { ...servers, handeye: config.entry(launch) } });
      expect(after).toContain("my own note");
      expect(register(config, after, launch)).toBe(after);
      expect(read(unregister(config, after))).toEqual(read(before));
    },
  );
});

test.each(["y", "7"])("the longest text of %s that a field has cut short is judged", (character) => {
  expect(isReformatted(`${character.repeat(999_999)}!`, character.repeat(10))).toBe(false);
});
