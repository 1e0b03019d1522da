import { strict as assert } from "node:assert";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { parseHTML } from "linkedom";
import { PYTHON_DOCS } from "../test/support/site.ts";
import { together } from "./contenders/shared.js";
import { FIELDS, servePages } from "./pages.js";
import { memoryOf } from "./processes.js";
import { median } from "./report.js";

/** Lets one contender's browser finish drawing before the next is timed. */
const PAUSE_MS = 120;

async function timed(work) {
  await sleep(PAUSE_MS);
  const started = performance.now();
  const reply = await work();
  return { ms: performance.now() - started, ...reply };
}

function expectIn(reply, text) {
  assert(!reply.isError && reply.text.includes(text), `wanted ${JSON.stringify(text)} in: ${reply.text.slice(0, 300)}`);
  return reply;
}

/** The letters and digits of a text, in order. */
const essence = (text) => text.replace(/[^\p{L}\p{N}]/gu, "");

/** Every paragraph, heading and code sample of the page's body, read from the file by a parser of its own. */
function passagesOfStdtypes() {
  const { document } = parseHTML(readFileSync(`${PYTHON_DOCS}/library/stdtypes.html`, "utf8"));
  return [...document.querySelectorAll(".body :is(p, pre, dt, h1, h2, h3)")].map((element) =>
    essence(element.textContent),
  );
}

