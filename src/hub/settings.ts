import path from "node:path";
import { parse } from "dotenv";
import { HandeyeError } from "../core/errors.ts";
import { browserNameIn, DEFAULT_PORT } from "../core/extension.ts";
import { parseHostPattern } from "../core/hosts.ts";
import { showName } from "../core/json.ts";
import { SESSION_VARIABLES, type Settings } from "../core/settings.ts";
import { quote } from "../core/text.ts";
import { absolute } from "../files/home-folder.ts";
import { readUserFile } from "../files/user-file.ts";
import { recordedSession } from "./login-session.ts";
import { nearMissInEnvironment, nearMissInFile } from "./near-misses.ts";

type Env = Settings["env"];

const ENV_LINE = /^\s*(#|$|(export\s+)?[\w.-]+(\s*=|:\s))/;
const DEFAULT_TIMEOUT_MS = 10_000;
const LONGEST_TIMEOUT_MS = 3_600_000;

export function homeOf(env: Env, cwd: string): string {
  return absolute(env.HANDEYE_HOME?.trim() || "~/.handeye", cwd, env);
}

function wrong(name: string, value: string, wanted: string): HandeyeError {
  return new HandeyeError(`${name} is ${quote(value, 60)}. Set it to ${wanted}.`);
}

function parseSwitch(name: string, value: string): boolean {
  if (/^(1|true|yes|on)$/i.test(value)) return true;
  if (/^(0|false|no|off)$/i.test(value)) return false;
  throw wrong(name, value, "1 or 0");
}

function parseDesktop(value: string): Settings["desktop"] {
  const mode = (["off", "ask", "windows", "full"] as const).find((known) => known === value.toLowerCase());
  if (mode) return mode;
  throw wrong("HANDEYE_DESKTOP", value, "off, ask, windows or full");
}

function parseTimeout(value: string): number {
  const ms = Number(value);
  if (/^\d+$/.test(value) && ms >= 1 && ms <= LONGEST_TIMEOUT_MS) return ms;
  throw wrong("HANDEYE_TIMEOUT_MS", value, `a number of milliseconds from 1 to ${LONGEST_TIMEOUT_MS}, such as 10000`);
}

function parsePort(value: string): number {
  if (/^\d+$/.test(value) && Number(value) >= 1 && Number(value) <= 65_535) return Number(value);
  throw wrong("HANDEYE_PORT", value, `a port from 1 to 65535, such as ${DEFAULT_PORT}`);
}

function parseBrowser(value: string): string {
  const name = browserNameIn(value);
  if (name) return name;
  throw wrong("HANDEYE_EXTENSION", value, "chrome, edge, firefox, or a label such as chrome#2");
}

function parseEndpoint(value: string): string {
  const address = /^[\w.-]+:\d+$/.test(value) ? `http://${value}` : value;
  if (/^(http|ws)s?:\/\//.test(address) && URL.canParse(address)) return address;
  throw new HandeyeError(
    "HANDEYE_CDP_URL holds something that is not an http or ws address. Set it to one such as http://127.0.0.1:9222.",
  );
}

function parseHosts(value: string): string[] {
  const entries = value.split(/[\s,;]+/).filter(Boolean);
  return (entries.length > 0 ? entries : [value]).map((entry) => {
    const pattern = parseHostPattern(entry);
    if (pattern) return pattern;
    throw new HandeyeError(
      `HANDEYE_ALLOW_HOSTS holds ${quote(entry, 60)}, which is not a host. Set it to a list such as example.com,*.example.com,localhost:3000.`,
    );
  });
}

/** A slip in such a line as `HANDEYE_DESKTOP=off` would leave open what the user has meant to close. */
function readSaved(file: string): Record<string, string> {
  const text = readUserFile(file) ?? "";
  const saved = parse(text);
  const unquoted = text.replace(/= *(["'`]).*?\1/gs, (value) => value.replace(/[^=\n]/g, ""));
  const stray = unquoted.split("\n").findIndex((line) => !ENV_LINE.test(line));
  if (stray >= 0)
    throw new HandeyeError(
      `Line ${stray + 1} of ${quote(file)} sets nothing. Write it as NAME=VALUE, or begin it with # for a comment.`,
    );
  for (const [name, value] of Object.entries(saved)) {
    if (/HANDEYE_\w+=/.test(value))
      throw new HandeyeError(`In ${quote(file)}, another setting has run into ${name}. Give each a line of its own.`);
  }
  return saved;
}

/** A client's settings: from its own environment, then from `.env` in Handeye's home. */
export function readSettings(env: Env, cwd: string, desktopDefault: Settings["desktop"] = "windows"): Settings {
  const home = homeOf(env, cwd);
  const file = path.join(home, ".env");
  const saved = readSaved(file);
  const known = new Set(["HANDEYE_HOME"]);
  const get = (name: string): string | undefined => {
    known.add(name);
    return env[name]?.trim() || saved[name]?.trim() || undefined;
  };
  const list = (name: string, separator: RegExp): string[] | undefined =>
    get(name)
      ?.split(separator)
      .map((item) => item.trim())
      .filter(Boolean);
  const [headless, timeout, browser] = [get("HANDEYE_HEADLESS"), get("HANDEYE_TIMEOUT_MS"), get("HANDEYE_BROWSER")];
  const given = {
    ...Object.fromEntries(SESSION_VARIABLES.flatMap((name) => (saved[name] ? [[name, saved[name]]] : []))),
    ...env,
  };
  const [hosts, ocrModels] = [get("HANDEYE_ALLOW_HOSTS"), get("HANDEYE_OCR_MODELS")];
  const [extension, port] = [get("HANDEYE_EXTENSION"), get("HANDEYE_PORT")];
  const openWorkFile = get("OPENWORK_UI_CONTROL_DISCOVERY");
  const settings: Settings = {
    home,
    cwd,
    env: { ...recordedSession(home, given), ...given },
    desktop: parseDesktop(get("HANDEYE_DESKTOP") ?? desktopDefault),
    ocrModels: ocrModels && absolute(ocrModels, cwd, env),
    openWorkFile: openWorkFile && absolute(openWorkFile, cwd, env),
    // An app that was started from the desktop knows nothing of this client's home.
    appFolders: [...new Set([home, homeOf({ ...env, HANDEYE_HOME: "" }, cwd)])].map((each) => path.join(each, "apps")),
    vision: { model: get("VISION_MODEL"), apiKey: get("VISION_API_KEY"), baseUrl: get("VISION_BASE_URL") },
    text: { model: get("TEXT_MODEL"), apiKey: get("TEXT_MODEL_API_KEY"), baseUrl: get("TEXT_MODEL_BASE_URL") },
    jev: { model: get("TYPESAFE_MODEL"), apiKey: get("TYPESAFE_API_KEY"), baseUrl: get("TYPESAFE_BASE_URL") },
    headless: headless === undefined ? undefined : parseSwitch("HANDEYE_HEADLESS", headless),
    browserPath: browser && /[\\/]/.test(browser) ? absolute(browser, cwd, env) : browser,
    browser: extension && parseBrowser(extension),
    port: port === undefined ? undefined : parsePort(port),
    cdpUrls: list("HANDEYE_CDP_URL", /,/)?.map(parseEndpoint) ?? [],
    timeoutMs: timeout === undefined ? DEFAULT_TIMEOUT_MS : parseTimeout(timeout),
    allowHosts: hosts === undefined ? undefined : parseHosts(hosts),
    roots: list("HANDEYE_ROOTS", new RegExp(`[,${path.delimiter}]`))?.map((root) => absolute(root, cwd, env)),
  };
  const names = [...known];
  const inFile = nearMissInFile(Object.keys(saved), names);
  const miss =
    inFile ??
    nearMissInEnvironment(
      Object.keys(env),
      names,
      names.filter((name) => !get(name)),
    );
  if (miss)
    throw new HandeyeError(
      `${inFile ? quote(file) : "The environment"} names ${showName(miss.name)}, which is no setting. ${miss.meant ? `Write ${miss.meant}, or remove it.` : "Check its spelling, or remove it."}`,
    );
  return settings;
}
