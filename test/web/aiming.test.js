import { describe, expect, test } from "vitest";
import { idOf, outline, verdicts } from "../support/handeye.ts";
import { click, press, type, useWeb } from "../support/web.ts";

const web = useWeb();

/** A list that keeps its nodes and gives them other records, as keyless and virtual lists do. */
const recycledList = (open, row, close, records = ["Invoice 1001", "Invoice 1002", "Invoice 1003"]) => `
  <button onclick="records.reverse(); draw()">Sort</button>${open}${row.repeat(3)}${close}
  <script>
    const records = ${JSON.stringify(records)};
    const rows = [...document.querySelectorAll(".row")];
    const draw = () => rows.forEach((row, i) => (i < records.length ? (row.querySelector(".name").textContent = records[i]) : row.remove()));
    rows.forEach((row, i) => row.querySelector("button").addEventListener("click", () => { report(records.splice(i, 1)[0]); draw(); }));
    draw();
  </script>`;

describe.each([
  ["a table", "<table>", `<tr class="row"><td>open<td class="name"><td><button>Delete</button>`, "</table>"],
  ["a list", "<ul>", `<li class="row"><span class="name"></span> <button>Delete</button></li>`, "</ul>"],
  ["plain boxes", "<div>", `<div class="row"><b class="name"></b><div><button>Delete</button></div></div>`, "</div>"],
])("a recycled list built as %s", (_name, ...markup) => {
  test("refuses a number whose row has become another record", async () => {
    const first = idOf(await web.show(recycledList(...markup)), '"Delete"');
    await web.act(click("Sort"));
    const reply = await web.act(click(first));
    expect(reply.text).toMatch(
      /failed \(not delivered: it was button "Delete" in ".*Invoice 1001" and is now \[\d+\] button "Delete" in ".*Invoice 1003"/,
    );
    expect(web.reports).toEqual([]);
  });

  test("does not delete twice with one number", async () => {
    const first = idOf(await web.show(recycledList(...markup)), '"Delete"');
    expect(verdicts(await web.act(click(first), click(first)))).toEqual(["changed", "failed"]);
    expect(web.reports).toEqual(["Invoice 1001"]);
  });

  test("lists equal matches, and takes a description with its row", async () => {
    await web.show(recycledList(...markup));
    expect((await web.act(click("Delete"))).text).toMatch(
      /fits several: \[\d+\] button "Delete" in ".*1001", .*1002", .*1003"/,
    );
    await web.act(click('button "Delete" in "Invoice 1002"'));
    expect(web.reports).toEqual(["Invoice 1002"]);
  });
});

test("a number stays good while only its row's amounts change", async () => {
  const row = (name) =>
    `<tr><td>${name}<td>1<td><button onclick="this.parentNode.previousSibling.textContent++; report('${name}')">More</button>`;
  const more = idOf(await web.show(`<table>${row("Apples")}${row("Pears")}</table>`), '"More"');
  expect(verdicts(await web.act(click(more), click(more)))).toEqual(["changed", "changed"]);
  expect(web.reports).toEqual(["Apples", "Apples"]);
});

test("a number is refused once its element has another name, is gone, or was on another page", async () => {
  const page = await web.show(
    `<button onclick="report(this.textContent); this.textContent = 'Unfollow'">Follow</button><button onclick="this.remove()">Once</button>`,
  );
  const [follow, once] = [idOf(page, '"Follow"'), idOf(page, '"Once"')];
  expect((await web.act(click(follow), click(follow))).text).toMatch(
    /it was button "Follow" and is now \[\d+\] button "Unfollow"/,
  );
  expect((await web.act(click(once), click(once))).text).toContain('button "Once" is no longer there');
  await web.show(`<button onclick="report('other')">Follow</button>`);
  expect((await web.act(click(follow))).text).toContain(`[${follow}] was on an earlier page`);
  expect((await web.act(click(99999))).text).toContain("there is no [99999] in [t1]; take a snapshot");
  expect(web.reports).toEqual(["Follow"]);
});

describe("the hit test", () => {
  test.each([
    [
      `<div style="position: fixed; inset: 0; background: #0008" onclick="report('cover')"><p>We use cookies</p></div>`,
      'an element that reads "We use cookies"',
    ],
    [
      `<div id="veil" style="position: fixed; inset: 0" onclick="report('cover')"></div>`,
      'an element with no text, "div#veil"',
    ],
    [
      `<button style="position: absolute; left: 0; top: 0; width: 300px; height: 90px" onclick="report('cover')">Subscribe</button>`,
      'button "Subscribe"',
    ],
  ])("names what covers a button, and clicks nothing (%#)", async (cover, name) => {
    await web.show(
      `<button onclick="report('pay')">Pay</button> <input aria-label="Card" size="8" oninput="report('typed')">${cover}`,
    );
    const reply = await web.act(click("Pay"));
    expect(reply.text).toContain(`failed (not delivered: it is covered by ${name}`);
    expect(reply.isError).toBe(true);
    expect((await web.act(type("Card", "1"))).text).toContain("it is covered by");
    expect(web.reports).toEqual([]);
  });

  test("holds back a click when a cover comes up under the pointer", async () => {
    await web.show(`<button onmousemove="trap.hidden = false" onclick="report('pay')">Pay</button>
      <button id="trap" hidden style="position: fixed; inset: 0; width: 100%" onmousedown="report('trap')" onclick="report('trap')">Trap</button>`);
    expect((await web.act(click("Pay"))).text).toContain('failed (not delivered: button "Trap" came under the pointer');
    expect(web.reports).toEqual([]);
  });

  test("says so when the press makes the button move away", async () => {
    await web.show(
      `<input aria-label="Name" onblur="hint.hidden = false"><p id="hint" hidden style="height: 80px">Too short</p><p><button onclick="report('sent')">Send</button>`,
    );
    expect((await web.act(type("Name", "x"), click("Send"))).text).toContain(
      "no_match (it moved away between press and release",
    );
    expect(web.reports).toEqual([]);
  });

  test("scrolls to the lower of two equal links, out from under a sticky header", async () => {
    await web.show(`<div style="position: fixed; top: 0; height: 200px; width: 100%; background: #eee"></div><div style="height: 250px"></div>
      <a href="#a" onclick="report('top')">More</a><div style="height: 4000px"></div><a href="#b" onclick="report('bottom')">More</a><div style="height: 2000px"></div>`);
    const found = await web.call("snapshot", { find: "More" });
    const [top, bottom] = [...found.text.matchAll(/\[(\d+)\] link/g)].map((match) => match[1]);
    expect(verdicts(await web.act(click(bottom), click(top)))).toEqual(["changed", "changed"]);
    expect(web.reports).toEqual(["bottom", "top"]);
  });

  test("misses a control that sits in the middle of a card", async () => {
    await web.show(`<div style="cursor: pointer; width: 300px; display: grid; place-items: center" onclick="report('card')">
      <p>Holiday</p><button onclick="event.stopPropagation(); report('remove')">Remove</button><p>12 photos</p></div>`);
    await web.act(click('clickable "Holiday"'));
    expect(web.reports).toEqual(["card"]);
  });
});

describe("descriptions", () => {
  test("an exact name beats a partial one, and a part must be whole words", async () => {
    await web.show(
      ["Save", "Save as", "Item 10", "Sign in now"]
        .map((name) => `<button onclick="report('${name}')">${name}</button>`)
        .join(""),
    );
    expect(verdicts(await web.act(click("Save"), click("sign in"), click("button Save as"), click("Item 1")))).toEqual([
      "changed",
      "changed",
      "changed",
      "failed",
    ]);
    expect(web.reports).toEqual(["Save", "Sign in now", "Save as"]);
  });

  test("one batch crosses pages, back and forward", async () => {
    const second = web.site.page(`<title>Second</title><input aria-label="City" onchange="report(this.value)">`);
    await web.show(`<title>First</title><h1>Next</h1><a href="${second}?delay=300">Next</a>`);
    const reply = await web.act(click("Next"), type("City", "Oslo"), press("Enter"), { do: "back" });
    expect(verdicts(reply)).toEqual(["changed", "matched", "changed", "changed"]);
    expect(reply.text).toContain('tab "First"');
    expect(web.reports).toEqual(["Oslo"]);
    const onward = await web.act({ do: "forward" }, { do: "reload" }, { do: "forward" });
    expect(verdicts(onward)).toEqual(["changed", "changed", "failed"]);
    expect(onward.text).toContain('tab "Second"');
  });
});

describe("the other pointer verbs", () => {
  test("double_click, right_click and hover", async () => {
    await web.show(`<style>nav a { display: none } nav:hover a { display: block }</style>
      <button ondblclick="report('double')" oncontextmenu="report('right'); return false">Item</button>
      <nav><button>Menu</button><a href="#x" onclick="report('entry')">Entry</a></nav>`);
    const reply = await web.act(
      { do: "double_click", on: "Item" },
      { do: "right_click", on: "Item" },
      { do: "hover", on: "Menu" },
      click("Entry"),
    );
    expect(verdicts(reply)).toEqual(["changed", "changed", "changed", "changed"]);
    expect(web.reports).toEqual(["double", "right", "entry"]);
  });

  test("drag, of the HTML kind and by pointer events", async () => {
    await web.show(`<p draggable="true" ondragstart="event.dataTransfer.setData('text', 'card')" style="width: 80px">Card</p>
      <p id="knob" style="cursor: pointer; width: 80px; user-select: none">Knob</p>
      <p id="bin" style="height: 80px" ondragover="return false" ondrop="report(event.dataTransfer.getData('text')); return false">Bin</p>
      <script>knob.onpointerdown = () => addEventListener("pointerup", (event) => report("knob on " + event.target.id), { once: true })</script>`);
    expect(
      verdicts(await web.act({ do: "drag", on: "Card", to: "Bin" }, { do: "drag", on: "Knob", to: "Bin" })),
    ).toEqual(["changed", "changed"]);
    expect(web.reports).toEqual(["card", "knob on bin"]);
  });

  test("scroll moves the page or a pane, and says when it is at the end", async () => {
    const lines = (word, count) => Array.from({ length: count }, (_, i) => `<p>${word} ${i}</p>`).join("");
    const page = await web.show(
      `<div aria-label="Log" style="height: 100px; overflow: auto">${lines("Entry", 30)}</div>${lines("Line", 300)}`,
    );
    expect(outline(page)).toMatch(
      /^\[#\] region "Log"\n {2}"Entry 0"[\s\S]* {2}\(\d+ more screens below\)\n"Line 0"[\s\S]*\n\(\d+ more screens below\)$/,
    );
    const pane = await web.act({ do: "scroll", on: idOf(page, "region"), text: "bottom" });
    expect(pane.text).toContain('"Entry 29"');
    const end = await web.act({ do: "scroll", text: "bottom" }, { do: "scroll", text: "down" });
    expect(verdicts(end)).toEqual(["changed", "no_change"]);
    expect(end.text).toContain('"Line 299"');
    expect((await web.act({ do: "scroll", on: "Line 150" })).text).toContain('"Line 151"');
  });
});

test("a control past parts that are laid out only when near is hit at the first try", async () => {
  const section = `<section style="content-visibility: auto">${"<p>Text</p>".repeat(20)}</section>`;
  await web.show(`${section.repeat(60)}<button>Dead</button><button onclick="report('hit')">Last</button>`);
  expect(verdicts(await web.act(click("Dead")))).toEqual(["no_change"]);
  await web.act({ do: "reload" }, { do: "scroll", text: "top" });
  expect(verdicts(await web.act(click("Last")))).toEqual(["changed"]);
  expect(web.reports).toEqual(["hit"]);
});

test("what lies past the limit of nesting is not taken to be gone", async () => {
  await web.show(`${"<div>".repeat(410)}<button>Loading</button>`);
  expect(await web.call("wait", { gone: "Loading" })).toMatchObject({
    isError: true,
    text: expect.stringMatching(/cannot be told.*400 levels/),
  });
  expect((await web.act(click("Loading"))).text).toContain("400 levels");
});

test("a screen with more hidden elements than can be measured says that it is cut, and find reads on", async () => {
  const { text } = await web.show(`<button>First</button>${"<br hidden>".repeat(100_000)}<button>Last</button>`);
  expect(text).toMatch(/button "First"\n\(what lies past 100000 elements/);
  expect((await web.call("snapshot", { find: "Last" })).text).toContain('button "Last"');
});
