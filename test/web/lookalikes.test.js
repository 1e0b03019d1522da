import { existsSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { idOf, outline, verdicts } from "../support/handeye.ts";
import { click, press, select, type, useWeb } from "../support/web.ts";

const web = useWeb({ HANDEYE_TIMEOUT_MS: "1000" });

describe("a listener that serves several things", () => {
  test.each(["", "cursor: pointer"])("hears the one that was named, with the style %j", async (style) => {
    await web.show(
      `<div style="width: fit-content; ${style}" onclick="report(event.target.textContent)"><span>Inbox</span> <span>Archive</span> <span>Delete</span></div>`,
    );
    const reply = await web.act(click("Delete"), click("Inbox"));
    expect(web.reports, reply.text).toEqual(["Delete", "Inbox"]);
  });

  test("a card is not clicked on a listener of its own inside it", async () => {
    const page =
      await web.show(`<div style="cursor: pointer; width: 400px; text-align: center" onclick="report('open')">Report<br>
      <span onclick="event.stopPropagation(); report('delete')">Delete</span><br>yesterday</div>`);
    await web.act(click(idOf(page, "Report")));
    expect(web.reports).toEqual(["open"]);
  });
});

test.each([
  ["successful", "Payment unsuccessful", "no_match"],
  ["Saved", "Not saved: error", "no_match"],
  ["Saved", "Error: nothing was saved", "no_match"],
  ["1 item", "11 items", "no_match"],
  ["Page 1", "Page 10", "no_match"],
  ["success", "Paid successfully", "matched"],
])("expecting %j where the page says %j is %s", async (text, said, verdict) => {
  await web.show(`<button onclick="out.textContent = '${said}'">Go</button><p id="out"></p>`);
  expect(verdicts(await web.act(click("Go", { expect: text })))).toEqual([verdict]);
});

test("a part of a name never picks its opposite, and says what it picked", async () => {
  await web.show(`<select aria-label="State"><option>-<option>Not active<option>On hold</select>
    <button onclick="report('kept')">Do not delete</button><button onclick="report('removed')">Remove all accounts</button>`);
  for (const step of [select("State", "Active"), click("Delete")])
    expect(verdicts(await web.act(step))).toEqual(["failed"]);
  const { text } = await web.act(select("State", "hold"), click("Remove"));
  expect(text).toContain('note: the option chosen is "On hold"');
  expect(text).toContain('note: "Remove" was taken to mean button "Remove all accounts"');
  expect(web.reports).toEqual(["removed"]);
});

test("a whole row beats a part of one, and a part is named", async () => {
  const row = (name) => `<tr><td>${name}<td><button onclick="report('${name}')">Delete</button>`;
  await web.show(`<table>${["Ada Lovelace", "Ada", "Bob Stone"].map(row).join("")}</table>`);
  const { text } = await web.act(click('button "Delete" in "Ada"'), click('button "Delete" in "Bob"'));
  expect(text.match(/note: .*/g)).toEqual(['note: the row "Bob" was taken to mean button "Delete" in "Bob Stone"']);
  expect(web.reports).toEqual(["Ada", "Bob Stone"]);
  const names = [
    "Mary <b>Ann</b>",
    "Jo<mark>ann</mark>a",
    "<span>Lee</span> <span>Ann</span>",
    "Ann <span style=padding:4px>Admin</span>",
  ];
  await web.show(`<table>${names.map(row).join("")}</table>`);
  const reply = await web.act(
    ...["Joanna", "Ann Admin", "Admin", "Mary", "Lee"].map((name) => click(`button "Delete" in "${name}"`)),
  );
  expect(reply.text.match(/(?<=note: the row )\S+/g), reply.text).toEqual(['"Mary"', '"Lee"']);
  await web.show(`<table>${["Ann Lee<td>Bob", "Carl Doe<td>Ann"].map(row).join("")}</table>`);
  expect((await web.act(click('button "Delete" in "Ann"'))).text).toContain("fits several");
});

test("a link is a name or a command of its own, and a finder names a near miss", async () => {
  const row = (html, at) => `<tr><td>${html}<td><button onclick="report(${at})">Delete</button>`;
  const rows = [
    "<a href=#>Budget</a> Draft",
    "Invoice <a href=#>INV-17</a>",
    "Ann <a href=#>Follow</a>",
    "Mary <b>Jo</b>",
  ];
  await web.show(`<table>${rows.map(row).join("")}</table>`);
  const script = `for (const name of ["Budget", "INV-17", "Ann", "Jo"])
    uiv.page.click(uiv.$('button "Delete" in "' + name + '"', { timeout: 0.1 }))`;
  const { text } = await web.call("run_macro", { script });
  expect(web.reports, text).toEqual([0, 1, 2]);
  expect(text).toMatch(/a part of its name or row is not enough: .*Mary/);
});

test("a lost decimal comma is another amount", async () => {
  await web.show(`<input type="number" aria-label="Sum">`);
  expect(verdicts(await web.act(type("Sum", "12,50")))).toEqual(["no_match"]);
});

test.each([
  ["localStorage.count = Math.random()", "changed"],
  ["document.cookie = 'count=' + Math.random()", "changed"],
  ["document.open()", "changed"],
  ["", "no_change"],
])("beside analytics that posts every click, a button that runs %j is %s", async (code, verdict) => {
  await web.show(`<button onclick="${code}">Go</button><script>
    document.addEventListener("click", () => setTimeout(() => fetch("/echo", { method: "POST" }), 50), true)</script>`);
  expect(verdicts(await web.act(click("Go")))).toEqual([verdict]);
});

test("a drag that nothing takes is no_change, however the dragged thing dresses up", async () => {
  await web.show(
    `<p draggable="true" ondragstart="this.style.opacity = 0.5" ondragend="this.style.opacity = 1">Card</p><p>Desk</p>`,
  );
  expect(verdicts(await web.act({ do: "drag", on: "Card", to: "Desk" }))).toEqual(["no_change"]);
});

test("a slider of the page's own and a code in boxes are filled by type", async () => {
  await web.show(`<div id="knob" role="slider" aria-label="Volume" tabindex="0" aria-valuenow="20">o</div>
    <p id="code">${[1, 2, 3, 4].map((i) => `<input maxlength="1" aria-label="Digit ${i}" oninput="this.nextSibling?.focus()">`).join("")}</p><script>
    knob.onkeydown = ({ key }) => (knob.ariaValueNow -= -({ ArrowRight: 1, ArrowLeft: -1, PageUp: 10, PageDown: -10 }[key] ?? 0))</script>
    <button onclick="report(knob.ariaValueNow + ' ' + [...code.children].map((box) => box.value).join(''))">Send</button>`);
  expect(verdicts(await web.act(type("Volume", "47"), type("Digit 1", "9021"), click("Send")))).toEqual([
    "matched",
    "matched",
    "changed",
  ]);
  expect(web.reports).toEqual(["47 9021"]);
});

test("the way a text is set keeps its meaning", async () => {
  const page =
    await web.show(`<p>10<sup>3</sup> m</p><p><span style="margin-right: 40px">3</span><span>50</span></p><p><del>$20</del> <ins>$10</ins></p>
    <table><tr><th>Town<th>Year<th>Sum<tr><td rowspan="2">Oslo<td>2025<td>1<tr><td>2026<td>2<tr><td colspan="2">All<td>3</table>
    <object data="${web.site.page("<button>Inner</button>")}"></object>`);
  expect(outline(page).split("\n")).toEqual([
    ...[
      '"10^3 m"',
      '"3 50"',
      '"~~$20~~ $10"',
      'row "Town" "Year" "Sum"',
      'row "Oslo" "2025" "1"',
      'row "" "2026" "2"',
      'row "All" "" "3"',
    ],
    ...["iframe", '  [#] button "Inner"'],
  ]);
});

test("a small pinned control deep in a long page is seen", async () => {
  const text = "<p>Line</p>".repeat(300);
  const page = await web.show(
    `<main>${text}<div><div><button style="position: fixed; right: 0; top: 100px">Chat</button></div></div>${text}</main>`,
  );
  expect(page.text).toContain('button "Chat"');
});

test("find reaches into closed sections and long lists, and expect does not", async () => {
  await web.show(`<details><summary>Terms</summary><p>No refunds</p></details><button onclick="report(1)">Go</button>
    <select aria-label="Town">${"<option>Oslo".repeat(9)}<option>Quito</select>`);
  expect(outline(await web.call("snapshot", { find: "refunds" }))).toBe(
    '(1 match)\n[#] button "Terms"\n  "No refunds"',
  );
  expect((await web.call("snapshot", { find: "quito" })).text).toMatch(/combobox "Town".*\n {2}option "Quito"/);
  expect(verdicts(await web.act(click("Go", { expect: "No refunds" })))).toEqual(["no_match"]);
});

test("the opener of a blank pop-up can still be pictured", async () => {
  await web.show(
    `<button onclick="const w = window.open(''); w.document.write('hi'); w.alert('in popup')">Pop</button>`,
  );
  expect((await web.act(click("Pop"))).text).toContain("new tab");
  expect((await web.call("screenshot")).images).toHaveLength(1);
});

test("a pop-up's dialog is named as what blocks its opener", async () => {
  await web.show(
    `<button onclick="const w = window.open('', '', 'width=300'); report(w.confirm('Sure?'))">Pop</button>`,
  );
  const [, popup] = /new tab \[(t\d+)\]/.exec((await web.act(click("Pop"))).text);
  expect((await web.call("snapshot")).text).toMatch(new RegExp(`^error: .*\\[${popup}\\].* blocks this page`));
  await web.call("close", { target: popup });
  await expect.poll(() => web.reports).toEqual([false]);
  expect((await web.call("snapshot")).text).toContain('button "Pop"');
});

test("a page that asks before it is left can be closed", async () => {
  await web.show(`<input aria-label="Draft"><script>onbeforeunload = (event) => event.preventDefault()</script>`);
  await web.act(click("Draft"), type("Draft", "unsaved"));
  expect((await web.call("close")).isError).toBe(false);
});

test("a dialog that opens as the page loads is shown", async () => {
  expect((await web.show(`<script>report(confirm("Keep it?"))</script><p>After`)).text).toContain('dialog "Keep it?"');
  expect((await web.act(click("OK"))).text).toContain("After");
  await expect.poll(() => web.reports).toEqual([true]);
});

test.each([
  [["Control+Home"], "!one\ntwo words\nthree"],
  [["Control+Shift+Home"], "!"],
  [["ArrowUp", "End"], "one\ntwo words!\nthree"],
  [["Control+Backspace"], "one\ntwo words\n!"],
  [["ArrowUp", "End", "Control+ArrowLeft"], "one\ntwo !words\nthree"],
  [["Shift+ArrowLeft", "Shift+ArrowLeft", "Shift+ArrowRight"], "one\ntwo words\nthre!"],
])("the keys %j edit as they do for a person", async (keys, text) => {
  await web.show(
    `<textarea aria-label="Notes" id="notes" rows="5"></textarea><button onclick="report(notes.value)">Save</button>`,
  );
  await web.act(
    type("Notes", "one\ntwo words\nthree"),
    ...keys.map((key) => press(key)),
    type(undefined, "!"),
    click("Save"),
  );
  expect(web.reports).toEqual([text]);
});

test.each(["<input", "<div contenteditable"])("in right-to-left text the arrows go to their side: %s>", async (tag) => {
  await web.show(
    `<button onclick="report(entry.value ?? entry.textContent)">Save</button>${tag} id="entry" aria-label="Entry" dir="rtl">`,
  );
  await web.act(type("Entry", "אבג"), press("ArrowRight"), type(undefined, "ד"), click("Save"));
  expect(web.reports).toEqual(["אבדג"]);
});

describe("what is confidential", () => {
  test("a secret is not shown in part, copied out, or made a file's name", async () => {
    await web.user.cli(["secret", "set", "TOKEN", "--host", "127.0.0.1"], { input: "dummy_ABCdef12345678" });
    await web.show(`<input id="key" aria-label="Key" oninput="out.textContent = value.slice(2, 16)"><p id="out"></p>
      <a href="data:,x" onclick="this.download = key.value + '.txt'">Save</a>`);
    const typed = await web.act(type("Key", "{{TOKEN}}"), press("Control+A"), press("Control+C"));
    expect(typed.text).not.toMatch(/ABCdef/);
    expect(verdicts(typed).at(-1)).toBe("no_match");
    const [, file] = /download saved to (".*")/.exec((await web.act(click("Save"))).text);
    expect(existsSync(JSON.parse(file))).toBe(true);
  });

  test("a password that a form puts into the address is hidden there", async () => {
    await web.show(`<form><input type="password" name="p" aria-label="Word"><button>Go</button></form>`);
    expect((await web.act(type("Word", "dummy word"), click("Go"))).text).toContain("?p=(hidden)");
  });

  test("a password that was filled in for us is masked in the logs", async () => {
    await web.show(
      `<input id="word" type="password" value="dummy-word"><button onclick="console.log(word.value); fetch('/echo?access_token=dummy-token')">Go</button>`,
    );
    await web.act(click("Go"));
    for (const what of ["console", "network"])
      expect((await web.call("inspect", { what })).text).not.toMatch(/dummy-(word|token)/);
  });
});
