/** What the extension adds to a verified click. */

import { createUser, idOf } from "../test/support/handeye.ts";
import { pair, startUsersBrowser } from "../test/support/users-browser.ts";
import { median, table } from "./report.js";

const CLICKS = 20;
const BOUND = 1.5;

const PAGE = `<title>Tally</title><label>Note <input></label>
  <button onclick="count.textContent++; if (count.textContent == ${CLICKS}) report('all')">Add</button><p id=count>0</p>`;

async function medianClick(site, agent, url) {
  site.forget();
  const on = idOf(await agent.open(url), "Add");
  const times = [];
  for (let click = 0; click < CLICKS; click++) {
    const started = performance.now();
    const { text } = await agent.act({ do: "click", on });
    times.push(performance.now() - started);
    if (!text.includes(": changed")) throw new Error(text);
  }
  if (site.reports.join() !== "all") throw new Error("not every click has arrived");
  return median(times);
}

export async function extensionTable(site, rounds) {
  const user = createUser();
  const browsers = [];
  const times = { own: [], chrome: [], firefox: [] };
  try {
    await pair(user);
    await user.cli(["start"]);
    const url = site.page(PAGE);
    const agents = {};
    for (const browser of Object.keys(times)) {
      if (browser !== "own") browsers.push(await startUsersBrowser(user, browser));
      await browsers.at(-1)?.connected();
      agents[browser] = await user.mcp();
      await agents[browser].call("open", { browser });
    }
    // The first round warms up.
    for (let round = 0; round <= rounds; round++)
      for (const [browser, agent] of Object.entries(agents)) times[browser].push(await medianClick(site, agent, url));
  } finally {
    for (const browser of browsers) await browser.stop();
    await user.dispose();
  }
  const ms = (browser) => median(times[browser].slice(1));
  const measured = (browser) =>
    `${(ms(browser) / ms("own")).toFixed(2)}x (${ms(browser).toFixed(1)} ms against ${ms("own").toFixed(1)})`;
  return table(
    ["A verified click, against the direct one", "Measured", "Bound", ""],
    [
      [
        "Through the Chromium extension",
        measured("chrome"),
        `at most ${BOUND}x`,
        ms("chrome") / ms("own") <= BOUND ? "met" : "MISSED",
      ],
      ["Through the Firefox extension", measured("firefox"), "none", ""],
    ],
  );
}
