import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, symlinkSync } from "node:fs";
import path from "node:path";
import ts from "typescript";
import { describe, expect, test } from "vitest";
import { CLI } from "../support/handeye.ts";
import { put, resultOf, useMacros } from "../support/macros.ts";

const web = useMacros();
const macros = (does, name, more) => web.call("macros", { do: does, name, ...more });
const run = async (macro, more) => resultOf(await web.call("run_macro", { macro, ...more }));
const stored = (name) => web.inHome("macros", name);

describe("an agent", () => {
  test("saves, lists, reads, runs and deletes under AI Generated", async () => {
    expect((await macros("save", "shop/sum", { script: "return uiv.args.a + 1" })).text).toMatch(
      /^saved "AI Generated\/shop\/sum"/,
    );
    expect(readFileSync(stored("AI Generated/shop/sum.js"), "utf8")).toBe("return uiv.args.a + 1");
    expect((await macros("list")).text).toContain('"AI Generated/shop/sum"');
    expect([(await macros("read", "shop/sum")).text, await run("shop/sum", { args: { a: 1 } })]).toEqual([
      expect.stringContaining("\n  return uiv"),
      2,
    ]);
    await macros("delete", "AI Generated/shop/sum");
    expect((await web.call("run_macro", { macro: "shop/sum" })).text).toMatch(
      /^error: There is no macro "shop\/sum". There are /,
    );
  });

  test("edits a user's macro as a copy, and cannot delete it", async () => {
    const file = put(stored("work/mine.js"), "return 'user'");
    expect((await macros("save", "work/mine", { script: "return 'agent'" })).text).toContain("this is a copy");
    expect([await run("work/mine"), await run("AI Generated/work/mine")]).toEqual(["user", "agent"]);
    put(stored("logo.png"), "x");
    expect([(await macros("delete", "work/mine")).text, await web.failure("uiv.files.remove('logo.png')")]).toEqual(
      Array(2).fill(expect.stringContaining("is the user's")),
    );
    expect([readFileSync(file, "utf8"), existsSync(stored("logo.png"))]).toEqual(["return 'user'", true]);
  });

  test("cannot write elsewhere by a name or a link", async () => {
    put(stored("AI Generated/keep.js"), "");
    symlinkSync(stored("work"), stored("AI Generated/way"));
    for (const name of [
      "../mine",
      "AI Generated/../work/mine",
      "..\\mine",
      stored("work/mine.js"),
      ".git/hook",
      "way/new",
    ])
      expect((await macros("save", name, { script: "x" })).isError, name).toBe(true);
  });

  test("cannot save over what has changed since it was read, or was never read", async () => {
    await macros("save", "shared", { script: "1" });
    expect((await macros("save", "shared", { script: "2" })).isError).toBe(false);
    const file = put(stored("AI Generated/shared.js"), "edited by hand");
    expect((await macros("save", "shared", { script: "3" })).text).toContain("has changed since it was read");
    const save = (...flags) => web.user.cli(["macros", "save", "shared", "--script", "4", ...flags]);
    expect([(await save()).stderr, readFileSync(file, "utf8")]).toEqual([
      expect.stringContaining("exists already"),
      "edited by hand",
    ]);
    const [, version] = /version (\w+)/.exec((await macros("read", "shared")).text);
    expect([(await save("--as", "other", "--read-version", version)).status, readFileSync(file, "utf8")]).toEqual([
      0,
      "4",
    ]);
  });

  test("names what it runs", async () => {
    for (const args of [{}, { macro: "a", script: "b" }])
      expect((await web.call("run_macro", args)).text).toContain("Give either macro or script");
  });
});

test.each([
  ["web-form", ["Table 1: Rye", "Table 2: Baguette"]],
  ["ocr", "Lift off"],
  ["image-search", 3],
])("the demo %s runs over MCP only when confirmed, also through another macro", async (name, result) => {
  const macro = `Demos/${name}`;
  for (const args of [{ macro }, { script: `uiv.app.run("${macro}")` }, { script: `// @include ${macro}` }])
    expect((await web.call("run_macro", args)).text).toMatch(/error: .*is a demo.*confirm/);
  expect(await run(macro, { confirm: true })).toEqual(result);
});

test("Ui.Vision's JSON runs as it is, and a table of commands is named as such", async () => {
  put(
    stored("Old one.json"),
    `\ufeff${JSON.stringify({ Name: "Old one", CreationDate: "2026-1-1", Script: "var a = 1;\r\nuiv.result(a)" })}`,
  );
  put(stored("table.json"), JSON.stringify({ Name: "table", Commands: [] }));
  expect([await run("Old one"), (await web.call("run_macro", { macro: "table" })).text]).toEqual([
    1,
    expect.stringContaining("classic commands"),
  ]);
});

