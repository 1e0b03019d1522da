import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { Client as OldClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as OldTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import Ajv from "ajv";
import Ajv2020 from "ajv/dist/2020.js";
import { afterAll, beforeEach, expect, test } from "vitest";
import { toolReference } from "../../scripts/tool-reference.js";
import { CLI, createUser, readResult, verdicts } from "../support/handeye.ts";
import { startSite } from "../support/site.ts";

const site = await startSite();
afterAll(site.close);

let user;
beforeEach(() => {
  user = createUser();
  site.forget();
  return user.dispose;
});

const PAGE = `<input aria-label="Count" id="count"><button onclick="report(count.value)">Send</button>`;

const CLIENTS = {
  async "a client of the old SDK"() {
    const client = new OldClient({ name: "old", version: "1" });
    await client.connect(
      new OldTransport({ command: process.execPath, args: [CLI, "mcp"], env: user.env, cwd: user.cwd }),
    );
    return client;
  },
  "a new client with the old handshake": async () => (await user.mcp()).client,
  async "a new client on the 2026-07-28 protocol"() {
    const { client } = await user.mcp({ clientOptions: { versionNegotiation: { mode: "auto" } } });
    expect(client.getNegotiatedProtocolVersion()).toBe("2026-07-28");
    return client;
  },
};

test.each(Object.keys(CLIENTS))("%s lists the tools and works a page", async (name) => {
  const client = await CLIENTS[name]();
  const { tools } = await client.listTools();
  expect(tools.map((tool) => tool.name)).toEqual([
    "list_targets",
    "open",
    "snapshot",
    "act",
    "wait",
    "screenshot",
    "describe",
    "inspect",
    "browse",
    "browse_many",
    "extract",
    "run_macro",
    "macros",
    "render_app",
    "close",
    "selftest",
  ]);
  expect(client.getInstructions()).toContain("no_change");
  expect(existsSync(user.home), "the tool list needs no hub").toBe(false);

  await client.callTool({ name: "open", arguments: { url: site.page(PAGE) } });
  const steps = [
    { do: "type", on: "1", text: "3" },
    { do: "click", on: "2" },
  ];
  const result = await client.callTool({ name: "act", arguments: { steps, look: "screenshot" } });
  expect(result.structuredContent).toBeUndefined();
  expect(result.content.map(({ type }) => type)).toEqual(["text", "image"]);
  expect(verdicts(readResult(result))).toEqual(["matched", "changed"]);
  expect(site.reports).toEqual(["3"]);
  await client.close();
});

test("every schema is plain, and valid under draft-07 and 2020-12", async () => {
  const { tools } = await (await user.mcp()).client.listTools();
  const keywordsOf = (schema) => [
    ...Object.keys(schema),
    ...[schema.items ?? [], ...Object.values(schema.properties ?? {})].flat().flatMap(keywordsOf),
  ];
  for (const { inputSchema, outputSchema } of tools) {
    expect([inputSchema.type, outputSchema]).toEqual(["object", undefined]);
    expect(["type", "description", "enum", "items", "properties", "required"]).toEqual(
      expect.arrayContaining(keywordsOf(inputSchema)),
    );
    for (const Validator of [Ajv, Ajv2020])
      expect(new Validator({ strict: true }).compile(inputSchema)("text")).toBe(false);
  }
});

test("the tool reference is up to date; if not, run: npm run docs", async () => {
  const { tools } = await (await user.mcp()).client.listTools();
  const unpadded = (markdown) => markdown.replace(/ +/g, " ").replace(/-{3,}/g, "---");
  const written = readFileSync(new URL("../../docs/tools.md", import.meta.url), "utf8");
  expect(unpadded(written)).toBe(unpadded(toolReference(tools)));
});

test("numbers, switches and arrays may come as strings, and null means not given", async () => {
  const agent = await user.mcp();
  await agent.call("open", { url: site.page(PAGE), new_tab: "true", target: null });
  const steps = JSON.stringify([
    { do: "type", on: 1, text: 42, expect: null },
    { do: "click", on: "[2]" },
  ]);
  expect(verdicts(await agent.call("act", { steps }))).toEqual(["matched", "changed"]);
  expect(site.reports).toEqual(["42"]);
  expect((await agent.call("snapshot", { full: "true", page: "1" })).isError).toBe(false);
  await agent.call("screenshot");
  expect((await agent.call("screenshot", { region: "[0, 0, 100, 50]" })).text).toContain("400x200");
});

test("selftest passes, and leaves the current target as it was", async () => {
  const agent = await user.mcp();
  await agent.open(site.page(PAGE));
  const { text, isError } = await agent.call("selftest");
  expect(text).toMatch(
    /^(\w+: ok \(.*\)\n){8}desktop: not tried .*\n(.+: ok .*\n)+((vision|jev|text model): not tried .*\n){3}SELFTEST: ALL OK$/,
  );
  expect(isError).toBe(false);
  expect((await agent.call("list_targets")).text).toMatch(/^\[t1\] .* \(current\)\nbrowser: ready/);
});

test("selftest and list_targets give the fix for a missing browser", async () => {
  const agent = await user.mcp({ env: { HANDEYE_BROWSER: "no-such-browser" } });
  expect((await agent.call("selftest")).text).toMatch(
    /^browser: PROBLEM \(HANDEYE_BROWSER .*\n(.*not tried.*\n)+SELFTEST: PROBLEMS FOUND$/,
  );
  expect((await agent.call("list_targets")).text).toContain("browser: not ready. HANDEYE_BROWSER");
});

test("the server exits by itself when its input ends, with a page open", async () => {
  const server = spawn(process.execPath, [CLI, "mcp"], { env: user.env, cwd: user.cwd });
  const request = (id, method, params) => {
    server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id, method, params })}\n`);
    return once(server.stdout, "data");
  };
  await request(1, "initialize", {
    protocolVersion: "2025-06-18",
    capabilities: {},
    clientInfo: { name: "raw", version: "1" },
  });
  expect(String(await request(2, "tools/call", { name: "open", arguments: { url: site.page(PAGE) } }))).toContain(
    "Count",
  );
  server.stdin.end();
  expect(await once(server, "exit")).toEqual([0, null]);
});
