import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { eventually } from "../support/processes.ts";
import { startSite } from "../support/site.ts";
import { click, startAgent } from "../support/web.ts";

let site;
let other;
let agent;
let sockets;

beforeAll(async () => {
  [site, other] = [await startSite(), await startSite()];
  other.server.on("upgrade", (_request, socket) => socket.destroy() && sockets++);
  agent = await startAgent({ HANDEYE_ALLOW_HOSTS: new URL(site.origin).host, HANDEYE_TIMEOUT_MS: "3000" });
});
beforeEach(() => {
  site.forget();
  other.forget();
  sockets = 0;
});
afterAll(async () => {
  await agent.stop();
  site.close();
  other.close();
});

const script = (name, source) =>
  site.route(name, (response) => response.setHeader("content-type", "text/javascript").end(source));

/** Tries the other server, and then tells its own. */
const tries = () => `(async () => {
  await fetch("${other.origin}/leak", { mode: "no-cors" }).catch(() => {});
  await new Promise((done) => (new WebSocket("${other.origin.replace("http", "ws")}").onerror = done));
  await fetch("${site.origin}/report", { method: "POST", mode: "no-cors", body: '"tried"' });
})()`;

const startOn = async (code) => {
  await agent.open(
    site.page(`<button id="go">Go</button><script>go.onclick = () => { window.kept = ${code} }</script>`),
  );
  await agent.act(click("Go"));
};

test("a service worker reaches its own host and no other", async () => {
  const source = script("/service.js", `oninstall = (event) => event.waitUntil(${tries()})`);
  await startOn(`navigator.serviceWorker.register("${source}")`);
  await eventually(() => expect(site.reports).toEqual(["tried"]));
  expect([other.requests, sockets]).toEqual([[], 0]);
});

test.each([
  ["of the site", () => `"${script("/shared.js", tries())}"`],
  ["of no origin", () => `"data:text/javascript," + encodeURIComponent(\`${tries()}\`)`],
])("so does a shared worker %s", async (_what, source) => {
  await startOn(`new SharedWorker(${source()})`);
  await eventually(() => expect(site.reports).toEqual(["tried"]));
  expect([other.requests, sockets]).toEqual([[], 0]);
});

const hop = () => site.route("/hop", (response) => response.writeHead(302, { location: other.origin }).end());
const button = (code) => `<button onclick="${code}">Go</button>`;

test.each([
  ["a script opens", () => button(`window.open('${other.origin}')`)],
  ["has no opener", () => button(`window.open('${other.origin}', '', 'noopener')`)],
  ["is a window", () => button(`window.open('${other.origin}', '', 'width=300,height=300')`)],
  ["a link opens", () => `<a href="${other.origin}" target="_blank" rel="noreferrer">Go</a>`],
  ["is sent on by a redirect", () => `<a href="${hop()}" target="_blank">Go</a>`],
  [
    "a sandboxed frame opens",
    () =>
      `<iframe sandbox="allow-scripts allow-popups" src="${site.page(button(`window.open('${other.origin}')`))}"></iframe>`,
  ],
])("a pop-up that %s is said to be blocked, and is", async (_what, html) => {
  await agent.open(site.page(html()));
  let { text } = await agent.act(click("Go"));
  await eventually(async () => {
    text += (await agent.call("snapshot")).text;
    expect(text).toContain("is not in HANDEYE_ALLOW_HOSTS");
  });
  expect(other.requests).toEqual([]);
});

test.each([
  ["is told its address later", () => `window.open().location = "${other.origin}"`],
  ["is sent on after a while", () => `window.open("${hop()}?delay=300")`],
])("a pop-up that %s does not get there", async (_what, code) => {
  await startOn(code());
  await agent.call("wait", { until: "idle" });
  expect(other.requests).toEqual([]);
});

test("a pop-up on a listed host loads, and is held from its first moment", async () => {
  const popup = site.page(`<img src="${other.origin}/image"><script>${tries()}</script>`);
  await agent.open(site.page(button(`window.open('${popup}')`)));
  expect((await agent.act(click("Go"))).text).toContain("new tab [");
  await eventually(() => expect(site.reports).toEqual(["tried"]));
  expect([other.requests, sockets]).toEqual([[], 0]);
});
