/** Writes files so that each is either whole or as it was, also when the disk fills up halfway. */

import { randomUUID } from "node:crypto";
import {
  accessSync,
  appendFileSync,
  chmodSync,
  chownSync,
  constants,
  mkdirSync,
  realpathSync,
  renameSync,
  rmSync,
  type Stats,
  statSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import path from "node:path";
import { codeOf, HandeyeError } from "../core/errors.ts";
import { quote } from "../core/text.ts";

type Content = string | Uint8Array;

export interface WriteOptions {
  /** Only the user may read it. Otherwise a file that is replaced keeps its permissions. */
  isPrivate?: boolean;
  /** False skips the wait for the disk, for a file that a power cut may lose. */
  flush?: boolean;
}

const OUT_OF_SPACE = new Set(["ENOSPC", "EDQUOT", "EFBIG"]);

/** It keeps the system's `code`, so that a caller can tell a name that is taken from other failures. */
export class WriteFailed extends HandeyeError {
  readonly code: string | undefined;

  constructor(file: string, cause: unknown) {
    const code = codeOf(cause);
    const advice = OUT_OF_SPACE.has(code ?? "")
      ? "Free some space on its disk, then try again."
      : "Close it in other programs, and check its path and permissions.";
    super(`${quote(file)} cannot be written (${code}), so it was left as it was. ${advice}`);
    this.code = code;
  }
}

function writing(file: string, isPrivate: boolean | undefined, write: () => void): void {
  try {
    mkdirSync(path.dirname(file), { recursive: true, mode: isPrivate ? 0o700 : undefined });
    write();
  } catch (error) {
    throw new WriteFailed(file, error);
  }
}

function create(file: string, content: Content, { isPrivate, flush = true }: WriteOptions): void {
  try {
    // Unlike a single `write`, this goes on after a short write, and so meets the error of a full disk.
    writeFileSync(file, content, { flag: "wx", mode: isPrivate ? 0o600 : undefined, flush });
  } catch (error) {
    if (codeOf(error) !== "EEXIST") rmSync(file, { force: true });
    throw error;
  }
}

function keepOwner(file: string, { uid, gid }: Stats): void {
  try {
    chownSync(file, uid, gid);
  } catch {
    // Only root may give a file away, and some file systems have no owners.
  }
}

/** Fails with the code `EEXIST` where the name is taken. */
export function createWhole(file: string, content: Content, options: WriteOptions = {}): void {
  writing(file, options.isPrivate, () => create(file, content, options));
}

/** Creates or replaces a file. Where it is a symbolic link, the link stays and its target is replaced. */
export function writeWhole(file: string, content: Content, options: WriteOptions = {}): void {
  writing(file, options.isPrivate, () => {
    const old = statSync(file, { throwIfNoEntry: false });
    // A rename would put a regular file in place of a device, such as /dev/null.
    if (old && !old.isFile()) return writeFileSync(file, content);
    // A rename would also replace a file that the user has made read-only.
    if (old) accessSync(file, constants.W_OK);
    const real = old ? realpathSync(file) : file;
    const temporary = path.join(path.dirname(real), `.handeye-${randomUUID()}.tmp`);
    create(temporary, content, { ...options, isPrivate: options.isPrivate || old !== undefined });
    try {
      if (old) keepOwner(temporary, old);
      if (old && !options.isPrivate) chmodSync(temporary, old.mode);
      renameSync(temporary, real);
    } catch (error) {
      rmSync(temporary, { force: true });
      throw error;
    }
  });
}

/** Adds all of `content` to the end of a file, or none of it. */
export function appendWhole(file: string, content: Content, options: WriteOptions = {}): void {
  writing(file, options.isPrivate, () => {
    const old = statSync(file, { throwIfNoEntry: false });
    if (!old) return create(file, content, options);
    try {
      appendFileSync(file, content);
    } catch (error) {
      if (statSync(file).size > old.size) truncateSync(file, old.size);
      throw error;
    }
  });
}
