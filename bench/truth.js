import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { hardCases } from "./hard-cases.js";
import { table } from "./report.js";

/** Time for a page to load its frames, and for its last report to reach the server. */
const GRACE_MS = 500;

const OUTCOMES = ["right", "error", "silently wrong"];

/** Gives the last reply, and whether any reply warned. Stops at the first that does, as an agent would. */
async function play(driver, url, steps) {
  await driver.open(url);
  await sleep(GRACE_MS);
  const look = await driver.snapshot();
  // Where a snapshot shows only the screen, an agent searches for the rest.
  const refOf = async ({ name, nth }) =>
    driver.ref(look.text, name, nth) ?? (driver.find && driver.ref((await driver.find(name)).text, name, nth));
  const refs = [];
  for (const step of steps) refs.push(await refOf(step));
  if (refs.some((ref) => !ref)) return { isUnseen: true };

  let reply = look;
  for (const [i, step] of steps.entries()) {
    reply = await driver.act([
      { ...step, ref: refs[i], text: step.file ? path.join(driver.cwd, step.file) : step.text },
    ]);
    if (reply.isError || /^\d+\. .*: no_change/m.test(reply.text)) return { reply, hasWarned: true };
  }
  return { reply, hasWarned: false };
}

async function outcomeOf(driver, site, { html, steps = [], truth = [], mustWarn, mayRefuse, shows }) {
  site.forget();
  const { reply, hasWarned, isUnseen } = await play(driver, site.page(html), steps);
  await sleep(GRACE_MS);
  if (isUnseen) return "error";
  if (hasWarned) return (mustWarn || mayRefuse) && site.reports.length === 0 ? "right" : "error";
  const isDone = !mustWarn && isDeepStrictEqual(site.reports, truth) && (shows?.(reply.text, driver.cwd) ?? true);
  return isDone ? "right" : "silently wrong";
}

/** Runs every hard case on every contender, each time in a fresh browser. */
export async function truthTable(site, contenders) {
  const rows = [];
  for (const hardCase of hardCases(site)) {
    console.error(`trying: ${hardCase.name}`);
    const row = [hardCase.name];
    for (const contender of contenders) {
      const driver = await contender.start();
      row.push(await outcomeOf(driver, site, hardCase).finally(driver.stop));
    }
    rows.push(row);
  }
  const totals = contenders.map((_, i) =>
    OUTCOMES.map((outcome) => rows.filter((row) => row[i + 1] === outcome).length).join(" / "),
  );
  return table(["Case", ...contenders.map(({ name }) => name)], [...rows, [OUTCOMES.join(" / "), ...totals]]);
}
