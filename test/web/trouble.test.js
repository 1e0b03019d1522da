import { once } from "node:events";
import { existsSync, truncateSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import path from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { WebSocket, WebSocketServer } from "ws";
import { createUser, verdicts } from "../support/handeye.ts";
import { processesWith, startOwnBrowser } from "../support/processes.ts";
import { click, useWeb } from "../support/web.ts";

const web = useWeb({ HANDEYE_TIMEOUT_MS: "60000" });

describe("a frozen page", () => {
  const FREEZER = `<button onclick="report('hit'); for (;;);">Freeze</button>`;

  test("is reported by every tool, not waited for, and can be closed", async () => {
    await web.show(FREEZER);
    expect((await web.act(click("Freeze"))).text).toMatch(/failed \(delivery unknown: the page is frozen/);
    for (const [tool, args] of [["snapshot"], ["snapshot", { find: "x" }], ["screenshot"]])
      expect(await web.call(tool, args)).toMatchObject({ isError: true, text: expect.stringContaining("frozen") });
    expect((await web.call("close")).text).toMatch(/^closed/);
    expect((await web.show("<h1>Well</h1>")).text).toContain("Well");
  });

  test("can be left for another", async () => {
    await web.show(FREEZER);
    await web.act(click("Freeze"));
    expect((await web.show("<h1>Well</h1>")).text).toContain("Well");
  });

  test("a frozen frame is left out, and the rest works", async () => {
    const inner = web.site.foreignPage("<p>Advert</p><script>setTimeout(() => { for (;;); }, 300)</script>");
    await web.show(`<button onclick="this.textContent = 'Done'">Go</button><iframe src="${inner}"></iframe>`);
    await expect.poll(async () => (await web.call("snapshot")).text, { timeout: 20_000 }).toContain("does not answer");
    expect(verdicts(await web.act(click("Go")))).toEqual(["changed"]);
    await web.call("close");
  });
});

test("a crashed tab is announced, and the next open works", async () => {
  await web.show("<h1>Doomed</h1>");
  const pages = processesWith(web.user.root, "--type=renderer").filter(
    ({ args }) => !args.includes("--extension-process"),
  );
  for (const { pid } of pages) process.kill(pid, "SIGKILL");
  // One of them is the browser's spare, which the next tab would get if it were still dying.
  await expect.poll(() => pages.filter(({ pid }) => existsSync(`/proc/${pid}`)), { timeout: 10_000 }).toEqual([]);
  await expect.poll(async () => (await web.call("snapshot")).text).toMatch(/crashed/);
  expect((await web.show("<h1>Well</h1>")).text).toMatch(/"Well"[\s\S]*crashed, so this is a new tab/);
});

test("a large file that a script uploads arrives whole", async () => {
  const size = 150_000_000;
  const file = path.join(web.user.cwd, "large.bin");
  writeFileSync(file, "");
  truncateSync(file, size);
  const sink = createServer(async (request, response) => {
    let length = 0;
    for await (const chunk of request) length += chunk.length;
    response.setHeader("access-control-allow-origin", "*").end(`Got ${length}`);
  });
  await once(sink.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => sink.close().closeAllConnections());
  await web.show(`<input type="file" aria-label="File" onchange="send(this.files[0])"><p id="out"></p><script>
    const send = async (file) => { out.textContent = await (await fetch("http://127.0.0.1:${sink.address().port}", { method: "POST", body: await file.arrayBuffer() })).text(); }</script>`);
  expect(verdicts(await web.act({ do: "upload", on: "File", text: file, expect: `Got ${size}` }))).toEqual(["matched"]);
});

test("a tab of an attached browser that never answers is flagged, and holds up no other", async () => {
  const user = createUser();
  const browser = await startOwnBrowser(path.join(user.root, "own"), web.site.page("<title>Awake</title><h1>Up</h1>"));
  const sleeper = await (
    await fetch(`${browser.endpoint}/json/new?${web.site.page("<title>Sleeper</title>")}`, { method: "PUT" })
  ).json();
  await expect.poll(browser.titles).toEqual(expect.arrayContaining(["Awake", "Sleeper"]));
  const { webSocketDebuggerUrl } = await (await fetch(`${browser.endpoint}/json/version`)).json();

  // Passes everything on to the real browser, but for the commands to one tab.
  const relay = new WebSocketServer({ host: "127.0.0.1", port: 0 }).on("connection", (client) => {
    const upstream = new WebSocket(webSocketDebuggerUrl);
    const opened = once(upstream, "open");
    const muted = new Set();
    upstream.on("message", (data) => {
      const { params } = JSON.parse(data);
      if (params?.sessionId && params.targetInfo?.targetId === sleeper.id) muted.add(params.sessionId);
      client.send(String(data));
    });
    client.on("message", (data) =>
      opened.then(() => muted.has(JSON.parse(data).sessionId) || upstream.send(String(data))),
    );
    client.on("close", () => upstream.close());
  });
  await once(relay, "listening");
  onTestFinished(async () => {
    await browser.stop();
    await user.dispose();
    relay.close();
  });

  const agent = await user.mcp({ env: { HANDEYE_CDP_URL: `ws://127.0.0.1:${relay.address().port}` } });
  const { text } = await agent.call("list_targets");
  expect(text).toMatch(/"Sleeper" \S+ \(free, asleep/);
  expect(text).toMatch(/"Awake" \S+ \(free\)/);
  expect((await agent.call("open", { target: "Sleeper" })).text).toContain("asleep");
  expect((await agent.call("open", { target: "Awake" })).text).toContain('heading "Up"');
});
