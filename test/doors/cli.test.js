import { readFileSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { createUser, idOf } from "../support/handeye.ts";
import { PYTHON_DOCS, serveSwaggerUi, startSite } from "../support/site.ts";

let site;
let user;
beforeAll(async () => {
  site = await startSite();
  user = createUser();
});
afterAll(async () => {
  await user.dispose();
  site.close();
});

/** Runs a command that must succeed. */
async function handeye(...args) {
  const { status, stdout, stderr } = await user.cli(args);
  expect({ status, stderr }, stdout).toEqual({ status: 0, stderr: "" });
  return stdout;
}

test("Swagger UI, a React app, is worked through to a real request", async () => {
  expect(await handeye("open", serveSwaggerUi(site))).toContain("Find a pet");
  expect(await handeye("click", "Find a pet")).toContain('button "Try it out"');
  await handeye("click", "Try it out");
  expect(await handeye("type", 'textbox "id"', "7")).toContain("matched");
  expect(await handeye("click", "Execute", "--expect", "Rex")).toContain("matched");
  expect(site.requests.filter(({ path }) => path.startsWith("/api/"))).toMatchObject([
    { method: "GET", path: "/api/pets/7" },
  ]);
});

test("the Python docs are searched, followed and read", async () => {
  const docs = site.folder("docs", PYTHON_DOCS);
  await handeye("open", `${docs}/library/functions.html`);
  const found = await handeye("snapshot", "--find", "Quick search");
  const search = idOf({ text: found }, "textbox");
  await handeye("type", search, "removeprefix");
  expect(await handeye("press", "Enter", "--expect", "Search finished")).toContain("/search.html?q=removeprefix");
  const entry = await handeye("click", "str.removeprefix");
  expect(entry).toContain("stdtypes.html");
  expect(entry).toContain("If the string starts with the prefix string");
  expect(entry.length).toBeLessThan(5000);
  expect(await handeye("snapshot", "--full", "--page", "2")).toMatch(/\(page 2 of \d+;/);
});

test("--as gives a separate client, and --json gives data", async () => {
  await handeye("open", site.page("<title>Shell</title><button>Dead</button>"));
  await handeye("--as", "other", "open", site.page("<title>Other</title>"));
  expect(await handeye("snapshot", "--as", "other")).toContain('tab "Other"');
  expect(JSON.parse(await handeye("list_targets", "--json")).targets).toMatchObject([
    { title: "Shell", current: true },
  ]);
  expect(JSON.parse(await handeye("click", "Dead", "--json"))).toMatchObject({
    ok: true,
    steps: [{ do: "click", verdict: "no_change" }],
  });
  expect(await handeye("close", "--as", "other")).toMatch(/^closed \[t\d+\]$/);
});

test("every verb is a shortcut, and a screenshot goes to a file", async () => {
  site.forget();
  await handeye(
    "open",
    site.page(`<input aria-label="Name" onchange="report(this.value)"><label><input type="checkbox" onchange="report(this.checked)"> Tick</label>
    <select aria-label="Size" onchange="report(this.value)"><option>S<option>L</select>
    <button style="position: fixed; left: 500px; top: 300px" ondblclick="report('twice')">Far</button><div style="height: 2000px"></div>`),
  );
  await handeye("type", "Name", "--", "-dashed");
  await handeye("press", "Enter");
  await handeye("check", "Tick");
  await handeye("select", "Size", "L");
  await handeye("scroll", "down");
  const file = JSON.parse(/picture saved to (".*")/.exec(await handeye("screenshot"))[1]);
  expect(readFileSync(file, "latin1")).toMatch(/^.PNG/);
  await handeye("double-click", "510,310");
  await handeye("act", JSON.stringify([{ do: "uncheck", on: "Tick" }]));
  expect(site.reports).toEqual(["-dashed", true, "L", "twice", false]);
});

test.each([
  [["click", "9999"], 1],
  [["wait", "Never", "--timeout-ms", "50"], 1],
  [["click"], 2],
  [["press", "NoSuchKey"], 2],
  [["snapshot", "--page", "x"], 2],
  [["snapshot", "--nope"], 2],
  [["type", "a", "b", "c"], 2],
  [["act", "{not json"], 2],
  [["frobnicate"], 2],
  [["--help"], 0],
])("%j exits with %i", async (args, status) => {
  const result = await user.cli(args);
  expect(result.status).toBe(status);
  expect(result.stdout + result.stderr).not.toMatch(/^\s+at /m);
});

test("the demo shows real verdicts, a dead button among them", async () => {
  const output = await handeye("demo");
  expect(output).toContain('[5] button "Save for later"');
  expect(output).toContain("1. click [5]: no_change");
  expect(output).toContain('no_match (it holds "WELCOM"');
  expect(output).toContain("server received: name=Ada&bread=Rye&sliced=on");
});
