import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { findBrowser } from "../support/browser.js";
import { heard, useDesktop } from "../support/desk.js";
import { verdicts } from "../support/handeye.js";
import { eventually } from "../support/processes.js";
import { startSite } from "../support/site.js";
import { click, press, type } from "../support/web.js";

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
      <button onclick="report(document.querySelector('textarea').value); this.after('Filed')">File it</button>`);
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
});
