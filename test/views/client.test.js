import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import path from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { SSEServerTransport } from "@modelcontextprotocol/sdk/server/sse.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { CLI, createUser } from "../support/handeye.ts";
import { listen, SERVER_PROGRAM, startServer, viewOf } from "../support/mcp-server.ts";
import { startProtectedServer } from "../support/oauth.ts";
import { eventually, processesWith } from "../support/processes.ts";

let user;
let server;
const client = (...args) => user.cli(["client", ...args]);
const storeFile = () => path.join(user.home, "servers.json");
beforeAll(async () => {
  user = createUser({ TYPESAFE_API_KEY: "not-for-servers" });
  server = await startServer();
  await client("connect", "shop", server.url);
});
afterAll(async () => {
  await user.dispose();
  server.close();
});

async function started(starting) {
  const running = await starting;
  onTestFinished(() => void running.close());
  return running;
}

test("tools, resources and prompts are listed and used", async () => {
  const outputs = await Promise.all(
    [
      "tools list",
      "tools describe echo",
      "resources list",
      "resources read note://hello",
      "resources read note://bytes",
      "prompts list",
      "prompts get greet who=7",
    ].map(async (words) => (await client("shop", ...words.split(" "))).stdout),
  );
  expect(outputs).toEqual([
    'echo(text: string, count?: integer, isOn?: boolean, tags?: string[]) "Says it back"\nfail()\nwhoami()',
    expect.stringContaining('  text: "Any words"\n  count?: {"type":"integer","minimum":1}'),
    '"note://hello" "Note" "text/plain"\n"note://bytes" "Note" "application/octet-stream"',
    "Grüße",
    "\0\x01raw",
    'greet(who: string) "A greeting"',
    "user: Greet 7",
  ]);
});

test.each([
  [["text=007", "count=2", "isOn=false", 'tags=["a"]'], { text: "007", count: 2, isOn: false, tags: ["a"] }],
  [["text=a=b:=c", "--count=3"], { text: "a=b:=c", count: 3 }],
  [['text:="x"', 'tags:=["1"]'], { text: "x", tags: ["1"] }],
  [['{"text":""}'], { text: "" }],
])("arguments arrive as their schema has them: %j", async (words, args) => {
  const { stdout } = await client("shop", "tools", "call", "echo", ...words, "--json");
  expect(server.calls.at(-1)).toEqual({ name: "echo", args });
  expect(JSON.parse(stdout).result.content[0].text).toBe(JSON.stringify(args));
});

test.each([
  ["echo", "text is missing"],
  ["echo text=a count=two", "count must be of the type integer"],
  ["echo text=a count=0", '"/count" must be >= 1'],
  ["echo text=a count=9007199254740993", "more digits than a JSON number keeps"],
  ["echo text=a cuont=1", "it has no argument cuont"],
  ["echo text=a text=b", "text is given twice"],
  ["echo text", "is no argument"],
  ["echo text:=a", "not valid JSON"],
  ["echo text=a --width 5", "--width has no use here"],
  ["ehco", 'has no tool "ehco". It has echo, fail'],
])("a bad argument exits 2, and calls nothing: %s", async (words, message) => {
  server.calls.length = 0;
  const { status, stderr } = await client("shop", "tools", "call", ...words.split(" "));
  expect([status, server.calls]).toEqual([2, []]);
  expect(stderr).toContain(message);
});

test("each kind of trouble has its own message and exit status", async () => {
  const locked = await started(startServer({ guard: (_request, response) => response.writeHead(401).end() }));
  const silent = await started(listen(() => {}));
  const gone = await listen(() => {});
  gone.close();
  const failing = server.view("<p>Never", { result: { isError: true, content: [{ type: "text", text: "Sold" }] } });
  const lost = server.view("<p>Lost");
  server.resources.delete(`ui://test/${lost}`);
  const shot = (url, tool, ...more) => client("screenshot", "--mcp", url, "--tool", tool, ...more);
  server.calls.length = 0;
  const cases = [
    [await shot(server.url, "echo", "text=a"), 4, "The tool echo has no view, so it was not called"],
    [await shot(server.url, lost), 4, "No such resource"],
    [await shot(server.url, failing), 5, 'has failed: "Sold"'],
    [await client("shop", "tools", "call", "fail"), 5, 'The tool fail has failed: "Out of stock"'],
    [await shot(`${locked.url}?key=hush`, "echo"), 6, `${locked.url} refuses us (HTTP 401)`],
    [await shot(gone.url, "echo"), 7, "cannot be reached (ECONNREFUSED)"],
    [await shot(silent.url, "echo", "--timeout", "300"), 7, "(no answer in time)"],
    [await client("connect", "gone", "--", "no-such-program"), 7, "(ENOENT)"],
    [await client("connect", "gone", "--", process.execPath, "-e", "console.error('No port set')"), 7, "No port set"],
    [await client("gone", "tools", "list"), 2, 'There is no saved server "gone", only shop'],
    [await client("connect", "gone", "node", "server.js"), 2, "put -- before a command"],
    [await shot(server.url, failing, "-H", "Bearer hush"), 2, 'A header has the form "Name: value"'],
    [await shot(server.url, failing, "--output", "notes.txt"), 2, "ends in .png"],
  ];
  for (const [{ status, stdout, stderr }, wanted, words] of cases) {
    expect([status, stdout, stderr]).toEqual([wanted, "", expect.stringContaining(words)]);
    expect(stderr).not.toContain("hush");
  }
  expect(server.calls.map(({ name }) => name)).toEqual([failing, "fail"]);
  expect(JSON.parse((await shot(gone.url, "echo", "--json")).stdout)).toMatchObject({
    ok: false,
    error: "unreachable",
  });
});

