import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { request } from "node:http";
import { createRequire } from "node:module";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { Client as OldClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as OldTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test } from "vitest";
import { CLI, createUser, readResult } from "../support/handeye.ts";
import { listen } from "../support/mcp-server.ts";
import { eventually } from "../support/processes.ts";
import { startSite } from "../support/site.ts";

let user;
let site;
let server;
let page;

async function serve(...flags) {
  const child = spawn(process.execPath, [CLI, "mcp", "--http", "--port", "0", ...flags], {
    env: user.env,
    cwd: user.cwd,
  });
  const [url] = /http\S+/.exec((await once(child.stdout, "data"))[0]);
  return { url: new URL(url), stop: () => child.kill() && once(child, "exit") };
}

const tokenFor = async (name) => JSON.parse((await user.cli(["token", "add", name, "--json"])).stdout).token;

async function connect(token, { isOld, url = server.url } = {}) {
  const options = { requestInit: { headers: { authorization: `Bearer ${token}` } } };
  const about = { name: "test", version: "1" };
  const client = isOld ? new OldClient(about) : new Client(about, { versionNegotiation: { mode: "auto" } });
  await client.connect(new (isOld ? OldTransport : StreamableHTTPClientTransport)(url, options));
  onTestFinished(() => client.close());
  return (name, args = {}, more) =>
    client.callTool({ name, arguments: args }, ...(isOld ? [undefined, more] : [more])).then(readResult);
}

async function statusOf(headers, pathname = "/mcp") {
  const all = { "content-type": "application/json", accept: "application/json, text/event-stream", ...headers };
  const asking = request(new URL(pathname, server.url), { method: "POST", headers: all });
  const [response] = await once(asking.end('{"jsonrpc":"2.0","id":1,"method":"tools/list"}'), "response");
  return response.resume().statusCode;
}

beforeAll(async () => {
  [user, site] = [createUser(), await startSite()];
  server = await serve("--allow-host", "Host.Docker.Internal:47822");
  page = site.page(`<title>Shop</title><button onclick="report('hit')">Hit</button>`);
});
beforeEach(() => site.forget());
afterAll(async () => {
  await server.stop();
  await user.dispose();
  site.close();
});

test("a token keys the state, through a reconnection and in either era, and no other token sees it", async () => {
  const [ada, bob] = [await tokenFor("ada"), await tokenFor("bob")];
  await (await connect(ada, { isOld: true }))("open", { url: page });
  expect((await (await connect(ada))("act", { steps: [{ do: "click", on: "Hit" }] })).text).toContain(": changed");
  const other = await connect(bob);
  expect((await other("list_targets")).text).not.toContain("Shop");
  expect((await other("act", { target: "t1", steps: [{ do: "click", on: "Hit" }] })).isError).toBe(true);
  expect(site.reports).toEqual(["hit"]);
});

test("it wants a known Host, no web origin and a token, which is not stored and can be removed", async () => {
  const token = await tokenFor("brief");
  const authorization = `Bearer ${token}`;
  expect(server.url.hostname).toBe("127.0.0.1");
  expect(await statusOf({ authorization })).toBe(200);
  expect(await statusOf({ authorization, host: `host.docker.internal:${server.url.port}` })).toBe(200);
  for (const headers of [
    { host: "evil.test" },
    { origin: "https://evil.test" },
    { origin: site.origin },
    { origin: "null" },
  ])
    expect(await statusOf({ authorization, ...headers })).toBe(403);
  for (const headers of [{}, { authorization: "Bearer " }, { authorization: "Bearer wrong" }])
    expect(await statusOf(headers)).toBe(401);
  expect(await statusOf({ authorization }, "/")).toBe(404);
  expect(readFileSync(path.join(user.home, "tokens.json"), "utf8")).not.toContain(token);
  await user.cli(["token", "remove", "brief"]);
  expect(await statusOf({ authorization })).toBe(401);
});

test.each([true, false])("progress arrives, and a cancelled call stops (old client: %s)", async (isOld) => {
  const call = await connect(await tokenFor("looper"), { isOld });
  const stopping = new AbortController();
  const script = `uiv.goto(${JSON.stringify(page)}); for (;;) uiv.page.click("button")`;
  const onprogress = ({ progress }) => progress > 3 && stopping.abort();
  await expect(call("run_macro", { script }, { signal: stopping.signal, onprogress })).rejects.toThrow();
  await eventually(async () => {
    site.forget();
    await sleep(300);
    expect(site.reports).toEqual([]);
  });
});

test("a cancel ends the call of its own connection, and a removed token ends all", async () => {
  const token = await tokenFor("twice");
  const [first, second] = [await connect(token, { isOld: true }), await connect(token, { isOld: true })];
  const [stopping, started] = [new AbortController(), new Set()];
  const sleeper = (call, signal) =>
    call(
      "run_macro",
      { script: "for (;;) { uiv.log(1); uiv.sleep(0.1) }" },
      { signal, onprogress: () => started.add(call) },
    );
  const cancelled = expect(sleeper(first, stopping.signal)).rejects.toThrow();
  await expect.poll(() => started.size, { timeout: 10_000 }).toBe(1);
  const other = sleeper(second);
  await expect.poll(() => started.size, { timeout: 10_000 }).toBe(2);
  stopping.abort();
  await cancelled;
  await user.cli(["token", "remove", "twice"]);
  expect((await other).text).toContain("The connection to Handeye was closed");
});

test("an idle client loses its targets and nothing else, and a port in use is explained", async () => {
  const hasty = await serve("--idle-minutes", "0.01");
  onTestFinished(hasty.stop);
  const call = await connect(await tokenFor("idle"), { url: hasty.url });
  await call("open", { url: page });
  await sleep(1200);
  expect((await call("snapshot")).text).toMatch(/no current target.*\nnote: .* no call for a long time/);
  expect((await call("open", { url: page })).text).toContain('button "Hit"');
  expect((await user.cli(["mcp", "--port", hasty.url.port])).stderr).toContain("is in use");
});

const asModule = (source) => `data:text/javascript,${encodeURIComponent(source)}`;
/** The suite imports a function of Node 22, which these scenarios never call. */
const ON_NODE_20 = asModule(`export const resolve = (name, context, next) =>
  next(name === "fs" && context.parentURL.includes("conformance") ? ${JSON.stringify(asModule('export * from "node:fs"; export const globSync = 0'))} : name)`);

// The other scenarios want the suite's own tools, or resources, prompts and logging, which Handeye does not declare.
test.each(["server-initialize", "ping", "tools-list", "server-sse-multiple-streams", "dns-rebinding-protection"])(
  "the protocol's conformance suite passes: %s",
  async (scenario) => {
    // The suite cannot send a token.
    const authorization = `Bearer ${await tokenFor("suite")}`;
    const proxy = await listen((asked, answer) => {
      const options = { method: asked.method, headers: { ...asked.headers, authorization } };
      asked.pipe(
        request(server.url, options, (reply) => reply.pipe(answer.writeHead(reply.statusCode, reply.headers))),
      );
    });
    onTestFinished(proxy.close);
    const suite = createRequire(import.meta.url).resolve("@modelcontextprotocol/conformance/dist/index.js");
    const args = ["--experimental-loader", ON_NODE_20, suite, "server", "--url", proxy.url, "--scenario", scenario];
    const { stdout } = await promisify(execFile)(process.execPath, args, { env: user.env, cwd: user.cwd });
    expect(stdout).toMatch(/Passed: \d+\/\d+, 0 failed/);
  },
);
