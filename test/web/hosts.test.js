import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { createUser, verdicts } from "../support/handeye.ts";
import { eventually, startOwnBrowser } from "../support/processes.ts";
import { startSite } from "../support/site.ts";
import { click, startAgent } from "../support/web.ts";

let site;
let other;
let connections;
let env;

beforeAll(async () => {
  [site, other] = [await startSite(), await startSite()];
  other.server.on("connection", () => connections++);
  site.server.on("upgrade", (_request, socket) => socket.destroy() && site.reports.push("own socket"));
  env = { HANDEYE_ALLOW_HOSTS: new URL(site.origin).host, HANDEYE_TIMEOUT_MS: "3000" };
});
beforeEach(() => {
  site.forget();
  other.forget();
  other.server.closeAllConnections();
  connections = 0;
});
afterAll(() => {
  site.close();
  other.close();
});

const script = (name, source) =>
  site.route(name, (response) => response.setHeader("content-type", "text/javascript").end(source));

/** A page that tries every way to reach the other server, and reports when it has. */
function leakyPage() {
  const there = other.origin;
  const socket = `new WebSocket("${there.replace("http", "ws")}")`;
  const tries = `await fetch("${there}/w", { mode: "no-cors" }).catch(() => {})`;
  return site.page(`<img src="${there}/i"><script src="${there}/s"></script><link rel="stylesheet" href="${there}/c">
    <iframe src="${there}/f"></iframe><iframe srcdoc="<img src='${there}/n'>"></iframe><button id="go">Go</button><script>
    go.onclick = async () => {
      navigator.sendBeacon("${there}/b");
      const failing = (target) => new Promise((done) => (target.onerror = target.onmessage = done));
      await navigator.serviceWorker.register("${script("/service.js", `oninstall = (event) => event.waitUntil((async () => { ${tries} })())`)}");
      await Promise.all([
        fetch("${there}/x").catch(() => {}),
        failing(${socket}),
        failing(new WebSocket(location.origin.replace("http", "ws"))),
        failing(new EventSource("${there}/e")),
        failing(new Worker("${script("/worker.js", `(async () => { ${tries}; ${socket}.onerror = () => postMessage(0) })()`)}")),
        navigator.serviceWorker.ready,
      ]);
      report("tried");
    };</script>`);
}

/** The user's own browser may open a connection on which it then sends nothing. */
const leaks = ({ isOwn = true }) => (isOwn ? connections : other.requests.length);

async function expectNoLeak(agent) {
  await agent.act(click("Go"));
  await eventually(() => expect(site.reports).toEqual(["own socket", "tried"]));
  expect(other.requests).toEqual([]);
  expect(leaks(agent)).toBe(0);
}

