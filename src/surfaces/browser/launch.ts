import { type ChildProcess, spawn } from "node:child_process";
import path from "node:path";
import type { Readable, Writable } from "node:stream";
import { HandeyeError } from "../../core/errors.ts";
import type { Settings } from "../../core/settings.ts";
import { quote } from "../../core/text.ts";
import { Connection } from "./cdp/connection.ts";
import { pipeTransport } from "./cdp/transports.ts";
import { fenceFlags } from "./fence.ts";
import { locateBrowser } from "./locate.ts";

const START_MS = 30_000;
const QUIT_MS = 5000;
const PROFILE_IN_USE = 21;

/** `DeferRendererTasksAfterInput` stays on: it holds each click of a batch for a frame, but a page can tell when it is off. */
const FEATURES_OFF = [
  ..."Translate MediaRouter OptimizationHints AutofillServerCommunication NetworkTimeServiceQuerying".split(" "),
  // The old page would stay on screen, and take no input, for a moment after a navigation.
  "PaintHolding",
  // These draw parts of the address bar as web pages, which costs each window a second of processor time.
  ..."WebUIOmniboxPopup WebUIOmniboxAimPopup PreloadTopChromeWebUI InitialWebUI".split(" "),
  // This makes a new frame and compositor for every page of the same site.
  "RenderDocument",
];

/** But for WebMCP, nothing here may change what a page does: it only keeps the browser quiet, and awake in the background. */
const FLAGS = [
  "--remote-debugging-pipe",
  "--no-startup-window",
  "--no-first-run",
  "--no-default-browser-check",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-component-extensions-with-background-pages",
  "--disable-default-apps",
  "--disable-sync",
  "--disable-quic",
  "--disable-breakpad",
  "--disable-domain-reliability",
  "--disable-client-side-phishing-detection",
  "--disable-search-engine-choice-screen",
  "--disable-background-timer-throttling",
  "--disable-backgrounding-occluded-windows",
  "--disable-renderer-backgrounding",
  "--disable-back-forward-cache",
  "--disable-hang-monitor",
  "--disable-dev-shm-usage",
  "--hide-crash-restore-bubble",
  "--no-pings",
  "--enable-features=WebMCP",
  `--disable-features=${FEATURES_OFF}`,
];

export interface Launched {
  connection: Connection;
  executable: string;
  headless: boolean;
  allowHosts?: string[];
  quit(): Promise<void>;
}

export function wantsHeadless({ headless, env }: Settings): boolean {
  return headless ?? (process.platform === "linux" && !env.DISPLAY && !env.WAYLAND_DISPLAY);
}

function flagsFor(profile: string, headless: boolean): string[] {
  const flags = [...FLAGS, `--user-data-dir=${profile}`];
  if (headless) flags.push("--headless", "--disable-gpu", "--mute-audio");
  // The desktop's keyring would ask for a password that nobody is there to give.
  if (process.platform === "linux") flags.push("--password-store=basic");
  // Chromium refuses to start its sandbox as root.
  if (process.getuid?.() === 0) flags.push("--no-sandbox");
  return flags;
}

/** For a bare window that shows one page, and that is driven from outside as a native one is. */
export function sampleWindowFlags(profile: string, url: string): string[] {
  const own = flagsFor(profile, false).filter((flag) => !/remote-debugging|no-startup-window/.test(flag));
  return [
    ...own,
    "--force-renderer-accessibility",
    "--disable-gpu",
    "--test-type",
    "--ozone-platform-hint=auto",
    "--window-size=520,420",
    `--app=${url}`,
  ];
}

function explainFailure(child: ChildProcess, executable: string, profile: string, output: string): HandeyeError {
  if (child.exitCode === PROFILE_IN_USE || /existing browser session|SingletonLock/.test(output)) {
    return new HandeyeError(
      `Another browser is using the profile ${quote(profile)}. Close that browser, or set HANDEYE_HOME to another folder.`,
    );
  }
  if (/Missing X server|cannot open display/i.test(output)) {
    return new HandeyeError("The browser cannot reach the display. Set HANDEYE_HEADLESS=1, or correct DISPLAY.");
  }
  const lastWords = output
    .trim()
    .split("\n")
    .findLast((line) => /FATAL|ERROR|error/.test(line));
  return new HandeyeError(
    `${quote(executable)} did not start as a browser${lastWords ? `: ${quote(lastWords, 300)}` : ""}. Set HANDEYE_BROWSER to Chrome, Chromium, Edge or Brave.`,
  );
}

/** Starts a browser on a profile in Handeye's home. It ends with us, since it quits when its pipe closes. */
export async function launchBrowser(settings: Settings, profileName: string): Promise<Launched> {
  const executable = locateBrowser(settings);
  const headless = wantsHeadless(settings);
  const profile = path.join(settings.home, profileName);
  const child = spawn(executable, [...flagsFor(profile, headless), ...fenceFlags(settings.allowHosts)], {
    // MCP clients strip the locale, and without one Chromium drops file names that are not ASCII.
    env: process.platform === "linux" ? { LC_CTYPE: "C.UTF-8", ...settings.env } : settings.env,
    stdio: ["ignore", "ignore", "pipe", "pipe", "pipe"],
    windowsHide: headless,
  });
  let output = "";
  child.stderr?.setEncoding("utf8").on("data", (chunk: string) => {
    output = (output + chunk).slice(-4000);
  });
  const exited = new Promise<void>((resolve) => child.on("exit", () => resolve()).on("error", () => resolve()));
  const killAfter = async (ms: number, until: Promise<unknown>): Promise<void> => {
    const timer = setTimeout(() => {
      child.kill("SIGKILL");
      connection.close();
    }, ms);
    await until.finally(() => clearTimeout(timer));
  };

  const connection = new Connection(pipeTransport(child.stdio[3] as Writable, child.stdio[4] as Readable));
  void exited.then(() => connection.close());
  try {
    await killAfter(START_MS, connection.root.send("Browser.getVersion"));
  } catch {
    await killAfter(QUIT_MS, exited);
    throw explainFailure(child, executable, profile, output);
  }
  // A browser that is asked to quit saves its cookies; one that is killed may not.
  const quit = (): Promise<void> =>
    killAfter(QUIT_MS, Promise.allSettled([connection.root.send("Browser.close"), exited]));
  return { connection, executable, headless, allowHosts: settings.allowHosts, quit };
}
