import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import path from "node:path";
import { zipSync } from "fflate";
import { manifestsFor } from "../../extension/manifest.js";
import { findBrowser } from "./browser.ts";
import { eventually } from "./processes.ts";

const FIREFOX_ID = manifestsFor("").firefox.browser_specific_settings.gecko.id;
const FIREFOX_UUID = "5a1d3f0c-7b26-4e48-9c31-0d8e6f2a4b57";

/** Firefox asks nothing of the network by itself, and keeps its defaults for pop-ups, timers and dialogs. */
const FIREFOX_PREFS = {
  "xpinstall.signatures.required": false,
  "extensions.autoDisableScopes": 0,
  "extensions.webextensions.uuids": JSON.stringify({ [FIREFOX_ID]: FIREFOX_UUID }),
  "remote.prefs.recommended": false,
  "network.proxy.type": 1,
  "network.proxy.http": "127.0.0.1",
  "network.proxy.ssl": "127.0.0.1",
  "network.proxy.no_proxies_on": ".invalid",
  "network.proxy.failover_direct": false,
  "network.proxy.allow_bypass": false,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
  "app.update.disabledForTesting": true,
  "app.normandy.enabled": false,
  "extensions.update.enabled": false,
  "datareporting.policy.dataSubmissionEnabled": false,
  "datareporting.healthreport.uploadEnabled": false,
  "toolkit.telemetry.enabled": false,
  "browser.shell.checkDefaultBrowser": false,
  "browser.aboutwelcome.enabled": false,
  "browser.preonboarding.enabled": false,
  "termsofuse.bypassNotification": true,
  "browser.startup.homepage_override.mstone": "ignore",
  "browser.newtabpage.enabled": false,
  "browser.download.folderList": 2,
};

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Gives the user a port of their own, and the paired copies of the extension. */
export async function pair(user) {
  const port = await freePort();
  mkdirSync(user.home, { recursive: true, mode: 0o700 });
  writeFileSync(path.join(user.home, ".env"), `HANDEYE_PORT=${port}\n`, { flag: "a" });
  const { code } = JSON.parse((await user.cli(["pair", "--json"])).stdout);
  return { port, code };
}

async function chromiumCommand({ profile, extension, alsoLoad, downloads, isShown, userAgent }) {
  mkdirSync(path.join(profile, "Default"), { recursive: true });
  const preferences = { download: { default_directory: downloads }, extensions: { ui: { developer_mode: true } } };
  writeFileSync(path.join(profile, "Default", "Preferences"), JSON.stringify(preferences));
  const flags = `--no-sandbox --no-first-run --disable-background-networking --disable-component-update --disable-sync
    --disable-dev-shm-usage --password-store=basic --window-size=1280,920 --remote-debugging-port=0 --no-proxy-server`;
  return [
    await findBrowser(),
    ...flags.split(/\s+/),
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
    `--user-data-dir=${profile}`,
    `--load-extension=${[extension, ...alsoLoad]}`,
    ...(isShown ? [] : ["--headless"]),
    ...(userAgent ? [`--user-agent=${userAgent}`] : []),
  ];
}

async function firefoxCommand({ profile, extension, downloads, isShown }) {
  const files = Object.fromEntries(
    readdirSync(extension).map((name) => [name, readFileSync(path.join(extension, name))]),
  );
  mkdirSync(path.join(profile, "extensions"), { recursive: true });
  writeFileSync(path.join(profile, "extensions", `${FIREFOX_ID}.xpi`), zipSync(files));
  const nowhere = await freePort();
  const prefs = {
    ...FIREFOX_PREFS,
    "network.proxy.http_port": nowhere,
    "network.proxy.ssl_port": nowhere,
    "browser.download.dir": downloads,
  };
  const lines = Object.entries(prefs).map(([name, value]) => `user_pref("${name}", ${JSON.stringify(value)});`);
  writeFileSync(path.join(profile, "user.js"), lines.join("\n"));
  const size = ["--width", "1280", "--height", "805"];
  return ["firefox-esr", "--no-remote", "--profile", profile, ...size, ...(isShown ? [] : ["--headless"])];
}