describe("with HANDEYE_ALLOW_HOSTS", () => {
  let user;
  let agent;
  beforeAll(async () => {
    agent = await startAgent(env);
    user = agent.user;
  });
  afterAll(() => agent.stop());

  test("no subresource, frame, socket or worker reaches another host", async () => {
    const page = await agent.open(leakyPage());
    expect(page.text).toMatch(/note: request #\d+ GET \S+ failed: blocked by HANDEYE_ALLOW_HOSTS/);
    await expectNoLeak(agent);
  });

  test("nor does a connection made in advance", async () => {
    await agent.open(
      site.page(`<link rel="preconnect" href="${other.origin}"><link rel="prefetch" href="${other.origin}/p">
      <script type="speculationrules">{"prefetch":[{"urls":["${other.origin}/q"]}]}</script>`),
    );
    await agent.call("wait", { until: "idle" });
    expect(leaks(agent)).toBe(0);
  });

  test("an address, a link, a redirect and a pop-up are refused by name, and the tab stays usable", async () => {
    const hop = site.route("/hop", (response) => response.writeHead(302, { location: other.origin }).end());
    const start = site.page(
      `<a href="${other.origin}">Link</a> <a href="${hop}">Hop</a> <button onclick="window.open('${other.origin}')">Pop</button>`,
    );
    await agent.open(start);
    const replies = [
      await agent.open(other.origin),
      await agent.open(hop),
      await agent.act(click("Link")),
      await agent.act(click("Hop")),
    ];
    for (const reply of replies) {
      expect(reply).toMatchObject({ isError: true, text: expect.stringContaining("is not in HANDEYE_ALLOW_HOSTS") });
    }
    expect((await agent.act(click("Pop"))).text).toContain("HANDEYE_ALLOW_HOSTS");
    expect((await agent.call("snapshot")).text).toContain('link "Hop"');
    expect(leaks(agent)).toBe(0);
  });

  test("a data: or blob: page cannot lead there", async () => {
    const leave = `<script>location = '${other.origin}'<\\/script>`;
    await agent.open(`data:text/html,${encodeURIComponent(leave.replace("\\", ""))}`);
    await agent.open(
      site.page(
        `<button id="go">Go</button><script>go.onclick = () => location = URL.createObjectURL(new Blob(["${leave}"], { type: "text/html" }))</script>`,
      ),
    );
    expect((await agent.act(click("Go"))).text).toContain("HANDEYE_ALLOW_HOSTS");
    expect(leaks(agent)).toBe(0);
  });

  test("a source map is never fetched", async () => {
    await agent.open(
      site.page(
        `<script src="${script("/mapped.js", `throw new Error("Oops")\n//# sourceMappingURL=${other.origin}/map`)}"></script>`,
      ),
    );
    expect((await agent.call("inspect")).text).toContain("Oops");
    expect(leaks(agent)).toBe(0);
  });

  test("another client without the list is not held to it", async () => {
    const free = await user.mcp({ env: { HANDEYE_ALLOW_HOSTS: "" } });
    const page = await free.open(other.page("<h1>Elsewhere</h1>"));
    expect(page.text).toContain('heading "Elsewhere"');
    expect(page.text.includes("note: this is a private window")).toBe(agent.isOwn);
    await free.client.close();
  });

  test("a list that names no host is refused", async () => {
    for (const list of ["*", ",", "a.test/path"]) {
      const result = await user.cli(["open", site.origin], { env: { HANDEYE_ALLOW_HOSTS: list } });
      expect(result.stderr).toMatch(/HANDEYE_ALLOW_HOSTS holds .* which is not a host/);
    }
  });
});

test("the list holds in a browser that another client started without one, and does not lapse", async () => {
  const user = createUser();
  try {
    await user.cli(["open", site.page("<h1>First</h1>")]);
    expect((await user.cli(["snapshot"], { env })).stderr).toContain("was opened without this HANDEYE_ALLOW_HOSTS");
    const agent = await user.mcp({ env });
    await agent.open(leakyPage());
    await expectNoLeak(agent);
    await user.cli(["open", site.page("<h1>Second</h1>")], { env });
    expect((await user.cli(["goto", other.origin])).stdout).toContain("is not in HANDEYE_ALLOW_HOSTS");
  } finally {
    await user.dispose();
  }
});

test("it holds in a tab that is taken over from an attached browser", async () => {
  const user = createUser();
  const browser = await startOwnBrowser(path.join(user.root, "own"), site.page("<title>Mine</title>"));
  try {
    await eventually(async () => expect(await browser.titles()).toEqual(["Mine"]));
    const agent = await user.mcp({ env: { ...env, HANDEYE_CDP_URL: browser.endpoint } });
    await agent.call("open", { target: "Mine" });
    expect(verdicts(await agent.act({ do: "goto", text: leakyPage() }))).toEqual(["changed"]);
    await agent.act(click("Go"));
    await eventually(() => expect(site.reports).toEqual(["own socket", "tried"]));
    await sleep(200);
    await agent.act({ do: "goto", text: site.page(`<script>report(typeof SharedWorker)</script>`) });
    await eventually(() => expect(site.reports.at(-1)).toBe("undefined"));
    expect(other.requests).toEqual([]);
  } finally {
    await browser.stop();
    await user.dispose();
  }
});
