/** What the sandbox adds to the steps that a macro makes. */

import { createUser, idOf } from "../test/support/handeye.ts";
import { median, table } from "./report.js";

const STEPS = 100;
const REPEATS = 5;

const PAGE = `<title>Tally</title><label>Note <input id=note></label>
  <button id=add onclick="count.textContent++; if (count.textContent % ${STEPS / 2} === 0) report(note.value)">Add</button><p id=count>0</p>`;

async function timed(work) {
  const started = performance.now();
  const { text, isError } = await work();
  if (isError) throw new Error(text);
  return performance.now() - started;
}

async function measureRound(site, agent, url) {
  const pairs = Array.from({ length: STEPS / 2 }, (_, i) => `note ${i}`);
  const long = async (tool, argsFor) => {
    site.forget();
    const args = argsFor(await agent.open(url));
    const ms = await timed(() => agent.call(tool, args));
    if (site.reports.join() !== pairs.at(-1)) throw new Error(`${tool} did not make every step`);
    return ms;
  };
  const stepsOn = (page) =>
    pairs.flatMap((text) => [
      { do: "type", on: idOf(page, "Note"), text },
      { do: "click", on: idOf(page, "Add") },
    ]);
  const script = pairs.map((text) => `uiv.page.fill("#note", "${text}");\nuiv.page.click("#add");`).join("\n");
  const times = {
    act: await long("act", (page) => ({ steps: stepsOn(page) })),
    macro: await long("run_macro", () => ({ script })),
  };

  const on = idOf(await agent.open(url), "Add");
  const [clicks, empties] = [[], []];
  for (let repeat = 0; repeat < REPEATS; repeat++) clicks.push(await timed(() => agent.act({ do: "click", on })));
  for (let repeat = 0; repeat < REPEATS; repeat++)
    empties.push(await timed(() => agent.call("run_macro", { script: "" })));
  return { ...times, click: median(clicks), empty: median(empties) };
}

export async function macroTable(site, rounds) {
  const user = createUser();
  const all = [];
  try {
    const agent = await user.mcp();
    const url = site.page(PAGE);
    // The first round warms up.
    for (let round = 0; round <= rounds; round++) all.push(await measureRound(site, agent, url));
  } finally {
    await user.dispose();
  }
  const ms = (name) => median(all.slice(1).map((times) => times[name]));
  const row = (work, a, b, bound) => [
    work,
    `${(ms(a) / ms(b)).toFixed(2)}x (${Math.round(ms(a))} ms against ${Math.round(ms(b))})`,
    `at most ${bound}x`,
    ms(a) / ms(b) <= bound ? "met" : "MISSED",
  ];
  return table(
    ["Work", "Measured", "Bound", ""],
    [
      row("An empty macro, against a verified click", "empty", "click", 2),
      row(`A macro of ${STEPS} steps, against the same in one act`, "macro", "act", 1.2),
    ],
  );
}
