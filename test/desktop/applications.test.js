import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { findBrowser } from "../support/browser.ts";
import { heard, useDesktop } from "../support/desk.ts";
import { startDesktop } from "../support/desktop.ts";
import { createUser, idOf, verdicts } from "../support/handeye.ts";
import { eventually } from "../support/processes.ts";
import { startSite } from "../support/site.ts";
import { click, press, select, type } from "../support/web.ts";

const desk = useDesktop({ HANDEYE_DESKTOP: "full" });

const TEXT = "Grüße, 世界 🙂";
const fileNamed = (name) => path.join(desk.root, name);
const holds = (file, text) =>
  expect.poll(() => existsSync(file) && readFileSync(file, "utf8").trimEnd(), { timeout: 10_000 }).toBe(text);

async function work(...steps) {
  const reply = await desk.act(...steps);
  expect(reply.isError, reply.text).toBe(false);
  return reply;
}

test("GTK 3: an editor is started by name, and saves through its menu and its file dialog", async () => {
  const file = fileNamed("letter.txt");
  expect((await desk.call("open", { app: "mousepad" })).text).toMatch(/^\[w\d+\] window ".*Mousepad" via tree/);
  expect((await work(type("textbox", TEXT), click("File"))).text).toMatch(/menuitem "Save As/);
  expect((await work(click("Save As"))).text).toContain('dialog "Save As"');
  await work(type('textbox "Name:"', file), click('button "Save"'));
  await holds(file, TEXT);
  expect((await desk.call("close")).text).toMatch(/^closed/);
});

test("closing a window with unsaved work leaves its question to the caller", async () => {
  await desk.show("Mousepad", "mousepad", ["--disable-server"]);
  await work(type("textbox", "unsaved"));
  expect((await desk.call("close")).text).toContain("may be asking about unsaved work");
  expect((await desk.call("snapshot")).text).toMatch(/dialog[\s\S]*button "Don't Save"/);
});

test("a calculator multiplies, and its own copy of the result agrees", async () => {
  await desk.show("galculator", "galculator");
  const reply = await work(...["7", "*", "6", "="].map((key) => click(`button "${key}"`)), press("Control+C"));
  expect(verdicts(reply).slice(0, 4)).toEqual(Array(4).fill("changed"));
  expect(reply.text).toContain('"42"');
  expect(desk.run("xclip", "-o", "-selection", "clipboard")).toBe("42");
});

test("GTK 4: a window away from the corner takes a real click, and saves through its dialog", async () => {
  const file = fileNamed("four.txt");
  await desk.show("Text Editor", "gnome-text-editor", ["--standalone"]);
  desk.run("xdotool", "getactivewindow", "windowmove", "--sync", "480", "230");
  await work(type("textbox", "alpha"));
  // The menu opens only if the click lands in the text.
  expect((await work({ do: "right_click", on: "textbox" })).text).toContain("Select All");
  await work(press("Escape"), press("Control+S", "textbox"));
  await work(type('textbox "Name:"', file), click('button "Save"'));
  await holds(file, "alpha");
});

test("GTK 4: only the tab in front is read, and a number from one behind it is refused", async () => {
  const [back, front] = ["back.txt", "front.txt"].map(fileNamed);
  writeFileSync(back, "BACK");
  writeFileSync(front, "FRONT");
  await desk.show("back.txt", "gnome-text-editor", ["--standalone", back]);
  await desk.call("wait", { text: "BACK" });
  const hidden = idOf(await desk.call("snapshot"), '= "BACK"');
  await work(press("Control+O"), press("Control+L"), type(undefined, front), press("Enter"));
  await desk.call("wait", { text: "FRONT" });
  const { text } = await desk.call("snapshot");
  expect(text.match(/textbox = "\w+"/g)).toEqual(['textbox = "FRONT"']);
  expect(text).not.toContain("Gtk");
  const reply = await desk.act({ do: "double_click", on: hidden }, type(undefined, "lost"), press("Control+S"));
  expect(verdicts(reply)).toEqual(["failed", "skipped", "skipped"]);
  await holds(front, "FRONT");
});

test("GTK 4: of a stack only the page in front is read, and of an overlay every layer", async () => {
  await desk.show("Pages", "/usr/bin/python3", [fileURLToPath(new URL("../support/pages.py", import.meta.url))]);
  for (const [tab, shown] of [
    ["Lone", '"Single"'],
    ["Off", '"Frozen" disabled'],
    ["Box", '"Boxed"'],
  ]) {
    await work(click(`tab "${tab}"`));
    const { text } = await desk.call("snapshot");
    expect(text.match(/(?<=button ).*/g)).toEqual([shown, '"Under"']);
    expect(text).toContain("Watermark");
  }
});

test("GTK 4: Escape closes a menu, and chooses nothing in it", async () => {
  await desk.show("Text Editor", "gnome-text-editor", ["--standalone"]);
  await work(click('button "View"', { expect: "Line Numbers" }), press("Escape"));
  expect((await desk.call("snapshot")).text).not.toMatch(/dialog|Line Numbers/);
});

test("GTK 4: a tab is named as it is shown, and what lies in a disabled control is disabled", async () => {
  await desk.show("Widget Factory", "gtk4-widget-factory");
  const { text } = await desk.call("snapshot", { channel: "tree" });
  expect(text).toMatch(/tab "Page 2"\n\[\d+\] tab "Page 3"/);
  expect(text).toMatch(/combobox disabled\n +\[\d+\] textbox = "comboboxentry" disabled/);
});

test("GTK 4: a list is read where it covers another, and while it is open no click goes past it", async () => {
  await desk.show("Widget Factory", "gtk4-widget-factory");
  const { text } = await desk.call("snapshot", { channel: "tree" });
  const [, sides, , , people] = [...text.matchAll(/\[(\d+)\] combobox$/gm)].map(([, id]) => id);
  expect((await desk.act(select(sides, "Nowhere"))).text).toContain("the list is open, but no option fits");
  expect((await desk.act(select(people, "Otto"))).text).toContain("not delivered: a menu or list is open");
  await desk.call("snapshot");
  await work(press("Escape"));
  expect((await work(select(people, "Otto"))).text).toContain("the option was clicked");
});

test("a batch stops once it has opened another window, for which its next steps may be meant", async () => {
  const file = fileNamed("kept.txt");
  writeFileSync(file, "kept");
  await desk.show("kept.txt", "mousepad", ["--disable-server", file]);
  const reply = await desk.act(press("Control+Shift+N"), type("textbox", "for the new one"), press("Control+S"));
  expect(verdicts(reply)).toEqual(["changed", "skipped", "skipped"]);
  expect(reply.text).toMatch(/would have gone to the old window[\s\S]*new window \[w\d+\]/);
  await holds(file, "kept");
});

test("a text too long to be read back arrives whole, and is not said to be cut", async () => {
  const file = fileNamed("long.txt");
  const text = `${"y".repeat(99)}\n`.repeat(2500).trimEnd();
  writeFileSync(file, "");
  await desk.show("long.txt", "mousepad", ["--disable-server", file]);
  expect((await work(type("textbox", text), press("Control+S"))).text).toContain("changed (it could not be read back)");
  await holds(file, text);
});

test("Qt: an editor takes text at its caret, and saves by its tool bar", async () => {
  const file = fileNamed("qt.txt");
  writeFileSync(file, "end");
  const env = { QT_LINUX_ACCESSIBILITY_ALWAYS_ON: "1" };
  const { page } = await desk.show("qt.txt", "featherpad", ["--standalone", file], { env });
  expect(page.text).toMatch(/via tree[\s\S]*button "Save" disabled/);
  expect(verdicts(await work(type(undefined, `${TEXT} `), click('button "Save"')))).toEqual(["matched", "changed"]);
  await holds(file, `${TEXT} end`);
});

describe("xterm, which has no tree", () => {
  const startTerminal = (command) =>
    desk.show("Shell", "xterm", ["-T", "Shell", "-u8", "-fa", "DejaVu Sans Mono", "-fs", "12", "-e", ...command]);

  test("runs a command, whose output is read by OCR", async () => {
    const { page } = await startTerminal(["sh"]);
    expect(page.text).toMatch(/^\[w\d+\] window "Shell" via ocr/);
    await work(type(undefined, "echo Answer $((6 * 7)) | tee answer.txt\n", { expect: "Answer 42" }));
    await holds(fileNamed("answer.txt"), "Answer 42");
  });

  test("says so where no text can be read", async () => {
    const { page } = await startTerminal(["sh", "-c", "printf '\\033[?25l'; sleep 60"]);
    expect((await desk.call("snapshot")).text, page.text).toContain("no text could be read; take a screenshot");
  });

  const chinese = String.fromCodePoint(...Array.from({ length: 300 }, (_, i) => 0x4e00 + i * 7));
  test.each([
    ["us", chinese],
    ["de", "Zyklus @ {ÄÖÜ} ß^`~"],
    ["fr", "azerty 1234 àé#"],
    ["ru", "Hello, мир 🙂"],
  ])("takes any text on the layout %s, and leaves that as it was", async (layout, text) => {
    const keymap = () => desk.run("xkbcomp", desk.env.DISPLAY, "-").match(/key <\w+> \{[^}]*\}/g);
    await startTerminal(["sh", "-c", `cat > ${layout}.txt`]);
    await work(type(undefined, "\n"));
    desk.run("setxkbmap", layout);
    try {
      const before = keymap();
      await work(type(undefined, `${text}\n`));
      await holds(fileNamed(`${layout}.txt`), `\n${text}`);
      await eventually(() => expect(keymap()).toEqual(before));
    } finally {
      desk.run("setxkbmap", "us");
    }
  });
});

