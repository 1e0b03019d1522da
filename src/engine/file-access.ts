/** Which files a client may touch. */

import { accessSync, constants, lstatSync, realpathSync, statSync } from "node:fs";
import path from "node:path";
import { codeOf, HandeyeError } from "../core/errors.ts";
import type { Settings } from "../core/settings.ts";
import { quote } from "../core/text.ts";
import { absolute, homeFolder } from "../files/home-folder.ts";

const OWN_FILES =
  /^((secrets|servers|pairings|tokens|browsers|applications)\.json|\.env|((view-)?profile|runs|apps|extension)$)/i;

export function downloadsFolder({ home }: Settings): string {
  return path.join(home, "downloads");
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

export function isInDownloads(file: string, settings: Settings): boolean {
  return wayDown(downloadsFolder(settings), file) !== undefined;
}

/** The real path of a file that lies inside the client's roots. */
export function allowedPath(given: string, settings: Settings): string {
  const file = realPath(absolute(given, settings.cwd, settings.env));
  // Handeye's home holds the user's secrets and the browser's cookies, wherever the user has put it.
  const [ownFile] = wayDown(settings.home, file) ?? [];
  if (ownFile !== undefined && OWN_FILES.test(ownFile))
    throw new HandeyeError(`${quote(file)} is one of Handeye's own, which no setting opens; use another file`);
  if (settings.roots) {
    if (settings.roots.some((root) => wayDown(root, file))) return file;
    throw new HandeyeError(`${quote(file)} is outside HANDEYE_ROOTS; move it there, or add its folder to that setting`);
  }
  if (isInDownloads(file, settings)) return file;

  const cwd = realPath(settings.cwd);
  const isTooWide = cwd === path.dirname(cwd) || wayDown(cwd, realPath(homeFolder(settings.env))) !== undefined;
  const way = isTooWide ? undefined : wayDown(cwd, file);
  const isPrivate = way?.some((part) => part.startsWith(".")) || ownFile !== undefined;
  if (way && !isPrivate) return file;
  if (isTooWide)
    throw new HandeyeError(
      `${quote(file)} is outside Handeye's downloads folder, and a working folder as wide as your home folder opens no files; work in one below it, or list folders in HANDEYE_ROOTS`,
    );
  const reason = way
    ? "is a dotfile or one of Handeye's own"
    : "is outside the working folder and Handeye's downloads folder";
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
