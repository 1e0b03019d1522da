import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { idOf, outline, verdicts } from "../support/handeye.ts";
import { click, press, select, type, useWeb } from "../support/web.ts";

const web = useWeb();

test("a form is filled and sent in one batch, with trusted input", async () => {
  const done = web.site.page("<title>Done</title><h1>Thank you</h1><a href='/page1'>Again</a>");
  const page = await web.show(`<title>Sign up</title><form method="post" action="${done}">
    <label>Email <input name="email" type="email" value="old@example.com"></label>
    <label>Password <input name="password" type="password"></label>
    <label>Age <input name="age" type="number"></label>
    <label>Born <input name="born" type="date"></label>
    <label>At <input name="at" type="time"></label>
    <label>Volume <input name="volume" type="range"></label>
    <label>Country <select name="country"><option>Chile<option value="fr">France<option>Japan</select></label>
    <label>Notes <textarea name="notes"></textarea></label>
    <label><input name="terms" type="checkbox"> I agree</label>
    <label><input name="news" type="checkbox" checked> News</label>
    <label><input name="plan" type="radio" value="pro"> Pro</label>
    <input type="hidden" name="untrusted"><button>Sign up</button></form>
    <script>for (const kind of ["input", "change", "click", "mousedown"])
      addEventListener(kind, (event) => { if (!event.isTrusted) document.forms[0].untrusted.value += event.target.name })</script>`);
  const reply = await web.act(
    type(Number(idOf(page, '"Email"')), "ada@example.com"),
    type("Password", "correct horse"),
    type("Age", "36"),
    type("Born", "2026-04-28"),
    type("At", "14:30"),
    type("Volume", "100"),
    select("Country", "France"),
    type("Notes", "Line one\n世界 😀"),
    { do: "check", on: "I agree" },
    { do: "uncheck", on: "News" },
    { do: "check", on: 'radio "Pro"' },
    click('button "Sign up"'),
  );
  expect(verdicts(reply)).toEqual([...Array(11).fill("matched"), "changed"]);
  expect(reply.text).toMatch(/\n\[t1\] tab "Done" http\S+\nheading "Thank you"\n\[\d+\] link "Again"$/);
  const { body } = web.site.requests.find(({ method }) => method === "POST");
  expect(Object.fromEntries(new URLSearchParams(body))).toEqual({
    email: "ada@example.com",
    password: "correct horse",
    age: "36",
    born: "2026-04-28",
    at: "14:30",
    volume: "100",
    country: "fr",
    notes: "Line one\r\n世界 😀",
    terms: "on",
    plan: "pro",
    untrusted: web.isTrusted ? "" : expect.any(String),
  });
});