test("text arrives where the keyboard that we type on has another layout than the one last used", async () => {
  const desktop = await startDesktop();
  const user = createUser({ ...desktop.env, HANDEYE_DESKTOP: "full" });
  onTestFinished(() => user.dispose().then(desktop.stop));
  desktop.run("setxkbmap", "-device", desktop.run("xinput", "list", "--id-only", "Virtual core XTEST keyboard"), "de");
  desktop.start("xterm", ["-T", "Shell", "-u8", "-e", "sh", "-c", "cat > typed.txt"]);
  const agent = await user.mcp();
  await eventually(async () => expect((await agent.call("open", { target: "Shell" })).isError).toBe(false));
  await agent.act(type(undefined, "Zyklus @{ä}\n"));
  await holds(path.join(desktop.root, "typed.txt"), "Zyklus @{ä}");
});

test("a remote desktop in a VNC viewer is worked by its pixels alone", async () => {
  const socket = fileNamed("vnc");
  const flags = `-displayfd 1 -nolisten tcp -rfbport -1 -SecurityTypes None -geometry 900x640 -desktop Remote`;
  const server = desk.start("Xtigervnc", [...flags.split(" "), "-rfbunixpath", socket]);
  const [number] = await once(server.stdout, "data");
  const remote = { DISPLAY: `:${String(number).trim()}`, NO_AT_BRIDGE: "1" };
  const { reports } = desk.startWorkbench("Far away", [], remote);
  try {
    await desk.show("TigerVNC", "xtigervncviewer", ["-RemoteResize=0", "-NoJPEG", socket]);
    expect((await desk.call("wait", { text: "Hangar", timeout_ms: 20_000 })).isError).toBe(false);
    expect((await desk.call("snapshot")).text).toMatch(/via ocr[\s\S]*\] text "Erase"/);
    expect(verdicts(await desk.act(click("Hangar")))).toEqual(["no_change"]);
    await work(click("Launch", { expect: "Airborne" }), click("Erase", { expect: "Really erase?" }), click("Yes"));
    await heard(reports, ["launch", "erased"]);
  } finally {
    server.kill();
  }
});