describe("servers of every era", () => {
  const oldServer = () => {
    const old = new McpServer({ name: "Old", version: "1" });
    old.registerTool("whoami", {}, () => ({ content: [{ type: "text", text: "old" }] }));
    return old;
  };
  const works = async (protocol, ...where) => {
    expect((await client("connect", "era", ...where)).stdout).toContain(`protocol ${protocol}`);
    expect((await client("era", "tools", "call", "whoami")).status).toBe(0);
  };

  test("HTTP, of the newest alone", async () =>
    works("2026-07-28", (await started(startServer({ legacy: "reject" }))).url));
  test("stdio, of the newest alone", () => works("2026-07-28", "--", process.execPath, SERVER_PROGRAM, "modern"));

  test("HTTP that fails on the question about its era", async () => {
    const guard = ({ headers }, response) =>
      headers["mcp-method"] === "server/discover" && response.writeHead(500).end();
    await works("2025-11-25", (await started(startServer({ guard }))).url);
  });

  test("HTTP with sessions, which are ended", async () => {
    const sessions = new Map();
    const { url } = await started(
      listen(async (request, response) => {
        let transport = sessions.get(request.headers["mcp-session-id"]);
        if (!transport) {
          transport = new StreamableHTTPServerTransport({
            sessionIdGenerator: randomUUID,
            onsessioninitialized: (id) => sessions.set(id, transport),
            onsessionclosed: (id) => sessions.delete(id),
          });
          await oldServer().connect(transport);
        }
        await transport.handleRequest(request, response);
      }),
    );
    await works("2025-11-25", url);
    expect(sessions.size).toBe(0);
  });

  test("HTTP with server-sent events", async () => {
    let transport;
    const { url } = await started(
      listen((request, response) => {
        if (request.url.startsWith("/messages")) return transport.handlePostMessage(request, response);
        if (request.method !== "GET") return response.writeHead(405).end();
        transport = new SSEServerTransport("/messages", response);
        return oldServer().connect(transport);
      }),
    );
    await works("2025-11-25", url);
  });
});

test("a command runs where it was saved, with the variables that it was given, and is not left running", async () => {
  const mark = randomUUID();
  const args = [
    "client",
    "connect",
    "local",
    "-e",
    "COLOUR=red",
    "-e",
    "SIZE",
    "--",
    "node",
    SERVER_PROGRAM,
    mark,
    "--json",
  ];
  expect((await user.cli(args, { env: { SIZE: "9" } })).stdout).toMatch(/^saved local: "Fixture 1.2"/);
  const { stdout } = await user.cli(["client", "local", "tools", "call", "whoami"], { cwd: user.root });
  expect(JSON.parse(stdout)).toMatchObject({ cwd: user.cwd, env: { COLOUR: "red", SIZE: "9", HOME: user.root } });
  expect(stdout).not.toContain("not-for-servers");
  expect(processesWith(mark)).toEqual([]);
  expect((await client("list")).stdout).toContain(`local -- node ${SERVER_PROGRAM} ${mark} --json`);
  expect((await client("remove", "local")).stdout).toBe("removed local");
  expect((await client("list")).stdout).not.toContain("local --");
});

test("a header follows no redirect to another server", async () => {
  const other = await started(startServer());
  const { url } = await started(listen((_request, response) => response.writeHead(307, { location: other.url }).end()));
  expect((await client("connect", "moved", url, "-H", "X-Key: hush")).status).toBe(7);
  expect(other.requests).toEqual([]);
});

test("a damaged store is named, and not overwritten", async () => {
  const whole = readFileSync(storeFile(), "utf8");
  onTestFinished(() => writeFileSync(storeFile(), whole));
  writeFileSync(storeFile(), whole.slice(0, 40));
  expect((await client("connect", "new", server.url)).stderr).toContain('servers.json" is damaged');
  expect(readFileSync(storeFile(), "utf8")).toBe(whole.slice(0, 40));
});

