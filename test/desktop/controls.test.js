import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { heard, useDesktop } from "../support/desk.ts";
import { verdicts } from "../support/handeye.ts";
import { eventually } from "../support/processes.ts";
import { click, press, select, type } from "../support/web.ts";

const desk = useDesktop();

async function expectVerdicts(steps, expected) {
  const reply = await desk.act(...steps);
  expect(verdicts(reply), reply.text).toEqual(expected);
  return reply;
}

test("a window that gets the id of a closed one does not get its input", async () => {
  const [mine, other] = ["mine.txt", "other.txt"].map((name) => path.join(desk.root, name));
  for (const file of [mine, other]) writeFileSync(file, "untouched");
  const { child } = await desk.show("mine.txt", "mousepad", ["--disable-server", mine]);
  if (child.kill("SIGKILL")) await once(child, "exit");
  const successor = desk.start("mousepad", ["--disable-server", other]);
  await eventually(() => desk.run("xdotool", "search", "--onlyvisible", "--name", "other.txt"));
  const reply = await desk.act(type("textbox", "for mine.txt"), press("Control+S"));
  successor.kill("SIGKILL");
  expect(reply.text).toContain("was closed");
  expect(readFileSync(other, "utf8")).toBe("untouched");
});

describe("GTK 3", () => {
  test("a spin button takes a number as its value, and says when that is out of range", async () => {
    const { reports } = await desk.workbench("Workbench", ["extras"]);
    await expectVerdicts([type("Amount", "7"), click("Buy")], ["matched", "changed"]);
    expect((await expectVerdicts([type("Amount", "99")], ["no_match"])).text).toContain('it holds "10"');
    await desk.act(press("Control+A", "Amount"), type(undefined, "3"), click("Buy"));
    await heard(reports, ["7.0", "3.0"]);
  });

  test("a click takes the focus from a field first, so that the application hears of its text", async () => {
    const { reports } = await desk.workbench("Workbench", ["extras"]);
    await expectVerdicts([type("City", "Oslo"), click("Live")], ["matched", "changed"]);
    await heard(reports, [["left", "Oslo"], "done"]);
    await expectVerdicts([type("Name", "Ann"), click("Dead")], ["matched", "no_change"]);
  });

  test("keys that follow a type go on at the end of the text", async () => {
    const { reports } = await desk.workbench();
    await desk.act(type("Name", "hello"), type(undefined, " world!"), press("Backspace"), press("Enter"));
    await heard(reports, [["Name", "hello world"]]);
  });

  test("a list with a name of its own shows what is chosen, and takes no click for another while open", async () => {
    const { reports, page } = await desk.workbench("Workbench", ["extras"]);
    expect(page.text).toContain('combobox "Fruit" = "Apple"');
    await expectVerdicts([select("Fruit", "Banana"), select("Fruit", "Mango")], ["matched", "no_match"]);
    expect((await expectVerdicts([click("Order 2")], ["failed"])).text).toContain("press Escape first");
    await heard(reports, ["Banana"]);
  });

  test("a mark in a table is set, and its row is not opened", async () => {
    const { reports } = await desk.workbench("Workbench", ["marks"]);
    await expectVerdicts([{ do: "check", on: 'checkbox in "Order 2"' }], ["matched"]);
    await heard(reports, [["marked", "1"]]);
  });

  test("a row that is out of view is scrolled to", async () => {
    const { reports } = await desk.workbench();
    expect((await expectVerdicts([{ do: "scroll", on: "Order 150" }], ["matched"])).text).toContain('row "Order 150"');
    await expectVerdicts([{ do: "double_click", on: "Order 40" }], ["changed"]);
    await heard(reports, ["Order 40"]);
  });
});

describe("GTK 4", () => {
  test("a popover is listed once and is where it is said to be, and a field takes the focus back", async () => {
    await desk.show("Text Editor", "gnome-text-editor", ["--standalone"]);
    expect((await desk.act(click("Menu"))).text.match(/"Keyboard Shortcuts"/g)).toHaveLength(1);
    await expectVerdicts([{ do: "check", on: "Light style" }, press("Escape")], ["matched", "changed"]);
    await desk.act(type("textbox", "hello"), type(undefined, " world"), press("Control+A"), press("Control+C"));
    expect(desk.run("xclip", "-o", "-selection", "clipboard")).toBe("hello world");
  });

  test("a table and a list that the tree leaves out are read from their pixels", async () => {
    await desk.show("Widget Factory", "gtk4-widget-factory");
    expect((await desk.call("snapshot", { find: "Orville" })).text).toMatch(/text ".*Orville/);
    const [, id] = /\[(\d+)\] combobox\n.*combobox\n/.exec((await desk.call("snapshot")).text);
    await expectVerdicts([select(id, "Right")], ["changed"]);
    expect((await desk.call("snapshot", { channel: "ocr", within: id })).text).toContain("Right");
  });
});

test("Qt: a click that opens a modal dialog has an effect, and a list in it takes a choice", async () => {
  await desk.show("Untitled", "featherpad", ["--standalone"], { env: { QT_LINUX_ACCESSIBILITY_ALWAYS_ON: "1" } });
  const { text } = await expectVerdicts([click("Options"), click("Preferences")], ["changed", "changed"]);
  expect(text).toMatch(/combobox .*= "North"\n/);
  await expectVerdicts([select("combobox", "West")], ["matched"]);
});
