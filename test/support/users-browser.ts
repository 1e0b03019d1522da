import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import path from "node:path";
import { zipSync } from "fflate";
import type { Browser } from "puppeteer-core";
import { manifestsFor } from "../../extension/manifest.js";
import { findBrowser } from "./browser.ts";
import type { User } from "./handeye.ts";
import { portOf } from "./ports.ts";
import { present } from "./present.ts";
import { eventually } from "./processes.ts";

export type Family = "chrome" | "firefox";
export type UsersBrowser = Awaited<ReturnType<typeof startUsersBrowser>>;

interface Options {
  /** Names the profile's folder. */
  name?: string;
  url?: string;
  extension?: string;
  display?: string;
  isSteered?: boolean;
  /** The folders of other extensions. */
  alsoLoad?: string[];
  userAgent?: string;
}

interface Launch {
  profile: string;
  extension: string;
  alsoLoad: string[];
  downloads: string;
  isShown: boolean;
  userAgent?: string;
}

type Command = [program: string, ...args: string[]];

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
  const port = portOf(server);
  await once(server.close(), "close");
  return port;
}

/** Gives the user a port of their own, and the paired copies of the extension. */
export async function pair(user: User): Promise<{ port: number; code: string }> {
  const port = await freePort();
  mkdirSync(user.home, { recursive: true, mode: 0o700 });
  writeFileSync(path.join(user.home, ".env"), `HANDEYE_PORT=${port}\n`, { flag: "a" });
  const { code } = JSON.parse((await user.cli(["pair", "--json"])).stdout);
  return { port, code };
}

async function chromiumCommand({
  profile,
  extension,
  alsoLoad,
  downloads,
  isShown,
  userAgent,
}: Launch): Promise<Command> {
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

async function firefoxCommand({ profile, extension, downloads, isShown }: Launch): Promise<Command> {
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

async function workerOf(hands: Browser) {
  const { targetInfos } = await (await hands.target().createCDPSession()).send("Target.getTargets");
  return present(
    targetInfos.find(({ type, url }) => type === "service_worker" && url.endsWith("/background.js")),
    "the extension's worker",
  );
}

/**
 * Starts a browser as its user has it, with the extension loaded. With `isSteered`, Puppeteer plays the user.
 */
export async function startUsersBrowser(user: User, family: Family, options: Options = {}) {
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
  const endpoint = new Promise<string>((resolve) =>
    child.stderr.on("data", (chunk) => {
      const [address] = /ws:\/\/\S+/.exec(chunk) ?? [];
      if (address) resolve(address);
    }),
  );
  await once(child, "spawn");
  const connect = async () =>
    // @ts-expect-error: WebDriver takes one word for all kinds of prompt, and Puppeteer's type has only the object.
    (await import("puppeteer-core")).connect({
      defaultViewport: null,
      browserWSEndpoint: `${await endpoint}${isFirefox ? "/session" : ""}`,
      protocol: isFirefox ? "webDriverBiDi" : "cdp",
      // A debugger on the worker would keep it from ever sleeping.
      targetFilter: (target) => target.type() !== "service_worker",
      ...(isFirefox && { capabilities: { alwaysMatch: { unhandledPromptBehavior: "ignore" } } }),
    });
  const hands = isSteered ? await connect() : undefined;
  const steered = () => present(hands, "Puppeteer, which needs isSteered");
  return {
    hands,
    /** Waits until the hub has this browser, which a cold start may take a while for. */
    async connected(label: string = family) {
      for (let tries = 1; ; tries++) {
        const { status, stderr } = await user.cli(["open", "--browser", label, "--as", "waiting"]);
        if (status === 0) return;
        if (tries === 4) throw new Error(stderr);
      }
    },
    downloads,
    /** The panel as a page, in a window of its own. */
    async openPanel() {
      const page = await steered().newPage({ type: "window" });
      const url = isFirefox
        ? `moz-extension://${FIREFOX_UUID}`
        : await eventually(() => workerOf(steered()).then(({ url }) => url.replace("/background.js", "")));
      // Firefox reports no load of an extension's page.
      page.goto(`${url}/panel.html`).catch(() => {});
      await eventually(() => page.$eval("#doing", (doing) => doing.hasChildNodes()).then(assert));
      return page;
    },
    /** Ends the background script, as the browser does when it thinks it idle. */
    async endWorker() {
      const session = await steered().target().createCDPSession();
      await session.send("Target.closeTarget", { targetId: (await workerOf(steered())).targetId });
    },
    async stop(signal: NodeJS.Signals = "SIGKILL") {
      await hands?.disconnect().catch(() => {});
      const pid = present(child.pid, "the browser's process");
      if (child.exitCode === null && child.signalCode === null) process.kill(signal === "SIGKILL" ? -pid : pid, signal);
      await exited;
    },
  };
}
