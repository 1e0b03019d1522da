import { existsSync, readFileSync, symlinkSync } from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { put, resultOf, useMacros } from "../support/macros.ts";
import { click } from "../support/web.ts";

const web = useMacros({ CANARY: "canary-in-the-environment", HANDEYE_TIMEOUT_MS: "2000" });

describe("out of reach are", () => {
  test("the process and its environment, by any way from an object of ours", async () => {
    const reply = await web.script(`
      const error = (() => { try { uiv.getVar("CANARY") } catch (error) { return error } })();
      const ways = [uiv, uiv.log, uiv.args, error, console.log, globalThis, __host];
      const realms = ways.map((way) => way.constructor.constructor("return this")());
      const imported = await Promise.allSettled(["node:fs", "os", "std"].map((name) => import(name).catch(() => "refused")));
      return [realms.every((realm) => realm === globalThis), typeof process, typeof require, typeof fetch, typeof std, imported.map(({ value }) => value)];`);
    expect(resultOf(reply)).toEqual([true, ...Array(4).fill("undefined"), Array(3).fill("refused")]);
  });

  test("files outside the store and the roots, by any call", async () => {
    const canary = put(path.join(web.user.root, "canary.txt"), "canary-in-a-file");
    put(path.join(web.user.root, "canary.js"), "uiv.log('canary-in-a-file')");
    put(path.join(web.user.cwd, ".hidden.txt"), "canary-in-a-file");
    symlinkSync(canary, path.join(web.user.cwd, "link.txt"));
    const names = [
      canary,
      "../canary.txt",
      "~/canary.txt",
      "x/../../../canary.txt",
      "link.txt",
      "./link.txt",
      "./.hidden.txt",
      web.inHome(".env"),
    ];
    const { text } = await web.script(
      `const calls = [uiv.text.read, uiv.csv.read, uiv.files.remove, uiv.files.exportToDownloads, uiv.findImage, (name) => uiv.text.write(name, "x"),
        (name) => uiv.csv.append(name, ["x"]), (name) => uiv.app.run(name.replace("txt", "js")), (name) => uiv.goto("file://" + name), (name) => uiv.download("file://" + name)];
      uiv.setVar("!TIMEOUT_WAIT", 0);
      return calls.flatMap((call, at) => uiv.args.flatMap((name) => { try { return [[at, name, call(name)]] } catch { return [] } }))`,
      { args: names },
    );
    // A bare name is written in the data folder.
    expect(text).toContain('result [[5,"link.txt",null],[6,"link.txt",null]]');
    expect((await web.script(`// @include ${canary.replace("txt", "js")}`)).text).toMatch(/^error: .*outside/);
    expect(readFileSync(canary, "utf8")).toBe("canary-in-a-file");
  });

  test("programs and settings in the working folder", async () => {
    expect(await web.failure(`uiv.text.write("./package.json", "{}")`)).toContain("writes only .csv");
    expect(existsSync(path.join(web.user.cwd, "package.json"))).toBe(false);
  });

  test("hosts that the policy rules out", async () => {
    const agent = await web.user.mcp({ env: { HANDEYE_ALLOW_HOSTS: "127.0.0.1" } });
    const args = { own: web.site.page("<p>Own"), other: `${web.site.otherOrigin}/echo` };
    const script = `uiv.goto(uiv.args.own);
      return [uiv.goto, uiv.tabs.open, uiv.download, (url) => uiv.evaluate((url) => fetch(url, { mode: "no-cors" }), url)]
        .map((call) => { try { call(uiv.args.other) } catch (error) { return /ALLOW_HOSTS|Failed to fetch/.test(error.message) } })`;
    expect(resultOf(await agent.call("run_macro", { script, args }))).toEqual([true, true, true, true]);
    expect(web.site.requests.filter((request) => request.path === "/echo")).toEqual([]);
  });
});

describe("one call is the cost of", () => {
  test.each([
    [
      "an endless loop",
      "\nuiv.log(1); for (;;) {}",
      /at or after line 2: the script computed for 2 s with no uiv call/,
    ],
    ["one that catches all", "for (;;) try { for (;;); } catch {}", /computed for 2 s/],
    ["an endless pattern", `/(a+)+$/.test("a".repeat(60) + "!")`, /computed for 2 s/],
    ["an endless chain of promises", "for (;;) await null", /computed for 2 s/],
    [
      "an endless log",
      `for (;;) try { uiv.log("x".repeat(9999)) } catch {}`,
      /at or after line 1: the time of 3 s ran out/,
    ],
    ["a memory hog", `const kept = []; for (;;) kept.push(new Uint8Array(1e6))`, /out of memory.*128 MB/],
    ["endless recursion", "(function again() { again() })()", /call stack/],
    ["a promise that is never settled", "await new Promise(() => {})", /nothing will settle/],
  ])("%s", async (_, script, message) => {
    await web.show(`<button onclick="report('alive')">Go</button>`);
    const pid = web.user.hubPid();
    const { text } = await web.script(script, { timeout_ms: 3000 });
    expect([text, text.length < 8000]).toEqual([expect.stringMatching(message), true]);
    await web.act(click("Go"));
    expect([await web.value("return 1"), web.reports, web.user.hubPid()]).toEqual([1, ["alive"], pid]);
  });
});

