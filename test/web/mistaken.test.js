// Calls that could be taken for something else than the caller means.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { idOf, verdicts } from "../support/handeye.ts";
import { click, useWeb } from "../support/web.ts";

const web = useWeb();

test("a number is refused where the words beside it describe another element", async () => {
  const page = await web.show(
    `<button onclick="report('kept')">Keep</button><button onclick="report('deleted')">Delete</button>`,
  );
  const id = idOf(page, "Delete");
  expect((await web.act(click(`[${id}] button "Keep"`))).text).toContain(
    `not delivered: [${id}] is button "Delete", not`,
  );
  expect(web.reports).toEqual([]);
  await web.act(click(`[${id}] button "Delete"`));
  expect(web.reports).toEqual(["deleted"]);
});

test("a part of its name will do, unless that is the whole name of another", async () => {
  const page = await web.show(
    `<button>Delete</button><button onclick="report('all')">Delete all</button><button onclick="report('saved')">Save draft</button>`,
  );
  expect(verdicts(await web.act(click(`[${idOf(page, "Delete all")}] button "Delete"`)))).toEqual(["failed"]);
  await web.act(click(`[${idOf(page, "Save draft")}] button "Save"`));
  expect(web.reports).toEqual(["saved"]);
});

test("optional arguments that are blank count as absent", async () => {
  await web.show(`<button onclick="report('saved')">Save</button>`);
  expect(verdicts(await web.act(click("Save", { text: "", values: [], confirm: false, expect: "" })))).toEqual([
    "changed",
  ]);
  expect(web.reports).toEqual(["saved"]);
});

const HEADERS = { "content-disposition": "attachment; filename=report.csv", "content-type": "text/csv" };

async function afterFirstDownload(html) {
  web.site.route("/january", (response) => response.writeHead(200, HEADERS).end("january"));
  await web.show(`<a href=/january>January</a> ${html}`);
  expect((await web.act(click("January"))).text).toContain("download saved");
}

async function awaitedDownload() {
  const { text } = await web.call("wait", { until: "download" });
  return readFileSync(JSON.parse(/saved to (".*")/.exec(text)[1]), "utf8").trim();
}

test("wait gives the download that is running, not one that was reported", async () => {
  let running;
  web.site.route("/february", (response) => {
    running = response.writeHead(200, HEADERS);
    running.write("february".padEnd(4000));
  });
  await afterFirstDownload("<a href=/february>February</a>");
  expect((await web.act(click("February"))).text).toContain("still pending");
  expect((await web.call("wait", { until: "download", timeout_ms: 0 })).isError).toBe(true);
  running.end();
  expect(await awaitedDownload()).toBe("february");
});

test("wait does not give an earlier download for one that has not begun", async () => {
  await afterFirstDownload(`<button onclick="this.textContent = 'Preparing'">Export</button>`);
  await web.act(click("Export"));
  expect((await web.call("wait", { until: "download", timeout_ms: 0 })).text).toContain("no download has ended since");
});

test("wait gives the last step's download, although the step has reported it", async () => {
  await afterFirstDownload("");
  expect(await awaitedDownload()).toBe("january");
});
