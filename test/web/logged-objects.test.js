import { expect, test } from "vitest";
import { eventually } from "../support/processes.ts";
import { click, useWeb } from "../support/web.ts";

const web = useWeb();

/** `kept()` makes garbage until the browser has collected an object that nobody was shown, and names those that live on. */
const WATCHING = `const watched = [];
  const watch = (name, object = { name }) => (watched.push([name, new WeakRef(object)]), object);
  async function kept() {
    // The browser holds its last thousand messages with or without a debugger.
    for (let i = 0; i < 1000; i++) console.log("filler");
    for (const control = new WeakRef({}); control.deref(); await new Promise((done) => setTimeout(done))) {
      await new Promise((done) => setTimeout(done));
      for (let i = 0; i < 20; i++) new ArrayBuffer(20_000_000);
    }
    return { of: watched.length, kept: watched.filter(([, reference]) => reference.deref()).map(([name]) => name) };
  }
  function logAll() {
    for (const level of ["log", "error", "dir", "table"]) console[level](watch(level));
    setTimeout(() => { throw watch("thrown", new Error("Thrown")) });
    Promise.reject(watch("rejected"));
  }`;

const PAGE = `<script>${WATCHING}</script><button onclick="logAll()">Log</button><button onclick="kept().then(report)">Count</button>`;

const inWorker = () => `<script>
  const worker = new Worker(URL.createObjectURL(new Blob([${JSON.stringify(`${WATCHING}; onmessage = ({ data }) => data ? logAll() : kept().then(postMessage)`)}])));
  worker.onmessage = ({ data }) => report(data);
  </script><button onclick="worker.postMessage(true)">Log</button><button onclick="worker.postMessage(false)">Count</button>`;

async function expectNoneKept(of) {
  await eventually(async () => {
    web.site.forget();
    await web.act(click("Count"));
    await eventually(() => expect(web.reports).toHaveLength(1));
    expect(web.reports).toEqual([{ of, kept: [] }]);
  });
}

test.each([
  ["a page", () => PAGE],
  ["a frame of another site", () => `<iframe src="${web.site.foreignPage(PAGE)}"></iframe>`],
  ["a worker", inWorker],
])("what %s logs or throws is shown, and not kept alive", async (_where, html) => {
  await web.show(html());
  await web.act(click("Log"));
  await expectNoneKept(6);
  expect((await web.call("inspect")).text).toContain("Thrown");
});

test("the page's console goes on counting", async () => {
  await web.show(`<button onclick="console.count('clicks'); console.log({}); report('logged')">Log</button>`);
  await web.act(click("Log"), click("Log"));
  expect((await web.call("inspect")).text).toContain("clicks: 2");
});

test("what a script's code throws is not kept alive", async () => {
  await web.show(PAGE);
  const reply = await web.call("run_macro", { script: `uiv.evaluate("throw watch('thrown', new Error('Mine'))")` });
  expect(reply.text).toContain("Error: Mine");
  await expectNoneKept(1);
});
