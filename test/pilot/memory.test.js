import { mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import path from "node:path";
import { beforeEach, expect, test } from "vitest";
import { following } from "../support/models.ts";
import { statusOf, stepsOf, usePilot } from "../support/pilot.ts";

const pilot = usePilot();

const folder = () => path.join(pilot.user.home, "runs");
const files = () => readdirSync(folder()).map((name) => path.join(folder(), name));
beforeEach(() => rmSync(folder(), { recursive: true, force: true }));

/** Runs from one address, whatever it serves today. */
async function run(goal, html, mind, more) {
  pilot.site.forget();
  pilot.models.requests.length = 0;
  const reply = await pilot.browse(goal, pilot.site.page(html, "/shop"), mind, more);
  const decisions = pilot.models.requests.filter(({ service }) => service === "jev").length;
  const remembered = stepsOf(reply).map((line) => line.endsWith(", remembered"));
  return { status: statusOf(reply), text: reply.text, decisions, remembered, heard: [...pilot.reports] };
}

const order = (next = "Next", extra = "") => `${extra}<main id=app><label>City <input id=city></label>
  <label>Size <select id=size><option>Small<option>Large</select></label>
  <button onclick="report([city.value, size.value]); app.innerHTML = second.innerHTML">${next}</button></main>
  <template id=second><button onclick="report('ordered'); fetch('/receipt').then((r) => r.text()).then((text) => app.textContent = text)">Order</button></template>`;
const GOAL = "Order a large one to Oslo";
const ordering = following(
  [
    ["TYPE_TEXT", "City", "Oslo"],
    ["SELECT", "Size", "Large"],
    ["CLICK", "Next"],
    ["CLICK", "Continue"],
    ["CLICK", "Order"],
  ],
  "Receipt",
);
const ORDERED = [["Oslo", "Large"], "ordered"];
let receipts = 0;
beforeEach(() => void pilot.site.route("/receipt", (response) => response.end(`Receipt ${++receipts}`)));

test("the same goal is replayed with one call, and answered from the live page", async () => {
  expect(await run(GOAL, order(), ordering)).toMatchObject({ status: "done", decisions: 5 });
  const replay = await run(GOAL, order(), ordering);
  expect(replay).toMatchObject({ status: "done", heard: ORDERED, remembered: [true, true, true, true] });
  expect(replay.text).toMatch(new RegExp(`cost: 1 model call, .*4 steps from memory[^]*"Receipt ${receipts}"`));
  expect(pilot.models.requests).toHaveLength(1);
  expect(JSON.parse(readFileSync(files()[0], "utf8"))).toMatchObject({
    version: 1,
    steps: [{ role: "textbox", name: "City" }, { name: "Size", option: "Large" }, { name: "Next" }, { name: "Order" }],
  });
});

test("another goal, another start and fresh are not", async () => {
  await run(GOAL, order(), ordering);
  expect((await run(`${GOAL}, please`, order(), ordering)).decisions).toBe(5);
  expect((await run(GOAL, order(), ordering, { fresh: true })).decisions).toBe(5);
  expect((await pilot.browse(GOAL, order(), ordering)).text).not.toContain("remembered");
});

test("a page that has changed goes to the model, and the record is mended", async () => {
  await run(GOAL, order(), ordering);
  const changed = await run(GOAL, order("Continue"), ordering);
  expect(changed).toMatchObject({ status: "done", heard: ORDERED, remembered: [false, false, false, false] });
  expect(await run(GOAL, order("Continue"), ordering)).toMatchObject({ decisions: 1, heard: ORDERED });
});

test("a clock does not count as a change", async () => {
  const clock =
    "<p id=now></p><script>setInterval(() => now.textContent = new Date().toLocaleTimeString(), 50); now.textContent = new Date().toLocaleTimeString()</script>";
  await run(GOAL, order("Next", clock), ordering);
  await new Promise((resolve) => setTimeout(resolve, 1100));
  expect((await run(GOAL, order("Next", clock), ordering)).decisions).toBe(1);
});

const REVOKE = `<button onclick="report('revoked'); app.textContent = 'Receipt'">Revoke key</button>`;

test.each([
  ["an age", "unused for over 24 hours", "Last used 30 hours ago", "Last used 2 minutes ago"],
  ["a countdown", "about to expire", "Expires in 00:02:10", "Expires in 23:59:10"],
])("a step is not replayed once %s on its screen has changed", async (_, condition, before, after) => {
  const goal = `Revoke key only if it is ${condition}`;
  const page = (fact) => `<main id=app><p>${fact}</p>${REVOKE}`;
  expect((await run(goal, page(before), following([["CLICK", "Revoke key"]], "Receipt"))).heard).toEqual(["revoked"]);
  expect((await run(goal, page(after), following([], after))).heard).toEqual([]);
});

test("a step is not replayed once a fact on an earlier screen has changed, though it is the only choice", async () => {
  const goal = "Revoke key only if it is unused";
  const page = (fact) =>
    `<main id=app><p>${fact}</p><button onclick="app.innerHTML = second.innerHTML">Manage</button></main><template id=second>${REVOKE}</template>`;
  const manage = ["CLICK", "Manage"];
  await run(goal, page("Never used"), following([manage, ["CLICK", "Revoke key"]], "Receipt"));
  expect(await run(goal, page("In use"), following([manage], "Revoke key"))).toMatchObject({
    remembered: [false],
    heard: [],
  });
});

test("a step that rests on a date is not replayed on another day", async () => {
  const goal = "Revoke key only if it was made in the last 2 days";
  const page = `<main id=app><p>Made on 2020-01-06</p>${REVOKE}`;
  await run(goal, page, following([["CLICK", "Revoke key"]], "Receipt"));
  writeFileSync(files()[0], readFileSync(files()[0], "utf8").replace(/"day": ".*"/g, '"day": "Monday 2020-01-06"'));
  expect((await run(goal, page, following([], "Made on"))).heard).toEqual([]);
});

test("the cheapest is never yesterday's, also below the fold and on a later page that is the same", async () => {
  const shop = (prices) =>
    `<main id=app><p style="height: 2000px">Shop</p><ul>${Object.entries(prices)
      .map(([name, price]) => `<li>${name} $${price} <button onclick="app.innerHTML = second.innerHTML">Buy</button>`)
      .join(
        "",
      )}</ul></main><template id=second>${["Alto", "Brio"].map((name) => `<button onclick="report('${name}'); app.textContent = 'Receipt'">Confirm ${name}</button>`).join("")}</template>`;
  const buying = (name) =>
    following(
      [
        ["CLICK", `Buy in ${name}`],
        ["CLICK", `Confirm ${name}`],
      ],
      "Receipt",
    );
  await run("Buy the cheapest", shop({ Alto: 10, Brio: 20 }), buying("Alto"));
  expect((await run("Buy the cheapest", shop({ Alto: 10, Brio: 20 }), buying("Alto"))).decisions).toBe(1);
  expect((await run("Buy the cheapest", shop({ Alto: 30, Brio: 20 }), buying("Brio"))).heard).toEqual(["Brio"]);
});

test("text that does not stand in the goal is written anew", async () => {
  const page = `<label>Day <input id=day></label><button onclick="report(day.value); this.outerHTML = 'Receipt'">Book</button>`;
  const booking = (day) =>
    following(
      [
        ["TYPE_TEXT", "Day", day],
        ["CLICK", "Book"],
      ],
      "Receipt",
    );
  await run("Book for tomorrow", page, booking("2031-05-02"));
  expect(readFileSync(files()[0], "utf8")).not.toContain("2031");
  expect((await run("Book for tomorrow", page, booking("2031-05-03"))).heard).toEqual(["2031-05-03"]);
});

test("a day picked from a calendar holds only on the day that it was picked", async () => {
  const page = `${[11, 12].map((day) => `<button onclick="report(${day}); app.hidden = false">${day}</button>`).join("")}
    <p id=app hidden><button onclick="this.outerHTML = 'Receipt'">Book</button>`;
  const booking = (day) =>
    following(
      [
        ["CLICK", "Book"],
        ["CLICK", day],
      ],
      "Receipt",
    );
  await run("Book for tomorrow", page, booking("11"));
  writeFileSync(files()[0], readFileSync(files()[0], "utf8").replace(/"day": ".*"/g, '"day": "Monday 2020-01-06"'));
  expect(await run("Book for tomorrow", page, booking("12"))).toMatchObject({ status: "done", heard: [12] });
});

test("a remembered step is verified, and a record that leads nowhere is dropped", async () => {
  const page = (action) => `<button onclick="${action}">Order</button>`;
  await run(GOAL, page("this.outerHTML = 'Receipt'"), ordering);
  const broken = await run(GOAL, page(""), ordering);
  expect([broken.status, broken.text]).toEqual(["stuck", expect.stringContaining('"Order": no_change, remembered')]);
  expect(files()).toEqual([]);
});

test("it holds no secret and no goal, and is private", async () => {
  await pilot.user.cli(["secret", "set", "PIN", "--host", "127.0.0.1"], { input: "k7-dummy-Qx2" });
  const page = `<label>Key <input type=password id=key></label><button onclick="report(key.value); this.outerHTML = 'Receipt'">Go</button>`;
  const mind = following(
    [
      ["TYPE_TEXT", "Key", "{{PIN}}"],
      ["CLICK", "Go"],
    ],
    "Receipt",
  );
  await run("Unlock with {{PIN}}, or else swordfish", page, mind);
  expect(await run("Unlock with {{PIN}}, or else swordfish", page, mind)).toMatchObject({
    decisions: 1,
    heard: ["k7-dummy-Qx2"],
  });
  expect(readFileSync(files()[0], "utf8")).not.toMatch(/dummy|swordfish/);
  expect(statSync(files()[0]).mode & 0o077).toBe(0);
});

test("a damaged record is written anew, a newer one is left alone, and one that cannot be written spoils no run", async () => {
  await run(GOAL, order(), ordering);
  const [file] = files();
  writeFileSync(file, '{"version": 1, "ste');
  expect((await run(GOAL, order(), ordering)).decisions).toBe(5);
  expect((await run(GOAL, order(), ordering)).decisions).toBe(1);
  writeFileSync(file, '{"version": 2}');
  expect((await run(GOAL, order(), ordering)).text).toContain("a newer Handeye");
  expect(readFileSync(file, "utf8")).toBe('{"version": 2}');
  rmSync(file);
  mkdirSync(file);
  expect((await run(GOAL, order(), ordering)).text).toMatch(/^status: done[\s\S]*could not be remembered/);
});

test("the command line lists and clears it", async () => {
  await run(GOAL, order(), ordering);
  expect((await pilot.user.cli(["memory", "list"])).stdout).toMatch(
    /^\d{4}-\d\d-\d\d 4 steps from http:\/\/127[\d.:]+$/,
  );
  expect((await pilot.user.cli(["memory", "clear"])).stdout).toBe("forgot 1 run");
  expect((await run(GOAL, order(), ordering)).decisions).toBe(5);
});

test("what the model has just done is not replayed on top, and what it typed is not kept", async () => {
  const page = (
    flash,
  ) => `<p id=flash>${flash}</p><form onsubmit="report(this.card.value); alert('Paid'); this.reset(); flash.textContent = ''; return false">
    <input aria-label=Card name=card><button name=pay>Pay with 41114111</button></form>`;
  const paying = following(
    [
      ["TYPE_TEXT", "Card", "41114111"],
      ["CLICK", "Pay with 41114111"],
    ],
    "never",
  );
  const mind = (view) => (view.recent_actions.at(-1)?.detail?.includes("Paid") ? { operation: "DONE" } : paying(view));
  await run("Pay with 41114111", page(""), mind);
  expect(readFileSync(files()[0], "utf8")).not.toContain("41114111");
  expect(await run("Pay with 41114111", page(""), mind)).toMatchObject({ decisions: 1, heard: ["41114111"] });
  expect(await run("Pay with 41114111", page("Welcome back"), mind)).toMatchObject({
    status: "done",
    heard: ["41114111"],
  });
});

test("a choice on an unchanged screen goes to the model when an earlier screen has changed", async () => {
  const ticket = (
    wish,
  ) => `<main id=app><p>I want ${wish}</p><button onclick="app.innerHTML = second.innerHTML">Resolve</button></main>
    <template id=second>${["Refund", "Replace"].map((name) => `<button onclick="report('${name}'); app.textContent = 'Receipt'">${name}</button>`).join("")}</template>`;
  const choosing = (name) =>
    following(
      [
        ["CLICK", "Resolve"],
        ["CLICK", name],
      ],
      "Receipt",
    );
  await run("Refund or replace, as asked", ticket("my money back"), choosing("Refund"));
  expect((await run("Refund or replace, as asked", ticket("a new one"), choosing("Replace"))).heard).toEqual([
    "Replace",
  ]);
});
