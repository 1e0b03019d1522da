import { mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import path from "node:path";
import { afterAll, beforeEach, describe, expect, test } from "vitest";
import { connect } from "../../dist/index.js";
import { createUser, outline, verdicts } from "../support/handeye.ts";
import { browsersOf, eventually, hubsOf, processesWith, startDisplay, startOwnBrowser } from "../support/processes.ts";
import { startSite } from "../support/site.ts";
import { click, type } from "../support/web.ts";

const site = await startSite();
afterAll(site.close);

let user;
beforeEach(() => {
  user = createUser();
  site.forget();
  return user.dispose;
});

const form = (name) =>
  site.page(
    `<title>${name}</title><input aria-label="Word" id="word"><button onclick="report('${name} ' + word.value)">Send</button>`,
  );

/** A page that holds a connection open, so that the server sees when its tab closes. */
function watchedPage(name) {
  const page = { isOpen: false };
  site.route(`/alive/${name}`, (response) => {
    page.isOpen = true;
    response
      .on("close", () => Object.assign(page, { isOpen: false }))
      .writeHead(200, { "content-type": "text/event-stream" })
      .write(":\n\n");
  });
  return Object.assign(page, {
    url: site.page(`<title>${name}</title><script>window.line = new EventSource("/alive/${name}")</script>`),
  });
}

test("two clients work at once in one browser, each in its own tab", async () => {
  const [ann, bob] = await Promise.all([user.mcp({ name: "ann" }), user.mcp({ name: "bob" })]);
  const [annsPage] = await Promise.all([ann.open(form("ann")), bob.open(form("bob"))]);
  const work = async (agent, letter) => {
    for (let i = 0; i < 8; i++)
      expect(verdicts(await agent.act(type("Word", letter + i), click("Send")))).toEqual(["matched", "changed"]);
  };
  await Promise.all([work(ann, "a"), work(bob, "b")]);
  const sent = (name, letter) => Array.from({ length: 8 }, (_, i) => `${name} ${letter}${i}`);
  expect(site.reports.toSorted()).toEqual([...sent("ann", "a"), ...sent("bob", "b")]);
  expect([hubsOf(user).length, browsersOf(user).length]).toEqual([1, 1]);

  expect((await bob.call("list_targets")).text).not.toContain('"ann"');
  const annsTab = /^\[(t\d+)\]/.exec(annsPage.text)[1];
  expect((await bob.call("close", { target: annsTab })).text).toContain("belongs to another client");
  await bob.call("close", { all: true });
  expect((await ann.call("snapshot")).text).toContain('"a7"');
});

test("calls of one client to one tab run one after the other", async () => {
  const agent = await user.mcp();
  await agent.open(form("one"));
  await Promise.all(["a", "b", "c"].map((word) => agent.act(type("Word", word), click("Send"))));
  expect(site.reports.toSorted()).toEqual(["one a", "one b", "one c"]);
});

test("simultaneous starts give one hub, which only its user can reach", async () => {
  const url = form("race");
  const results = await Promise.all([1, 2, 3, 4, 5, 6].map((n) => user.cli(["--as", `c${n}`, "open", url])));
  expect(results.map(({ stdout }) => /^\[(t\d+)\]/.exec(stdout)?.[1]).toSorted()).toEqual([
    "t1",
    "t2",
    "t3",
    "t4",
    "t5",
    "t6",
  ]);
  await eventually(() => expect(hubsOf(user)).toHaveLength(1));
  expect(browsersOf(user)).toHaveLength(1);
  expect(browsersOf(user)[0].args).not.toContain("--remote-debugging-port");
  expect(statSync(user.home).mode & 0o777).toBe(0o700);
  expect(statSync(path.join(user.home, "hub.sock")).mode & 0o777).toBe(0o600);
});

test("a home whose path is too long for a socket works", async () => {
  const env = { HANDEYE_HOME: path.join(user.root, "long folder name ".repeat(8)) };
  expect((await user.cli(["open", form("long")], { env })).status).toBe(0);
  expect((await user.cli(["stop"], { env })).stdout).toBe("stopped");
});

test("an MCP client's tabs close when it goes, and the hub ends after the last", async () => {
  const [leaving, staying] = [watchedPage("leaving"), watchedPage("staying")];
  const [first, second] = [await user.mcp(), await user.mcp()];
  await first.open(leaving.url);
  await second.open(staying.url);
  await eventually(() => expect([leaving.isOpen, staying.isOpen]).toEqual([true, true]));
  process.kill(first.transport.pid, "SIGKILL");
  await eventually(() => expect([leaving.isOpen, staying.isOpen]).toEqual([false, true]));
  await second.client.close();
  await eventually(() => expect(processesWith(user.home)).toEqual([]));
});

test("a client that kills all its descendants as it quits leaves the hub and the others' tabs", async () => {
  const agent = await user.mcp();
  await agent.open(form("agent"));
  await user.cli(["open", form("shell")]);
  const family = [agent.transport.pid];
  const all = processesWith();
  for (const member of family) family.push(...all.filter(({ parent }) => parent === member).map(({ pid }) => pid));
  for (const pid of family) process.kill(pid, "SIGKILL");
  await user.cli(["click", "Send"]);
  expect(site.reports).toEqual(["shell "]);
});

test("Unicode line separators pass through the hub in both directions", async () => {
  const handeye = connect({ env: user.env, cwd: user.cwd });
  const text = "one\u2028two\u2029three";
  await handeye.call("open", { url: form("separators") });
  await handeye.call("act", { steps: [type("Word", text), click("Send")] });
  expect(site.reports).toEqual([`separators ${text}`]);
  expect((await handeye.call("run_macro", { script: "return uiv.args.text", args: { text } })).data.result).toBe(text);
  await handeye.close();
});

test("cookies last from one browser to the next", async () => {
  await user.cli(["open", site.page(`<script>document.cookie = "who=ada; max-age=3600"</script>`)]);
  await user.cli(["stop"]);
  expect(browsersOf(user)).toEqual([]);
  await user.cli(["open", site.page("", "/again")]);
  expect(site.requests.find((request) => request.path === "/again").headers.cookie).toBe("who=ada");
});

test("cancelling a call stops its batch, and the tab is free at once", async () => {
  const agent = await user.mcp();
  await agent.open(
    site.page(
      `<button onclick="report('first'); fetch('/echo?delay=1500')">First</button><button onclick="report('second')">Second</button>`,
    ),
  );
  const controller = new AbortController();
  const call = agent.call("act", { steps: [click("First"), click("Second")] }, { signal: controller.signal });
  await eventually(() => expect(site.reports).toEqual(["first"]));
  controller.abort();
  await expect(call).rejects.toThrow();
  await agent.call("wait", { until: "idle" });
  expect(site.reports).toEqual(["first"]);
  expect(readFileSync(path.join(user.home, "logs/hub.jsonl"), "utf8")).toContain('"outcome":"cancelled"');
});

test("stop answers a running call, and ends the hub and its browser", async () => {
  const agent = await user.mcp();
  await agent.open(form("stop"));
  const waiting = agent.call("wait", { text: "Never", timeout_ms: 40_000 });
  expect((await user.cli(["stop"])).stdout).toBe("stopped");
  expect((await waiting).text).toContain("stopped by the user");
  await eventually(() => expect(processesWith(user.home)).toEqual([]));
  expect((await user.cli(["stop"])).stdout).toBe("Handeye was not running");
  expect((await agent.open(form("again"))).isError).toBe(false);
});

test("no browser outlives a killed hub, and the next call starts afresh", async () => {
  const agent = await user.mcp();
  await agent.open(form("kill"));
  const waiting = agent.call("wait", { text: "Never", timeout_ms: 40_000 });
  await agent.call("list_targets");
  process.kill(user.hubPid(), "SIGKILL");
  expect((await waiting).text).toContain("hub ended during the call");
  await eventually(() => expect(processesWith(user.home)).toEqual([]));
  expect((await agent.open(form("again"))).isError).toBe(false);
});

test("a killed browser is announced, and the next open works", async () => {
  const agent = await user.mcp();
  await agent.open(form("first"));
  process.kill(browsersOf(user)[0].pid, "SIGKILL");
  await eventually(async () => expect((await agent.call("snapshot")).text).toContain("[t1] ended with its browser"));
  expect((await agent.open(form("second"))).text).toMatch(/^\[t2\] tab "second"/);
});

test("the log has each call's client, time, channel and outcome, and no typed text", async () => {
  const agent = await user.mcp({ name: "scribe" });
  await agent.open(`${form("log")}?token=typed-secret`);
  await agent.act(type("Word", "typed-secret"), click("typed-secret"));
  const log = readFileSync(path.join(user.home, "logs/hub.jsonl"), "utf8");
  expect(log).not.toContain("typed-secret");
  expect(JSON.parse(log.trim().split("\n").at(-1))).toEqual({
    time: expect.stringMatching(/^\d{4}-.*Z$/),
    client: expect.stringContaining("mcp:scribe"),
    tool: "act",
    ms: expect.any(Number),
    channel: "dom",
    outcome: "error",
    verdicts: ["matched", "failed"],
  });
});

test("a job that outlasts the client's patience answers with a run id, which wait collects once", async () => {
  const handeye = connect({ env: user.env, cwd: user.cwd });
  await handeye.call("open", {
    url: site.page(`<button onclick="fetch('/echo?delay=800').then(() => report('done'))">Go</button>`),
  });
  const early = await handeye.call("act", { steps: [click("Go")] }, { answerWithinMs: 100 });
  expect(early.text).toContain('use wait with run "r1"');
  expect(verdicts(await handeye.call("wait", { run: "r1" }))).toEqual(["changed"]);
  expect(site.reports).toEqual(["done"]);
  expect((await handeye.call("wait", { run: "r1" })).isError).toBe(true);
  await handeye.close();
});

test("the library refuses what is no JSON, and connects anew after a close", async () => {
  const handeye = connect({ env: user.env, cwd: user.cwd });
  expect((await handeye.call("open", { url: 1n })).text).toContain("Give plain JSON");
  for (let round = 0; round < 2; round++) {
    expect((await handeye.call("snapshot")).text).toContain("no current target");
    await handeye.close();
  }
});

describe("settings", () => {
  test("come from the calling client, then from .env, and never from whoever started the hub", async () => {
    const gaveUpAfter = async (env) => /after ([\d.]+) s/.exec((await user.cli(["wait", "Never"], { env })).stdout)[1];
    await user.cli(["open", form("settings")], { env: { HANDEYE_TIMEOUT_MS: "30000" } });
    writeFileSync(path.join(user.home, ".env"), "\ufeffHANDEYE_TIMEOUT_MS = 1000 # short\r\n");
    expect(await gaveUpAfter({})).toMatch(/^1/);
    expect(await gaveUpAfter({ HANDEYE_TIMEOUT_MS: "2000" })).toMatch(/^2/);
  });

  test.each([
    ["HANDEYE_DESTKOP=off", "names HANDEYE_DESTKOP, which is no setting"],
    ["handeye_desktop=off", "names handeye_desktop, which is no setting"],
    ["TEXT_MODEL_BASEURL=http://127.0.0.1:9/v1", "Write TEXT_MODEL_BASE_URL"],
    ["set HANDEYE_DESKTOP=off", "Line 4 of"],
    ["HANDEYE_DESKTOP off", "Write it as NAME=VALUE"],
    ["HANDEYE_ALLOW_HOSTS=\nlocalhost:3000", "Line 5 of"],
    ["TEXT_MODEL=smallHANDEYE_DESKTOP=off", "has run into TEXT_MODEL"],
  ])("a slip in .env is refused: %s", async (line, words) => {
    mkdirSync(user.home, { recursive: true });
    writeFileSync(path.join(user.home, ".env"), `# HANDEYE_OLD=1\nNOTE="two\nlines"\r\n${line}\n`);
    expect((await user.cli(["list-targets"])).stderr).toContain(words);
  });

  test("with a display the browser has a window, and a conflicting wish is refused by name", async () => {
    const display = await startDisplay();
    try {
      const agent = await user.mcp({ env: { DISPLAY: display.name } });
      const first = /^\[(t\d+)\]/.exec((await agent.open(form("behind"))).text)[1];
      await agent.call("open", { url: form("front"), new_tab: true });
      expect(browsersOf(user)[0].args).not.toContain("--headless");
      const reply = await agent.call("act", {
        steps: [type("Word", "x"), click("Send")],
        target: first,
        look: "screenshot",
      });
      expect([verdicts(reply), reply.images.length, site.reports]).toEqual([["matched", "changed"], 1, ["behind x"]]);
      const refused = await user.cli(["open", form("hidden")], { env: { HANDEYE_HEADLESS: "1" } });
      expect(refused.stderr).toContain("HANDEYE_HEADLESS asks for a hidden browser, but the running one is visible");
      await user.cli(["stop"]);
    } finally {
      display.stop();
    }
  });

  test("a profile that another browser holds is named, and nothing is opened there", async () => {
    await user.cli(["list-targets"]);
    const rival = await startOwnBrowser(path.join(user.home, "profile"), form("rival"));
    try {
      expect((await user.cli(["open", form("ours")])).stderr).toContain("Another browser is using the profile");
      expect(await rival.titles()).toHaveLength(1);
    } finally {
      await rival.stop();
    }
  });
});

test("HANDEYE_CDP_URL attaches to a running browser, whose own tabs are never replaced or closed", async () => {
  const usersPage = site.page(
    `<title>Mine</title><span id="a">Star</span><script>a.addEventListener("click", () => report("starred"))</script>`,
  );
  const browser = await startOwnBrowser(path.join(user.root, "own-profile"), usersPage);
  try {
    await eventually(async () => expect(await browser.titles()).toEqual(["Mine"]));
    const agent = await user.mcp({ env: { HANDEYE_CDP_URL: browser.endpoint } });
    expect((await agent.call("list_targets")).text).toMatch(/tab "Mine" \S+ \(free\)\nbrowser: ready\. attached/);
    expect(outline(await agent.call("open", { target: "Mine" }))).toBe('[#] clickable "Star"');
    expect(verdicts(await agent.act(click("Star")))).toEqual(["changed"]);
    expect(site.reports).toEqual(["starred"]);

    await agent.open(form("Ours"));
    expect((await browser.titles()).toSorted()).toEqual(["Mine", "Ours"]);
    expect(browsersOf(user)).toEqual([]);
    await agent.client.close();
    await eventually(() => expect(hubsOf(user)).toEqual([]));
    expect(await browser.titles()).toEqual(["Mine"]);
  } finally {
    await browser.stop();
  }
  const { stderr } = await user.cli(["open", usersPage], { env: { HANDEYE_CDP_URL: browser.endpoint } });
  expect(stderr).toContain("cannot be reached (ECONNREFUSED). Start it with --remote-debugging-port");
});

test("a call past the size limit, and a client past the hundredth, are refused by name", async () => {
  const clients = Array.from({ length: 101 }, () => connect({ env: { ...user.env, HANDEYE_HOME: user.home } }));
  const texts = [];
  for (const client of clients) texts.push((await client.call("snapshot")).text);
  expect(texts[99]).toContain("There is no current target");
  expect(texts[100]).toContain("has 100 clients, and takes no more");
  const steps = Array(17).fill(type("Word", "x".repeat(1_000_000)));
  expect((await clients[0].call("act", { steps })).text).toContain("16 million characters, so nothing was done");
  await clients[0].close();
  await expect.poll(async () => (await clients[100].call("snapshot")).text).toContain("There is no current target");
  await Promise.all(clients.map((client) => client.close()));
});
