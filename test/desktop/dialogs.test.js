// GTK 3 runs a modal dialog inside the D-Bus call that opened it.
import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { heard, useDesktop } from "../support/desk.ts";
import { verdicts } from "../support/handeye.ts";
import { eventually, processesWhose, processesWith } from "../support/processes.ts";
import { click, press, type } from "../support/web.ts";

const desk = useDesktop();

async function openSaveAs(text) {
  await desk.show("Mousepad", "mousepad", ["--disable-server"]);
  const reply = await desk.act(type("textbox", text), click("File"), click("Save As..."));
  expect(reply.text).toContain('dialog "Save As"');
}

const saved = (file) => expect.poll(() => existsSync(file) && readFileSync(file, "utf8"), { timeout: 10_000 });

test("keys work in a dialog that a click has opened", async () => {
  const file = path.join(desk.root, "by-agent.txt");
  await openSaveAs("unsaved work");
  await desk.act(type(undefined, file), press("Enter"));
  await saved(file).toBe("unsaved work");
});

test("the user's own keys work in that dialog after Handeye has ended", async () => {
  const file = path.join(desk.root, "by-user.txt");
  await openSaveAs("left open");
  await desk.act(type(undefined, file));
  await desk.user.cli(["stop"]);
  const own = () => processesWhose(`DISPLAY=${desk.env.DISPLAY}`);
  await eventually(() => expect(processesWith("dist/desktop.js").filter(({ pid }) => own().includes(pid))).toEqual([]));
  desk.run("xdotool", "key", "Return");
  await saved(file).toBe("left open");
});

test("clicks that open nothing leave no more than one process behind", async () => {
  await desk.workbench();
  await desk.act(...Array(4).fill(click("Sort")));
  const own = processesWhose(`DISPLAY=${desk.env.DISPLAY}`);
  expect(processesWith("cat").filter(({ pid, args }) => args === "cat" && own.includes(pid))).toHaveLength(1);
});

test("an application that offers no connection of its own is clicked with the mouse", async () => {
  const { reports } = await desk.workbench("Workbench", [], { XDG_RUNTIME_DIR: "/nonexistent" });
  expect(verdicts(await desk.act(click("Erase"), press("Escape")))).toEqual(["changed", "changed"]);
  await heard(reports, ["kept"]);
});
