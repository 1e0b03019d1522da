// Opens a home folder that an earlier release wrote. README.md says how it was made.
import { spawn } from "node:child_process";
import { hash } from "node:crypto";
import { once } from "node:events";
import { chmodSync, cpSync, readFileSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { createRequire } from "node:module";
import path from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { gunzipSync } from "node:zlib";
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test } from "vitest";
import { call } from "../support/apps.ts";
import { findBrowser } from "../support/browser.ts";
import { heard, WORKBENCH } from "../support/desk.ts";
import { startDesktop } from "../support/desktop.ts";
import { CLI, createUser, verdicts } from "../support/handeye.ts";
import { put, resultOf } from "../support/macros.ts";
import { listen, SERVER_PROGRAM, startServer } from "../support/mcp-server.ts";
import { following, startModels } from "../support/models.ts";
import { startProtectedServer } from "../support/oauth.ts";
import { startOpenWork } from "../support/openwork.ts";
import { statusOf, stepsOf } from "../support/pilot.ts";
import { eventually } from "../support/processes.ts";
import { startSite } from "../support/site.ts";
import { freePort, startUsersBrowser } from "../support/users-browser.ts";
import { click, type } from "../support/web.ts";
import { GOAL, SHOP, serveShop } from "./shop.js";

const STORED_HOME = fileURLToPath(new URL("home-60c965d", import.meta.url));
const PRIVATE_FILES = [
  ...[".env", "secrets.json", "servers.json", "pairings.json", "browsers.json", "tokens.json", "desktop.json"],
  ...["apps/till.json", "extension/chromium/pairing.json"],
];
const FRENCH_SHA256 = "bf83833fa957ff0076f6aa93f69e3bdf7b014dea829ea0c0d6be6b48a3ceef6d";
const PIN = 'dummy-"pïn"-4711';
/** The home has only their hashes. */
const TOKENS = {
  laptop: "handeye_VTeKwH1PAJqaLXsvAT41bTMh_mixe8flZny1iJaUOXM",
  container: "handeye_DYpMfVdRosJdwAXZF43iRi0EdwvPZU2p0Jyu5FBg9bo",
};

let user, agent, site, models, desktop, plainServer, oauthServer, app, appPort, extensionPort;

const inHome = (file) => path.join(user.home, file);
const stored = (file) => readFileSync(path.join(STORED_HOME, file));

function copyHome(values) {
  cpSync(STORED_HOME, user.home, { recursive: true });
  chmodSync(user.home, 0o700);
  for (const file of PRIVATE_FILES) {
    writeFileSync(
      inHome(file),
      String(stored(file)).replace(/@([A-Z_]+)@/g, (_, name) => values[name]),
    );
    chmodSync(inHome(file), 0o600);
  }
}

/** The app has a new token at each start, so this takes the stored one alone and passes the request on. */
function toApp(asked, answer) {
  if (asked.url !== "/health" && asked.headers.authorization !== `Bearer ${JSON.parse(stored("apps/till.json")).token}`)
    return answer.writeHead(401).end("{}");
  const { baseUrl, token } = app.discovery;
  const options = { method: asked.method, headers: { ...asked.headers, authorization: `Bearer ${token}` } };
  return asked.pipe(
    request(baseUrl + asked.url, options, (reply) => reply.pipe(answer.writeHead(reply.statusCode, reply.headers))),
  );
}

beforeAll(async () => {
  user = createUser();
  [site, models, desktop] = [await startSite(), await startModels(), await startDesktop()];
  [plainServer, oauthServer] = [await startServer(), await startProtectedServer()];
  [app, appPort] = [await startOpenWork({ file: path.join(user.root, "unlisted.json") }), await listen(toApp)];
  extensionPort = await freePort();
  user.env.HANDEYE_BROWSER = serveShop(site, await findBrowser(), user.root);
  copyHome({
    ...desktop.env,
    WORK: user.cwd,
    SERVER_PROGRAM,
    NOW: Date.now(),
    EXTENSION_PORT: extensionPort,
    MODELS: new URL(models.chatEnv.TEXT_MODEL_BASE_URL).origin,
    PLAIN_SERVER: plainServer.origin,
    OAUTH_SERVER: oauthServer.origin,
    OAUTH_ISSUER: oauthServer.issuer.origin,
    APP: appPort.origin,
  });
  const french = createRequire(import.meta.url).resolve("@tesseract.js-data/fra/4.0.0_best_int/fra.traineddata.gz");
  put(inHome("ocr/languages/fra.traineddata"), gunzipSync(readFileSync(french)));
  agent = await user.mcp();
});
beforeEach(() => site.forget());
afterAll(async () => {
  await user.dispose();
  await desktop.stop();
  for (const server of [site, models, plainServer, oauthServer, appPort]) server.close();
  app.quit();
});

