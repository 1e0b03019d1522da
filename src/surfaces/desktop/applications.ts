/** The installed applications, as the system's own menu lists them. Nothing else can be started. */

import { existsSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import which from "which";
import { HandeyeError } from "../../core/errors.ts";
import { fold } from "../../core/search.ts";
import type { Settings } from "../../core/settings.ts";
import { quote } from "../../core/text.ts";

export interface Application {
  name: string;
  /** Its other proper names: of its entry, its program and its windows. */
  aliases: string[];
  /** What kind of thing it is, such as "Text Editor". */
  kinds: string[];
  command: string[];
  needsTerminal?: boolean;
}

type Env = Settings["env"];

const SUGGESTED = 12;
/** These come with Windows and have no shortcut of their own in newer versions. */
const WINDOWS_OWN = {
  Notepad: ["notepad", "Text Editor"],
  Calculator: ["calc"],
  Paint: ["mspaint"],
  "File Explorer": ["explorer"],
};

function filesIn(folder: string, ending: string, recursive: boolean): string[] {
  const names = existsSync(folder) ? readdirSync(folder, { recursive, encoding: "utf8" }) : [];
  return names.filter((name) => name.toLowerCase().endsWith(ending)).map((name) => path.join(folder, name));
}

/** The words of an entry's `Exec`, without its places for files. No shell sees them. */
function wordsOf(exec: string): string[] {
  const words = [...exec.replaceAll("\\\\", "\\").matchAll(/"((?:[^"\\]|\\.)*)"|\S+/g)].map(
    ([word, quoted]) => quoted?.replace(/\\(.)/g, "$1") ?? word,
  );
  return words
    .filter((word) => !/^(%[a-z]|@@u?)$/i.test(word))
    .map((word) => word.replace(/%(.)/g, (_, code) => (code === "%" ? "%" : "")));
}

