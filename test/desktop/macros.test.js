import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { PNG } from "pngjs";
import { expect, onTestFinished, test } from "vitest";
import { heard, useDesktop } from "../support/desk.ts";
import { put, resultOf, withMacros } from "../support/macros.ts";
import { startSite } from "../support/site.ts";
import { click, press, type } from "../support/web.ts";

const desk = withMacros(useDesktop());

test("an application is worked by its controls, by OCR, by image and with real keys", async () => {
  const { reports } = desk.startWorkbench("Workbench");
  const script = `uiv.use("Workbench"); const { desktop } = uiv;
    uiv.page.check('checkbox "Terms"');
    desktop.mouse.click('textbox "Name"'); desktop.keyboard.type("Zoë\${KEY_ENTER}");
    desktop.keyboard.down("Shift"); desktop.type("x"); desktop.keyboard.up("Shift"); desktop.keyboard.press("Enter");
    const live = uiv.$('button "Live"'), image = uiv.shot.area(live, "live");
    const found = uiv.findImage(image, { scope: "desktop" }); desktop.click(found);
    desktop.mouse.move(uiv.ocr.findText("Launch", { scope: "desktop" })); desktop.mouse.down(); desktop.mouse.up();
    desktop.move(live.x, live.y); desktop.down(live.x, live.y); desktop.up(live.x, live.y);
    return [found.scope, Math.abs(found.x - live.x) < 2, uiv.shot.desktop("bench")]`;
  expect(await desk.value(script)).toEqual(["desktop", true, "bench.png"]);
  await heard(reports, [["terms", true], ["Name", "Zoë"], ["Name", "ZoëX"], "done", "launch", "done"]);
  expect(PNG.sync.read(readFileSync(desk.inHome("screenshots/bench.png"))).width).toBeGreaterThan(300);
  expect(await desk.failure(`uiv.browser.click(uiv.ocr.findText("Hangar"))`)).toContain("use uiv.desktop.click");
});

test("the wheel scrolls, and pixels are waited for", async () => {
  await desk.workbench();
  const script = `uiv.desktop.move(uiv.ocr.findText("Order 2")); const scrolled = uiv.desktop.mouse.wheel(0, 500).verdict;
    const status = uiv.$('text "Ready"'), still = uiv.desktop.waitStill(status, { stillMs: 200 });
    const idle = uiv.desktop.waitChange(status, { timeout: 0.3, required: false });
    uiv.page.click('button "Later"');
    return [scrolled, uiv.snapshot().includes('"Order 1"'), still.waitedMs >= 200, idle.timedOut, uiv.desktop.waitChange(status).waitedMs > 0]`;
  expect(await desk.value(script)).toEqual(["changed", false, true, true, true]);
});

test("a macro stops once it has opened another window", async () => {
  const file = desk.inHome("kept.txt");
  writeFileSync(file, "kept");
  await desk.show("kept.txt", "mousepad", ["--disable-server", file]);
  const steps = [press("Control+Shift+N"), type("textbox", "for the new one"), press("Control+S")];
  expect(await desk.failure(`uiv.act(${JSON.stringify(steps)})`)).toContain("opened a window");
  for (const keys of [`type("x")`, `keyboard.down("x")`]) {
    const script = `uiv.use("kept.txt"); uiv.desktop.press("Control+Shift+N"); uiv.desktop.${keys}; uiv.desktop.press("Control+S")`;
    expect(await desk.failure(script)).toContain("would go to the old one");
  }
  expect(readFileSync(file, "utf8")).toBe("kept");
});

test("the clipboard is the desktop's", async () => {
  const { reports } = await desk.workbench();
  const script = `uiv.desktop.keyboard.insertText("Zoë 世界", { focus: 'textbox "Name"', settle: 0 }); uiv.desktop.press("Enter");
    uiv.page.fill('textbox "Name"', "copied"); uiv.desktop.press("Control+A"); uiv.desktop.press("Control+C");
    const copied = uiv.clipboard.read(); uiv.clipboard.write("written"); return copied`;
  expect(await desk.value(script)).toBe("copied");
  await heard(reports, [["Name", "Zoë 世界"]]);
  expect(execFileSync("xclip", ["-o", "-selection", "clipboard"], { env: desk.user.env, encoding: "utf8" })).toBe(
    "written",
  );
});

test("HANDEYE_DESKTOP holds, also for keys that are held, and nothing stays down", async () => {
  const { reports } = await desk.workbench();
  for (const script of [
    `uiv.desktop.keyboard.down("Alt"); uiv.desktop.press("Tab")`,
    `uiv.desktop.keyboard.down("Meta")`,
    `uiv.use("screen"); uiv.desktop.click(5, 5)`,
  ])
    expect(await desk.failure(script)).toContain("HANDEYE_DESKTOP=full");
  await desk.script(
    `uiv.use("Workbench"); uiv.desktop.click('textbox "Name"'); uiv.desktop.keyboard.down("Shift"); throw 1`,
  );
  await desk.act({ do: "press", text: "a" }, { do: "press", text: "Enter" });
  await heard(reports, [["Name", "a"]]);
  const agent = await desk.user.mcp({ env: { HANDEYE_DESKTOP: "off" } });
  expect((await agent.call("run_macro", { script: "uiv.shot.desktop()" })).text).toContain("HANDEYE_DESKTOP is off");
});

test("from the shell, a script for the whole screen runs as it is", async () => {
  const { reports } = await desk.workbench();
  const file = put(`${desk.user.cwd}/screen.js`, `uiv.desktop.click(uiv.ocr.findText("Launch", { scope: "desktop" }))`);
  expect(await desk.user.cli(["run", file])).toMatchObject({ status: 0 });
  await heard(reports, ["launch"]);
});

test("steps in a window are recorded, and replayed in the next", async () => {
  const agent = await desk.user.mcp();
  const first = await desk.workbench("Bench one");
  await agent.call("open", { target: "Bench one" });
  await agent.act(
    type("Name", "Ola"),
    { do: "check", on: "Terms" },
    click("Launch"),
    click('button "Delete" in "Bob"'),
  );
  await agent.call("macros", { do: "record", name: "bench" });
  first.child.kill();
  await expect.poll(async () => (await desk.call("list_targets")).text).not.toContain("Bench one");
  const { reports } = desk.startWorkbench("Bench one", ["extras"]);
  resultOf(await agent.call("run_macro", { macro: "bench" }));
  await heard(reports, [["terms", true], "launch", "Bob"]);
});

test("the demo launches a calculator", async () => {
  expect(resultOf(await desk.call("run_macro", { macro: "Demos/desktop", confirm: true }))).toBe(144);
  await desk.call("close");
});

test("a visible browser's window is moved, and its elements take the real mouse", async () => {
  const site = await startSite();
  onTestFinished(() => site.close());
  const url = site.page(
    `<title>Real</title><button style="margin: 150px; width: 30px; height: 20px" onclick="report('clicked')">Go</button>`,
  );
  const script = `uiv.goto(uiv.args.url); const { window } = uiv;
    const away = window.minimize().state; window.focus(); window.resize(700, 400); window.move(40, 30);
    uiv.desktop.click(uiv.$("button")); const { x, y, state } = window.rect(); return [away, state, x, y, uiv.eval("return innerWidth")]`;
  expect(await desk.value(script, { url })).toEqual(["minimized", "normal", 40, 30, 700]);
  await heard(site.reports, ["clicked"]);
});
