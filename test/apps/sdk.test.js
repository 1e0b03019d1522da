import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import path from "node:path";
import { json } from "node:stream/consumers";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { call, startOfficialClient, startSdkApp } from "../support/apps.ts";
import { createUser } from "../support/handeye.ts";

let user;
beforeAll(() => {
  user = createUser();
});
afterAll(() => user.dispose());

const NOTES = `(() => { const notes = []; let finish; return {
  name: "Notes",
  state: () => ({ route: "/notes", count: notes.length }),
  confirm: ({ args }) => (console.log("asked"), args.agree),
  actions: {
    add: { description: "Add a note", args: { text: "string", rank: "integer?" }, run: ({ text }) => notes.push(text) },
    list: { description: "List", sideEffect: "none", run: () => notes },
    clear: { description: "Clear", args: { agree: "boolean" }, confirm: true, available: () => notes.length > 0 || "Empty",
      run: () => notes.splice(0) },
    slow: { description: "Slow", run: () => new Promise((resolve) => { finish = resolve; console.log("slow"); }) },
    finish: { description: "Finish", sideEffect: "none", run: () => finish() },
    sized: { description: "Sized", args: z.object({ size: z.enum(["s", "m"]).default("m") }), run: (args) => args },
    circle: { description: "Circle", run() { const loop = {}; loop.loop = loop; return loop; } },
  },
}; })()`;

async function startNotes() {
  const app = await startSdkApp(user, NOTES);
  onTestFinished(() => app.stop());
  const { baseUrl, token } = JSON.parse(readFileSync(app.file, "utf8"));
  const send = async (route, body, headers) => {
    const method = body === undefined ? "GET" : "POST";
    const outgoing = request(baseUrl + route, { method, headers: { authorization: `Bearer ${token}`, ...headers } });
    const [response] = await once(outgoing.end(typeof body === "string" ? body : JSON.stringify(body)), "response");
    return { status: response.statusCode, ...(await json(response)) };
  };
  return { ...app, baseUrl, send, notes: async () => (await send("/query", { id: "list" })).result };
}

test("OpenWork's own client drives an app on the SDK", async () => {
  const app = await startNotes();
  const official = await startOfficialClient(user, app.file);
  onTestFinished(official.close);
  expect((await official.call("ui_status")).text).toContain("Connected to Notes");
  expect((await official.call("ui_list_actions")).text).toMatch(/rank \(number, optional\)[\s\S]*clear \[disabled\]/);
  expect((await official.call("ui_execute_action", { actionId: "add", args: { text: "milk" } })).text).toBe(
    "Result: 1",
  );
  expect((await official.call("ui_execute_action", { actionId: "list" })).text).toContain("milk");
  expect((await official.call("ui_execute_action", { actionId: "add" })).isError).toBe(true);
  expect((await official.call("ui_snapshot")).text).toContain("Route: /notes\nStatus: ready");
});

test("the bridge turns away all but a local program with the token", async () => {
  const { send, notes, baseUrl } = await startNotes();
  const add = { actionId: "add", args: { text: "x" } };
  const statusOf = async (...args) => (await send(...args)).status;
  expect(baseUrl).toMatch(/^http:\/\/127\.0\.0\.1:\d+$/);
  expect(await statusOf("/execute", add, { authorization: "Bearer guess" })).toBe(401);
  expect(await statusOf("/execute", add, { origin: "http://page.invalid" })).toBe(403);
  expect(await statusOf("/execute", add, { origin: "null" })).toBe(403);
  expect(await statusOf("/execute", add, { host: `rebound.invalid:${new URL(baseUrl).port}` })).toBe(403);
  expect(await statusOf("/health", undefined, { host: "rebound.invalid" })).toBe(403);
  expect(await statusOf("/execute", "{")).toBe(400);
  expect(await statusOf("/execute", { ...add, args: { text: "x".repeat(200_000) } })).toBe(413);
  expect(await statusOf("/constructor")).toBe(404);
  expect(await notes()).toEqual([]);
});

test("the app itself checks arguments, availability, kind and revision", async () => {
  const { send, notes } = await startNotes();
  const codeOf = async (route, body) => (await send(route, body)).code;
  const { revision } = (await send("/context")).context;
  expect(await codeOf("/command", { id: "add", args: { text: "x", rank: 1.5 } })).toBe("invalid-args");
  expect(await codeOf("/command", { id: "clear", args: { agree: true } })).toBe("unavailable");
  expect(await codeOf("/command", { id: "toString" })).toBe("unavailable");
  expect(await codeOf("/query", { id: "add", args: { text: "x" } })).toBe("unavailable");
  expect(await codeOf("/command", { id: "add", args: { text: "a" }, expectedRevision: revision })).toBeUndefined();
  expect(await codeOf("/command", { id: "add", args: { text: "b" }, expectedRevision: revision })).toBe("conflict");
  expect(await notes()).toEqual(["a"]);
  expect((await send("/command", { id: "sized" })).result).toEqual({ size: "m" });
  expect(await send("/command", { id: "circle" })).toMatchObject({
    ok: true,
    result: expect.stringContaining("no JSON"),
  });
});