function expectNoTextLost(reply, passages) {
  const lines = reply.text.split("\n").filter((line) => !/^\[t\d+\] tab|^\(page /.test(line));
  const read = essence(
    lines
      .flatMap((line) => line.match(/"(?:[^"\\]|\\.)*"/g) ?? [])
      .map((quoted) => JSON.parse(quoted))
      .join(""),
  );
  const lost = passages.filter((passage) => !read.includes(passage));
  assert(lost.length === 0, `${lost.length} of ${passages.length} passages are missing, such as ${lost[0]}`);
}

/** Times every contender on every job, in turn within each round, and checks each outcome. */
export async function measureSpeed(site, contenders, rounds, wanted) {
  const pages = servePages(site);
  const [us] = contenders;
  const results = {};

  /** `attempt` gives one timed reply, or nothing for a contender that has no way to do the job. */
  async function measure(job, entrants, attempt, count = rounds) {
    console.error(`measuring: ${job}`);
    const samples = new Map(entrants.map((entrant) => [entrant.name, []]));
    for (let round = 0; round < count; round++) {
      for (const [i] of entrants.entries()) {
        const entrant = entrants[(i + round) % entrants.length];
        try {
          const sample = await attempt(entrant, round);
          if (sample)
            samples
              .get(entrant.name)
              .push({ ms: sample.ms, tokens: countTokens(sample.text), calls: sample.calls ?? 1 });
        } catch (error) {
          if (entrant.name === us.name) throw error;
          samples.get(entrant.name).push({ fault: error.message });
          console.error(`  ${entrant.name} got it wrong: ${error.message.slice(0, 200)}`);
        }
      }
    }
    results[job] = {};
    for (const [name, all] of samples) {
      const good = all.filter((sample) => !sample.fault);
      if (all.length === 0) continue;
      const [ms, tokens, calls] = ["ms", "tokens", "calls"].map((key) => good.map((sample) => sample[key]));
      results[job][name] = {
        ms: median(ms),
        tokens: median(tokens),
        mostTokens: Math.max(...tokens),
        calls: median(calls),
        wrong: all.length - good.length,
      };
    }
  }

  if (wanted("start")) {
    const fromCold = (contender, options, work) => {
      let driver;
      return timed(async () => {
        driver = await contender.start(options);
        return work(driver);
      }).finally(() => driver?.stop());
    };
    await measure("Start to tool list", contenders, (contender) =>
      fromCold(contender, { listsTools: true }, (driver) => ({ text: driver.toolList })),
    );
    await measure("Start to first snapshot", contenders, async (contender) =>
      expectIn(await fromCold(contender, {}, (driver) => driver.open(pages.form.url)), pages.form.holds),
    );
  }

  const drivers = [];
  for (const contender of contenders) drivers.push({ name: contender.name, ...(await contender.start()) });
  const openAll = async (page, entrants = drivers) => {
    for (const driver of entrants) await driver.open(page.url);
    // Peers do not wait for a script to draw the page, and no snapshot may be timed on an empty one.
    await sleep(1500);
  };
  const snapshots = async (job, page, entrants = drivers) => {
    await openAll(page, entrants);
    await measure(job, entrants, async (driver, round) => {
      const [place, holds] = (driver.scrollTo && page.places?.[round % page.places.length]) || [undefined, page.holds];
      if (place) await driver.scrollTo(page.url + place);
      return expectIn(await timed(driver.snapshot), holds);
    });
  };
  const submit = async (driver, look, steps) => {
    site.forget();
    const reply = await driver.act([...steps, { verb: "click", ref: driver.ref(look.text, '"Submit"') }]);
    return {
      reply,
      received: () =>
        Object.fromEntries(new URLSearchParams(site.requests.find(({ path }) => path === "/order")?.body)),
    };
  };

  try {
    if (wanted("form")) {
      await snapshots("Snapshot, form", pages.form);
      const looks = new Map();
      for (const driver of drivers) {
        looks.set(driver, await driver.snapshot());
        // The first delta of a page is its whole snapshot, for those who give deltas.
        await driver.act([{ verb: "click", ref: driver.ref(looks.get(driver).text, '"Add item"') }]);
      }
      const clicks = rounds * 3;
      const clickOnce = async (driver, round) =>
        expectIn(
          await timed(() => driver.act([{ verb: "click", ref: driver.ref(looks.get(driver).text, '"Add item"') }])),
          `Items: ${round + 2}`,
        );
      await measure("Click and new state", drivers, clickOnce, clicks);
      for (const driver of drivers) {
        const { received } = await submit(driver, await driver.snapshot(), []);
        await sleep(500);
        assert.equal(received().clicks, String(clicks + 1), `${driver.name}: the server counted other clicks`);
      }

      const expected = { ...Object.fromEntries(FIELDS.map(({ name, text = "on" }) => [name, text])), clicks: "0" };
      await measure("Look, fill ten fields, submit, see the result", drivers, async (driver) => {
        await driver.open(pages.form.url);
        const sample = await timed(async () => {
          const look = await driver.snapshot();
          const { reply, received } = await submit(
            driver,
            look,
            FIELDS.map((field) => ({ ...field, ref: driver.ref(look.text, `"${field.name}`) })),
          );
          // A contender that answers before the next page is there has to look again, as an agent would.
          const replies = [look, reply];
          while (!replies.at(-1).text.includes("Order received") && replies.length < 20)
            replies.push(await driver.snapshot());
          return { ...together(...replies), isError: false, received };
        });
        assert.deepEqual(sample.received(), expected);
        return expectIn(sample, "Order received");
      });
    }
    if (wanted("pages")) {
      await snapshots("Snapshot, Swagger UI", pages.swagger);
      await snapshots("Snapshot, functions.html", pages.functions);
    }
    if (wanted("stdtypes")) {
      await snapshots("Snapshot, stdtypes.html", pages.stdtypes);
      await measure(
        "Find a word in stdtypes.html",
        drivers,
        async (driver) =>
          driver.find && expectIn(await timed(() => driver.find("removeprefix")), "bytearray.removeprefix"),
      );
      const passages = passagesOfStdtypes();
      await measure("Read all of stdtypes.html", drivers, async (driver) => {
        const sample = driver.readAll && expectIn(await timed(driver.readAll), "Recommended configuration");
        if (driver.name === us.name) expectNoTextLost(sample, passages);
        return sample;
      });
    }
    if (wanted("table")) await snapshots("Snapshot, 5,000 rows", pages.table);
    results.memory = Object.fromEntries(
      drivers.flatMap((driver) => (driver.pids().length > 0 ? [[driver.name, memoryOf(driver.pids())]] : [])),
    );
    if (wanted("table")) await snapshots("Snapshot, 50,000 rows", pages.hugeTable, drivers.slice(0, 1));
  } finally {
    for (const driver of drivers) await driver.stop();
  }
  return results;
}
