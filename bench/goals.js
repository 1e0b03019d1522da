/** What the goal loop itself costs. The decider is the tests' stand-in, so no model is measured. */

import { createUser, idOf } from "../test/support/handeye.ts";
import { following, startModels } from "../test/support/models.ts";
import { median, table } from "./report.js";

const STEPS = "one two three four five six seven eight nine ten".split(" ");
const TASKS = 8;
const DECIDER_MS = 300;
const LINKS = 500;

const wizard = (below = "") => `<title>Set-up</title><main id=app></main>${below}<script>
  const steps = ${JSON.stringify(STEPS)};
  function show(at) {
    if (at === steps.length) return report("finished"), app.innerHTML = "<h1>All set</h1>";
    app.innerHTML = "<h1>Part " + steps[at] + "</h1><p>Check these details.<p><label>Note <input></label> <a href=/help>Help</a>"
      + "<p><button onclick='show(" + (at + 1) + ")'>Confirm " + steps[at] + "</button>";
  }
  show(0)</script>`;

async function timed(site, finishes, work) {
  site.forget();
  const started = performance.now();
  const replies = [await work()].flat();
  const ms = performance.now() - started;
  if (replies.some(({ isError }) => isError) || site.reports.length !== finishes)
    throw new Error(`The goal was not met:\n${replies.at(-1).text}`);
  return ms;
}

async function clickThrough(agent, page) {
  let reply = page;
  for (const step of STEPS) reply = await agent.act({ do: "click", on: idOf(reply, `Confirm ${step}`) });
  return reply;
}

async function measureRound(site, agent, models, urls) {
  const goal = "Confirm every part";
  const times = {};
  models.delayMs = 0;
  for (const [name, url] of Object.entries(urls)) {
    const page = await agent.open(url);
    times[`${name} act`] = await timed(site, 1, () => clickThrough(agent, page));
    await agent.open(url);
    times[`${name} browse`] = await timed(site, 1, () => agent.call("browse", { goal, fresh: true }));
  }
  models.delayMs = DECIDER_MS;
  const task = { goal, url: urls.short };
  times.first = await timed(site, 1, () => agent.call("browse", { ...task, fresh: true }));
  times.replay = await timed(site, 1, () => agent.call("browse", task));
  for (const [name, concurrency] of Object.entries({ inTurn: 1, parallel: TASKS })) {
    const tasks = Array(TASKS).fill(task);
    times[name] = await timed(site, TASKS, () => agent.call("browse_many", { tasks, concurrency, fresh: true }));
    await agent.call("close", { all: true });
  }
  models.requests.length = 0;
  return times;
}

export async function goalLoopTable(site, rounds) {
  const models = await startModels();
  models.mind = following(
    STEPS.map((step) => ["CLICK", `Confirm ${step}`]),
    "All set",
  );
  const user = createUser(models.jevAloneEnv);
  const links = Array.from({ length: LINKS }, (_, i) => `<p><a href="/topic/${i}">Topic ${i}</a>`).join("");
  const urls = { short: site.page(wizard()), long: site.page(wizard(links)) };
  const all = [];
  try {
    const agent = await user.mcp();
    // The first round warms up.
    for (let round = 0; round <= rounds; round++) all.push(await measureRound(site, agent, models, urls));
  } finally {
    await user.dispose();
    models.close();
  }
  const ms = (name) => median(all.slice(1).map((times) => times[name]));
  const row = (work, a, b, bound, isMet, per = 1) => {
    const ratio = ms(a) / ms(b);
    const measured = `${ratio.toFixed(1)}x (${Math.round(ms(a) / per)} ms against ${Math.round(ms(b) / per)})`;
    return [work, measured, bound, isMet(ratio) ? "met" : "MISSED"];
  };
  const cost = (work, name) =>
    row(work, `${name} browse`, `${name} act`, "at most 2x", (ratio) => ratio <= 2, STEPS.length);
  const gain = (work, a, b) => row(work, a, b, "at least 4x", (ratio) => ratio >= 4);
  return table(
    ["Work", "Measured", "Bound", ""],
    [
      cost("A step of browse, against a plain verified click", "short"),
      cost(`The same with ${LINKS} links below the fold`, "long"),
      gain(`A first run of ${STEPS.length} steps, against its replay`, "first", "replay"),
      gain(`${TASKS} such tasks in turn, against in parallel`, "inTurn", "parallel"),
    ],
  );
}
