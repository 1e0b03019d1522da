/** What ten times the size costs, below each limit. */

import { createUser } from "../test/support/handeye.ts";
import { median, table } from "./report.js";

const BOUND = 12;

const rows = (count) =>
  `<table>${Array.from({ length: count }, (_, at) => `<tr><td>Entry ${at}<td><a href="#">Open</a>`).join("")}</table>`;
const nested = (depth) => `${"<div>Level<button>Go</button>".repeat(depth)}`.concat("</div>".repeat(depth)).repeat(20);
const COUNTER =
  '<button onclick="count.textContent++">Add</button><p id=count>0</p><textarea aria-label=Text></textarea>';
const clicks = (count) => ({ steps: Array(count).fill({ do: "click", on: "Add" }) });

/** Each has its usual size, and gives the page, the tool and its arguments for a size. */
const WORKS = {
  "Rows of a page, searched": [5000, (size) => [rows(size), "snapshot", { find: `Entry ${size - 1}` }]],
  "Rows of a page, read in full": [2000, (size) => [rows(size), "snapshot", { full: true }]],
  "Levels of nesting, read in full": [30, (size) => [nested(size), "snapshot", { full: true }]],
  "Steps in a batch": [20, (size) => [COUNTER, "act", clicks(size)]],
  "Characters typed": [
    50_000,
    (size) => [COUNTER, "act", { steps: [{ do: "type", on: "Text", text: "word ".repeat(size / 5) }] }],
  ],
  "Lines typed": [
    1000,
    (size) => [COUNTER, "act", { steps: [{ do: "type", on: "Text", text: "a line\n".repeat(size) }] }],
  ],
  "Characters of a script": [
    90_000,
    (size) => [COUNTER, "run_macro", { script: `let n = 0;\n${"n += 123;\n".repeat(size / 10)}` }],
  ],
};

async function timed(call) {
  const started = performance.now();
  const replies = [await call()].flat();
  for (const { text, isError } of replies) if (isError) throw new Error(text);
  return performance.now() - started;
}

export async function scaleTable(site, rounds) {
  const user = createUser({ HANDEYE_TIMEOUT_MS: "45000" });
  const lines = [];
  const add = async (work, usual, measure) => {
    const times = [[], []];
    for (let round = 0; round < rounds; round++)
      for (const [at, size] of [usual, usual * 10].entries()) times[at].push(await measure(size));
    const [small, large] = times.map(median);
    const ratio = large / small;
    const cells = [usual.toLocaleString("en"), small.toFixed(0), large.toFixed(0), `${ratio.toFixed(1)}x`];
    lines.push([work, ...cells, ratio <= BOUND ? "met" : "MISSED"]);
  };
  try {
    const agent = await user.mcp();
    for (const [work, [usual, partsFor]] of Object.entries(WORKS))
      await add(work, usual, async (size) => {
        const [html, tool, args] = partsFor(size);
        await agent.open(site.page(html));
        return timed(() => agent.call(tool, args));
      });
    const agents = [];
    for (let count = 0; count < 20; count++) agents.push(await user.mcp());
    for (const each of agents) await each.open(site.page(COUNTER));
    await add("Clients, 10 clicks each", 2, (size) =>
      timed(() => Promise.all(agents.slice(0, size).map((each) => each.call("act", clicks(10))))),
    );
  } finally {
    await user.dispose();
  }
  return table(["Size", "Usual", "ms", "Ten times that, ms", "Cost", `At most ${BOUND}x`], lines);
}
