/** The files in which apps say where their bridges are. */

import { closeSync, constants, fstatSync, openSync, readdirSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { codeOf, HandeyeError } from "../../core/errors.ts";
import { isLoopback } from "../../core/hosts.ts";
import { isRecord, parseJson } from "../../core/json.ts";
import type { Settings } from "../../core/settings.ts";
import { quote } from "../../core/text.ts";

const OPENWORK_FILE = "openwork-ui-control.json";
const OPENWORK_FOLDERS = ["com.differentai.openwork", "com.differentai.openwork.dev"];
const LARGEST_FILE = 64_000;
const WRITABLE_BY_ALL = 0o002;

export interface Endpoint {
  name: string;
  version?: number;
  origin: string;
  token: string;
}

export function openWorkFiles(env: Settings["env"], platform: NodeJS.Platform): string[] {
  const { join } = platform === "win32" ? path.win32 : path.posix;
  const home = (platform === "win32" ? env.USERPROFILE : env.HOME) ?? homedir();
  const appData =
    platform === "darwin"
      ? join(home, "Library", "Application Support")
      : platform === "win32"
        ? env.APPDATA || join(home, "AppData", "Roaming")
        : env.XDG_CONFIG_HOME || join(home, ".config");
  return OPENWORK_FOLDERS.map((folder) => join(appData, folder, OPENWORK_FILE));
}

function filesIn(folder: string): string[] {
  try {
    return readdirSync(folder).flatMap((name) => (name.endsWith(".json") ? path.join(folder, name) : []));
  } catch {
    // No app has announced itself there.
    return [];
  }
}

/** Every place where one may be. */
export function discoveryFiles({ env, openWorkFile, appFolders }: Settings): string[] {
  const named = openWorkFile ? [openWorkFile] : [];
  return [...new Set([...named, ...openWorkFiles(env, process.platform), ...appFolders.flatMap(filesIn)])];
}

const refusal = (file: string, cause: string): HandeyeError =>
  new HandeyeError(`the discovery file ${quote(file)} is refused: ${cause}. Delete it, and start the app again`);

/** Whoever can write it could send our calls, and their arguments, to a program of their own. */
function readOwnFile(file: string): string | undefined {
  let descriptor: number;
  try {
    // Opening a pipe would otherwise wait for its writer.
    descriptor = openSync(file, constants.O_RDONLY | constants.O_NONBLOCK);
  } catch (error) {
    if (codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR") return undefined;
    throw refusal(file, `it cannot be read (${codeOf(error)})`);
  }
  try {
    const stats = fstatSync(descriptor);
    if (process.getuid && stats.uid !== process.getuid()) throw refusal(file, "another user owns it");
    if (process.getuid && stats.mode & WRITABLE_BY_ALL) throw refusal(file, "any user can write to it");
    if (!stats.isFile() || stats.size > LARGEST_FILE) throw refusal(file, "it is not a small plain file");
    return new TextDecoder().decode(readFileSync(descriptor));
  } finally {
    closeSync(descriptor);
  }
}

/** Gives nothing where there is no such file, and throws for one that may not be trusted. */
export function readEndpoint(file: string): Endpoint | undefined {
  const text = readOwnFile(file);
  if (text === undefined) return undefined;
  const content = parseJson(text);
  const { app, version, baseUrl, token } = isRecord(content) ? content : {};
  if (typeof baseUrl !== "string" || typeof token !== "string" || !/^[\x21-\x7e]+$/.test(token))
    throw refusal(file, "it is not JSON with a baseUrl and a token");
  const url = URL.parse(baseUrl);
  if (url?.protocol !== "http:" || !isLoopback(url))
    throw refusal(file, `it points to ${quote(url?.origin ?? baseUrl, 80)}, which is no HTTP address on loopback`);
  const fallback = path.basename(file) === OPENWORK_FILE ? "OpenWork" : path.basename(file, ".json");
  return {
    name: typeof app === "string" && app ? app : fallback,
    version: typeof version === "number" ? version : undefined,
    origin: url.origin,
    token,
  };
}
