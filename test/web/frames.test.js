import { expect, test } from "vitest";
import { idOf, outline, verdicts } from "../support/handeye.ts";
import { click, press, type, useWeb } from "../support/web.ts";

const web = useWeb();

const PAYMENT = `<label>Card <input id="card"></label><button onclick="report([location.hostname, card.value, event.isTrusted]); out.append('Paid')">Pay</button>
  <button>Dead</button><p id="out"></p>`;

test("a cross-origin frame is part of the one tree, and its controls work", async () => {
  const page = await web.show(
    `<h1>Checkout</h1><iframe title="Payment" width="500" src="${web.site.foreignPage(PAYMENT)}"></iframe><p>Footer</p>`,
  );
  expect(outline(page)).toBe(
    'heading "Checkout"\niframe "Payment"\n  [#] textbox "Card"\n  [#] button "Pay"\n  [#] button "Dead"\n"Footer"',
  );
  const reply = await web.act(type(idOf(page, '"Card"'), "4242"), click("Pay", { expect: "Paid" }), click("Dead"));
  expect(verdicts(reply)).toEqual(["matched", "matched", "no_change"]);
  expect(web.reports).toEqual([["localhost", "4242", web.isTrusted]]);
});

test("frames that are nested, scaled and below the fold are reached", async () => {
  const middle = web.site.foreignPage(
    `<div style="height: 600px"></div><iframe style="border: 9px solid; padding: 14px" width="420" src="${web.site.page(PAYMENT)}"></iframe>`,
  );
  await web.show(
    `<div style="height: 2500px"></div><iframe width="600" height="300" style="transform: scale(.6)" src="${middle}"></iframe><div style="height: 900px"></div>`,
  );
  expect(verdicts(await web.act(type("Card", "7"), press("Tab"), click("Pay")))).toEqual([
    "matched",
    "changed",
    "changed",
  ]);
  expect(web.reports).toEqual([["127.0.0.1", "7", web.isTrusted]]);
});

test("what covers a frame covers the controls in it", async () => {
  await web.show(
    `<iframe width="500" src="${web.site.foreignPage(PAYMENT)}"></iframe><div style="position: fixed; inset: 0" onclick="report('cover')">Please wait</div>`,
  );
  expect((await web.act(click("Pay"))).text).toContain('it is covered by an element that reads "Please wait"');
  expect((await web.act(type("Card", "1"))).text).toContain("it is covered by");
  expect(web.reports).toEqual([]);
});

test("an effect in another frame counts, and is waited for", async () => {
  const inner = web.site.foreignPage(`<button onclick="parent.postMessage('done', '*')">Tell</button>`);
  await web.show(
    `<iframe src="${inner}"></iframe><p id="out"></p><script>onmessage = () => setTimeout(() => out.append("Heard"), 200)</script>`,
  );
  expect((await web.act(click("Tell"))).text).toMatch(/: changed\n\+ "Heard"$/);
});

test("a frame that navigates shows its new page in the reply", async () => {
  const next = web.site.foreignPage("<h2>Step two</h2>");
  await web.show(`<iframe src="${web.site.page(`<a href="${next}?delay=200">Next</a>`)}"></iframe>`);
  const reply = await web.act(click("Next"));
  expect(verdicts(reply)).toEqual(["changed"]);
  expect(reply.text).toContain('heading "Step two"');
});

test("srcdoc, sandboxed and script-written frames are seen and searched", async () => {
  const page = await web.show(`<iframe srcdoc="<h2>Inline</h2>"></iframe>
    <iframe sandbox srcdoc="<label><input type=checkbox> Boxed</label>"></iframe><iframe id="blank"></iframe>
    <script>blank.contentDocument.write("<button onclick='parent.said()'>Written</button>"); blank.contentDocument.close(); window.said = () => report("written")</script>`);
  expect(outline(page)).toBe(
    'iframe\n  heading "Inline"\niframe\n  [#] checkbox "Boxed"\niframe\n  [#] button "Written"',
  );
  expect((await web.call("wait", { text: "Inline" })).isError).toBe(false);
  expect(verdicts(await web.act({ do: "check", on: "Boxed" }, click("Written")))).toEqual(["matched", "changed"]);
  expect(web.reports).toEqual(["written"]);
});

test.each(["open", "closed"])("%s shadow roots and their slots are part of the tree", async (mode) => {
  const page = await web.show(`<x-box><b>Slotted</b></x-box><script>
    const root = document.querySelector("x-box").attachShadow({ mode: "${mode}" });
    root.innerHTML = "<label>Name <input></label><button><slot></slot></button><button>Dead</button><p></p>";
    root.querySelector("button").onclick = () => { root.querySelector("p").append("Hello"); report(root.querySelector("input").value); };</script>`);
  expect(outline(page)).toBe('[#] textbox "Name"\n[#] button "Slotted"\n[#] button "Dead"');
  const reply = await web.act(type("Name", "Ada"), click("Slotted"), click("Dead"));
  expect(verdicts(reply)).toEqual(["matched", "changed", "no_change"]);
  expect(reply.text).toContain('"Hello"');
  expect(web.reports).toEqual(["Ada"]);
});