describe("a web application in a window", () => {
  let site;
  beforeAll(async () => {
    site = await startSite();
  });
  afterAll(() => site.close());

  async function startApp(title, ...flags) {
    site.forget();
    const url = site.page(`<title>${title}</title><label>Note <textarea></textarea></label><button>Dead</button>
      <button onclick="report(document.querySelector('textarea').value); this.after('Filed')">File it</button>
      <label>Size <select onchange="report(value)"><option>Small<option>Large</select></label>
      <div contenteditable aria-label="Story" onblur="report(innerText)"></div>
      <script>function toil(ms) { for (const end = Date.now() + ms; Date.now() < end; ); }</script>
      <input aria-label="Slow" onkeypress="toil(80)"><button onclick="toil(1500); this.after('Summed')">Sum</button>
      <button onclick="setInterval(() => (clock.textContent = 'Time ' + Date.now()), 500)">Wind</button><p id="clock"></p>`);
    const quiet = "--no-sandbox --test-type --disable-gpu --no-first-run --disable-background-networking";
    const args = [...quiet.split(" "), `--user-data-dir=${fileNamed(title)}`, ...flags, `--app=${url}`];
    await desk.show(title, await findBrowser(), args, { env: { ACCESSIBILITY_ENABLED: "1" } });
    await desk.call("wait", { text: "File it" });
    return desk.call("snapshot");
  }

  test("is reached through the debugging port of its own process", async () => {
    expect((await startApp("Ported", "--remote-debugging-port=0")).text).toMatch(/^\[w\d+\] window "Ported" via cdp\n/);
    const reply = await desk.act(type("Note", TEXT), click("File it"), click("Dead"));
    expect(verdicts(reply)).toEqual(["matched", "changed", "no_change"]);
    await heard(site.reports, [TEXT]);
    expect((await desk.call("snapshot", { channel: "ocr" })).text).toMatch(/via ocr[\s\S]*Filed/);
    expect((await desk.call("close")).text).toMatch(/^closed/);
  });

  test("with no port is reached through its tree, and takes a long Chinese passage whole", async () => {
    const passage = String.fromCodePoint(...Array.from({ length: 400 }, (_, i) => 0x5000 + i * 3));
    expect((await startApp("Plain", "--force-renderer-accessibility")).text).toMatch(/via tree[\s\S]*textbox "Note"/);
    expect((await desk.call("snapshot", { channel: "cdp" })).text).toContain("no debugging port");
    expect(verdicts(await work(type("Note", passage), click("File it")))).toEqual(["matched", "changed"]);
    await heard(site.reports, [passage]);
  });

  test("through its tree, takes paragraphs in a rich text, and is waited for while its page is at work", async () => {
    await startApp("Rich", "--force-renderer-accessibility");
    await work(type("Story", "one\ntwo"), type("Note", "a"));
    await heard(site.reports, ["one\ntwo"]);
    expect(verdicts(await work(type("Slow", "a field that lags")))).toEqual(["matched"]);
    expect((await work(click("Sum"))).text).toMatch(/: changed[\s\S]*Summed/);
    expect(verdicts(await desk.act(click("Dead")))).toEqual(["no_change"]);
  });

  test("through its tree, a clock that is written anew at each tick is no effect", async () => {
    await startApp("Ticking", "--force-renderer-accessibility");
    await work(click("Wind", { expect: "Time" }));
    for (const _ of [1, 2]) expect(verdicts(await desk.act(click("Dead")))).toEqual(["no_change"]);
    expect(verdicts(await work(click("File it")))).toEqual(["changed"]);
  });

  test("through its tree at 175%, takes a real click where its control is, and a choice in a list", async () => {
    const flags = ["--force-renderer-accessibility", "--force-device-scale-factor=1.75", "--window-size=640,380"];
    expect((await startApp("Scaled", ...flags)).text).toContain('combobox "Size" = "Small"');
    await work(type("Note", "a"), { do: "double_click", on: "File it" });
    const reply = await work(select("Size", "Large"));
    expect(reply.text).toMatch(/: matched\n(.*\n)*.*combobox "Size" = "Large"$/m);
    await heard(site.reports, ["a", "a", "Large"]);
  });
});
