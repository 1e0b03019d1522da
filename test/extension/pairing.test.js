import { execFile } from "node:child_process";
import { once } from "node:events";
import { readFileSync, statSync } from "node:fs";
import { createServer, request } from "node:http";
import { connect } from "node:net";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { unzipSync } from "fflate";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { WebSocket, WebSocketServer } from "ws";
import { EXTENSION_PROTOCOL, GREETING, pairingOfCode, proofOf } from "../../src/core/extension.ts";
import { createUser } from "../support/handeye.ts";
import { put } from "../support/macros.ts";
import { panelOf } from "../support/panel.ts";
import { eventually, processesWith } from "../support/processes.ts";
import { startSite } from "../support/site.ts";
import { pair, startUsersBrowser } from "../support/users-browser.ts";

const inProject = (file) => fileURLToPath(new URL(`../../${file}`, import.meta.url));

let user;
let port;
let code;
beforeAll(async () => {
  user = createUser();
  ({ port, code } = await pair(user));
  await user.cli(["start"]);
});
afterAll(() => user.dispose());

const connected = async () => (await user.cli(["list-targets"])).stdout.match(/^\w+#\d+/gm) ?? [];

async function dial(options) {
  const socket = new WebSocket(`ws://127.0.0.1:${port}/`, options);
  await once(socket, "open");
  return socket;
}

async function answerChallenge(proofFor) {
  const socket = await dial();
  socket.send(JSON.stringify({ type: "hello", protocol: EXTENSION_PROTOCOL, nonce: "mine" }));
  const challenge = JSON.parse((await once(socket, "message"))[0]);
  socket.send(JSON.stringify({ type: "proof", family: "chrome", instance: "x", proof: await proofFor(challenge) }));
  return (await once(socket, "close"))[0];
}

test("the port is on loopback alone, and turns away a web origin and a wrong Host before the upgrade", async () => {
  const listening = readFileSync("/proc/net/tcp", "utf8").match(new RegExp(`\\w+:${port.toString(16)} 0+:0+ 0A`, "gi"));
  expect(listening).toEqual([expect.stringMatching(/^0100007F:/)]);
  for (const options of [
    { origin: "https://example.com" },
    { origin: "null" },
    { headers: { host: `evil.test:${port}` } },
  ])
    await expect(dial(options)).rejects.toThrow("403");
  const [response] = await once(request({ port, host: "127.0.0.1", headers: { host: "evil.test" } }).end(), "response");
  expect(response.resume().statusCode).toBe(403);
});

test("a socket with another secret, an echo or nothing to say is dropped, and commands nothing", async () => {
  const silent = [await dial(), connect(port, "127.0.0.1")].map((socket) => once(socket, "close"));
  const wrong = { port, secret: "0".repeat(32) };
  expect(await answerChallenge(({ nonce }) => proofOf("extension", wrong, ["mine", nonce]))).toBe(4003);
  expect(await answerChallenge(({ proof }) => proof)).toBe(4003);
  const hasty = await dial();
  hasty.send(JSON.stringify({ type: "panel", id: "1", call: "listMacros", args: [] }));
  expect((await once(hasty, "close"))[0]).toBe(4003);
  await Promise.all(silent);
  expect(await connected()).toEqual([]);
});

test("the paired copies and the secret are the user's alone", () => {
  for (const file of ["pairings.json", "extension/chromium/pairing.json", "extension/firefox/pairing.json"])
    expect(statSync(path.join(user.home, file)).mode & 0o077).toBe(0);
});

test("a packaged copy pairs by its code, while a web page in the same browser is turned away", async () => {
  const extension = path.join(user.root, "from-the-store");
  for (const [name, bytes] of Object.entries(unzipSync(readFileSync(inProject("dist/store/handeye-chromium.zip")))))
    put(path.join(extension, name), bytes);
  const site = await startSite();
  const url = site.page(`<script>const socket = new WebSocket("ws://127.0.0.1:${port}/");
    socket.onopen = () => report("open"); socket.onerror = () => report("refused")</script>`);
  const browser = await startUsersBrowser(user, "chrome", { extension, url, isSteered: true });
  onTestFinished(() => Promise.all([browser.stop(), site.close()]));
  await eventually(() => expect(site.reports).toEqual(["refused"]));

  const panel = await panelOf(browser);
  await panel.shows("#notice", "handeye pair");
  await panel.press("Settings");
  const enter = (text) => panel.fill("#code", text).then(() => panel.press("Pair"));
  await enter(code.slice(0, -3));
  await panel.shows("#test-result", "no pairing code");
  await enter(`${port}-${"1".repeat(32)}`);
  await panel.shows("#notice", "another secret");
  expect(await connected()).toEqual([]);
  await enter(` ${code.toUpperCase()} `);
  await panel.shows("#label", "chrome#1");
  await panel.press("Test connection");
  await panel.shows("#test-result", /answered in \d+ ms/);
  expect(await connected()).toEqual(["chrome#1"]);
});

test("a program on the port is explained and left running, and is neither obeyed nor called connected", async () => {
  const other = createUser();
  const pairing = pairingOfCode((await pair(other)).code);
  const heard = [];
  const impostor = createServer((_request, response) => response.end(GREETING));
  new WebSocketServer({ server: impostor }).on("connection", (socket) =>
    socket.on("message", (message) => {
      heard.push(JSON.parse(message).type);
      socket.send(JSON.stringify({ type: "challenge", nonce: "n", proof: "guess" }));
      socket.send(JSON.stringify({ type: "welcome", label: "chrome#1" }));
      socket.send(`c${JSON.stringify({ id: 1, method: "Target.createTarget" })}`);
    }),
  );
  await once(impostor.listen(pairing.port, "127.0.0.1"), "listening");
  const browser = await startUsersBrowser(other, "chrome", { isSteered: true });
  onTestFinished(() => browser.stop().then(other.dispose));

  const panel = await panelOf(browser);
  await panel.shows("#notice", /another (secret|program)/i);
  expect(await panel.text("#doing")).toBe("Not connected");
  expect(new Set(heard)).toEqual(new Set(["hello"]));
  expect(await panel.page.evaluate(() => chrome.tabGroups.query({}))).toEqual([]);
  expect(await other.cli(["start"])).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/in use.*HANDEYE_PORT/),
  });
  expect(impostor.listening).toBe(true);

  impostor.close().closeAllConnections();
  expect((await other.cli(["start"])).status).toBe(0);
  await panel.shows("#label", "chrome#1");
  expect(processesWith("hub.js", other.home)).toHaveLength(1);
});

test("the store's zips hold no secret, and Firefox's passes web-ext lint", async () => {
  const zip = (family) => inProject(`dist/store/handeye-${family}.zip`);
  for (const family of ["chromium", "firefox"])
    expect(unzipSync(readFileSync(zip(family)))).not.toHaveProperty(["pairing.json"]);
  const lint = [
    inProject("test/node_modules/web-ext/bin/web-ext.js"),
    "lint",
    "--output=json",
    "--no-config-discovery",
    "-s",
  ];
  const env = { PATH: process.env.PATH, HOME: user.root, NO_UPDATE_NOTIFIER: "1" };
  const { stdout } = await promisify(execFile)(process.execPath, [...lint, zip("firefox")], { env });
  const { errors, warnings } = JSON.parse(stdout);
  expect([errors, warnings.map(({ code }) => code)]).toEqual([[], []]);
});
