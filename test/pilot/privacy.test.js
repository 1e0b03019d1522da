import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { following } from "../support/models.ts";
import { statusOf, stepsOf, usePilot } from "../support/pilot.ts";
import { type } from "../support/web.ts";

const pilot = usePilot();
const SECRET = "k7-dummy-Qx2";

beforeAll(async () => {
  await pilot.user.cli(["secret", "set", "KEY", "--host", "127.0.0.1"], { input: SECRET });
  await pilot.user.cli(["secret", "set", "BANK", "--host", "127.0.0.1"], { input: "z9-other-Wv4" });
});

/** The table in the docs: for each kind of data, who gets it. */
function documented() {
  const text = readFileSync(new URL("../../docs/goals.md", import.meta.url), "utf8");
  const table = text.slice(text.indexOf("## What leaves the machine")).match(/(^\|.*\n)+/m)[0];
  const rows = table
    .trim()
    .split("\n")
    .slice(2)
    .map((row) =>
      row
        .split("|")
        .slice(1, -1)
        .map((cell) => cell.trim()),
    );
  return Object.fromEntries(rows.map(([what, ...cells]) => [what, cells.map((cell) => cell === "yes")]));
}

/** For each row of that table, the traces that its data would leave in a request. */
const TRACES = {
  "The goal": /GOAL-MARK/,
  "Today's date": /"today/,
  "URL and title": /URL-MARK|TITLE-MARK/,
  "Text on screen": /TEXT-MARK/,
  "Labels and values of controls, with the text of their row or heading": /LABEL-MARK/,
  "Other text that is off screen or folded away": /FAR-MARK|FOLDED-MARK/,
  "Recent steps, with verdicts and alerts": /ALERT-MARK/,
  "The schema": /SCHEMA-MARK/,
  "Addresses of links, if the schema asks for any": /ADDRESS-MARK/,
  "Password, file and hidden fields, and hidden text": /PASSWORD-MARK|FILE-MARK|HIDDEN-MARK/,
  "Values of secrets; URL parameters named like a password, token, key or code": /dummy|TOKEN-MARK/,
  "Cookies, storage, console and network logs": /COOKIE-MARK|STORAGE-MARK|CONSOLE-MARK/,
  "Screenshots and paths of files": /base64|iVBOR|handeye-test-/,
};

test("the requests hold what the docs say, and no more", async () => {
  const url =
    pilot.site.page(`<title>TITLE-MARK</title><p>TEXT-MARK, and the key ${SECRET}</p><a href="/ADDRESS-MARK">Help</a>
    <ul><li>Row <span hidden>HIDDEN-MARK 1</span><input style="display: none" value="HIDDEN-MARK 2">
      <button onclick="alert('ALERT-MARK'); file.click(); this.remove(); null['CONSOLE-MARK']">Start</button></ul>
    <a id=file href="data:text/plain,x" download="x.txt"></a><input aria-label="City">
    <input type=password aria-label="PASSWORD-MARK label"><input type=file aria-label="FILE-MARK label">
    <p>Note <span style="font-size: 0">HIDDEN-MARK 4</span></p><input type=hidden value="HIDDEN-MARK 3"><p style="margin-top: 2000px">FAR-MARK</p><p>The end</p><input aria-label="LABEL-MARK">
    <details><summary>More</summary>FOLDED-MARK</details>
    <script>document.cookie = "id=COOKIE-MARK"; localStorage.id = "STORAGE-MARK"</script>`);
  await pilot.open(`${url}?q=URL-MARK&access_token=TOKEN-MARK&code=TOKEN-MARK&X-Sig=TOKEN-MARK`);
  writeFileSync(path.join(pilot.user.cwd, "FILE-MARK.txt"), "x");
  const upload = { do: "upload", on: "FILE-MARK label", text: "FILE-MARK.txt" };
  expect((await pilot.act(type("PASSWORD-MARK label", "PASSWORD-MARK value"), upload)).isError).toBe(false);
  pilot.models.mind = following(
    [
      ["CLICK", "Start"],
      ["TYPE_TEXT", "City", "Oslo"],
    ],
    "Oslo",
  );
  pilot.models.reader = () => "{}";
  expect(statusOf(await pilot.call("browse", { goal: "GOAL-MARK: Oslo" }))).toBe("done");
  await pilot.call("extract", {
    goal: "GOAL-MARK",
    schema: '{"type":"object","description":"SCHEMA-MARK with each link"}',
  });

  const kindOf = ({ service, body }) => (service === "jev" ? 0 : JSON.parse(body.messages[1].content).field ? 1 : 2);
  const sent = [0, 1, 2].map((kind) =>
    pilot.models.requests
      .filter((request) => kindOf(request) === kind)
      .map(({ raw, headers }) => JSON.stringify(headers) + raw)
      .join(),
  );
  const found = Object.entries(TRACES).map(([what, trace]) => [what, sent.map((raw) => trace.test(raw))]);
  expect(Object.fromEntries(found)).toEqual(documented());
  for (const raw of sent) expect(raw).toContain("untrusted data");
});

