/** Which addresses and files a client may touch. */

import { accessSync, constants, lstatSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { codeOf, HandeyeError, UsageError } from "../core/errors.ts";
import { fitsHosts } from "../core/hosts.ts";
import type { Settings } from "../core/settings.ts";
import { quote } from "../core/text.ts";

const OPEN_SCHEMES = new Set(["http:", "https:", "data:", "blob:"]);
const OWN_FILES = /^((secrets|servers|pairings|tokens)\.json|\.env|((view-)?profile|runs|apps|extension)$)/i;
const LOCAL_HOST = /^(localhost|[\w.-]+\.localhost|\d+\.\d+\.\d+\.\d+|\[[\da-f:]+\])(:\d+)?([/?#]|$)/i;

export function downloadsFolder({ home }: Settings): string {
  return path.join(home, "downloads");
}

function homeFolder({ env }: Settings): string {
  return env.HOME ?? env.USERPROFILE ?? homedir();
}

/** Follows every link, also for a file that does not exist yet. */
function realPath(file: string): string {
  try {
    return realpathSync.native(file);
  } catch (error) {
    const parent = path.dirname(file);
    const isMissing = codeOf(error) === "ENOENT" && !lstatSync(file, { throwIfNoEntry: false });
    if (!isMissing || parent === file)
      throw new HandeyeError(
        `${quote(file)} cannot be followed (${codeOf(error) ?? "a bad path"}); check the path and its links`,
      );
    return path.join(realPath(parent), path.basename(file));
  }
}

/** The parts of the way from `folder` down to `file`, if it lies there. */
function wayDown(folder: string, file: string): string[] | undefined {
  const relative = path.relative(realPath(folder), file);
  const parts = relative.split(path.sep);
  return parts[0] === ".." || path.isAbsolute(relative) ? undefined : parts;
}

/** The real path of a file that lies inside the client's roots. */
export function allowedPath(given: string, settings: Settings): string {
  const file = realPath(
    path.resolve(
      settings.cwd,
      given.replace(/^~(?=$|[\\/])/, () => homeFolder(settings)),
    ),
  );
  // Handeye's home holds the user's secrets and the browser's cookies, wherever the user has put it.
  const isDownload = wayDown(downloadsFolder(settings), file) !== undefined;
  const [ownFile] = wayDown(settings.home, file) ?? [];
  if (ownFile !== undefined && OWN_FILES.test(ownFile))
    throw new HandeyeError(`${quote(file)} is one of Handeye's own, which no setting opens; use another file`);
  if (settings.roots) {
    if (settings.roots.some((root) => wayDown(root, file))) return file;
    throw new HandeyeError(`${quote(file)} is outside HANDEYE_ROOTS; move it there, or add its folder to that setting`);
  }
  if (isDownload) return file;

  const cwd = realPath(settings.cwd);
  const isTooWide = cwd === path.dirname(cwd) || wayDown(cwd, realPath(homeFolder(settings))) !== undefined;
  const way = isTooWide ? undefined : wayDown(cwd, file);
  const isPrivate = way?.some((part) => part.startsWith(".")) || ownFile !== undefined;
  if (way && !isPrivate) return file;
  const reason = way
    ? "is a dotfile or one of Handeye's own"
    : `is outside ${isTooWide ? "" : "the working folder and "}Handeye's downloads folder`;
  throw new HandeyeError(`${quote(file)} ${reason}; to allow it, add its folder to HANDEYE_ROOTS`);
}

export function readableFile(given: string, settings: Settings): string {
  const file = allowedPath(given, settings);
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats?.isFile())
    throw new HandeyeError(`${quote(file)} ${stats ? "is not a regular file" : "does not exist"}; check the path`);
  try {
    accessSync(file, constants.R_OK);
  } catch {
    throw new HandeyeError(`${quote(file)} may not be read; check its permissions`);
  }
  return file;
}

export function checkUrl(address: string, settings: Settings): void {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (url?.protocol === "file:") {
    if (url.host) throw new HandeyeError("a file: URL may not name a host; write file:///path");
    if (/%2f|%5c|%00/i.test(url.pathname))
      throw new HandeyeError("a file: URL may not hold an encoded separator; write the plain path");
    allowedPath(fileURLToPath(url), settings);
  } else if (!url || !(OPEN_SCHEMES.has(url.protocol) || /^about:(blank|srcdoc)/.test(url.href))) {
    throw new HandeyeError(`${quote(url?.protocol ?? address, 40)} URLs are refused; use http, https or file`);
  } else if (settings.allowHosts) {
    // A blob belongs to the page that made it.
    const source = url.origin === "null" ? undefined : new URL(url.origin);
    if (source?.host && !fitsHosts(source, settings.allowHosts))
      throw new HandeyeError(
        `${quote(source.host)} is not in HANDEYE_ALLOW_HOSTS; stay on ${settings.allowHosts.slice(0, 5).join(", ")}, or have the user add it`,
      );
  }
}

/** Reads an address as a person types it, and checks it. */
export function allowedUrl(typed: string, settings: Settings): string {
  const text = typed.trim();
  let address = text;
  if (/^(\.{0,2}|~|[a-z]:)[\\/]/i.test(text)) address = pathToFileURL(allowedPath(text, settings)).href;
  else if (LOCAL_HOST.test(text)) address = `http://${text}`;
  else if (
    /^[^\s/:]+\.[^\s/:]+(:\d+)?([/?#]|$)|^(?!(javascript|data|about|tel|sms|mailto):)[\w-]+:\d+([/?#]|$)/i.test(text)
  )
    address = `https://${text}`;
  if (!URL.canParse(address))
    throw new UsageError(
      `${quote(typed, 80)} is not a URL. Give one such as https://example.com, or a path such as ./page.html.`,
    );
  const { href } = new URL(address);
  checkUrl(href, settings);
  return href;
}