test("commands run one at a time, and queries beside them", async () => {
  const { send, notes, lines } = await startNotes();
  const slow = send("/command", { id: "slow" });
  await expect.poll(() => lines).toEqual(["slow"]);
  expect((await send("/execute", { actionId: "add", args: { text: "x" } })).error).toBe("Already acting: slow");
  expect(await notes()).toEqual([]);
  await send("/query", { id: "finish" });
  expect((await slow).ok).toBe(true);
});

test("the app confirms, and the caller cannot", async () => {
  const { send, notes, lines } = await startNotes();
  await send("/command", { id: "add", args: { text: "x" } });
  const declined = await send("/execute", { actionId: "clear", args: { agree: false }, confirm: true });
  expect([declined.error, await notes()]).toEqual(["User cancelled action.", ["x"]]);
  const agent = await user.mcp();
  expect((await agent.call("open", { target: "Notes" })).text).toContain('action sized(size?: "s" | "m")');
  expect((await agent.act(call("clear", { agree: true }))).text).toContain('changed\nresult: ["x"]');
  expect(lines).toEqual(["asked", "asked"]);
});

test("an action counts as run only if it has, whatever its error says", async () => {
  const app = await startSdkApp(
    user,
    `{ name: "Slips", state: () => ({ doc: globalThis.doc }), confirm() { globalThis.doc = "other"; return true; }, actions: {
      upload: { description: "U", run() { throw new Error("User cancelled after 3 files"); } },
      later: { description: "L", available: async () => false, run: () => console.log("ran") },
      remove: { description: "R", confirm: true, run: () => console.log("ran") } } }`,
  );
  onTestFinished(() => app.stop());
  const agent = await user.mcp();
  await agent.call("open", { app: "Slips" });
  expect((await agent.act(call("upload"))).text).toContain("failed (delivered: ");
  expect((await agent.act(call("later"))).text).toContain("not delivered: it is disabled");
  expect((await agent.act(call("remove"))).text).toMatch(/not delivered: .*while the user was being asked/);
  expect(app.lines).toEqual([]);
});

test.each([
  ["SIGTERM", ""],
  ["SIGINT", ""],
  [undefined, "process.exit(1)"],
  [undefined, "throw new Error('crash')"],
  [undefined, "await app.close()"],
])("the discovery file is removed on exit: %s %s", async (signal, after) => {
  const app = await startSdkApp(user, NOTES, after);
  if (signal) {
    expect([app.file, path.dirname(app.file)].map((each) => statSync(each).mode & 0o777)).toEqual([0o600, 0o700]);
    expect((await app.stop(signal))[1]).toBe(signal);
  }
  await app.exited;
  expect(existsSync(app.file)).toBe(false);
});

test("a second instance gets a file of its own, and a restart after a crash the old one", async () => {
  const [first, second] = [await startNotes(), await startNotes()];
  expect(second.file).not.toBe(first.file);
  await first.stop("SIGKILL");
  expect((await user.cli(["list-targets"])).stdout).toMatch(/"Notes" .*not running/);
  expect((await startNotes()).file).toBe(first.file);
});

test.each([
  ['{ wipe: { description: "W", confirm: true, run() {} } }', "give serveApp a confirm function"],
  ['{ wipe: { description: "W", requiresConfirmation: true, run() {} } }', "has no field requiresConfirmation"],
  ['{ wipe: { description: "W", args: { id: "text" }, run() {} } }', "The argument id of wipe needs a type"],
])("a faulty declaration is refused at the start: %s", (actions, words) =>
  expect(startSdkApp(user, `{ name: "Bad", actions: ${actions} }`)).rejects.toThrow(words),
);

test("it is one file with no browser or desktop code, and has types", () => {
  const bundle = readFileSync("dist/app.js", "utf8");
  expect(bundle).not.toMatch(/from\s*"\.|import\("\.|child_process|Runtime\.|org\.a11y/);
  mkdirSync(path.join(user.cwd, "node_modules"));
  symlinkSync(path.resolve("."), path.join(user.cwd, "node_modules", "handeye"));
  writeFileSync(
    path.join(user.cwd, "app.mts"),
    `import { serveApp } from "handeye/app";
    serveApp({ name: "A", actions: { add: { description: "Add", args: { n: "number?" }, run: ({ n }) => n + 1 } } });
    // @ts-expect-error
    serveApp({ name: "A", actions: { add: { description: "Add", args: { n: "figure" }, run() {} } } });`,
  );
  const run = (...args) => execFileSync(process.execPath, args, { cwd: user.cwd, encoding: "utf8" });
  expect(
    run(path.resolve("node_modules/typescript/bin/tsc"), "--noEmit", "--strict", "--module", "nodenext", "app.mts"),
  ).toBe("");
  expect(run("-p", 'typeof require("handeye/app").serveApp')).toBe("function\n");
});
