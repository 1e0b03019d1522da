import path from "node:path";
import which from "which";
import { HandeyeError } from "../../core/errors.ts";
import type { Settings } from "../../core/settings.ts";
import { quote } from "../../core/text.ts";

type Env = Settings["env"];

const LINUX_COMMANDS = [
  "google-chrome-stable",
  "google-chrome",
  "chromium",
  "chromium-browser",
  "microsoft-edge-stable",
  "microsoft-edge",
  "brave-browser",
  "brave",
];
const LINUX_PLACES = [
  "/opt/google/chrome/chrome",
  "/usr/bin/chromium",
  "/snap/bin/chromium",
  "/opt/microsoft/msedge/msedge",
  "/opt/brave.com/brave/brave",
];
const MAC_APPS = ["Google Chrome", "Chromium", "Microsoft Edge", "Brave Browser"];
const WINDOWS_PROGRAMS = [
  "Google\\Chrome\\Application\\chrome.exe",
  "Chromium\\Application\\chrome.exe",
  "Microsoft\\Edge\\Application\\msedge.exe",
  "BraveSoftware\\Brave-Browser\\Application\\brave.exe",
];

/** Where Chrome, Chromium, Edge and Brave are installed, in that order of preference. */
export function browserCandidates(platform: NodeJS.Platform, env: Env): string[] {
  if (platform === "darwin") {
    const folders = ["/Applications", ...(env.HOME ? [`${env.HOME}/Applications`] : [])];
    return MAC_APPS.flatMap((app) => folders.map((folder) => `${folder}/${app}.app/Contents/MacOS/${app}`));
  }
  if (platform === "win32") {
    const variable = (name: string): string | undefined =>
      Object.entries(env).find(([key]) => key.toUpperCase() === name)?.[1];
    // MCP clients pass on only a few variables, and PROGRAMFILES(X86), where Edge lives, is not one of them.
    const drive = variable("SYSTEMDRIVE") ?? "C:";
    const folders = [
      variable("PROGRAMFILES") ?? `${drive}\\Program Files`,
      variable("PROGRAMFILES(X86)") ?? `${drive}\\Program Files (x86)`,
      variable("LOCALAPPDATA") ?? [],
    ].flat();
    return WINDOWS_PROGRAMS.flatMap((program) => folders.map((folder) => path.win32.join(folder, program)));
  }
  return [...LINUX_COMMANDS, ...LINUX_PLACES];
}

export function locateBrowser({ browserPath, env }: Pick<Settings, "browserPath" | "env">): string {
  const find = (command: string): string | null =>
    which.sync(command, { nothrow: true, path: env.PATH ?? env.Path ?? "" });
  for (const candidate of browserPath ? [browserPath] : browserCandidates(process.platform, env)) {
    const found = find(candidate);
    if (found) return found;
  }
  throw new HandeyeError(
    browserPath
      ? `HANDEYE_BROWSER is ${quote(browserPath)}, which is not a program. Set it to the browser's executable, or unset it.`
      : "No browser was found. Install Chrome, Chromium, Edge or Brave, or set HANDEYE_BROWSER to its executable.",
  );
}