describe("typing is read back", () => {
  test("a field that truncates is no_match, and the form is not sent", async () => {
    await web.show(
      `<input aria-label="Code" maxlength="5" id="code"><button onclick="report(code.value)">Send</button>`,
    );
    const reply = await web.act(type("Code", "ABCDEFGH"), click("Send"));
    expect(reply.text).toMatch(
      /no_match \(it holds "ABCDE", only the first 5 of 8 characters\)\n2\. click "Send": skipped/,
    );
    expect(reply.isError).toBe(true);
    expect(web.reports).toEqual([]);
  });

  test.each([
    [
      "truncates later",
      `oninput="setTimeout(() => this.value = this.value.slice(0, 3), 200)"`,
      "5551234",
      'no_match (it holds "555"',
    ],
    [
      "reformats",
      `oninput="this.value = this.value.replace(/\\D/g, '').replace(/^(\\d{3})(\\d)/, '$1-$2')"`,
      "5551234",
      'changed (reformatted to "555-1234")',
    ],
    ["drops a sign", `oninput="this.value = this.value.replace('-', '')"`, "-5", 'no_match (it holds "5")'],
    ["blocks keys", `onkeydown="return !/[a-z]/.test(event.key)"`, "a1b2", 'no_match (it holds "12")'],
    ["takes only numbers", `type="number"`, "many", "no_match (it is empty)"],
    ["is read-only", "readonly", "x", "failed (not delivered: it is read-only"],
    ["is disabled", "disabled", "x", "failed (not delivered: it is disabled"],
    ["wants a date", `type="date"`, "28/04/2026", "failed (not delivered: this date field takes the form 2026-04-28)"],
    ["is emptied", `value="old"`, "", "matched"],
  ])("a field that %s", async (_name, attributes, text, outcome) => {
    await web.show(`<input aria-label="Field" ${attributes}>`);
    expect((await web.act(type("Field", text))).text).toContain(`: ${outcome}`);
  });

  test("a line end in the text does not send the form", async () => {
    await web.show(`<form onsubmit="report('sent'); return false"><input aria-label="Field" onkeydown="0"></form>`);
    expect((await web.act(type("Field", "one\n"))).text).toContain("a one-line field takes no line end");

    expect(web.reports).toEqual([]);
    expect(verdicts(await web.act(press("Enter", "Field")))).toEqual(["changed"]);
    expect(web.reports).toEqual(["sent"]);
  });

  test("text does not follow the focus into another field", async () => {
    await web.show(
      `<input aria-label="First" onkeydown="0" oninput="second.focus()"><input aria-label="Second" id="second" oninput="report(this.value)">`,
    );
    expect((await web.act(type("First", "secret"))).text).toContain(
      'no_match (it holds "s", only the first 1 of 6 characters; the focus moved to textbox "Second"',
    );
    expect(web.reports).toEqual([]);
  });

  test("without on, it types at the caret", async () => {
    await web.show(`<input aria-label="Field" id="field"><button onclick="report(field.value)">Send</button>`);
    expect((await web.act(type(undefined, "x"))).text).toContain("no field has the focus");
    const reply = await web.act(type("Field", "world"), press("Home"), type(undefined, "hello "), click("Send"));
    expect(verdicts(reply)).toEqual(["matched", "changed", "matched", "changed"]);
    expect(web.reports).toEqual(["hello world"]);
  });

  test("an editable region is replaced", async () => {
    await web.show(
      `<div contenteditable aria-label="Body" id="editor"><p>Old</p><p>text</p></div><button onclick="report(editor.textContent)">Send</button>`,
    );
    expect(verdicts(await web.act(type("Body", "New text"), click("Send")))).toEqual(["matched", "changed"]);
    expect(web.reports).toEqual(["New text"]);
  });
});

test("a password never leaves the page, also once it is revealed or cut short", async () => {
  const replies = [
    await web.show(`<label>Saved <input type="password" id="saved" value="hunter2-saved"></label>
      <label>Short <input type="password" maxlength="7"></label><button onclick="saved.type = 'text'">Show</button>`),
    await web.act(click("Show")),
    await web.act(type("Short", "hunter2-typed")),
    await web.call("snapshot", { full: true }),
    await web.call("snapshot", { find: "saved" }),
  ];
  expect(outline(replies[3])).toContain('textbox "Saved" = (hidden)');
  expect(replies[2].text).toContain("no_match (it holds other text, 7 characters where 13 were typed)");
  const log = readFileSync(path.join(web.user.home, "logs", "hub.jsonl"), "utf8");
  expect([...replies.map(({ text }) => text), log].join()).not.toContain("hunter2");
  expect((await web.call("snapshot", { find: "hunter2" })).text).toContain("no match");
});

