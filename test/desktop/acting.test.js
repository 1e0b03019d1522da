import { readFileSync } from "node:fs";
import { PNG } from "pngjs";
import { describe, expect, onTestFinished, test } from "vitest";
import { heard, useDesktop } from "../support/desk.ts";
import { idOf, verdicts } from "../support/handeye.ts";
import { eventually } from "../support/processes.ts";
import { click, press, select, type } from "../support/web.ts";

const desk = useDesktop();

test("fields, marks, lists and sliders are set, and read back", async () => {
  const { reports, page } = await desk.workbench();
  expect(page.text).toMatch(/^\[w\d+\] window "Workbench" via tree\n/);
  const steps = [type("Name", "Zoë 世界"), { do: "check", on: "Terms" }, select("Size", "Large"), type("Volume", "40")];
  const reply = await desk.act(...steps, press("Enter", "Name"));
  expect(verdicts(reply).slice(0, 4), reply.text).toEqual(["matched", "matched", "matched", "matched"]);
  await heard(reports, [["terms", true], "Large", 40, ["Name", "Zoë 世界"]]);
});

test.each([
  ["typing", [type("Path", "a")]],
  ["a key", [press("a", "Path")]],
])("what follows %s after a pause is in its reply, and the next key finds it done", async (_, steps) => {
  const { reports, page } = await desk.workbench("Workbench", ["debounced"]);
  expect(page.text).toMatch(/button "Load" disabled/);
  expect((await desk.act(...steps)).text).toMatch(/button "Load"$/m);
  await desk.act(type("Path", ""));
  expect((await desk.act(click("Dead"))).text).toMatch(/: no_change/);
  await desk.act(...steps, press("Enter"));
  await heard(reports, [["loaded", "a"]]);
});

test("a field that truncates is no_match, and the failed step names a screenshot", async () => {
  await desk.workbench();
  const { text } = await desk.act(type("Code", "ABCDEFG"), click("Live"));
  expect(text).toContain('no_match (it holds "ABCD", only the first 4 of 7 characters)');
  const file = JSON.parse(/a screenshot of the window is in (".*")/.exec(text)[1]);
  expect(PNG.sync.read(readFileSync(file)).width).toBeGreaterThan(300);
});

test("a line end is refused for a one-line field, as in a tab", async () => {
  const { reports } = await desk.workbench();
  for (const on of ["Name", undefined])
    expect((await desk.act(type(on, "Ada\n"))).text).toMatch(/not delivered: a one-line field takes no line end/);
  await desk.act(press("Enter", "Name"));
  await heard(reports, [["Name", ""]]);
});

test("a password arrives, and is never shown", async () => {
  const { reports } = await desk.workbench();
  const { text } = await desk.act(type("Password", "dummy-word"), press("Enter"));
  expect(text).toMatch(/matched[\s\S]*"Password" = \(hidden\)/);
  expect(text).not.toContain("dummy-word");
  await heard(reports, [["Password", "dummy-word"]]);
});

test.each([[[]], [["clock"]], [["pulse"]]])(
  "with the options %j, what is dead is no_change and what is live is changed, once",
  async (flags) => {
    const { reports } = await desk.workbench("Workbench", flags);
    for (const on of ["Dead", "Hangar", "Dead"]) expect((await desk.act(click(on))).text, on).toMatch(/: no_change/);
    for (const on of ["Live", "Launch"]) expect((await desk.act(click(on))).text, on).toMatch(/: changed/);
    await heard(reports, ["done", "launch"]);
  },
);

test("what blinks beside a drawing area does not hide an effect in it", async () => {
  const { reports } = await desk.workbench("Workbench", ["lamp"]);
  expect((await desk.act(click("Launch"))).text).toMatch(/: changed/);
  await heard(reports, ["launch"]);
});

test("the text of a drawing area is read by OCR, and checked again before a click", async () => {
  const { page } = await desk.workbench();
  expect(page.text).toMatch(/img near "canvas"\n {2}\[\d+\] text "Launch"/);
  expect((await desk.act(click(idOf(page, "Launch")))).text).toContain('text "Airborne"');
  expect((await desk.act(click(idOf(page, "Grounded")))).text).toMatch(
    /failed .*was text "Grounded" and is now \[\d+\] text "Airborne"/,
  );
});

test("a secret that a window only draws is covered in its picture", async () => {
  await desk.workbench();
  // A client remembers a secret after its removal, so the other tests' client must not see it.
  const agent = await desk.user.mcp();
  const darkPixels = async () => {
    const { data } = PNG.sync.read(
      Buffer.from((await agent.call("screenshot", { target: "Workbench" })).images[0].data, "base64"),
    );
    return data.filter((value, at) => at % 4 === 0 && value < 100).length;
  };
  const [, width, height] = /text "Grounded" @\d+,\d+,(\d+),(\d+)/.exec(
    (await desk.call("snapshot", { boxes: true })).text,
  );
  const before = await darkPixels();
  await desk.user.cli(["secret", "set", "WORD", "--host", "a.test"], { input: "Grounded" });
  onTestFinished(() => desk.user.cli(["secret", "remove", "WORD"]));
  expect(await darkPixels()).toBeGreaterThan(before + width * height);
});

test("a dialog that a step opens is in its reply, blocks the window, and can be answered", async () => {
  const { reports, page } = await desk.workbench();
  expect((await desk.act(click("Erase"))).text).toMatch(
    /dialog "Confirm"[\s\S]*"Really erase\?"[\s\S]*button "Yes"[\s\S]*blocks the rest/,
  );
  expect((await desk.act(click(idOf(page, "Live")))).text).toMatch(/failed .*dialog blocks/);
  expect(verdicts(await desk.act(click("Yes")))).toEqual(["changed"]);
  await heard(reports, ["erased"]);
});