test("a cancel ends an endless loop, and meanwhile the hub answers", async () => {
  const agent = await web.user.mcp({ env: { HANDEYE_TIMEOUT_MS: "600000" } });
  const cpuTicks = () => readFileSync(`/proc/${web.user.hubPid()}/stat`, "utf8").split(" ")[13];
  const controller = new AbortController();
  let hasBegun = false;
  const onprogress = () => (hasBegun = true);
  const running = agent.call(
    "run_macro",
    { script: "uiv.log('begun'); for (;;) {}" },
    { signal: controller.signal, onprogress },
  );
  await expect.poll(() => hasBegun).toBe(true);
  expect(await web.value("return 'awake'")).toBe("awake");
  controller.abort();
  await expect(running).rejects.toThrow();
  const isResting = async () => {
    const before = cpuTicks();
    await new Promise((resolve) => setTimeout(resolve, 200));
    return cpuTicks() - before < 3;
  };
  await expect.poll(isResting, { timeout: 5000 }).toBe(true);
});

test("nothing of one run is left for the next", async () => {
  await web.script("globalThis.left = 1; Object.prototype.left = 1; uiv.setVar('left', 1)");
  expect(await web.value("return [typeof left, uiv.getVar('left', 'none')]")).toEqual(["undefined", "none"]);
});

describe("a script", () => {
  test("may await anything, anywhere", async () => {
    const script = `function plain() { await uiv.setVar("a", 1); return await uiv.getVar("a") }
      async function main() { await new Promise((resolve) => setTimeout(resolve, 20)); uiv.result([plain(), "await "]) }
      main();`;
    expect(await web.value(script)).toEqual([1, "await "]);
  });

  test("keeps its written order where nothing awaits its async functions", async () => {
    const script = `const seen = [], note = (text) => { uiv.sleep(0); seen.push(text) };
      ["a", "b"].forEach(async (name) => { await note(name + 1); await null; await note(name + 2) }); note("end"); return seen`;
    expect(await web.value(script)).toEqual(["a1", "a2", "b1", "b2", "end"]);
  });

  test("is warned of an option that does nothing", async () => {
    expect((await web.script("uiv.files.list({ header: true })")).text).toContain(
      'warning: uiv.files.list does not use the option "header"',
    );
  });

  test("fails, and goes no further, when an async function fails that nothing awaits", async () => {
    const { text } = await web.script(
      `async function check() {\n throw new Error("wrong") }\ncheck();\nuiv.log("submitted")`,
    );
    expect([text, text.includes(': "submitted"')]).toEqual([
      expect.stringContaining('error: line 2: Error "wrong"'),
      false,
    ]);
  });

  test.each([
    ["uiv.log(1)\nlet x = ;", /^line 2: SyntaxError/],
    [`\n\nthrow new Error("a\\n[1] button")`, /^line 3: Error "a\\n\[1\] button"$/],
    ["uiv.log(1)\nthrow 'no'", /^at or after line 1: Error "no"/],
    ["uiv.findText('a')", /use uiv.ocr.findText/],
    ["uiv.findTexts('a')", /uiv.ocr.findTexts/],
    ["uiv.refresh()", /uiv.act\(\[\{do: "reload"/],
    ["uiv.runMacro('a')", /uiv.app.run/],
    ["uiv.text.exists('a')", /uiv.files.exists/],
    ["uiv.page.executeScript('a')", /uiv.evaluate/],
    ["uiv.click('a')", /uiv.page.click/],
    ["uiv.run('click', 'a')", /classic table commands/],
    ["uiv.requireAppVersion('9')", /no version guard/],
    ["uiv.tabs.count()", /uiv.tabs.list, uiv.tabs.open/],
    ["document.title", /outside the page; use uiv.\$/],
    ["uiv.page.type('a')", /argument 2 of uiv.page.type is missing; its form is uiv.page.fill\(target: Target, text/],
    ["uiv.browser.click(null)", /a finder that found nothing/],
    ["uiv.result('x'.repeat(2e6))", /over 1 MB/],
  ])("that says %j is told the cause", async (script, message) => {
    expect(await web.failure(script)).toMatch(message);
  });
});

test("STOP ends an endless loop", async () => {
  const file = put(
    path.join(web.user.cwd, "spin.js"),
    `uiv.goto(${JSON.stringify(web.site.page("<script>report('begun')</script>"))}); for (;;) {}`,
  );
  const running = web.user.cli(["run", file], { env: { HANDEYE_TIMEOUT_MS: "600000" } });
  await expect.poll(() => web.reports, { timeout: 10_000 }).toEqual(["begun"]);
  await web.user.cli(["stop"]);
  expect(await running).toMatchObject({ status: 1, stderr: expect.stringContaining("stopped by the user") });
});

test("a variable keeps its value when a new one is refused", async () => {
  const script = `uiv.setVar("a", "old"); try { uiv.setVar("a", "x".repeat(2e6)) } catch {} return uiv.getVar("a", "lost")`;
  expect(await web.value(script)).toBe("old");
});
