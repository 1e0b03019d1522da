import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { createUser, idOf, verdicts } from "../support/handeye.ts";
import { put } from "../support/macros.ts";
import { panelOf } from "../support/panel.ts";
import { browsersOf, eventually, hubsOf } from "../support/processes.ts";
import { startSite } from "../support/site.ts";
import { pair, startUsersBrowser } from "../support/users-browser.ts";
import { click, press, type } from "../support/web.ts";

const FAMILIES = ["chrome", "firefox"];
const browsers = {};
const panels = {};
let user;
let site;
let counter;

/** An extension that shows a frame of its own when a page asks, as a password manager does. */
function writeOtherExtension(folder) {
  const matches = ["http://127.0.0.1/*"];
  const manifest = {
    ...{ manifest_version: 3, name: "Other", version: "1", content_scripts: [{ matches, js: ["menu.js"] }] },
    web_accessible_resources: [{ resources: ["menu.html"], matches }],
  };
  put(path.join(folder, "manifest.json"), JSON.stringify(manifest));
  put(path.join(folder, "menu.html"), "<p>Menu");
  put(
    path.join(folder, "menu.js"),
    `addEventListener("menu", () => document.body.append(Object.assign(document.createElement("iframe"), { src: chrome.runtime.getURL("menu.html") })))`,
  );
  return folder;
}

beforeAll(async () => {
  site = await startSite();
  user = createUser({ HANDEYE_TIMEOUT_MS: "5000" });
  await pair(user);
  await user.cli(["start"]);
  site.route("/login", (response, { url }) =>
    response
      .writeHead(200, { "set-cookie": `who=${url.searchParams.get("who")}`, "content-type": "text/html" })
      .end("<title>My private page</title><button onclick='this.remove()'>Mine</button>"),
  );
  site.route("/orders", (response, { request }) =>
    response
      .setHeader("content-type", "text/html")
      .end(
        request.headers.cookie
          ? "<form method=post><label>Item <input name=item></label><button>Order</button>"
          : "Sign in",
      ),
  );
  counter = site.page("<title>Counter</title><button onclick=\"report('hit')\">Hit</button>");
  const alsoLoad = [writeOtherExtension(path.join(user.root, "other"))];
  for (const family of FAMILIES) {
    const url = `${site.origin}/login?who=${family}`;
    browsers[family] = await startUsersBrowser(user, family, { url, alsoLoad, isSteered: true });
    await browsers[family].connected();
    panels[family] = await panelOf(browsers[family]);
  }
}, 120_000);
beforeEach(() => site.forget());
afterAll(async () => {
  for (const browser of Object.values(browsers)) await browser.stop();
  await user.dispose();
  site.close();
});

async function agentIn(browser, name = "Ada's agent") {
  const agent = await user.mcp({ name });
  onTestFinished(() => agent.client.close());
  if (browser) expect((await agent.call("open", { browser })).isError).toBe(false);
  return agent;
}

const tabsOf = (family) =>
  panels[family].page.evaluate(async () => {
    const groups = await chrome.tabGroups.query({});
    return (await chrome.tabs.query({})).map(({ url, active, groupId }) => ({
      ...{ url, active },
      group: groups.find(({ id }) => id === groupId)?.title,
    }));
  });

/** The panel of a test has a window of its own, so its button would share the panel itself. */
async function share(family, title) {
  await panels[family].page.evaluate(async (wanted) => {
    const [{ id: tabId }] = await chrome.tabs.query({ title: wanted });
    chrome.runtime.connect({ name: "panel" }).postMessage({ type: "share", tabId, isShared: true });
  }, title);
  await panels[family].shows("#tabs", title);
}

const orders = () =>
  site.requests.filter(({ method }) => method === "POST").map(({ body, headers }) => `${headers.cookie} ${body}`);

