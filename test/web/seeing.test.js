import { describe, expect, test } from "vitest";
import { idOf, outline, verdicts } from "../support/handeye.ts";
import { click, select, type, useWeb } from "../support/web.ts";

const web = useWeb();

test("controls known only by a listener, a handler or a pointer cursor get numbers in place", async () => {
  const page = await web.show(`<p>Read <span id="a">more</span> or <a id="b">less</a>.</p>
    <div style="cursor: pointer" id="c"><b>Card</b></div><div id="d">Down</div><div>Plain</div><script>
    a.addEventListener("click", () => report("a")); b.onclick = () => report("b"); d.addEventListener("pointerdown", () => report("d"));
    addEventListener("click", ({ target }) => target.closest("#c") && report("c"))</script>`);
  expect(outline(page)).toBe(
    '"Read"\n[#] clickable "more"\n"or"\n[#] clickable "less"\n"."\n[#] clickable "Card"\n[#] clickable "Down"\n"Plain"',
  );
  await web.act(...["more", "less", "Card", "Down"].map((name) => click(idOf(page, name))));
  expect(web.reports).toEqual(["a", "b", "c", "d"]);
});

test("what is clipped away, inert or behind a modal is left out, and the modal comes first", async () => {
  const page = await web.show(`<div style="height: 0; overflow: hidden"><button>Clipped</button></div>
    <div inert><button>Inert</button></div><button onclick="ask.showModal()">Ask</button><dialog id="ask" aria-label="Sure?"><button>Yes</button></dialog>`);
  expect(outline(page)).toBe('[#] button "Ask"');
  await web.act(click("Ask"));
  for (const args of [{}, { full: true }])
    expect(outline(await web.call("snapshot", args))).toMatch(
      /^dialog "Sure\?"\n {2}\[#\] button "Yes".*\n\(the dialog blocks/,
    );
});

test("fields with no label and icon buttons are told apart by the nearest text", async () => {
  const page = await web.show(`<table><tr><td>Street<td><input onchange="report(this.value)"></table><p>Town <input></p>
    <p><input type="checkbox"> Remember me</p><button><i class="fa fa-trash"></i></button>
    <button><svg width="9" height="9"><use href="#icon-pen"/></svg></button>`);
  for (const line of [
    'textbox near "Street"',
    'textbox near "Town"',
    'checkbox near "Remember me"',
    'button near "trash"',
    'button near "icon-pen"',
  ])
    expect(page.text).toContain(line);
  await web.act(type("Street", "Engine Row"), click("Town"));
  expect(web.reports).toEqual(["Engine Row"]);
});

test("a message for an invalid field is shown, the browser's own and the page's", async () => {
  await web.show(`<form><input aria-label="Mail" type="email" required><button>Send</button></form>
    <input aria-label="Age" aria-invalid="true" aria-errormessage="why"><p id="why">Too young</p>`);
  const { text } = await web.act(type("Mail", "ada"), click("Send"));
  expect(text).toMatch(/the form was not sent|textbox "Mail" = "ada".* invalid "Please include/);
  expect((await web.call("snapshot")).text).toMatch(
    /"Mail" = "ada".* invalid "Please include[\s\S]*"Age" invalid\n"Too young"/,
  );
});

test("right-to-left and CJK text is read in its own order, found and typed", async () => {
  const page =
    await web.show(`<html dir="rtl"><label>שם <input onchange="report(this.value)"></label><button onclick="report('sent')">إرسال</button>
    <p lang="ja"><ruby>東京<rt>とうきょう</rt></ruby>の<b>天気</b>は晴れ</p><label>住所 <input onchange="report(this.value)"></label>
    <div style="width: 3000px; text-align: left"><button onclick="report('far')">رجوع</button></div>`);
  expect(page.text).toContain("の天気は晴れ");
  expect(page.text).toContain("more screens to the left");
  expect((await web.call("snapshot", { find: "天気は" })).text).toContain("(1 match)");
  const reply = await web.act(type("שם", "שלום עולם"), type("住所", "北京市 𠮷"), click("إرسال"), click("رجوع"));
  expect(verdicts(reply)).toEqual(["matched", "matched", "changed", "changed"]);
  expect(web.reports).toEqual(["שלום עולם", "北京市 𠮷", "sent", "far"]);
});

test("a virtual list is a pane that scrolls, and a recycled row does not keep its number", async () => {
  const page =
    await web.show(`<div id="pane" aria-label="People" style="height: 200px; overflow: auto"><div id="all" style="height: 40000px; position: relative"></div></div><script>
    const rows = Array.from({ length: 7 }, () => all.appendChild(document.createElement("div")));
    for (const row of rows) { row.innerHTML = "<span></span> <button>Call</button>"; row.lastChild.onclick = () => report(row.firstChild.textContent); }
    (pane.onscroll = () => rows.forEach((row, i) => { const n = Math.floor(pane.scrollTop / 40) + i;
      row.style = "position: absolute; height: 40px; top: " + Math.min(n, 999) * 40 + "px"; row.hidden = n > 999; row.firstChild.textContent = "Person " + n; }))();</script>`);
  expect(page.text).toMatch(/region "People"[\s\S]*"Person 4"[\s\S]*\(199 more screens below\)/);
  expect(page.text).not.toContain("Person 6");
  const scrolled = await web.act({ do: "scroll", on: "People", text: "bottom" });
  expect(scrolled.text).toContain("Person 999");
  expect(verdicts(await web.act(click(idOf(page, "Call"))))).toEqual(["failed"]);
  await web.act(click('button "Call" in "Person 998"'));
  expect(web.reports).toEqual(["Person 998"]);
});

test("a search box with the combobox role takes free text", async () => {
  await web.show(`<input role="combobox" aria-label="Search" aria-expanded="false" list="hints" onchange="report(this.value)">
    <datalist id="hints"><option>Apples</datalist><select aria-label="Size"><option>S<option>M</select>`);
  expect(verdicts(await web.act(type("Search", "pears"), select("Size", "M")))).toEqual(["matched", "matched"]);
  expect(web.reports).toEqual(["pears"]);
});

describe("shadow roots that no script attached", () => {
  const markup = `<div><template shadowrootmode="closed"><button onclick="report('inside')">Inside</button></template></div>`;

  test.each([
    ["in the page's source", markup],
    [
      "written later",
      `<div id="box"></div><script>setTimeout(() => box.setHTMLUnsafe(${JSON.stringify(markup)}))</script>`,
    ],
  ])("%s", async (_name, html) => {
    await web.act(click(idOf(await web.show(html), "Inside")));
    expect(web.reports).toEqual(["inside"]);
  });
});

describe("frames", () => {
  test.each(["rotate(90deg)", "rotate(20deg) scale(0.7)", "scaleX(-1) skewY(10deg)"])(
    "one under %s is hit exactly",
    async (transform) => {
      const inner = web.site.foreignPage(
        [..."ABCD"].map((name) => `<p><button onclick="report('${name}')">Key ${name}</button>`).join(""),
      );
      await web.show(`<iframe src="${inner}" style="margin: 150px; transform: ${transform}; height: 220px"></iframe>`);
      await web.act(click("Key D"), click("Key A"));
      expect(web.reports).toEqual(["D", "A"]);
    },
  );

  test("a slow one does not hold up the rest, and is seen once it is there", async () => {
    const inner = web.site.foreignPage("<button>Late</button>");
    const page = await web.show(`<button>Early</button><iframe src="${inner}?delay=3500"></iframe>`);
    expect(page.text).toMatch(/button "Early"[\s\S]*still pending/);
    expect((await web.call("wait", { text: "Late" })).text).toContain('button "Late"');
  });
});

test("what stands apart from its ancestors is seen after any scroll, and when it comes up later", async () => {
  const rows = "<p>Row <span><b>of text</b></span></p>".repeat(3000);
  await web.show(`<header style="height: 50px"><div><nav style="position: fixed; right: 0; top: 0">Pinned</nav></div></header><main>${rows}</main>
    <footer>End<div><p style="position: absolute; right: 0; top: 1000px">Adrift</p><p id="late" hidden style="position: fixed; right: 0; bottom: 0">Late</p></div></footer>
    <script>onkeydown = () => (late.hidden = false)</script>`);
  const { text } = await web.call("act", { steps: [{ do: "scroll", text: "down" }], look: "snapshot" });
  expect(text).toMatch(/"Pinned"[\s\S]*"Adrift"/);
  expect((await web.act({ do: "press", text: "a" })).text).toContain('+ "Late"');
});

test("a search of a long document finds phrases across elements, names in attributes, and what a field holds", async () => {
  const filler = "<section><p>Plain words fill <i>this</i> line.</p></section>".repeat(400);
  await web.show(`${filler}<p>A <b>ze</b>bra runs</p><p>home.</p>${filler}<button aria-label="Zebra menu">=</button>${filler}
    <input value="zebra">${filler}<button><i class="fa fa-zebra"></i></button>${filler}<p hidden>zebra</p><div id="host"></div>
    <script>host.attachShadow({ mode: "closed" }).innerHTML = "ZEBRA"</script>`);
  expect((await web.call("snapshot", { find: "zebra" })).text).toContain("(5 matches)");
  expect((await web.call("snapshot", { find: "zebra runs home" })).text).toContain("(1 match)");
});

test("a very large or very deep document is cut, says so, and can still be searched and pictured", async () => {
  const page = await web.show(`<button>Top</button><div id="deep"></div><p id="long"></p><script>
    let box = deep; for (let i = 0; i < 450; i++) box = box.appendChild(document.createElement("div")); box.textContent = "Bottom";
    long.textContent = "word ".repeat(400_000) + "needle";</script>`);
  expect(page.text).toMatch(/button "Top"[\s\S]*levels is left out/);
  expect(page.text.length).toBeLessThan(20_000);
  expect((await web.call("snapshot", { find: "needle" })).text).toMatch(/\(1 match\)\n"…[^"]{1,300}needle"/);
  expect((await web.call("screenshot")).images).toHaveLength(1);
});