test("includes and sub-macros share code and data, and a failure names its own file", async () => {
  put(
    stored("lib/tools.js"),
    "// @include tools.js\nfunction double(n) {\n  return n.value * 2 }\nif (uiv.main) uiv.result('alone')",
  );
  put(
    stored("lib/sub.js"),
    "// @include ./tools.js\nuiv.setVar('seen', uiv.context.from); uiv.result(double(uiv.args)); uiv.exit()",
  );
  const script =
    "// @include lib/tools\nreturn [double({ value: 1 }), uiv.main, uiv.app.run('lib/sub', { value: 2 }), uiv.browser.run('lib/sub', { value: 3 }, { from: 'x' }), uiv.getVar('seen')]";
  expect([await web.value(script), await run("lib/tools")]).toEqual([[2, true, 4, 6, "x"], "alone"]);
  expect((await web.script("// @include lib/tools\n\ndouble(null)")).text).toMatch(
    /^error: line 3 of "lib\/tools": TypeError.*\n.*\n {2}line 3 is "double\(null\)"/,
  );
  put(stored("again.js"), "uiv.app.run('again')");
  put(stored("slow.js"), "uiv.sleep('1m')");
  expect([
    await web.failure("uiv.app.run('again')"),
    await web.failure("uiv.app.run('slow', {}, { timeoutMs: 300 })"),
  ]).toEqual([
    expect.stringContaining("8 deep"),
    expect.stringMatching(/^line 1: line 1 of "slow": the time of 0.3 s ran out/),
  ]);
});

describe("handeye run", () => {
  test("prints as it goes, takes key=value, and leaves no tab", async () => {
    let release;
    const url = web.site.route(
      "/gate",
      (response) => (release = () => response.setHeader("content-type", "text/html").end("<h1>Open</h1>")),
    );
    put(path.join(web.user.root, "jobs/lib.js"), "const greeting = 'hello';");
    const file = put(
      path.join(web.user.root, "jobs/job.js"),
      "#!/usr/bin/env -S handeye run\r\n// @include lib.js\r\nuiv.log(greeting); uiv.goto(uiv.args.url); uiv.result(uiv.args.sum)",
    );
    const child = spawn(process.execPath, [CLI, "run", file, `url=${url}`, "sum=1+1=2"], {
      cwd: web.user.root,
      env: web.user.env,
    });
    let output = "";
    child.stdout.on("data", (data) => (output += data));
    await expect.poll(() => release && output, { timeout: 10_000 }).toBe('line 3: "hello"\n');
    release();
    expect([(await once(child, "close"))[0], output]).toEqual([
      0,
      expect.stringMatching(/goto .*: changed\nok in .*\nresult "1\+1=2"\n$/),
    ]);
    await expect.poll(async () => (await web.user.cli(["list-targets"])).stdout).not.toContain("/gate");
  });

  test("exits with 1 for a failure and 2 for wrong usage", async () => {
    put(stored("fails.js"), `uiv.goto("data:text/html,x");\nthrow new Error("no report")`);
    expect(await web.user.cli(["run", "fails"])).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/^error: line 2: Error "no report"[\s\S]*picture saved to/),
    });
    expect(JSON.parse((await web.user.cli(["--json", "run", "fails"])).stdout)).toMatchObject({
      ok: false,
      error: { line: 2 },
      log: [expect.any(String)],
    });
    expect([
      (await web.user.cli(["run", "fails", "oops"])).status,
      (await web.user.cli(["run", "nothing"])).status,
    ]).toEqual([2, 1]);
  });
});

describe("uiv.d.ts", () => {
  const FILE = "dist/uiv.d.ts";
  const options = {
    strict: true,
    allowJs: true,
    checkJs: true,
    noImplicitAny: false,
    useUnknownInCatchVariables: false,
    lib: ["lib.es2023.d.ts"],
    types: [],
  };

  test("declares exactly what a script finds, and the guide has all of it", async () => {
    const program = ts.createProgram([FILE], options);
    const checker = program.getTypeChecker();
    const uiv = checker
      .getSymbolsInScope(program.getSourceFile(FILE), ts.SymbolFlags.Variable)
      .find(({ name }) => name === "uiv");
    const namesIn = (type, path) =>
      type.getProperties().flatMap((member) => {
        const own = checker.getTypeOfSymbol(member);
        const isGroup =
          own.symbol?.name === "__type" && own.getCallSignatures().length === 0 && own.getProperties().length > 0;
        return isGroup ? namesIn(own, `${path}${member.name}.`) : path + member.name;
      });
    const declared = namesIn(checker.getTypeOfSymbol(uiv), "").sort();
    const script = `const names = (group, path) => Object.entries(group).flatMap(([name, member]) =>
      typeof member === "object" && Object.keys(member).length ? names(member, path + name + ".") : path + name); return names(uiv, "").sort()`;
    expect(await web.value(script)).toEqual(declared);
    for (const name of declared) expect((await macros("guide", name)).text, name).toContain(name.split(".").at(-1));
    const { text } = await macros("guide");
    expect([text.length < 3000, text]).toEqual([true, expect.stringMatching(/\npage: goto, page.click.* evaluate,/)]);
  });

  test.each(["web-form", "ocr", "image-search", "desktop"])("fits the demo %s", (name) => {
    const problems = ts.getPreEmitDiagnostics(
      ts.createProgram([FILE, `macros/Demos/${name}.js`], { ...options, noEmit: true }),
    );
    expect(problems.map(({ messageText }) => ts.flattenDiagnosticMessageText(messageText, "\n"))).toEqual([]);
  });
});