describe("OAuth", () => {
  /** Plays the user's browser: `visit` gets the address that the command prints. */
  async function connect(args, visit = fetch) {
    const child = spawn(process.execPath, [CLI, "client", "connect", ...args], { env: user.env, cwd: user.cwd });
    const lines = [];
    createInterface({ input: child.stderr }).on("line", (line) =>
      line.startsWith("http") ? visit(line) : lines.push(line),
    );
    const [stdout, [status]] = await Promise.all([text(child.stdout), once(child, "close")]);
    return { status, stdout, stderr: lines.join("\n") };
  }
  const call = () => client("safe", "tools", "call", "echo", "text=hi");

  test("signs in, refreshes, and keeps the tokens to their server", async () => {
    const safe = await started(startProtectedServer());
    const visit = async (address) => {
      const forged = `${new URL(address).searchParams.get("redirect_uri")}?code=theirs&state=guess`;
      expect((await fetch(forged)).status).toBe(400);
      await fetch(address);
    };
    expect(await connect(["safe", safe.url, "-H", "X-Team: blue"], visit)).toMatchObject({ status: 0 });
    expect((await call()).stdout).toBe('{"text":"hi"}');
    expect(statSync(storeFile()).mode & 0o777).toBe(0o600);
    expect((await client("list", "--json")).stdout).not.toMatch(/at-|rt-|blue/);

    safe.auth.accessTokens.clear();
    const tool = safe.view(viewOf("<p>Private"));
    const agent = await user.mcp({ env: { HANDEYE_ROOTS: user.root } });
    expect((await agent.call("render_app", { server: "safe", tool })).text).toContain('"Private"');
    safe.auth.accessTokens.clear();
    expect((await call()).status).toBe(0);
    expect(safe.auth.grants).toEqual(["code", "refresh", "refresh"].map((grant) => ({ grant, resource: safe.url })));
    expect(JSON.stringify([safe.issuer.requests, server.requests])).not.toMatch(/blue|at-/);
    expect((await agent.call("render_app", { server: safe.url, tool })).text).toContain("refuses us (HTTP 401)");
    expect((await agent.open(storeFile())).text).toContain("one of Handeye's own");

    safe.auth.accessTokens.clear();
    safe.auth.refreshTokens.clear();
    expect(await call()).toMatchObject({ status: 6, stderr: expect.stringContaining("handeye client connect safe") });
    expect((await connect(["safe"])).status).toBe(0);
    expect((await call()).status).toBe(0);

    server.requests.length = 0;
    await client("connect", "safe", server.url);
    expect(JSON.stringify([server.requests, readFileSync(storeFile(), "utf8")])).not.toMatch(/blue|at-|rt-/);
  });

  test("a refusal saves nothing, and the browser that BROWSER names is opened", async () => {
    const safe = await started(startProtectedServer());
    safe.auth.isDenying = true;
    const browser = path.join(user.root, "browser.cjs");
    writeFileSync(browser, `#!${process.execPath}\nfetch(process.argv[2])`, { mode: 0o700 });
    const refused = await user.cli(["client", "connect", "denied", safe.url], { env: { BROWSER: browser } });
    expect(refused).toMatchObject({ status: 6, stderr: expect.stringContaining("access_denied") });
    expect(existsSync(storeFile()) && readFileSync(storeFile(), "utf8")).not.toContain("denied");
  });

  test("a server that registers no clients takes a client id", async () => {
    const safe = await started(startProtectedServer({ registers: false }));
    expect(await connect(["safe", safe.url])).toMatchObject({
      status: 6,
      stderr: expect.stringContaining("--client-id"),
    });
    safe.auth.clients.set("ours", { client_id: "ours", redirect_uris: ["http://127.0.0.1/callback"] });
    expect((await connect(["safe", safe.url, "--client-id", "ours"])).status).toBe(0);
    expect((await call()).status).toBe(0);
  });
});

test("a server below a wrapper is ended too, also when the command is interrupted", async () => {
  const mark = randomUUID();
  const lingering = `--import=data:text/javascript,setInterval(()=>{},999)`;
  const wrapped = ["sh", "-c", '"$@"; true', "sh", process.execPath, lingering, SERVER_PROGRAM, mark];
  expect((await client("connect", "wrapped", "--", ...wrapped)).status).toBe(0);
  expect(processesWith(mark)).toEqual([]);

  const command = spawn(process.execPath, [CLI, "client", "wrapped", "tools", "list"], { env: user.env });
  await eventually(() => expect(processesWith(mark)).toHaveLength(2));
  command.kill();
  await once(command, "exit");
  expect(processesWith(mark)).toEqual([]);
});