test("a number is refused once its row has become another", async () => {
  const { reports, page } = await desk.workbench();
  expect(verdicts(await desk.act(click("Sort"), click(idOf(page, "Delete"))))).toEqual(["changed", "failed"]);
  await desk.act(click('button "Delete" in "Ann"'));
  await heard(reports, ["Ann"]);
});

test("a long table costs its visible rows, scrolls, and takes a double click", async () => {
  const { reports, page } = await desk.workbench();
  expect(page.text).toContain('row "Order 1" "open"');
  expect(page.text).not.toContain("Order 20");
  expect((await desk.call("snapshot", { find: "Order 300" })).text).toContain('row "Order 300" "open"');
  const { text } = await desk.act({ do: "scroll", on: "Order 2", text: "bottom" });
  const [, name] = [...text.matchAll(/row "(Order \d{3,})"/g)][1];
  await desk.act({ do: "double_click", on: name });
  await heard(reports, [name]);
});

test("a control far down a scrolling grid is reached by the wheel, and stays in the tree", async () => {
  const { reports } = await desk.workbench("Workbench", ["grid"]);
  await desk.act({ do: "double_click", on: "Item 20" });
  await heard(reports, [20, 20]);
  expect((await desk.call("snapshot")).text).toContain('button "Item 20"');
});

test("a row past the stretch that is read is not taken to be gone", async () => {
  await desk.workbench();
  expect(await desk.call("wait", { gone: "Order 1999" })).toMatchObject({
    isError: true,
    text: expect.stringMatching(/Whether "Order 1999" is gone cannot be told: .*a stretch of a long list/),
  });
});

test("wait returns when the text comes, and a new window is announced", async () => {
  await desk.workbench();
  await desk.act(click("Later"));
  expect(await desk.call("wait", { text: "arrived" })).toMatchObject({
    isError: false,
    text: expect.stringContaining('+ "arrived"'),
  });
  expect((await desk.act(click("Another"))).text).toMatch(/changed[\s\S]*note: new window \[w\d+\] "Second"/);
});

describe("a window with no tree", () => {
  const start = () => desk.workbench("Blind", [], { NO_AT_BRIDGE: "1" });

  test("does not take a field's losing the focus for an effect", async () => {
    await start();
    expect((await desk.act(click("Dead"))).text).toMatch(/: no_change/);
  });

  test("reads whole words where a dialog has covered a part of them", async () => {
    const { reports } = await start();
    await desk.act(click("Erase", { expect: "Really erase?" }), click("No"));
    await heard(reports, ["kept"]);
    expect((await desk.call("snapshot")).text).toMatch(/text "Hangar"\n.*text "Grounded"/);
  });
});

test("open brings back a window from another workspace", async () => {
  const { reports } = await desk.workbench();
  onTestFinished(() => desk.run("xdotool", "set_desktop", "0"));
  desk.run("xdotool", "search", "--name", "^Workbench$", "set_desktop_for_window", "2");
  await eventually(async () => expect((await desk.call("screenshot")).text).toContain("use open to bring it back"));
  expect((await desk.take("Workbench")).text).not.toContain("denied");
  await desk.act(click("Launch"));
  await heard(reports, ["launch"]);
});

test("a window at twice the scale is clicked where its controls are", async () => {
  const { reports } = await desk.workbench("Scaled", [], { GDK_SCALE: "2" });
  await desk.act({ do: "double_click", on: "Live" });
  await heard(reports, ["done", "done"]);
});

describe("a covered window", () => {
  test("is pictured and read as it is, and is raised for a real click", async () => {
    const below = await desk.workbench("Below");
    await desk.act(click("Launch"));
    const above = await desk.workbench("Above");
    const { text } = await desk.call("snapshot", { target: "Below", channel: "ocr" });
    expect(text).toContain("Airborne");
    await desk.call("act", { target: "Below", steps: [click("Launch")] });
    await heard(below.reports, ["launch", "launch"]);
    expect(above.reports).toEqual([]);
  });

  test("under one that stays on top works through its tree, and refuses a real click", async () => {
    const above = await desk.workbench("Above", ["above"]);
    const below = await desk.workbench("Below");
    const { text } = await desk.act(click("Live"), click("Launch"));
    expect(text).toMatch(/changed\n2\. .*failed \(not delivered: it is covered by a window of "Workbench.py"/);
    await heard(below.reports, ["done"]);
    expect(above.reports).toEqual([]);
  });
});

test("a window that is denied the focus says so, and its keys go nowhere else", async () => {
  const other = await desk.workbench("Other");
  const { page } = await desk.workbench("Shy", ["unfocusable"]);
  expect(page.text).toContain("note: the desktop denied this window the focus");
  expect((await desk.act(press("Enter"))).text).toMatch(/failed \(not delivered: the desktop denies/);
  expect(other.reports).toEqual([]);
});

test("a cancelled drag leaves no button down", async () => {
  await desk.workbench();
  const cancel = new AbortController();
  const isDown = () => /button\[1\]=down/.test(desk.run("xinput", "query-state", "Virtual core XTEST pointer"));
  const dragging = desk.call(
    "act",
    { steps: Array(20).fill({ do: "drag", on: "Hangar", to: "Launch" }) },
    { signal: cancel.signal },
  );
  await eventually(() => expect(isDown()).toBe(true));
  cancel.abort();
  await expect(dragging).rejects.toThrow();
  await eventually(() => expect(isDown()).toBe(false));
});