function readEntry(file: string, env: Env): Application[] {
  const [, section = ""] =
    /\[Desktop Entry\](.*?)(?:\n\[|$)/s.exec(existsSync(file) ? readFileSync(file, "utf8") : "") ?? [];
  const all = (key: string): string[] =>
    [...section.matchAll(new RegExp(`^${key}(?:\\[.*?\\])?\\s*=\\s*(.*?)\\s*$`, "gm"))].map(([, value = ""]) => value);
  const one = (key: string): string => new RegExp(`^${key}\\s*=\\s*(.*?)\\s*$`, "m").exec(section)?.[1] ?? "";
  const command = wordsOf(one("Exec"));
  const [program = ""] = command;
  const isInstalled = program && which.sync(one("TryExec") || program, { nothrow: true, path: env.PATH ?? "" });
  if (one("Type") !== "Application" || one("Hidden") === "true" || !isInstalled) return [];
  // An entry that starts an interpreter must not go by the interpreter's name.
  const programs = command.slice(1).every((word) => word.startsWith("-")) ? [path.basename(program)] : [];
  const id = path.basename(file, ".desktop");
  const categories = one("Categories")
    .split(";")
    .map((category) => category.replace(/(?<=[a-z])(?=[A-Z])/g, " "));
  return [
    {
      name: one("Name") || id,
      aliases: [id, id.split(".").at(-1) as string, ...programs, one("StartupWMClass"), ...all("Name")].filter(Boolean),
      kinds: one("NoDisplay") === "true" ? [] : [...all("GenericName"), ...categories].filter(Boolean),
      command,
      needsTerminal: one("Terminal") === "true",
    },
  ];
}

export function installedApplications(platform: NodeJS.Platform, env: Env): Application[] {
  const named = (file: string, command: string[]): Application => ({
    name: path.parse(file).name,
    aliases: [],
    kinds: [],
    command,
  });
  if (platform === "darwin") {
    const folders = ["/Applications", "/System/Applications", `${env.HOME}/Applications`].flatMap((folder) => [
      folder,
      `${folder}/Utilities`,
    ]);
    return folders
      .flatMap((folder) => filesIn(folder, ".app", false))
      .map((file) => named(file, ["/usr/bin/open", "-a", file]));
  }
  if (platform === "win32") {
    const system = env.SystemRoot ?? env.SYSTEMROOT ?? "C:\\Windows";
    const menus = [env.APPDATA ?? "", env.ProgramData ?? "C:\\ProgramData"].map((folder) =>
      path.join(folder, "Microsoft", "Windows", "Start Menu", "Programs"),
    );
    const own = Object.entries(WINDOWS_OWN).flatMap(([name, [program = "", ...kinds]]) => {
      const file = [path.join(system, "System32", `${program}.exe`), path.join(system, `${program}.exe`)].find(
        existsSync,
      );
      return file ? { name, aliases: [program], kinds, command: [file] } : [];
    });
    const shortcuts = menus.flatMap((menu) => filesIn(menu, ".lnk", true)).filter((file) => !/uninstall/i.test(file));
    return [...own, ...shortcuts.map((file) => named(file, [path.join(system, "explorer.exe"), file]))];
  }
  const folders = [
    env.XDG_DATA_HOME || `${env.HOME}/.local/share`,
    ...(env.XDG_DATA_DIRS || "/usr/local/share:/usr/share").split(":"),
  ];
  const files = folders.flatMap((folder) => filesIn(path.join(folder, "applications"), ".desktop", true));
  // The user's own entry replaces the system's of the same name.
  return files
    .filter((file, i) => files.findIndex((other) => path.basename(other) === path.basename(file)) === i)
    .flatMap((file) => readEntry(file, env));
}

export const namesOf = ({ name, aliases }: Application): string[] => [name, ...aliases];

export const isTerminalApp = ({ kinds }: Application): boolean => kinds.includes("Terminal Emulator");

/** Entries that share a program differ in their options, and the plainest is the application itself. */
const plainestOf = (some: Application[]): Application | undefined =>
  some.toSorted((a, b) => a.command.length - b.command.length)[0];

/** The installed application whose windows go by this name. */
export function applicationOf(app: string, installed: Application[]): Application | undefined {
  return plainestOf(installed.filter((each) => namesOf(each).some((name) => fold(name) === fold(app))));
}

export function findApplication(wanted: string, installed: Application[]): Application {
  const text = fold(wanted).replace(/\.(exe|app|desktop)$/, "");
  const tests: ((application: Application) => boolean)[] = [
    ({ name }) => fold(name) === text,
    ({ aliases }) => aliases.some((alias) => fold(alias) === text),
    ({ kinds }) => kinds.some((kind) => fold(kind) === text),
    ({ name }) => ` ${fold(name)} `.includes(` ${text} `),
  ];
  const rank = tests.findIndex((test) => installed.some(test));
  const matches = installed.filter(tests[rank] ?? (() => false));
  const list = (some: Application[]): string =>
    [...new Set(some.map(({ name }) => quote(name, 60)))].slice(0, SUGGESTED).join(", ");
  const match = plainestOf(matches);
  if (!match) {
    const listed = installed.filter(
      ({ needsTerminal, kinds }) => !needsTerminal && (kinds.length > 0 || process.platform !== "linux"),
    );
    const close = listed.filter(({ name, aliases }) =>
      [name, ...aliases].some((other) => fold(other).includes(text.slice(0, 4))),
    );
    const hint =
      close.length > 0
        ? `Close are ${list(close)}.`
        : listed.length > 0
          ? `Installed are, among others, ${list(listed)}.`
          : "";
    throw new HandeyeError(
      `No installed application is called ${quote(wanted, 80)}. Give the name that the system's menu shows, with no path or arguments. ${hint}`.trim(),
    );
  }
  const usable = matches.filter(({ needsTerminal }) => !needsTerminal);
  if (usable.length === 0)
    throw new HandeyeError(
      `${quote(match.name, 60)} runs in a terminal and has no window of its own. Open a terminal instead.`,
    );
  if (rank > 1 && usable.length > 1)
    throw new HandeyeError(`${quote(wanted, 80)} fits ${list(usable)}. Give one of these names.`);
  return match.needsTerminal ? (usable[0] as Application) : match;
}