test("runs/ and .env: the run is replayed, and the saved model is asked only to confirm the end", async () => {
  models.mind = following([], "Thank you");
  const reply = await agent.call("browse", { goal: GOAL, url: `${SHOP}/order` });
  expect(statusOf(reply)).toBe("done");
  expect(stepsOf(reply)).toEqual(Array(3).fill(expect.stringMatching(/, remembered$/)));
  expect(site.reports).toEqual([["Oslo", "Large"]]);
  expect(models.requests).toMatchObject([
    { body: { model: "small" }, headers: { authorization: "Bearer chat-key-for-tests" } },
  ]);
});

test("secrets.json: a secret is typed on its own host alone, and a new one leaves it there", async () => {
  expect((await user.cli(["secret", "set", "NEW_PIN", "--host", "shop.test"], { input: "dummy-new" })).status).toBe(0);
  await agent.open(`${SHOP}/sign-in`);
  expect((await agent.act(type("PIN", "{{OTHER_PIN}}"))).text).toMatch(/failed.*bank\.test/);
  await agent.act(type("PIN", "{{SHOP_PIN}}"), click("Enter"), type("PIN", "{{NEW_PIN}}"), click("Enter"));
  expect(site.reports).toEqual([PIN, "dummy-new"]);
});

test("tokens.json: each token admits its client, and another does not", async () => {
  const server = spawn(process.execPath, [CLI, "mcp", "--http", "--port", "0"], { env: user.env, cwd: user.cwd });
  onTestFinished(() => server.kill() && once(server, "exit"));
  const [url] = /http\S+/.exec((await once(server.stdout, "data"))[0]);
  const statusWith = async (token) => {
    const accept = "application/json, text/event-stream";
    const headers = { authorization: `Bearer ${token}`, "content-type": "application/json", accept };
    return (await fetch(url, { method: "POST", headers, body: '{"jsonrpc":"2.0","id":1,"method":"tools/list"}' }))
      .status;
  };
  const tokens = [TOKENS.laptop, TOKENS.container, `${TOKENS.laptop}x`];
  expect(await Promise.all(tokens.map(statusWith))).toEqual([200, 200, 401]);
});

const echoFrom = (name) => user.cli(["client", name, "tools", "call", "echo", "text=hi"]);
const ECHOED = { status: 0, stdout: '{"text":"hi"}' };

test("servers.json: a header is sent, and a command runs with its folder and variables", async () => {
  expect(await echoFrom("plain")).toMatchObject(ECHOED);
  expect(new Set(plainServer.requests.map(({ headers }) => headers["x-key"]))).toEqual(new Set(["dummy-header"]));
  const { stdout } = await user.cli(["client", "local", "tools", "call", "whoami"], { cwd: user.root });
  expect(JSON.parse(stdout)).toMatchObject({ cwd: user.cwd, env: { COLOUR: "red" } });
});

test("servers.json: an OAuth token admits, and is refreshed with no new sign-in", async () => {
  const { client, tokens } = JSON.parse(stored("servers.json")).servers.find(({ oauth }) => oauth).oauth;
  const { auth } = oauthServer;
  auth.clients.set(client.client_id, client);
  auth.accessTokens.add(tokens.access_token);
  auth.refreshTokens.add(tokens.refresh_token);
  expect(await echoFrom("signed")).toMatchObject(ECHOED);
  expect(auth.grants).toEqual([]);
  auth.accessTokens.clear();
  expect(await echoFrom("signed")).toMatchObject(ECHOED);
  expect(auth.grants).toEqual([{ grant: "refresh", resource: oauthServer.url }]);
});

