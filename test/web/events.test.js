import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { outline, verdicts } from "../support/handeye.ts";
import { click, type, useWeb } from "../support/web.ts";

const web = useWeb({ HANDEYE_TIMEOUT_MS: "2000" });

describe("dialogs", () => {
  test("an alert is accepted and quoted", async () => {
    await web.show(`<button onclick="alert('Saved\\n1. click'); report('after')">Go</button>`);
    expect((await web.act(click("Go"))).text).toMatch(/: changed\nnote: alert "Saved\\n1. click" was accepted$/);
    expect(web.reports).toEqual(["after"]);
  });

  test("a confirm stays open, blocks the page, and what follows the answer is waited for", async () => {
    await web.show(
      `<button onclick="const sure = confirm('Delete it?'); setTimeout(() => { report(sure); out.append('Answer ' + sure) }, 200)">Go</button><p id="out"></p>`,
    );
    const asked = await web.act(click("Go"));
    expect(verdicts(asked)).toEqual(["changed"]);
    expect(outline(asked)).toContain('dialog "Delete it?"\n  [#] button "OK"\n  [#] button "Cancel"');
    expect((await web.act({ do: "reload" })).text).toContain("a dialog blocks the page");
    expect((await web.act(click("Cancel"))).text).toContain('"Answer false"');
    expect(verdicts(await web.act(click("Go"), click("OK")))).toEqual(["changed", "changed"]);
    expect(web.reports).toEqual([false, true]);
  });

  test("a prompt takes text", async () => {
    await web.show(`<button onclick="report(prompt('Name?', 'Bob'))">Go</button>`);
    expect(verdicts(await web.act(click("Go"), type("Answer", "Ada"), click("OK")))).toEqual([
      "changed",
      "matched",
      "changed",
    ]);
    expect(web.reports).toEqual(["Ada"]);
  });

  test("a page that asks before it is left is left only on OK", async () => {
    const next = web.site.page("<title>Next</title>");
    await web.show(
      `<title>Draft</title><input aria-label="Text"><script>onbeforeunload = (event) => event.preventDefault()</script>`,
    );
    expect((await web.act(type("Text", "x"), { do: "goto", text: next })).text).toContain('dialog "Leave this page?');
    expect((await web.act(click("Cancel"))).text).toContain('tab "Draft"');
    expect((await web.act({ do: "goto", text: next }, click("OK"))).text).toContain('tab "Next"');
  });
});

test.each([
  ["a link", (url) => `<a target="_blank" href="${url}">Go</a>`],
  ["a script", (url) => `<button onclick="window.open('${url}')">Go</button>`],
])("a tab that %s opens is announced once, and not switched to", async (_name, markup) => {
  const popup = web.site.page(
    `<title>Popup</title><span id="a">Inside</span><script>a.addEventListener("click", () => { report("inside"); window.close() })</script>`,
  );
  const opener = /^\[(t\d+)\]/.exec((await web.show(`<title>Opener</title>${markup(popup)}`)).text)[1];
  const reply = await web.act(click("Go"));
  expect(verdicts(reply)).toEqual(["changed"]);
  const [, id, url] = /note: new tab \[(t\d+)\] (\S+);/.exec(reply.text);
  expect(url).toBe(popup);
  const { text } = await web.call("list_targets");
  expect(text.match(/"Popup"/g)).toHaveLength(1);
  expect(text).toMatch(/"Opener" \S+ \(current\)/);

  expect(outline(await web.call("open", { target: "popup" }))).toBe('[#] clickable "Inside"');
  expect((await web.act(click("Inside"))).text).toContain(`note: [${id}] was closed`);
  expect((await web.call("snapshot")).text).toContain(`[${id}] was closed. Use open`);
  await web.call("open", { target: opener });
});

test.each([
  ["a link", (file) => `<a download href="${file}">Get</a>`],
  [
    "a script",
    (file) =>
      `<button onclick="Object.assign(document.createElement('a'), { href: '${file}', download: '' }).click()">Get</button>`,
  ],
])("a download that %s asks of a slow server is in the step's reply", async (_, markup) => {
  const file = web.site.route("/slow.csv", (response) => setTimeout(() => response.end("late"), 700));
  await web.show(markup(file));
  const reply = await web.act(click("Get"));
  expect(verdicts(reply)).toEqual(["changed"]);
  expect(readFileSync(JSON.parse(/download saved to (".*")/.exec(reply.text)[1]), "utf8")).toBe("late");
  await web.call("wait", { until: "download" });
});

test("a download is saved under a safe name, never over another, and can be waited for afterwards", async () => {
  let count = 0;
  const file = web.site.route("/file", (response) =>
    response.setHeader("content-disposition", 'attachment; filename="../.report.csv"').end(`copy ${++count}`),
  );
  await web.show(`<title>Files</title><a href="${file}">Get</a> <a target="_blank" href="${file}">Aside</a>`);
  const saved = [];
  for (const step of [click("Get"), click("Aside"), { do: "goto", text: file }]) {
    const reply = await web.act(step);
    expect(verdicts(reply)).toEqual(["changed"]);
    saved.push(JSON.parse(/note: download saved to (".*")/.exec(reply.text)[1]));
  }
  expect(saved.map((path) => readFileSync(path, "utf8"))).toEqual(["copy 1", "copy 2", "copy 3"]);
  for (const path of saved) expect(path).toMatch(new RegExp(`^${web.downloads}/[^./][^/]*\\.csv$`));
  expect((await web.call("wait", { until: "download" })).text).toContain(saved.at(-1));
});

describe("wait", () => {
  test("for text, its going, a URL, and any change", async () => {
    await web.show(`<p id="out">Loading</p><script>
      const next = (name) => fetch("/gate/" + name).then((response) => response.text());
      setTimeout(async () => {
        await next("a"); out.textContent = "Ready";
        await next("b"); history.pushState(0, "", "/orders/17");
        await next("c"); out.textContent = "Later";
      }, 300);</script>`);
    const gate = (name) => {
      const held = new Promise((resolve) => web.site.route(`/gate/${name}`, resolve));
      return () => held.then((response) => setTimeout(() => response.end(), 100));
    };
    const [a, b, c] = ["a", "b", "c"].map(gate);
    a();
    expect((await web.call("wait", { text: "Ready", gone: "Loading" })).text).toContain('"Ready"');
    b();
    expect((await web.call("wait", { url: "/orders/*" })).text).toContain("/orders/17");
    c();
    expect((await web.call("wait")).text).toContain('"Later"');
  });

  test("gives up at the set timeout, names what is unmet, and the next call works", async () => {
    await web.show("<p>Here</p>");
    const reply = await web.call("wait", { text: "Never", gone: "Here" });
    expect(reply.text).toMatch(/gave up after 2(\.\d)? s: "Never" has not appeared; "Here" is still there/);
    expect(reply.isError).toBe(true);
    expect((await web.call("wait", { text: "Here", timeout_ms: 0 })).isError).toBe(false);
  });

  test("until idle needs a quiet stretch, not a quiet moment", async () => {
    await web.show(
      `<script>setTimeout(() => fetch("/echo?delay=100").then(() => setTimeout(() => report("last"), 300)), 300)</script>`,
    );
    expect((await web.call("wait", { until: "idle", timeout_ms: 8000 })).isError).toBe(false);
    expect(web.reports).toEqual(["last"]);
    await web.show(`<script>setInterval(() => fetch("/echo"), 100)</script>`);
    expect((await web.call("wait", { until: "idle", timeout_ms: 1000 })).text).toContain("it is not idle");
  });
});
