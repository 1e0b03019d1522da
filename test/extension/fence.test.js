import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { createUser } from "../support/handeye.ts";
import { eventually } from "../support/processes.ts";
import { startSite } from "../support/site.ts";
import { pair, startUsersBrowser } from "../support/users-browser.ts";
import { click } from "../support/web.ts";

describe.each(["chrome", "firefox"])("while an agent in %s has a list of hosts", (family) => {
  let site;
  let other;
  let user;
  let browser;
  let agent;

  const agentWith = (hosts) => user.mcp({ env: { HANDEYE_EXTENSION: family, HANDEYE_ALLOW_HOSTS: hosts } });
  const paths = () => other.requests.map(({ path }) => path).filter((path) => !/^\/(favicon|passing)/.test(path));
  const worker = (name) =>
    site.route(`/${name}.js`, (response) =>
      response
        .setHeader("content-type", "text/javascript")
        .end(
          `fetch("${other.origin}/${name}", { mode: "no-cors" }).finally(() => fetch("/report", { method: "POST", body: '"tried"' }))`,
        ),
    );
  async function usersTab(url) {
    const page = await browser.hands.newPage();
    await page.goto(url).catch(() => {});
    return page;
  }

  beforeAll(async () => {
    [site, other] = [await startSite(), await startSite()];
    user = createUser();
    await pair(user);
    await user.cli(["start"]);
    browser = await startUsersBrowser(user, family, { isSteered: true });
    await browser.connected();
    await usersTab(site.foreignPage("<h1>Mine</h1>"));
    agent = await agentWith(new URL(site.origin).host);
    await agent.open(site.page("<h1>Fenced</h1>"));
  });
  beforeEach(() => {
    site.forget();
    other.forget();
  });
  afterAll(async () => {
    await browser.stop();
    await user.dispose();
    site.close();
    other.close();
  });

  test("the user's new tabs go anywhere, once, also from a listed site", async () => {
    await usersTab(other.page("<h1>Typed</h1>", "/typed"));
    await eventually(() => expect(paths()).toEqual(["/typed"]));
    const link = other.page("<h1>Linked</h1>", "/linked");
    const page = await usersTab(site.page(`<a href="${link}" target="_blank">Out</a>`));
    await page.click("a");
    await eventually(() => expect(paths()).toEqual(["/typed", "/linked"]));
  });

  test("so do the workers of the user's other sites", async () => {
    await usersTab(
      site.foreignPage(`<script>kept = new SharedWorker("${new URL(worker("users")).pathname}")</script>`),
    );
    await eventually(() => expect(site.reports).toEqual(["tried"]));
    expect(paths()).toEqual(["/users"]);
  });

  test("another agent's wider list does not widen it", async () => {
    const second = await agentWith([site, other].map(({ origin }) => new URL(origin).host).join());
    expect((await second.open(other.page("<h1>Second</h1>"))).text).toContain('heading "Second"');
    other.forget();
    await agent.open(site.page(`<a href="${other.origin}" target="_blank">Out</a>`));
    expect((await agent.act(click("Out"))).text).toContain("was blocked");
    expect(paths()).toEqual([]);
    await second.call("close");
  });

  test("the service worker of a site of the user's sends on no pop-up, frame or link", async () => {
    const send = (response) =>
      response
        .setHeader("content-type", "text/javascript")
        .end("onfetch = (event) => event.respondWith(fetch(event.request))");
    other.route("/passing.js", send);
    const install = `navigator.serviceWorker.register("/passing.js"); navigator.serviceWorker.ready.then(() => report("ready"))`;
    await usersTab(other.foreignPage(`<script>${install}</script>`));
    await eventually(() => expect(other.reports).toEqual(["ready"]));
    other.forget();
    for (const target of ["_blank", "inner", "_self"]) {
      await agent.open(
        site.page(`<iframe name="inner"></iframe><a href="${other.otherOrigin}/${target}" target="${target}">Out</a>`),
      );
      await agent.act(click("Out"));
      await agent.call("wait", { until: "idle" });
      expect(paths()).toEqual([]);
    }
  });

  test("a listed site's worker is held in whichever tab it began, until the agent's last tab has closed", async () => {
    const startWorker = async (name) => {
      site.forget();
      await usersTab(site.page(`<script>kept = new SharedWorker("${worker(name)}")</script>`));
      await eventually(() => expect(site.reports).toEqual(["tried"]));
    };
    await agent.open(site.page("<h1>Fenced</h1>"));
    await startWorker("held");
    expect(paths()).toEqual([]);
    await agent.call("close");
    await startWorker("free");
    expect(paths()).toEqual(["/free"]);
  });
});