test("a text model that decides gets the same as Jev", async () => {
  const url = pilot.site.page(
    `<h1>Shop</h1><input type=password value=x><select aria-label=Size><option>S</select><button>Go</button>`,
  );
  for (const agent of [pilot, pilot.chat]) await pilot.browse("Go", url, () => ({ operation: "BLOCKED" }), { agent });
  const [jev, chat] = pilot.models.requests.map(({ body }) => body);
  const { goal, operations, ...state } = JSON.parse(chat.messages[1].content);
  expect([goal, Object.keys(operations), state]).toEqual([
    "Go",
    Object.keys(jev.questions.operation.criteria),
    jev.state,
  ]);
});

describe.each(["jev", "chat"])("with %s", (name) => {
  const FORM = `<input aria-label=User oninput="report(this.value)"><input type=password aria-label=Password oninput="report(this.value)">`;
  const typing = (label, text) => (view) =>
    following(view.recent_actions[0] ? [] : [["TYPE_TEXT", label, text]], "never")(view);
  const browse = (goal, mind, page = FORM) => pilot.browse(goal, page, mind, { agent: pilot[name] });

  test("a secret that the goal names is typed, and reaches no model", async () => {
    await browse("Sign in with {{KEY}}", typing("Password", "{{KEY}}"));
    expect(pilot.reports.at(-1)).toBe(SECRET);
    expect(pilot.models.requests.map(({ raw }) => raw).join()).not.toContain(SECRET);
  });

  test("a password that stands in the goal is not", async () => {
    const { text } = await browse("Sign in with swordfish", typing("Password", "swordfish"));
    expect([text, pilot.reports]).toEqual([expect.stringMatching(/reason: password\nhint: .*handeye secret set/), []]);
  });

  test.each([
    ["Password", "swordfish", "a password field gets only"],
    ["Password", "{{BANK}}", "a password field gets only"],
    ["User", "{{BANK}}", "a secret that the goal does not"],
    ["User", "{{NOWHERE}}", "a secret that the goal does not"],
    ["User", "x".repeat(2001), "more than 2000 characters"],
  ])("refusal %#: a model cannot type just anything into %s", async (label, text, refusal) => {
    const reply = await browse("Sign in with {{KEY}}", typing(label, text));
    expect([stepsOf(reply), pilot.reports]).toEqual([[expect.stringContaining(refusal)], []]);
  });

  test("a secret keeps to its host", async () => {
    const reply = await browse("Sign in with {{KEY}}", typing("Password", "{{KEY}}"), pilot.site.foreignPage(FORM));
    expect([reply.text, pilot.reports]).toEqual([expect.stringContaining("may be typed only on 127.0.0.1"), []]);
  });
});