async function workerOf(hands) {
  const { targetInfos } = await (await hands.target().createCDPSession()).send("Target.getTargets");
  return targetInfos.find(({ type, url }) => type === "service_worker" && url.endsWith("/background.js"));
}

/**
 * Starts a browser as its user has it, with the extension loaded. With `isSteered`, Puppeteer plays the user.
 * `family` is chrome or firefox.
 */
export async function startUsersBrowser(user, family, options = {}) {
  const isFirefox = family === "firefox";
  const {
    name = family,
    url = "about:blank",
    extension = path.join(user.home, "extension", isFirefox ? "firefox" : "chromium"),
    display,
    isSteered,
    alsoLoad = [],
    userAgent,
  } = options;
  const downloads = path.join(user.root, "Downloads");
  mkdirSync(downloads, { recursive: true });
  const parts = {
    profile: path.join(user.root, `${name}-profile`),
    extension,
    alsoLoad,
    downloads,
    isShown: Boolean(display),
    userAgent,
  };
  const [command, ...args] = await (isFirefox ? firefoxCommand(parts) : chromiumCommand(parts));
  if (isFirefox && isSteered) args.push("--remote-debugging-port=0", "--remote-allow-system-access");
  const env = {
    PATH: process.env.PATH,
    HOME: user.root,
    LANG: "C.UTF-8",
    MOZ_CRASHREPORTER_DISABLE: "1",
    ...(display && { DISPLAY: display }),
  };
  const child = spawn(command, [...args, url], { env, detached: true, stdio: ["ignore", "ignore", "pipe"] });
  const exited = once(child, "exit");
  const endpoint = new Promise((resolve) =>
    child.stderr.on("data", (chunk) => /ws:\/\/\S+/.test(chunk) && resolve(/ws:\/\/\S+/.exec(chunk)[0])),
  );
  await once(child, "spawn");
  const connect = async () =>
    (await import("puppeteer-core")).connect({
      defaultViewport: null,
      browserWSEndpoint: `${await endpoint}${isFirefox ? "/session" : ""}`,
      protocol: isFirefox ? "webDriverBiDi" : "cdp",
      // A debugger on the worker would keep it from ever sleeping.
      targetFilter: (target) => target.type() !== "service_worker",
      ...(isFirefox && { capabilities: { alwaysMatch: { unhandledPromptBehavior: "ignore" } } }),
    });
  const hands = isSteered ? await connect() : undefined;
  return {
    hands,
    /** Waits until the hub has this browser, which a cold start may take a while for. */
    async connected(label = family) {
      let reply;
      for (let tries = 0; tries < 4 && reply?.status !== 0; tries++)
        reply = await user.cli(["open", "--browser", label, "--as", "waiting"]);
      if (reply.status !== 0) throw new Error(reply.stderr);
    },
    downloads,
    /** The panel as a page, in a window of its own. */
    async openPanel() {
      const page = await hands.newPage({ type: "window" });
      const url = isFirefox
        ? `moz-extension://${FIREFOX_UUID}`
        : await eventually(() => workerOf(hands).then(({ url }) => url.replace("/background.js", "")));
      // Firefox reports no load of an extension's page.
      page.goto(`${url}/panel.html`).catch(() => {});
      await eventually(() => page.$eval("#doing", (doing) => doing.firstChild.data));
      return page;
    },
    /** Ends the background script, as the browser does when it thinks it idle. */
    async endWorker() {
      const session = await hands.target().createCDPSession();
      await session.send("Target.closeTarget", { targetId: (await workerOf(hands)).targetId });
    },
    async stop(signal = "SIGKILL") {
      await hands?.disconnect().catch(() => {});
      if (child.exitCode === null && child.signalCode === null)
        process.kill(signal === "SIGKILL" ? -child.pid : child.pid, signal);
      await exited;
    },
  };
}