test("macros/: an agent's macro finds its image, which has moved on the page", async () => {
  resultOf(await agent.call("run_macro", { macro: "Turn the dial" }));
  expect(site.reports).toEqual(["dial"]);
});

test("macros/ and data/: a user's macro includes another, and reads every cell and a text", async () => {
  const result = resultOf(await agent.call("run_macro", { macro: "Shop/order all" }));
  expect(result).toEqual([['Say "hi", twice', "two\nlines"], "Grüße\n"]);
  expect(site.reports).toEqual([
    ["Tromsø", "Large"],
    ["Bergen", "Small"],
  ]);
});

test("macros/: one in Ui.Vision's JSON runs from the shell", async () => {
  expect((await user.cli(["run", "Imported"])).status).toBe(0);
  expect(site.reports).toEqual([PIN]);
});

test("screenshots/: a script exports one, byte for byte", async () => {
  const script = 'return uiv.files.exportToDownloads("board.png", { store: "screenshots" })';
  resultOf(await agent.call("run_macro", { script }));
  expect(readFileSync(inHome("downloads/board.png"))).toEqual(stored("screenshots/board.png"));
});

test("downloads/: a new download leaves the old one, which can be uploaded", async () => {
  site.route("/invoice.txt", (response) => response.end("Invoice 2"));
  await agent.open(`${SHOP}/files`);
  await agent.act(click("Invoice"));
  await eventually(() => expect(readFileSync(inHome("downloads/invoice (1).txt"), "utf8")).toBe("Invoice 2"));
  await agent.act({ do: "upload", on: "Attach", values: [inHome("downloads/invoice.txt")] });
  await heard(site.reports, ["Invoice 1: 12 loaves\n"]);
});

test("profile/: a site still knows its customer", async () => {
  await agent.open(`${SHOP}/account`);
  await heard(site.reports, ["Ada"]);
});

test("ocr/: the added language is read", async () => {
  expect(hash("sha256", readFileSync(inHome("ocr/languages/fra.traineddata")))).toBe(FRENCH_SHA256);
  await agent.open(site.page("<p>Être prêt à goûter"));
  expect((await agent.call("snapshot", { channel: "ocr" })).text).toContain("Être prêt à goûter");
});

test("apps/: the app is found, and called with its token", async () => {
  await agent.call("open", { target: "Till" });
  await agent.act(call("session.open", { sessionId: "ses_2" }));
  expect(app.ran).toEqual([{ id: "session.open", args: { sessionId: "ses_2" } }]);
});

test("desktop.json: a client with no display works a window on the recorded desktop", async () => {
  const reports = [];
  const { stdout } = desktop.start("/usr/bin/python3", [WORKBENCH, "Workbench"]);
  createInterface({ input: stdout }).on("line", (line) => reports.push(JSON.parse(line)));
  await eventually(async () => expect((await agent.call("open", { target: "Workbench" })).text).toContain("via tree"));
  expect(verdicts(await agent.act(click("Live")))).toEqual(["changed"]);
  await heard(reports, ["done"]);
});

test("pairings.json, extension/ and browsers.json: the old extension connects, and a taken label stays so", async () => {
  await user.cli(["start"]);
  const browser = await startUsersBrowser(user, "chrome");
  onTestFinished(() => browser.stop());
  // The stored chrome#1 is another profile's.
  await browser.connected("chrome#2");
  const other = await user.mcp({ name: "other" });
  await other.call("open", { url: `${site.origin}/order`, browser: "chrome#2" });
  await other.act(type("City", "Bodø"), click("Send"));
  expect(site.reports).toEqual([["Bodø", "Small"]]);
});

test("logs/: new calls are added after the old ones", async () => {
  await (await user.mcp({ name: "latest" })).call("list_targets");
  const old = String(stored("logs/hub.jsonl"));
  await eventually(() => {
    const log = readFileSync(inHome("logs/hub.jsonl"), "utf8");
    expect(log.slice(0, old.length)).toBe(old);
    expect(log.slice(old.length)).toMatch(/"client":"mcp:latest#\d+","tool":"list_targets"/);
  });
});
