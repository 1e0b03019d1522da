import { execFileSync } from "node:child_process";
import { PNG } from "pngjs";
import { afterAll, beforeEach, describe, expect, test } from "vitest";
import { heard, useDesktop } from "../support/desk.ts";
import { verdicts } from "../support/handeye.ts";
import { put, resultOf, withMacros } from "../support/macros.ts";
import { startSite } from "../support/site.ts";
import { click, press, type } from "../support/web.ts";

const desk = withMacros(useDesktop());
const site = await startSite();
afterAll(site.close);

const USERS = "dummy-password";
const REFUSAL = "you have not copied";

const xclip = (args, options) =>
  execFileSync("xclip", ["-selection", "clipboard", ...args], { env: desk.user.env, ...options });

async function userCopies(content, kind = "UTF8_STRING") {
  xclip(["-t", kind], { input: content, stdio: ["pipe", "ignore", "ignore"] });
  await expect.poll(() => xclip(["-o", "-t", kind])).toEqual(Buffer.from(content));
}

beforeEach(() => {
  site.forget();
  return userCopies(USERS);
});

describe("a macro's paste", () => {
  const script = `uiv.desktop.keyboard.insertText("Zoë", { focus: 'textbox "Name"', settle: 0 }); uiv.desktop.press("Enter"); return 0`;

  test.each([
    ["UTF8_STRING", "the user's\n"],
    ["text/html", "<b>bold</b>"],
    ["text/uri-list", "file:///report.pdf\r\n"],
    ["image/png", PNG.sync.write(new PNG({ width: 2, height: 2 }))],
  ])("enters its text, and leaves %s on the clipboard", async (kind, content) => {
    const { reports } = await desk.workbench();
    await userCopies(content, kind);
    await desk.value(script);
    await heard(reports, [["Name", "Zoë"]]);
    expect(xclip(["-o", "-t", kind])).toEqual(Buffer.from(content));
  });
});

describe("in a window", () => {
  test("an agent cannot paste the user's clipboard, by keys or by a menu", async () => {
    await desk.show("Mousepad", "mousepad", ["--disable-server"]);
    await desk.act(type("textbox", "mine"), press("Control+C"));
    for (const steps of [
      [press("Control+V")],
      [press("Shift+Insert")],
      [click("Edit"), click('menuitem "Paste"')],
      [press("p")],
    ])
      expect((await desk.act(...steps)).text).toContain(REFUSAL);
    await desk.act(press("Escape"));
    expect(await desk.failure(`uiv.desktop.keyboard.down("Control"); uiv.desktop.press("v")`)).toContain(REFUSAL);
    expect(await desk.failure(`uiv.desktop.click('textbox ""', { button: "middle" })`)).toContain("could paste");
    expect((await desk.call("snapshot")).text).toMatch(/textbox.* = "mine"/);
  });

  test("it pastes what it has copied, until the user copies something else", async () => {
    await desk.show("Mousepad", "mousepad", ["--disable-server"]);
    await desk.act(type("textbox", "ab"), press("Control+A"), click("Edit"), click('menuitem "Copy"'), press("End"));
    expect((await desk.act(press("Control+V"), click("Edit"), click('menuitem "Paste"'))).text).toContain('"ababab"');
    expect((await desk.act(press("Control+Shift+Insert"))).text).toContain(REFUSAL);
    await userCopies(USERS);
    expect((await desk.act(press("Control+V"))).text).toContain(REFUSAL);
  });
});

describe.each(["ask", "off"])("in a visible browser, with HANDEYE_DESKTOP=%s", (mode) => {
  const page = site.page(`<textarea aria-label=Note onpaste="report(event.clipboardData.getData('text'))"></textarea>
    <button onclick="navigator.clipboard.writeText('a link')">Share</button>
    <button onclick="navigator.clipboard.write([new ClipboardItem({ 'text/plain': 'a drawing' })])">Draw</button>
    <button onclick="window.addEventListener('copy', (event) => { event.clipboardData.setData('text/plain', 'a table'); event.preventDefault() }, { once: true }); document.execCommand('copy')">Export</button>`);
  const start = async () => {
    const agent = await desk.user.mcp({ env: { HANDEYE_DESKTOP: mode } });
    await agent.open(page);
    return agent;
  };

  test("an agent can neither paste nor read the user's clipboard", async () => {
    const agent = await start();
    // With nothing selected, this copies nothing.
    await agent.act(press("Control+C", "Note"));
    expect((await agent.act(press("Control+V", "Note"))).text).toContain(REFUSAL);
    for (const script of ["return uiv.clipboard.read()", `return uiv.getVar("!CLIPBOARD")`])
      expect((await agent.call("run_macro", { script })).text).toContain(REFUSAL);
    expect(site.reports).toEqual([]);
  });

  test("it pastes what it or the page's button has copied, until the user copies something else", async () => {
    const agent = await start();
    const paste = press("Control+V", "Note");
    await agent.act(type("Note", "my words"), press("Control+A"), press("Control+X"), paste);
    for (const button of ["Share", "Draw", "Export"]) {
      await agent.act(click(button));
      expect(verdicts(await agent.act(paste))).toEqual(["changed"]);
    }
    expect(resultOf(await agent.call("run_macro", { script: "return uiv.clipboard.read()" }))).toBe("a table");
    await userCopies(USERS);
    expect((await agent.act(paste)).text).toContain(REFUSAL);
    expect(site.reports).toEqual(["my words", "a link", "a drawing", "a table"]);
  });

  test("it pastes a selection that the browser has copied with the alt text of its images", async () => {
    const agent = await start();
    await agent.open(site.page(`<p>Well done <img alt="smile" src="/smile.png"></p>`));
    await agent.act(press("Control+A"), press("Control+C"), { do: "goto", text: page }, press("Control+V", "Note"));
    expect(site.reports).toEqual([expect.stringContaining("Well done smile")]);
  });
});

test("the user's own macros, and full, may read and paste it", async () => {
  const { reports } = await desk.workbench();
  const script = `uiv.use("Workbench"); uiv.desktop.click('textbox "Name"'); uiv.desktop.press("Control+V"); uiv.desktop.press("Enter"); return uiv.clipboard.read()`;
  put(desk.inHome("macros/mine.js"), script);
  expect(resultOf(await desk.call("run_macro", { macro: "mine" }))).toBe(USERS);
  await heard(reports, [["Name", USERS]]);
  const trusted = await desk.user.mcp({ env: { HANDEYE_DESKTOP: "full" } });
  expect(resultOf(await trusted.call("run_macro", { script: "return uiv.clipboard.read()" }))).toBe(USERS);
});
