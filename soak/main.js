// 8 clients make 10,000 steps while parts of Handeye are killed under them. docs/benchmark.md has the method.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { startDesktop } from "../test/support/desktop.ts";
import { createUser } from "../test/support/handeye.ts";
import { eventually, processesWhose, processesWith } from "../test/support/processes.ts";
import { startSite } from "../test/support/site.ts";
import { pageFor, SoakClient } from "./client.js";
import { Ledger } from "./ledger.js";

const STEPS = Number(process.argv[2] ?? 10_000);
const MEASURED_AT = 1000;
const LONGEST_MS = 15 * 60_000;
const MISHAP_EVERY = 200;
/** None lies between the two measurings, so that both figures are of one process. */
const EARLY_HUB_KILLS = [100, 200, 300];
const STEPS_AFTER_LAST_KILL = 300;

const ledger = new Ledger();
const [site, desktop] = [await startSite(), await startDesktop()];
const mark = `soak-${process.pid}`;
const user = createUser({ ...desktop.env, HANDEYE_HEADLESS: "1", HANDEYE_DESKTOP: "windows", SOAK: mark });
const { home } = user;

const workbench = fileURLToPath(new URL("../test/support/workbench.py", import.meta.url));
createInterface({ input: desktop.start("/usr/bin/python3", [workbench, "Workbench"]).stdout }).on("line", (line) =>
  ledger.arrive(JSON.parse(line)[1], "c8"),
);
const clients = Array.from({ length: 8 }, (_, at) => `c${at + 1}`).map(
  (name) =>
    new SoakClient(name, name === "c8" ? { target: "Workbench" } : { url: site.page(pageFor(name)) }, user, ledger),
);

/** Only processes of this run: each has its temporary home in its arguments, or its hub as a parent. */
const hubs = () => processesWith("hub.js", home);
const MISHAPS = {
  tab: (turn) => kill(processesWith(home, "--type=renderer"), turn),
  client: (turn) => clients[turn % clients.length].vanish() ?? true,
  browser: () => kill(processesWith(`${home}/profile`).filter(({ args }) => !args.includes("--type="))),
  "desktop helper": () => kill(processesWith("desktop.js").filter(({ parent }) => parent === hubs()[0]?.pid)),
  hub: () => kill(hubs()),
};
const mishaps = {};

function kill(processes, turn = 0) {
  try {
    return process.kill(processes[turn % processes.length].pid, "SIGKILL");
  } catch {
    return false;
  }
}

function hubMemory() {
  const [{ pid }] = hubs();
  return { pid, megabytes: Number(execFileSync("ps", ["-o", "rss=", "-p", String(pid)])) / 1024 };
}

const started = Date.now();
const goesOn = () => ledger.steps < STEPS + STEPS_AFTER_LAST_KILL && Date.now() - started < LONGEST_MS;

async function reach(step) {
  while (ledger.steps < step && goesOn()) await sleep(7);
}

async function harass() {
  const strike = (kind, turn) => {
    if (MISHAPS[kind](turn)) mishaps[kind] = (mishaps[kind] ?? 0) + 1;
  };
  for (const step of EARLY_HUB_KILLS) await reach(step).then(() => strike("hub"));
  const kinds = Object.keys(MISHAPS).filter((kind) => kind !== "hub");
  let early;
  for (let turn = 2; turn * MISHAP_EVERY < STEPS && goesOn(); turn++) {
    await reach(turn * MISHAP_EVERY);
    if (ledger.steps >= MEASURED_AT) early ??= hubMemory();
    strike(kinds[turn % kinds.length], Math.floor(turn / kinds.length));
  }
  await reach(STEPS);
  const late = hubMemory();
  strike("hub");
  return { early, late };
}

try {
  const [{ early, late }] = await Promise.all([harass(), ...clients.map((client) => client.workWhile(goesOn))]);
  const seconds = Math.round((Date.now() - started) / 1000);
  for (const [token, owner] of site.reports) ledger.arrive(token, owner);
  // The window's client makes few batches, and the fewer the sooner the others end the run.
  const killsInWindow = mishaps.hub + mishaps["desktop helper"];
  ledger.close(clients.map(({ name, place, deaths }) => ({ name, kills: place.url ? 0 : killsInWindow + deaths })));

  const store = path.join(home, "macros", "AI Generated");
  for (const { name, scripts } of clients)
    if (!scripts.includes(readFileSync(path.join(store, `${name}.js`), "utf8")))
      ledger.faults.push(`damaged macro: ${name}`);
  if (readdirSync(store).length !== clients.length)
    ledger.faults.push(`stray files in the store: ${readdirSync(store)}`);

  // Nothing stops the hub. It ends by itself only if no tab has been forgotten, also of a client that vanished.
  await Promise.all(clients.map(({ agent }) => agent?.client.close()));
  const left = () => [...processesWhose(`SOAK=${mark}`), ...processesWith(home).map(({ pid }) => pid)];
  await eventually(() => left().length === 0 || Promise.reject()).catch(() =>
    ledger.faults.push(`left behind: ${left()}`),
  );

  const growth = late.megabytes / early.megabytes;
  if (late.pid !== early.pid) ledger.faults.push("the hub has ended by itself");
  if (growth > 1.2) ledger.faults.push("the hub's memory has grown by more than 20%");
  if (ledger.steps < STEPS) ledger.faults.push("it ran out of time");
  for (const kind of Object.keys(MISHAPS)) if (!mishaps[kind]) ledger.faults.push(`no ${kind} was killed`);

  const listed = (counts) =>
    Object.entries(counts)
      .map(([name, count]) => `${count} ${name}`)
      .join(", ");
  console.log(`${ledger.steps} steps in ${seconds} s: ${listed(ledger.verdicts)}
killed: ${listed(mishaps)}
${ledger.arrivals.size} inputs arrived, and macros were saved ${clients.reduce((sum, { saves }) => sum + saves, 0)} times
the slowest call took ${(ledger.slowestMs / 1000).toFixed(1)} s, and the longest outage of a client ${(ledger.longestOutageMs / 1000).toFixed(1)} s
the hub held ${early.megabytes.toFixed(0)} MB after ${MEASURED_AT} steps, and ${late.megabytes.toFixed(0)} MB at the end (${growth.toFixed(2)}x)
${ledger.faults.length === 0 ? "SOAK: ALL OK" : `${ledger.faults.slice(0, 40).join("\n")}\nSOAK: ${ledger.faults.length} FAULTS`}`);
  process.exitCode = ledger.faults.length === 0 ? 0 : 1;
} finally {
  await user.dispose();
  site.close();
  await desktop.stop();
}