describe.each(FAMILIES)("in %s", (family) => {
  test("a task is done with the user's login, in a tab group, and the user keeps their tab", async () => {
    const agent = await agentIn(family);
    expect((await agent.open(`${site.origin}/orders`)).text).toContain(`/orders in ${family}#1\n`);
    const reply = await agent.act(type("Item", "tea"), click("Order"));
    expect(verdicts(reply)).toEqual(["matched", "changed"]);
    expect(reply.text.match(/note: input is synthetic/g)?.length).toBe(family === "firefox" ? 1 : undefined);
    expect(orders()).toEqual([`who=${family} item=tea`]);
    expect(await tabsOf(family)).toEqual(
      expect.arrayContaining([
        { url: `${site.origin}/orders`, active: false, group: "Handeye" },
        { url: `${site.origin}/login?who=${family}`, active: true },
      ]),
    );
    expect(browsersOf(user)).toEqual([]);
    await panels[family].shows("#log", /Ada's agent\s+act[\s\S]*1\. type "Item": matched\s+2\. click "Order": changed/);
    await agent.call("close");
  });

  test("a tab of the user's is seen only while it is shared, and is never closed", async () => {
    const [agent, panel] = [await agentIn(family), panels[family]];
    expect((await agent.call("list_targets")).text).not.toContain("private");
    await share(family, "My private page");
    expect((await agent.call("open", { target: "private" })).text).toContain('button "Mine"');
    expect((await agent.call("close")).text).toContain("stays open");
    await agent.call("open", { target: "private" });
    expect(verdicts(await agent.act(click("Mine")))).toEqual(["changed"]);
    await panel.press("Unshare My private page");
    await expect.poll(async () => (await agent.call("snapshot")).text).toContain("no longer shared");
    expect((await agent.call("list_targets")).text).not.toContain("private");
    expect((await tabsOf(family)).map(({ url }) => url)).toContain(`${site.origin}/login?who=${family}`);
  });

  test.each([
    ["if (!window.open('/dest')) location = '/dest'"],
    ["const opened = window.open(); opened.location = '/dest'"],
    ["Object.assign(document.createElement('a'), { href: '/dest', target: '_blank' }).click()"],
  ])("a pop-up is asked for once, and leaves the user their tab: %s", async (code) => {
    const agent = await agentIn(family);
    site.page("<h1>There</h1>", "/dest");
    await agent.open(site.page(`<button onclick="${code}">Go</button>`));
    site.forget();
    expect((await agent.act(click("Go"))).text).toMatch(/: changed[\s\S]*new tab \[t\d+\]/);
    await expect.poll(() => site.requests.map((request) => request.path)).toEqual(["/dest"]);
    await expect.poll(() => tabsOf(family)).toContainEqual({ url: `${site.origin}/login?who=${family}`, active: true });
    await agent.call("close", { all: true });
  });

  /** Does to the tab at this address what its user would. */
  const asUser = (url, deed) =>
    panels[family].page.evaluate(
      async (wanted, what) => {
        const tabs = await chrome.tabs.query({});
        const { id, windowId } = tabs.find((tab) => tab.url === wanted);
        if (what !== "visit") return chrome.tabs[what](id);
        await chrome.tabs.update(id, { active: true });
        await chrome.tabs.update(tabs.find((tab) => tab.active && tab.windowId === windowId).id, { active: true });
      },
      url,
      deed,
    );

  test("a tab that the user drags out of the group is theirs", async () => {
    const [agent, url] = [await agentIn(family), site.page("<title>Letter</title>Dear")];
    await agent.open(url);
    await expect.poll(() => tabsOf(family)).toContainEqual({ url, active: false, group: "Handeye" });
    await asUser(url, "ungroup");
    await expect.poll(async () => (await agent.call("snapshot")).text, { timeout: 5000 }).toContain("taken over");
    await asUser(url, "remove");
  });

  test("a client that goes closes its tabs, but not one that the user has been in", async () => {
    const [agent, visited, unseen] = [await agentIn(family), site.page("Visited"), site.page("Unseen")];
    for (const url of [visited, unseen]) await agent.call("open", { url, new_tab: true });
    await asUser(visited, "visit");
    await agent.client.close();
    const urls = async () => (await tabsOf(family)).map(({ url }) => url);
    await expect.poll(urls, { timeout: 5000 }).not.toContain(unseen);
    expect(await urls()).toContain(visited);
    await asUser(visited, "remove");
  });

  test("STOP cancels an open dialog, and its tab works on afterwards", async () => {
    const [agent, panel] = [await agentIn(family), panels[family]];
    await agent.open(site.page(`<button onclick="report(confirm('Sure?'))">Go</button>`));
    expect((await agent.act(click("Go"))).text).toContain('dialog "Sure?"');
    await panel.press("STOP");
    await expect.poll(() => site.reports).toEqual([false]);
    expect((await agent.call("run_macro", { script: "uiv.sleep(60)" })).text).toContain("has stopped agents");
    await sleep(800);
    await panel.press("Switch on");
    await expect.poll(async () => (await agent.call("snapshot")).text).toContain('button "Go"');
    await agent.call("close");
  });

  test("STOP ends a macro in its middle, and keeps agents out until the user lets them in", async () => {
    const [agent, panel] = [await agentIn(family), panels[family]];
    const script = `uiv.goto(${JSON.stringify(counter)}); for (;;) uiv.page.click("button")`;
    const running = agent.call("run_macro", { script });
    await eventually(() => expect(site.reports.length).toBeGreaterThan(2));
    await panel.shows("#doing", "Ada's agent is running run_macro");
    await panel.press("STOP");
    expect(await running).toMatchObject({ isError: true, text: expect.stringContaining("stopped by the user") });
    await panel.shows("#doing", "Agents are stopped");
    await sleep(300);
    site.forget();

    const other = await agentIn(undefined, "Other");
    for (const reply of [await agent.open(counter), await other.call("open", { url: counter, browser: family })])
      expect(reply).toMatchObject({ isError: true, text: expect.stringContaining("has stopped agents") });
    await sleep(800);
    expect(site.requests).toEqual([]);
    await panel.press("Switch on");
    await panel.shows("#doing", "Idle");
    await agent.open(counter);
    expect(verdicts(await agent.act(click("Hit")))).toEqual(["changed"]);
    await agent.call("close", { all: true });
  });
});

test("two clients work in two browsers at once, and a third stays in Handeye's own", async () => {
  const third = await agentIn();
  const agents = [await agentIn("chrome", "One"), await agentIn("firefox#1", "Two"), third];
  expect((await third.call("list_targets")).text).toMatch(/^chrome#1: ready[\s\S]*^firefox#1: ready/m);
  const pages = await Promise.all(agents.map((agent) => agent.open(`${site.origin}/orders`)));
  expect(pages[2].text).toMatch(/\/orders\n"Sign in"/);
  await Promise.all(agents.slice(0, 2).map((agent, at) => agent.act(type("Item", `item${at}`), click("Order"))));
  expect(orders().sort()).toEqual(["who=chrome item=item0", "who=firefox item=item1"]);
  expect(await panels.chrome.text("#log")).not.toContain("Two");
  await panels.chrome.press("Settings");
  await panels.chrome.shows("#browsers", "chrome#1 (this one), firefox#1");
  await panels.chrome.press("Activity");
  await Promise.all(agents.map((agent) => agent.call("close")));
});

test("what Firefox will not do for synthetic input is not called done", async () => {
  const agent = await agentIn("firefox");
  await agent.open(
    site.route("/strict", (response) =>
      response.writeHead(200, { "content-type": "text/html", "content-security-policy": "connect-src 'none'" }).end(
        `<button onclick="navigator.clipboard.writeText('x').catch(() => {})">Copy</button>
        <form method=post onsubmit="return confirm('Sure?')"><button>Delete</button></form><form method=post target=_blank><button>Print</button></form>
        <button onclick="document.forms[1].submit(); this.append('ed')">Export</button>
        <textarea aria-label=Long cols=10>a line that is too long for its field</textarea>`,
      ),
    ),
  );
  expect(verdicts(await agent.act(click("Copy")))).toEqual(["no_change"]);
  expect((await agent.act(click("Delete"))).text).toContain('no_match (it asked "Sure?", which was cancelled');
  for (const name of ["Print", "Export"])
    expect((await agent.act(click(name))).text).toContain("no_match (Firefox opens that new tab only for real input");
  expect((await agent.act(press("ArrowDown", "Long"))).text).toContain("no_match (Firefox does not tell where");
  expect(orders()).toEqual([]);
  await agent.call("close");
});

test("a tab that the user opens from a shared one stays unseen, also in the middle of a step", async () => {
  const agent = await agentIn("chrome");
  const page = await browsers.chrome.hands.newPage();
  const secret = site.page("<title>Bank</title>");
  await page.goto(
    site.page(
      `<title>Lent</title><button onclick="fetch('/echo?delay=2500')">Slow</button><a target=_blank href="${secret}">Bank</a>`,
    ),
  );
  await share("chrome", "Lent");
  await agent.call("open", { target: "Lent" });
  const acting = agent.act(click("Slow"));
  await sleep(1300);
  await page.evaluate((url) => void window.open(url), secret);
  expect((await acting).text).not.toContain("new tab");
  expect((await agent.call("list_targets")).text).not.toContain("Bank");
  await page.close();
});

test("a second profile gets a label of its own, and redirects nobody", async () => {
  const agent = await agentIn("chrome");
  const second = await startUsersBrowser(user, "chrome", { name: "second" });
  onTestFinished(() => second.stop());
  await second.connected("chrome#2");
  expect((await agent.open(counter)).text).toContain("in chrome#1");
  expect((await (await agentIn("chrome")).open(counter)).text).toContain("in chrome#2");
  await agent.call("close");
  await second.stop();
  const restarted = await startUsersBrowser(user, "chrome", { name: "second" });
  onTestFinished(() => restarted.stop());
  await restarted.connected("chrome#2");
});

test("a macro has Chromium's clipboard where there is no desktop", async () => {
  const script = `uiv.clipboard.write("kept"); uiv.log("it holds " + uiv.clipboard.read())`;
  expect((await (await agentIn("chrome#1")).call("run_macro", { script })).text).toContain("it holds kept");
});

test("a label does not pass to another profile when the hub restarts", async () => {
  const other = createUser();
  onTestFinished(() => other.dispose());
  await pair(other);
  for (const [at, name] of ["work", "private"].entries()) {
    await other.cli(["start"]);
    const browser = await startUsersBrowser(other, "chrome", { name });
    onTestFinished(() => browser.stop());
    await browser.connected();
    expect((await other.cli(["list-targets"])).stdout).toContain(`chrome#${at + 1}: ready`);
    await browser.stop();
    await other.cli(["stop"]);
  }
});

test("a Chromium that calls itself Edge is a family of its own", async () => {
  const userAgent = "Mozilla/5.0 (X11; Linux x86_64) Chrome/140.0.0.0 Safari/537.36 Edg/140.0.0.0";
  const edge = await startUsersBrowser(user, "chrome", { name: "edge", userAgent });
  onTestFinished(() => edge.stop());
  await edge.connected("edge");
  expect((await (await agentIn("edge")).open(counter)).text).toContain("in edge#1");
});

test.each([
  [{}, { browser: "chrome" }],
  [{ HANDEYE_EXTENSION: "chrome" }, {}],
  [{ HANDEYE_EXTENSION: "firefox" }, {}],
])("an agent with a list of hosts is refused the user's browser: %j %j", async (env, choice) => {
  const agent = await user.mcp({ env: { HANDEYE_ALLOW_HOSTS: "127.0.0.1", ...env } });
  expect((await agent.call("open", { url: counter, ...choice })).text).toContain("HANDEYE_ALLOW_HOSTS cannot be held");
  expect(site.requests).toEqual([]);
  expect((await agent.call("open", { url: counter, browser: "own" })).isError).toBe(false);
  await agent.client.close();
});

test("another extension's frame is named as the cause, and the tab comes back once it has gone", async () => {
  const agent = await agentIn("chrome");
  let removeFrame;
  site.route("/gate", (response) => {
    removeFrame = () => response.end();
  });
  await agent.open(
    site.page(`<button onclick="report('hit')">Hit</button><button id=menu>Menu</button><script>menu.onclick = async () => {
      dispatchEvent(new Event("menu")); await fetch("/gate"); document.querySelector("iframe").remove() }</script>`),
  );
  expect((await agent.act(click("Menu"))).text).toContain("another extension has put a frame");
  expect((await agent.call("snapshot")).text).toContain("another extension has put a frame");
  removeFrame();
  await expect.poll(async () => (await agent.call("snapshot")).text).toContain('button "Hit"');
  expect(verdicts(await agent.act(click("Hit")))).toEqual(["changed"]);
  await agent.call("close");
});

test("after its worker is ended it connects again, and the tab goes on under new numbers", async () => {
  const agent = await agentIn("chrome");
  const old = idOf(await agent.open(counter), "Hit");
  await browsers.chrome.endWorker();
  await expect.poll(async () => idOf(await agent.call("snapshot"), "Hit"), { timeout: 15_000 }).not.toBe(old);
  expect(verdicts(await agent.act(click(old)))).toEqual(["failed"]);
  expect(verdicts(await agent.act(click("Hit")))).toEqual(["changed"]);
  expect(site.reports).toEqual(["hit"]);
  await agent.call("close");
});

test("when the hub ends, the panels say how to start one, and both browsers find the next", async () => {
  const loyal = await agentIn("firefox");
  process.kill(user.hubPid(), "SIGKILL");
  await eventually(() => expect(hubsOf(user)).toEqual([]));
  for (const family of FAMILIES) {
    await panels[family].shows("#notice", "handeye start");
    expect(await panels[family].text("#doing")).toBe("Not connected");
  }
  expect((await loyal.open(counter)).text).toContain("in firefox#1");
  for (const family of FAMILIES) {
    const agent = await agentIn();
    expect((await agent.call("open", { url: counter, browser: family })).text).toContain(`in ${family}#1`);
    await panels[family].shows("#label", `${family}#1`);
  }
});

test("handeye stop halts a macro in the user's browser", async () => {
  const agent = await agentIn("firefox");
  const script = `uiv.goto(${JSON.stringify(counter)}); for (;;) uiv.page.click("button")`;
  const running = agent.call("run_macro", { script });
  await eventually(() => expect(site.reports.length).toBeGreaterThan(1));
  await user.cli(["stop"]);
  expect((await running).text).toContain("stopped by the user");
});

test.each(FAMILIES)("on request, %s opens a window or the panel, and reloads its extension", async (browser) => {
  const agent = await agentIn(browser);
  const { page } = panels[browser];
  const windows = () => page.evaluate(async () => (await chrome.windows.getAll()).length);
  const before = await windows();
  expect((await agent.call("open", { extension: "window" })).text).toContain("has opened a window");
  expect(await windows()).toBe(before + 1);
  expect((await agent.call("open", { extension: "panel" })).text).toContain("shows the panel");
  await agent.open(counter);
  expect((await agent.call("open", { extension: "reload" })).text).toContain("is connected again");
  expect((await agent.call("snapshot")).text).toContain('button "Hit"');
});