describe("choosing", () => {
  test("the page hears of the chosen option once, and of no other", async () => {
    await web.show(
      `<select aria-label="Size" onchange="report(this.value)"><option>S<option disabled>M<option>L<option>XL</select>`,
    );
    expect(verdicts(await web.act(select("Size", "xl"), select("Size", "S"), select("Size", "L")))).toEqual([
      "matched",
      "matched",
      "matched",
    ]);
    expect(web.reports).toEqual(["XL", "S", "L"]);
    expect((await web.act(select("Size", "XXL"))).text).toContain(
      'it has no option "XXL"; it offers "S", "M", "L", "XL"',
    );
    expect((await web.act(select("Size", "M"))).text).toContain("is disabled");
  });

  test("several options, and a choice that the page takes back", async () => {
    await web.show(`<select multiple aria-label="Tags" onchange="report([...this.selectedOptions].map((o) => o.text))"><option selected>a<option>b<option>c</select>
      <select aria-label="Fixed" onchange="this.selectedIndex = 0"><option>One<option>Two</select>`);
    expect(verdicts(await web.act({ do: "select", on: "Tags", values: ["c", "b"] }))).toEqual(["matched"]);
    expect(web.reports).toEqual([["b", "c"]]);
    expect((await web.act(select("Fixed", "Two"))).text).toContain('no_match (it holds "One")');
  });

  test("a check mark is read back, behind a styled label too", async () => {
    await web.show(`<label><input type="checkbox" onclick="return false"> Stuck</label>
      <label><input type="checkbox" hidden onchange="report(this.checked)"> Styled</label>`);
    expect((await web.act({ do: "check", on: "Stuck" })).text).toContain("no_match (it is still unchecked)");
    expect(verdicts(await web.act({ do: "check", on: "Styled" }, { do: "check", on: "Styled" }))).toEqual([
      "matched",
      "matched",
    ]);
    expect(web.reports).toEqual([true]);
  });
});

describe("upload", () => {
  const PAGE = `<script>const take = async (input) => { const files = [...input.files]; input.value = ""; report(await Promise.all(files.map((file) => file.text()))) }</script>
    <label>Files <input type="file" multiple onchange="take(this)"></label>
    <input type="file" id="hidden" hidden onchange="take(this)"><button onclick="document.getElementById('hidden').click()">Attach</button>`;

  test("goes to a file input, or through the chooser that a button opens", async () => {
    writeFileSync(path.join(web.user.cwd, "a.txt"), "first");
    writeFileSync(path.join(web.user.cwd, "b é.txt"), "second");
    await web.show(PAGE);
    const reply = await web.act(
      { do: "upload", on: "Files", values: ["a.txt", "b é.txt"] },
      { do: "upload", on: "Attach", text: "a.txt" },
    );
    expect(verdicts(reply)).toEqual(["matched", "matched"]);
    expect(web.reports).toEqual([["first", "second"], ["first"]]);
    expect((await web.act(click("Attach"))).text).toContain("note: this opens a file chooser; use upload");
  });

  test("refuses what is missing, no file, a dotfile, or outside the roots", async () => {
    const { root, cwd } = web.user;
    writeFileSync(path.join(root, "outside.txt"), "canary");
    writeFileSync(path.join(cwd, ".env"), "canary");
    symlinkSync(path.join(root, "outside.txt"), path.join(cwd, "link.txt"));
    mkdirSync(path.join(cwd, "folder"));
    await web.show(PAGE);
    const causes = {
      "missing.txt": "does not exist",
      folder: "not a regular file",
      ".env": "dotfile",
      "../outside.txt": "is outside",
      "link.txt": "is outside",
    };
    for (const [file, cause] of Object.entries(causes)) {
      const { text } = await web.act({ do: "upload", on: "Files", text: file });
      expect(text).toContain("failed (not delivered");
      expect(text).toContain(cause);
    }
    expect(web.reports).toEqual([]);
  });
});

test("a text of 20,000 lines reaches a text area whole, and an editor refuses it at once", async () => {
  const text = `${"a line\r\n".repeat(20_000)}the end 🙂`;
  await web.show(
    `<textarea aria-label=Big oninput="report(value)">old</textarea><div contenteditable role=textbox aria-label=Rich></div>`,
  );
  expect(verdicts(await web.act(type("Big", text)))).toEqual(["matched"]);
  await expect.poll(() => web.reports.at(-1) === text.replaceAll("\r", "")).toBe(true);
  expect((await web.act(type("Rich", text))).text).toContain("not delivered: this field takes 1000 lines in a step");
});
