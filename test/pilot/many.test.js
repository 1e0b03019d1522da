import { mkdtempSync } from "node:fs";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { following } from "../support/models.ts";
import { usePilot } from "../support/pilot.ts";
import { startOwnBrowser } from "../support/processes.ts";

const pilot = usePilot();

const sending = following([["CLICK", "Send"]], "Sent");
const taskFor = (name) => ({
  goal: `Send ${name}`,
  url: pilot.site.page(`<button onclick="report('${name}'); this.outerHTML = 'Sent ${name}'">Send</button>`),
});
const sections = ({ text }) => text.split(/^task \d+ ".*\n/m).slice(1);

async function agentOn(count, first = []) {
  const start = () => startOwnBrowser(mkdtempSync(path.join(pilot.user.root, "profile-")), "about:blank");
  const browsers = await Promise.all(Array.from({ length: count }, start));
  onTestFinished(() => Promise.all(browsers.map((browser) => browser.stop())));
  const HANDEYE_CDP_URL = [...first, ...browsers.map(({ endpoint }) => endpoint)].join();
  return { agent: await pilot.user.mcp({ env: { HANDEYE_CDP_URL } }), browsers };
}

const tabsOf = async (browser) => (await browser.titles()).filter((title) => title.includes("/page")).length;

test("results come in order, a failure spoils no other, and the current target stays", async () => {
  await pilot.show("<h1>Mine</h1>");
  pilot.models.mind = sending;
  pilot.models.intercept = async ({ raw }) => {
    if (raw.includes("Send a")) await new Promise((resolve) => setTimeout(resolve, 300));
    return raw.includes("Send d") ? [400, { detail: "No" }] : undefined;
  };
  const tasks = [
    taskFor("a"),
    { goal: "x", url: "javascript:1" },
    taskFor("c"),
    taskFor("d"),
    { goal: "y", url: pilot.site.page("<p>Shut") },
  ];
  const reply = await pilot.call("browse_many", { tasks });
  expect(reply.text).toMatch(
    /^2 of 5 done; task 2: blocked; task 4: blocked; task 5: blocked\nnote: the pictures are of task 4, 5\n/,
  );
  expect(sections(reply)).toEqual(
    [/^status: done[\s\S]*"Sent a"/, /URLs are refused/, /"Sent c"/, /model_error/, /"Shut"/].map((text) =>
      expect.stringMatching(text),
    ),
  );
  expect([pilot.reports, reply.images.length]).toEqual([["c", "a"], 2]);
  expect((await pilot.call("snapshot")).text).toContain("Mine");
  expect((await pilot.call("snapshot", { target: /\[(t\d+)\]/.exec(sections(reply)[2])[1] })).text).toContain("Sent c");
});

test("as many run at once as concurrency allows", async () => {
  let [waiting, most] = [0, 0];
  pilot.models.mind = sending;
  pilot.models.intercept = async () => {
    most = Math.max(most, ++waiting);
    await expect.poll(() => most, { timeout: 10_000 }).toBeGreaterThanOrEqual(3);
    waiting--;
  };
  const { text } = await pilot.call("browse_many", { tasks: [..."abcdef"].map(taskFor), concurrency: 3 });
  expect([text.split("\n")[0], most]).toEqual(["6 of 6 done", 3]);
});

test("twenty long pages fit in one reply", async () => {
  const url = pilot.site.page("<p>A line of some length, as pages have them by the dozen.".repeat(60));
  const reply = await pilot.call("browse_many", { tasks: Array(20).fill({ goal: "Look", url }) });
  expect([sections(reply).length, reply.images.length, reply.text.includes("the rest is left out")]).toEqual([
    20,
    4,
    false,
  ]);
  await pilot.call("close", { all: true });
});

test("tasks are spread over the endpoints, past one that is down", async () => {
  const { agent, browsers } = await agentOn(2, [`${pilot.site.origin}/no-browser`]);
  pilot.models.mind = sending;
  const { text } = await agent.call("browse_many", { tasks: [..."abcdef"].map(taskFor) });
  expect(text).toMatch(/^6 of 6 done\nnote: browser 1 was passed over: .*cannot be reached/);
  expect([await Promise.all(browsers.map(tabsOf)), pilot.reports.length]).toEqual([[3, 3], 6]);
});

test("a task whose browser dies moves on, unless it has sent input", async () => {
  const { agent, browsers } = await agentOn(2);
  pilot.models.mind = sending;
  const asked = (text) => pilot.models.requests.some(({ raw }) => raw.includes(text));
  let stopping;
  // Tasks a and c are in the first browser. It ends once c has clicked, and before a has.
  pilot.models.intercept = async ({ raw }) => {
    if (!raw.includes("Send a") && !raw.includes("Sent c")) return;
    await expect.poll(() => asked("Sent c") && asked("Send a"), { timeout: 10_000 }).toBe(true);
    stopping ??= browsers[0].stop();
    await stopping;
  };
  const { text } = await agent.call("browse_many", { tasks: [..."abc"].map(taskFor) });
  expect([text.split("\n")[0], pilot.reports.sort()], text).toEqual(["2 of 3 done; task 3: blocked", ["a", "b", "c"]]);
});
