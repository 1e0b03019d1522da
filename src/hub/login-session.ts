/** MCP clients start a server without the variables that lead to a Linux desktop, so `setup` writes them down. */

import { existsSync, readFileSync, rmSync } from "node:fs";
import path from "node:path";
import { SESSION_VARIABLES, type Settings } from "../core/settings.ts";
import { writeWhole } from "../files/whole-file.ts";

type Env = Settings["env"];

const VERSION = 1;
const MOST_ANCESTORS = 12;

const fileIn = (home: string): string => path.join(home, "desktop.json");
const sessionOf = (env: Env): Env =>
  Object.fromEntries(SESSION_VARIABLES.flatMap((name) => (env[name] ? [[name, env[name]]] : [])));
const hasDisplay = (env: Env): boolean => Boolean(env.DISPLAY || env.WAYLAND_DISPLAY);

/** Says whether there was a desktop to record. */
export function recordSession(home: string, env: Env): boolean {
  if (!hasDisplay(env)) return false;
  writeWhole(fileIn(home), `${JSON.stringify({ version: VERSION, env: sessionOf(env) }, undefined, 2)}\n`, {
    isPrivate: true,
  });
  return true;
}

export function forgetSession(home: string): void {
  rmSync(fileIn(home), { force: true });
}

/** A new login makes its sockets and its authority file under other names. */
function isStillThere({
  DISPLAY = "",
  WAYLAND_DISPLAY,
  XDG_RUNTIME_DIR = "",
  XAUTHORITY,
  SWAYSOCK,
  DBUS_SESSION_BUS_ADDRESS = "",
}: Env): boolean {
  const files = [
    /^:\d+/.exec(DISPLAY)?.[0].replace(":", "/tmp/.X11-unix/X"),
    WAYLAND_DISPLAY && path.resolve(XDG_RUNTIME_DIR, WAYLAND_DISPLAY),
    /path=([^,;]+)/.exec(DBUS_SESSION_BUS_ADDRESS)?.[1],
    XAUTHORITY,
    SWAYSOCK,
  ];
  return files.every((file) => !file || existsSync(file));
}

/** That of the client which started us. */
function ancestorsSession(): Env | undefined {
  for (let pid = process.ppid, steps = 0; pid > 1 && steps < MOST_ANCESTORS; steps++) {
    const entries = readFileSync(`/proc/${pid}/environ`, "utf8").split("\0");
    const env = sessionOf(Object.fromEntries(entries.map((entry) => entry.split(/=(.*)/s, 2))));
    if (hasDisplay(env)) return env;
    pid = Number(/^PPid:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]);
  }
  return undefined;
}

/** The variables to add to an environment that has no display. Gives none unless `setup` has run on a desktop. */
export function recordedSession(home: string, env: Env): Env {
  if (hasDisplay(env) || !existsSync(fileIn(home))) return {};
  try {
    const recorded = sessionOf(JSON.parse(readFileSync(fileIn(home), "utf8")).env);
    return isStillThere(recorded) ? recorded : (ancestorsSession() ?? {});
  } catch {
    // With no display, list_targets says to run setup again.
    return {};
  }
}
